"""Reduce an object to what a JSON Schema can tell about it.

Objects of one shape get one verdict, so a validator needs to see only one of them. A fleet's
thousands of objects differ mostly in names and IDs, of which the schemas check only the type.
"""

from collections.abc import Callable
from typing import Any

from bp_crossplane.manifests import Json

Shape = Callable[[Any], object]

# Keywords that look only at a value's type, keys, size or repeats. With any other, the whole
# value counts.
_STRUCTURAL = {
    *("$schema", "title", "description", "default", "type", "required"),
    *("properties", "additionalProperties", "items", "uniqueItems"),
    *("minItems", "maxItems", "minProperties", "maxProperties", "minLength", "maxLength"),
}


def shape_of(schema: Json | bool) -> Shape:
    """A function whose results are equal only for values that the schema judges alike."""
    if isinstance(schema, bool):
        return type
    if not schema.keys() <= _STRUCTURAL:
        return repr
    fields: dict[str, Shape] = {}
    properties = schema.get("properties", {})
    other = shape_of(schema.get("additionalProperties", True))
    item = shape_of(schema.get("items", True))
    is_set = schema.get("uniqueItems")
    # The keys of a map, such as labels, tell the schema nothing.
    is_map = not properties and "required" not in schema
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength", float("inf"))

    def field(name: str) -> Shape:
        if name not in properties:
            return other
        fields[name] = shape_of(properties[name])
        return fields[name]

    def shape(value: Any) -> object:
        kind = type(value)
        if kind is str:
            return shortest <= len(value) <= longest
        if kind is dict and is_map:
            return dict, len(value), frozenset(map(other, value.values()))
        if kind is dict:
            return dict, *value, *[(fields.get(k) or field(k))(v) for k, v in value.items()]
        if kind is list:
            if not is_set:
                return list, *map(item, value)
            if all(type(each) in (str, int) for each in value):
                return list, len(set(value)), *map(item, value)
        return kind if kind is int or kind is bool else repr(value)

    return shape
