"""A floating IP and, if the claim names a server, its assignment."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, run
from shared.hetzner import SERVER_API, Parent, hetzner_kind, referred_id
from shared.parts import Parts

FLOATING_IP = hetzner_kind(SERVER_API, "FloatingIP")
ASSIGNMENT = hetzner_kind(SERVER_API, "FloatingIPAssignment")


def compose_floating_ip(xr: Composite) -> None:
    """Ask for the address, then for its assignment. An update never sends the server."""
    parameters = xr.parameters
    address = Parent(xr, "floating-ip", FLOATING_IP)
    server_id = referred_id(address, parameters, "server", "HetznerServer")
    parts, key = Parts(address, ASSIGNMENT), f"assignment-{server_id}"
    holder = parts.live(key).get("serverId") or address.live.get("serverId")
    if address.level == "Own" and holder and str(holder) != server_id:
        address.leave_for([f"server {holder}"])
    address.compose(
        {
            "type": parameters["type"],
            "homeLocation": parameters["region"],
            "description": parameters.get("description"),
            "deleteProtection": parameters.get("deleteProtection"),
        }
    )
    parts.attach_to_server("assignment", ASSIGNMENT, "floatingIpId", server_id)
    xr.status["floatingIpId"] = address.published_id
    xr.status["ip"] = address.live.get("ipAddress") if address.verified else None
    xr.status["serverId"] = str(holder) if holder else None
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_floating_ip)
