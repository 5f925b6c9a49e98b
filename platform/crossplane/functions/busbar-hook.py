"""A hook on the gateway.

provider-busbar v0.1.1 fails each time it finds a hook, as it looks for an `id` that hooks lack.
That would block deletion for ever, so the Hook has no Delete, and a Request unregisters it instead.
"""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.busbar import (
    IS_GONE,
    AdminCalls,
    at_provider,
    busbar_resource,
    compact_json,
    entry_call,
    gateway_name,
    report_provider,
)
from shared.core import EXTERNAL_NAME, Composite, Json, Observed, run
from shared.http_request import custom_check, json_object
from shared.managed import is_healthy, last_sent, policies, provider_error

LARGEST_SETTINGS = 64 * 1024
NOT_READ_BACK = ("settings", "onEmpty", "default")
REMOVAL_CALLS = {
    "mappings": [entry_call("OBSERVE", "GET"), entry_call("REMOVE", "DELETE")],
    "isRemovedCheck": IS_GONE,
    "expectedResponseCheck": custom_check("true"),
}


def hook_fields(xr: Composite, observed: Observed | None) -> Json | None:
    """Return the claim's fields, or the last ones sent if the gateway would refuse them."""
    fields = dict(xr.parameters)
    settings = compact_json(fields.pop("settings", {}))
    if (size := len(settings.encode())) > LARGEST_SETTINGS:
        message = f"The settings are {size} bytes as JSON; the gateway takes {LARGEST_SETTINGS}."
        xr.not_ready("InvalidSettings", message)
        return last_sent(observed) or None
    if settings != "{}" or "settings" in last_sent(observed):
        fields["settings"] = settings
    return fields


def judge_hook(xr: Composite, observed: Observed | None, fields: Json) -> bool:
    """Say on the claim how the hook stands, and tell whether that is as asked."""
    live, error = at_provider(observed), provider_error(observed)
    settings, live_settings = json_object(fields.get("settings")), json_object(live.get("settings"))
    stale = [
        name for name in fields if name not in NOT_READ_BACK and live.get(name) != fields[name]
    ]
    is_untracked = "cannot find id in tfstate" in error
    is_unread = bool(settings) and (
        "inconsistent result" in error or (bool(live) and not live_settings)
    )
    if is_untracked:
        unapplied = f" It lacks the claim's {', '.join(stale)}." if live and stale else ""
        xr.not_ready(
            "ProviderDefect",
            "The gateway has the hook, but this provider-busbar cannot track one (cannot find id "
            f"in tfstate) and applies no edit.{unapplied} To change the hook, delete the claim and "
            "add it again.",
        )
    if is_unread:
        xr.not_ready(
            "ProviderDefect",
            "The gateway does not report settings to this provider-busbar, so nothing shows that "
            "the hook has them. Remove settings, or define the hook in the gateway's own file.",
        )
    if is_untracked or is_unread:
        return False
    if not is_healthy(observed) or stale or settings != live_settings:
        report_provider(xr, "hook")
        return False
    return True


def compose_hook(xr: Composite) -> None:
    """Ask for the hook, and for the Request that removes it."""
    observed = xr.observed.get("hook")
    fields = hook_fields(xr, observed)
    if fields is None:
        return
    name = (observed.annotations.get(EXTERNAL_NAME) if observed else None) or gateway_name(xr)
    allowed = policies(create=True, update=True)
    hook = busbar_resource(xr, "hook", "Hook", fields, allowed, external_name=name)
    xr.add("hook", hook, ready=judge_hook(xr, observed, fields))
    xr.status["hookName"] = name
    xr.summary = f"The gateway has the hook {name}."

    removal = AdminCalls(xr, "registration", "hooks")
    ready = not removal.report_trouble() and is_healthy(removal.observed)
    removal.ask(REMOVAL_CALLS, {"name": name}, policies(delete=True), ready=ready)


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_hook)
