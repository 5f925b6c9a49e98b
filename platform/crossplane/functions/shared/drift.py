"""Differences between what a claim states and what Hetzner has."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from shared.core import Json

Canonical = Mapping[str, Callable[[Any], Any]]

CLAIM_FIELDS = {
    "enablePublicInterface": "publicInterface",
    "applyTo": "labelSelectors",
    "homeLocation": "region",
    "loadBalancerType": "type",
    "location": "region",
    "proxyprotocol": "proxyProtocol",
    "rule": "rules",
}
LONGEST_VALUE = 2000
NESTED_BLOCKS = ("healthCheck", "http")


def satisfies(live: Any, stated: Any) -> bool:
    """Tell whether a live value has all that is stated. Unset reads as null, "", 0 or false."""
    if isinstance(stated, dict):
        return all(satisfies((live or {}).get(name), value) for name, value in stated.items())
    if isinstance(stated, list) and stated and isinstance(stated[0], dict):
        # Terraform writes a nested block as a list of one.
        return satisfies(live[0] if live else None, stated[0])
    if isinstance(stated, list):
        return set(stated) == set(live or [])
    return bool(live == stated or not (live or stated))


def differing(stated: Json, live: Json, canonical: Canonical) -> list[str]:
    """Name the stated fields that the live resource does not satisfy."""

    def agrees(name: str) -> bool:
        if name in canonical:
            return bool(canonical[name](stated[name]) == canonical[name](live.get(name)))
        if name == "labels":
            return bool(stated[name].items() <= (live.get(name) or {}).items())
        return satisfies(live.get(name), stated[name])

    return [name for name in stated if not agrees(name)]


def difference(name: str, claimed: Any, live: Any, part: str = "") -> Json:
    """Build one entry of `status.drift`, under the name that the claim uses."""

    def show(value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text[:LONGEST_VALUE]

    if isinstance(claimed, list) and isinstance(live, list):
        claimed, live = only_in(claimed, live), only_in(live, claimed)
    field = ".".join(filter(None, (part, CLAIM_FIELDS.get(name, name))))
    return {"field": field, "claimed": show(claimed), "live": show(live)}


def only_in(entries: list[Any], others: list[Any]) -> list[Any]:
    """Return the entries that the other list lacks. Order and empty fields make no difference."""

    def meaning(value: Any) -> Any:
        if isinstance(value, dict):
            return frozenset((name, meaning(item)) for name, item in value.items() if item)
        return frozenset(map(meaning, value)) if isinstance(value, list) else value

    known = set(map(meaning, others))
    return [entry for entry in entries if meaning(entry) not in known]


def overlay(live: Json, sent: Json) -> Json:
    """Lay what was sent over what is live, keeping what Hetzner filled in inside a block."""
    blocks = [name for name in NESTED_BLOCKS if live.get(name) and sent.get(name)]
    return live | sent | {name: [overlay(live[name][0], sent[name][0])] for name in blocks}


def mirror(live: Json, names: tuple[str, ...]) -> Json:
    """Copy the named live fields that are set, since the provider wipes what is omitted."""
    return {name: live[name] for name in names if live.get(name)}
