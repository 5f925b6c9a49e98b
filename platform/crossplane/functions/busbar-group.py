"""A group of caps on the gateway, driven through its admin API as the provider has no such kind.

A group has no field for an owner, and POST replaces one of the same name. So the group's Request
is read-only until a second Request, `group-witness`, has had a 404 for that name.
"""

from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.busbar import IS_GONE, AdminCalls, entry_call, gateway_name
from shared.core import Composite, Json, present, run
from shared.http_request import custom_check
from shared.managed import is_healthy, may, policies
from shared.references import References

LIMIT_FIELDS = ("metric", "amount", "per", "pool", "downgrade_to")
IS_AS_ASKED = f"""
    def caps: [.. | objects | select(.metric) | {{{", ".join(LIMIT_FIELDS)}}}];
    def view: [.parent, .enabled, (.limits | caps), (.child_default | caps)];
    (.response.body | view) == (.payload.body.view | view)"""
GROUP_CALLS = {
    "mappings": [
        entry_call("OBSERVE", "GET"),
        entry_call("CREATE", "POST")
        | {"url": ".payload.baseUrl", "body": ".payload.body | {name, config}"},
        entry_call("UPDATE", "PUT") | {"body": ".payload.body | {config}"},
        entry_call("REMOVE", "DELETE"),
    ],
    "isRemovedCheck": IS_GONE,
    "expectedResponseCheck": custom_check(IS_AS_ASKED),
}
# The provider treats any failure of its first GET as absence, and does not store that response. It
# does store the response to CREATE, so CREATE is a second GET here. Only a 404 makes it Ready.
WITNESS_CALLS = {
    "mappings": [entry_call("OBSERVE", "GET"), entry_call("CREATE", "GET")],
    "isRemovedCheck": custom_check(".response.statusCode != 404"),
    "expectedResponseCheck": custom_check("true"),
}


def as_read(limit: Json) -> Json:
    """Give a claim's limit the form in which the gateway reports it."""
    renamed = limit | {"downgrade_to": limit.get("downgradeTo")}
    return present({field: renamed.get(field) for field in LIMIT_FIELDS})


def as_written(limit: Json) -> Json:
    """Give a claim's limit the form that the gateway takes, with its metric as the key."""
    fields = as_read(limit)
    cap = {fields.pop("metric"): fields.pop("amount")}
    return cap | fields | ({"on_exhaust": "downgrade"} if "downgrade_to" in fields else {})


def comparable(view: Json) -> list[Any]:
    """Reduce a group to what a claim decides, as IS_AS_ASKED does."""

    def caps(limits: Any) -> list[Any]:
        entries = limits if isinstance(limits, list) else []
        return [[each.get(f) for f in LIMIT_FIELDS] for each in entries if isinstance(each, dict)]

    lists = [caps(view.get(field)) for field in ("limits", "child_default")]
    return [view.get("name"), view.get("parent"), view.get("enabled"), *lists]


def wanted_group(parameters: Json, name: str, parent: str | None) -> Json:
    """Return the group both as it is written and as it is read."""
    limits, child_limits = parameters.get("limits", []), parameters.get("childLimits", [])
    common = present({"parent": parent, "enabled": parameters["enabled"]})
    config = common | {"limits": [as_written(limit) for limit in limits]}
    view = common | {"name": name, "limits": [as_read(limit) for limit in limits]}
    if child_limits:
        config["child_default"] = {"limits": [as_written(limit) for limit in child_limits]}
        view["child_default"] = [as_read(limit) for limit in child_limits]
    return {"name": name, "config": config, "view": view}


def is_vacant(xr: Composite, name: str) -> bool:
    """Tell whether the gateway has been seen to lack the name, and keep looking until it has."""
    witness = AdminCalls(xr, "group-witness", "groups")
    if witness.code == 200:
        xr.not_ready(
            "Conflict",
            f"The gateway already has a group {name} that this claim did not make, and it is left "
            "alone. If an earlier claim of this name made it, set takeOver to true.",
        )
    elif is_healthy(witness.observed) and witness.code in (0, 404):
        return True
    elif (witness.code == 404 and witness.is_synced) or not witness.report_trouble():
        xr.not_ready("Waiting", f"Waiting to learn whether the gateway has a group {name}.")
    witness.ask(WITNESS_CALLS, {"name": name}, policies(create=True), ready=False)
    return False


def compose_group(xr: Composite) -> None:
    """Ask for the group, and publish its name once the gateway has it."""
    group = AdminCalls(xr, "group", "groups")
    references = References(xr, group.observed)
    name = group.sent.get("name") or gateway_name(xr)
    parent = xr.parameters.get("parent")
    if ref := xr.parameters.get("parentRef"):
        parent = references.resolve("BusbarGroup", ref["name"], "groupId")
        if parent is None and group.observed is None:
            return
        parent = parent or group.sent.get("config", {}).get("parent")

    is_ours = bool(
        group.found_at
        or may(group.observed, "Create")
        or xr.parameters.get("takeOver")
        or is_vacant(xr, name)
    )
    wanted = wanted_group(xr.parameters, name, parent)
    # A response from while the Request was read-only may show someone else's group, since deleted.
    has_asked_as_ours = may(group.observed, "Create") and group.is_synced
    is_fresh = is_ours and bool(
        group.found_at or xr.parameters.get("takeOver") or has_asked_as_ours
    )
    is_as_asked = is_fresh and comparable(group.body) == comparable(wanted["view"])
    is_taken_over = group.has_moved and xr.parameters.get("takeOver") and group.code == 200
    if is_as_asked or is_taken_over:
        group.mark_found()
    # A change of caps leaves the group usable, even if refused. A new POST means it was deleted.
    if is_as_asked or (group.found_at and group.method != "POST"):
        xr.status["groupId"] = name

    ready = False
    if is_ours and not group.report_trouble():
        ready = is_as_asked and group.is_synced
        if not ready:
            xr.not_ready("Waiting", f"Waiting for the gateway to have the group {name} as asked.")
    xr.summary = f"The gateway has the group {name} with its caps."
    group.ask(
        GROUP_CALLS,
        wanted,
        policies(create=is_ours, update=is_ours, delete=is_ours),
        ready=ready,
        annotations=references.annotations(),
    )


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_group)
