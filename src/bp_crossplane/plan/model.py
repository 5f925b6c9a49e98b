"""What a plan says."""

import dataclasses
import enum
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, get_args

from bp_crossplane.manifests import Document, FieldPath, Finding, Identity, Json

Action = Literal[
    "created",
    "adopted",
    "changed",
    "destroyed",
    "let-go",
    "removed",
    "affected",
    "no-effect",
    "refused",
]

ACTIONS: tuple[Action, ...] = get_args(Action)
DRIFT_NOTICE = "This compares Git with Git, and cannot see drift."
IF_MEANT = "If the loss is meant, pass --allow destroy."
OR_IF_MEANT = "If the loss is meant, pass --allow destroy instead."


class HazardType(enum.StrEnum):
    """hazards.yaml says when each is given."""

    DESTROY = "destroy"
    OUTAGE = "outage"
    PLANE = "plane"
    # The simulation was not complete, so the plan may lack any of the others.
    UNKNOWN = "unknown"
    REFUSED = "refused"
    VERSION = "version"


ACCEPTABLE = (HazardType.DESTROY, HazardType.OUTAGE, HazardType.PLANE, HazardType.UNKNOWN)


class Described(str):
    """Words in the place of a value that Git does not have, such as an ID."""


@dataclasses.dataclass(frozen=True)
class Hazard:
    """Why a change is unsafe, and the steps of a safe way. Each is one commit or one action."""

    type: HazardType
    why: str
    safe_way: tuple[str, ...]

    @classmethod
    def of(cls, hazard_type: HazardType, problem: str, fix: str) -> "Hazard":
        """Make a hazard from a problem and its fix, both worded as in a finding."""
        return cls(hazard_type, problem, (f"{fix[:1].upper()}{fix[1:]}.",))

    @classmethod
    def unknown(cls, why: str) -> "Hazard":
        """Make the hazard of a change whose effect the plan cannot see."""
        step = "Check the change by other means, then pass --allow unknown."
        return cls(HazardType.UNKNOWN, why, (step,))


@dataclasses.dataclass(frozen=True)
class FieldChange:
    """One field. None stands for a value that is not stated, or that is sensitive."""

    field: str
    old: Any = None
    new: Any = None
    sensitive: bool = False


@dataclasses.dataclass(frozen=True)
class Change:
    """What happens to a composed resource, to a claim itself, or to anything else in Git."""

    action: Action
    kind: str
    # A composed resource's key, or another object's name. Empty for a claim itself.
    name: str = ""
    claim: str | None = None
    # The resource's ID, if Git knows it.
    id: str | None = None
    fields: tuple[FieldChange, ...] = ()
    notes: tuple[str, ...] = ()
    hazards: tuple[Hazard, ...] = ()
    # Where the cause of a hazard is written, as file:line.
    source: str | None = None


@dataclasses.dataclass(frozen=True)
class Break:
    """A change to an API that claims which are stored, or in Git, may not survive."""

    kind: str
    field: str
    what: str

    def __str__(self) -> str:
        return f"{' '.join(filter(None, (self.kind, self.field)))}: {self.what}"


@dataclasses.dataclass(frozen=True)
class SovereignPlan:
    """One sovereign's changes, or else the findings that keep it from being planned."""

    name: str
    changes: list[Change] = dataclasses.field(default_factory=list)
    findings: list[Finding] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Group:
    """One change, and each sovereign and claim that it happens to."""

    change: Change
    sovereigns: dict[str, None] = dataclasses.field(default_factory=dict)
    claims: dict[str, None] = dataclasses.field(default_factory=dict)
    size: int = 0


