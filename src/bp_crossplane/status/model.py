"""What is reported of a sovereign."""

import dataclasses
import enum
from typing import Literal

from bp_crossplane.manifests import Document, FieldPath, Identity, Json

# In the order in which a commit reaches a resource.
Stage = Literal["source", "step", "package", "config", "claim", "git"]


class Severity(enum.IntEnum):
    """The order in which causes are reported."""

    # Something is broken, and stays so until a person acts.
    FAILING = 0
    # All works, but not as Git says.
    DIFFERING = 1
    # It may need nothing but time.
    WAITING = 2


@dataclasses.dataclass(frozen=True)
class Subject:
    """An object, and where Git has it."""

    identity: Identity
    document: Document | None = dataclasses.field(default=None, compare=False)
    field: FieldPath = dataclasses.field(default=("metadata", "name"), compare=False)

    @property
    def place(self) -> str:
        return f"{self.document.file}:{self.document.line(self.field)}" if self.document else ""

    def to_json(self) -> Json:
        document = self.document
        return {
            "kind": self.identity.kind,
            "namespace": self.identity.namespace or None,
            "name": self.identity.name,
            "file": document.file if document else None,
            "line": document.line(self.field) if document else None,
        }


@dataclasses.dataclass(frozen=True)
class Problem:
    """What is wrong with one object."""

    stage: Stage
    subject: Subject
    reason: str
    # The words of the controller or the provider, where one has spoken.
    message: str
    advice: str
    severity: Severity = Severity.FAILING
    # If one of these objects has a problem too, this is only its echo.
    follows: tuple[Identity, ...] = ()
    # The composites and the managed resource below a claim, down to the one that has the problem.
    through: tuple[Identity, ...] = ()
    # A claim that shows the problem of something that is not in Git.
    claim: Subject | None = None
    # Its echoes, and the objects that say the very same.
    affected: tuple[Subject, ...] = ()

    def to_json(self) -> Json:
        return {
            "stage": self.stage,
            "severity": self.severity.name.lower(),
            "reason": self.reason,
            "object": self.subject.to_json(),
            "claim": self.claim and self.claim.to_json(),
            "through": [{"kind": each.kind, "name": each.name} for each in self.through],
            "message": self.message,
            "advice": self.advice,
            "affected": [each.to_json() for each in self.affected],
        }


@dataclasses.dataclass(frozen=True)
class Difference:
    """One field in which a resource differs from its claim."""

    claim: Subject
    field: str
    claimed: str
    live: str

    def to_json(self) -> Json:
        values = {"field": self.field, "claimed": self.claimed, "live": self.live}
        return {"claim": self.claim.to_json()} | values


@dataclasses.dataclass(frozen=True)
class SovereignStatus:
    """One sovereign at one moment. With an `error`, nothing else is known."""

    name: str
    context: str
    plane: str | None = None
    error: str | None = None
    chart_version: str | None = None
    # The last commit that was applied and found healthy, and the last that Flux has fetched.
    applied_commit: str | None = None
    fetched_commit: str | None = None
    ready_claims: int = 0
    # Those in the cluster or in Git.
    claims: int = 0
    # Without their echoes, the first cause first.
    causes: tuple[Problem, ...] = ()
    drift: tuple[Difference, ...] = ()
    not_in_cluster: tuple[Subject, ...] = ()
    not_in_git: tuple[Subject, ...] = ()
    stuck_deletions: tuple[Subject, ...] = ()

    @property
    def state(self) -> Literal["healthy", "unhealthy", "unreachable"]:
        return "unreachable" if self.error else "unhealthy" if self.causes else "healthy"

    def to_json(self) -> Json:
        counts = {"ready": self.ready_claims, "total": self.claims}
        return {
            "name": self.name,
            "context": self.context,
            "plane": self.plane,
            "state": self.state,
            "error": self.error,
            "chartVersion": self.chart_version,
            "appliedCommit": self.applied_commit,
            "fetchedCommit": self.fetched_commit,
            "claims": None if self.error else counts,
            "causes": [each.to_json() for each in self.causes],
            "drift": [each.to_json() for each in self.drift],
            "notInCluster": [each.to_json() for each in self.not_in_cluster],
            "notInGit": [each.to_json() for each in self.not_in_git],
            "stuckDeletions": [each.to_json() for each in self.stuck_deletions],
        }
