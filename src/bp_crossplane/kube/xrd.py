"""The CRDs that Crossplane derives from an XRD.

Imitates crossplane-runtime's pkg/xcrd as in Crossplane 2.3.4. Known differences: the CRDs have no
owner reference, and the XRD's own defaults (scope, policies) are applied here, not by a server.
"""

import pickle
from typing import Any

from bp_crossplane.errors import InputError
from bp_crossplane.kube.schema import PRESERVE
from bp_crossplane.manifests import Json

_MAX_NAME = 63
_RULES = "x-kubernetes-validations"
_KEPT = ("description", "required", "oneOf", _RULES)
_TEXT = {"type": "string"}
_TIME = {"type": "string", "format": "date-time"}


def derive_crds(xrd: Json) -> list[Json]:
    """The composite's CRD, then the claim's if the XRD offers one."""
    try:
        spec = xrd["spec"]
        is_v1 = xrd["apiVersion"].endswith("/v1")
        scope = spec.get("scope", "LegacyCluster" if is_v1 else "Namespaced")
        crds = [_crd(xrd, "composite", scope)]
        if "claimNames" in spec:
            crds.append(_crd(xrd, "claim", scope))
    except KeyError as error:
        raise InputError(f"the XRD has no {error.args[0]}; add it") from error
    except (TypeError, AttributeError) as error:
        raise InputError(
            "a field of the XRD has the wrong type; check it against its CRD"
        ) from error
    copies: list[Json] = pickle.loads(pickle.dumps(crds))  # ten times as quick as deepcopy
    return copies


def _crd(xrd: Json, category: str, scope: str) -> Json:
    spec, is_claim = xrd["spec"], category == "claim"
    names = spec["claimNames" if is_claim else "names"]
    extra = spec.get("metadata", {})
    metadata = {
        "name": f"{names['plural']}.{spec['group']}",
        "labels": xrd.get("metadata", {}).get("labels", {}) | extra.get("labels", {}),
        "annotations": extra.get("annotations"),
    }
    machinery = _claim_fields(spec) if is_claim else _composite_fields(spec, scope)
    columns = _columns(scope, is_claim=is_claim)
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {key: value for key, value in metadata.items() if value},
        "spec": {
            "group": spec["group"],
            "names": names | {"categories": [*names.get("categories", ()), category]},
            "scope": "Namespaced" if is_claim or scope == "Namespaced" else "Cluster",
            "versions": [
                {
                    "name": version["name"],
                    "served": version["served"],
                    "storage": version["referenceable"],
                    **_pick(version, "deprecated", "deprecationWarning"),
                    "additionalPrinterColumns": version.get("additionalPrinterColumns", [])
                    + columns,
                    "schema": {"openAPIV3Schema": _schema(version, machinery, scope)},
                    "subresources": {"status": {}}
                    | _pick(version.get("subresources", {}), "scale"),
                }
                for version in spec["versions"]
            ],
            **_pick(spec, "conversion"),
        },
    }


def _schema(version: Json, machinery: Json, scope: str) -> Json:
    root = version["schema"]["openAPIV3Schema"]
    spec, status, metadata = (
        root.get("properties", {}).get(name, {}) for name in ("spec", "status", "metadata")
    )
    max_name = metadata.get("properties", {}).get("name", {}).get("maxLength", _MAX_NAME)
    properties = {
        "apiVersion": _TEXT,
        "kind": _TEXT,
        "metadata": _object(name=_TEXT | {"maxLength": min(max_name, _MAX_NAME)}),
        "spec": _object(**spec.get("properties", {}) | machinery) | _pick(spec, *_KEPT, PRESERVE),
        "status": _object(**status.get("properties", {}) | _status_fields(scope))
        | _pick(status, *_KEPT),
    }
    return _object(**properties) | {"required": ["spec"]} | _pick(root, "description", _RULES)


def _selection_fields() -> Json:
    labels = _object(matchLabels={"type": "object", "additionalProperties": _TEXT})
    selector = labels | {"required": ["matchLabels"]}
    return {
        "compositionRef": _reference("name"),
        "compositionSelector": selector,
        "compositionRevisionRef": _reference("name"),
        "compositionRevisionSelector": selector,
        "compositionUpdatePolicy": _TEXT | {"enum": ["Automatic", "Manual"]},
    }


def _claim_fields(spec: Json) -> Json:
    default = spec.get("defaultCompositeDeletePolicy", "Background")
    return _selection_fields() | {
        "compositeDeletePolicy": _TEXT | {"enum": ["Background", "Foreground"], "default": default},
        "resourceRef": _reference("apiVersion", "kind", "name"),
        "writeConnectionSecretToRef": _reference("name"),
    }


def _composite_fields(spec: Json, scope: str) -> Json:
    fields = _selection_fields()
    policy = spec.get("defaultCompositionUpdatePolicy", "Automatic")
    fields["compositionUpdatePolicy"]["default"] = policy
    place = ("name",) if scope == "Namespaced" else ("name", "namespace")
    composed = _reference("apiVersion", "kind", *place) | {"required": ["apiVersion", "kind"]}
    fields["resourceRefs"] = _list(composed, "atomic")
    if scope != "LegacyCluster":
        return {"crossplane": _object(**fields)}
    return fields | {
        "claimRef": _reference("apiVersion", "kind", "namespace", "name"),
        "writeConnectionSecretToRef": _reference("name", "namespace"),
    }


def _status_fields(scope: str) -> Json:
    condition = _reference("lastTransitionTime", "reason", "status", "type")
    condition["properties"] |= {
        "lastTransitionTime": _TIME,
        "message": _TEXT,
        "observedGeneration": {"type": "integer", "format": "int64"},
    }
    fields = {"conditions": _list(condition, "map") | {"x-kubernetes-list-map-keys": ["type"]}}
    if scope == "LegacyCluster":
        fields["connectionDetails"] = _object(lastPublishedTime=_TIME)
        fields["claimConditionTypes"] = _list(_TEXT, "set")
    return fields


def _columns(scope: str, *, is_claim: bool) -> list[Json]:
    def column(name: str, path: str, **extra: Any) -> Json:
        return {"name": name, "type": "string", "jsonPath": path} | extra

    machinery = ".spec" if scope == "LegacyCluster" else ".spec.crossplane"
    own = [
        column("COMPOSITION", f"{machinery}.compositionRef.name"),
        column("COMPOSITIONREVISION", f"{machinery}.compositionRevisionRef.name", priority=1),
    ]
    if is_claim:
        own = [column("CONNECTION-SECRET", ".spec.writeConnectionSecretToRef.name")]
    conditions = (
        column(name.upper(), f".status.conditions[?(@.type=='{name}')].status")
        for name in ("Synced", "Ready")
    )
    return [*conditions, *own, column("AGE", ".metadata.creationTimestamp", type="date")]


def _object(**properties: Any) -> Json:
    return {"type": "object", "properties": properties}


def _reference(*required: str) -> Json:
    return _object(**dict.fromkeys(required, _TEXT)) | {"required": list(required)}


def _list(items: Json, list_type: str) -> Json:
    return {"type": "array", "items": items, "x-kubernetes-list-type": list_type}


def _pick(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if key in source}
