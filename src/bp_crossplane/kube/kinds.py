"""Admission of custom resources, and the kinds that bp knows.

Imitates kube-apiserver 1.34 on a create or update with strict field validation. Known differences,
beside those of `cel_library` and `formats`:

- It reports all that it can. The server stops at unknown fields, and skips every rule once any
  value has the wrong shape; the verdict is the same.
- Metadata that the server owns (uid, resourceVersion, managedFields, timestamps) is only checked
  for its type, and nothing is filled in. A namespace is not required, and need not exist.
- An old object may break today's constraints and rules, but is trusted to have the right types,
  the keys of its map lists and no repeat in a set. Its name is not compared with the new one's.
- A rule sees `oldSelf`'s set and map lists in the order of `self`'s, if both hold the same items.
"""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bp_crossplane.cache import kept
from bp_crossplane.errors import InputError
from bp_crossplane.kube.cel_library import CelError, search
from bp_crossplane.kube.defaulting import Defaulting
from bp_crossplane.kube.json_schema import strict_schema
from bp_crossplane.kube.metadata import check_metadata
from bp_crossplane.kube.schema import PRESERVE, Node
from bp_crossplane.kube.shapes import Shape, shape_of
from bp_crossplane.kube.validation import Validation
from bp_crossplane.kube.violations import Violation, subject
from bp_crossplane.manifests import FieldPath, FindingsError, Json, nearest, parse_source, read_text


@dataclasses.dataclass(frozen=True)
class Admission:
    """The object as the server would store it, and the reasons why it would not."""

    object: Json
    violations: list[Violation]


@dataclasses.dataclass(frozen=True, eq=False)
class Kind:
    """One version of a kind. `schema` is a CRD's openAPIV3Schema."""

    api_version: str
    kind: str
    namespaced: bool
    schema: Json = dataclasses.field(repr=False)
    # With a status subresource, which all of Crossplane's kinds have, clients cannot set status.
    status_subresource: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled rules cannot cross to another process.
        return Kind, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @functools.cached_property
    def _root(self) -> Node:
        return Node(self.schema, is_resource=True)

    @functools.cached_property
    def shape(self) -> Shape:
        """Reduces an object to what `json_schema` can tell of it."""
        return shape_of(self.json_schema())

    def admit(self, obj: Json, old: Json | None = None) -> Admission:
        """Create `obj`, or update `old` to it. Neither is changed."""
        decoding = Defaulting()
        admitted = self._decode(obj, decoding)
        before = None if old is None else self._decode(old, Defaulting())
        if self.status_subresource:
            admitted.pop("status", None)
            if before and "status" in before:
                admitted["status"] = before["status"]
        # An update may have duplicates in its lists if the old object had any, wherever.
        repeats = bool(before and any(v.rule == "duplicate" for v in self.check_schema(before)))
        validation = Validation(has_nul=decoding.saw_nul, allow_duplicates=repeats)
        validation.check(self._root, _with_generated_name(admitted), before, ())
        found = [each for each in validation.violations if each.path not in decoding.misspelt]
        found = [*self._wrong_kind(obj), *check_metadata(admitted), *decoding.violations, *found]
        return Admission(admitted, found)

    def check_schema(self, obj: Json) -> list[Violation]:
        """Unknown fields and schema faults alone, in the status too."""
        decoding, validation = Defaulting(), Validation(run_rules=False)
        validation.check(self._root, decoding.copy(self._root, obj), None, ())
        found = [each for each in validation.violations if each.path not in decoding.misspelt]
        return decoding.violations + found

    def check_rules(self) -> list[Violation]:
        """Rules and patterns that cannot work. Their paths lead into the schema."""
        return [Violation(*fault) for fault in _faults_of_rules(self.schema)]

    def json_schema(self) -> Json:
        """Standalone JSON Schema (draft 7) that refuses unknown fields."""
        return _json_schema(self.schema, self.api_version, self.kind)

    def _decode(self, obj: Json, decoding: Defaulting) -> Json:
        decoded: Json = decoding.copy(self._root, obj)
        if isinstance(metadata := decoded.get("metadata"), dict):
            for name in ("labels", "annotations"):
                if isinstance(entries := metadata.get(name), dict) and None in entries.values():
                    entries.update({key: "" for key, value in entries.items() if value is None})
            for name in [name for name, value in metadata.items() if value is None]:
                del metadata[name]
            if not self.namespaced and isinstance(metadata.get("namespace"), str):
                del metadata["namespace"]
        return decoded

    def _wrong_kind(self, obj: Json) -> Iterator[Violation]:
        for field, wanted in (("apiVersion", self.api_version), ("kind", self.kind)):
            if isinstance(found := obj.get(field), str) and found != wanted:
                yield Violation((field,), "schema", f"{subject((field,), found)} must be {wanted}")


