"""What each write does to a Hetzner project, and when Hetzner refuses it.

A function is named `<kind>_<verb>` after its endpoint, and takes the project, the resource and the
request's body.
"""

import ipaddress

ZONES = {"fsn1": "eu-central", "nbg1": "eu-central", "hel1": "eu-central", "ash": "us-east"}
DISKS = {"cx23": 40, "cx33": 80, "cx43": 160, "cax21": 80}
CATALOGUE = {
    "server_type": [
        {
            "id": number,
            "name": name,
            "disk": disk,
            "architecture": "arm" if name.startswith("cax") else "x86",
            "locations": [{"name": each} for each in ZONES],
        }
        for number, (name, disk) in enumerate(DISKS.items(), 1)
    ],
    "image": [
        {"id": 1, "name": "ubuntu-24.04", "type": "system", "status": "available", "labels": {}}
    ],
}


class Refusal(Exception):  # noqa: N818
    """The status, Hetzner's error code and its message."""


def refuse_if(condition, status, code, message):
    if condition:
        raise Refusal(status, code, message)


def location(name):
    return {"id": 1 + list(ZONES).index(name), "name": name, "network_zone": ZONES[name]}


def servers_in(project, group):
    servers = project.resources["server"].values()
    return [it["id"] for it in servers if (it["placement_group"] or {}).get("id") == group["id"]]


def _listed(kind, name_or_id):
    return next(it for it in CATALOGUE[kind] if str(name_or_id) in (it["name"], str(it["id"])))


def _members(project):
    return [*project.resources["server"].values(), *project.resources["load_balancer"].values()]


def _addresses(project, network_id):
    places = [place for member in _members(project) for place in member["private_net"]]
    return {ipaddress.ip_address(it["ip"]) for it in places if it["network"] == network_id}


def place_in(member, network_id):
    return next((it for it in member["private_net"] if it["network"] == network_id), None)


def nothing_more(project, resource, body):
    pass


def attach(project, member, body):
    network = project.get("network", body["network"])
    refuse_if(place_in(member, network["id"]), 409, "server_already_attached", "already attached")
    taken = _addresses(project, network["id"])
    ranges = [ipaddress.ip_network(it["ip_range"]) for it in network["subnets"]]
    free = (str(ip) for each in ranges for ip in each.hosts() if ip not in taken)
    address = next((ip for ip in free if ip == body.get("ip", ip)), None)
    refuse_if(not address, 422, "ip_not_available", "no subnet has the address free")
    place = {"network": network["id"], "ip": address, "mac_address": "86:00:00:00:00:01"}
    member["private_net"].append(place | {"alias_ips": body.get("alias_ips") or []})


def detach(project, member, body):
    place = place_in(member, body["network"])
    refuse_if(not place, 422, "server_not_attached_to_network", "not attached to the network")
    member["private_net"].remove(place)


def network_create(project, network, body):
    exposed = body.get("expose_routes_to_vswitch", False)
    network.update(
        ip_range=body["ip_range"], subnets=[], routes=[], expose_routes_to_vswitch=exposed
    )


def network_delete(project, network, body):
    for member in _members(project):
        member["private_net"] = [
            it for it in member["private_net"] if it["network"] != network["id"]
        ]


def network_add_subnet(project, network, body):
    wanted = ipaddress.ip_network(body["ip_range"])
    overlaps = any(
        wanted.overlaps(ipaddress.ip_network(it["ip_range"])) for it in network["subnets"]
    )
    refuse_if(overlaps, 422, "invalid_input", "the subnet overlaps another")
    network["subnets"].append(body | {"gateway": str(ipaddress.ip_network(network["ip_range"])[1])})


def network_delete_subnet(project, network, body):
    doomed = ipaddress.ip_network(body["ip_range"])
    in_use = any(address in doomed for address in _addresses(project, network["id"]))
    refuse_if(in_use, 400, "service_error", "cannot remove subnet because servers are attached")
    network["subnets"] = [it for it in network["subnets"] if it["ip_range"] != body["ip_range"]]


def network_add_route(project, network, body):
    is_taken = any(it["destination"] == body["destination"] for it in network["routes"])
    refuse_if(is_taken, 422, "invalid_input", "the destination overlaps another route's")
    network["routes"].append(body)


def network_delete_route(project, network, body):
    refuse_if(body not in network["routes"], 404, "not_found", "route not found")
    network["routes"].remove(body)


def ssh_key_create(project, key, body):
    key.update(public_key=body["public_key"], fingerprint="48:b0:b5")


