"""Walk a defaulted object through its schema and rules, with its old version if it has one."""

from typing import Any

from bp_crossplane.kube import constraints
from bp_crossplane.kube.cel_library import CelError
from bp_crossplane.kube.cel_values import activate, reordered_like
from bp_crossplane.kube.metadata import check_metadata
from bp_crossplane.kube.schema import Node
from bp_crossplane.kube.violations import Violation, field_name, subject
from bp_crossplane.manifests import FieldPath, Json

_MAX_REMEMBERED = 4096
_MAX_REMEMBERED_SIZE = 4096


class Validation:
    """One pass over an object."""

    def __init__(
        self, *, run_rules: bool = True, has_nul: bool = False, allow_duplicates: bool = False
    ) -> None:
        self.violations: list[Violation] = []
        self._run_rules, self._has_nul = run_rules, has_nul
        self._allow_duplicates = allow_duplicates
        self._is_thorough = run_rules and not allow_duplicates
        # Faults in a value's shape, which make the rules above that value meaningless.
        self._malformed = 0
        # Ratcheting: an update may keep what is invalid, as long as it leaves it unchanged.
        self._unchanged = False

    def check(self, node: Node, value: Any, old: Any, path: FieldPath) -> None:
        if old is not None or self._unchanged:
            outer = self._unchanged
            self._unchanged = outer or (bool(path) and _is_unchanged(node, value, old))
            self._check(node, value, old, path)
            self._unchanged = outer
        elif type(value) is dict and len(path) < 3:
            # The top of an object is rarely the same twice.
            self._check(node, value, None, path)
        elif (key := (value,) if type(value) is str else repr(value)) not in node.passed:
            known = len(self.violations)
            self._check(node, value, None, path)
            size = len(value if type(value) is str else key)
            if self._is_thorough and len(self.violations) == known and size < _MAX_REMEMBERED_SIZE:
                if len(node.passed) >= _MAX_REMEMBERED:
                    node.passed.clear()
                node.passed.add(key)

    def _check(self, node: Node, value: Any, old: Any, path: FieldPath) -> None:
        kind, known, malformed = type(value), len(self.violations), self._malformed
        if node.types and kind not in node.types and not (value is None and node.nullable):
            self._refuse(constraints.wrong_type(node, value, path), is_malformed=True)
            return
        for problem in constraints.problems(node.schema, value, path):
            violation = Violation(path, "schema", f"{subject(path, value)} {problem}")
            # Rules may count on a bounded size, and take long without it.
            too_long = kind is list and len(value) > node.schema.get("maxItems", len(value))
            self._refuse(violation, is_malformed=too_long or "enum" in node.schema)
        if kind is dict:
            self._object(node, value, old if type(old) is dict else {}, path)
        elif kind is list:
            self._list(node, value, old if type(old) is list else [], path)
        if value is None:
            return
        if node.has_combinators:
            self._combinators(node, value, path)
        is_refused = len(self.violations) > known
        # A second message about one scalar would only say the same again.
        is_moot = self._malformed > malformed or (is_refused and kind not in (dict, list))
        if node.rules and self._run_rules and not is_moot:
            self._rules(node, value, old, path, is_refused=is_refused)

    def _refuse(self, violation: Violation, *, is_malformed: bool = False) -> None:
        if not self._unchanged:
            self.violations.append(violation)
            self._malformed += is_malformed

    def _object(self, node: Node, value: Json, old: Json, path: FieldPath) -> None:
        for name in node.schema.get("required", ()):
            if name not in value:
                self._refuse(constraints.missing(node, name, path), is_malformed=True)
        properties, other = node.properties, node.values
        for name, item in value.items():
            if field := properties.get(name, other):
                self.check(field, item, old.get(name), (*path, name))
        if node.is_resource and path:
            self.violations += check_metadata(value, path)

    def _list(self, node: Node, items: list[Any], old: list[Any], path: FieldPath) -> None:
        before = {node.identity(item): item for item in old} if node.list_type == "map" else {}
        for index, item in enumerate(items):
            previous = before.get(node.identity(item)) if before else None
            self.check(node.items, item, previous, (*path, index))
        if node.list_type != "atomic" and len(items) > 1 and not self._allow_duplicates:
            self.violations += constraints.duplicates(node, items, path)

    def _combinators(self, node: Node, value: Any, path: FieldPath) -> None:
        for keyword, branches in node.branches.items():
            results = []
            for branch in branches:
                trial = Validation(run_rules=False)
                trial.check(branch, value, None, path)
                results.append(trial.violations)
            if keyword == "allOf":
                for violations in results:
                    for violation in violations:
                        self._refuse(violation)
            elif problem := _unmet(keyword, branches, results):
                self._refuse(Violation(path, "schema", f"{subject(path, value)} {problem}"))

    def _rules(
        self, node: Node, value: Any, old: Any, path: FieldPath, *, is_refused: bool
    ) -> None:
        activation = None
        failed: list[Violation] = []
        broken: list[Violation] = []
        for rule in node.rules:
            if rule.is_transition and old is None and not rule.optional_old:
                continue
            activation = activation or activate(node, value, old, has_nul=self._has_nul)
            try:
                if rule.holds(activation) or (self._unchanged and not rule.is_transition):
                    continue
                problem, found = rule.message(activation), failed
            except CelError as error:
                problem, found = f"{rule.message(activation)} (cannot be checked: {error})", broken
            where = (*path, *rule.field_path)
            about = field_name(where) if rule.field_path else subject(path, value)
            found.append(Violation(where, "cel", f"{about}: {problem}" if where else problem))
        # A rule that breaks on a value which is refused anyway has nothing to add.
        self.violations += failed or ([] if is_refused else broken)


def _unmet(keyword: str, branches: list[Node], results: list[list[Violation]]) -> str | None:
    matches = results.count([])
    if {"anyOf": matches > 0, "oneOf": matches == 1, "not": matches == 0}[keyword]:
        return None
    if all(branch.schema.keys() == {"required"} for branch in branches):
        fields = ", ".join(" with ".join(branch.schema["required"]) for branch in branches)
        amount = {"anyOf": "at least one", "oneOf": "exactly one", "not": "none"}[keyword]
        return f"has the wrong set of fields; give {amount} of {fields}"
    if matches:
        return "has a form that the schema rules out; change it"
    return "has none of the allowed forms: " + ", or ".join(found[0].message for found in results)


def _is_unchanged(node: Node, value: Any, old: Any) -> bool:
    return _same(node, value, reordered_like(node, old, value, ("map",)))


def _same(node: Node | None, value: Any, old: Any, *, is_correlated: bool = True) -> bool:
    """The server compares field by field, and takes a field without a schema to have changed."""
    if type(value) is not type(old) or (is_correlated and node is None):
        return False
    if isinstance(value, dict):
        return value.keys() == old.keys() and all(
            _same(node and node.field(key), value[key], old[key], is_correlated=is_correlated)
            for key in value
        )
    if isinstance(value, list):
        by_key = is_correlated and node is not None and node.list_type == "map"
        return len(value) == len(old) and all(
            _same(node and node.items, *pair, is_correlated=by_key)
            for pair in zip(value, old, strict=True)
        )
    return bool(value == old)
