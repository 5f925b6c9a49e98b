"""Firewalls, which servers have them, and whether a server's claim may list them.

A claim's list is the exact set, so managing would detach any firewall that it misses. A server's
own `firewall_ids` misses those attached from the firewall's side until the next refresh.
"""

import contextlib
import dataclasses
import re
from collections import defaultdict

from bp_crossplane.adopt import (
    AttributeFault,
    Attributes,
    Instance,
    Inventory,
    Link,
    Part,
    PartAdopter,
    Ref,
    Resource,
    without_unset,
)
from bp_crossplane.manifests import Json

from .common import NETWORK_GROUP, hetzner_adopter

_EQUALITY = re.compile(r"(?:^|,)\s*([\w./-]+)\s*==?\s*([\w.-]*)\s*(?:,|$)")


def firewall(values: Attributes) -> Json:
    rules = {}
    for block in values.blocks("rule"):
        rule = {
            "direction": block.text("direction"),
            "protocol": block.text("protocol"),
            "port": block.text("port"),
            "sourceIps": sorted(block.ranges("source_ips")),
            "destinationIps": sorted(block.ranges("destination_ips")),
            "description": block.text("description"),
        }
        rules[repr([value or "" for value in rule.values()])] = without_unset(rule)
    return {"rules": [rules[key] for key in sorted(rules)]}


def read_rules_back(values: Attributes) -> Json:
    """Hetzner spells an address as a range."""
    lists, rules = ("source_ips", "destination_ips"), values.blocks("rule")
    return {"rule": [rule.values | {name: rule.ranges(name) for name in lists} for rule in rules]}


def link(values: Attributes) -> Link:
    firewall_id = values.need_id("firewall_id")
    return Link(f"firewall-{firewall_id}", Ref("HetznerFirewall", firewall_id))


def add_firewall(parameters: Json, values: Attributes) -> None:
    parameters.setdefault("firewallIds", []).append(values.need_id("firewall_id"))


def why_left(values: Attributes) -> str | None:
    if values.texts("label_selectors"):
        return "no claim attaches a firewall by label selector, and none detaches it"
    return None if values.ids("server_ids") else "attaches its firewall to nothing"


FIREWALL = dataclasses.replace(
    hetzner_adopter("hcloud_firewall", "HetznerFirewall", f"Firewall.{NETWORK_GROUP}", firewall),
    read_back=read_rules_back,
)
FIREWALL_ATTACHMENT = PartAdopter(
    "hcloud_firewall_attachment",
    parent="server_ids",
    link=link,
    add_to=add_firewall,
    why_left=why_left,
    listed=lambda fields: (f"firewall-{each}" for each in fields.get("firewallIds", ())),
)


class FirewallAttachments:
    """What the firewalls and firewall attachments of a state say they are applied to."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._by_server: dict[str, set[str]] = defaultdict(set)
        # One firewall for each label that a selector needs, or None if it could match any server.
        self._by_label: dict[tuple[str, str] | None, str] = {}
        for instance in inventory.instances:
            # One that cannot be read is reported in its own right.
            with contextlib.suppress(AttributeFault):
                if not instance.is_data:
                    self._read(instance)

    def add_to(self, server: Resource) -> None:
        """Give the server a part for each firewall, or none if the state may not know them all."""
        values, inventory = server.attributes, self._inventory
        named = {*values.ids("firewall_ids"), *self._by_server.get(server.id, ())}
        labels = (None, *values.labels().items())
        selecting = {self._by_label[label] for label in labels if label in self._by_label}
        server.at_provider["firewallIds"] = sorted(map(int, named | selecting))
        attached = [k for k, part in server.parts.items() if part.adopter is FIREWALL_ATTACHMENT]
        if (
            selecting
            or "firewall_ids" in server.shown.hidden
            or (values.flag("ignore_remote_firewall_ids") and not attached)
            or FIREWALL_ATTACHMENT in inventory.withheld[server.ref].values()
            or any(Ref("HetznerFirewall", each) in inventory.doomed for each in named)
        ):
            why = (
                "a server of it has firewalls that no claim can list, so they all stay as they are"
            )
            if named or selecting:
                server.omitted.append("its firewalls, since the list may not be complete")
            for key in attached:
                inventory.left |= dict.fromkeys(server.parts.pop(key).instances, why)
            return
        for each in sorted(named, key=int):
            inline = Attributes({"firewall_id": each})
            key = link(inline).key
            server.parts[key] = server.parts.pop(key, Part(FIREWALL_ATTACHMENT, inline, inline))

    def _read(self, instance: Instance) -> None:
        values = instance.attributes
        if instance.type == FIREWALL_ATTACHMENT.terraform_type:
            firewall_id = values.id("firewall_id")
            servers, selectors = values.ids("server_ids"), values.texts("label_selectors")
        elif instance.type == FIREWALL.terraform_type:
            firewall_id, blocks = values.id("id"), values.blocks("apply_to")
            servers = [server for block in blocks if (server := block.id("server"))]
            selectors = [text for block in blocks if (text := block.text("label_selector"))]
        else:
            return
        if firewall_id is None:
            return
        for server in servers:
            self._by_server[server].add(firewall_id)
        for selector in selectors:
            term = _EQUALITY.search(selector)
            self._by_label[(term[1], term[2]) if term else None] = firewall_id
