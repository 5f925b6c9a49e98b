"""The FluxInstance installs a Flux that can run the bundle, and Flux does no harm to claims."""

import re
from collections.abc import Iterator

from bp_crossplane.fleet.resourceset import INPUTS
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.manifests import Finding, Identity, Json, field, mappings_at, some, text_at

_GATE = "CancelHealthCheckOnNewRevision=true"
_GATE_PATCH = (
    '{target: {kind: Deployment, name: "(kustomize-controller|helm-controller)"}, patch: '
    f'"- {{op: add, path: /spec/template/spec/containers/0/args/-, '
    f'value: --feature-gates={_GATE}}}"}}'
)
_RECONCILERS = ("kustomize-controller", "helm-controller")


def controllers_are_there(scope: Scope) -> Iterator[Finding]:
    for instance in scope.flux_instances if scope.sovereign.input_provider else ():
        listed = field(instance.data, "spec", "components")
        if isinstance(listed, list) and listed:
            for missing in (it for it in ("source-controller", *_RECONCILERS) if it not in listed):
                message = f"the bundle needs {missing}; add it to spec.components"
                yield instance.finding(("spec", "components"), "flux", message)


def fixes_do_not_wait(scope: Scope) -> Iterator[Finding]:
    for instance in scope.flux_instances if scope.sovereign.input_provider else ():
        patches = mappings_at(instance.data, "spec", "kustomize", "patches")
        gates = [each for each in patches if _GATE in text_at(each, "patch")]
        if not all(any(_targets(each, name) for each in gates) for name in _RECONCILERS):
            message = (
                "a fix would wait up to ten minutes for the health check of the commit that it "
                f"mends; add to spec.kustomize.patches: {_GATE_PATCH}"
            )
            yield instance.finding(("spec", "kustomize", "patches"), "flux", message, "warning")


def lockdown_is_respected(scope: Scope) -> Iterator[Finding]:
    """Report what Flux refuses under `cluster.multitenant`."""
    sovereign, provider = scope.sovereign, scope.sovereign.input_provider
    if not any(field(each.data, "spec", "cluster", "multitenant") for each in scope.flux_instances):
        return
    under = f"under the multi-tenant lockdown of {sovereign.name}"
    for kustomization, path in sovereign.remotes:
        message = f"Flux fetches no remote resource {under}; commit a copy instead"
        yield kustomization.finding(path, "flux", message)
    for document in scope.sovereign.bundled:
        is_reconciled = document.data["kind"] in ("HelmRelease", "Kustomization")
        if is_reconciled and not text_at(document.data, "spec", "serviceAccountName"):
            message = (
                f"{Identity.of(document.data)} names no service account, so it has no rights under "
                "multi-tenant lockdown; run `bp init --update`"
            )
            yield document.finding(("spec",), "flux", message)
    if provider and text_at(sovereign.inputs, "source", "namespace") not in ("", "flux-system"):
        message = f"Flux reads no source of another namespace {under}; move it to flux-system"
        yield provider.finding((*INPUTS, "source", "namespace"), "flux", message)


def variables_are_set(scope: Scope) -> Iterator[Finding]:
    for found in scope.sovereign.delivered.values():
        if found.unset_variables and scope.blueprint.api_of(found.document.data):
            message = (
                f"nothing sets {some(found.unset_variables)}, so Flux puts nothing there in "
                f"{Identity.of(found.document.data)}; set it in postBuild, or write $$ for a $ "
                "that is to stay"
            )
            yield found.document.finding((), "substitution", message, "warning")


def claims_are_not_forced(scope: Scope) -> Iterator[Finding]:
    for found in scope.sovereign.delivered.values():
        if scope.blueprint.api_of(found.document.data) and found.is_forced:
            where = found.applier.identity if found.applier.forces else "its metadata"
            message = (
                f"Flux answers a refused edit by deleting {Identity.of(found.document.data)}, and "
                f"with it what it owns; remove force from {where}"
            )
            yield found.document.finding(("metadata",), "removal", message, "warning")


def _targets(patch: Json, deployment: str) -> bool:
    try:
        return bool(re.fullmatch(text_at(patch, "target", "name") or ".*", deployment))
    except re.error:
        return False
