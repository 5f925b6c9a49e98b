"""The one Hetzner resource that a claim stands for, and how much the provider may do to it.

The provider gets Create only until the resource exists. From then on a resource that the claim made
is treated as an adopted one: without Create and Update the provider imports it afresh each time, so
that no Terraform state can be lost, tainted or out of date.
"""

import json
from collections.abc import Iterable

from shared.core import EXTERNAL_NAME, GROUP, Composite, Json, Observed, present
from shared.drift import Canonical, difference, differing, mirror
from shared.hetzner_objects import (
    LARGEST_ID,
    LOAD_BALANCER_API,
    NETWORK_API,
    SERVER_API,
    WATCHES,
    HetznerKind,
    add_hetzner,
    as_id,
    hetzner_kind,
    report_pending,
    report_unhealthy,
    reported,
)
from shared.hetzner_updates import Updates
from shared.hetzner_usages import DELETES, Used, add_usage, hold, tag, used_by, uses_labels
from shared.managed import (
    has_answered,
    is_absent,
    is_healthy,
    last_sent,
    may,
    policies,
    provider_error,
)
from shared.references import References

__all__ = [
    "LARGEST_ID",
    "LOAD_BALANCER_API",
    "NETWORK_API",
    "SERVER_API",
    "HetznerKind",
    "Parent",
    "add_hetzner",
    "as_id",
    "enforced",
    "hetzner_kind",
    "referred_id",
    "report_pending",
    "report_unhealthy",
]

# What a script remembers, in annotations on the resource's object. A restore loses the status.
VERIFIED_NAME = f"{GROUP}/verified-name"
ADOPTED = f"{GROUP}/adopted"
LOST_ID = f"{GROUP}/lost-id"
CLAIMED_LABELS = f"{GROUP}/claimed-labels"
LEFT_FOR = f"{GROUP}/left-for"
NAMELESS = "(none)"
# How often a probe looks for a claimed label that was removed by hand.
LABEL_PROBE_SECONDS = 3600


