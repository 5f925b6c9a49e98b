"""A workspace's sources to a Blueprint."""

import dataclasses
import re

from bp_crossplane.blueprint.chart_sources import load_chart
from bp_crossplane.blueprint.families import Family, load_families, load_packages
from bp_crossplane.blueprint.family_code import Modules
from bp_crossplane.blueprint.model import FAMILY_LABEL, Api, Blueprint, types_of
from bp_crossplane.blueprint.offerings import load_offerings
from bp_crossplane.blueprint.offerings.schemas import checked_schema
from bp_crossplane.blueprint.offerings.shapes import Place
from bp_crossplane.blueprint.scripts import Scripts
from bp_crossplane.blueprint.tables import Table, load_tables
from bp_crossplane.blueprint.templating import Templates
from bp_crossplane.cache import kept
from bp_crossplane.kube import Kind, Kinds, derive_crds
from bp_crossplane.manifests import Document, FieldPath, Finding, FindingsError, Json
from bp_crossplane.workspace import Workspace, installed_source, is_installed

SWITCH_ANNOTATION = "compose.openova.io/switch"
_API_FILE = re.compile(r"(?:xrd|composition)-([^/]*)\.ya?ml")
_XRD = ("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
_COMPOSITION = ("apiextensions.crossplane.io/v1", "Composition")


def assemble(workspace: Workspace) -> Blueprint:
    """Template every source. What this reads must be in `loading.describe_sources`."""
    families = load_families(workspace)
    packages = load_packages(workspace, families)
    chart = load_chart(workspace, families.values(), packages)
    # In the first release, a family was only a value of the chart that has `enabled`.
    for key, value in chart.values.items():
        if key not in (*families, "guard") and isinstance(value, dict) and "enabled" in value:
            document = Document(workspace.display(chart.origins["values.yaml"]), {})
            families[key] = Family(key, key, key, document, Modules(workspace, {}))
    tables = load_tables(workspace)
    scripts = Scripts(workspace, tables)
    apis = _load_apis(workspace, scripts, tables, families)
    apis += load_offerings(workspace, tables)

    kinds = Kinds()
    for table in tables.values():
        kinds.add(table.to_kind())
    crds = [crd for api in apis for crd in derive_crds(api.xrd.data)]
    for crd in crds:
        kinds.add_crd(crd)
    return Blueprint(
        chart_folder=chart.origins["Chart.yaml"].parent,
        chart=chart.metadata,
        default_values=chart.values,
        values_schema=chart.schema,
        chart_texts=chart.files,
        chart_origins=chart.origins,
        packages=packages,
        apis=apis,
        tables=tables,
        kinds=kinds,
        families=families,
        complete_kinds=types_of(crds),
    )


def _load_apis(
    workspace: Workspace,
    scripts: Scripts,
    tables: dict[tuple[str, str], Table],
    families: dict[str, Family],
) -> list[Api]:
    templates = Templates(workspace)
    names = {found[1] for file in templates.files if (found := _API_FILE.fullmatch(file))}
    apis: list[Api] = []
    findings: list[Finding] = []
    for name in sorted(names):
        try:
            xrd, composition = (
                _render(templates, f"{prefix}-{name}.yaml", name, tables[kind])
                for prefix, kind in (("xrd", _XRD), ("composition", _COMPOSITION))
            )
            is_ours = is_installed(templates.files[f"xrd-{name}.yaml"])
            if is_ours and _family_of(xrd, families) is None:
                continue
            # A copy of functions/ lacks the scripts of later APIs, and the helpers that they need.
            source = scripts
            if is_ours and "shared/core.py" in scripts.files and f"{name}.py" not in scripts.files:
                source = Scripts(Workspace(installed_source(".")), tables)
            apis.append(_api(name, xrd, composition, source, families))
        except FindingsError as error:
            findings += error.findings
    if findings:
        raise FindingsError(sorted(set(findings)))
    return apis


def _render(templates: Templates, file: str, name: str, table: Table) -> Document:
    document = templates.render(file, name)
    if document.data.get("kind") != table.kind or "spec" not in document.data:
        message = f"this file must give a {table.kind} with a spec; extend a file of partials/"
        raise FindingsError([document.finding(("kind",), "blueprint", message)])
    if violations := _violations(
        table.api_version, table.kind, table.to_kind().schema, document.data
    ):
        raise FindingsError(document.finding(*violation) for violation in violations)
    return document


@kept
def _violations(
    api_version: str, kind: str, schema: Json, obj: Json
) -> list[tuple[FieldPath, str, str]]:
    violations = Kind(api_version, kind, False, schema).admit(obj).violations
    return [(each.path, each.rule, each.message) for each in violations]


def _family_of(xrd: Document, families: dict[str, Family]) -> str | None:
    label = xrd.data["metadata"].get("labels", {}).get(FAMILY_LABEL)
    return next((key for key, each in families.items() if label in (each.label, key)), None)


def _api(
    name: str, xrd: Document, composition: Document, scripts: Scripts, families: dict[str, Family]
) -> Api:
    metadata = xrd.data["metadata"]
    if (family := _family_of(xrd, families)) is None:
        label = metadata.get("labels", {}).get(FAMILY_LABEL)
        known = ", ".join(each.label for each in families.values())
        message = f"there is no family {label!r}; use one of {known}, or add one to families/"
        raise FindingsError([xrd.finding(("metadata", "labels"), "blueprint", message)])
    switch = metadata.get("annotations", {}).get(SWITCH_ANNOTATION)
    compositions = {composition.data["metadata"]["name"]: composition}
    api = Api(name, family, switch, xrd, compositions, warnings=_check_schemas(xrd))
    for step in composition.data["spec"].get("pipeline", []):
        if step.get("input", {}).get("script") == "":
            bundle = scripts.bundle(name, families[family].document.data.get("packHelper"))
            step["input"]["script"] = bundle.text()
            warnings = (*api.warnings, *bundle.warnings)
            api = dataclasses.replace(api, shared_text=bundle.helpers, warnings=warnings)
    return api


@kept
def _if_faultless(schema: object) -> Json | None:
    found: list[Finding] = []
    checked = checked_schema(schema, Place(Document("", {}), ("openAPIV3Schema",), found))
    return None if found else checked


def _check_schemas(xrd: Document) -> tuple[Finding, ...]:
    """Refuse a schema that no CRD can be made of, drop its empty keywords, and return warnings."""
    if not any(version["referenceable"] for version in xrd.data["spec"]["versions"]):
        message = "Compositions need a version to refer to; make one referenceable"
        raise FindingsError([xrd.finding(("spec", "versions"), "blueprint", message)])
    found: list[Finding] = []
    for index, version in enumerate(xrd.data["spec"]["versions"]):
        place = Place(xrd, ("spec", "versions", index, "schema", "openAPIV3Schema"), found)
        holder = version.get("schema") or {}
        written = holder.get("openAPIV3Schema")
        schema = _if_faultless(written) or checked_schema(written, place)
        if not found:
            holder["openAPIV3Schema"] = schema
    findings = [dataclasses.replace(each, rule="blueprint") for each in found]
    # Crossplane drops a keyword that it does not know, and the rest of the XRD works.
    if any("is not a known field" not in each.message for each in findings):
        raise FindingsError(findings)
    return tuple(dataclasses.replace(each, severity="warning") for each in findings)
