"""Flux's objects as its controllers would leave them, which cannot run here.

Reasons and messages follow the source of Flux Operator 0.58.1, source- and kustomize-controller
1.8.5, helm-controller 1.5.5 and, for packages, Crossplane 2.3.4. Each fault comes with its echoes.
"""

import copy

COMMIT = "5f2c1ab" + "0" * 33
NEXT_COMMIT = "9d41e07" + "0" * 33
DIGEST = "sha256:" + "ab" * 32
GIT, SYNC = ("GitRepository", "flux-system"), ("Kustomization", "flux-system")
BUNDLE, CHART = ("ResourceSet", "bp-crossplane"), ("OCIRepository", "bp-crossplane")
CORE, APIS = ("HelmRelease", "crossplane"), ("HelmRelease", "bp-crossplane-apis")
CONFIGS, CLAIMS = (
    ("HelmRelease", "bp-crossplane-configs"),
    ("Kustomization", "bp-crossplane-claims"),
)

GIT_REFUSES = {
    GIT: (
        "GitOperationFailed",
        "failed to checkout and determine revision: authentication required",
    ),
    SYNC: ("ArtifactFailed", "Source artifact not found, retrying in 30s"),
    CLAIMS: ("ArtifactFailed", "Source artifact not found, retrying in 30s"),
}
_UNSIGNED = (
    "failed to verify the signature using provider 'cosign keyless': no matching signatures were "
    f"found for 'ghcr.io/example/bp-crossplane@{DIGEST}'"
)


def timeout_of(*objects):
    named = ", ".join(f"{each} status: 'InProgress'" for each in objects)
    return f"timeout waiting for: [{named}]"


def step_fails(step, *objects):
    message = f'reconciliation failed: step "{step}" health check failed: {timeout_of(*objects)}'
    return {BUNDLE: ("ReconciliationFailed", message)}


def claims_fail(*claims):
    named = ("{kind}/{metadata[namespace]}/{metadata[name]}".format(**each) for each in claims)
    message = f"health check failed after 10m0.01s: {timeout_of(*named)}"
    own = {CLAIMS: ("HealthCheckFailed", message)}
    return own | step_fails("claims", "Kustomization/flux-system/bp-crossplane-claims")


def claims_refused(message):
    own = {CLAIMS: ("ReconciliationFailed", message)}
    return own | step_fails("claims", "Kustomization/flux-system/bp-crossplane-claims")


_APIS_FAIL = {
    CONFIGS: ("DependencyNotReady", "dependency 'flux-system/bp-crossplane-apis' is not ready")
} | step_fails("apis", "HelmRelease/flux-system/bp-crossplane-apis")
BAD_SIGNATURE = _APIS_FAIL | {
    CHART: ("VerificationError", _UNSIGNED),
    APIS: (
        "SourceNotReady",
        f"OCIRepository 'flux-system/bp-crossplane' is not ready: {_UNSIGNED}",
    ),
}


def package_fails(package):
    message = (
        "Helm upgrade failed for release crossplane-system/bp-crossplane-apis with chart "
        f"bp-crossplane@0.1.0+abababababab: {timeout_of(package)}"
    )
    return _APIS_FAIL | {APIS: ("UpgradeFailed", message)}


def said(name, status="True", reason="Succeeded", message="", **more):
    """A condition."""
    words = {"type": name, "status": status, "reason": reason, "message": message}
    return words | {"lastTransitionTime": "2026-01-01T00:00:00Z"} | more


def package_status(kind, *, healthy=True):
    message = (
        'Package runtime health is "False" with message: post establish runtime hook failed for '
        f"package: {kind.lower()} package deployment is unavailable with message: Deployment does "
        "not have minimum availability."
    )
    health = (
        said("Healthy", reason="HealthyPackageRevision")
        if healthy
        else said("Healthy", "False", "UnhealthyPackageRevision", message)
    )
    return {"conditions": [said("Installed", reason="ActivePackageRevision"), health]}


def flux_objects(sovereign, faults=None):
    """Every Flux object of a loaded sovereign, by kind and name. With no fault it is Ready."""
    sync = next(iter(sovereign.appliers.values()))
    documents = [sync.source, sync.document, *(it.document for it in sovereign.delivered.values())]
    objects = {}
    for document in documents:
        if "fluxcd" in document.data["apiVersion"]:
            obj = copy.deepcopy(document.data)
            key = obj["kind"], obj["metadata"]["name"]
            fault = (faults or {}).get(key)
            ready = said("Ready", "False", *fault) if fault else said("Ready")
            objects[key] = obj | {"status": {"conditions": [ready]} | _progress(obj["kind"])}
    return objects


def _progress(kind):
    revision = f"refs/heads/main@sha1:{COMMIT}"
    return {
        "GitRepository": {"artifact": {"revision": revision}},
        "Kustomization": {"lastAppliedRevision": revision, "lastAttemptedRevision": revision},
        "HelmRelease": {"history": [{"chartVersion": "0.1.0+abababababab", "status": "deployed"}]},
    }.get(kind, {})


def plural_of(kind):
    return kind.lower()[:-1] + "ies" if kind.endswith("ry") else kind.lower() + "s"


def open_crd(obj):
    """A CRD that takes any object of this kind."""
    (group, version), plural = obj["apiVersion"].split("/"), plural_of(obj["kind"])
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = {"name": version, "served": True, "storage": True, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": obj["kind"], "plural": plural},
            "versions": [served | {"schema": {"openAPIV3Schema": schema}}],
        },
    }
