"""What the server does while it decodes an object: prune, drop nulls and fill in defaults."""

from typing import Any

from bp_crossplane.kube.schema import PRESERVE, Node
from bp_crossplane.kube.violations import Violation, field_name, suggestion
from bp_crossplane.manifests import FieldPath, Json, nearest
from bp_crossplane.manifests.secrets import is_misplaced_text

_ANYTHING = Node({PRESERVE: True, "nullable": True})


class Defaulting:
    """One pass over an object. It collects the unknown fields that it leaves out."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        # Fields that an unknown one was probably meant to be, and so need no finding of their own.
        self.misspelt: set[FieldPath] = set()
        self.saw_nul = False

    def copy(self, node: Node, value: Any, path: FieldPath = ()) -> Any:
        if isinstance(value, str):
            self.saw_nul = self.saw_nul or "\0" in value
            return str(value)
        if value is None and not node.nullable and node.default is not None:
            return self.copy(node, node.default, path)
        if isinstance(value, dict):
            fits = dict in node.types or not node.types
            return self._object(node if fits else _ANYTHING, value, path)
        if isinstance(value, list | tuple):
            items = node.items if list in node.types or not node.types else _ANYTHING
            return [self.copy(items, item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
            return int(value)
        return value

    def _object(self, node: Node, value: Json, path: FieldPath) -> Json:
        result = {}
        properties, other = node.properties, node.values or (_ANYTHING if node.is_open else None)
        for name, item in value.items():
            field = properties.get(name, other)
            if field is None:
                self._unknown(node, value, (*path, name))
            elif type(item) is str and "\0" not in item:
                result[name] = item
            elif item is not None or field.nullable:
                result[name] = self.copy(field, item, (*path, name))
            elif field.default is not None:
                result[name] = self.copy(field, field.default, (*path, name))
        for name, field in node.defaults:
            if name not in result:
                result[name] = self.copy(field, field.default, (*path, name))
        return result

    def _unknown(self, node: Node, parent: Json, path: FieldPath) -> None:
        name, unused = str(path[-1]), [key for key in node.properties if key not in parent]
        homes = [key for key, child in node.properties.items() if name in child.properties]
        if homes:
            fix = f"move it under {field_name((*path[:-1], homes[0]))}"
        elif is_misplaced_text(name):
            fix = "if this line is part of a block of text, indent it as the lines above it are"
        else:
            fix = suggestion(name, unused)
            if meant := nearest(name, unused):
                self.misspelt.add((*path[:-1], meant))
        message = f"{field_name(path)} is not a known field; {fix}"
        self.violations.append(Violation(path, "unknown-field", message))
