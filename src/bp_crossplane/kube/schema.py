"""A structural schema, prepared for walking many objects."""

import functools
import json
from collections.abc import Iterator
from typing import Any

from bp_crossplane.kube.rules import Rule
from bp_crossplane.manifests import FieldPath, Json

PRESERVE = "x-kubernetes-preserve-unknown-fields"
COMBINATORS = ("allOf", "anyOf", "oneOf", "not")
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_CEL_FORMATS = ("date", "date-time", "duration", "byte")


def _texts(*names: str) -> Json:
    return {name: {"type": "string"} for name in names}


def _list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


_TEXT_MAP = {"type": "object", "additionalProperties": {"type": "string", "nullable": True}}
_OWNER = {
    "type": "object",
    "required": ["apiVersion", "kind", "name", "uid"],
    "properties": _texts("apiVersion", "kind", "name", "uid")
    | {"controller": {"type": "boolean"}, "blockOwnerDeletion": {"type": "boolean"}},
}
_METADATA_FIELDS: Json = {
    **_texts("name", "generateName", "namespace", "uid", "resourceVersion", "selfLink"),
    "labels": _TEXT_MAP,
    "annotations": _TEXT_MAP,
    "finalizers": _list_of({"type": "string"}),
    "ownerReferences": _list_of(_OWNER),
    "managedFields": _list_of({"type": "object", PRESERVE: True}),
    "generation": {"type": "integer"},
    "deletionGracePeriodSeconds": {"type": "integer"},
    "creationTimestamp": {"type": "string", "format": "date-time", "nullable": True},
    "deletionTimestamp": {"type": "string", "format": "date-time", "nullable": True},
}


def as_resource(schema: Json) -> Json:
    """Add the fields that every object has, whatever its CRD says."""
    own = schema.get("properties", {})
    narrowed = own.get("metadata", {}).get("properties", {})
    fields = {name: field | narrowed.get(name, {}) for name, field in _METADATA_FIELDS.items()}
    metadata = {"metadata": {"type": "object", "properties": fields}}
    return schema | {
        "type": "object",
        "properties": _texts("apiVersion", "kind") | own | metadata,
        "required": list(dict.fromkeys(("apiVersion", "kind", *schema.get("required", ())))),
    }


class Node:
    """One level of a schema. Children are prepared when first needed, as most never are."""

    def __init__(self, schema: Json, *, is_resource: bool = False, is_open: bool = False) -> None:
        self.is_resource = is_resource or bool(schema.get("x-kubernetes-embedded-resource"))
        self.schema = schema = as_resource(schema) if self.is_resource else schema
        self.types = _TYPES.get(schema.get("type", ""), ())
        if schema.get("x-kubernetes-int-or-string"):
            self.types = (int, str)
        self.is_open = is_open or bool(schema.get(PRESERVE))
        self.nullable = bool(schema.get("nullable"))
        self.default = schema.get("default")
        self.list_type: str = schema.get("x-kubernetes-list-type", "atomic")
        self.map_keys: list[str] = schema.get("x-kubernetes-list-map-keys", [])
        self.rules = [Rule(entry) for entry in schema.get("x-kubernetes-validations", ())]
        self.has_combinators = any(keyword in schema for keyword in COMBINATORS)
        # Values that passed here when they were new. A fleet repeats most of its values.
        self.passed: set[object] = set()

    @functools.cached_property
    def properties(self) -> dict[str, "Node"]:
        return {name: Node(field) for name, field in self.schema.get("properties", {}).items()}

    @functools.cached_property
    def defaults(self) -> list[tuple[str, "Node"]]:
        return [(name, node) for name, node in self.properties.items() if node.default is not None]

    @functools.cached_property
    def values(self) -> "Node | None":
        """The schema of a map's values."""
        extra = self.schema.get("additionalProperties")
        return Node({"nullable": True} if extra is True else extra) if extra else None

    @functools.cached_property
    def items(self) -> "Node":
        return Node(self.schema.get("items", {"nullable": True}), is_open=self.is_open)

    @functools.cached_property
    def branches(self) -> dict[str, list["Node"]]:
        """The subschemas of allOf, anyOf, oneOf and not."""
        found = {key: self.schema[key] for key in COMBINATORS if key in self.schema}
        return {
            key: [Node(branch) for branch in ([value] if key == "not" else value)]
            for key, value in found.items()
        }

    @functools.cached_property
    def is_retyped_in_cel(self) -> bool:
        """Whether CEL sees some value at or below this level as other than its JSON."""
        return (
            float in self.types
            or self.nullable
            or self.schema.get("format") in _CEL_FORMATS
            or any(child.is_retyped_in_cel for _, child in self.children())
        )

    def field(self, name: str) -> "Node | None":
        return self.properties.get(name) or self.values

    def identity(self, item: Any) -> str:
        """What makes an item of a set or map list the same item."""
        if self.list_type == "map" and isinstance(item, dict):
            item = [item.get(key) for key in self.map_keys]
        return json.dumps(item, sort_keys=True, default=repr)

    def children(self) -> Iterator[tuple[FieldPath, "Node"]]:
        """Each child, with its path within this schema."""
        for name, node in self.properties.items():
            yield ("properties", name), node
        if self.values:
            yield ("additionalProperties",), self.values
        if "items" in self.schema:
            yield ("items",), self.items