def server_create(project, server, body):
    server_type = _listed("server_type", body["server_type"])
    switches = body.get("public_net") or {}
    public = {"ipv4": {"id": 1, "ip": "203.0.113.10"}, "ipv6": {"id": 2, "ip": "2001:db8::/64"}}
    for name in [each for each in public if each in switches]:
        public[name]["id"] = switches[name]
    group = body.get("placement_group") and project.get("placement_group", body["placement_group"])
    snapshot = project.resources["image"].get(body["image"])
    is_full = group and len(servers_in(project, group)) == 10
    refuse_if(is_full, 400, "service_error", "placement group contains already 10 servers")
    server.update(
        placement_group=group and {"id": group["id"]},
        status="running" if body.get("start_after_create", True) else "off",
        server_type=server_type,
        primary_disk_size=server_type["disk"],
        image={"id": snapshot["id"]} if snapshot else _listed("image", body["image"]),
        public_net={
            name: it for name, it in public.items() if switches.get(f"enable_{name}", True)
        },
        private_net=[],
        firewalls=[
            project.get("firewall", it["firewall"])["id"] for it in body.get("firewalls", [])
        ],
        # Hetzner never reads these two back, and the plugin ignores them.
        given_user_data=body.get("user_data"),
        given_keys=[project.get("ssh_key", each)["name"] for each in body.get("ssh_keys", [])],
    )
    is_apart = server["firewalls"] and not server["public_net"]
    refuse_if(is_apart, 422, "private_net_only_server", "the server has no public interface")
    for network_id in body.get("networks", []):
        attach(project, server, {"network": network_id})


def server_delete(project, server, body):
    # Hetzner's reference allows this to be null, which is the harder case for a claim.
    for image in project.resources["image"].values():
        if image["created_from"] == {"id": server["id"]}:
            image["created_from"] = None
    for held in (*project.resources["volume"].values(), *project.resources["floating_ip"].values()):
        if held["server"] == server["id"]:
            held["server"] = None
    for balancer in project.resources["load_balancer"].values():
        kept = [it for it in balancer["targets"] if it.get("server") != {"id": server["id"]}]
        balancer["targets"] = kept


def server_poweroff(project, server, body):
    server["status"] = "off"


def server_poweron(project, server, body):
    server["status"] = "running"


def server_change_type(project, server, body):
    wanted = _listed("server_type", body["server_type"])
    refuse_if(server["status"] != "off", 422, "server_not_stopped", "server must be stopped")
    is_smaller = wanted["disk"] < server["primary_disk_size"]
    refuse_if(is_smaller, 422, "invalid_server_type", "the disk of the new type is too small")
    server.update(server_type=wanted, status="running")
    if body["upgrade_disk"]:
        server["primary_disk_size"] = wanted["disk"]


def server_enable_backup(project, server, body):
    server["backup_window"] = "22-02"


def server_disable_backup(project, server, body):
    server["backup_window"] = None


def server_change_alias_ips(project, server, body):
    place_in(server, body["network"])["alias_ips"] = body["alias_ips"] or []


def image_create(project, image, body):
    source = {"id": project.get("server", body["server"])["id"]}
    image.update(type=body["type"], status="available", created_from=source)


def volume_create(project, volume, body):
    volume.update(size=body["size"], server=None, linux_device=f"/dev/volume-{volume['id']}")
    if "server" in body:
        volume["location"] = project.get("server", body["server"])["location"]
        volume_attach(project, volume, body)


def volume_delete(project, volume, body):
    refuse_if(volume["server"], 423, "locked", "volume is still attached")


def volume_attach(project, volume, body):
    server = project.get("server", body["server"])
    refuse_if(volume["server"], 422, "volume_already_attached", "volume is already attached")
    refuse_if(server["location"] != volume["location"], 422, "invalid_input", "another location")
    volume["server"] = server["id"]


def volume_detach(project, volume, body):
    volume["server"] = None


def volume_resize(project, volume, body):
    refuse_if(body["size"] < volume["size"], 422, "invalid_input", "a volume can only grow")
    volume["size"] = body["size"]


def placement_group_create(project, group, body):
    group["type"] = body["type"]


def placement_group_delete(project, group, body):
    for server_id in servers_in(project, group):
        project.get("server", server_id)["placement_group"] = None


def floating_ip_create(project, address, body):
    ip = {"ipv4": "203.0.113.30", "ipv6": "2001:db8:3::/64"}[body["type"]]
    address.update(type=body["type"], ip=ip, description=body.get("description"), server=None)
    address["home_location"] = location(body.get("home_location", "fsn1"))
    if body.get("server"):
        floating_ip_assign(project, address, body)


def floating_ip_assign(project, address, body):
    refuse_if(address["server"], 422, "floating_ip_assigned", "the floating IP is already assigned")
    address["server"] = project.get("server", body["server"])["id"]


def floating_ip_unassign(project, address, body):
    address["server"] = None


def floating_ip_delete(project, address, body):
    refuse_if(address["server"], 422, "must_be_unassigned", "the floating IP is still assigned")


ssh_key_delete = image_delete = nothing_more
server_attach_to_network = attach
server_detach_from_network = detach
