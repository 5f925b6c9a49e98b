"""A composite that stands for an instance or a binding, and the broker's notes on it."""

import copy
import dataclasses
import json
from typing import Any, Self

from bp_crossplane.catalog import PREFIX
from bp_crossplane.cluster import Json, Resource

NOTES = "broker.syn.tools/"
IN_PROGRESS, SUCCEEDED, FAILED = "in progress", "succeeded", "failed"


def note_of(obj: Json, name: str) -> Any:
    """Read one of the broker's annotations, each of which is JSON."""
    return json.loads((obj["metadata"].get("annotations") or {}).get(NOTES + name, "null"))


def to_notes(notes: Json) -> dict[str, str]:
    return {NOTES + name: json.dumps(value) for name, value in notes.items() if value is not None}


def with_notes(obj: Json, **notes: Any) -> Json:
    """Return a copy with these annotations. None removes one."""
    edited = copy.deepcopy(obj)
    old = edited["metadata"].get("annotations") or {}
    kept = {key: old[key] for key in old.keys() - {NOTES + name for name in notes}}
    edited["metadata"]["annotations"] = kept | to_notes(notes)
    return edited


def owner_reference(obj: Json) -> Json:
    metadata = obj["metadata"]
    identity = {"name": metadata["name"], "uid": metadata["uid"]}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"]} | identity


def new_composite(
    resource: Resource, name: str, namespace: str, labels: dict[str, str], notes: Json, spec: Json
) -> Json:
    """Its connection Secret goes to the broker's namespace, the only one that the broker reads."""
    secret = {"namespace": namespace, "name": f"{resource.kind.lower()}.{name}"}
    return {
        "metadata": {"name": name, "labels": labels, "annotations": to_notes(notes)},
        "spec": spec | {"writeConnectionSecretToRef": secret},
    }


@dataclasses.dataclass(frozen=True)
class Composite:
    resource: Resource
    body: Json = dataclasses.field(repr=False)

    def edited(self, body: Json) -> Self:
        return dataclasses.replace(self, body=body)

    @property
    def name(self) -> str:
        return str(self.body["metadata"]["name"])

    @property
    def is_deleting(self) -> bool:
        return "deletionTimestamp" in self.body["metadata"]

    @property
    def composition(self) -> str:
        return str(self.body["spec"].get("compositionRef", {}).get("name", ""))

    @property
    def parameters(self) -> Json:
        return dict(self.body["spec"].get("parameters") or {})

    @property
    def cluster(self) -> str:
        return str(self._status.get("cluster") or self.label("cluster"))

    def label(self, name: str) -> str:
        return str((self.body["metadata"].get("labels") or {}).get(PREFIX + name, ""))

    def note(self, name: str) -> Any:
        return note_of(self.body, name)

    def verdict(self) -> tuple[str, str]:
        """Return the state that Crossplane reports for the spec as it is now, and its words."""
        ready, synced, fulfilled = map(self._condition, ("Ready", "Synced", "Fulfilled"))
        if synced.get("status") == "False":
            # Crossplane's own message may quote a composed resource, so it is not passed on.
            return IN_PROGRESS, f"Crossplane has a problem with {self.resource.kind} {self.name}."
        # The label is fresh only while an operation runs: a plan may be renamed later.
        plan = self.label("plan") if self.note("operations") else ""
        is_of_this_plan = not plan or self._status.get("plan", plan) == plan
        if not (is_of_this_plan and self._is_current(ready) and self._is_current(synced)):
            return IN_PROGRESS, "Waiting for Crossplane."
        if ready.get("status") == "True":
            return SUCCEEDED, "Ready."
        reason = str(fulfilled.get("reason")) if fulfilled.get("status") == "False" else ""
        # Every other reason may heal by itself.
        is_final = reason == "ReleaseFailed" or reason.startswith("Invalid")
        words = fulfilled.get("message") or reason or "Waiting for Crossplane."
        return FAILED if is_final else IN_PROGRESS, words

    @property
    def _status(self) -> Json:
        return self.body.get("status") or {}

    def _condition(self, name: str) -> Json:
        return next((it for it in self._status.get("conditions") or [] if it["type"] == name), {})

    def _is_current(self, condition: Json) -> bool:
        """Older versions of Crossplane name no generation."""
        generation = self.body["metadata"]["generation"]
        return bool(condition.get("observedGeneration", generation) == generation)
