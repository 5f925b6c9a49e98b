"""A claim needs a cluster that is ready for it."""

import re
from collections import Counter
from collections.abc import Iterator

from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.fleet.health_checks import CLAIM_IS_READY, checked_kind, group_and_kind
from bp_crossplane.fleet.resourceset import INPUTS
from bp_crossplane.fleet.rules.scope import ClaimScope, Scope
from bp_crossplane.manifests import (
    Finding,
    Identity,
    did_you_mean,
    field,
    is_a,
    mappings_at,
    name_of,
    text_at,
)

_ALWAYS_THERE = {"default", "kube-system", "kube-public", "kube-node-lease", "flux-system"}
_LONGEST_LABEL = 63
_LIKE_EXTERNAL_NAME = re.compile(r"external.?name$|^crossplane.io/external.?id$", re.IGNORECASE)
_PRUNE = "kustomize.toolkit.fluxcd.io/prune"


def claims_are_applied_last(scope: Scope) -> Iterator[Finding]:
    if scope.sovereign.plane != "crossplane":
        return
    for document in scope.sovereign.objects:
        if scope.blueprint.api_of(document.data):
            message = (
                "Flux would apply this claim before its kind exists, and delete it with the "
                "bundle; list it only in infrastructure/kustomization.yaml"
            )
            yield document.finding(("kind",), "claim-placement", message)


def external_names_are_spelt_right(scope: ClaimScope) -> Iterator[Finding]:
    """No schema knows annotations, and a claim without this one asks for a new resource."""
    for claim in scope.claims():
        metadata = claim.obj["metadata"]
        adopts = scope.blueprint.family_of(claim.api).external_names
        if not adopts or EXTERNAL_NAME in metadata.get("annotations", ()):
            continue
        for place in ("annotations", "labels"):
            for key in filter(_LIKE_EXTERNAL_NAME.search, metadata.get(place, ())):
                message = (
                    f"{key} in {place} adopts nothing, so {claim} asks for a new resource; "
                    f"write {EXTERNAL_NAME} in annotations"
                )
                path = ("metadata", place, key)
                yield claim.document.finding(path, "external-name", message, "warning")


def provider_configs_fit_a_label(scope: ClaimScope) -> Iterator[Finding]:
    """A provider writes the name in a label of its ProviderConfigUsage before it connects."""
    for outcome in scope.composed.values():
        resources = (
            each for part in outcome.tree() if part.steps for each in part.resources.values()
        )
        names = (text_at(each, "spec", "providerConfigRef", "name") for each in resources)
        if len(name := max(names, key=len, default="")) > _LONGEST_LABEL:
            message = (
                f"a provider cannot use the ProviderConfig {name}, whose name has over "
                f"{_LONGEST_LABEL} characters; give it a shorter one"
            )
            path = ("spec", "providerConfigRef", "name")
            yield outcome.claim.document.finding(path, "provider-config", message)


def families_are_on(scope: Scope) -> Iterator[Finding]:
    if scope.values is None or scope.sovereign.input_provider is None:
        return
    for claim in scope.claims():
        api = claim.api
        if not api.is_enabled(scope.values):
            switches = dict.fromkeys(("enabled", api.switch or "enabled"))
            off = [each for each in switches if not field(scope.values, api.family, each)]
            wanted = " and ".join(f"values.{api.family}.{each}" for each in off)
            message = (
                f"this sovereign does not install the kind {claim.obj['kind']}; set {wanted} to "
                f"true in {scope.sovereign.input_provider.file}"
            )
            yield claim.document.finding(("kind",), "family", message)


def namespaces_exist(scope: Scope) -> Iterator[Finding]:
    if scope.sovereign.plane != "crossplane" or not scope.is_fully_loaded:
        return
    documents = scope.documents + scope.sovereign.bundled
    made = {name_of(each.data) for each in documents if is_a(each.data, "", "Namespace")}
    used = set()
    for claim in scope.claims():
        namespace = claim.obj["metadata"].get("namespace")
        used.add(namespace)
        if not claim.identity.namespace or namespace in made or namespace in _ALWAYS_THERE:
            continue
        message = (
            f"{claim.obj['kind']} {claim.identity.name} needs metadata.namespace for Flux; add it"
        )
        if namespace:
            fix = did_you_mean(namespace, made, "add a Namespace to infrastructure/")
            message = f"nothing creates the namespace {namespace}; {fix}"
        yield claim.document.finding(("metadata", "namespace"), "namespace", message)
    # The bundle protects the Namespaces that it applies, but not those beside it.
    for document in scope.sovereign.objects + scope.sovereign.elsewhere:
        data = document.data
        if is_a(data, "", "Namespace") and name_of(data) in used:
            marks = (text_at(data, "metadata", each, _PRUNE) for each in ("annotations", "labels"))
            if "disabled" not in marks:
                message = (
                    "pruning this Namespace would delete its claims; move it to infrastructure/, "
                    f"or annotate it with {_PRUNE}: disabled"
                )
                yield document.finding(("metadata", "name"), "removal", message)


def kinds_have_health_checks(scope: Scope) -> Iterator[Finding]:
    step, provider = scope.sovereign.claims_step, scope.sovereign.input_provider
    if step is None or provider is None:
        return
    checked = set(map(group_and_kind, mappings_at(step.data, "spec", "healthCheckExprs")))
    applied = {Identity.of(each.data) for each in scope.sovereign.infrastructure}
    for document in [*(it.document for it in scope.admitted.claims.values()), *scope.plain_claims]:
        data = document.data
        if group_and_kind(data) in checked or Identity.of(data) not in applied:
            continue
        checked.add(group_and_kind(data))
        api, kind = scope.blueprint.api_of(data), data["kind"]
        fix = "run `bp init --update`, which adds each kind that no input healthChecks lists"
        if api is None or kind != checked_kind(api):
            expression = " ".join(CLAIM_IS_READY.split())
            entry = f'apiVersion: {data["apiVersion"]}, kind: {kind}, current: "{expression}"'
            fix = f"add to healthChecks in {provider.file}: {{{entry}}}"
        message = f"Flux would count a {kind} as healthy before it is; {fix}"
        yield document.finding(("kind",), "health-check", message, "warning")


def no_kind_is_checked_twice(scope: Scope) -> Iterator[Finding]:
    step, provider = scope.sovereign.claims_step, scope.sovereign.input_provider
    own = mappings_at(scope.sovereign.inputs, "healthChecks")
    if step is None or provider is None or not own:
        return
    counts = Counter(map(group_and_kind, mappings_at(step.data, "spec", "healthCheckExprs")))
    for index, (group, kind) in enumerate(map(group_and_kind, own)):
        if counts[group, kind] > 1:
            message = f"Flux refuses a second health check of {kind}; remove this one"
            yield provider.finding((*INPUTS, "healthChecks", index), "health-check", message)
