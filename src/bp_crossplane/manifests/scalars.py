"""What an unquoted YAML scalar means to Kubernetes.

Imitates sigs.k8s.io/yaml as kubectl 1.34 uses it: YAML 1.1 booleans, Go's integer literals, no
base 60, and dates left as text. Values then pass through JSON, so `1.0` is the integer 1.
Known difference: a key that is a fraction is written with more digits than Go's 32 bits give.
"""

import base64
import math
import re
from decimal import Decimal

Scalar = str | int | float | bool | None

_TAG = "tag:yaml.org,2002:"
_WORDS: dict[str, Scalar] = {
    spelling: value
    for value, words in (
        (True, ("y", "yes", "true", "on")),
        (False, ("n", "no", "false", "off")),
        (None, ("", "~", "null")),
    )
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|[1-9][0-9]{0,19})")
_OCTAL = re.compile(r"[-+]?0[0-7]*")
_SIGNED_BITS = re.compile(r"0b([-+][01]{1,63})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_FRACTION = re.compile(r"\.[0-9]+(_[0-9]+)*([eE][-+]?[0-9]+(_[0-9]+)*)?")
_TAGGED_TYPES = {
    f"{_TAG}bool": (bool,),
    f"{_TAG}int": (int,),
    f"{_TAG}float": (int, float),
    f"{_TAG}null": (type(None),),
}


class ScalarError(ValueError):
    """A scalar that Kubernetes cannot turn into JSON."""


def resolve(text: str) -> Scalar:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _NOT_FINITE.fullmatch(text):
        raise ScalarError(f"{text} is a number that JSON cannot hold; quote it if it is text")
    digits = text.replace("_", "")
    integer = _integer(digits)
    if integer is not None and -(2**63) <= integer < (2**63 if text[0] == "+" else 2**64):
        return integer if integer < 2**63 else float(integer)
    is_float = _FRACTION.fullmatch(text) if text[0] == "." else _FLOAT.fullmatch(digits)
    if is_float and math.isfinite(number := float(digits)):
        return _through_json(number)
    return text


def resolve_tagged(text: str, tag: str) -> Scalar:
    """The value of a scalar with an explicit tag. Tags that Go does not know leave text."""
    name = tag.removeprefix(_TAG)
    if tag == f"{_TAG}binary":
        try:
            content = base64.b64decode(text.replace("\n", ""), validate=True)
        except ValueError as error:
            raise ScalarError("this !!binary value is not base64; remove the tag") from error
        # What a cluster gets: Go's JSON has U+FFFD for each byte that is not UTF-8.
        return re.sub("[\udc80-\udcff]", "\ufffd", content.decode(errors="surrogateescape"))
    if tag not in _TAGGED_TYPES:
        return text
    value = resolve(text)
    if type(value) not in _TAGGED_TYPES[tag]:
        raise ScalarError(f"this value is not a !!{name}; remove the tag")
    return value


def key_text(value: object) -> str:
    """The JSON key for a YAML key that is not a string: `on` becomes "true"."""
    if isinstance(value, bool | int | float):
        return str(value).lower()
    raise ScalarError("a key must be text; quote it, along with any {{ }} or [ ] around it")


def _integer(digits: str) -> int | None:
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    bits = _SIGNED_BITS.fullmatch(digits)
    return int(bits[1], 2) if bits else None


def _through_json(number: float) -> int | float:
    if number.is_integer() and abs(number) < 2**63:
        # Go writes the shortest digits that identify the float, and pads them with zeros.
        return int(Decimal(repr(number)))
    return number
