"""YAML that every parser on the way to a cluster reads as the same value.

PyYAML's emitter is no help here: it leaves `y` and `1e3` bare, which Go retypes, and gives up
on a literal block for a tab or a space at the end of a line.
"""

import functools
import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from bp_crossplane.manifests.scalars import resolve

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)
_NOT_PLAIN = re.compile(
    r"""^[-?:,\[\]{}#&*!|>'"%@`<=\s\u200b\u2060]|^\.\.\.|[:\s]$|:\s|\s#|[\t\n]"""
)
# What some YAML parser takes for a number, a time or a date, even if kubectl does not.
_NUMERIC = re.compile(
    r"\+?(?:[0-9._][0-9_:]*+\.?[0-9_]*+(?:[eE][-+]?[0-9]+)?|0[xob]\w+|\.(?:inf|nan))"
    r"|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[t ].*)?",
    re.IGNORECASE,
)
# Parsers look no further than 1,024 characters for a key's colon.
_MAX_SIMPLE_KEY = 250


def dump(value: Any) -> str:
    """One YAML document: keys in their order, no aliases, no folded lines."""
    lines: list[str] = []
    if _is_block(value):
        _write_block(value, "", "", lines)
    else:
        lines.append(_inline(value))
    return "\n".join(lines) + "\n"


def dump_all(values: Iterable[Any]) -> str:
    """A YAML stream, with `---` between its documents."""
    return "---\n".join(map(dump, values))


def _is_block(value: Any) -> bool:
    return not isinstance(value, str) and isinstance(value, Mapping | list | tuple) and bool(value)


def _write_block(value: Any, lead: str, indent: str, lines: list[str]) -> None:
    """Write a collection whose first line starts with `lead` and the others with `indent`."""
    inner = indent + "  "
    if not isinstance(value, Mapping):
        for item in value:
            if _is_block(item):
                _write_block(item, f"{lead}- ", inner, lines)
            else:
                _write_leaf(item, f"{lead}-", inner, lines)
            lead = indent
        return
    for key, item in value.items():
        name = _inline(key)
        if len(name) > _MAX_SIMPLE_KEY:
            lines.append(f"{lead}? {name}")
            lead, name = indent, ""
        if _is_block(item):
            lines.append(f"{lead}{name}:")
            _write_block(item, inner, inner, lines)
        else:
            _write_leaf(item, f"{lead}{name}:", inner, lines)
        lead = indent


def _write_leaf(value: Any, head: str, indent: str, lines: list[str]) -> None:
    if isinstance(value, str) and "\n" in value and _suits_literal_block(value):
        lines.append(f"{head} |" if value.endswith("\n") else f"{head} |-")
        lines.extend(line and indent + line for line in value.removesuffix("\n").split("\n"))
    else:
        lines.append(f"{head} {_inline(value)}")


def _suits_literal_block(text: str) -> bool:
    # Space at either end needs indicators that Helm and kustomize do not always preserve.
    body = text.removesuffix("\n")
    return bool(body) and body == body.strip() and not _UNPRINTABLE.search(body)


def _inline(value: Any) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"Kubernetes has no way to hold the number {value}")
        # YAML 1.1 wants a point before an exponent.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return json.dumps(value)


@functools.lru_cache(maxsize=8192)
def _string(text: str) -> str:
    needs_quotes = _NOT_PLAIN.search(text) or _UNPRINTABLE.search(text) or _NUMERIC.fullmatch(text)
    if not needs_quotes and isinstance(resolve(text), str):
        return f"{text}"
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
