"""What `bp_crossplane.blueprint` exported in version 0.1.0, and still serves from here.

A claim then went by its kind, its namespace or None, and its name.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from bp_crossplane import blueprint as current
from bp_crossplane import manifests, simulate
from bp_crossplane.blueprint import Admitted, Api, Blueprint, Report
from bp_crossplane.blueprint.places import KINDS
from bp_crossplane.blueprint.tables import load_tables
from bp_crossplane.manifests import Document, Json, Severity
from bp_crossplane.simulate import Lookup, Rendered, Requirement
from bp_crossplane.simulate.composites import CLAIM_NAME_LABEL, COMPOSITE_LABEL
from bp_crossplane.simulate.engine import Shortcut
from bp_crossplane.simulate.simulator import MAX_STEPS, NEVER_STABLE
from bp_crossplane.workspace import Workspace, installed_source

Identity = tuple[str, str | None, str]
Provider = Callable[[Json, Json, Json | None], Json]


class Claim(current.Claim):
    @functools.cached_property
    def identity(self) -> Any:
        return identity_of(self.api, self.obj)

    def __str__(self) -> str:
        return describe(self.identity)


@dataclasses.dataclass
class Preview(simulate.Preview):
    blueprint: Blueprint
    claims: Any
    observed: list[Document] | None = None
    settled: bool = False
    _done: object = None

    def __post_init__(self) -> None:
        super().__init__(self.blueprint, _by_identity(self.claims), self.observed, self.settled)


@dataclasses.dataclass(frozen=True)
class Placeholders:
    blueprint: Blueprint
    composite: Json
    claims: Mapping[Identity, Json]

    def __call__(self, requirement: Requirement) -> list[Json]:
        found = simulate.Simulator(self.blueprint).look_up(requirement, self.composite)
        claim = self.claims.get(_triple(requirement.identity))
        if not (claim and (api := self.blueprint.api_of(claim))):
            return found
        own_id = simulate.external_name(claim) or placeholder_id(_triple(requirement.identity))
        return [claim | {"status": simulate.Placeholders().status_of(self.blueprint, api, own_id)}]


def identity_of(api: Api, obj: Json) -> Identity:
    return _triple(api.identity(obj))


def describe(identity: Identity) -> str:
    return str(_identity(identity))


def placeholder_id(identity: Identity) -> str:
    return simulate.Placeholders().id_of(_identity(identity))


def admit_documents(
    blueprint: Blueprint, documents: Iterable[Document], report: Report
) -> Admitted:
    admitted = current.admit_objects(blueprint, documents, report)
    claims = (Claim(each.document, each.api, each.obj) for each in admitted.claims.values())
    refused: Any = set(map(_triple, admitted.refused))
    return Admitted({each.identity: each for each in claims}, refused, admitted.unchecked)


def compose_claims(
    blueprint: Blueprint,
    admitted: Any,
    values: Json,
    report: Report,
    *,
    dangling: Severity,
    shortcut: bool = False,
) -> dict[Identity, Rendered]:
    groups = {api.group for api in blueprint.apis}
    refused = {_identity(each, group) for each in admitted.refused for group in groups}
    admitted = Admitted(_by_identity(admitted.claims), refused)
    found = simulate.check_claims(
        blueprint, admitted, values, report, dangling=dangling, shortcut=shortcut
    )
    return {_triple(key): each.rendered for key, each in found.items()}


def check_files(
    workspace: Workspace, blueprint: Blueprint, paths: Any, report: Report, *, strict: bool = False
) -> tuple[list[Document], Admitted, dict[Identity, Rendered]]:
    documents = current.read_files(workspace, paths, report)
    admitted = admit_documents(blueprint, documents, report)
    values = blueprint.values_with_everything
    composed = compose_claims(blueprint, admitted, values, report, dangling="warning")
    severity: Severity = "error" if strict else "warning"
    report.findings += current.unchecked_findings(admitted.unchecked, severity)
    return documents, admitted, composed


def obliging_provider(composite: Json, resource: Json, before: Json | None) -> Json:
    return _fake_provider(composite).observe(resource, before)


def live_through(
    api: Api,
    composite: Json,
    values: Json,
    lookup: Lookup,
    observed: Mapping[str, Json] | None = None,
    provider: Provider = obliging_provider,
    *,
    shortcut: bool = False,
) -> Iterator[tuple[Rendered, dict[str, Json]]]:
    standing, fake = dict(observed or {}), _fake_provider(composite)
    way = Shortcut() if shortcut else None
    for _ in range(MAX_STEPS):
        rendered = simulate.reconcile(api, composite, values, lookup, standing, shortcut=way)
        composite, before = rendered.composite, standing
        for key in before.keys() - rendered.resources.keys():
            fake.delete(before[key])
        is_fake = provider is obliging_provider
        observe = fake.observe if is_fake else functools.partial(provider, composite)
        standing = {key: observe(it, before.get(key)) for key, it in rendered.resources.items()}
        yield rendered, standing
        if standing == before:
            return
    raise simulate.CompositionError(NEVER_STABLE)


@functools.cache
def _tables() -> dict[tuple[str, str], current.Table]:
    return load_tables(Workspace(installed_source(KINDS)))


def _fake_provider(composite: Json) -> simulate.Provider:
    labels, claim = composite["metadata"]["labels"], composite["spec"].get("claimRef", composite)
    name = labels.get(CLAIM_NAME_LABEL, labels[COMPOSITE_LABEL])
    owner = (claim["kind"], claim.get("namespace"), name)
    return simulate.FakeProvider(_tables(), _identity(owner), first_id=placeholder_id(owner))


def _triple(identity: manifests.Identity) -> Identity:
    return identity.kind, identity.namespace or None, identity.name


def _identity(triple: Identity, group: str = "") -> manifests.Identity:
    return manifests.Identity(group, triple[0], triple[1] or "", triple[2])


def _by_identity(claims: Mapping[Any, current.Claim]) -> dict[manifests.Identity, current.Claim]:
    fresh = (current.Claim(each.document, each.api, each.obj) for each in claims.values())
    return {each.identity: each for each in fresh}
