"""A private network and its subnets."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, run
from shared.hetzner import NETWORK_API, Parent, hetzner_kind
from shared.hetzner_usages import STAYS, users
from shared.parts import Parts

NETWORK = hetzner_kind(NETWORK_API, "Network")
SUBNET = hetzner_kind(NETWORK_API, "Subnet")


def compose_subnet(network: Parent, parts: Parts, network_id: str, subnet: Json) -> bool:
    """Ask for one subnet, and tell whether it exists."""
    ip_range = subnet["ipRange"]
    key = f"subnet-{ip_range}"
    parts.add(
        key,
        SUBNET,
        {"networkId": int(network_id), "ipRange": ip_range},
        {
            "type": subnet["type"],
            "networkZone": network.xr.parameters["networkZone"],
            "vswitchId": int(subnet["vswitchId"]) if "vswitchId" in subnet else None,
        },
        external_name=f"{network_id}-{ip_range}",
    )
    return bool(parts.live(key))


def compose_network(xr: Composite) -> None:
    """Ask for the network, then for its subnets."""
    parameters = xr.parameters
    network = Parent(xr, "network", NETWORK)
    if network.id and network.level == "Own":
        network.leave_for(users(xr, NETWORK.kind, network.id, STAYS))
    network.compose(
        {
            "ipRange": parameters["ipRange"],
            "deleteProtection": parameters.get("deleteProtection"),
            "exposeRoutesToVswitch": parameters.get("exposeRoutesToVswitch"),
        }
    )
    subnets = parameters.get("subnets", [])
    if "subnetIpRange" in parameters:
        subnets = [{"ipRange": parameters["subnetIpRange"], "type": "cloud"}, *subnets]
    parts = Parts(network, SUBNET)
    if network.id:
        exists = [compose_subnet(network, parts, network.id, subnet) for subnet in subnets]
        # Nothing can be attached to a network before its subnets are there.
        if all(exists):
            xr.status["networkId"] = network.published_id
        if exists and exists[0]:
            xr.status["subnetIpRange"] = subnets[0]["ipRange"]
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_network)
