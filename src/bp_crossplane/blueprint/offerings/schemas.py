"""The schema of an instance, and whether a field path fits a schema."""

import copy
from collections.abc import Iterable

from bp_crossplane.blueprint.offerings.shapes import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    OBJECT,
    PRESERVE,
    TEXT,
    Place,
    Shape,
    list_of,
    map_of,
    one_of,
    record,
)
from bp_crossplane.blueprint.values import advice
from bp_crossplane.kube import Kind
from bp_crossplane.manifests import FieldPath, Json, format_path

_RULES = "x-kubernetes-validations"
_INT_OR_STRING = "x-kubernetes-int-or-string"
OWN_STATUS = {
    "plan": TEXT | {"description": "The plan that the instance follows."},
    "cluster": TEXT | {"description": "The cluster that it runs on. No change of plan moves it."},
}
# Without a choice, Crossplane would pick a plan at random.
_CHOOSES_A_PLAN = {
    "rule": "has(self.compositionRef) || has(self.compositionSelector)",
    "message": "choose a plan: set spec.compositionRef.name to a UUID that `bp catalog` lists",
}
_KEEPS_ITS_PLAN = {
    "rule": "!has(oldSelf.compositionRef) || "
    "(has(self.compositionRef) && self.compositionRef.name == oldSelf.compositionRef.name)",
    "message": "this service is not updatable, so the plan cannot change; make a new instance",
}
_PARENT = "parent_reference"
_PARENT_SCHEMA = TEXT | {
    "description": "The ID of the instance that this one lives in.",
    "minLength": 1,
    "maxLength": 253,
    _RULES: [{"rule": "self == oldSelf", "message": "the parent cannot change"}],
}
_MAP_OF_TEXT = {"type": "object", "additionalProperties": TEXT}
_METADATA = OBJECT | {
    "properties": {"name": TEXT, "labels": _MAP_OF_TEXT, "annotations": _MAP_OF_TEXT}
}
_COUNTS = [f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")]
_RULE_TEXTS = ("rule", "message", "messageExpression", "reason", "fieldPath")
_NODE = Shape(
    "schema",
    record(
        type=one_of(("object", "array", "string", "integer", "number", "boolean")),
        properties=map_of(OBJECT),
        required=list_of(TEXT),
        enum=list_of(ANYTHING | {"nullable": True}),
        **dict.fromkeys(("items", "not", "externalDocs"), OBJECT),
        **dict.fromkeys(("allOf", "anyOf", "oneOf"), list_of(OBJECT)),
        **dict.fromkeys(("additionalProperties", "default", "example"), ANYTHING),
        **dict.fromkeys(("description", "title", "format", "pattern"), TEXT),
        **dict.fromkeys(("minimum", "maximum", "multipleOf"), {"type": "number"}),  # noqa: RUF024
        **dict.fromkeys(_COUNTS, INTEGER),
        **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum", "nullable"), BOOLEAN),
        **dict.fromkeys((PRESERVE, _INT_OR_STRING, "x-kubernetes-embedded-resource"), BOOLEAN),
        **{
            "x-kubernetes-list-type": one_of(("atomic", "set", "map")),
            "x-kubernetes-list-map-keys": list_of(TEXT),
            "x-kubernetes-map-type": one_of(("atomic", "granular")),
            _RULES: list_of(
                record("rule", optionalOldSelf=BOOLEAN, **dict.fromkeys(_RULE_TEXTS, TEXT))
            ),
        },
    ),
)


def checked_schema(written: object, place: Place, *, needs_type: bool = True) -> Json:
    """Return a declared schema without its empty keywords, after reporting what is wrong with it.

    An API server accepts any schema in an XRD, and Crossplane then fails to make the CRD.
    """
    known = len(place.findings)
    node: Json = _NODE.read(written, place) or {}
    if len(place.findings) > known:
        return node
    # Crossplane writes the types of the root, the spec and the status itself.
    path = place.path[place.path.index("openAPIV3Schema") + 1 :]
    needs_type = needs_type and not (len(path) <= 2 and {*path[:1]} <= {"properties"})
    if needs_type and not node.keys() & {"type", PRESERVE, _INT_OR_STRING}:
        place.report("schema", "this part of the schema has no type; add one")
    if node.get("type") == "array" and "items" not in node:
        place.report("schema", "this array has no items; add their schema")
    _check_children(node, place, needs_type=not {*path} & {"allOf", "anyOf", "oneOf", "not"})
    if "default" in node and len(place.findings) == known:
        holder = Kind("v1", "Default", namespaced=False, schema=record(default=node))
        sample = {"apiVersion": "v1", "kind": "Default", "default": node["default"]}
        for fault in holder.check_schema(sample):
            place.at(*fault.path).report("schema", fault.message)
    return node


def _check_children(node: Json, place: Place, *, needs_type: bool) -> None:
    for name, child in node.get("properties", {}).items():
        here = place.at("properties", name)
        node["properties"][name] = checked_schema(child, here, needs_type=needs_type)
    for keyword in ("items", "additionalProperties", "not"):
        if not isinstance(node.get(keyword, True), bool):
            typed = needs_type and keyword != "not"
            node[keyword] = checked_schema(node[keyword], place.at(keyword), needs_type=typed)
    for keyword in node.keys() & {"allOf", "anyOf", "oneOf"}:
        node[keyword] = [
            checked_schema(branch, place.at(keyword, index), needs_type=False)
            for index, branch in enumerate(node[keyword])
        ]


def instance_schema(
    declared: Json,
    reported: Iterable[str],
    *,
    has_choice: bool,
    is_updatable: bool,
    has_parent: bool = False,
) -> Json:
    """Complete a version's schema. `reported` names the status fields that patches write."""
    schema: Json = {"type": "object"} | copy.deepcopy(declared)
    spec, status = (
        schema.setdefault("properties", {}).setdefault(name, {}) for name in ("spec", "status")
    )
    spec["type"] = status["type"] = "object"
    parameters = spec.setdefault("properties", {}).setdefault("parameters", dict(OBJECT))
    if has_parent:
        parameters.pop("default", None)
        parameters["properties"] = parameters.get("properties", {}) | {_PARENT: _PARENT_SCHEMA}
        parameters["required"] = list(dict.fromkeys([*parameters.get("required", []), _PARENT]))
    # Leaving out `parameters` must not dodge what it requires, nor lose its defaults.
    if parameters.get("required") and "default" not in parameters:
        spec["required"] = list(dict.fromkeys([*spec.get("required", []), "parameters"]))
    elif not parameters.keys() & {_RULES, "minProperties", "anyOf", "oneOf", "allOf"} and any(
        "default" in field for field in parameters.get("properties", {}).values()
    ):
        parameters.setdefault("default", {})
    rules = [_CHOOSES_A_PLAN] if has_choice else []
    if rules := rules + ([] if is_updatable else [_KEEPS_ITS_PLAN]):
        spec[_RULES] = spec.get(_RULES, []) + rules
    status["properties"] = (
        dict.fromkeys(sorted(reported), ANYTHING) | status.get("properties", {}) | OWN_STATUS
    )
    return schema


def path_fault(schema: Json, path: FieldPath) -> str | None:
    """End a sentence about an object that cannot have this path. `*` stands for any item."""
    node = schema | {"properties": schema["properties"] | {"metadata": _METADATA}}
    for depth, step in enumerate(path):
        fields, other = node.get("properties", {}), node.get("additionalProperties")
        if node.get("type") == "array" and (isinstance(step, int) or step == "*"):
            node = node.get("items", ANYTHING)
        elif step in fields:
            node = fields[step]
        elif isinstance(other, dict) and isinstance(step, str):
            node = other
        elif node.get(PRESERVE) or other is True or (step == "*" and fields):
            return None
        else:
            fix = f"{format_path(path[:depth])} is of type {node.get('type')}, so mend the path"
            if fields:
                fix = advice(step, fields)
            return f"has no field {format_path(path[: depth + 1])}; {fix}"
    return None
