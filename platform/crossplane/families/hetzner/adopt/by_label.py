"""What a label selector matches in a project, in the form that the hcloud plugin gives a state.

From there on one adopter serves both sources, so they cannot come to different claims.
"""

from collections.abc import Callable, Iterator

from bp_crossplane.adopt import Attributes, Found
from bp_crossplane.blueprint import GROUP
from bp_crossplane.errors import ToolError
from bp_crossplane.manifests import Json, field

from .api import ProjectReader
from .controllers import (
    CLOUD_CONTROLLER,
    FAILOVER,
    PACKER,
    controller_of,
    is_control_plane,
    is_node_image,
    is_pod_range,
)

POOL_LABEL = f"{GROUP}/pool"


def find(selector: str) -> Iterator[Found]:
    reader = ProjectReader()
    try:
        yield from Project(reader, selector).found()
    except (AttributeError, LookupError, TypeError, ValueError):
        problem = "does not answer as Hetzner's API does; check HCLOUD_ENDPOINT"
        raise ToolError(f"{reader.host} {problem}") from None


def resource(kind: str, it: Json, **attributes: object) -> Found:
    common = {
        "id": it["id"],
        "name": it["name"],
        "labels": it.get("labels"),
        "location": field(it, "location", "name"),
        "delete_protection": field(it, "protection", "delete"),
    }
    pool = field(it, "labels", POOL_LABEL)
    by = pool and f"the HetznerServerPool {pool}"
    return Found(f"hcloud_{kind}", f"hcloud_{kind} {it['name']}", common | attributes, by)


def part(kind: str, parent: Json, what: object, attributes: Json, by: str | None = None) -> Found:
    return Found(f"hcloud_{kind}", f"hcloud_{kind} {what} of {parent['name']}", attributes, by)


class Project:
    """Lists each kind by label. Servers and firewalls that do not match still bear on the rest."""

    def __init__(self, reader: ProjectReader, selector: str) -> None:
        self._reader, self._selector = reader, selector
        self._servers = {each["id"]: each for each in reader.all_of("servers")}
        self._addresses = {
            (place["network"], place["ip"])
            for each in self._servers.values()
            for place in each["private_net"]
        }
        self._unmatched_with_selectors = {
            each["id"]
            for each in reader.all_of("firewalls")
            if any(entry.get("label_selector") for entry in each.get("applied_to") or ())
        } - {each["id"] for each in reader.all_of("firewalls", selector)}

    def found(self) -> Iterator[Found]:
        kinds: dict[str, Callable[[Json], Iterator[Found]]] = {
            "networks": self._network,
            "firewalls": firewall,
            "ssh_keys": ssh_key,
            "placement_groups": placement_group,
            "servers": self._server,
            "volumes": volume,
            "floating_ips": floating_ip,
            "primary_ips": primary_ip,
            "certificates": certificate,
            "load_balancers": load_balancer,
        }
        matched = [
            found
            for plural, translate in kinds.items()
            for each in self._reader.all_of(plural, self._selector)
            for found in translate(each)
        ]
        yield from matched
        # A backup goes with its server, and the other images are Hetzner's.
        yield from map(snapshot, self._reader.all_of("images", self._selector, type="snapshot"))
        # An autoscaled server has none of the cluster's labels, but must not become a target.
        others = {each.attributes.get("server_id") for each in matched}
        others -= {
            each.attributes["id"] for each in matched if each.terraform_type == "hcloud_server"
        }
        for server_id, it in self._servers.items():
            if server_id in others and controller_of("HetznerServer", Attributes(it)):
                yield resource("server", it)

    def _network(self, it: Json) -> Iterator[Found]:
        exposed = it.get("expose_routes_to_vswitch")
        yield resource("network", it, ip_range=it["ip_range"], expose_routes_to_vswitch=exposed)
        owner = {"network_id": it["id"]}
        for subnet in it["subnets"]:
            yield part("network_subnet", it, subnet["ip_range"], subnet | owner)
        for route in it.get("routes") or ():
            is_to_server = (it["id"], route["gateway"]) in self._addresses
            is_for_pods = is_to_server and is_pod_range(route["destination"], it["ip_range"])
            by = f"{CLOUD_CONTROLLER}, if it leads to a node's pods" if is_for_pods else None
            yield part("network_route", it, route["destination"], route | owner, by)

    def _server(self, it: Json) -> Iterator[Found]:
        public, image = it["public_net"], it.get("image") or {}
        firewalls = [each["id"] for each in public.get("firewalls") or ()]
        yield resource(
            "server",
            it,
            server_type=it["server_type"]["name"],
            image=image.get("name") or image.get("id"),
            datacenter=field(it, "datacenter", "name"),
            placement_group_id=field(it, "placement_group", "id"),
            backups=bool(it.get("backup_window")),
            rebuild_protection=field(it, "protection", "rebuild"),
            ipv4_address=field(public, "ipv4", "ip"),
            ipv6_address=field(public, "ipv6", "ip"),
            firewall_ids=firewalls,
            # It may have one by label, from a firewall that the selector does not match.
            ignore_remote_firewall_ids=not self._unmatched_with_selectors.isdisjoint(firewalls),
            network=[place | {"network_id": place["network"]} for place in it["private_net"]],
            iso=field(it, "iso", "id"),
            # Hetzner does not say whether it was given these, so the report always names them.
            user_data=True,
            ssh_keys=True,
        )


