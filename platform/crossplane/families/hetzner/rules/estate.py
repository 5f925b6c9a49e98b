"""The resources that one cluster's claims stand for, and how they refer to each other."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bp_crossplane.blueprint import Claim
from bp_crossplane.fleet.rules import ClaimScope
from bp_crossplane.manifests import FieldPath, Finding, Json, Severity, field, text_at

from ..label_selectors import selects

PARAMETERS: FieldPath = ("spec", "parameters")
POOL_LABEL = "compose.openova.io/pool"
ZONES = {
    **dict.fromkeys(("fsn1", "nbg1", "hel1"), "eu-central"),
    "ash": "us-east",
    "hil": "us-west",
    "sin": "ap-southeast",
}
LABEL_FIELDS = {
    "role": "catalyst.openova.io/role",
    "sovereignFQDN": "catalyst.openova.io/sovereign",
}


@dataclasses.dataclass(frozen=True, eq=False)
class Resource:
    """What a claim stands for, or one member of a pool. Paths start at its parameters."""

    claim: Claim
    kind: str
    parameters: Json
    # Git has the ID only of what is adopted.
    id: str | None
    is_observed: bool

    def __str__(self) -> str:
        return str(self.claim)

    def get(self, *path: str) -> Any:
        return field(self.parameters, *path)

    def items(self, name: str) -> Iterator[tuple[FieldPath, Any]]:
        """Yield each entry of a list, with its path."""
        return (((name, index), it) for index, it in enumerate(self.parameters.get(name, ())))

    @property
    def project(self) -> str:
        """One ProviderConfig stands for one project."""
        return text_at(self.claim.obj, "spec", "providerConfigRef", "name")

    @property
    def zone(self) -> str | None:
        return ZONES.get(self.parameters.get("region", ""), self.parameters.get("networkZone"))

    @functools.cached_property
    def labels(self) -> dict[str, str]:
        stated = {label: self.get(name) for name, label in LABEL_FIELDS.items() if self.get(name)}
        return dict(self.parameters.get("labels", {}) | stated)

    def has_public(self, version: str) -> bool:
        return self.get("publicNet", f"{version}Enabled") is not False

    def finding(self, path: FieldPath, rule: str, message: str, severity: Severity) -> Finding:
        if path == ("region",) and "regions" in self.parameters:
            path = ("regions",)
        return self.claim.document.finding((*PARAMETERS, *path), rule, message, severity)

    def refusal(self, path: FieldPath, rule: str, message: str) -> Iterator[Finding]:
        """Report what Hetzner's reference rules out. What is adopted may have it all the same."""
        if not self.is_observed:
            yield self.finding(path, rule, message, "warning" if self.id else "error")

    def doubt(self, path: FieldPath, rule: str, message: str) -> Iterator[Finding]:
        """Report a limit that Hetzner can raise, or a refusal that its reference does not list."""
        if not self.is_observed:
            yield self.finding(path, rule, message, "warning")


@dataclasses.dataclass(frozen=True)
class Link:
    """A reference by `<stem>Ref` or `<stem>Id`, and the resource if a claim has it."""

    source: Resource
    path: FieldPath
    target: Resource | None
    id: str | None
    # The parameters that hold a single reference.
    entry: Json

    @property
    def key(self) -> object:
        """The same for links that are known to lead to one resource."""
        return self.target or self.id or (self.source, self.path)

    def differs_from(self, other: "Link") -> bool:
        """Tell whether they surely lead apart. A bare ID may be that of what a claim has made."""
        if self.target and other.target:
            return self.target is not other.target
        return bool(self.id and other.id and self.id != other.id)


