"""Nothing has two owners: an object is Flux's, from Git, or Crossplane's, from a Composition."""

import re
from collections.abc import Iterator

from bp_crossplane.blueprint import Blueprint
from bp_crossplane.fleet.resourceset import INPUTS
from bp_crossplane.fleet.rules.scope import ClaimScope, Scope
from bp_crossplane.manifests import (
    Document,
    Finding,
    Identity,
    Json,
    field,
    group_of,
    is_a,
    name_of,
    text_at,
)
from bp_crossplane.simulate import RESOURCE_KEY

_PACKAGES = "pkg.crossplane.io"
_DELIVERY_API = re.compile(
    r"(?<![\w.])(?:\w+\.)*(?:fluxcd\.io|fluxcd\.controlplane\.io|cluster\.x-k8s\.io)/v[0-9]\w*"
)
_KEEP_IN_GIT = "Flux's and Cluster API's objects belong in Git, so move it there"


def git_holds_nothing_composed(scope: Scope) -> Iterator[Finding]:
    makers = {
        Identity.of(resource, namespaced=True): outcome.claim
        for outcome in scope.outcomes
        for resource in outcome.resources.values()
        if "forProvider" not in resource.get("spec", ())
    }
    for document in scope.documents:
        data = document.data
        if scope.blueprint.api_of(data):
            is_composed = bool(field(data, "spec", "claimRef"))
        elif makers and (maker := makers.get(Identity.of(data, namespaced=True))):
            message = f"{Identity.of(data)} is also composed by {maker}; remove one of the two"
            yield document.finding(("metadata", "name"), "ownership", message)
            continue
        else:
            is_composed = _is_composed(scope.blueprint, data)
        if is_composed:
            message = f"{Identity.of(data)} is Crossplane's to compose; commit a claim instead"
            yield document.finding(("kind",), "ownership", message)
        elif is_a(data, "apiextensions.crossplane.io", "Composition"):
            yield from _delivery_apis_in(document)


def providers_are_fixed(scope: Scope) -> Iterator[Finding]:
    pins = scope.blueprint.packages
    fixed = f"the providers are fixed to {', '.join(pins['providers'])}"
    for document in scope.documents + scope.sovereign.bundled:
        data = document.data
        if data["kind"] not in ("Provider", "Configuration", "Function"):
            continue
        package = text_at(data, "spec", "package")
        names = {name_of(data), re.split(r"[:@]", package.rpartition("/")[2])[0]}
        if group_of(data) != _PACKAGES:
            continue
        if names & {*pins["providers"], *pins["functions"]}:
            fix = "remove it, and use the chart's values to switch on its family or name a mirror"
            message = f"the chart installs {Identity.of(data)}; {fix}"
            yield document.finding(("spec", "package"), "provider", message)
        elif data["kind"] != "Function":
            message = f"{Identity.of(data)} would add a provider, but {fixed}; remove it"
            yield document.finding(("spec", "package"), "provider", message)
    provider = scope.sovereign.input_provider
    for key in ("provider", "configuration"):
        path = ("crossplaneValues", key, "packages")
        if provider and field(scope.sovereign.inputs, *path):
            message = f"this would add a provider, but {fixed}; remove it"
            yield provider.finding((*INPUTS, *path), "provider", message)


def claims_compose_no_delivery_api(scope: ClaimScope) -> Iterator[Finding]:
    for outcome in scope.outcomes:
        for resource in outcome.resources.values():
            if _DELIVERY_API.fullmatch(text_at(resource, "apiVersion")):
                claim = outcome.claim
                message = f"{claim} composes a {resource.get('kind')}; {_KEEP_IN_GIT}"
                yield claim.document.finding((), "ownership", message)


def compositions_name_no_delivery_api(blueprint: Blueprint) -> Iterator[Finding]:
    """Find such objects in a Composition's text, for the Compositions that no claim uses."""
    for api in blueprint.apis:
        for composition in api.compositions.values():
            yield from _delivery_apis_in(composition)


def _delivery_apis_in(composition: Document) -> Iterator[Finding]:
    text = repr(composition.data.get("spec"))
    is_suspect = "fluxcd." in text or "x-k8s.io" in text
    for api_version in sorted(set(_DELIVERY_API.findall(text))) if is_suspect else ():
        message = f"{Identity.of(composition.data)} composes {api_version}; {_KEEP_IN_GIT}"
        yield composition.finding(("spec",), "ownership", message)


def _is_composed(blueprint: Blueprint, obj: Json) -> bool:
    if field(obj, "metadata", "annotations", RESOURCE_KEY):
        return True
    if field(obj, "metadata", "labels", "crossplane.io/composite"):
        return True
    if not field(obj, "spec", "forProvider"):
        return False
    # A provider's namespaced kinds are the same resources under another group.
    wanted = (group_of(obj).replace(".m.", "."), obj["kind"])
    tables = blueprint.tables.values()
    return any((it.group, it.kind) == wanted and not it.allowed_in_git for it in tables)
