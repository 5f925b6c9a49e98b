"""A delivery needs a cluster that the chart has a kubeconfig for."""

from collections.abc import Iterator

from bp_crossplane.fleet.rules import ClaimScope
from bp_crossplane.manifests import Finding, did_you_mean, field, text_at

_CLUSTER = ("spec", "parameters", "cluster")


def cluster_is_known(scope: ClaimScope) -> Iterator[Finding]:
    config = field(scope.values, "secretDelivery", "providerConfig")
    if not field(config, "create"):
        return
    known = field(config, "secretRefs") or {}
    for claim in scope.claims("SecretDelivery"):
        if (cluster := text_at(claim.obj, *_CLUSTER)) not in known:
            add = "add it to the value secretDelivery.providerConfig.secretRefs"
            message = f"the sovereign has no kubeconfig for the cluster {cluster}"
            fix = did_you_mean(cluster, known, add)
            yield claim.document.finding(_CLUSTER, "unknown-cluster", f"{message}; {fix}")


RULES = (cluster_is_known,)
