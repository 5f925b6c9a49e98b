"""Networks with their subnets and routes."""

import dataclasses

from bp_crossplane.adopt import Attributes, Link, PartAdopter, without_unset
from bp_crossplane.manifests import Json

from .common import NETWORK_GROUP, hetzner_adopter


def network(values: Attributes) -> Json:
    return {
        "ipRange": values.need_text("ip_range"),
        "exposeRoutesToVswitch": values.flag("expose_routes_to_vswitch") or None,
        "deleteProtection": values.flag("delete_protection") or None,
    }


def add_subnet(parameters: Json, values: Attributes) -> None:
    parameters.setdefault("networkZone", values.need_text("network_zone"))
    ip_range, subnet_type = values.need_text("ip_range"), values.text("type") or "cloud"
    if subnet_type == "cloud" and not parameters.keys() & {"subnetIpRange", "subnets"}:
        parameters["subnetIpRange"] = ip_range
        return
    subnet = {"ipRange": ip_range, "type": subnet_type, "vswitchId": values.id("vswitch_id")}
    parameters.setdefault("subnets", []).append(without_unset(subnet))


def route(values: Attributes) -> Json:
    return {name: values.need_text(name) for name in ("destination", "gateway")}


ROUTE = PartAdopter(
    "hcloud_network_route",
    parent="network_id",
    link=lambda values: Link("route-{destination}-via-{gateway}".format(**route(values))),
    add_to=lambda parameters, values: parameters.setdefault("routes", []).append(route(values)),
    managed_kind=f"Route.{NETWORK_GROUP}",
    optional_parameter="routes",
)
SUBNET = PartAdopter(
    "hcloud_network_subnet",
    parent="network_id",
    link=lambda values: Link(f"subnet-{values.need_text('ip_range')}"),
    add_to=add_subnet,
    managed_kind=f"Subnet.{NETWORK_GROUP}",
)
NETWORK = dataclasses.replace(
    hetzner_adopter("hcloud_network", "HetznerNetwork", f"Network.{NETWORK_GROUP}", network),
    parts=[SUBNET, ROUTE],
)
