"""What Hetzner would refuse of several claims together."""

import dataclasses
import functools
import math
import re
from collections import Counter
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from bp_crossplane.blueprint import Claim
from bp_crossplane.fleet.rules import ClaimScope, UniqueValue
from bp_crossplane.manifests import (
    FieldPath,
    Finding,
    Identity,
    Json,
    Severity,
    field,
    group_of,
    text_at,
)

PARAMETERS: FieldPath = ("spec", "parameters")
# A location that is not here is taken to be right.
ZONES = {
    **dict.fromkeys(("fsn1", "nbg1", "hel1"), "eu-central"),
    "ash": "us-east",
    "hil": "us-west",
    "sin": "ap-southeast",
}

PROVIDER = "provider-hetzner"
REQUESTS_PER_HOUR = 3600
DEFAULT_POLL_SECONDS = 600
# What one poll of a managed resource costs, by its kind, witnesses included. Others cost one.
REQUESTS_PER_POLL = {"VolumeAttachment": 2}
# What a claim with labels costs besides, however often the provider polls.
LABEL_REQUESTS_PER_HOUR = 1
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION_PART = re.compile(r"(\d*\.?\d+)(ms|h|m|s)")


@dataclasses.dataclass(frozen=True)
class Membership:
    """A server's or load balancer's place in one network."""

    claim: Claim
    # The parameters that name the network and the addresses in it, and where they are.
    entry: Json
    path: FieldPath
    # None for a network that is given by an ID which no claim has, or by a name that none has.
    network: Claim | None

    def addresses(self) -> Iterator[tuple[FieldPath, str]]:
        if "privateIp" in self.entry:
            yield (*self.path, "privateIp"), self.entry["privateIp"]
        for index, address in enumerate(self.entry.get("aliasIps", ())):
            yield (*self.path, "aliasIps", index), address


def parameters(claim: Claim) -> Json:
    found: Json = claim.obj["spec"].get("parameters", {})
    return found


def memberships(scope: ClaimScope) -> Iterator[Membership]:
    networks = _Referents(scope, "HetznerNetwork", "network")
    for claim in scope.claims("HetznerServer", "HetznerLoadBalancer"):
        entries = [(parameters(claim), PARAMETERS)] + [
            (entry, (*PARAMETERS, "additionalNetworks", index))
            for index, entry in enumerate(parameters(claim).get("additionalNetworks", ()))
        ]
        for entry, path in entries:
            if "networkRef" in entry or "networkId" in entry:
                yield Membership(claim, entry, path, networks.find(claim, entry))


def addresses_in_subnets(scope: ClaimScope) -> Iterator[Finding]:
    for member in memberships(scope):
        if member.network is None:
            continue
        ranges = _usable_ranges(member.network)
        for path, address in member.addresses():
            if any(_holds(each, address) for each in ranges):
                continue
            severity: Severity = "error"
            fix = f"choose one within {' or '.join(ranges)}" if ranges else "give it a subnet"
            both_exist = member.network.external_name and member.claim.external_name
            if both_exist and _holds(parameters(member.network)["ipRange"], address):
                severity, fix = "warning", "if it is the live address, add its subnet to that claim"
            message = f"{address} is outside the subnets of {member.network}; {fix}"
            yield member.claim.document.finding(path, "address", message, severity)


def locations_in_zone(scope: ClaimScope) -> Iterator[Finding]:
    for member in memberships(scope):
        own = parameters(member.claim)
        zone = parameters(member.network).get("networkZone") if member.network else None
        name = "region" if "region" in own else "networkZone"
        actual = ZONES.get(own[name]) if name == "region" else own.get(name)
        if zone and actual and actual != zone:
            fitting = [location for location, each in ZONES.items() if each == zone]
            message = (
                f"{own[name]} is outside {zone}, the zone of {member.network}; use "
                f"{' or '.join(fitting) if name == 'region' else zone}, or another network"
            )
            yield member.claim.document.finding((*PARAMETERS, name), "zone", message)


