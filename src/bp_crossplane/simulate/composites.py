"""The composite that Crossplane makes of a claim.

Imitates the claim controller of Crossplane 2.3. Known differences: the name's suffix and the UID
come from the claim's identity instead of chance, and no CompositionRevision is chosen.
"""

import uuid

from bp_crossplane.blueprint.model import Api
from bp_crossplane.manifests import Json

COMPOSITE_LABEL = "crossplane.io/composite"
CLAIM_NAME_LABEL = "crossplane.io/claim-name"
CLAIM_NAMESPACE_LABEL = "crossplane.io/claim-namespace"
_CLAIM_ONLY = ("resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef")


def composite_for(api: Api, obj: Json) -> Json:
    """Return the composite of an admitted claim; a composite only gains what the cluster adds."""
    _, kind, namespace, name = api.identity(obj)
    uid = str(uuid.uuid5(uuid.NAMESPACE_URL, repr((kind, namespace or None, name))))
    metadata, spec = obj["metadata"], obj["spec"]
    if not namespace:
        labels = {COMPOSITE_LABEL: name} | metadata.get("labels", {})
        return obj | {"metadata": {"name": name, "uid": uid} | metadata | {"labels": labels}}

    own_name = spec.get("resourceRef", {}).get("name") or f"{name[:57]}-{uid[:5]}"
    ours = {COMPOSITE_LABEL: own_name, CLAIM_NAME_LABEL: name, CLAIM_NAMESPACE_LABEL: namespace}
    own: Json = {"name": own_name, "uid": uid, "labels": _passed_on(metadata, "labels") | ours}
    if annotations := _passed_on(metadata, "annotations"):
        own["annotations"] = annotations
    claim_ref = {
        "apiVersion": obj["apiVersion"],
        "kind": kind,
        "namespace": namespace,
        "name": name,
    }
    return {
        "apiVersion": obj["apiVersion"],
        "kind": api.composite_kind,
        "metadata": own,
        "spec": {field: value for field, value in spec.items() if field not in _CLAIM_ONLY}
        | {"claimRef": claim_ref},
    }


def composition_for(api: Api, composite: Json) -> Json | None:
    """Choose the Composition: by name, else by labels, else the XRD's default or the only one."""
    spec = composite["spec"]
    candidates = {name: document.data for name, document in api.compositions.items()}
    if "compositionRef" in spec:
        return candidates.get(spec["compositionRef"]["name"])
    default = api.xrd.data["spec"].get("defaultCompositionRef")
    if default and "compositionSelector" not in spec:
        return candidates.get(default["name"])
    wanted = spec.get("compositionSelector", {}).get("matchLabels", {}).items()
    matching = [
        each for each in candidates.values() if wanted <= each["metadata"].get("labels", {}).items()
    ]
    # Among several, Crossplane picks at random.
    return matching[0] if len(matching) == 1 else None


def _passed_on(metadata: Json, field: str) -> dict[str, str]:
    return {
        key: value
        for key, value in metadata.get(field, {}).items()
        if not key.partition("/")[0].endswith(("kubernetes.io", "k8s.io"))
    }
