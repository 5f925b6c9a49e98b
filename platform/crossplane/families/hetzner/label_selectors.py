"""Hetzner's label selectors, such as `env=prod,tier in (web,api),!draining`."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

_TERM = re.compile(
    r" *(?:!(?P<absent>[\w./-]+)|(?P<key>[\w./-]+)"
    r"(?: *(?P<sign>!=|==?) *(?P<value>[\w.-]*)"
    r"| +(?P<word>in|notin) *\((?P<values>[\w., -]+)\))?) *"
)
# A comma that is not within parentheses.
_SEPARATOR = re.compile(r",(?![^()]*\))")


class Term(NamedTuple):
    key: str
    # None if any value will do.
    values: frozenset[str] | None
    is_negated: bool

    def fits(self, labels: Mapping[str, str]) -> bool:
        has = self.key in labels and (self.values is None or labels[self.key] in self.values)
        return has != self.is_negated


@functools.lru_cache(maxsize=1024)
def parse(selector: str) -> tuple[Term, ...] | None:
    """Return a selector's terms, or None if it is malformed."""
    terms = []
    for text in _SEPARATOR.split(selector):
        if not (found := _TERM.fullmatch(text)):
            return None
        operator, listed = found["sign"] or found["word"], found["values"] or found["value"] or ""
        values = frozenset(map(str.strip, listed.split(","))) if operator else None
        is_negated = bool(found["absent"]) or operator in ("!=", "notin")
        terms.append(Term(found["absent"] or found["key"], values, is_negated))
    return tuple(terms)


def selects(selector: str, labels: Mapping[str, str]) -> bool:
    terms = parse(selector)
    return terms is not None and all(term.fits(labels) for term in terms)
