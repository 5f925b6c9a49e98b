"""Removing a part that a claim no longer lists, and making sure that Hetzner has done so.

The provider can lose a deletion: it takes any error in reading a service for its absence, and after
a restart it has no state for a target. So once a part's object is gone, one new object has to read
the parent, and after that another has to miss the part. No single outage can fake both that and
the deletion.
"""

import json

from shared.core import EXTERNAL_NAME, GROUP, Json, Observed
from shared.drift import differing, mirror
from shared.guard import guard_lifted, is_allowed
from shared.hetzner import Parent
from shared.hetzner_objects import HetznerKind, add_hetzner, add_watcher, explain, reported
from shared.hetzner_usages import used_by
from shared.managed import has_answered, is_absent, is_healthy, last_sent, may, policies

REMOVING = f"{GROUP}/removing"
# Importing a missing target is an error, so deleting one that is only imported never ends.
UNPROBEABLE = "LoadBalancerTarget"
# The provider finds these by external name, and all other parts by their fields.
FOUND_BY_NAME = ("Subnet", "Route", "VolumeAttachment", "FloatingIPAssignment")
# Deleting one detaches the volume from whichever server has it, so it must first be seen as ours.
AMBIGUOUS = "VolumeAttachment"


class Removals:
    """The parts that are on their way out, remembered in an annotation on the parent's object."""

    def __init__(self, parent: Parent, kinds: dict[str, HetznerKind]) -> None:
        self._parent, self._xr, self._kinds = parent, parent.xr, kinds
        may_remove = parent.id is not None and parent.level != "Observe"
        self._earlier: Json = json.loads(parent.recall(REMOVING) or "{}") if may_remove else {}
        self._now: Json = {}

    def keys(self) -> list[str]:
        """Return the keys of the parts whose removal has begun."""
        return list(self._earlier)

    def keep(self, key: str, observed: Observed, allowed: list[str]) -> None:
        """Ask for a part's object as it is, but with these policies."""
        self._add(key, record_of(observed), allowed, ready=is_healthy(observed))

    def begin(self, key: str, observed: Observed, live: Json) -> None:
        """Drop a part's object, once it has the policy that its deletion should follow."""
        record = record_of(observed)
        is_missing = is_absent(observed) and not may(observed, "Create")
        if self._parent.level == "Observe" or self._is_someone_elses(record, live):
            if may(observed, "Delete"):
                self.keep(key, observed, policies())
            return
        self._now[key] = record
        self._report(key, observed)
        is_armed = may(observed, "Delete") and has_answered(observed) and self._parent.writable
        passes_guard = is_allowed(observed.body) or not may(observed, "Delete")
        if key in self._earlier and (is_missing or is_armed) and passes_guard:
            return
        deletes = self._parent.writable and (bool(live) or may(observed, "Delete"))
        creates = deletes and record["kind"] == UNPROBEABLE
        self.keep(key, observed, policies(create=creates, delete=deletes))
        # Taking a part out of a claim asks for it by name, so the deletion guard lets it go.
        self._xr.add(key, guard_lifted(self._xr.desired[key]), ready=is_healthy(observed))

    def confirm(self) -> None:
        """Follow each dropped part until Hetzner says that it is gone."""
        for key, record in self._earlier.items():
            is_dropped = key not in self._xr.observed and key not in self._xr.desired
            if is_dropped and not self._is_gone(key, record):
                self._now[key] = record
        for record in self._now.values():
            self._parent.used |= used_by(record["fields"])
        self._parent.remember(
            REMOVING, json.dumps(self._now, sort_keys=True) if self._now else None
        )

    def _is_gone(self, key: str, record: Json) -> bool:
        xr, parent, kind = self._xr, self._parent, self._kinds[record["kind"]]
        if leftover := xr.fetch(kind.api_version, kind.kind, record["object"]):
            self._report(key, leftover)
            return False
        check = add_watcher(xr, f"check-parent-of-{key}", parent.key, parent.kind, {}, parent.id)
        if reported(check):
            check = add_watcher(xr, f"check-{key}", key, kind, record["fields"], record["name"])
            if is_absent(check) or self._is_someone_elses(record, reported(check)):
                return True
            if reported(check):
                self._add(key, record, policies(), ready=False)
        self._report(key, check)
        return False

    def _is_someone_elses(self, record: Json, live: Json) -> bool:
        fixed = tuple(name for name in self._kinds[record["kind"]].fixed if name in live)
        return bool(differing(mirror(record["fields"], fixed), live, {}))

    def _add(self, key: str, record: Json, allowed: list[str], *, ready: bool) -> None:
        kind, fields = self._kinds[record["kind"]], record["fields"]
        add_hetzner(self._xr, key, kind, fields, allowed, ready=ready, external_name=record["name"])
        self._parent.used |= used_by(fields)

    def _report(self, key: str, observed: Observed | None) -> None:
        is_deleting = observed is not None and "deletionTimestamp" in observed.metadata
        error = "" if is_absent(observed) else explain(observed, with_last_write=is_deleting)
        cause = f" The provider reports: {error}" if error else ""
        if is_deleting and key.startswith("subnet-"):
            cause += " Hetzner keeps a subnet until nothing has an address in it."
        self._xr.not_ready("Waiting", f"Removing {key}.{cause}")


def record_of(observed: Observed) -> Json:
    """Return all that it takes to find a part again when its object is gone."""
    kind = observed.body["kind"]
    name = observed.annotations.get(EXTERNAL_NAME) if kind in FOUND_BY_NAME else None
    return {
        "kind": kind,
        "object": observed.metadata["name"],
        "name": name,
        "fields": last_sent(observed),
    }
