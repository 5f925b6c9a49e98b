"""A resource's attributes, read by type. Unset is null, "" or 0, and an ID has several forms."""

import dataclasses
import ipaddress
import re
from typing import Any, TypeVar

from bp_crossplane.manifests import Json

_LARGEST_NUMBER = 2**53 - 1
_DIGITS = re.compile(r"[0-9]{1,16}")
_SURROGATE = re.compile("[\ud800-\udfff]")

Value = TypeVar("Value")


class AttributeFault(Exception):  # noqa: N818
    """An attribute that no claim can be made of. The message never quotes its value."""


@dataclasses.dataclass(frozen=True, slots=True)
class Attributes:
    """The attributes of a resource or of one of its blocks. `hidden` names those taken out."""

    values: Json
    hidden: frozenset[str] = frozenset()

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        return None if value is None else _text(name, value) or None

    def number(self, name: str) -> int | None:
        """Read a whole number, of which 0 is one."""
        value = self.values.get(name)
        return None if value in (None, "") else _number(name, value)

    def id(self, name: str) -> str | None:
        """Read a numeric ID, as text."""
        number = self.number(name)
        return str(number) if number else None

    def flag(self, name: str) -> bool | None:
        value = self.values.get(name)
        if value in (None, ""):
            return None
        if value not in (True, False, "true", "false"):
            raise _misshapen(name, "true or false")
        return value in (True, "true")

    def texts(self, name: str) -> list[str]:
        return list(dict.fromkeys(_text(name, item) for item in self.items(name)))

    def ids(self, name: str) -> list[str]:
        return [
            str(number) for number in sorted({_number(name, i) for i in self.items(name)} - {0})
        ]

    def ranges(self, name: str) -> list[str]:
        """Read address ranges in their one spelling: `192.0.2.7` is `192.0.2.7/32`."""
        try:
            ranges = [str(ipaddress.ip_network(text, strict=False)) for text in self.texts(name)]
        except ValueError:
            raise _misshapen(name, "a list of address ranges") from None
        return list(dict.fromkeys(ranges))

    def address(self, name: str) -> str | None:
        text = self.text(name)
        try:
            return text and str(ipaddress.ip_address(text))
        except ValueError:
            raise _misshapen(name, "an IP address") from None

    def labels(self, name: str = "labels") -> dict[str, str]:
        labels = self.values.get(name) or {}
        if not isinstance(labels, dict):
            raise _misshapen(name, "a map")
        return {
            _text(name, key): _text(name, labels[key])
            for key in sorted(labels)
            if labels[key] is not None
        }

    def blocks(self, name: str) -> list["Attributes"]:
        """Read a nested block, which is a list of objects, or in some versions one object."""
        value = self.values.get(name)
        items = [value] if isinstance(value, dict) else self.items(name)
        if not all(isinstance(item, dict) for item in items):
            raise _misshapen(name, "a list of blocks")
        return [Attributes(item) for item in items]

    def block(self, name: str) -> "Attributes":
        return next(iter(self.blocks(name)), Attributes({}))

    def need(self, name: str, value: Value | None) -> Value:
        """Return what was read for an attribute that a claim cannot do without."""
        if value is not None:
            return value
        if name in self.hidden:
            raise AttributeFault(
                f"its {name} is marked sensitive, and a claim would put it in Git; "
                "wrap the value in nonsensitive() and apply, or write this claim by hand"
            )
        raise AttributeFault(f"the state has no {name} for it; run `tofu apply -refresh-only`")

    def need_text(self, name: str) -> str:
        return self.need(name, self.text(name))

    def need_id(self, name: str) -> str:
        return self.need(name, self.id(name))

    def items(self, name: str) -> list[Any]:
        value = self.values.get(name) or []
        if not isinstance(value, list):
            raise _misshapen(name, "a list")
        return [item for item in value if item is not None]


def without_unset(fields: Json) -> Json:
    """Drop None and what is empty, but neither false nor 0."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _text(name: str, value: Any) -> str:
    if type(value) is int:
        return str(value)
    if not isinstance(value, str) or _SURROGATE.search(value):
        raise _misshapen(name, "text")
    return value


def _number(name: str, value: Any) -> int:
    if (isinstance(value, str) and _DIGITS.fullmatch(value)) or (
        isinstance(value, float) and value.is_integer()
    ):
        value = int(value)
    if type(value) is not int or not 0 <= value <= _LARGEST_NUMBER:
        raise _misshapen(name, "a whole number below 2^53")
    return value


def _misshapen(name: str, expected: str) -> AttributeFault:
    return AttributeFault(f"its {name} is not {expected}; run `tofu apply -refresh-only`")
