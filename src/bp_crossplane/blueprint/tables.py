"""The kind tables: all that we know of the foreign kinds that we emit, and their schemas."""

import dataclasses
import functools
import re
from pathlib import Path
from typing import Any, Literal

from bp_crossplane.blueprint.places import KINDS
from bp_crossplane.blueprint.values import advice, attributes, check_source
from bp_crossplane.kube import Kind
from bp_crossplane.manifests import Document, FieldPath, FindingsError, Json, field, leaves
from bp_crossplane.workspace import Workspace, installed_source

FOR_PROVIDER = "spec.forProvider."

_SLOT = re.compile(r"\{([\w.]+)\}")
_SINGLE_VALUES = ("string", "number", "integer", "boolean")
_SCHEMAS: dict[str, Json] = {
    "list": {"type": "array"},
    "map": {"type": "object", "additionalProperties": {"type": "string"}},
    "any": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
}
_MANAGED_RESOURCE: Json = {
    "spec.forProvider": {"type": "object", "required": True},
    "spec.managementPolicies[]": {
        "type": "string",
        "enum": ["Observe", "Create", "Update", "Delete", "LateInitialize", "*"],
    },
    "spec.deletionPolicy": {"type": "string", "enum": ["Orphan", "Delete"]},
    "spec.providerConfigRef.name": {"type": "string", "required": True},
    "spec.writeConnectionSecretToRef.name": {"type": "string", "required": True},
    "spec.writeConnectionSecretToRef.namespace": {"type": "string", "required": True},
}
# All that a table and a field could say in version 0.1.0.
_FIRST_TABLE_KEYS = {"apiVersion", "kind", "scope", "fields"}
_FIRST_FIELD_KEYS = {"type", "required", "enum", "change", "to", "why", "sensitive"}


@dataclasses.dataclass(frozen=True)
class Field:
    """One field. docs/reference/extending/kind-tables.md says what each fact means."""

    type: str
    required: bool = False
    enum: list[Any] | None = None
    change: Literal["replacement", "outage"] | None = None
    to: Any = None
    why: str = ""
    sensitive: bool = False
    reset_if_omitted: bool = False
    default: Any = None
    computed: bool = False
    write_only: bool = False
    list_type: Literal["set"] | None = None
    list_key: str | None = None
    parent: str | None = None
    in_parent: str | None = None
    deletes: str | None = None
    bookkeeping: bool = False
    both_ways: bool = False
    if_lowered: str = ""


@dataclasses.dataclass(frozen=True)
class Table:
    """One foreign kind. A field's path has dots between names, and [] for a list's items."""

    api_version: str
    kind: str
    namespaced: bool
    fields: dict[str, Field]
    id: str | None = None
    reports: Json | None = None
    connection_details: list[str] = dataclasses.field(default_factory=list)
    terraform: bool = False
    replacement: Literal["refused"] | None = None
    bookkeeping: bool = False
    plural: str | None = None
    found_by_name: bool = False
    allowed_in_git: bool = False
    name_field: str = "name"

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def is_managed(self) -> bool:
        """Whether it is a provider's managed resource."""
        return any(f"{path}.".startswith(FOR_PROVIDER) for path in self.fields)

    @functools.cached_property
    def for_provider(self) -> dict[str, Field]:
        """The fields directly under `spec.forProvider`, by name."""
        below = {path.removeprefix(FOR_PROVIDER): each for path, each in self.fields.items()}
        return {name: each for name, each in below.items() if re.fullmatch(r"[^.\[]+", name)}

    def id_of(self, resource: Json) -> str:
        """Make a resource's ID of its fields. Empty for a kind whose IDs are handed out."""
        fields = resource | resource["spec"]["forProvider"]
        return _SLOT.sub(lambda slot: str(field(fields, *slot[1].split(".")) or ""), self.id or "")

    def comes_with(self, part: Json, parent: Json) -> bool:
        """Tell whether the fields of a part's parent make the part exist."""
        return any(
            facts.in_parent == pattern_of(path) and part.get(name) == value
            for name, facts in self.for_provider.items()
            if facts.in_parent
            for path, value in leaves(parent)
        )

    def to_kind(self) -> Kind:
        """Make a schema that refuses every field that the table lacks."""
        header = {"apiVersion": "string", "kind": "string", "metadata": "object"}
        schema: Json = {
            "type": "object",
            "properties": {name: {"type": kind} for name, kind in header.items()},
        }
        # A path that goes on below a text leads into the JSON that the text holds.
        texts = tuple(f"{path}." for path, each in self.fields.items() if each.type == "string")
        for path, facts in self.fields.items():
            if not path.startswith(texts):
                _declare(schema, path, facts)
        return Kind(self.api_version, self.kind, self.namespaced, schema)


