"""A network's own subnets and routes."""

from collections.abc import Iterator

from bp_crossplane.manifests import Finding

from .addresses import PUBLIC_GATEWAY, cidr, gateways, holds, subnets
from .estate import Estate, Link, Resource

MOST_SUBNETS = 50
DEFAULT_ROUTE = "0.0.0.0/0"


def subnets_are_within_limits(estate: Estate) -> Iterator[Finding]:
    for network in estate.all("Network"):
        coupled = subnets(network, vswitch=True)
        if (count := len(subnets(network) + coupled)) > MOST_SUBNETS:
            message = (
                f"{network} has {count} subnets, and Hetzner allows {MOST_SUBNETS}; remove one"
            )
            yield from network.doubt(("subnets",), "limit", message)
        if len(coupled) > 1:
            message = (
                f"{network} has {len(coupled)} vSwitch subnets, and Hetzner allows 1; keep one"
            )
            yield from network.doubt(("subnets",), "limit", message)
        if coupled and network.zone != "eu-central":
            message = "dedicated servers, and so vSwitches, are only in eu-central; use that zone"
            yield from network.doubt(("networkZone",), "zone", message)


def destinations_are_apart(estate: Estate) -> Iterator[Finding]:
    for network in estate.all("Network"):
        ranges = subnets(network) + subnets(network, vswitch=True)
        taken = {f"{PUBLIC_GATEWAY}/32": "Hetzner's gateway"} | dict.fromkeys(ranges, "the subnet")
        for path, route in network.items("routes"):
            if (destination := route["destination"]) == DEFAULT_ROUTE:
                continue
            if other := next((it for it in taken if cidr(it).overlaps(cidr(destination))), None):
                message = f"{destination} overlaps {taken[other]} {other}; choose another range"
                yield from network.refusal((*path, "destination"), "route", message)
            taken.setdefault(destination, "the route to")


def gateways_can_forward(estate: Estate) -> Iterator[Finding]:
    for network in estate.all("Network"):
        for path, route in network.items("routes"):
            if (address := route.get("gateway")) in gateways(network):
                message = f"{address} is Hetzner's own gateway; give the address of a server"
                yield from network.refusal((*path, "gateway"), "route", message)
            elif address and any(holds(it, address) for it in subnets(network, vswitch=True)):
                message = f"{address} is behind a vSwitch; give the address of a cloud server"
                yield from network.refusal((*path, "gateway"), "route", message)
            for link in estate.links(network, "gatewayServer", "Server", *path):
                if link.target and _starts_elsewhere(estate, link.target, network):
                    message = f"the first network of {link.target} is not this one; make it so"
                    yield from network.refusal(link.path, "route", f"{message}, or give gateway")


def _starts_elsewhere(estate: Estate, server: Resource, network: Resource) -> bool:
    """A server publishes only its address in the first network that its claim names."""
    first = next(iter(estate.memberships[server]), None)
    return first is None or first.differs_from(Link(server, (), network, network.id, {}))


RULES = (subnets_are_within_limits, destinations_are_apart, gateways_can_forward)
