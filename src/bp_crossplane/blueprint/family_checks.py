"""What a family names but does not have. Such a slip would switch a rule off without a word."""

import fnmatch
from collections.abc import Iterator
from typing import Any

from bp_crossplane.blueprint.advice import read_advice
from bp_crossplane.blueprint.families import Family
from bp_crossplane.blueprint.model import Api, Blueprint
from bp_crossplane.blueprint.offerings.schemas import path_fault
from bp_crossplane.blueprint.values import advice
from bp_crossplane.kube import derive_crds
from bp_crossplane.manifests import FieldPath, Finding, FindingsError, Json, did_you_mean, nearest

_ENTRIES = ("templates", "rules", "adopt", "answers", "advice.yaml")
# The keywords of JSON Schema's draft 7, which ignores any other: those that hold schemas by name,
# those that hold one or a list, and the rest.
_NAMED_SCHEMAS = ("properties", "patternProperties", "definitions", "$defs", "dependencies")
_SCHEMAS = (
    *("additionalItems", "additionalProperties", "contains", "items", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_KEYWORDS = (
    *_NAMED_SCHEMAS,
    *_SCHEMAS,
    *("$comment", "$id", "$ref", "$schema", "title", "description", "default", "examples"),
    *("deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"),
    *("type", "enum", "const", "format", "pattern", "required", "uniqueItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *(f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")),
)


def check_family(blueprint: Blueprint, family: Family) -> Iterator[Finding]:
    """Hold family.yaml against the family's XRDs, the kind tables and its folder."""
    apis = {it.kind: it for it in blueprint.apis if it.family == family.key}
    for path, message in _unknown_names(family, apis) if apis else ():
        yield family.document.finding(path, "family", message)
    data = family.document.data
    values = {"enabled": False} | data.get("values", {})
    for path, message in _schema_slips(data.get("valuesSchema"), values, ("valuesSchema",)):
        yield family.document.finding(path, "family", message)
    groups = {api_version.partition("/")[0] for api_version, _ in blueprint.tables}
    for name, pin in family.providers.items() if apis else ():
        for index, pattern in enumerate(pin.get("activate", ())):
            # A table does not give its kind's plural, so only the group is compared.
            if not fnmatch.filter(groups, f"*{pattern.partition('.')[2]}"):
                message = f"{pattern} activates no kind that has a table; mend it, or add the table"
                path = ("providers", name, "activate", index)
                yield family.document.finding(path, "family", message, "warning")
    try:
        read_advice(family)
    except FindingsError as error:
        yield from error.findings
    for entry in {name.partition("/")[0] for name in family.files}:
        stem = entry.removesuffix(".py")
        if (meant := nearest(stem, _ENTRIES)) and stem not in _ENTRIES:
            message = f"bp does not look for {entry}; did you mean {entry.replace(stem, meant)}?"
            yield family.document.finding((), "family", message, "warning")


def _schema_slips(schema: Any, values: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    """Find what a schema of values says to no effect. `values` are the defaults that it judges."""
    if isinstance(schema, list):
        for index, each in enumerate(schema):
            yield from _schema_slips(each, values, (*path, index))
    defaults: Json = values if isinstance(values, dict) else {}
    for keyword, content in schema.items() if isinstance(schema, dict) else ():
        if keyword not in _KEYWORDS and not keyword.startswith("x-"):
            fix = did_you_mean(keyword, _KEYWORDS, "a value's schema goes under properties")
            yield (*path, keyword), f"JSON Schema has no keyword {keyword}, so it is ignored; {fix}"
        elif keyword in _SCHEMAS:
            yield from _schema_slips(content, None, (*path, keyword))
        for name, each in content.items() if keyword in _NAMED_SCHEMAS else ():
            own = defaults if keyword == "properties" else {}
            # A value needs no default, so only a likeness to one that has no schema shows a slip.
            if name not in own and (meant := nearest(name, own.keys() - content.keys())):
                message = f"values has no {name}, and {meant} has no schema; did you mean {meant}?"
                yield (*path, keyword, name), message
            yield from _schema_slips(each, own.get(name), (*path, keyword, name))


def lacking_field(api: Api, steps: tuple[str, ...]) -> str | None:
    """End a sentence about an API whose claims cannot have this field."""
    version = next(it for it in derive_crds(api.xrd.data)[-1]["spec"]["versions"] if it["storage"])
    # An XRD says nothing of metadata.
    is_free = steps[0] == "metadata"
    return None if is_free else path_fault(version["schema"]["openAPIV3Schema"], steps)


def _unknown_names(family: Family, apis: dict[str, Api]) -> Iterator[tuple[FieldPath, str]]:
    # Where each field is named, its steps, and the kinds of which one must have it.
    fields: list[tuple[FieldPath, tuple[str, ...], list[str]]] = [
        (("idFields", kind), ("status", name), [kind]) for kind, name in family.id_fields.items()
    ]
    for kind, switch in family.removals_held_by.items():
        fields.append((("removalsHeldBy", kind), tuple(switch.split(".")), [kind]))
    if family.name_field:
        fields.append((("nameField",), family.name_field, [*apis]))
    for index, key in enumerate(family.unique_keys):
        for kind in (each for each in key.except_kinds if each not in apis):
            yield ("uniqueKeys", index, "exceptKinds"), _no_such_kind(kind, apis)
        for steps in (key.field, *key.slots):
            entry = "field" if steps == key.field else "what"
            fields.append((("uniqueKeys", index, entry), steps, [*(key.kinds or apis)]))
    for path, steps, kinds in fields:
        if unknown := [kind for kind in kinds if kind not in apis]:
            yield (*path[:2], "kinds"), _no_such_kind(unknown[0], apis)
        elif all(faults := [lacking_field(apis[kind], steps) for kind in kinds]):
            yield path, f"a {kinds[0]} {faults[0]}"


def _no_such_kind(kind: str, apis: dict[str, Api]) -> str:
    return f"this family has no claim kind {kind}; {advice(kind, apis)}"
