"""A file of offerings as one JSON Schema for editors, joined from the shapes that bp checks."""

from typing import Any

from bp_crossplane.blueprint.offerings.definitions import ROOTS
from bp_crossplane.blueprint.offerings.language import load_language, offering_script
from bp_crossplane.blueprint.offerings.patch_checks import patch_shapes, transform_shapes
from bp_crossplane.blueprint.offerings.shapes import CONNECTION_DETAIL, PLAN, SERVICE, Shape
from bp_crossplane.manifests import Json
from bp_crossplane.workspace import Workspace

# The fields that a shape leaves open, and the definition of what each of their entries is.
_ENTRIES = {
    "plans": ("additionalProperties", "plan"),
    "patches": ("items", "patch"),
    "transforms": ("items", "transform"),
    "connectionDetails": ("items", "connectionDetail"),
}


def file_schema(workspace: Workspace) -> Json:
    language = load_language(offering_script(workspace))
    definitions = {
        "service": SERVICE.json_schema(),
        "plan": PLAN.json_schema(),
        "patch": _by_type(patch_shapes(language), default=next(iter(language.PATCH_TYPES))),
        "transform": _by_type(transform_shapes(language)) | {"required": ["type"]},
        "connectionDetail": CONNECTION_DETAIL.json_schema(),
    }
    schema: Json = {"title": "Offerings", "definitions": _joined(definitions)}
    for root in ROOTS:
        node = schema
        for key in root:
            node = node.setdefault("properties", {}).setdefault(key, {})
        node["additionalProperties"] = {"$ref": "#/definitions/service"}
    return schema


def _by_type(shapes: dict[str, Shape], default: str | None = None) -> Json:
    cases = [
        {
            "if": {
                "properties": {"type": {"const": name}},
                "required": ["type"] * (name != default),
            },
            "then": shape.json_schema(),
        }
        for name, shape in shapes.items()
    ]
    return {"type": "object", "properties": {"type": {"enum": list(shapes)}}, "allOf": cases}


def _joined(schema: Any) -> Any:
    """Copy a schema, with each open field led to its definition."""
    if isinstance(schema, list):
        return list(map(_joined, schema))
    if not isinstance(schema, dict):
        return schema
    joined = {keyword: _joined(value) for keyword, value in schema.items()}
    for name, field in joined.get("properties", {}).items():
        if name in _ENTRIES:
            keyword, definition = _ENTRIES[name]
            field[keyword] = {"$ref": f"#/definitions/{definition}"}
        # An optional field may be left empty, as a plan does to take away what its base has.
        if name not in joined.get("required", ()) and field.get("type") in ("array", "object"):
            field["type"] = [field["type"], "null"]
    return joined
