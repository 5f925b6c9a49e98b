"""The shape of a binding's credentials: a JSON object whose strings hold `${references}`.

The build checks a shape and the broker fills it, so this imports only the standard library.
"""

import dataclasses
import re
import urllib.parse
from collections.abc import Iterator, Mapping
from typing import Any

from bp_crossplane.errors import InputError

# The broker may run without it. An entry that uses it is then left out.
METRICS_DOMAIN = "metrics.domain"
FILTERS = ("int", "optional", "url")
_TOKEN = re.compile(r"\$\$(?=\{)|\$\{(?P<inside>[^}]*)(?P<end>\}?)")


class MissingValueError(InputError):
    """A value that the credentials need is absent, or is not of its type. It is never quoted."""

    def __init__(self, name: str, problem: str = "is absent") -> None:
        super().__init__(f"the credentials need {name}, which {problem}")
        self.name = name


@dataclasses.dataclass(frozen=True)
class Reference:
    name: str
    filters: tuple[str, ...]

    def text(self, values: Mapping[str, str]) -> str:
        if self.name not in values and "optional" not in self.filters:
            raise MissingValueError(self.name)
        value = values.get(self.name, "")
        return urllib.parse.quote(value, safe="") if "url" in self.filters else value


def parse(text: str) -> list[str | Reference]:
    """Split a string into plain text and references. `$${` is a plain `${`."""
    parts: list[str | Reference] = []
    done = 0
    for token in _TOKEN.finditer(text):
        parts += [text[done : token.start()], "$" if token[0] == "$$" else _reference(token)]
        done = token.end()
    parts = [part for part in (*parts, text[done:]) if part]
    if len(parts) > 1 and any(isinstance(it, Reference) and "int" in it.filters for it in parts):
        raise InputError("the filter int makes a number, so it cannot be part of a longer string")
    return parts


def _reference(token: re.Match[str]) -> Reference:
    if not token["end"]:
        raise InputError("a ${ is never closed; add the }, or write $${ for a plain ${")
    name, *filters = (word.strip() for word in token["inside"].split("|"))
    if unknown := [each for each in filters if each not in FILTERS]:
        raise InputError(f"there is no filter {unknown[0]!r}; use one of {', '.join(FILTERS)}")
    return Reference(name, tuple(filters))


def references(shape: Any) -> set[str]:
    """Name every value that a shape uses."""
    parts = (part for text in _strings(shape) for part in parse(text))
    return {part.name for part in parts if isinstance(part, Reference)}


def render(shape: Mapping[str, Any], values: Mapping[str, str]) -> dict[str, Any]:
    """Fill a shape. A value is put in as it is, and never read as a reference."""
    return {
        key: _filled(entry, values)
        for key, entry in shape.items()
        if METRICS_DOMAIN in values or METRICS_DOMAIN not in references(entry)
    }


def _strings(shape: Any) -> Iterator[str]:
    if isinstance(shape, str):
        yield shape
    elif isinstance(shape, dict | list):
        for item in shape.values() if isinstance(shape, dict) else shape:
            yield from _strings(item)


def _filled(shape: Any, values: Mapping[str, str]) -> Any:
    if isinstance(shape, dict):
        return {key: _filled(item, values) for key, item in shape.items()}
    if isinstance(shape, list):
        return [_filled(item, values) for item in shape]
    if not isinstance(shape, str):
        return shape
    match parse(shape):
        case [Reference() as only] if "int" in only.filters:
            return _integer(only, values)
        case parts:
            return "".join(it if isinstance(it, str) else it.text(values) for it in parts)


def _integer(reference: Reference, values: Mapping[str, str]) -> int | None:
    text = reference.text(values)
    if not text and "optional" in reference.filters:
        return None
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        raise MissingValueError(reference.name, "is not an integer")
    return int(text)
