"""The operations of a composite, which are kept in an annotation on it.

An outcome is written down when it is first seen, and never changes. So an instance that falls ill
later is not reported as a failed provision, which a platform would delete.
"""

import contextlib
import dataclasses
import time
from typing import TypeVar

from bp_crossplane.broker.answers import Answer, RefusalError
from bp_crossplane.broker.composites import FAILED, IN_PROGRESS, SUCCEEDED, Composite, with_notes
from bp_crossplane.catalog import PREFIX
from bp_crossplane.cluster import Cluster, Json, RejectedError

# The operations that make and remove an instance or a binding. Those between them are updates.
CREATE, DELETE = "create", "delete"
PLAN_LABELS = (PREFIX + "plan", PREFIX + "sla")
_MOST_KEPT = 10

AnyComposite = TypeVar("AnyComposite", bound=Composite)


@dataclasses.dataclass(frozen=True)
class Operation:
    id: str
    started: int
    state: str = IN_PROGRESS
    description: str = ""

    @property
    def is_update(self) -> bool:
        return self.id != CREATE


def begun(identifier: str, earlier: list[Operation] | None = None) -> list[Json]:
    """Return the value of the note `operations`, with one more."""
    operations = [*(earlier or []), Operation(identifier, int(time.time()))]
    return [dataclasses.asdict(each) for each in operations[-_MOST_KEPT:]]


def history(composite: Composite) -> list[Operation]:
    """What VSHN's broker made has none."""
    return [Operation(**each) for each in composite.note("operations") or []]


def running(composite: Composite) -> Operation | None:
    return next((each for each in history(composite) if each.state == IN_PROGRESS), None)


def is_created(composite: Composite) -> bool:
    return all(each.state == SUCCEEDED for each in history(composite) if not each.is_update)


def is_usable(composite: Composite) -> bool:
    """As `is_created`, but what VSHN's broker made may still be on its way, unless it is Ready."""
    return is_created(composite) if history(composite) else composite.verdict()[0] == SUCCEEDED


def choice_of(composite: Composite) -> Json:
    """Return all that an update may change."""
    labels = composite.body["metadata"]["labels"]
    return {
        "composition": composite.composition,
        "labels": {key: labels.get(key, "") for key in PLAN_LABELS},
        "parameters": composite.parameters,
    }


def with_choice(body: Json, choice: Json) -> Json:
    spec = body["spec"] | {"parameters": choice["parameters"]}
    if spec.get("compositionRef", {}).get("name") != choice["composition"]:
        spec["compositionRef"] = {"name": choice["composition"]}
        spec.pop("compositionRevisionRef", None)  # it is a revision of the other plan
    metadata = body["metadata"] | {"labels": body["metadata"]["labels"] | choice["labels"]}
    return body | {"metadata": metadata, "spec": spec}


def settled(cluster: Cluster, composite: AnyComposite, update_timeout: float) -> AnyComposite:
    """Write down the outcome of the running operation, if it has one by now.

    The same write undoes a failed update, since the platform goes on with the old plan. That makes
    the failure final, so only an update may fail for being late.
    """
    operation = running(composite)
    if operation is None or composite.is_deleting:
        return composite

    def ended(body: Json, state: str, words: str) -> AnyComposite:
        last = dataclasses.replace(operation, state=state, description=words)
        operations = [dataclasses.asdict(each) for each in (*history(composite)[:-1], last)]
        noted = with_notes(body, operations=operations, previous=None)
        return composite.edited(cluster.replace(composite.resource, noted))

    state, words = composite.verdict()
    is_late = state == IN_PROGRESS and time.time() > operation.started + update_timeout
    if operation.is_update and (state == FAILED or is_late):
        # The XRD may forbid the way back, as for a volume that can only grow.
        with contextlib.suppress(RejectedError):
            undone = with_choice(composite.body, composite.note("previous"))
            why = f"It took too long. {words}" if is_late else words
            return ended(undone, FAILED, f"{why} The update is undone.")
    return composite if state == IN_PROGRESS else ended(composite.body, state, words)


def polled(composite: Composite, asked: str | None) -> Answer:
    """Answer last_operation. With no operation named, it is about the latest."""
    if composite.is_deleting and asked in (None, DELETE):
        return _state(IN_PROGRESS, "It is being deleted.")
    if asked == DELETE:
        raise RefusalError(410, "what was deleted is gone; its ID has been used again since")
    operations = history(composite)
    if not operations and asked in (None, CREATE):
        return _state(*composite.verdict())
    operation = next((each for each in reversed(operations) if asked in (None, each.id)), None)
    if operation is None:
        if asked == CREATE:  # updates came after it
            return _state(SUCCEEDED, "Ready.")
        raise RefusalError(400, "there is no such operation; leave it out to ask for the latest")
    state, words = operation.state, operation.description
    if state == IN_PROGRESS and composite.is_deleting:
        state, words = FAILED, "It was deleted meanwhile."
    elif state == FAILED and operation.is_update:
        return _state(state, words, instance_usable=True, update_repeatable=True)
    return _state(state, words or composite.verdict()[1])


def polled_in_vain(what: str, asked: str | None) -> RefusalError:
    return RefusalError(410 if asked == DELETE else 404, f"there is no such {what}")


def _state(state: str, description: str, **more: bool) -> Answer:
    return Answer(200, {"state": state, "description": description, **more})
