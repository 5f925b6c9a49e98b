"""AWS's policy documents, which it reads back in a form of its own."""

import json
from typing import Any

from shared.core import Json


def policy(*statements: Json) -> str:
    """Write a policy document."""
    return json.dumps({"Version": "2012-10-17", "Statement": statements})


def statements_of(document: str | None) -> list[Json]:
    """Read a policy document's statements. A single one may stand without its list."""
    found = json.loads(document or "{}").get("Statement", [])
    return found if isinstance(found, list) else [found]


def same_policy(claimed: str, live: str | None) -> bool:
    """Compare two documents. Order is ignored, and a list of one equals its only entry."""
    return bool(_meaning(statements_of(claimed)) == _meaning(statements_of(live)))


def _meaning(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((name, _meaning(item)) for name, item in value.items() if item != "")
    if isinstance(value, list):
        return _meaning(value[0]) if len(value) == 1 else frozenset(map(_meaning, value))
    return value
