"""A Secret's copy in another cluster. provider-kubernetes reads the values; this never does.

The provider applies by force and deletes by name. So an Object may at first only create. It may
update and delete once the Secret that it finds bears this delivery's label, and from then on it
states that Secret's UID, so the workload cluster refuses a write to a later Secret of that name.
"""

import hashlib

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import GROUP, Composite, Json, Observed, present, run
from shared.managed import (
    has_answered,
    is_absent,
    is_healthy,
    managed_resource,
    object_name,
    policies,
    provider_error,
)

OBJECT = ("kubernetes.crossplane.io/v1alpha2", "Object")
LABEL = f"{GROUP}/delivery"
KEY_PREFIX = "from-"


def label_of(xr: Composite, source: str) -> str:
    """Identify a delivery by names, so that a sovereign rebuilt from Git knows its own copies."""
    names = f"{xr.settings['cluster']['name']}/{xr.namespace}/{xr.name}/{source}"
    return hashlib.sha256(names.encode()).hexdigest()[:32]


def metadata_in(section: Json) -> Json:
    """Return the Secret's metadata from an Object's forProvider or atProvider."""
    return dict(section.get("manifest", {}).get("metadata", {}))


def found_by(observed: Observed | None) -> Json:
    """Return the metadata of the Secret that the provider last found at the target."""
    return metadata_in(observed.status.get("atProvider", {})) if observed else {}


def own_uid(observed: Observed | None, label: str) -> str | None:
    """Return the UID of the copy, while the Secret at the target is known to be it."""
    if observed is None:
        return None
    found, stated = found_by(observed), metadata_in(observed.spec["forProvider"]).get("uid")
    if stated:
        # The provider goes on reporting a Secret that is gone, and fails to create it by UID.
        is_ours = stated == found.get("uid") and "create failed" not in provider_error(observed)
    else:
        is_ours = has_answered(observed) and found.get("labels", {}).get(LABEL) == label
    return found.get("uid") if is_ours else None


def deliver(xr: Composite, source: str, *, may_write: bool = True) -> bool:
    """Ask for the Object that copies one source, and tell whether the copy is up to date."""
    key, label = KEY_PREFIX + source, label_of(xr, source)
    observed = xr.observed.get(key)
    uid = own_uid(observed, label) if may_write else None
    metadata = xr.parameters["target"] | present({"labels": {LABEL: label}, "uid": uid})
    resource = managed_resource(
        xr,
        key,
        OBJECT,
        {"manifest": {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}},
        policies(create=may_write, update=bool(uid), delete=bool(uid)),
        provider_config=xr.parameters["cluster"],
    )
    origin = {"apiVersion": "v1", "kind": "Secret", "namespace": xr.namespace, "name": source}
    resource["spec"]["references"] = [
        {"patchesFrom": origin | {"fieldPath": "data"}, "toFieldPath": "data"}
    ]
    is_settled = observed and metadata_in(observed.spec["forProvider"]).get("uid") == uid
    is_delivered = bool(uid and is_settled and is_healthy(observed))
    xr.add(key, resource, ready=is_delivered)
    return is_delivered


def explain(xr: Composite, source: str, target: str) -> None:
    """Say why the copy is not up to date."""
    observed, cluster = xr.observed.get(KEY_PREFIX + source), xr.parameters["cluster"]
    found, error = found_by(observed), provider_error(observed)
    if "cannot resolve resource references" in error:
        message = f"Secret {xr.namespace}/{source} is missing or empty, or cannot be read: {error}"
        xr.not_ready("WaitingForSecret", message)
    elif xr.status["source"] != source:
        xr.not_ready("Waiting", f"Waiting for the copy of {xr.status['source']} to be deleted.")
    elif found and found.get("labels", {}).get(LABEL) != label_of(xr, source):
        xr.not_ready(
            "TargetTaken",
            f"Secret {target} exists in {cluster} and this claim did not make it, so it is left "
            "alone. Delete it there, or replace this claim by one with another target.",
        )
    elif error:
        xr.not_ready("ProviderError", f"Secret {target} cannot be written to {cluster}: {error}")
    else:
        xr.not_ready("Waiting", f"Waiting for Secret {target} in {cluster}.")


def retire_earlier_source(xr: Composite, source: str) -> bool:
    """Retire the Object of an earlier source, and tell whether it is gone.

    Each source has an Object of its own, since the provider would leave its finalizer on a source
    that an Object stops naming. The old one cannot finish its deletion once there is a new copy.
    """
    earlier = xr.status["source"] = xr.itself.status.get("source", source)
    key = KEY_PREFIX + earlier
    if earlier != source:
        successor = xr.observed.get(KEY_PREFIX + source)
        if key in xr.observed and not (found_by(successor) or is_absent(successor)):
            deliver(xr, earlier)  # The copy stays until the new source could be read.
        if key in xr.observed or xr.fetch(*OBJECT, object_name(xr, key)):
            return False
    xr.status["source"] = source
    return True


def compose_delivery(xr: Composite) -> None:
    """Deliver the source."""
    if xr.namespace is None:
        message = "The source must be in a claim's own namespace. Create a SecretDelivery claim."
        xr.not_ready("InvalidWithoutClaim", message)
        return
    source = xr.parameters["secretName"]
    target = xr.status["target"] = "{namespace}/{name}".format(**xr.parameters["target"])
    if deliver(xr, source, may_write=retire_earlier_source(xr, source)):
        xr.summary = f"Secret {target} is in {xr.parameters['cluster']}."
    else:
        explain(xr, source, target)


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_delivery)
