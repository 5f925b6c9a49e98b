"""Naming things in messages: a field of an object, a likely spelling, the first of many."""

import bisect
import difflib
import json
import re
from collections.abc import Iterable
from typing import Any

from bp_crossplane.manifests.secrets import is_misplaced_text

Json = dict[str, Any]
FieldPath = tuple[str | int, ...]

_LONGEST_NAME = 320
# Of more candidates, a name is compared with its neighbours in the alphabet.
_MOST_COMPARED = 100
_BARE_KEY = re.compile(r"[\w-]+")


def format_path(path: FieldPath) -> str:
    """Write a path as `spec.rules[0].port` or `metadata.labels["example.com/tier"]`."""
    text = ""
    for step in path:
        if isinstance(step, str) and is_misplaced_text(step):
            text += "[(not shown)]"
        elif isinstance(step, str) and _BARE_KEY.fullmatch(step):
            text += f".{step}"
        else:
            text += f"[{json.dumps(step, ensure_ascii=False)}]"
    return text.removeprefix(".")


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is probably a misspelling of."""
    if len(name) > _LONGEST_NAME:  # The comparison is quadratic.
        return None
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    folded, ordered = name.casefold(), sorted(by_folded)
    middle = min(bisect.bisect(ordered, folded), len(ordered) - _MOST_COMPARED // 2)
    neighbours = ordered[max(0, middle - _MOST_COMPARED // 2) :][:_MOST_COMPARED]
    matches = difflib.get_close_matches(folded, neighbours, n=1, cutoff=0.65)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, candidates: Iterable[str], otherwise: str) -> str:
    """The fix for an unknown name: a question that offers the nearest one, if any is near."""
    guess = nearest(name, candidates)
    return f"did you mean {guess}?" if guess else otherwise


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few names, and how many are left out: "a, b, c and 2 more"."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