class Estate:
    """The Hetzner claims of a scope. Kinds go without their prefix, as `Server`."""

    def __init__(self, scope: ClaimScope) -> None:
        self.scope = scope
        self._by_kind: dict[str, list[Resource]] = defaultdict(list)
        self._by_name: dict[tuple[str, str | None, str], Resource] = {}
        self._by_id: dict[tuple[str, str | None], Resource] = {}
        # A pool's members are read from its own claim, where they have lines and references.
        of_pools = {
            child.claim.identity
            for outcome in scope.outcomes
            if outcome.claim.api.claim_kind == "HetznerServerPool"
            for child in outcome.children.values()
        }
        for claim in scope.claims():
            if claim.api.family == "hetzner" and claim.identity not in of_pools:
                self._add_claim(claim)

    def _add_claim(self, claim: Claim) -> None:
        kind, spec = claim.api.kind.removeprefix("Hetzner"), claim.obj.get("spec", {})
        own = spec.get("parameters", {})
        adopts = (
            claim.external_name or own.get("adoptedMembers") or own.get("adoptedPlacementGroups")
        )
        is_observed = spec.get("management", "Observe" if adopts else "Own") == "Observe"
        resource = Resource(claim, kind, own, claim.external_name, is_observed)
        self._by_name[kind, claim.identity.namespace, claim.identity.name] = resource
        for each in (resource, *(_members(resource) if kind == "ServerPool" else ())):
            self._by_kind[each.kind].append(each)
            self._by_id[each.kind, each.id] = each

    def all(self, *kinds: str) -> list[Resource]:
        """Return the resources of these kinds, by default of all."""
        return [each for kind in kinds or self._by_kind for each in self._by_kind.get(kind, ())]

    def named(self, kind: str, beside: Resource, name: str) -> Resource | None:
        return self._by_name.get((kind, beside.claim.identity.namespace, name))

    def links(self, source: Resource, stem: str, kind: str, *at: str | int) -> Iterator[Link]:
        """Follow the fields `<stem>Ref`, `<stem>Id` and their plurals, in the entry at a path."""
        entry: Any = source.parameters
        for step in at:
            entry = entry[step]
        for name in (f"{stem}Ref", f"{stem}Id", f"{stem}Refs", f"{stem}Ids"):
            if name not in entry:
                continue
            listed = enumerate(entry[name]) if name.endswith("s") else [(None, entry[name])]
            for index, value in listed:
                path = (*at, name) if index is None else (*at, name, index)
                if isinstance(value, str):
                    yield Link(source, path, self._by_id.get((kind, value)), value, entry)
                else:
                    target = self.named(kind, source, value["name"])
                    yield Link(source, path, target, target.id if target else None, entry)

    @functools.cached_property
    def memberships(self) -> dict[Resource, list[Link]]:
        """The networks of each server and load balancer, the first one first."""
        return {
            each: [
                link
                for at in ((), *(path for path, _ in each.items("additionalNetworks")))
                for link in self.links(each, "network", "Network", *at)
            ]
            for each in self.all("Server", "LoadBalancer")
        }

    def selected(self, selector: str, project: str) -> list[Resource]:
        """Return the servers that a label selector matches, by the labels that Git knows."""
        servers = self._by_kind.get("Server", ())
        return [it for it in servers if it.project == project and selects(selector, it.labels)]


def grouped(links: Iterable[Link]) -> list[list[Link]]:
    """Sort links by where they lead. Those of observed claims come first, as they are in place."""
    groups: dict[object, list[Link]] = defaultdict(list)
    for link in sorted(links, key=lambda link: not link.source.is_observed):
        groups[link.key].append(link)
    return list(groups.values())


def _members(pool: Resource) -> Iterator[Resource]:
    # A copied functions/ from before pools lacks this helper, and then has no pool either.
    from shared.hetzner_pools import members

    adopted = {each["name"]: each for each in pool.parameters.get("adoptedMembers", ())}
    groups = {it["name"]: it["id"] for it in pool.parameters.get("adoptedPlacementGroups", ())}
    labels = pool.parameters.get("labels", {}) | {POOL_LABEL: pool.parameters["name"]}
    for member in members(pool.parameters):
        own = adopted.get(member.name, {})
        fields = {"name": member.name, "region": own.get("region", member.region), "labels": labels}
        if member.group in groups and not own:
            fields["placementGroupId"] = groups[member.group]
        yield Resource(
            pool.claim, "Server", pool.parameters | fields, own.get("id"), pool.is_observed
        )
