"""What a script tells the chart's deletion guard, which sees only the object that is deleted."""

from typing import Any

ALLOW_DELETE = "compose.openova.io/allow-delete"
# On a claim and its composite: whether deleting them would destroy anything.
DESTROYS = "DeletionDestroys"
HARMLESS = {("v1", "ConfigMap"), ("v1", "Secret")}
USAGES = "protection.crossplane.io/"


def is_allowed(obj: dict[str, Any]) -> bool:
    """Tell whether the guard is lifted for an object."""
    annotations = (obj.get("metadata") or {}).get("annotations") or {}
    return annotations.get(ALLOW_DELETE) == "true"


def guard_lifted(obj: dict[str, Any]) -> dict[str, Any]:
    """Return an object with the guard lifted. It has to be observed so before it is dropped."""
    metadata = obj.get("metadata") or {}
    annotations = (metadata.get("annotations") or {}) | {ALLOW_DELETE: "true"}
    return obj | {"metadata": metadata | {"annotations": annotations}}


def destroys(obj: dict[str, Any], observed: dict[str, Any]) -> bool:
    """Tell whether deleting a composed resource loses anything. What is not known does."""
    spec, api_version = obj.get("spec") or {}, obj.get("apiVersion", "")
    if (api_version, obj.get("kind")) in HARMLESS or api_version.startswith(USAGES):
        return False
    if "forProvider" in spec:
        policies = spec.get("managementPolicies", ["*"])
        return "Delete" in policies or ("*" in policies and spec.get("deletionPolicy") != "Orphan")
    # A composite says so itself.
    conditions = (observed.get("status") or {}).get("conditions") or []
    return not any(it.get("type") == DESTROYS and it.get("status") == "False" for it in conditions)
