"""Servers and their networks."""

import dataclasses

from bp_crossplane.adopt import Attributes, Inventory, PartAdopter, Resource, without_unset
from bp_crossplane.manifests import Json

from .common import (
    SERVER_GROUP,
    hetzner_adopter,
    location,
    network_id,
    network_link,
    read_location_back,
)
from .firewalls import FIREWALL_ATTACHMENT, FirewallAttachments

# For a server whose image has been deleted. Hetzner then reports none, so nothing is compared.
UNKNOWN_IMAGE = "unknown"


def server(values: Attributes) -> Json:
    protected = values.flag("delete_protection") and values.flag("rebuild_protection")
    image = None if "image" in values.hidden else values.text("image") or UNKNOWN_IMAGE
    return {
        "serverType": values.need_text("server_type"),
        "image": values.need("image", image),
        "region": values.need("location", location(values)),
        "placementGroupId": values.id("placement_group_id"),
        "backups": values.flag("backups") or None,
        "deleteProtection": protected or None,
    }


def add_network(parameters: Json, values: Attributes) -> None:
    entry = {
        "networkId": network_id(values),
        "privateIp": values.text("ip"),
        "aliasIps": sorted(values.texts("alias_ips")),
    }
    if parameters.keys() & {"networkId", "networkRef"}:
        parameters.setdefault("additionalNetworks", []).append(without_unset(entry))
    else:
        parameters |= without_unset(entry)


def complete(inventory: Inventory, servers: list[Resource]) -> None:
    attachments = FirewallAttachments(inventory)
    for each in servers:
        with each.refused_if_unreadable():
            attachments.add_to(each)
            if not each.attributes.text("image"):
                each.warnings.append(
                    f"the image of {each.instances[0]} is gone, so its claim says "
                    f"{UNKNOWN_IMAGE}, which is never sent to Hetzner"
                )


NETWORK_ATTACHMENT = PartAdopter(
    "hcloud_server_network",
    parent="server_id",
    link=network_link,
    add_to=add_network,
    managed_kind=f"NetworkAttachment.{SERVER_GROUP}",
    read_back=lambda values: {"network_id": network_id(values)},
    inline=lambda parent: parent.blocks("network"),
)
SERVER = dataclasses.replace(
    hetzner_adopter("hcloud_server", "HetznerServer", f"Server.{SERVER_GROUP}", server),
    parts=[NETWORK_ATTACHMENT, FIREWALL_ATTACHMENT],
    read_back=read_location_back,
    complete=complete,
)
