"""Chart versions, and the ranges that a sovereign follows.

Imitates Masterminds/semver 3, which Flux and Helm use. Known differences: `!=` takes only a whole
version, and an operator other than `=` cannot go with a bare wildcard.
"""

import functools
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

_TAIL = r"(?:-([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?(?:\+[0-9A-Za-z.-]+)?"
_NUMBER = r"(0|[1-9][0-9]{0,17})"
_PART = r"([0-9]{1,18}|[xX*])"
_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}{_TAIL}")
_TERM = re.compile(rf"(=|!=|>=|<=|>|<|~|\^)?v?{_PART}(?:\.{_PART})?(?:\.{_PART})?{_TAIL}")
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


class Order(NamedTuple):
    """A version's parts, in the order of their precedence."""

    numbers: tuple[int, ...]
    is_release: bool
    prerelease: tuple[tuple[bool, int, str], ...]


def is_version(value: object) -> bool:
    """Tell whether a value is one whole semantic version."""
    return isinstance(value, str) and bool(_VERSION.fullmatch(value))


def order_of(version: str) -> Order:
    """What versions are sorted by. Anything but a whole version is a ValueError."""
    match = _VERSION.fullmatch(version)
    if not match:
        raise ValueError(version)
    return _order(tuple(map(int, match.groups()[:3])), match[4])


@functools.lru_cache(maxsize=256)
def allows(constraint: str, version: str) -> bool:
    """Tell whether a range holds a version. A range that cannot be read is a ValueError."""
    order = order_of(version)
    verdicts = []
    for alternative in constraint.split("||"):
        text = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", alternative)
        terms = re.split(r"\s*,\s*|\s+", re.sub(r"(?<=[=<>~^])\s+", "", text).strip())
        tests = [_term(term) for term in terms]
        # A pre-release is only for a range that names one.
        is_eligible = order.is_release or any(names_one for _, names_one in tests)
        verdicts.append(is_eligible and all(test(order) for test, _ in tests))
    return any(verdicts)


def _order(numbers: tuple[int, ...], prerelease: str | None) -> Order:
    words = prerelease.split(".") if prerelease else []
    ranked = ((not word.isdigit(), int(word) if word.isdigit() else 0, word) for word in words)
    return Order(numbers, not words, tuple(ranked))


def _term(text: str) -> tuple[Callable[[Order], bool], bool]:
    match = _TERM.fullmatch(text)
    if not match:
        raise ValueError(text)
    sign, prerelease = match[1] or "=", match[5]
    given: tuple[int, ...] = ()
    for part in match.groups()[1:4]:
        if not (part and part.isdigit()):
            break
        given += (int(part),)
    is_whole = len(given) == 3
    if (sign == "!=" and not is_whole) or (sign != "=" and not given):
        raise ValueError(text)
    floor = _order((*given, 0, 0, 0)[:3], prerelease)

    def test(order: Order) -> bool:
        if sign in (">=", "<") or (is_whole and sign in _COMPARISONS):
            return bool(_COMPARISONS[sign](order, floor))
        if sign in (">", "<="):
            return bool(_COMPARISONS[sign](order.numbers[: len(given)], given))
        fixed = given
        if sign == "~":
            fixed = () if given == (0, 0, 0) else given[:2]
        elif sign == "^":
            fixed = given[: next((at + 1 for at, part in enumerate(given) if part), 3)]
        return order >= floor and order.numbers[: len(fixed)] == fixed

    return test, bool(prerelease)
