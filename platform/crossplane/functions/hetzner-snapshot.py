"""A snapshot of a server's disk. A second one would have other data, so it is never made again."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, run
from shared.hetzner import SERVER_API, Parent, hetzner_kind, referred_id

SNAPSHOT = hetzner_kind(SERVER_API, "Snapshot")
# Terraform wants a server even to delete a snapshot. No snapshot can be taken of this one.
NO_SERVER = 0


def compose_new(snapshot: Parent) -> None:
    """Ask for a snapshot that is yet to be taken, once its server is known."""
    xr = snapshot.xr
    server_id = referred_id(snapshot, xr.parameters, "server", "HetznerServer")
    if "name" not in xr.parameters or not (server_id or "serverRef" in xr.parameters):
        message = "A new snapshot needs name, and serverId or serverRef. To adopt one, give its ID."
        xr.not_ready("InvalidSnapshot", message)
        snapshot.withhold()
    elif server_id:
        snapshot.compose({"serverId": int(server_id)})
    else:
        snapshot.withhold()


def compose_existing(snapshot: Parent) -> None:
    """Ask for a snapshot that has an ID, and which then needs its server no more."""
    claimed, source = snapshot.xr.parameters.get("serverId"), snapshot.live.get("serverId")
    if not source:
        # Terraform would replace it at any update, because it cannot read the server back.
        snapshot.kind = SNAPSHOT._replace(fixed=("description", "labels"))
    stated = {"serverId": int(claimed) if claimed and source else None}
    snapshot.compose(stated, unread={"serverId": source or NO_SERVER})
    snapshot.used.clear()
    snapshot.xr.status["serverId"] = str(source) if source else None


def compose_snapshot(xr: Composite) -> None:
    """Ask for the snapshot."""
    snapshot = Parent(xr, "snapshot", SNAPSHOT, is_replaceable=False)
    if snapshot.adopted:
        compose_existing(snapshot)
    else:
        compose_new(snapshot)
    xr.status["snapshotId"] = snapshot.published_id
    snapshot.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_snapshot)
