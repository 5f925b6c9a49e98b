"""The chart's own files, with each family's values, schema, templates and notes added."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from bp_crossplane.blueprint.families import Family, read_source
from bp_crossplane.blueprint.model import SUBCHART
from bp_crossplane.blueprint.places import CHART
from bp_crossplane.blueprint.values import Validator, check_source, overlay, value_violations
from bp_crossplane.manifests import FindingsError, Json, dump, parse_source, read_text
from bp_crossplane.workspace import Workspace, installed_source

_METADATA, _VALUES, _SCHEMA = "Chart.yaml", "values.yaml", "values.schema.json"
_APIS = "templates/apis.yaml"
# The hashes of that template in 0.1.0 and 0.1.1. Today's takes the place of an unchanged copy,
# since it renders the same objects and leaves more room in Helm's Secret.
_EARLIER_APIS = ("c043d68c1c84e8cc", "4d561ff191e7533e")
_SUBCHART_VALUES = {SUBCHART["name"]: {"description": "Helm adds this for the subchart."}}
# The lines below `values:` in a family.yaml, whose comments document the chart.
_VALUES_BLOCK = re.compile(r"(?m)^values:\n((?:\n*[ ].*\n)+)")


@dataclasses.dataclass(frozen=True)
class ChartSources:
    """All of the chart but its APIs and pins."""

    # The text of each file, by its path in the chart, and the source of those that have one.
    files: dict[str, str]
    origins: dict[str, Path]
    metadata: Json
    values: Json
    schema: Json


def load_chart(workspace: Workspace, families: Iterable[Family], packages: Json) -> ChartSources:
    origins = workspace.files(CHART)
    documents = [read_source(workspace, origins, CHART, it) for it in (_METADATA, _VALUES, _SCHEMA)]
    check_source(documents[0], "chart", "blueprint")
    metadata, values, schema = (document.data for document in documents)
    try:
        Validator(schema)
    except ValueError as error:
        raise FindingsError([documents[2].finding((), "blueprint", _unusable(error))]) from None
    files = {name: workspace.read_text(path) for name, path in origins.items()}
    properties = schema.setdefault("properties", {})
    families = list(families)
    if any(it.key in properties for it in families) and not workspace.layers_sources():
        # A copy of the first release's chart, which had our families within it.
        families = [it for it in families if it.is_own and it.key not in properties]
    for family in families:
        own = {"enabled": False} | family.document.data.get("values", {})
        if family.key not in values:
            files[_VALUES] += f"\n{_values_text(family, own)}"
        if not isinstance(values.get(family.key), dict | None):
            message = f"{family.key} must be a map, such as {{enabled: true}}; mend it"
            raise FindingsError([documents[1].finding((family.key,), "blueprint", message)])
        values[family.key] = overlay(own, values.get(family.key) or {})
        _add_schema(schema, family, own)
        for name, path in family.files.items():
            staged = _staged_template(family, name, path, workspace)
            if staged and staged[0] not in files:
                files[staged[0]], origins[staged[0]] = staged[1], path
    if [each.data for each in parse_source(files[_VALUES], _VALUES)] != [values]:
        files[_VALUES] = dump(values)
    for value, definition in (("overrides", "package"), ("runtimes", "runtime")):
        if by_name := properties.get("packages", {}).get("properties", {}).get(value):
            for name in (*(packages.get("functions") or ()), *packages["providers"]):
                reference = {"$ref": f"#/definitions/{definition}"}
                by_name.setdefault("properties", {}).setdefault(name, reference)
    added = _SUBCHART_VALUES if _add_subchart(files, metadata) else {}
    files[_SCHEMA] = json.dumps(schema | {"properties": properties | added}, indent=2) + "\n"
    return ChartSources(files, origins, metadata, values, schema)


def _add_subchart(files: dict[str, str], metadata: Json) -> bool:
    """Declare the Compositions' subchart, unless an edited templates/apis.yaml does not read it."""
    if hashlib.sha256(files.get(_APIS, "").encode()).hexdigest().startswith(_EARLIER_APIS):
        files[_APIS] = read_text(installed_source(f"{CHART}/{_APIS}"))
    if SUBCHART["name"] not in files.get(_APIS, ""):
        return False
    others = [it for it in metadata.get("dependencies") or () if it != SUBCHART]
    metadata["dependencies"] = [*others, dict(SUBCHART)]
    return True


def _values_text(family: Family, own: Json) -> str:
    written = _VALUES_BLOCK.search(read_text(family.files["family.yaml"]))
    if (
        written
        and "enabled" in family.document.data["values"]
        and not re.search(r"\s\*", written[1])
    ):
        return f"{family.key}:\n{written[1]}"
    return dump({family.key: own})


def _add_schema(schema: Json, family: Family, values: Json) -> None:
    """Declare a family's values. One that it gives no schema may be anything."""
    given = family.document.data.get("valuesSchema", {})
    known: Json = {name: {} for name in values} | {"enabled": {"type": "boolean"}}
    own = {"type": "object", "additionalProperties": False} | given
    own["properties"] = known | given.get("properties", {})
    shared = {key: schema[key] for key in ("$schema", "definitions") if key in schema}
    try:
        validator = Validator(shared | {"properties": {family.key: own}})
    except ValueError as error:
        raise family.fault(("valuesSchema",), _unusable(error, "valuesSchema")) from None
    if faults := list(value_violations(validator, {family.key: values})):
        raise FindingsError(
            family.document.finding(("values", *it.path[1:]), "family", it.message) for it in faults
        )
    # A copied chart may declare the family itself, without the values that it has gained since.
    declared = schema["properties"].setdefault(family.key, own)
    for name, field in own["properties"].items():
        declared.get("properties", {}).setdefault(name, field)
    if family.document.data.get("needsClusterName"):
        rule = {
            "if": _having(family.key, _having("enabled", {"const": True})),
            "then": _having("cluster", _having("name", {"minLength": 1})),
        }
        schema.setdefault("allOf", []).append(rule)


def _unusable(error: ValueError, what: str = "this") -> str:
    problem = str(error).partition("\n")[0]
    return f"{what} is not a usable JSON Schema: {problem}; mend it"


def _having(name: str, schema: Json) -> Json:
    return {"required": [name], "properties": {name: schema}}


def _staged_template(
    family: Family, name: str, path: Path, workspace: Workspace
) -> tuple[str, str] | None:
    """Return a template's path in the chart, and its text, which counts only while it is on."""
    folder, _, below = name.partition("/")
    if folder != "templates":
        return None
    text = workspace.read_text(path)
    if below == "NOTES.txt":
        return f"notes/{family.key}.txt", text
    if path.name.startswith("_"):
        return f"templates/_{family.name}-{below.replace('/', '-')}", text
    guarded = f"{{{{- if .Values.{family.key}.enabled }}}}{text}\n{{{{- end }}}}\n"
    return f"templates/{family.name}-{below}", guarded
