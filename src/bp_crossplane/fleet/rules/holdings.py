"""What only one claim may hold. To add something, yield it from `holdings`."""

import dataclasses
import re
from collections.abc import Iterable, Iterator

from bp_crossplane.blueprint import EXTERNAL_NAME, Claim
from bp_crossplane.fleet.rules.hetzner import PARAMETERS, external_name, memberships, parameters
from bp_crossplane.fleet.rules.scope import ClaimScope
from bp_crossplane.manifests import Document, FieldPath, Finding, Json, Severity, text_at

# A Service's name, alone or with its namespace and then .svc.
_CLUSTER_LOCAL = re.compile(r"\w+://([\w-]+|[^/:]+\.svc(\.[^/:]*)?)([:/]|$)")


@dataclasses.dataclass(frozen=True, slots=True)
class Holding:
    """One claim's hold on something. Two of one rule clash if they have the same `what`."""

    rule: str
    what: str
    fix: str
    holder: str
    # The claim's position without its content, since a whole fleet's holdings are kept.
    place: Document
    path: FieldPath
    # Set if it must be unique in the whole fleet: text that any file which holds it must contain.
    fleet_mark: str = ""
    # The name of an adopted resource. Two that are alike must be in different projects.
    is_live_name: bool = False


def holdings(scope: ClaimScope) -> Iterator[Holding]:
    for claim in scope.claims():
        yield from _own_holdings(claim, scope.values)
    for member in memberships(scope):
        network = member.network or member.entry.get("networkId")
        for path, address in member.addresses() if network else ():
            what = f"address {address} in {network if member.network else f'network {network}'}"
            yield _hold(member.claim, path, "duplicate-address", what, "choose another address")


def clashes(held: Iterable[Holding]) -> Iterator[Finding]:
    """Report each holding but the first of the same thing."""
    firsts: dict[tuple[str, str], Holding] = {}
    for holding in held:
        first = firsts.setdefault((holding.rule, holding.what), holding)
        if first is not holding:
            where = f"{first.place.file}:{first.place.line(first.path)}"
            severity: Severity = "error"
            fix = holding.fix
            if first.is_live_name and holding.is_live_name:
                severity, fix = "warning", "if both exist, give one its own providerConfigRef"
            message = f"{holding.what} is also claimed by {first.holder} at {where}; {fix}"
            yield holding.place.finding(holding.path, holding.rule, message, severity)


def _own_holdings(claim: Claim, values: Json | None) -> Iterator[Holding]:
    kind, own = claim.api.claim_kind or claim.api.composite_kind, parameters(claim)
    is_hetzner = claim.api.family == "hetzner"
    # One ProviderConfig stands for one Hetzner project.
    account = text_at(claim.obj, "spec", "providerConfigRef", "name")
    # On an offering's instance the annotation means nothing.
    if claim.api.claim_kind and (name := external_name(claim)):
        path = ("metadata", "annotations", EXTERNAL_NAME)
        what = f"{kind} ID {name}"
        fix = "a resource can have only one claim, so remove one"
        yield _hold(claim, path, "duplicate-id", what, fix, name if is_hetzner else "")
    if is_hetzner and "name" in own:
        what = f"the {kind} name {own['name']} in the project of {account}"
        held = _hold(claim, (*PARAMETERS, "name"), "duplicate-name", what, "choose another name")
        yield dataclasses.replace(held, is_live_name=True) if external_name(claim) else held
    elif kind == "DynadotPoolAllocation":
        what, path_to = f"the pool name {own['subdomain']}.{own['poolDomain']}", "subdomain"
        fix = "choose another subdomain"
        yield _hold(claim, (*PARAMETERS, path_to), "duplicate-pool-name", what, fix, own[path_to])
    elif kind == "BusbarConfig":
        # A sovereign has one gateway, which others can share if it is outside the cluster.
        url = text_at(values, "busbar", "adminUrl").rstrip("/")
        is_shared = bool(url) and not _CLUSTER_LOCAL.match(url)
        what = f"the configuration of the gateway{f' at {url}' if is_shared else ''}"
        fix = "each would overwrite the other, so merge them into one"
        yield _hold(
            claim, ("metadata", "name"), "duplicate-config", what, fix, kind if is_shared else ""
        )
    elif kind == "LocalHostEnvironment":
        what, fix = f"Namespace {own['namespace']}", "choose another name"
        yield _hold(claim, (*PARAMETERS, "namespace"), "duplicate-name", what, fix)


def _hold(
    claim: Claim, path: FieldPath, rule: str, what: str, fix: str, fleet_mark: str = ""
) -> Holding:
    document = claim.document
    place = Document(document.file, {}, document.source, document.root)
    return Holding(rule, what, fix, str(claim), place, path, fleet_mark)
