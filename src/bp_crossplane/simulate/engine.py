"""One reconcile of a composite.

Imitates the function composer of Crossplane 2.3. Known differences: only function-python steps
run; objects get no owner references and conditions no times; the composite gets no `resourceRefs`;
and the message of a false Ready condition is our own.
"""

import contextlib
import dataclasses
import functools
import hashlib
from collections.abc import Callable, Mapping

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from bp_crossplane.blueprint.model import Api
from bp_crossplane.blueprint.scripts import load_script
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Json
from bp_crossplane.simulate.composites import (
    CLAIM_NAME_LABEL,
    CLAIM_NAMESPACE_LABEL,
    COMPOSITE_LABEL,
    composition_for,
)
from bp_crossplane.simulate.runner import (
    CONDITION,
    Answer,
    Requirement,
    call_script,
    canonical_json,
)
from bp_crossplane.simulate.shortcut import PlainExchange

RESOURCE_KEY = "crossplane.io/composition-resource-name"
_MOST_CALLS = 6

Lookup = Callable[[Requirement], list[Json]]


@dataclasses.dataclass
class Shortcut:
    """Asks for one composite's reconciles to be quick: see the module `shortcut`.

    Each then starts with the objects that the last one was given, which saves a call. So those
    objects must not change meanwhile.
    """

    asked: dict[str, Requirement] = dataclasses.field(default_factory=dict)
    found: dict[str, list[Json]] = dataclasses.field(default_factory=dict)


class Reason(str):
    """The reason of our condition. These forms mean the same in every family."""

    NOTHING_TO_OBSERVE = "NothingToObserve"
    INVALID_EXTERNAL_NAME = "InvalidExternalName"
    WAITING_FOR_REFERENCE = "WaitingForReference"

    @property
    def is_waiting(self) -> bool:
        """Whether time alone may mend it."""
        return self.startswith("Waiting")

    @property
    def is_invalid(self) -> bool:
        """Whether the claim itself is at fault, on any cluster."""
        return self.startswith("Invalid")


class CompositionError(InputError):
    """A composite cannot be reconciled at all."""


@dataclasses.dataclass(frozen=True)
class Rendered:
    """What one reconcile asks for. An observed resource that it lacks is deleted."""

    composite: Json
    resources: dict[str, Json]
    connection_details: dict[str, bytes]
    requirements: tuple[Requirement, ...]

    @property
    def ready(self) -> bool:
        return self.condition("Ready").get("status") == "True"

    @property
    def reason(self) -> Reason:
        return Reason(self.condition().get("reason", ""))

    def condition(self, name: str = CONDITION) -> Json:
        """Return one of the composite's conditions; by default ours, which says why not."""
        conditions = self.composite["status"]["conditions"]
        return next((each for each in conditions if each["type"] == name), {})


def reconcile(
    api: Api,
    composite: Json,
    values: Json,
    lookup: Lookup,
    observed: Mapping[str, Json] | None = None,
    connection_details: Mapping[str, Mapping[str, bytes]] | None = None,
    *,
    shortcut: Shortcut | None = None,
) -> Rendered:
    """Run the composite's pipeline. `observed` and `connection_details` go by resource key."""
    composition = composition_for(api, composite)
    if composition is None:
        raise CompositionError(
            "no single Composition fits; set spec.compositionRef.name to one of "
            + ", ".join(api.compositions)
        )
    observed, steps = observed or {}, composition["spec"]["pipeline"]
    settings = canonical_json({"cluster": values["cluster"], api.family: values[api.family]})

    details = connection_details or {}

    def call_plainly(found: Mapping[str, list[Json]]) -> Answer:
        exchange = PlainExchange(settings, composite, observed, details, found)
        load_script(_script_of(steps[0])).call(exchange)
        return exchange.answer

    answers = []
    if shortcut and len(steps) == 1 and _takes_exchange(_script_of(steps[0])):
        answers.append(_run_step(steps[0], call_plainly, lookup, shortcut))
    else:
        request = fnv1.RunFunctionRequest()
        request.observed.composite.resource.update(composite)
        for key, resource in observed.items():
            request.observed.resources[key].resource.update(resource)
            request.observed.resources[key].connection_details.update(details.get(key, {}))
        for step in steps:
            call = functools.partial(call_script, _script_of(step), settings, request)
            answers.append(_run_step(step, call, lookup, Shortcut()))
            if message := answers[-1].message:
                request.desired.CopyFrom(message.desired)
                request.context.CopyFrom(message.context)

    last = answers[-1] if answers else Answer()
    conditions = {each["type"]: each for answer in answers for each in answer.conditions}
    status = last.status | {"conditions": [*conditions.values(), *_own_conditions(last.ready)]}
    allowed = api.xrd.data["spec"].get("connectionSecretKeys")
    return Rendered(
        composite | {"status": status},
        {
            key: _composed(composite, key, last.resources[key], observed.get(key))
            for key in sorted(last.resources)
        },
        {k: v for k, v in sorted(last.connection_details.items()) if not allowed or k in allowed},
        tuple(answer.asked[name] for answer in answers for name in sorted(answer.asked)),
    )


def _script_of(step: Json) -> str:
    script = step.get("input", {}).get("script")
    if not isinstance(script, str):
        raise CompositionError(f"step {step['step']} has no script; only function-python can run")
    return script


def _takes_exchange(script: str) -> bool:
    with contextlib.suppress(Exception):  # `call_script` reports a script that does not load.
        return load_script(script).takes_exchange
    return False


def _run_step(
    step: Json, call: Callable[[Mapping[str, list[Json]]], Answer], lookup: Lookup, known: Shortcut
) -> Answer:
    """Call a step until it asks for just the objects that it was given."""
    for _ in range(_MOST_CALLS):
        answer = call(known.found)
        if answer.fatal is not None:
            raise CompositionError(answer.fatal)
        if answer.asked == known.asked:
            return answer
        given, known.asked = known.found, answer.asked
        known.found = {name: lookup(answer.asked[name]) for name in sorted(answer.asked)}
        # Only in a real message can a script tell "none found" from "not looked for yet".
        is_same = all(given.get(name, []) == found for name, found in known.found.items())
        if is_same and answer.message is None:
            return answer
    raise CompositionError(f"step {step['step']} asks for other objects on every call")


def _own_conditions(ready: bool) -> list[Json]:
    return [
        {"type": "Synced", "status": "True", "reason": "ReconcileSuccess"},
        {"type": "Ready", "status": str(ready), "reason": "Available" if ready else "Creating"},
    ]


def _composed(composite: Json, key: str, resource: Json, existing: Json | None) -> Json:
    """Add what Crossplane adds. A resource that exists keeps its name, whatever the script says."""
    owner = composite["metadata"]
    metadata = resource.get("metadata", {})
    kept = (existing or {}).get("metadata", {})
    metadata |= {field: kept[field] for field in ("name", "namespace") if field in kept}
    if "name" not in metadata:
        digest = hashlib.sha256((owner["uid"] + key).encode()).hexdigest()[:12]
        metadata["name"] = f"{owner['labels'][COMPOSITE_LABEL][:50]}-{digest}"
    inherited = (COMPOSITE_LABEL, CLAIM_NAME_LABEL, CLAIM_NAMESPACE_LABEL)
    labels = {label: owner["labels"][label] for label in inherited if label in owner["labels"]}
    metadata["labels"] = metadata.get("labels", {}) | labels
    metadata["annotations"] = metadata.get("annotations", {}) | {RESOURCE_KEY: key}
    return resource | {"metadata": {"name": metadata["name"]} | metadata}