def volumes_beside_servers(scope: ClaimScope) -> Iterator[Finding]:
    servers = _Referents(scope, "HetznerServer", "server")
    for volume in scope.claims("HetznerVolume"):
        server = servers.find(volume, parameters(volume))
        if server is None:
            continue
        own, needed = parameters(volume).get("region"), parameters(server)["region"]
        if own not in (None, needed):
            message = f"a volume in {own} cannot be attached to {server} in {needed}; use {needed}"
            yield volume.document.finding((*PARAMETERS, "region"), "zone", message)


def requests_within_budget(scope: ClaimScope) -> Iterator[Finding]:
    """Warn of a project that has less than half of its requests left for changes and retries."""
    per_poll: Counter[str] = Counter()
    claims: dict[str, dict[Identity, Claim]] = {}
    for outcome in scope.outcomes:
        for resource in outcome.resources.values():
            if group_of(resource).endswith(".hetzner.crossplane.io"):
                # One ProviderConfig stands for one project.
                project = text_at(resource, "spec", "providerConfigRef", "name") or "default"
                per_poll[project] += REQUESTS_PER_POLL.get(resource["kind"], 1)
                claims.setdefault(project, {})[outcome.claim.identity] = outcome.claim
    for project, requests in per_poll.items():
        own, allowed = list(claims[project].values()), REQUESTS_PER_HOUR / 2
        fixed = LABEL_REQUESTS_PER_HOUR * sum(bool(parameters(it).get("labels")) for it in own)
        hourly = fixed + requests * 3600 / _poll_seconds(scope.values)
        if hourly > allowed:
            minutes = math.ceil(requests * 60 / max(allowed - fixed, 1))
            message = (
                f"at rest the claims of ProviderConfig {project} make about {hourly:,.0f} of the "
                f"{REQUESTS_PER_HOUR:,} requests an hour that Hetzner allows a project; put "
                f"--poll={minutes}m or more in values.packages.runtimes.{PROVIDER}.args, or use "
                "several projects"
            )
            yield own[0].document.finding((), "request-budget", message, "warning")


RULES = (addresses_in_subnets, locations_in_zone, volumes_beside_servers, requests_within_budget)


def unique_values(scope: ClaimScope) -> Iterator[UniqueValue]:
    for member in memberships(scope):
        if not member.network and "networkId" not in member.entry:
            continue
        network = member.network or f"network {member.entry['networkId']}"
        for path, address in member.addresses():
            what, fix = f"address {address} in {network}", "choose another address"
            yield UniqueValue.of(member.claim, path, "duplicate-address", what, fix)


def _poll_seconds(values: Json | None) -> float:
    """Read the provider's --poll, a Go duration that follows = or is the next argument."""
    arguments = " ".join(field(values, "packages", "runtimes", PROVIDER, "args") or ())
    given = re.search(r"(?:^| )--poll[= ](\S+)", arguments)
    parts = _DURATION_PART.findall(given[1]) if given else []
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) or DEFAULT_POLL_SECONDS


class _Referents:
    """The claims of one kind, found by `<stem>Ref` or `<stem>Id`."""

    def __init__(self, scope: ClaimScope, kind: str, stem: str) -> None:
        self._stem = stem
        self._by_name = {
            (claim.identity.namespace, claim.identity.name): claim for claim in scope.claims(kind)
        }
        self._by_id = {claim.external_name: claim for claim in self._by_name.values()}

    def find(self, referrer: Claim, entry: Json) -> Claim | None:
        if ref := entry.get(f"{self._stem}Ref"):
            return self._by_name.get((referrer.identity.namespace, ref["name"]))
        return self._by_id.get(entry.get(f"{self._stem}Id", ""))


def _usable_ranges(network: Claim) -> list[str]:
    own = parameters(network)
    ranges = [own["subnetIpRange"]] if "subnetIpRange" in own else []
    ranges += [each["ipRange"] for each in own.get("subnets", ()) if each.get("type") != "vswitch"]
    # An adopted network need not state the subnets that it has.
    return ranges or ([own["ipRange"]] if network.external_name else [])


@functools.lru_cache(maxsize=4096)
def _holds(cidr: str, address: str) -> bool:
    return IPv4Address(address) in IPv4Network(cidr)
