"""Which parameter of a claim is refused, offline and by a real API server."""

import itertools
import re

from bp_crossplane.manifests import format_path
from support.blueprint.shipped import admit

_NAMES = (f"verdict-{number}" for number in itertools.count())


def blamed(claim, old=None):
    violations = admit(claim, old and admit(old).object).violations
    return {format_path(each.path).removeprefix("spec.parameters.") for each in violations}


def assert_server_blames(server, claim, old, field):
    """Create the claim, or change `old` into it. A field of None means that it is admitted."""
    named = {"metadata": claim["metadata"] | {"name": next(_NAMES)}}
    if old:
        server.create(old | named)
    reply = (server.dry_run_update if old else server.dry_run_create)(claim | named)
    assert reply.ok == (field is None), (claim["spec"], reply.message)
    assert reply.ok or re.search(rf"\b{re.escape(field)}[.\[:\"]", reply.message), reply.message


def assert_server_takes(server, rendered):
    """Have a real API server judge what a reconcile asks for, and the status that it writes."""
    for resource in rendered.resources.values():
        reply = server.dry_run_apply(resource)
        assert reply.ok, reply.message
    composite = rendered.composite
    stored = server.apply(
        {name: composite[name] for name in ("apiVersion", "kind", "spec")}
        | {"metadata": {"name": next(_NAMES)}}
    )
    status = {name: it for name, it in composite["status"].items() if name != "conditions"}
    assert server.patch_status(stored, status).get("status", {}) == status
