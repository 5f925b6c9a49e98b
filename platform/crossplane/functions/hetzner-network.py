"""A private network with its subnets and routes."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, run
from shared.hetzner import NETWORK_API, SERVER_API, Parent, hetzner_kind
from shared.hetzner_usages import STAYS, hold, users
from shared.parts import Parts

NETWORK = hetzner_kind(NETWORK_API, "Network")
SUBNET = hetzner_kind(NETWORK_API, "Subnet")
ROUTE = hetzner_kind(NETWORK_API, "Route")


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


def gateway_of(network: Parent, route: Json) -> str | None:
    """Return a route's gateway, or None while its server has no address."""
    if "gateway" in route:
        return str(route["gateway"])
    name = route["gatewayServerRef"]["name"]
    return network.references.resolve("HetznerServer", name, "privateIPv4")


def compose_route(network: Parent, parts: Parts, route: Json, gateway: str | None) -> None:
    """Ask for one route. Hetzner takes one for a destination, so a new gateway waits its turn."""
    xr, destination = network.xr, route["destination"]
    same_destination = f"route-{destination}-via-"
    key = f"{same_destination}{gateway}"
    if gateway is None or network.id is None:
        parts.leave_undecided(same_destination)
    elif parts.is_displaced(key, same_destination):
        xr.not_ready("Waiting", f"The old route is removed before {key} is added.")
    else:
        identity = {"networkId": int(network.id), "destination": destination}
        name = f"{network.id}-{destination}"
        parts.add(key, ROUTE, identity, {"gateway": gateway}, external_name=name)
    ref = route.get("gatewayServerRef")
    server = xr.fetch_claim("HetznerServer", ref["name"]) if ref else None
    # The route holds its gateway, not the network: that server holds the network in turn.
    if server and "serverId" in server.status and key in xr.observed:
        hold(xr, xr.observed[key], (SERVER_API, "Server", server.status["serverId"]))


def compose_network(xr: Composite) -> None:
    """Ask for the network, then for its subnets and routes."""
    parameters = xr.parameters
    network = Parent(xr, "network", NETWORK)
    routes = [(route, gateway_of(network, route)) for route in parameters.get("routes", [])]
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
    parts = Parts(network, SUBNET, ROUTE)
    if network.id:
        exists = [compose_subnet(network, parts, network.id, subnet) for subnet in subnets]
        # Nothing can be attached to a network before its subnets are there.
        if all(exists):
            xr.status["networkId"] = network.published_id
        if exists and exists[0]:
            xr.status["subnetIpRange"] = subnets[0]["ipRange"]
    for route, gateway in routes:
        compose_route(network, parts, route, gateway)
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_network)
