"""Floating IPs and their assignments."""

import dataclasses

from bp_crossplane.adopt import Attributes, Inventory, PartAdopter, Resource
from bp_crossplane.manifests import Json

from .common import SERVER_GROUP, add_server, hetzner_adopter, server_link
from .controllers import FAILOVER


def floating_ip(values: Attributes) -> Json:
    return {
        "type": values.need_text("type"),
        "region": values.need_text("home_location"),
        "description": values.text("description"),
        "deleteProtection": values.flag("delete_protection") or None,
    }


def complete(_inventory: Inventory, addresses: list[Resource]) -> None:
    """Its own `server_id` is not claimed, since a refresh copies a failover's choice into it."""
    for each in addresses:
        if each.attributes.values.get("server_id") and not each.parts:
            each.omitted.append(f"its server, which is left to {FAILOVER}; add serverId to pin it")


ASSIGNMENT = PartAdopter(
    "hcloud_floating_ip_assignment",
    parent="floating_ip_id",
    link=lambda values: server_link("assignment", values),
    add_to=add_server,
    managed_kind=f"FloatingIPAssignment.{SERVER_GROUP}",
)
FLOATING_IP = dataclasses.replace(
    hetzner_adopter(
        "hcloud_floating_ip", "HetznerFloatingIP", f"FloatingIP.{SERVER_GROUP}", floating_ip
    ),
    parts=[ASSIGNMENT],
    complete=complete,
    optional=True,
)
