"""One resource on a cloud that finds resources by name: what is asked for, and what exists."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from shared.cloud_fields import agrees, flatten, is_set, names_the_same, nest, value_at
from shared.core import GROUP, Composite, Json
from shared.kinds import facts
from shared.managed import has_answered, is_absent, is_healthy, may, provider_error

# Takes the claimed value of a field and the live one.
Comparison = Callable[[Any, Any], bool]

# What a script remembers, in annotations on the resource's object. A restore loses the status.
ORIGIN = f"{GROUP}/origin"
CLAIMED_TAGS = f"{GROUP}/claimed-tags"
# The provider writes this just before it asks the cloud to create the resource.
CREATE_CALLED = "crossplane.io/external-create-pending"

# The values of ORIGIN.
CREATING = "creating"  # The name was free, and the provider may create it.
CONTESTED = "contested"  # The cloud answered that attempt with "already exists".
MADE = "made"
FOUND = "found"  # It is adopted, or it lies within a resource of the claim's.
TAKEN = "taken"  # It exists, and the claim neither made it nor adopts it.
LOST = "lost"  # The claim made it, and it was deleted. A later namesake is someone else's.

NAME_CLASH = re.compile(r"already ?(exists|owned|taken)", re.IGNORECASE)


class Role(NamedTuple):
    """How a claim treats a resource."""

    # Others could hold its name, so it is looked for before it is created.
    has_own_name: bool = False
    # It holds no data, so it is created again if it vanishes.
    is_restored: bool = False
    # It is deleted with a claim at Own. Any other stays, or goes with its parent.
    is_deleted: bool = False


OWNED = Role(has_own_name=True, is_deleted=True)
# It is never deleted, because others come to rely on it, as on a network's peering.
SHARED = Role(has_own_name=True)
# Data within another resource, such as a container.
CONTENT = Role()
# It is never deleted: a bucket that has objects refuses its deletion, and would lose its settings.
SETTING = Role(is_restored=True)
# Access to something. It is also deleted once the claim no longer lists it.
GRANT = Role(is_restored=True, is_deleted=True)


class Resource(NamedTuple):
    """What a script asks for. Paths are those below spec.forProvider."""

    key: str
    type_meta: tuple[str, str]
    # Its external name. None if the provider finds it by its fields.
    name: str | None
    # What the claim states and the cloud reports back.
    fields: Json
    role: Role = OWNED
    # The keys of the resources that must exist first.
    after: tuple[str, ...] = ()
    # The path of its tags or labels, and those that the claim lists.
    tags: tuple[str, Json] | None = None
    # Fields that steer the provider and that the cloud never sees. The provider only echoes them.
    options: Json | None = None
    # By path, when a live value that is written differently is as good as the claimed one.
    same: Mapping[str, Comparison] | None = None
    # By path, the changes that need a replacement, beside those that the kind's table lists.
    replaces: Mapping[str, Comparison] | None = None
    # Connection details that the provider writes to a Secret in this namespace.
    secret_namespace: str | None = None


def live_fields(xr: Composite, key: str) -> Json:
    """Return what the provider has last seen of a resource. Empty if it has found none."""
    observed = xr.observed.get(key)
    live: Json = (observed.status.get("atProvider") if observed else None) or {}
    if is_absent(observed) or not live.get("id"):
        return {}
    # Google's `labels` shows only the keys that were sent.
    return live | {"labels": live["effectiveLabels"]} if "effectiveLabels" in live else live


class Tracked:
    """A resource that is asked for, compared with what its provider reports."""

    def __init__(self, xr: Composite, asked: Resource, *, adopts: bool) -> None:
        self.asked, self.key, self.role = asked, asked.key, asked.role
        self.observed = xr.observed.get(asked.key)
        self.witness_key = f"{asked.key}-witness"
        self.witness = xr.observed.get(self.witness_key)
        self.is_absent = is_absent(self.observed)
        self.live = live_fields(xr, asked.key)
        self.origin = self._origin(adopts=adopts)
        if self.origin in (CREATING, CONTESTED):
            self.live = {}
        self._facts = facts(*asked.type_meta)
        # Each tag that the claim has ever written, and whether it was listed the last time.
        self._written: dict[str, bool] = json.loads(self.recall(CLAIMED_TAGS) or "{}")
        self.stated = flatten(asked.fields)
        self.differences = [path for path in self.stated if self.live and not self._agrees(path)]
        # The provider refuses a replacement, and would then stall every other update.
        self.mismatched = [path for path in self.differences if self._needs_replacement(path)]
        if asked.tags and self.live and not agrees(asked.tags[1], self._live_tags()):
            self.differences.append(asked.tags[0])
        self.is_verified = (
            bool(self.live)
            and self.origin in (MADE, FOUND)
            and not (self.mismatched or is_absent(self.witness))
        )

    @property
    def is_free(self) -> bool:
        """Whether its name was free when the provider last looked without Create."""
        return self.origin in (CREATING, CONTESTED) or (self.origin is None and self.is_absent)

    def recall(self, annotation: str) -> str | None:
        """Read what an earlier run remembered."""
        return self.observed.annotations.get(annotation) if self.observed else None

    def contrast(self, path: str) -> tuple[Any, Any]:
        """Return the claimed and the live value of a field that differs."""
        if path in self.stated:
            return self.stated[path], value_at(self.live, path)
        claimed, live = self._claimed_tags(), self._live_tags()
        names = [name for name in claimed if not agrees(claimed[name], live.get(name))]
        return {it: claimed[it] for it in names}, {it: live[it] for it in names if it in live}

    def pending(self) -> list[str]:
        """Name what an update would change."""
        options = self.asked.options or {}
        paths = self.differences + [
            name for name in options if name in self.live and self.live[name] != options[name]
        ]
        # A removed tag stays in the provider's report, so only our memory can tell.
        if self.asked.tags and any(
            was_listed != (name in self._claimed_tags())
            for name, was_listed in self._written.items()
        ):
            paths.append(self.asked.tags[0])
        return list(dict.fromkeys(paths))

    def needs_update(self) -> bool:
        """Tell whether the provider needs Update, which it keeps until it has seen the change."""
        is_unseen = may(self.observed, "Update") and not has_answered(self.observed)
        return bool(self.pending()) or is_unseen

    def for_provider(self, *, writes: bool) -> Json:
        """Build what is sent: the claim's fields, over the live ones that an update would reset."""
        live = self.live if self.origin in (MADE, FOUND) else {}
        reset = {path: value_at(live, path) for path in self._facts.reset_if_omitted}
        flat = {path: value for path, value in reset.items() if is_set(value)}
        for path, claimed in self.stated.items():
            # The cloud's own spelling of a value can never plan a change.
            theirs = value_at(live, path)
            is_respelt = path in self._facts.fixed or path in (self.asked.same or {})
            flat[path] = theirs if theirs and is_respelt and self._agrees(path) else claimed
        if self.asked.tags:
            dropped = self._written if writes else {}
            others = self._live_tags() if live else {}
            kept = {name: value for name, value in others.items() if name not in dropped}
            if tags := kept | self._claimed_tags():
                flat[self.asked.tags[0]] = tags
        return nest(flat) | (self.asked.options or {})

    def memory(self, *, writes: bool) -> dict[str, str]:
        """Return the annotations for the next run."""
        marks = {ORIGIN: self.origin} if self.origin else {}
        written = self._written
        if writes and (self.is_verified or not written):
            reported = written.keys() & self._live_tags().keys()
            written = dict.fromkeys(reported, False) | dict.fromkeys(self._claimed_tags(), True)
        return marks | ({CLAIMED_TAGS: json.dumps(written, sort_keys=True)} if written else {})

    def _origin(self, *, adopts: bool) -> str | None:
        was = self.recall(ORIGIN)
        if adopts or not self.role.has_own_name:
            return FOUND if self.live or was in (MADE, FOUND, LOST) else None
        if was in (MADE, LOST):
            return LOST if self.is_absent else was
        if was not in (CREATING, CONTESTED):
            return TAKEN if self.live else None
        if not (self.live and is_healthy(self.observed)):
            return CONTESTED if NAME_CLASH.search(provider_error(self.observed)) else was
        # With Create, a provider takes whatever has the name by then for its own.
        return MADE if was == CREATING and self.recall(CREATE_CALLED) else TAKEN

    def _agrees(self, path: str) -> bool:
        usual = names_the_same if path in self._facts.fixed else agrees
        return (self.asked.same or {}).get(path, usual)(*self.contrast(path))

    def _needs_replacement(self, path: str) -> bool:
        replaces = (self.asked.replaces or {}).get(path)
        return replaces(*self.contrast(path)) if replaces else path in self._facts.fixed

    def _claimed_tags(self) -> Json:
        return self.asked.tags[1] if self.asked.tags else {}

    def _live_tags(self) -> Json:
        return (value_at(self.live, self.asked.tags[0]) if self.asked.tags else None) or {}