class Kinds:
    """Kinds by API version and name. A later addition replaces an earlier one."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[str, str], Kind] = {}

    def __iter__(self) -> Iterator[Kind]:
        return iter(self._kinds.values())

    def add(self, kind: Kind) -> None:
        self._kinds[kind.api_version, kind.kind] = kind

    def add_crd(self, crd: Json) -> None:
        """Add every version that a CustomResourceDefinition serves."""
        for kind in _served_kinds(crd):
            self.add(kind)

    def get(self, api_version: str, kind: str) -> Kind | None:
        if not isinstance(api_version, str) or not isinstance(kind, str):
            return None
        return self._kinds.get((api_version, kind))

    def suggest(self, api_version: str, kind: str) -> str | None:
        """What an unknown kind was probably meant to be: `Kind`, or `group/version Kind`."""
        api_version, kind = str(api_version), str(kind)
        if match := nearest(
            kind, (name for version, name in self._kinds if version == api_version)
        ):
            return match
        version = nearest(api_version, (version for version, name in self._kinds if name == kind))
        return f"{version} {kind}" if version else None


def load_crds(folder: Path | Sequence[Path]) -> list[Json]:
    """Every CustomResourceDefinition in the YAML and JSON files below one folder, or several."""
    if not isinstance(folder, Path):
        return [crd for each in folder for crd in load_crds(each)]
    fix = "`bp crds --out DIR` pulls them"
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of CRDs; {fix}")
    crds = []
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".yaml", ".yml", ".json") or not path.is_file():
            continue
        for document in parse_source(read_text(path), str(path)):
            if document.data.get("kind") == "CustomResourceDefinition":
                try:
                    _served_kinds(document.data)
                except InputError as error:
                    raise FindingsError([document.finding((), "crd", str(error))]) from error
                crds.append(document.data)
    if not crds:
        raise InputError(f"{folder} holds no CRDs; {fix}")
    return crds


def _served_kinds(crd: Json) -> list[Kind]:
    problem = "this CRD lacks a valid group, kind, scope or version; use apiextensions.k8s.io/v1"
    try:
        spec = crd["spec"]
        kinds = [
            Kind(
                f"{spec['group']}/{version['name']}",
                spec["names"]["kind"],
                spec["scope"] == "Namespaced",
                dict(version.get("schema", {}).get("openAPIV3Schema", {PRESERVE: True})),
                "status" in (version.get("subresources") or {}),
            )
            for version in spec["versions"]
            if version.get("served")
        ]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(problem) from error
    # These names become the names of schema files.
    if not all(re.fullmatch(r"[\w.-]+/[\w-]+ [\w-]+", f"{k.api_version} {k.kind}") for k in kinds):
        raise InputError(problem)
    return kinds


def _with_generated_name(obj: Json) -> Json:
    metadata = obj.get("metadata")
    if not isinstance(metadata, dict) or metadata.get("name"):
        return obj
    if not isinstance(prefix := metadata.get("generateName"), str):
        return obj
    return obj | {"metadata": metadata | {"name": f"{prefix[:58]}xxxxx"}}


@kept
def _json_schema(schema: Json, api_version: str, kind: str) -> Json:
    return strict_schema(Node(schema, is_resource=True), api_version, kind)


@kept
def _faults_of_rules(schema: Json) -> list[tuple[FieldPath, str, str]]:
    faults = _rule_faults(Node(schema, is_resource=True), (), is_correlatable=True)
    return [(each.path, each.rule, each.message) for each in faults]


def _rule_faults(node: Node, path: FieldPath, *, is_correlatable: bool) -> Iterator[Violation]:
    for index, rule in enumerate(node.rules):
        where = (*path, "x-kubernetes-validations", index)
        for fault in rule.faults(node.schema, is_resource=node.is_resource):
            yield Violation(where, "cel-compile", fault)
        if rule.is_transition and not is_correlatable:
            fix = (
                "give the list above it x-kubernetes-list-type: map, or move the rule to that list"
            )
            yield Violation(where, "cel-compile", f"a list item here has no oldSelf; {fix}")
    try:
        if "pattern" in node.schema:
            search(node.schema["pattern"], "")
    except CelError as error:
        yield Violation((*path, "pattern"), "pattern", f"the pattern is not RE2: {error}")
    below = is_correlatable and (list not in node.types or node.list_type == "map")
    for steps, child in node.children():
        yield from _rule_faults(child, (*path, *steps), is_correlatable=below)