def firewall(it: Json) -> Iterator[Found]:
    applied = [
        {
            "server": field(each, "server", "id"),
            "label_selector": field(each, "label_selector", "selector"),
        }
        for each in it.get("applied_to") or ()
    ]
    yield resource("firewall", it, rule=it["rules"], apply_to=applied)


def ssh_key(it: Json) -> Iterator[Found]:
    yield resource("ssh_key", it, public_key=it["public_key"])


def placement_group(it: Json) -> Iterator[Found]:
    yield resource("placement_group", it, type=it["type"])


def snapshot(it: Json) -> Found:
    attributes = {
        "id": it["id"],
        "description": it["description"],
        "labels": it.get("labels"),
        "server_id": field(it, "created_from", "id"),
    }
    # Several may have one description.
    title = f"hcloud_snapshot {it['id']} {it['description'] or ''}".rstrip()
    by = PACKER if is_node_image(Attributes(attributes)) else None
    return Found("hcloud_snapshot", title, attributes, by)


def volume(it: Json) -> Iterator[Found]:
    yield resource("volume", it, size=it["size"], server_id=it["server"], format=it.get("format"))


def floating_ip(it: Json) -> Iterator[Found]:
    yield resource(
        "floating_ip",
        it,
        type=it["type"],
        home_location=it["home_location"]["name"],
        description=it.get("description"),
        server_id=it["server"],
    )
    if it["server"]:
        by = FAILOVER if is_control_plane(Attributes(it)) else None
        assignment = {"floating_ip_id": it["id"], "server_id": it["server"]}
        yield part("floating_ip_assignment", it, it["server"], assignment, by)


def primary_ip(it: Json) -> Iterator[Found]:
    yield resource("primary_ip", it)


def certificate(it: Json) -> Iterator[Found]:
    is_uploaded = it["type"] != "managed"
    yield resource(
        "uploaded_certificate" if is_uploaded else "managed_certificate",
        it,
        type=it["type"],
        domain_names=it.get("domain_names"),
        certificate=it.get("certificate"),
        **({"private_key": True} if is_uploaded else {}),
    )


def load_balancer(it: Json) -> Iterator[Found]:
    yield resource(
        "load_balancer",
        it,
        load_balancer_type=it["load_balancer_type"]["name"],
        network_zone=field(it, "location", "network_zone"),
        algorithm=[it["algorithm"]],
    )
    owner = {"load_balancer_id": it["id"]}
    for place in it["private_net"]:
        attachment = {
            "network_id": place["network"],
            "ip": place["ip"],
            "enable_public_interface": it["public_net"]["enabled"],
        }
        yield part("load_balancer_network", it, place["network"], attachment | owner)
    for service in it["services"]:
        yield part("load_balancer_service", it, service["listen_port"], service | owner)
    for target in it["targets"]:
        aim = {
            "server_id": field(target, "server", "id"),
            "label_selector": field(target, "label_selector", "selector"),
            "ip": field(target, "ip", "ip"),
        }
        route = {"type": target["type"], "use_private_ip": bool(target.get("use_private_ip"))}
        yield part(
            "load_balancer_target", it, next(filter(None, aim.values()), ""), aim | route | owner
        )
