"""A firewall. Servers attach themselves, and `applyTo` detaches whatever it leaves out.

So it has the live servers beside the claim's label selectors, and is written only if those differ.
"""

import functools
import ipaddress
from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, run
from shared.hetzner import NETWORK_API, Parent, hetzner_kind
from shared.hetzner_usages import BY_LABEL, staying_users

FIREWALL = hetzner_kind(NETWORK_API, "Firewall")
RANGE_FIELDS = ("sourceIps", "destinationIps")


@functools.lru_cache(maxsize=1024)
def canonical_range(text: str) -> str:
    """Spell an address range as Hetzner reads it back."""
    return str(ipaddress.ip_network(text, strict=False))


def provider_rule(rule: Json) -> Json:
    """Write a rule without its empty fields, which the provider reads back as "" or []."""
    ranges = {name: [*map(canonical_range, rule.get(name) or [])] for name in RANGE_FIELDS}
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


def applied(entries: list[Json] | None, field: str) -> list[Any]:
    """Return the servers, or the label selectors, of an `applyTo`."""
    return sorted(entry[field] for entry in entries or [] if entry.get(field))


def compose_firewall(xr: Composite) -> None:
    """Ask for the firewall."""
    firewall = Parent(xr, "firewall", FIREWALL)
    stated = [provider_rule(rule) for rule in xr.parameters.get("rules", [])]
    live = [provider_rule(rule) for rule in firewall.settings.get("rule") or []]
    servers, selectors = (
        applied(firewall.live.get("applyTo"), field) for field in ("server", "labelSelector")
    )
    if firewall.id and firewall.level == "Own":
        unclaimed = [] if "labelSelectors" in xr.parameters else selectors
        users = staying_users(xr, FIREWALL.kind, firewall.id, servers)
        firewall.leave_for([*users, *(f"label {each}" for each in unclaimed)])
    if selectors:
        firewall.object_labels = BY_LABEL
    claimed = [{"labelSelector": each} for each in xr.parameters.get("labelSelectors", [])]
    apply_to = [*claimed, *({"server": each} for each in servers)] if claimed else None
    firewall.sent_sparingly = {"applyTo"}
    firewall.compose(
        {"rule": stated or None, "applyTo": apply_to},
        unread={"rule": None if stated else live or None},
        canonical={"rule": canonical_rules, "applyTo": lambda it: applied(it, "labelSelector")},
    )
    xr.status["firewallId"] = firewall.published_id
    firewall.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_firewall)
