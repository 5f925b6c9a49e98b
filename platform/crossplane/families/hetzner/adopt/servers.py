"""Servers and their networks."""

import dataclasses
from collections.abc import Iterator

from bp_crossplane.adopt import Attributes, Inventory, PartAdopter, Ref, Resource, without_unset
from bp_crossplane.manifests import Json, mappings_at

from .common import (
    SERVER_GROUP,
    hetzner_adopter,
    location,
    network_id,
    network_link,
    read_location_back,
)
from .controllers import is_control_plane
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
            add_public_net(each)
            note_differences(each)


def has_public(values: Attributes, family: str) -> bool:
    """The address is what Hetzner reported. The block is only what was once asked for."""
    if f"{family}_address" in values.values:
        # Older plugins write a missing address as Go prints it.
        return values.text(f"{family}_address") not in (None, "<nil>", "<nil>1")
    return values.block("public_net").flag(f"{family}_enabled") is not False


def add_public_net(server: Resource) -> None:
    """State which public addresses it lacks, or a copy of its claim would get both."""
    enabled = {f"{each}Enabled": has_public(server.attributes, each) for each in ("ipv4", "ipv6")}
    has_network = any(part.adopter is NETWORK_ATTACHMENT for part in server.parts.values())
    if not (has_network or any(enabled.values())):
        server.omitted.append("that it has no public address, which takes a private network")
    elif not all(enabled.values()):
        server.parameters["publicNet"] = enabled


def note_differences(server: Resource) -> None:
    values, address = server.attributes, server.instances[0]
    if any(values.block("public_net").id(family) for family in ("ipv4", "ipv6")):
        server.omitted.append("its primary IPs")
    if bool(values.flag("delete_protection")) != bool(values.flag("rebuild_protection")):
        server.omitted.append("its protection, which is on for only one of delete and rebuild")
    if not values.text("image"):
        server.warnings.append(
            f"the image of {address} is gone, so its claim says {UNKNOWN_IMAGE}, which is never "
            "sent to Hetzner"
        )
    if is_control_plane(values) and any(
        it.shown.texts("alias_ips") for it in server.parts.values()
    ):
        server.warnings.append(
            f"{address} has alias IPs; if Talos or another failover tool moves them, take aliasIps "
            "out of its claim, or Manage moves them back"
        )


def adopted_by_pool(claim: Json) -> Iterator[Ref]:
    lists = {"adoptedMembers": "HetznerServer", "adoptedPlacementGroups": "HetznerPlacementGroup"}
    for parameter, kind in lists.items():
        for entry in mappings_at(claim, "spec", "parameters", parameter):
            yield Ref(kind, str(entry.get("id")))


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
    not_carried=("user_data", "ssh_keys", "iso", "rescue"),
)
