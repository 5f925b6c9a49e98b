"""A firewall. Servers attach themselves, so `applyTo` is never sent and stays as it is."""

import ipaddress
from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, run
from shared.hetzner import NETWORK_API, Parent, hetzner_kind
from shared.hetzner_usages import GOES, STAYS, users

FIREWALL = hetzner_kind(NETWORK_API, "Firewall")


def canonical_ranges(ranges: list[str] | None) -> list[str]:
    """Spell address ranges as Hetzner reads them back."""
    return [str(ipaddress.ip_network(text, strict=False)) for text in ranges or []]


def provider_rule(rule: Json) -> Json:
    """Write a rule without its empty fields, which the provider reads back as "" or []."""
    ranges = {name: canonical_ranges(rule.get(name)) for name in ("sourceIps", "destinationIps")}
    return {name: value for name, value in (rule | ranges).items() if value}


def canonical_rules(rules: list[Json] | None) -> set[Any]:
    """Reduce rules to what they mean: neither they nor their addresses have an order."""
    return {
        frozenset(
            (name, frozenset(value) if isinstance(value, list) else value)
            for name, value in provider_rule(rule).items()
        )
        for rule in rules or []
    }


def staying_users(firewall: Parent, firewall_id: str) -> set[str]:
    """Name what the firewall protects, but for the servers that are deleted with their claims."""
    applied = {
        f"server {entry['server']}" if entry.get("server") else f"label {entry['labelSelector']}"
        for entry in firewall.live.get("applyTo") or []
    }
    going, staying = (users(firewall.xr, FIREWALL.kind, firewall_id, it) for it in (GOES, STAYS))
    return (applied - going) | staying


def compose_firewall(xr: Composite) -> None:
    """Ask for the firewall."""
    firewall = Parent(xr, "firewall", FIREWALL)
    stated = [provider_rule(rule) for rule in xr.parameters.get("rules", [])]
    live = [provider_rule(rule) for rule in firewall.settings.get("rule") or []]
    if firewall.id and firewall.level == "Own":
        firewall.leave_for(staying_users(firewall, firewall.id))
    firewall.compose(
        {"rule": stated or None},
        unread={"rule": None if stated else live or None},
        canonical={"rule": canonical_rules},
    )
    xr.status["firewallId"] = firewall.published_id
    firewall.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_firewall)
