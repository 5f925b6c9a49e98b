"""The transforms of a patch. The build accepts what the tables here name, and nothing else.

Imitates function-patch-and-transform v0.10.8. Known differences, beside those of `go_format`: a
string transform, a math transform or a pattern with no type is Format, Multiply or literal, as it
was before Crossplane 2; Join drops the whole last separator, not one byte of it; Python runs the
regular expressions, and its $ also matches before a final newline; only decimal text converts to a
number; and a result that would lose digits, or is not UTF-8, is a failure.
"""

import base64
import hashlib
import json
import math
import operator
import re
import zlib
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from shared.field_paths import PatchError
from shared.go_format import as_json, as_text, sprintf

# Numbers reach Crossplane as 64-bit floats.
MAX_EXACT = 2**53
_BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True)
_BOOLEANS |= dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False)
_DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,3})?"
_UNITS = {f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)}
_UNITS |= {
    unit.strip(): Decimal(1000) ** power for power, unit in enumerate("num kMGTPE", start=-3)
}
_TYPE_NAMES = {str: "string", bool: "bool", int: "int64", float: "float64"}


def parse_boolean(text: str) -> bool:
    """Read text as Go's strconv.ParseBool does."""
    if text not in _BOOLEANS:
        raise PatchError("the value is neither true nor false")
    return _BOOLEANS[text]


def _matching(pattern: str, text: str, what: str) -> re.Match[str]:
    if not (found := re.fullmatch(pattern, text)):
        raise PatchError(f"the value is not {what}")
    return found


def _quantity(text: str) -> float:
    found = _matching(f"({_DECIMAL}{_EXPONENT})({'|'.join(_UNITS)})", text, "a quantity")
    return float(Decimal(found[1]) * _UNITS[found[2]])


def _from_json(text: str, wanted: type) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, wanted):
        raise PatchError("the value is not JSON of that type")
    return value


def _from_base64(value: Any) -> str:
    try:
        return base64.b64decode(re.sub("[\r\n]", "", as_text(value)), validate=True).decode()
    except ValueError:
        raise PatchError("the value is not text in base64") from None


def _hashed(value: Any) -> bytes:
    return (value if isinstance(value, str) else as_json(value)).encode()


def _recased(value: Any, change: Callable[[str], str]) -> str:
    # Go changes one character at a time, and never into two.
    return "".join(change(each) if len(change(each)) == 1 else each for each in as_text(value))


def _extract(value: Any, regexp: dict[str, Any]) -> str:
    if not (found := re.search(regexp["match"], as_text(value), re.ASCII)):
        raise PatchError("the value does not match the regular expression")
    return found[regexp.get("group", 0)] or ""


def _join(value: Any, join: dict[str, Any]) -> str:
    if not isinstance(value, list):
        raise PatchError("Join needs a list")
    return str(join["separator"]).join(map(as_text, value))


