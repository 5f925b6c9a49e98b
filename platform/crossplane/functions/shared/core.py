"""What every Composition does alike: read the request, collect the desired state, report."""

import json
from collections.abc import Callable
from typing import Any, Protocol

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.guard import DESTROYS, destroys, guard_lifted, is_allowed

Json = dict[str, Any]
# An object, and its connection details.
State = tuple[Json, dict[str, bytes]]

GROUP = "compose.openova.io"
API_VERSION = f"{GROUP}/v1alpha1"
EXTERNAL_NAME = "crossplane.io/external-name"
CONDITION = "Fulfilled"
MOST_PROBLEMS_SHOWN = 5
# Crossplane does not watch what a script fetches, and otherwise calls again after a minute.
SECONDS_WHILE_WAITING = 10
# How the fields start that Crossplane itself keeps in a claim's or a composite's spec.
MACHINERY = ("composition", "compositeDeletePolicy", "resourceRef", "claimRef", "writeConnection")

# The script's loader fills this with the cluster's values.
SETTINGS_JSON = "{}"


def from_struct(struct: Any) -> Json:
    """Convert a protobuf Struct, whose numbers are all floats, keeping IDs and ports integers."""
    fields = struct.fields
    return {name: from_value(fields[name]) for name in sorted(fields)}


def from_value(value: Any) -> Any:
    """Convert one protobuf Value."""
    kind = value.WhichOneof("kind")
    if kind == "string_value":
        return value.string_value
    if kind == "struct_value":
        return from_struct(value.struct_value)
    if kind == "list_value":
        return [from_value(item) for item in value.list_value.values]
    if kind == "number_value":
        number = value.number_value
        return int(number) if number.is_integer() else number
    return value.bool_value if kind == "bool_value" else None


def present(fields: Json) -> Json:
    """Drop the fields that are None."""
    return {name: value for name, value in fields.items() if value is not None}


class Exchange(Protocol):
    """One call of a script. `bp` implements it on plain data, which is quicker than protobuf.

    Objects that it gives are copies, with sorted keys and whole numbers as integers.
    """

    def settings(self) -> Json: ...
    def composite(self) -> State: ...
    def resources(self) -> dict[str, State]: ...
    def require(self, key: str, api_version: str, kind: str, **match: Any) -> list[Json]: ...
    def desire(self, key: str, resource: Json, ready: bool) -> None: ...
    def finish(
        self, status: Json, details: dict[str, bytes], ready: bool, reason: str, message: str
    ) -> None: ...
    def call_again_in(self, seconds: int) -> None: ...
    def fail(self, message: str) -> None: ...


class Messages:
    """The Exchange of a cluster: function-python's request and response."""

    def __init__(self, req: Any, rsp: Any) -> None:
        self.req, self.rsp = req, rsp

    def settings(self) -> Json:
        return dict(json.loads(SETTINGS_JSON))

    def composite(self) -> State:
        return state_of(self.req.observed.composite)

    def resources(self) -> dict[str, State]:
        resources = self.req.observed.resources
        return {key: state_of(resources[key]) for key in sorted(resources)}

    def require(self, key: str, api_version: str, kind: str, **match: Any) -> list[Json]:
        # Imported late: it loads pydantic, which bp's own Exchange can do without.
        from crossplane.function import response

        response.require_resources(self.rsp, key, api_version, kind, **match)
        required = self.req.required_resources
        found = required[key].items if key in required else []
        return [from_struct(each.resource) for each in found]

    def desire(self, key: str, resource: Json, ready: bool) -> None:
        desired = self.rsp.desired.resources[key]
        desired.resource.update(resource)
        desired.ready = fnv1.READY_TRUE if ready else fnv1.READY_FALSE

    def finish(
        self, status: Json, details: dict[str, bytes], ready: bool, reason: str, message: str
    ) -> None:
        composite = self.rsp.desired.composite
        composite.resource.update({"status": status})
        composite.connection_details.update(details)
        # Crossplane would call a composite Ready while a resource is still withheld.
        composite.ready = fnv1.READY_TRUE if ready else fnv1.READY_FALSE
        self.rsp.conditions.add(
            type=CONDITION,
            status=fnv1.STATUS_CONDITION_TRUE if ready else fnv1.STATUS_CONDITION_FALSE,
            reason=reason,
            message=message,
            target=fnv1.TARGET_COMPOSITE_AND_CLAIM,
        )

    def tell_guard(self, destroyed: list[str]) -> None:
        self.rsp.conditions.add(
            type=DESTROYS,
            status=fnv1.STATUS_CONDITION_TRUE if destroyed else fnv1.STATUS_CONDITION_FALSE,
            reason="Guarded" if destroyed else "LeavesEverything",
            message=f"A deletion would destroy: {', '.join(destroyed) or 'nothing'}.",
            target=fnv1.TARGET_COMPOSITE_AND_CLAIM,
        )

    def call_again_in(self, seconds: int) -> None:
        self.rsp.meta.ttl.FromSeconds(seconds)

    def fail(self, message: str) -> None:
        self.rsp.results.add(severity=fnv1.SEVERITY_FATAL, message=message)


