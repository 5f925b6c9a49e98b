"""Changes that cut traffic, which no single field shows."""

import ipaddress
from collections.abc import Iterator, Sequence

from shared.core import Json

from .label_selectors import selects


def outages(before: Sequence[Json], after: Sequence[Json]) -> Iterator[tuple[Json, str]]:
    """Yield each resource of `after` that loses traffic, and why."""
    earlier = {_key(each): _live(each) for each in before}
    # Searched once for each server.
    selecting = [[it for it in side if _selectors(_live(it))] for side in (before, after)]
    for resource in after:
        kind, old, new = _key(resource)[0], earlier.get(_key(resource)), _live(resource)
        if old is None:
            continue
        if kind == "Firewall":
            yield from ((resource, why) for why in _admits_less(old, new))
            for selector in sorted(_selectors(old) - _selectors(new)):
                yield resource, f"the servers that only {selector} matches lose it"
        elif kind == "Server":
            had, has = map(_firewalls_of, (old, new), selecting)
            for firewall in sorted(had - has):
                yield resource, f"it loses firewall {firewall}, and what only that one admits"
            # An import shows its firewalls, but Git knows only those that the claim lists.
            if has and not had and "compose.openova.io/adopted" not in _marks(resource):
                yield resource, "its first firewall cuts all that it does not admit"
        elif kind == "LoadBalancer" and _has_target(old, before) and not _has_target(new, after):
            yield resource, "it is left with no target that Git knows of"


def _key(resource: Json) -> tuple[str, str]:
    is_ours = ".hetzner.crossplane.io/" in resource.get("apiVersion", "")
    return resource["kind"] if is_ours else "", _live(resource).get("id", "")


def _live(resource: Json) -> Json:
    live: Json = resource.get("status", {}).get("atProvider", {})
    return live


def _marks(resource: Json) -> Json:
    marks: Json = resource["metadata"].get("annotations", {})
    return marks


def _selectors(firewall: Json) -> set[str]:
    return {it["labelSelector"] for it in firewall.get("applyTo") or () if it.get("labelSelector")}


def _firewalls_of(server: Json, firewalls: Sequence[Json]) -> set[int]:
    """Return the firewalls that a server lists, and those that select it by label."""
    selecting = {
        int(_live(each)["id"])
        for each in firewalls
        if any(selects(it, server.get("labels") or {}) for it in _selectors(_live(each)))
    }
    return {*(server.get("firewallIds") or ()), *selecting}


def _admits_less(old: Json, new: Json) -> Iterator[str]:
    was, will_be = old.get("rule") or [], new.get("rule") or []
    limited = [any(rule["direction"] == "out" for rule in rules) for rules in (was, will_be)]
    if limited == [False, True]:
        yield "its first outbound rule cuts all other traffic that leaves its servers"
    for rule in was:
        # With no outbound rule at all, everything may leave.
        if rule["direction"] == "out" and not limited[1]:
            continue
        lost = [str(each) for each in _ranges(rule) if not _is_admitted(rule, each, will_be)]
        if lost:
            what = " ".join(filter(None, (rule["protocol"], rule.get("port"))))
            side = "from" if rule["direction"] == "in" else "to"
            yield f"it no longer admits all of {what} {side} {', '.join(lost)}"


def _ranges(rule: Json) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    listed = rule.get("sourceIps" if rule["direction"] == "in" else "destinationIps") or ()
    return [ipaddress.ip_network(each, strict=False) for each in listed]


def _ports(rule: Json) -> range:
    first, _, last = (rule.get("port") or "any").replace("any", "1-65535").partition("-")
    return range(int(first), int(last or first) + 1)


def _is_admitted(
    old: Json, network: ipaddress.IPv4Network | ipaddress.IPv6Network, rules: list[Json]
) -> bool:
    """Tell whether the rules together admit these addresses on each of the old rule's ports."""
    alike = [it for it in rules if all(it[key] == old[key] for key in ("direction", "protocol"))]
    ports = _ports(old)
    # What is admitted can only shrink where a rule's ports end.
    for port in {ports.start, *(_ports(it).stop for it in alike if _ports(it).stop in ports)}:
        uncovered = int(network.network_address)
        admitted = (each for it in alike if port in _ports(it) for each in _ranges(it))
        spans = ((int(it[0]), int(it[-1])) for it in admitted if it.version == network.version)
        for first, last in sorted(spans):
            uncovered = max(uncovered, last + 1) if first <= uncovered else uncovered
        if uncovered <= int(network.broadcast_address):
            return False
    return True


def _has_target(balancer: Json, resources: Sequence[Json]) -> bool:
    servers = [_live(each) for each in resources if _key(each)[0] == "Server"]
    targets = [_live(each) for each in resources if _key(each)[0] == "LoadBalancerTarget"]
    return any(
        not target.get("labelSelector")
        or any(selects(target["labelSelector"], it.get("labels") or {}) for it in servers)
        for target in targets
        if str(target.get("loadBalancerId")) == balancer["id"]
    )