STRING_CONVERSIONS: dict[str, Callable[[Any], str]] = {
    "ToUpper": lambda value: _recased(value, str.upper),
    "ToLower": lambda value: _recased(value, str.lower),
    "ToJson": as_json,
    "ToBase64": lambda value: base64.b64encode(as_text(value).encode()).decode(),
    "FromBase64": _from_base64,
    "ToSha1": lambda value: hashlib.sha1(_hashed(value)).hexdigest(),
    "ToSha256": lambda value: hashlib.sha256(_hashed(value)).hexdigest(),
    "ToSha512": lambda value: hashlib.sha512(_hashed(value)).hexdigest(),
    "ToAdler32": lambda value: str(zlib.adler32(_hashed(value))),
}
# For each transform that has types: the field that holds a type's setting, and what it does with
# the value and that setting. The first type is the default.
OPERATIONS: dict[str, dict[str, tuple[str, Callable[[Any, Any], Any]]]] = {
    "string": {
        "Format": ("fmt", lambda value, template: sprintf(template, [value])),
        "Convert": ("convert", lambda value, name: STRING_CONVERSIONS[name](value)),
        "TrimPrefix": ("trim", lambda value, trim: as_text(value).removeprefix(trim)),
        "TrimSuffix": ("trim", lambda value, trim: as_text(value).removesuffix(trim)),
        "Regexp": ("regexp", _extract),
        "Join": ("join", _join),
        "Replace": (
            "replace",
            lambda value, how: as_text(value).replace(how["search"], how.get("replace", "")),
        ),
    },
    "math": {
        "Multiply": ("multiply", operator.mul),
        "ClampMin": ("clampMin", lambda value, least: least if int(value) < least else value),
        "ClampMax": ("clampMax", lambda value, most: most if int(value) > most else value),
    },
}
# By the type to convert to and the format, and then by the value's type.
CONVERSIONS: dict[tuple[str, str], dict[str, Callable[[Any], Any]]] = {
    ("string", "none"): dict.fromkeys(("bool", "int64", "float64"), as_text),
    ("bool", "none"): {
        "string": parse_boolean,
        "int64": lambda value: value == 1,
        "float64": lambda value: value == 1,
    },
    ("int64", "none"): {
        "string": lambda text: int(_matching("[-+]?[0-9]{1,19}", text, "an integer")[0]),
        "bool": int,
        "float64": int,
    },
    ("float64", "none"): {
        "string": lambda text: float(_matching(_DECIMAL + _EXPONENT, text, "a number")[0]),
        "bool": float,
        "int64": float,
    },
    ("float64", "quantity"): {"string": _quantity},
    ("object", "json"): {"string": lambda text: _from_json(text, dict)},
    ("array", "json"): {"string": lambda text: _from_json(text, list)},
}
CONVERSIONS["int", "none"] = CONVERSIONS["int64", "none"] | {"int64": int}


def operation_of(kind: str, settings: dict[str, Any]) -> str:
    """Return the type of a string or math transform."""
    return str(settings.get("type") or next(iter(OPERATIONS[kind])))


def _operate(kind: str, value: Any, settings: dict[str, Any]) -> Any:
    field, operation = OPERATIONS[kind][operation_of(kind, settings)]
    return operation(value, settings[field])


def _calculate(value: Any, settings: dict[str, Any]) -> Any:
    if type(value) not in (int, float):
        raise PatchError("a math transform needs a number")
    return _operate("math", value, settings)


def _look_up(value: Any, pairs: dict[str, Any]) -> Any:
    if not isinstance(value, str) or value not in pairs:
        raise PatchError(f"the value must be one of the strings {', '.join(pairs)}")
    return pairs[value]


# Whether a pattern of each type, which is also the field that holds it, fits a text.
PATTERNS: dict[str, Callable[[str, str], object]] = {
    "literal": operator.eq,
    "regexp": lambda pattern, text: re.search(pattern, text, re.ASCII),
}


def _match(value: Any, settings: dict[str, Any]) -> Any:
    if not isinstance(value, str):
        raise PatchError("a match transform needs a string")
    for pattern in settings["patterns"]:
        kind = pattern.get("type", "literal")
        if PATTERNS[kind](pattern[kind], value):
            return pattern["result"]
    return value if settings.get("fallbackTo") == "Input" else settings.get("fallbackValue")


def _convert(value: Any, settings: dict[str, Any]) -> Any:
    source, target = _TYPE_NAMES.get(type(value), ""), settings["toType"]
    if source == target:
        return value
    conversions = CONVERSIONS[target, settings.get("format", "none")]
    if source not in conversions:
        raise PatchError(f"only {', '.join(conversions)} converts to {target} in this way")
    return conversions[source](value)


TRANSFORMS: dict[str, Callable[[Any, dict[str, Any]], Any]] = {
    "string": lambda value, settings: _operate("string", value, settings),
    "map": _look_up,
    "match": _match,
    "convert": _convert,
    "math": _calculate,
}


def transformed(value: Any, transforms: list[dict[str, Any]]) -> Any:
    """Pass a value through transforms that the build has checked."""
    for transform in transforms:
        value = TRANSFORMS[transform["type"]](value, transform[transform["type"]])
        if isinstance(value, float) and not math.isfinite(value):
            raise PatchError("the number is too large")
    if isinstance(value, int) and abs(value) > MAX_EXACT:
        raise PatchError("the number is too large to keep its digits")
    return value