def pattern_of(path: FieldPath) -> str:
    """Write the path of a value as a table does."""
    return "".join("[]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def load_tables(workspace: Workspace) -> dict[tuple[str, str], Table]:
    """Read every table, by API version and kind. The workspace's outrank the installed ones."""
    installed = list(Workspace(installed_source(".")).files(KINDS).values())
    own = [path for path in workspace.files(KINDS).values() if path not in installed]
    tables = _read(workspace, installed)
    for type_meta, table in _read(workspace, own).items():
        tables[type_meta] = _with_later_facts(table, tables)
    return {type_meta: _as_table(table) for type_meta, table in tables.items()}


def _read(workspace: Workspace, paths: list[Path]) -> dict[tuple[str, str], Json]:
    documents = [
        document
        for path in paths
        if path.suffix in (".yaml", ".yml")
        for document in workspace.read_source(path)
    ]
    tables, sources = {}, dict[tuple[str, str], Document]()
    for document in documents:
        table = _spelt_out(document)
        type_meta = table["apiVersion"], table["kind"]
        if (first := sources.setdefault(type_meta, document)) is not document:
            message = (
                f"{table['kind']} ({table['apiVersion']}) also has a table at "
                f"{first.file}:{first.line(('kind',))}; merge the two"
            )
            raise FindingsError([document.finding(("kind",), "kind-table", message)])
        tables[type_meta] = table
    return tables


def _spelt_out(document: Document) -> Json:
    """Check a table, and give it only `fields`, each in its long form."""
    table = dict(document.data)
    check_source(document, "table", "kind-table")
    entries = table.get("fields", {})
    if "forProvider" in table:
        own = {FOR_PROVIDER + path: entry for path, entry in table.pop("forProvider").items()}
        entries = _MANAGED_RESOURCE | own | entries
    fields = {path: {"type": it} if isinstance(it, str) else it for path, it in entries.items()}
    if fault := _id_fault(table.get("id", ""), fields):
        raise FindingsError([document.finding(("id",), "kind-table", fault)])
    return table | {"fields": fields}


def _id_fault(template: str, fields: dict[str, Json]) -> str | None:
    """A slot that names no single value would be left empty, and resources would share an ID."""
    if re.search("[{}]", _SLOT.sub("", template)):
        return f"the id {template!r} has a brace that is no slot; write each as {{fieldName}}"
    types = {"metadata.name": "string", "metadata.namespace": "string"}
    types |= {"metadata.labels": "map", "metadata.annotations": "map"}
    for path, facts in fields.items():
        types[path] = types[path.removeprefix(FOR_PROVIDER)] = facts["type"]
    single = [path for path, it in types.items() if it in _SINGLE_VALUES and "[]" not in path]
    below_free = tuple(f"{path}." for path, it in types.items() if it in ("map", "any"))
    for slot in _SLOT.findall(template):
        if slot not in single and not slot.startswith(below_free):
            choices = [path for path in single if not path.startswith("spec.")]
            problem = "is no single value" if slot in types else "is not in this table"
            return f"the id's slot {{{slot}}} {problem}; {advice(slot, choices)}"
    return None


def _with_later_facts(own: Json, tables: dict[tuple[str, str], Json]) -> Json:
    """Complete a table that was written for version 0.1.0: today's scripts rely on the rest."""
    stated = {key for entry in own["fields"].values() for key in entry}
    if not (own.keys() <= _FIRST_TABLE_KEYS and stated <= _FIRST_FIELD_KEYS):
        return own
    if not (installed := tables.get((own["apiVersion"], own["kind"]))):
        # These two are the provider's habits, so another of its kinds tells them.
        sibling = next((it for it in tables.values() if it["apiVersion"] == own["apiVersion"]), {})
        return {key: sibling[key] for key in ("terraform", "replacement") if key in sibling} | own
    fields = dict(installed["fields"])
    for path, entry in own["fields"].items():
        later = {
            key: it for key, it in fields.get(path, {}).items() if key not in _FIRST_FIELD_KEYS
        }
        fields[path] = later | entry
    return installed | own | {"fields": fields}


def _as_table(table: Json) -> Table:
    fields = {path: Field(**attributes(entry)) for path, entry in table["fields"].items()}
    given: Json = attributes(table) | {"fields": fields}
    return Table(namespaced=given.pop("scope", None) == "Namespaced", **given)


def _declare(schema: Json, path: str, facts: Field) -> None:
    node = parent = schema
    name = ""
    for step in path.replace("[]", ".[]").split("."):
        if step == "[]":
            node["type"] = "array"
            node = node.setdefault("items", {})
        else:
            node["type"] = "object"
            parent, name = node, step
            node = node.setdefault("properties", {}).setdefault(step, {})
    node.update(_SCHEMAS.get(facts.type, {"type": facts.type}))
    if facts.enum:
        node["enum"] = facts.enum
    if facts.required:
        parent.setdefault("required", []).append(name)
