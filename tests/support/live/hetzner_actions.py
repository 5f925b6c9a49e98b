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
    "image": [{"id": 1, "name": "ubuntu-24.04", "type": "system", "status": "available"}],
}


class Refusal(Exception):  # noqa: N818
    """The status, Hetzner's error code and its message."""


def refuse_if(condition, status, code, message):
    if condition:
        raise Refusal(status, code, message)


def location(name):
    return {"id": 1 + list(ZONES).index(name), "name": name, "network_zone": ZONES[name]}


def servers_behind(project, firewall):
    return [it for it in project.resources["server"].values() if firewall["id"] in it["firewalls"]]


def _listed(kind, name_or_id):
    return next(it for it in CATALOGUE[kind] if str(name_or_id) in (it["name"], str(it["id"])))


def _members(project):
    return [*project.resources["server"].values(), *project.resources["load_balancer"].values()]


def _addresses(project, network_id):
    places = [place for member in _members(project) for place in member["private_net"]]
    return {ipaddress.ip_address(it["ip"]) for it in places if it["network"] == network_id}


def _place(member, network_id):
    return next((it for it in member["private_net"] if it["network"] == network_id), None)


def _nothing_more(project, resource, body):
    pass


def _attach(project, member, body):
    network = project.get("network", body["network"])
    refuse_if(_place(member, network["id"]), 409, "server_already_attached", "already attached")
    taken = _addresses(project, network["id"])
    ranges = [ipaddress.ip_network(it["ip_range"]) for it in network["subnets"]]
    free = (str(ip) for each in ranges for ip in each.hosts() if ip not in taken)
    address = next((ip for ip in free if ip == body.get("ip", ip)), None)
    refuse_if(not address, 422, "ip_not_available", "no subnet has the address free")
    place = {"network": network["id"], "ip": address, "mac_address": "86:00:00:00:00:01"}
    member["private_net"].append(place | {"alias_ips": body.get("alias_ips") or []})


def _detach(project, member, body):
    place = _place(member, body["network"])
    refuse_if(not place, 422, "server_not_attached_to_network", "not attached to the network")
    member["private_net"].remove(place)


def network_create(project, network, body):
    exposed = body.get("expose_routes_to_vswitch", False)
    network.update(ip_range=body["ip_range"], subnets=[], expose_routes_to_vswitch=exposed)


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


def firewall_set_rules(project, firewall, body):
    firewall["rules"] = body.get("rules") or []


def firewall_delete(project, firewall, body):
    refuse_if(servers_behind(project, firewall), 422, "resource_in_use", "firewall is still in use")


def firewall_apply_to_resources(project, firewall, body):
    for entry in body["apply_to"]:
        applied = project.get("server", entry["server"]["id"])["firewalls"]
        refuse_if(firewall["id"] in applied, 422, "firewall_already_applied", "already applied")
        applied.append(firewall["id"])


def firewall_remove_from_resources(project, firewall, body):
    for entry in body["remove_from"]:
        applied = project.get("server", entry["server"]["id"])["firewalls"]
        refuse_if(firewall["id"] not in applied, 422, "firewall_already_removed", "not applied")
        applied.remove(firewall["id"])


def ssh_key_create(project, key, body):
    key.update(public_key=body["public_key"], fingerprint="48:b0:b5")


def server_create(project, server, body):
    server_type = _listed("server_type", body["server_type"])
    switches = body.get("public_net") or {}
    public = {"ipv4": {"id": 1, "ip": "203.0.113.10"}, "ipv6": {"id": 2, "ip": "2001:db8::/64"}}
    server.update(
        status="running" if body.get("start_after_create", True) else "off",
        server_type=server_type,
        primary_disk_size=server_type["disk"],
        image=_listed("image", body["image"]),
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
    for network_id in body.get("networks", []):
        _attach(project, server, {"network": network_id})


def server_delete(project, server, body):
    for volume in project.resources["volume"].values():
        if volume["server"] == server["id"]:
            volume["server"] = None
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
    _place(server, body["network"])["alias_ips"] = body["alias_ips"] or []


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


def load_balancer_create(project, balancer, body):
    addresses = {"ipv4": {"ip": "203.0.113.20"}, "ipv6": {"ip": "2001:db8::2"}}
    balancer.setdefault("location", location("fsn1"))
    balancer.update(
        public_net={"enabled": True} | addresses, private_net=[], services=[], targets=[]
    )
    load_balancer_change_type(project, balancer, body)
    load_balancer_change_algorithm(
        project, balancer, body.get("algorithm", {"type": "round_robin"})
    )


def load_balancer_change_type(project, balancer, body):
    balancer["load_balancer_type"] = {"id": 1, "name": body["load_balancer_type"]}


def load_balancer_change_algorithm(project, balancer, body):
    balancer["algorithm"] = body


def load_balancer_enable_public_interface(project, balancer, body):
    balancer["public_net"]["enabled"] = True


def load_balancer_disable_public_interface(project, balancer, body):
    balancer["public_net"]["enabled"] = False


def _service(balancer, body):
    return next(
        (it for it in balancer["services"] if it["listen_port"] == body["listen_port"]), None
    )


def load_balancer_add_service(project, balancer, body):
    refuse_if(_service(balancer, body), 422, "source_port_already_used", "the port is in use")
    check = {"protocol": "tcp", "port": body["destination_port"], "interval": 15, "timeout": 10}
    balancer["services"].append({"health_check": check | {"retries": 3}} | body)


def load_balancer_update_service(project, balancer, body):
    refuse_if(not _service(balancer, body), 404, "not_found", "service not found")
    _service(balancer, body).update(body)


def load_balancer_delete_service(project, balancer, body):
    refuse_if(not _service(balancer, body), 404, "not_found", "service not found")
    balancer["services"].remove(_service(balancer, body))


def _target(balancer, body):
    field = body["type"]
    return next((it for it in balancer["targets"] if it.get(field) == body[field]), None)


def load_balancer_add_target(project, balancer, body):
    refuse_if(_target(balancer, body), 422, "target_already_defined", "target already defined")
    if body.get("use_private_ip"):
        code = "load_balancer_not_attached_to_network"
        refuse_if(not balancer["private_net"], 422, code, "the load balancer has no network")
    if body["type"] == "server":
        server = project.get("server", body["server"]["id"])
        is_apart = body.get("use_private_ip") and not _place(
            server, balancer["private_net"][0]["network"]
        )
        refuse_if(is_apart, 422, "server_not_attached_to_network", "not in the same network")
    balancer["targets"].append(body)


def load_balancer_remove_target(project, balancer, body):
    refuse_if(not _target(balancer, body), 404, "not_found", "target not found")
    balancer["targets"].remove(_target(balancer, body))


def load_balancer_attach_to_network(project, balancer, body):
    refuse_if(balancer["private_net"], 409, "load_balancer_already_attached", "already attached")
    _attach(project, balancer, body)


firewall_create = firewall_set_rules
ssh_key_delete = load_balancer_delete = _nothing_more
server_attach_to_network = _attach
server_detach_from_network = load_balancer_detach_from_network = _detach
