"""The labels and annotations through which VSHN's service broker finds services and plans."""

import json
from collections.abc import Iterable

from bp_crossplane.blueprint.model import Api
from bp_crossplane.catalog import PREFIX, broker_fields
from bp_crossplane.manifests import Json

FAMILY = "offerings"
# What the broker copies from a plan to an instance, beside the cluster, which is set only once.
INSTANCE_LABELS = tuple(PREFIX + name for name in ("id", "name", "plan", "sla"))


def to_labels(fields: Json) -> dict[str, str]:
    """Write the fields that are set, with booleans as text."""
    return {
        PREFIX + name: json.dumps(value) if isinstance(value, bool) else value
        for name, value in fields.items()
        if value is not None
    }


def to_annotations(definition: Json) -> dict[str, str]:
    """Write what a service or a plan says of itself."""
    described = {PREFIX + "description": definition.get("description", "")}
    return described | {
        PREFIX + name: json.dumps(definition[name], ensure_ascii=False)
        for name in ("metadata", "tags")
        if name in definition
    }


def plan_clusters(apis: Iterable[Api]) -> list[str]:
    """Name every cluster that a plan installs to."""
    plans = (
        broker_fields(composition.data)
        for api in apis
        if api.family == FAMILY
        for composition in api.compositions.values()
    )
    return sorted({plan["cluster"] for plan in plans if "cluster" in plan})