def state_of(resource: fnv1.Resource) -> State:
    """Convert one resource of a request."""
    return from_struct(resource.resource), dict(resource.connection_details)


class Observed:
    """An object as the cluster has it."""

    def __init__(self, resource: State | fnv1.Resource) -> None:
        state = resource if isinstance(resource, tuple) else state_of(resource)
        self.body, self.connection_details = state
        self.metadata: Json = self.body.get("metadata") or {}
        self.annotations: dict[str, str] = self.metadata.get("annotations") or {}
        self.spec: Json = self.body.get("spec") or {}
        self.status: Json = self.body.get("status") or {}

    def condition(self, name: str) -> Json:
        """Return the condition of that type, or an empty one."""
        conditions: list[Json] = self.status.get("conditions") or []
        for found in conditions:
            if found.get("type") == name:
                return found
        return {}

    def is_true(self, name: str) -> bool:
        """Tell whether the condition is True, whichever generation it speaks of."""
        return self.condition(name).get("status") == "True"

    def is_current(self, name: str) -> bool:
        """Tell whether the condition speaks of the spec as it is now."""
        seen = self.condition(name).get("observedGeneration")
        return seen is None or seen == self.metadata.get("generation", seen)


class Composite:
    """One run of a Composition: the composite, what exists, and what it should become."""

    def __init__(
        self, req: Exchange | fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse | None = None
    ) -> None:
        self._exchange = Messages(req, rsp) if isinstance(req, fnv1.RunFunctionRequest) else req
        self._problems: list[tuple[str, str]] = []
        self._ready: dict[str, bool] = {}
        self.itself = Observed(self._exchange.composite())
        # A claim that lifts the deletion guard lifts it for all that it composes.
        self._lifts_guard = is_allowed(self.itself.body)
        self.spec = self.itself.spec
        self.parameters: Json = self.spec.get("parameters") or {}
        claim = self.spec.get("claimRef") or {}
        # A composite that no claim made has no namespace.
        self.namespace: str | None = claim.get("namespace")
        self.name: str = claim.get("name") or self.itself.metadata["name"]
        self.settings = self._exchange.settings()
        self.observed = {key: Observed(it) for key, it in self._exchange.resources().items()}
        self.desired: dict[str, Json] = {}
        self.status: Json = {}
        self.connection_details: dict[str, bytes] = {}
        self.summary = "Everything that was asked for exists."

    def add(self, key: str, resource: Json, *, ready: bool) -> None:
        """Ask for a resource. One that exists and is not added again is deleted."""
        self.desired[key], self._ready[key] = resource, bool(ready)
        marked = guard_lifted(resource) if self._lifts_guard else resource
        self._exchange.desire(key, marked, bool(ready))

    def not_ready(self, reason: str, message: str) -> None:
        """Keep the composite from turning Ready, and say why on the claim."""
        if (reason, message) not in self._problems:
            self._problems.append((reason, message))

    def fetch(
        self, api_version: str, kind: str, name: str, namespace: str | None = None
    ) -> Observed | None:
        """Read another object. Crossplane calls the script again once it has looked for it."""
        key = f"{kind}/{namespace or ''}/{name}"
        found = self._exchange.require(key, api_version, kind, match_name=name, namespace=namespace)
        return Observed((found[0], {})) if found else None

    def fetch_all(self, api_version: str, kind: str, labels: dict[str, str]) -> list[Observed]:
        """Read every object of a kind that has these labels, as `fetch` reads one."""
        key = f"{api_version}/{kind}?{sorted(labels.items())}"
        found = self._exchange.require(key, api_version, kind, match_labels=labels)
        return [Observed((each, {})) for each in found]

    def fetch_claim(self, kind: str, name: str) -> Observed | None:
        """Read a claim of this namespace; a bare composite reads another composite instead."""
        if self.namespace is None:
            return self.fetch(API_VERSION, f"X{kind}", name)
        return self.fetch(API_VERSION, kind, name, self.namespace)

    def finish(self) -> None:
        """Write the status, the readiness and our condition."""
        unready = [key for key in self.desired if not self._ready.get(key)]
        if unready and not self._problems:
            self.not_ready("Waiting", f"Waiting for {', '.join(unready)}.")
        # What needs a person comes before what only needs time.
        problems = sorted(self._problems, key=lambda problem: problem[0].startswith("Waiting"))
        messages = [message for _, message in problems[:MOST_PROBLEMS_SHOWN]]
        if len(problems) > MOST_PROBLEMS_SHOWN:
            messages.append(f"And {len(problems) - MOST_PROBLEMS_SHOWN} more.")
        if any(reason.startswith("Waiting") for reason, _ in problems):
            self._exchange.call_again_in(SECONDS_WHILE_WAITING)
        judged = self._judged_generation()
        self._exchange.finish(
            present(self.status),
            self.connection_details,
            not problems,
            problems[0][0] if problems else "Available",
            " ".join(messages) or self.summary + judged,
        )
        if self.settings.get("guard") and isinstance(self._exchange, Messages):
            self._exchange.tell_guard(self._destroyed_with_it())

    def _destroyed_with_it(self) -> list[str]:
        """Return the keys of what a deletion would destroy, now or once this run is applied."""
        observed = {key: each.body for key, each in self.observed.items()}
        return sorted(
            {
                key
                for key, resource in (*self.desired.items(), *observed.items())
                if destroys(resource, observed.get(key, {}))
                and not is_allowed(self.desired.get(key, resource))
            }
        )

    def _judged_generation(self) -> str:
        """Say which generation of the claim this run has seen, for the bundle's health checks.

        Crossplane stamps a composite's old conditions with its claim's new generation.
        """
        ref = self.spec.get("claimRef")
        if not ref or "generation" not in self.itself.metadata:
            return ""
        claim = self.fetch(ref["apiVersion"], ref["kind"], ref["name"], ref["namespace"])
        ours, theirs = (
            {name: value for name, value in spec.items() if not name.startswith(MACHINERY)}
            for spec in (self.spec, claim.spec if claim else {})
        )
        generation = claim.metadata.get("generation") if claim and ours == theirs else None
        return f" [claim generation {generation or 'unknown'}]"


def run(
    req: fnv1.RunFunctionRequest,
    rsp: fnv1.RunFunctionResponse,
    build: Callable[[Composite], None],
) -> None:
    """Answer function-python."""
    answer(Messages(req, rsp), build)


def answer(exchange: Exchange, build: Callable[[Composite], None]) -> None:
    """Run a Composition's logic. A fault in it stops Crossplane before it deletes anything.

    `bp` enters here, for a script whose `compose` does nothing but call `run`.
    """
    try:
        composite = Composite(exchange)
        build(composite)
        composite.finish()
    except (Exception, SystemExit) as error:  # function-python would report only UNKNOWN
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        # The exception's own text is left out, as it may quote a secret.
        where = ""
        if trace:
            code = trace.tb_frame.f_code
            where = f" in {code.co_name}, line {trace.tb_lineno} of {code.co_filename}"
        exchange.fail(f"The Composition's script raised {type(error).__name__}{where}.")
