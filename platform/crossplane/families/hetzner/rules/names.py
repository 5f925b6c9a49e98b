"""Names, keys and selectors that the schemas admit, and what only one resource may have."""

import base64
import hashlib
import itertools
import re
from collections.abc import Iterator

from bp_crossplane.fleet.rules import UniqueValue
from bp_crossplane.manifests import FieldPath, Finding, did_you_mean

from ..label_selectors import parse
from .estate import PARAMETERS, ZONES, Estate, Link, Resource
from .load_balancers import certificates

LONGEST_SERVER_NAME = 63
_VOLUME_NAME = re.compile(r"[a-zA-Z0-9]([-a-zA-Z0-9_.]{0,62}[a-zA-Z0-9])?")
# The kind that each reference names, beside networks, gateways and certificates.
_REFERENCES = {
    "firewall": "Firewall",
    "image": "Snapshot",
    "placementGroup": "PlacementGroup",
    "server": "Server",
    "sshKey": "SSHKey",
    "targetPool": "ServerPool",
    "targetServer": "Server",
}


def names_are_valid(estate: Estate) -> Iterator[Finding]:
    for volume in estate.all("Volume"):
        if not (volume.id or _VOLUME_NAME.fullmatch(volume.get("name"))):
            message = (
                "a volume's name has up to 64 letters, digits, '-', '_' and '.', with a letter or "
                "digit at each end; choose another"
            )
            yield from volume.refusal(("name",), "name", message)
    for server in estate.all("Server"):
        if not server.id and len(server.get("name")) > LONGEST_SERVER_NAME:
            message = f"a server's name has up to {LONGEST_SERVER_NAME} characters; shorten it"
            yield from server.doubt(("name",), "name", message)


def locations_exist(estate: Estate) -> Iterator[Finding]:
    for each in estate.all():
        if (region := each.get("region")) and region not in ZONES and not each.id:
            fix = did_you_mean(region, ZONES, f"unless it is new, use one of {', '.join(ZONES)}")
            yield from each.doubt(("region",), "location", f"{region} is no known location; {fix}")


def selectors_are_well_formed(estate: Estate) -> Iterator[Finding]:
    for each in estate.all("Firewall", "LoadBalancer"):
        for path, selector in (*each.items("labelSelectors"), *each.items("targetLabelSelectors")):
            if parse(selector) is None:
                message = f"{selector!r} is no label selector; write it as env=prod,tier in (a,b)"
                yield from each.doubt(path, "selector", message)


def _decoded_key(key: Resource) -> bytes:
    """Return the bytes of a public key, or none if they are not base64."""
    try:
        return base64.b64decode(key.get("publicKey").split()[1], validate=True)
    except ValueError:
        return b""


def keys_are_whole(estate: Estate) -> Iterator[Finding]:
    """A key is a run of strings, each after its length, of which the first is its type."""
    for key in estate.all("SSHKey"):
        decoded, end = _decoded_key(key), 0
        while end < len(decoded):
            end += 4 + int.from_bytes(decoded[end : end + 4])
        has_type = decoded[4:].startswith(key.get("publicKey").split()[0].encode())
        if not (key.id or (has_type and end == len(decoded))):
            message = "this key is cut short or altered; copy the line of the .pub file again"
            yield from key.doubt(("publicKey",), "ssh-key", message)


def domains_are_not_redundant(estate: Estate) -> Iterator[Finding]:
    for certificate in estate.all("Certificate"):
        for path, name in certificate.items("domainNames"):
            wildcard = f"*.{name.partition('.')[2]}"
            if name != wildcard and wildcard in certificate.get("domainNames"):
                message = f"Let's Encrypt refuses {name} beside {wildcard}, which covers it"
                yield from certificate.doubt(path, "name", f"{message}; remove it")


def _links(estate: Estate, source: Resource) -> Iterator[Link]:
    yield from estate.memberships.get(source, ())
    yield from certificates(estate, source)
    for path, _ in source.items("routes"):
        yield from estate.links(source, "gatewayServer", "Server", *path)
    for stem, kind in _REFERENCES.items():
        yield from estate.links(source, stem, kind)


def references_stay_in_the_project(estate: Estate) -> Iterator[Finding]:
    """`not_found`. Only a warning, as two ProviderConfigs can hold tokens of one project."""
    if len({each.project for each in estate.all()}) < 2:
        return
    for link in itertools.chain.from_iterable(_links(estate, each) for each in estate.all()):
        if link.target and link.target.project != link.source.project:
            message = (
                f"{link.target} has the ProviderConfig {link.target.project}, and Hetzner finds "
                "nothing in another project; give both claims the same providerConfigRef"
            )
            yield from link.source.doubt(link.path, "project", message)


RULES = (
    names_are_valid,
    locations_exist,
    selectors_are_well_formed,
    keys_are_whole,
    domains_are_not_redundant,
    references_stay_in_the_project,
)


def unique_values(estate: Estate) -> Iterator[UniqueValue]:
    """`uniqueness_error`, `primary_ip_assigned` and `vswitch_id_already_used`."""
    for key in estate.all("SSHKey"):
        if decoded := _decoded_key(key):
            fingerprint = hashlib.md5(decoded, usedforsecurity=False).digest().hex(":")
            what = f"the key {fingerprint} in the project of {key.project}"
            yield _unique(key, ("publicKey",), "ssh-key", what, "refer to that claim")
    for server in estate.all("Server"):
        for name in ("ipv4Id", "ipv6Id"):
            if own := server.get("publicNet", name):
                what, fix = f"primary IP {own}", "give each address an ID of its own"
                yield _unique(server, ("publicNet", name), "duplicate-address", what, fix, own)
    for network in estate.all("Network"):
        for path, subnet in network.items("subnets"):
            if own := subnet.get("vswitchId"):
                what, fix = f"vSwitch {own}", "it can be in one subnet only, so use another"
                yield _unique(network, (*path, "vswitchId"), "duplicate-id", what, fix, own)


def _unique(
    holder: Resource, path: FieldPath, rule: str, what: str, fix: str, in_fleet: str = ""
) -> UniqueValue:
    lenient_fix = "if both exist, correct one of the claims" if holder.id else None
    return UniqueValue.of(
        *(holder.claim, (*PARAMETERS, *path), rule, what, fix),
        fleet_search_text=in_fleet,
        lenient_fix=lenient_fix,
    )
