"""What a workload cluster answers in a simulation: the target is free, and gets a UID."""

from shared.core import Json
from shared.managed import ABSENCES


def answer(resource: Json, previous: Json) -> Json:
    """Return the status that provider-kubernetes stores for an Object."""
    if "Create" not in resource["spec"]["managementPolicies"]:
        absent = {"type": "Synced", "status": "False", "message": ABSENCES[0]}
        return {"atProvider": {}, "conditions": [absent]}
    manifest = resource["spec"]["forProvider"]["manifest"]
    metadata = manifest["metadata"] | {"uid": "given-by-the-cluster"}
    return {"atProvider": {"manifest": manifest | {"metadata": metadata}}}