class Parent:
    """The claim's main resource. Its object is never dropped once it exists."""

    def __init__(
        self, xr: Composite, key: str, kind: HetznerKind, *, is_replaceable: bool = True
    ) -> None:
        self.xr, self.key, self.kind = xr, key, kind
        self.witness_key = f"{key}-witness"
        self.observed = observed = xr.observed.get(key)
        self.sent = last_sent(observed)
        self.references = References(xr, observed)
        self.drift: list[Json] = []
        self.used: set[Used] = set()
        self.probe_every: int | None = None
        # Fields that an update sends only if they differ, since that is not without risk.
        self.sent_sparingly: set[str] = set()
        # Labels for the resource's object, by which other claims find it.
        self.object_labels: dict[str, str] = {}
        self._marks: dict[str, str] = {}
        self._is_ready = False

        claimed = xr.itself.annotations.get(EXTERNAL_NAME)
        # A bare composite can lose its external name, which must not raise the default level.
        was_claimed = claimed is not None or self.recall(ADOPTED) is not None
        self.remember(ADOPTED, "true" if was_claimed else None)
        self.level: str = xr.spec.get("management") or ("Observe" if was_claimed else "Own")
        # Whether the claim makes the resource, and makes a replaceable one again if it is lost.
        self.made = not was_claimed

        own_id = self._own_id()
        self.id = own_id or as_id(claimed)
        self.updates = Updates(xr, key, kind, self.id)
        watchers = (observed, xr.observed.get(self.witness_key), self.updates.probe)
        self._is_lost = own_id is not None and any(map(is_absent, watchers))
        if self._is_lost and self.made and is_replaceable and self.level != "Observe":
            self.remember(LOST_ID, own_id)
            self.id = None
        # Whether the resource is imported rather than created.
        self.adopted = was_claimed or self.level == "Observe" or self.id is not None

        self.live = dict(reported(observed)) if reported(observed).get("id") == self.id else {}
        if labels := self.live.get("labels"):
            gone = self.updates.gone_labels
            self.live["labels"] = {name: it for name, it in labels.items() if name not in gone}
        # Where a setting that the claim leaves out comes from.
        self.settings = self.live
        self._id_is_sound = self._check_id(claimed)
        self.verified = False
        self.deletable = False
        xr.status["management"] = self.level

    @property
    def is_new(self) -> bool:
        """Whether the resource is yet to be asked for, so that create-only fields are open."""
        return not self.adopted and not may(self.observed, "Create")

    @property
    def writable(self) -> bool:
        """Whether the resource's parts may be changed."""
        return self.verified and self.level != "Observe"

    @property
    def published_id(self) -> str | None:
        """The ID, once other claims can rely on it."""
        return self.id if self.verified else None

    @property
    def would_be_left(self) -> bool:
        """Whether there may be a resource, which deleting the claim would not delete."""
        return bool(self.id) and not self.deletable and not is_absent(self.observed)

    def recall(self, annotation: str) -> str | None:
        """Read what an earlier run remembered."""
        return self.observed.annotations.get(annotation) if self.observed else None

    def remember(self, annotation: str, text: str | None) -> None:
        """Keep a text for the next run. A change also makes the provider look at Hetzner."""
        if text:
            self._marks[annotation] = text

    def leave_for(self, users: Iterable[str]) -> None:
        """Name the users that would outlive the claim, for whose sake the resource would too."""
        self.remember(LEFT_FOR, ", ".join(sorted(users)))

    def compose(
        self,
        stated: Json,
        *,
        unread: Json | None = None,
        canonical: Canonical | None = None,
        incomplete: bool = False,
    ) -> None:
        """Ask for the resource.

        `stated` is what the claim says and Hetzner reports back; `unread` is sent as well but
        never compared. `incomplete` has no effect, since a new resource never gets Update.
        """
        name = self.xr.parameters.get("name", "")
        stated = present({self.kind.name_field: name, "labels": self._labels()} | stated)
        fields = mirror(self.live, self.kind.mirrored) | stated | present(unread or {})
        if not self.adopted:
            self.deletable = self._may_delete(fields)
            self._add(fields, policies(create=True, delete=self.deletable))
        elif self.id is None:
            self.withhold()
        else:
            self._compose_existing(stated, fields, canonical or {})

    def withhold(self) -> None:
        """Create nothing yet, but keep an object that is already there."""
        if self.observed:
            self._add(self.sent, policies())
        if self.id:
            self._witness({}, deletes=False)

    def finish(self) -> None:
        """Publish the differences that were found, and what the resource and its parts use."""
        xr = self.xr
        if self.drift:
            xr.status["drift"] = self.drift
            names = ", ".join(entry["field"] for entry in self.drift)
            xr.summary = f"Observed only. Hetzner differs from the claim in: {names}."
        if users := self._marks.get(LEFT_FOR):
            xr.summary += f" Deleting the claim would leave it in place for {users}."
        if (resource := xr.desired.get(self.key)) is None:
            return
        used = sorted(self.used - {(self.kind.api_version, self.kind.kind, self.id)})
        labels = uses_labels(used, goes=self.deletable) | self.object_labels
        # Its users hold it even while it would be left, since that can change before they notice.
        if self.id and (self.deletable or LEFT_FOR in self._marks):
            labels[DELETES] = tag(self.kind.kind, self.id)
        for name, marks in (("labels", labels), ("annotations", self._marks)):
            if marks:
                resource["metadata"][name] = resource["metadata"].get(name, {}) | marks
        xr.add(self.key, resource, ready=self._is_ready)
        if self.observed:
            for each in used:
                hold(xr, self.observed, each)

    def _own_id(self) -> str | None:
        """Return the ID that the resource's object has, unless that is being replaced."""
        observed = self.observed
        own_id = as_id(self.recall(EXTERNAL_NAME)) or as_id(reported(observed).get("id"))
        if observed is None or own_id != self.recall(LOST_ID):
            return own_id
        is_creating = observed.condition("AsyncOperation").get("status") == "False"
        if is_healthy(observed) and not is_creating:
            return own_id
        self.remember(LOST_ID, own_id)
        return None

    def _check_id(self, claimed: str | None) -> bool:
        start_over = (
            "Crossplane reverts edits to that annotation: delete the claim, which leaves the "
            "resource alone, and create it again with the right ID."
        )
        if claimed is not None and as_id(claimed) is None:
            reason = "InvalidExternalName"
            message = f"The external name {claimed!r} is not a numeric Hetzner ID. {start_over}"
        elif claimed is not None and claimed != self.id:
            reason = "ExternalNameMismatch"
            message = (
                f"The external name is {claimed}, but this claim already stands for "
                f"{self.key} {self.id}, which it keeps and only observes. {start_over}"
            )
        elif self.adopted and self.id is None:
            reason = "NothingToObserve"
            message = (
                f"management is Observe, but there is nothing to observe. Annotate the claim "
                f"with {EXTERNAL_NAME} and the numeric ID, or set management to Own."
            )
        else:
            return True
        self.xr.not_ready(reason, message)
        return False

    def _labels(self) -> dict[str, str] | None:
        parameters = self.xr.parameters
        shorthands = {
            "catalyst.openova.io/sovereign": parameters.get("sovereignFQDN"),
            "catalyst.openova.io/role": parameters.get("role"),
        }
        return (parameters.get("labels", {}) | present(shorthands)) or None

    def _dropped_labels(self, claimed: Json) -> set[str]:
        """Return the labels that the claim put on a resource of its making, and lists no more."""
        if not self.made:
            return set()
        at_creation = self.sent.get("labels", {}) if may(self.observed, "Create") else {}
        dropped = {*at_creation, *json.loads(self.recall(CLAIMED_LABELS) or "[]")} - claimed.keys()
        if self.live:
            dropped &= (self.live.get("labels") or {}).keys()
        if dropped or claimed:
            self.remember(CLAIMED_LABELS, json.dumps(sorted({*dropped, *claimed})))
        return dropped

    def _may_delete(self, fields: Json) -> bool:
        # Hetzner would refuse, but only after the provider had detached a volume.
        protected = fields.get("deleteProtection") or self.live.get("deleteProtection")
        return self.level == "Own" and not protected and LEFT_FOR not in self._marks

    def _compose_existing(self, stated: Json, fields: Json, canonical: Canonical) -> None:
        live, claimed_labels = self.live, stated.get("labels", {})
        dropped = self._dropped_labels(claimed_labels)
        differences = differing(stated, live, canonical) if live else []
        if live and dropped and "labels" not in differences:
            differences.append("labels")
        self.drift += [difference(name, stated.get(name), live.get(name)) for name in differences]
        mismatched = self._verify(differences, fields)
        pending = [name for name in differences if name not in mismatched] if self.writable else []

        others = {
            name: it for name, it in (live.get("labels") or {}).items() if name not in dropped
        }
        fields = present(fields | {"labels": (others | claimed_labels) or None})
        # Hetzner's own spelling of a fixed field can never plan a replacement.
        if self.verified:
            fields |= mirror(live, tuple(name for name in self.kind.fixed if name in fields))
        updating = self.updates.may_attempt(
            stated if pending else {},
            probe_every=self.probe_every or (LABEL_PROBE_SECONDS if claimed_labels else None),
        )
        spared = self.sent_sparingly - {*pending} if updating else set()
        fields = {name: value for name, value in fields.items() if name not in spared}
        # With no report, as after a restore, a deletion does what it would have done before.
        witness = self.xr.observed.get(self.witness_key)
        was_deletable = may(self.observed, "Delete") or may(witness, "Delete")
        is_trusted = self.verified or (was_deletable and self._id_is_sound and not live)
        self.deletable = is_trusted and not self._is_lost and self._may_delete(fields)
        self._add(fields, policies(update=updating, delete=self.deletable), pending)
        self._witness(fields, deletes=self.deletable and updating)

    def _verify(self, differences: list[str], fields: Json) -> list[str]:
        """Decide whether this is the resource that the claim means. Returns what cannot change."""
        known_name, name_field = self.recall(VERIFIED_NAME), self.kind.name_field
        live_name = self.live.get(name_field) or NAMELESS
        # A claim may rename what it has verified. A rename by someone else ends that trust.
        may_rename = self.made or known_name == live_name
        identity = self.kind.fixed if may_rename else (name_field, *self.kind.fixed)
        mismatched = [name for name in differences if name in identity]
        entries = [difference(name, fields[name], self.live.get(name)) for name in mismatched]
        clauses = [f"{it['field']} {it['live']!r}, not {it['claimed']!r}" for it in entries]
        contrast = f"The {self.key} with ID {self.id} has {', and '.join(clauses)}"
        if mismatched and self.made:
            self.xr.not_ready(
                "FixedFieldDiffers",
                f"{contrast}, and that cannot change in place. Set management to Manage, then "
                "delete the claim and adopt the resource as it is.",
            )
        elif mismatched:
            self.xr.not_ready(
                "IdentityMismatch",
                f"{contrast}, so it is only observed. Check the ID and the claim; deleting the "
                "claim to write it anew leaves the resource alone.",
            )
        # An error casts no doubt on what was verified, or an outage would cancel a deletion.
        was_imported = has_answered(self.observed) and not may(self.observed, "Create")
        is_known = self.made or ((known_name is not None or was_imported) and not mismatched)
        self.verified = bool(self.live) and self._id_is_sound and is_known and not self._is_lost
        if not self.made:
            self.remember(VERIFIED_NAME, live_name if self.verified else known_name)
        return mismatched

    def _witness(self, fields: Json, *, deletes: bool) -> None:
        """Under Own, keep a second object for the resource.

        It is read-only, and there to notice a resource that was deleted by hand, which an object
        with Delete does not. During an update it holds Delete, which cannot go with Update.
        """
        xr, key = self.xr, self.witness_key
        witness = xr.observed.get(key)
        # Dropping an object that has Delete, or is just getting it, would delete the resource.
        is_armed = may(witness, "Delete") or (witness and may(self.observed, "Update"))
        if not is_armed and not (self.level == "Own" and self._id_is_sound):
            return
        sees = has_answered(witness) and may(witness, "Delete") == deletes
        # Server-side apply would turn an emptied forProvider into null, which is refused.
        name = present({self.kind.name_field: last_sent(witness).get(self.kind.name_field)})
        add_hetzner(
            xr,
            key,
            self.kind,
            fields if deletes else name,
            policies(delete=deletes),
            ready=sees,
            external_name=self.id,
            annotations={WATCHES: self.key},
        )
        if not sees:
            report_unhealthy(xr, self.key, witness)
        labels = self.observed.metadata.get("labels", {}) if self.observed else {}
        if deletes and witness and self.observed and "crossplane.io/in-use" in labels:
            add_usage(xr, f"{key}-after-{self.key}", of=witness, by=self.observed)

    def _add(self, fields: Json, allowed: list[str], pending: Iterable[str] = ()) -> None:
        xr, observed = self.xr, self.observed
        healthy = is_healthy(observed) and self.verified and not may(observed, "Create")
        if "Create" in allowed and not may(observed, "Create"):
            xr.not_ready("Waiting", f"Creating {self.key}.")
        elif not healthy:
            is_probe_failing = self.updates.probe and is_absent(self.updates.probe)
            report_unhealthy(xr, self.key, self.updates.probe if is_probe_failing else observed)
        if pending := list(pending):
            report_pending(xr, self.key, observed, pending, tried=self.updates.has_failed)
        self.used |= used_by(fields)
        self._is_ready = healthy and not pending
        self._marks |= self.references.annotations()
        self._marks |= self.updates.annotations() if self.id else {}
        add_hetzner(
            xr,
            self.key,
            self.kind,
            fields,
            allowed,
            ready=self._is_ready,
            external_name=self.id,
            annotations=self._marks,
        )


def referred_id(parent: Parent, holder: Json, stem: str, kind: str) -> str | None:
    """Read `<stem>Id`, or resolve `<stem>Ref` to the claim of that kind."""
    ref = holder.get(f"{stem}Ref")
    if ref is None:
        return holder.get(f"{stem}Id")
    return parent.references.resolve(kind, ref["name"], f"{stem}Id")


def enforced(observed: Observed | None) -> Json:
    """Return the settings that a resource is being created with, unless that fails."""
    return last_sent(observed) if may(observed, "Create") and not provider_error(observed) else {}