@dataclasses.dataclass(frozen=True)
class Plan:
    """What the working tree changes. It leaves out sovereigns to which nothing happens."""

    base: str
    commit: str
    blueprint: list[Change]
    breaks: list[Break]
    sovereigns: list[SovereignPlan]
    # `allow_destroy` accepts every type in ACCEPTABLE, and `allowed` only those that it has.
    allow_destroy: bool = False
    allowed: frozenset[HazardType] = frozenset()
    # Whether the base had moved on, so that the working tree was merged with it first.
    is_merged: bool = False

    @property
    def failed(self) -> list[SovereignPlan]:
        return [each for each in self.sovereigns if each.findings]

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for change in self._changes() for hazard in change.hazards]

    @property
    def is_unsafe(self) -> bool:
        return not all(map(self.accepts, self.hazards))

    @property
    def exit_code(self) -> int:
        return 1 if self.failed else 3 if self.is_unsafe else 0

    @property
    def counts(self) -> dict[Action, int]:
        found = Counter(change.action for change in self._changes())
        return {action: found[action] for action in ACTIONS}

    def accepts(self, hazard: Hazard) -> bool:
        return hazard.type in ACCEPTABLE and (self.allow_destroy or hazard.type in self.allowed)

    def sections(self) -> dict[tuple[str, ...], list[Group]]:
        """Arrange the changes by the sovereigns that share them, the unsafe ones first."""
        alike: dict[str, list[tuple[str, Change]]] = {}
        for sovereign in self.sovereigns:
            for change in sovereign.changes:
                alike.setdefault(_likeness(change), []).append((sovereign.name, change))
        shared = {key: found for key, found in alike.items() if found[0][0] != found[-1][0]}
        sections: dict[tuple[str, ...], list[Group]] = {}
        for found in shared.values():
            group = _group(found)
            sections.setdefault(tuple(group.sovereigns), []).append(group)
        for sovereign in self.sovereigns:
            for change in sovereign.changes:
                if _likeness(change) not in shared:
                    group = _group([(sovereign.name, change)])
                    sections.setdefault((sovereign.name,), []).append(group)
        return dict(sorted(sections.items(), key=lambda item: _is_harmless(item[1])))

    def to_json(self) -> Json:
        def described(change: Change) -> Json:
            hazards = [
                {"type": h.type, "why": h.why, "safeWay": h.safe_way, "accepted": self.accepts(h)}
                for h in change.hazards
            ]
            return vars(change) | {"fields": list(map(vars, change.fields)), "hazards": hazards}

        return {
            "base": self.base,
            "commit": self.commit,
            "notice": DRIFT_NOTICE,
            "merged": self.is_merged,
            "safe": self.exit_code == 0,
            "counts": self.counts,
            "blueprint": {
                "changes": list(map(described, self.blueprint)),
                "breaks": list(map(vars, self.breaks)),
            },
            "sovereigns": [
                {
                    "name": each.name,
                    "changes": list(map(described, each.changes)),
                    "findings": [finding.to_json() for finding in each.findings],
                }
                for each in self.sovereigns
            ],
        }

    def _changes(self) -> Iterator[Change]:
        yield from self.blueprint
        for sovereign in self.sovereigns:
            yield from sovereign.changes


def place_of(document: Document, path: FieldPath = ()) -> str:
    """Return a change's `source`."""
    return f"{document.file}:{document.line(path)}"


def object_name(identity: Identity) -> str:
    """Return a change's `name` for an object that is no claim."""
    return "/".join(filter(None, (identity.namespace, identity.name)))


def _likeness(change: Change) -> str:
    """What must agree for two changes to be the same but for where they happen."""
    claim_kind = (change.claim or "").partition(" ")[0]
    what = (change.action, change.kind, change.name, change.fields, change.notes, change.hazards)
    return repr((claim_kind, *what))


def _group(found: list[tuple[str, Change]]) -> Group:
    first = found[0][1]
    return Group(
        first if len(found) == 1 else dataclasses.replace(first, id=None, source=None),
        dict.fromkeys(name for name, _ in found),
        dict.fromkeys(change.claim for _, change in found if change.claim),
        len(found),
    )


def _is_harmless(groups: list[Group]) -> bool:
    return not any(group.change.hazards for group in groups)
