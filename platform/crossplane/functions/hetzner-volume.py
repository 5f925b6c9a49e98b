"""A block volume and its attachment to a server."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, run
from shared.hetzner import SERVER_API, Parent, hetzner_kind, referred_id
from shared.parts import Parts

VOLUME = hetzner_kind(SERVER_API, "Volume")
ATTACHMENT = hetzner_kind(SERVER_API, "VolumeAttachment")


def size_to_send(volume: Parent) -> int:
    """Return the claimed size, or the live one if the volume has already outgrown it."""
    claimed: int = volume.xr.parameters["size"]
    live: int = volume.live.get("size") or 0
    if live > claimed and volume.level != "Observe":
        message = f"The volume has {live} GB and cannot shrink to {claimed}; set size to {live}."
        volume.xr.not_ready("CannotShrink", message)
        return live
    return claimed


def compose_volume(xr: Composite) -> None:
    """Ask for the volume, then for its attachment."""
    parameters = xr.parameters
    volume = Parent(xr, "volume", VOLUME)
    server_id = referred_id(volume, parameters, "server", "HetznerServer")
    unread = {} if volume.adopted else {"format": parameters.get("format")}
    needs_server = "region" not in parameters and not volume.adopted
    if needs_server:
        # With no region Hetzner makes the volume at a server. From then on the attachment
        # alone names the server, and the provider leaves an omitted one as it is.
        first_server = int(server_id) if server_id else volume.sent.get("serverId")
        unread |= {"serverId": first_server, "automount": parameters.get("automount")}
    elif "region" not in parameters:
        unread["location"] = volume.live.get("location")
    elif volume.live and "location" not in volume.live:
        # A simulation does not know where a volume was made at its server.
        unread["location"] = parameters["region"]
    attached_to = volume.live.get("serverId")
    if volume.level == "Own" and attached_to and str(attached_to) != server_id:
        volume.leave_for([f"server {attached_to}"])
    if needs_server and unread["serverId"] is None:
        volume.withhold()
    else:
        stated = {
            "size": size_to_send(volume),
            "location": None if "location" in unread else parameters.get("region"),
            "deleteProtection": parameters.get("deleteProtection"),
        }
        volume.compose(stated, unread=unread)

    parts = Parts(volume, ATTACHMENT)
    mount = {"automount": parameters.get("automount")}
    parts.attach_to_server("attachment", ATTACHMENT, "volumeId", server_id, mount)
    found_on = parts.live(f"attachment-{server_id}").get("serverId")
    xr.status["serverId"] = str(found_on) if found_on else None
    xr.status["volumeId"] = volume.published_id
    xr.status["linuxDevice"] = volume.live.get("linuxDevice")
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_volume)
