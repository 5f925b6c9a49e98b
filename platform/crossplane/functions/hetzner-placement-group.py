"""A spread placement group."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, run
from shared.hetzner import SERVER_API, Parent, hetzner_kind
from shared.hetzner_usages import staying_users

PLACEMENT_GROUP = hetzner_kind(SERVER_API, "PlacementGroup")


def compose_placement_group(xr: Composite) -> None:
    """Ask for the group."""
    group = Parent(xr, "placement-group", PLACEMENT_GROUP)
    if group.id and group.level == "Own":
        servers = group.live.get("servers") or []
        group.leave_for(staying_users(xr, PLACEMENT_GROUP.kind, group.id, servers))
    group.compose({"type": "spread"})
    xr.status["placementGroupId"] = group.published_id
    xr.status["leavesResource"] = group.would_be_left or None
    group.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_placement_group)
