"""The parts of a Hetzner resource: subnets, routes, attachments, services and targets.

As its parent does, a part gets Create only until it exists, and Update only while it differs.
"""

from shared.core import Json, Observed, present
from shared.drift import difference, differing, mirror
from shared.hetzner import Parent
from shared.hetzner_objects import (
    WATCHES,
    HetznerKind,
    add_hetzner,
    add_watcher,
    report_pending,
    report_unhealthy,
    reported,
)
from shared.hetzner_usages import add_usage, used_by
from shared.managed import has_answered, is_absent, is_healthy, last_sent, may, policies
from shared.part_removals import AMBIGUOUS, FOUND_BY_NAME, UNPROBEABLE, Removals

__all__ = ["AMBIGUOUS", "FOUND_BY_NAME", "UNPROBEABLE", "Parts"]

# Hetzner deletes a network whoever is in it, but not a subnet. So subnets are deleted first, and
# protect servers that no claim knows of. Nor does it delete a floating IP that is assigned. Every
# other part goes with its parent.
DELETED_FIRST = ("Subnet", "FloatingIPAssignment")


class Parts:
    """Composes the parts that a claim asks for, and removes those it no longer does."""

    def __init__(self, parent: Parent, *kinds: HetznerKind) -> None:
        self._parent, self._xr = parent, parent.xr
        self._kinds = {kind.kind: kind for kind in kinds}
        self._undecided: list[str] = []
        self._removals = Removals(parent, self._kinds)

    def live(self, key: str) -> Json:
        """Return what Hetzner has for a part; nothing if it is not known to exist."""
        observed = self._xr.observed.get(key)
        if observed is None or self._is_missing(key):
            return {}
        # While it is made again, the object still has its report from before.
        is_made = observed.is_true("Ready") and observed.is_current("Synced")
        return reported(observed) if is_made or not may(observed, "Create") else {}

    def settings(self, key: str) -> Json:
        """Return where a part's settings come from when the claim leaves them out."""
        return self.live(key)

    def is_displaced(self, key: str, rivals: str = "") -> bool:
        """Tell whether a new part has to wait for the removal of one whose key starts so."""
        others = {*self._existing(), *self._removals.keys()}
        return key not in self._xr.observed and any(each.startswith(rivals) for each in others)

    def add(
        self,
        key: str,
        kind: HetznerKind,
        identity: Json,
        stated: Json,
        *,
        create_only: Json | None = None,
        external_name: str | None = None,
        guessed: bool = False,
    ) -> None:
        """Ask for a part. `guessed` has no effect, since a part that is found is never made."""
        xr, parent, observed, live = (
            self._xr,
            self._parent,
            self._xr.observed.get(key),
            self.live(key),
        )
        if parent.made and not parent.verified and observed is None:
            return
        stated = present(stated)
        differences = differing(stated, live, {}) if live else []
        parent.drift += [difference(f, stated[f], live.get(f), key) for f in differences]
        mismatched = [name for name in differences if name in kind.fixed]
        for name in mismatched:
            xr.not_ready(
                "FixedFieldDiffers",
                f"Hetzner has {name} {live.get(name)!r} for {key}, and cannot change it in "
                f"place to {stated[name]!r}. Take that value, or the part, out of the claim; "
                "a later change can state the live one.",
            )
        pending = differences if parent.writable and not mismatched else []

        # The parts of an adopted resource are looked for before they are made.
        is_missing = self._is_missing(key)
        is_wanted = is_missing or may(observed, "Create") or (parent.made and observed is None)
        create = parent.writable and not live and is_wanted
        # What the claim leaves out is sent as the provider saw it after the claim's edit.
        is_fresh = has_answered(observed) and not differing(stated, last_sent(observed), {})
        update = (
            bool(pending) and not may(observed, "Create") and (is_fresh or may(observed, "Update"))
        )
        delete = kind.kind in DELETED_FIRST and parent.deletable and not create
        fields = identity | mirror(live, kind.mirrored) | stated
        if create:
            fields |= present(create_only or {})

        healthy = is_healthy(observed) and bool(live) and not may(observed, "Create")
        if is_missing and parent.level != "Observe":
            xr.not_ready("Waiting", f"Creating {key}.")
        elif not healthy:
            report_unhealthy(xr, key, observed)
        elif pending:
            report_pending(xr, key, observed, pending, tried=may(observed, "Update"))
        if is_missing and parent.level == "Observe":
            parent.drift.append(difference("", "present", "absent", key))
        allowed = policies(create=create, update=update, delete=delete and bool(live))
        ready = healthy and not pending and not mismatched
        add_hetzner(xr, key, kind, fields, allowed, ready=ready, external_name=external_name)
        parent.used |= used_by(fields)
        if "Delete" in allowed and observed and parent.observed:
            add_watcher(xr, f"{key}-witness", key, kind, identity, external_name)
            add_usage(xr, f"{parent.key}-after-{key}", of=parent.observed, by=observed)

    def attach_to_server(
        self,
        prefix: str,
        kind: HetznerKind,
        id_field: str,
        server_id: str | None,
        create_only: Json | None = None,
    ) -> None:
        """Ask for the one part that gives the parent to a server, once no other has it."""
        parent, key = self._parent, f"{prefix}-{server_id}"
        if server_id and self.is_displaced(key):
            self._xr.not_ready("Waiting", f"The old {prefix} is removed before {key} is added.")
        elif parent.id and server_id:
            identity, stated = {id_field: int(parent.id)}, {"serverId": int(server_id)}
            self.add(key, kind, identity, stated, create_only=create_only, external_name=parent.id)
        elif "serverRef" in self._xr.parameters:
            self.leave_undecided(f"{prefix}-")

    def leave_undecided(self, prefix: str) -> None:
        """Keep the parts whose keys start so, because it is not known which are still wanted."""
        self._undecided.append(prefix)

    def finish(self) -> None:
        """Deal with each part that exists and was not asked for, then finish the parent."""
        unlisted = {key: it for key, it in self._existing().items() if key not in self._xr.desired}
        for key, observed in unlisted.items():
            if self._parent.id is None or key.startswith(tuple(self._undecided)):
                self._removals.keep(key, observed, policies())
            else:
                self._removals.begin(key, observed, self.live(key))
        self._removals.confirm()
        self._parent.finish()

    def _existing(self) -> dict[str, Observed]:
        return {
            key: observed
            for key, observed in self._xr.observed.items()
            if observed.body["kind"] in self._kinds and WATCHES not in observed.annotations
        }

    def _is_missing(self, key: str) -> bool:
        witness = self._xr.observed.get(f"{key}-witness")
        is_witnessed = witness is not None and witness.annotations.get(WATCHES) == key
        return is_absent(self._xr.observed.get(key)) or (is_witnessed and is_absent(witness))
