"""A load balancer's targets and services."""

import ipaddress
from collections.abc import Iterator

from bp_crossplane.manifests import FieldPath, Finding

from .addresses import holds, subnets
from .estate import POOL_LABEL, Estate, Link, Resource

# A type that is not here is taken to be large enough.
LIMITS = {
    "lb11": {"services": 5, "targets": 25, "certificates": 10},
    "lb21": {"services": 15, "targets": 75, "certificates": 25},
    "lb31": {"services": 30, "targets": 150, "certificates": 50},
}
_NEW_HEALTH_CHECK = {"interval": 15, "timeout": 10}
_PRIVATE_RANGES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


def _selectors(estate: Estate, balancer: Resource) -> Iterator[tuple[FieldPath, str]]:
    yield from balancer.items("targetLabelSelectors")
    for link in estate.links(balancer, "targetPool", "ServerPool"):
        if link.target:
            yield link.path, f"{POOL_LABEL}={link.target.get('name')}"


def _targets(estate: Estate, balancer: Resource) -> Iterator[Link]:
    yield from estate.links(balancer, "targetServer", "Server")
    for path, selector in _selectors(estate, balancer):
        for server in estate.selected(selector, balancer.project):
            yield Link(balancer, path, server, server.id, {})


def _uses_private_ip(estate: Estate, balancer: Resource) -> bool | None:
    """None where the targets stay as Hetzner has them."""
    usual = None if balancer.id else bool(estate.memberships[balancer])
    stated: bool | None = balancer.parameters.get("usePrivateIp", usual)
    return stated


def _why_unreachable(estate: Estate, balancer: Resource, server: Resource) -> str | None:
    is_private = _uses_private_ip(estate, balancer)
    if is_private is False and not server.has_public("ipv4"):
        return "has no public IPv4 address; put both in one network, and use private addresses"
    # An adopted server may be in networks that its claim does not list.
    if is_private and not server.id:
        (network,) = estate.memberships[balancer]
        if all(map(network.differs_from, estate.memberships[server])):
            return "is not in the load balancer's network; add it, or set usePrivateIp: false"
    return None


def servers_are_reachable(estate: Estate) -> Iterator[Finding]:
    """`missing_ipv4` and `server_not_attached_to_network`."""
    for balancer in estate.all("LoadBalancer"):
        for link in _targets(estate, balancer):
            if (server := link.target) is None:
                continue
            if why := _why_unreachable(estate, balancer, server):
                # Hetzner takes a selector whatever it matches, and then sends no traffic.
                is_named = link.path[0] in ("targetServerRefs", "targetServerIds")
                report = balancer.refusal if is_named else balancer.doubt
                yield from report(link.path, "target", f"{server} {why}")
            elif balancer.zone and server.zone not in (None, balancer.zone):
                message = f"{server} is outside {balancer.zone}; use a load balancer in its zone"
                yield from balancer.doubt(link.path, "zone", message)


def private_balancers_have_private_targets(estate: Estate) -> Iterator[Finding]:
    """`targets_without_use_private_ip`."""
    for balancer in estate.all("LoadBalancer"):
        if balancer.get("publicInterface") is False and balancer.get("usePrivateIp") is False:
            servers = estate.links(balancer, "targetServer", "Server")
            if any(servers) or any(_selectors(estate, balancer)):
                message = "with publicInterface: false, targets need private addresses; remove this"
                yield from balancer.refusal(("usePrivateIp",), "target", message)


def _why_no_ip_target(estate: Estate, balancer: Resource, address: str) -> str | None:
    is_ipv4 = ipaddress.ip_address(address).version == 4
    if not (is_ipv4 and any(holds(each, address) for each in _PRIVATE_RANGES)):
        is_closed = balancer.get("publicInterface") is False
        return "is public, and publicInterface is false; use a vSwitch" if is_closed else None
    if not (links := estate.memberships[balancer]):
        return "is private, and the load balancer is in no network; add networkRef"
    if (network := links[0].target) is None:
        return None
    if any(holds(each, address) for each in subnets(network)):
        return (
            "is in a cloud subnet, and only dedicated servers go by address; use targetServerRefs"
        )
    if not (network.id or any(holds(it, address) for it in subnets(network, vswitch=True))):
        return f"is in no vSwitch subnet of {network}; add that subnet"
    return None


def ip_targets_are_dedicated_servers(estate: Estate) -> Iterator[Finding]:
    """`cloud_resource_ip_not_allowed`, `ip_not_owned`, and a missing interface or network."""
    for balancer in estate.all("LoadBalancer"):
        for path, address in balancer.items("targetIps"):
            if why := _why_no_ip_target(estate, balancer, address):
                yield from balancer.refusal(path, "target", f"{address} {why}")


def services_are_complete(estate: Estate) -> Iterator[Finding]:
    for balancer in estate.all("LoadBalancer"):
        redirects = []
        for path, service in balancer.items("services"):
            http = service.get("http", {})
            has_certificate = http.get("certificateIds") or http.get("certificateRefs")
            # What an adopted one leaves out stays as it is.
            if service["protocol"] == "https" and not (has_certificate or balancer.id):
                message = "https needs a certificate; add http.certificateRefs, or use tcp"
                yield from balancer.doubt((*path, "protocol"), "service", message)
            check = ({} if balancer.id else _NEW_HEALTH_CHECK) | service.get("healthCheck", {})
            if check.keys() >= {"timeout", "interval"} and check["timeout"] > check["interval"]:
                message = (
                    f"the timeout of {check['timeout']} seconds is longer than the interval of "
                    f"{check['interval']}; set a shorter timeout"
                )
                yield from balancer.doubt((*path, "healthCheck"), "service", message)
            redirects += [(*path, "http", "redirectHttp")] if http.get("redirectHttp") else []
        for path in redirects[1:]:
            message = "another service redirects port 80 already; keep redirectHttp on one"
            yield from balancer.doubt(path, "service", message)


def types_are_large_enough(estate: Estate) -> Iterator[Finding]:
    """`resource_limit_exceeded` and `invalid_load_balancer_type`."""
    for balancer in estate.all("LoadBalancer"):
        servers = {link.key for link in _targets(estate, balancer)}
        counts = {
            "services": len(balancer.get("services") or ()),
            "targets": len(servers) + len(balancer.get("targetIps") or ()),
            "certificates": len({link.key for link in certificates(estate, balancer)}),
        }
        fitting = [name for name, most in LIMITS.items() if all(counts[k] <= most[k] for k in most)]
        for things, most in LIMITS.get(own := balancer.get("type"), {}).items():
            if counts[things] > most:
                fix = f"use {fitting[0]}" if fitting else "add another load balancer"
                message = f"an {own} takes {most} {things}, and this has {counts[things]}; {fix}"
                yield from balancer.doubt(("type",), "limit", message)


def certificates(estate: Estate, balancer: Resource) -> Iterator[Link]:
    for path, service in balancer.items("services"):
        if "http" in service:
            yield from estate.links(balancer, "certificate", "Certificate", *path, "http")


RULES = (
    servers_are_reachable,
    private_balancers_have_private_targets,
    ip_targets_are_dedicated_servers,
    services_are_complete,
    types_are_large_enough,
)
