"""Calls a Composition's script.

Imitates function-python v0.5.0, on the same SDK. Known difference: a script is executed once and
its `compose` called many times, where the function starts afresh for each call.
"""

import dataclasses
import inspect
from collections.abc import Mapping
from typing import NamedTuple

import orjson
from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from jsonschema_rs import canonical

from bp_crossplane.blueprint.scripts import load_script
from bp_crossplane.manifests import Identity, Json

CONDITION = "Fulfilled"
canonical_json = canonical.json.to_string
_STATUS = {fnv1.STATUS_CONDITION_TRUE: "True", fnv1.STATUS_CONDITION_FALSE: "False"}


class Requirement(NamedTuple):
    """Other objects that a script asks for, by name or else by labels."""

    api_version: str
    kind: str
    name: str | None
    namespace: str | None
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def identity(self) -> Identity:
        group = self.api_version.rpartition("/")[0]
        return Identity(group, self.kind, self.namespace or "", self.name or "")

    @property
    def stub(self) -> Json:
        """An object with nothing but the type and the name that are asked for."""
        metadata = {"name": self.name, "namespace": self.namespace}
        named = {key: value for key, value in metadata.items() if value}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": named}

    def selects(self, obj: Json) -> bool:
        metadata = obj["metadata"]
        return (
            (obj.get("apiVersion"), obj.get("kind")) == (self.api_version, self.kind)
            and self.name in (None, metadata.get("name"))
            and self.namespace in (None, metadata.get("namespace", "default"))
            and set(self.labels) <= (metadata.get("labels") or {}).items()
        )


@dataclasses.dataclass
class Answer:
    """What one call of a script gave."""

    resources: dict[str, Json] = dataclasses.field(default_factory=dict)
    status: Json = dataclasses.field(default_factory=dict)
    connection_details: dict[str, bytes] = dataclasses.field(default_factory=dict)
    ready: bool = True
    conditions: list[Json] = dataclasses.field(default_factory=list)
    asked: dict[str, Requirement] = dataclasses.field(default_factory=dict)
    fatal: str | None = None
    # The real response, whose desired state and context the pipeline's next step starts from.
    message: fnv1.RunFunctionResponse | None = None


def call_script(
    script: str,
    settings_json: str,
    request: fnv1.RunFunctionRequest,
    found: Mapping[str, list[Json]],
) -> Answer:
    """Run a script on real messages, with the objects that were `found` for it."""
    # Slow to load, and `validate` seldom needs them.
    from crossplane.function import response
    from google.protobuf.json_format import MessageToDict

    request.required_resources.clear()
    for name, objects in found.items():
        required = request.required_resources[name]
        for obj in objects:
            required.items.add().resource.update(obj)
    message = response.to(request)
    try:
        pending = load_script(script).compose_for(settings_json)(request, message)
        if inspect.iscoroutine(pending):
            import asyncio  # Slow to load, and rarely needed.

            asyncio.run(pending)
        desired, verdict = message.desired, message.desired.composite.ready
        resources = {key: MessageToDict(it.resource) for key, it in desired.resources.items()}
        status = MessageToDict(desired.composite.resource).get("status", {})
    except (Exception, SystemExit) as error:
        return Answer(fatal=f"The Composition's script raised {error!r}.")
    all_ready = all(each.ready == fnv1.READY_TRUE for each in desired.resources.values())
    return Answer(
        as_read(resources),
        as_read(status),
        dict(desired.composite.connection_details),
        all_ready if verdict == fnv1.READY_UNSPECIFIED else verdict == fnv1.READY_TRUE,
        [_condition(each) for each in message.conditions],
        {name: _requirement(each) for name, each in message.requirements.resources.items()},
        next((it.message for it in message.results if it.severity == fnv1.SEVERITY_FATAL), None),
        message,
    )


def _requirement(selector: fnv1.ResourceSelector) -> Requirement:
    return Requirement(
        selector.api_version,
        selector.kind,
        selector.match_name or None,
        selector.namespace or None,
        () if selector.match_name else tuple(sorted(selector.match_labels.labels.items())),
    )


def _condition(condition: fnv1.Condition) -> Json:
    status = _STATUS.get(condition.status, "Unknown")
    fields = {"type": condition.type, "status": status, "reason": condition.reason}
    return fields | ({"message": condition.message} if condition.message else {})


def as_read(obj: Json) -> Json:
    """Copy an object as Crossplane would hand it on: keys sorted, and whole floats as integers."""
    copy: Json = orjson.loads(canonical_json(obj))
    return copy
