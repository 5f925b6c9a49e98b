"""The places of servers and load balancers in private networks."""

import functools
import itertools
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from bp_crossplane.fleet.rules import UniqueValue
from bp_crossplane.manifests import FieldPath, Finding, Severity

from .estate import PARAMETERS, ZONES, Estate, Link, Resource, grouped

# Servers reach the internet through this address.
PUBLIC_GATEWAY = "172.31.1.1"
MOST_IN_A_NETWORK = 100

cidr = functools.lru_cache(maxsize=1024)(IPv4Network)


def holds(ip_range: str, address: str) -> bool:
    return IPv4Address(address) in cidr(ip_range)


def subnets(network: Resource, *, vswitch: bool = False) -> list[str]:
    """Return the ranges of a network's cloud subnets, or of those behind a vSwitch."""
    first = [network.get("subnetIpRange")] if network.get("subnetIpRange") and not vswitch else []
    listed = (each for _, each in network.items("subnets"))
    return first + [it["ipRange"] for it in listed if (it.get("type") == "vswitch") == vswitch]


def gateways(network: Resource) -> set[str]:
    return {str(cidr(network.get("ipRange"))[1]), PUBLIC_GATEWAY}


def stated_addresses(link: Link) -> Iterator[tuple[FieldPath, str]]:
    if "privateIp" in link.entry:
        yield (*link.path[:-1], "privateIp"), link.entry["privateIp"]
    for index, address in enumerate(link.entry.get("aliasIps", ())):
        yield (*link.path[:-1], "aliasIps", index), address


def _links(estate: Estate) -> Iterator[Link]:
    return itertools.chain.from_iterable(estate.memberships.values())


def _reserved(network: Resource, subnet: str) -> set[str]:
    ends = {str(cidr(subnet)[0]), str(cidr(subnet)[-1])}
    return ends | {each for each in gateways(network) if holds(subnet, each)}


def addresses_are_usable(estate: Estate) -> Iterator[Finding]:
    """`ip_not_available`."""
    for link in _links(estate):
        if (network := link.target) is None:
            continue
        # An adopted network need not state the subnets that it has.
        ranges = subnets(network) or ([network.get("ipRange")] if network.id else [])
        for path, address in stated_addresses(link):
            subnet = next((each for each in ranges if holds(each, address)), None)
            if subnet is None:
                severity: Severity = "error"
                fix = f"choose one within {' or '.join(ranges)}" if ranges else "give it a subnet"
                if network.id and link.source.id and holds(network.get("ipRange"), address):
                    severity = "warning"
                    fix = "if it is the live address, add its subnet to that claim"
                message = f"{address} is outside the subnets of {network}; {fix}"
                yield link.source.finding(path, "address", message, severity)
            elif address in _reserved(network, subnet):
                what = "a gateway" if address in gateways(network) else f"an end of {subnet}"
                message = f"Hetzner reserves {address}, which is {what}; choose another address"
                yield from link.source.refusal(path, "address", message)


def networks_have_room(estate: Estate) -> Iterator[Finding]:
    """`no_subnet_available`, and the limit on what a network holds."""
    for links in grouped(_links(estate)):
        network, last = links[0].target, links[-1]
        if len(links) > MOST_IN_A_NETWORK:
            message = (
                f"{network or f'network {last.id}'} would have {len(links)} servers and load "
                f"balancers, and Hetzner allows {MOST_IN_A_NETWORK}; use another network"
            )
            yield from last.source.doubt(last.path, "limit", message)
        if network is None or network.id:
            continue
        ranges = subnets(network)
        room = sum(cidr(it).num_addresses - len(_reserved(network, it)) for it in ranges)
        needed = sum(1 + len(link.entry.get("aliasIps", ())) for link in links)
        # With no subnet at all, a stated address has been reported already.
        if needed > room and (ranges or not any(stated_addresses(last))):
            problem = f"has room for {room} addresses, and needs {needed}"
            message = f"{network} {problem if ranges else 'has no cloud subnet'}; add a subnet"
            yield from last.source.refusal(last.path, "address", message)


def networks_of_a_server_are_apart(estate: Estate) -> Iterator[Finding]:
    """`networks_overlap`."""
    for server, links in estate.memberships.items():
        for first, second in itertools.combinations(links, 2):
            one, other = first.target, second.target
            if not (one and other) or one is other:
                continue
            if cidr(one.get("ipRange")).overlaps(cidr(other.get("ipRange"))):
                message = f"the ranges of {one} and {other} overlap, so a server can join only one"
                yield from server.refusal(second.path, "address", f"{message}; remove the other")


def locations_are_in_zone(estate: Estate) -> Iterator[Finding]:
    for link in _links(estate):
        member, zone = link.source, link.target and link.target.zone
        if zone and member.zone not in (None, zone):
            name = "region" if member.get("region") else "networkZone"
            fitting = [location for location, each in ZONES.items() if each == zone]
            message = (
                f"{member.get(name)} is outside {zone}, the zone of {link.target}; use "
                f"{' or '.join(fitting) if name == 'region' else zone}, or another network"
            )
            yield member.finding((name,), "zone", message, "error")


RULES = (
    addresses_are_usable,
    networks_have_room,
    networks_of_a_server_are_apart,
    locations_are_in_zone,
)


def unique_addresses(estate: Estate) -> Iterator[UniqueValue]:
    for link in _links(estate):
        if link.target or link.id:
            network = link.target or f"network {link.id}"
            for path, address in stated_addresses(link):
                what, fix = f"address {address} in {network}", "choose another address"
                claim = link.source.claim
                yield UniqueValue.of(claim, (*PARAMETERS, *path), "duplicate-address", what, fix)
