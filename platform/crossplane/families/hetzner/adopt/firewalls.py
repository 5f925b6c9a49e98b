"""Firewalls, which servers have them, and whether a server's claim may list them.

A claim's list is the exact set, so managing would detach any firewall that it misses. A server's
own `firewall_ids` misses those attached from the firewall's side until the next refresh.
"""

import contextlib
import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable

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

SELECTORS_KEY = "label-selectors"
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
        return "has label selectors, which this workspace's HetznerFirewall lacks"
    return None if values.ids("server_ids") else "attaches its firewall to nothing"


def own_selectors(firewall: Attributes) -> list[Attributes]:
    """Give a firewall's `apply_to` the form of an attachment."""
    texts = [block.text("label_selector") for block in firewall.blocks("apply_to")]
    return [Attributes({"label_selectors": [*filter(None, texts)]})] if any(texts) else []


def add_selectors(parameters: Json, values: Attributes) -> None:
    selectors = values.need("label_selectors", sorted(values.texts("label_selectors")) or None)
    parameters.setdefault("labelSelectors", selectors)


def all_selectors(attachments: Iterable[Attributes]) -> Attributes:
    """Until a refresh, each of a firewall's attachments lists only its own."""
    lists = [each.texts("label_selectors") for each in attachments]
    return Attributes({"label_selectors": sorted(set().union(*lists)) if all(lists) else []})


def complete(inventory: Inventory, firewalls: list[Resource]) -> None:
    """The selectors are the exact set, so claim none while OpenTofu keeps an attachment of some."""
    kept = {
        str(each.attributes.values.get("firewall_id"))
        for each in inventory.instances
        if each in inventory.left and each.attributes.values.get("label_selectors")
    }
    for each in firewalls:
        part = each.parts.get(SELECTORS_KEY)
        if part and each.id in kept and not part.instances:
            del each.parts[SELECTORS_KEY]
            each.omitted.append("its label selectors, which an attachment keeps")
        elif part:
            if len(part.instances) > 1:
                part.attributes = all_selectors(it.attributes for it in part.instances)
                part.shown = all_selectors(it.shown for it in part.instances)
            texts = part.attributes.values["label_selectors"]
            each.at_provider["applyTo"] = [{"labelSelector": text} for text in texts]


SELECTORS = PartAdopter(
    "hcloud_firewall_attachment",
    parent="firewall_id",
    link=lambda _values: Link(SELECTORS_KEY),
    add_to=add_selectors,
    inline=own_selectors,
    single=True,
    stated=lambda parameters: [SELECTORS_KEY] if "labelSelectors" in parameters else [],
    # FirewallAttachments gives its servers the firewall, and the firewall's claim detaches none.
    when=lambda values: bool(values.texts("label_selectors")),
    optional_parameter="labelSelectors",
)
FIREWALL = dataclasses.replace(
    hetzner_adopter("hcloud_firewall", "HetznerFirewall", f"Firewall.{NETWORK_GROUP}", firewall),
    parts=[SELECTORS],
    read_back=read_rules_back,
    complete=complete,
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
        # The servers that an attachment names, and those of one that stays with OpenTofu.
        self._attached: set[str] = set()
        self._withheld: set[str] = set()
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
        if (
            selecting
            or "firewall_ids" in server.shown.hidden
            or (values.flag("ignore_remote_firewall_ids") and server.id not in self._attached)
            or server.id in self._withheld
            or any(Ref("HetznerFirewall", each) in inventory.doomed for each in named)
        ):
            why = (
                "a server of it has firewalls that no claim can list, so they all stay as they are"
            )
            if named or selecting:
                server.omitted.append("its firewalls, since the list may not be complete")
            for key in [k for k, it in server.parts.items() if it.adopter is FIREWALL_ATTACHMENT]:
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
            self._attached.update(servers)
            if instance in self._inventory.left:
                self._withheld.update(servers)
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
