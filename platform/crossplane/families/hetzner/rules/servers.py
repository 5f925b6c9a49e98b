"""Servers, and what is attached to them."""

from collections import defaultdict
from collections.abc import Iterator

from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.manifests import FieldPath, Finding, did_you_mean, is_a, text_at

from .estate import Estate, Link, Resource, grouped

MOST_NETWORKS = 3
MOST_ALIASES = 5
MOST_FIREWALLS = 5
MOST_IN_A_GROUP = 10
MOST_ATTACHED = {"Volume": (16, "volumes"), "FloatingIP": (20, "floating IPs")}
_SERVER_GROUP = "server.hetzner.crossplane.io"


def _over(what: object, count: int, things: str, most: int, fix: str) -> str:
    return f"{what} would have {count} {things}, and Hetzner allows {most}; {fix}"


def _is_arm(server: Resource) -> bool:
    return str(server.get("serverType")).startswith("cax")


def networks_are_within_limits(estate: Estate) -> Iterator[Finding]:
    for server, links in estate.memberships.items():
        if len(links) > MOST_NETWORKS:
            message = _over(server, len(links), "networks", MOST_NETWORKS, "leave one")
            yield from server.doubt(links[MOST_NETWORKS].path, "limit", message)
        aliases = [
            (*it.path[:-1], "aliasIps") for it in links for _ in it.entry.get("aliasIps", ())
        ]
        if len(aliases) > MOST_ALIASES:
            message = _over(server, len(aliases), "alias IPs", MOST_ALIASES, "use a route instead")
            yield from server.doubt(aliases[MOST_ALIASES], "limit", message)


def types_are_sold_there(estate: Estate) -> Iterator[Finding]:
    for server in estate.all("Server"):
        if _is_arm(server) and server.zone not in (None, "eu-central") and not server.id:
            message = f"{server.get('region')} has no ARM servers; use an x86 type, or eu-central"
            yield from server.doubt(("serverType",), "location", message)


def snapshots_fit_the_type(estate: Estate) -> Iterator[Finding]:
    """An image starts only a server of the architecture that it was taken from."""
    for server in (each for each in estate.all("Server") if not each.id):
        snapshots = (it.target for it in estate.links(server, "image", "Snapshot") if it.target)
        for link in (it for each in snapshots for it in estate.links(each, "server", "Server")):
            if link.target and _is_arm(link.target) != _is_arm(server):
                message = (
                    f"{link.source} is of a {link.target.get('serverType')}, and an image cannot "
                    "change between ARM and x86; use a type of the same architecture"
                )
                yield from server.refusal(("imageRef",), "image", message)


def firewalls_can_be_applied(estate: Estate) -> Iterator[Finding]:
    """`private_net_only_server`, `firewall_already_applied`, and the limit of five."""
    by_label: dict[Resource, dict[Resource, FieldPath]] = defaultdict(dict)
    for firewall in estate.all("Firewall"):
        for path, selector in firewall.items("labelSelectors"):
            for server in estate.selected(selector, firewall.project):
                by_label[server].setdefault(firewall, path)
    for server in estate.all("Server"):
        links, selecting = list(estate.links(server, "firewall", "Firewall")), by_label[server]
        if not (server.has_public("ipv4") or server.has_public("ipv6")):
            message = "a firewall guards only public addresses, and this server has none; remove it"
            for link in links:
                yield from server.refusal(link.path, "firewall", message)
            continue
        for link in (each for each in links if each.target in selecting):
            message = f"{link.target} applies itself to this server by label; remove it here"
            yield from server.doubt(link.path, "firewall", message)
        if (count := len({link.key for link in links} | selecting.keys())) > MOST_FIREWALLS:
            # The schema bounds what a server lists, so a selector has added one.
            firewall, path = [*selecting.items()][-1]
            message = _over(server, count, "firewalls", MOST_FIREWALLS, "merge two of them")
            if server.is_observed:
                yield from firewall.doubt(path, "limit", message)
            yield from server.doubt((), "limit", message)


def placement_groups_have_room(estate: Estate) -> Iterator[Finding]:
    """`placement_error`, and a name for which the server would wait for ever."""
    scope = estate.scope
    composed = (each for outcome in scope.outcomes for each in outcome.resources.values())
    # The ID that each of the provider's own objects has in Git, if any.
    objects = {
        text_at(obj, "metadata", "name"): text_at(obj, "metadata", "annotations", EXTERNAL_NAME)
        for obj in (*(each.data for each in scope.documents), *composed)
        if is_a(obj, _SERVER_GROUP, "PlacementGroup")
    }
    links: list[Link] = []
    for server in estate.all("Server"):
        links += estate.links(server, "placementGroup", "PlacementGroup")
        if not (name := server.get("placementGroupName")):
            continue
        links.append(Link(server, ("placementGroupName",), None, objects.get(name) or name, {}))
        if name not in objects:
            fix = did_you_mean(name, objects, "add a HetznerPlacementGroup, and placementGroupRef")
            if estate.named("PlacementGroup", server, name):
                fix = f"for the claim of that name, write placementGroupRef: {{name: {name}}}"
            message = f"Git has no PlacementGroup {name}, so the server would wait for it; {fix}"
            yield server.finding(("placementGroupName",), "reference", message, "warning")
    for members in grouped(links):
        if len(members) > MOST_IN_A_GROUP:
            last = members[-1]
            group = last.target or f"placement group {last.id}"
            message = _over(group, len(members), "servers", MOST_IN_A_GROUP, "add another group")
            yield from last.source.doubt(last.path, "limit", message)


def attachments_are_within_limits(estate: Estate) -> Iterator[Finding]:
    for kind, (most, things) in MOST_ATTACHED.items():
        links = (link for it in estate.all(kind) for link in estate.links(it, "server", "Server"))
        for attached in (each for each in grouped(links) if len(each) > most):
            last = attached[-1]
            server = last.target or f"server {last.id}"
            message = _over(server, len(attached), things, most, "use another server")
            yield from last.source.doubt(last.path, "limit", message)


def volumes_are_beside_servers(estate: Estate) -> Iterator[Finding]:
    for volume in estate.all("Volume"):
        for server in (it.target for it in estate.links(volume, "server", "Server") if it.target):
            if (own := volume.get("region")) not in (None, needed := server.get("region")):
                message = f"a volume in {own} cannot be attached to {server} in {needed}"
                yield volume.finding(("region",), "zone", f"{message}; use {needed}", "error")


def floating_ips_can_be_assigned(estate: Estate) -> Iterator[Finding]:
    for address in estate.all("FloatingIP"):
        for link in estate.links(address, "server", "Server"):
            if (server := link.target) is None:
                continue
            if address.zone and server.zone not in (None, address.zone):
                message = f"a floating IP of {address.zone} cannot go to {server} in {server.zone}"
                fix = f"use {server.get('region')}"
                yield from address.doubt(("region",), "zone", f"{message}; {fix}")
            if not server.has_public(version := address.get("type")):
                message = f"{server} needs a public {version} address of its own for a floating one"
                yield from address.doubt(link.path, "address", f"{message}; use another server")


RULES = (
    networks_are_within_limits,
    types_are_sold_there,
    snapshots_fit_the_type,
    firewalls_can_be_applied,
    placement_groups_have_room,
    attachments_are_within_limits,
    volumes_are_beside_servers,
    floating_ips_can_be_assigned,
)
