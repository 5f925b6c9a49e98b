"""The schema of an XRD's `spec.parameters`, as the JSON Schema draft 4 of a catalog."""

import json
from typing import Any

Json = dict[str, Any]

_DRAFT_4 = "http://json-schema.org/draft-04/schema#"
# The Open Service Broker API's limit.
_MOST_BYTES = 64_000
_NOT_DRAFT_4 = ("x-kubernetes-", "nullable", "example", "externalDocs")


def parameters_schema(declared: Json, *, for_update: bool = False) -> Json | None:
    """Return None if it is too large. An update is merged, so it needs no field and resets none."""
    schema = {"$schema": _DRAFT_4, "type": "object"} | _converted(declared, is_partial=for_update)
    return schema if len(json.dumps(schema)) <= _MOST_BYTES else None


def _converted(node: Json, *, is_partial: bool, is_branch: bool = False) -> Json:
    """A branch of allOf, anyOf, oneOf or not names only some of its object's fields."""
    dropped = ("default", "minProperties", "allOf", "anyOf", "oneOf", "not") if is_partial else ()
    kept = {
        keyword: value
        for keyword, value in node.items()
        if not keyword.startswith(_NOT_DRAFT_4) and keyword not in (*dropped, "required")
    }
    fields = node.get("properties", {})
    required = [name for name in node.get("required", []) if "default" not in fields.get(name, {})]
    if required and not is_partial:
        kept["required"] = required
    if node.get("x-kubernetes-int-or-string"):
        kept["type"] = ["integer", "string"]
    elif node.get("nullable") and "type" in node:
        kept["type"] = [node["type"], "null"]
    is_open = is_branch or node.get("x-kubernetes-preserve-unknown-fields")
    if node.get("type") == "object" and not is_open:
        kept.setdefault("additionalProperties", False)
    return kept | _children(kept, is_partial=is_partial, is_branch=is_branch)


def _children(node: Json, *, is_partial: bool, is_branch: bool) -> Json:
    def field(child: Json) -> Json:
        return _converted(child, is_partial=is_partial, is_branch=is_branch)

    def branch(child: Json) -> Json:
        return _converted(child, is_partial=False, is_branch=True)

    children: Json = {}
    for keyword, value in node.items():
        if keyword == "properties":
            children[keyword] = {name: field(child) for name, child in value.items()}
        elif keyword == "additionalProperties" and isinstance(value, dict):
            children[keyword] = field(value)
        elif keyword == "items":  # an update replaces a list whole
            children[keyword] = _converted(value, is_partial=False, is_branch=is_branch)
        elif keyword == "not":
            children[keyword] = branch(value)
        elif keyword in ("allOf", "anyOf", "oneOf"):
            children[keyword] = [branch(child) for child in value]
    return children
