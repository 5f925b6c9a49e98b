"""References from one claim to another, by name."""

import json

from shared.core import GROUP, Composite, Json, Observed

REFERENCES = f"{GROUP}/references"


class References:
    """Resolves names to the values that their claims publish, and remembers the last ones.

    The memory is an annotation on a composed resource, since a restore loses the status.
    """

    def __init__(self, xr: Composite, keeper: Observed | None) -> None:
        self._xr = xr
        self._last: dict[str, str] = json.loads(
            keeper.annotations.get(REFERENCES, "{}") if keeper else "{}"
        )
        self._resolved: dict[str, str] = {}

    def resolve(self, kind: str, name: str, field: str) -> str | None:
        """Return a status field of the named claim, or its last value if it has none now."""
        claim = self._xr.fetch_claim(kind, name)
        return self.settle(kind, name, claim, claim.status.get(field) if claim else None)

    def resolve_all(self, kind: str, refs: list[Json], field: str) -> list[str] | None:
        """Resolve a list whole or not at all, as a part of it would detach the rest."""
        values = [self.resolve(kind, ref["name"], field) for ref in refs]
        return None if None in values else [value for value in values if value]

    def settle(
        self, kind: str, name: str, referent: Observed | None, published: str | None
    ) -> str | None:
        """Choose between what a referent publishes and what it last did, and say which."""
        key = f"{kind}/{name}"
        if referent is None:
            problem = f"{kind} {name} does not exist; add it, or stop referring to it."
        elif "deletionTimestamp" in referent.metadata:
            published = None
            problem = f"{kind} {name} is being deleted; stop referring to it."
        else:
            problem = f"Waiting for {kind} {name} to be usable."
        value = published or self._last.get(key)
        if not published:
            kept = f" Its last value, {value}, is kept." if value else ""
            self._xr.not_ready("WaitingForReference", problem + kept)
        if value:
            self._resolved[key] = value
        return value

    def annotations(self) -> dict[str, str]:
        """Return the memory, to put on the resource that keeps it."""
        return {REFERENCES: json.dumps(self._resolved, sort_keys=True)} if self._resolved else {}
