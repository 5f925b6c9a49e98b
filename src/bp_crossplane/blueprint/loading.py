"""A workspace's sources to a Blueprint."""

import dataclasses
from pathlib import Path

from bp_crossplane.blueprint.families import Family, load_families, load_packages, read_object
from bp_crossplane.blueprint.model import CHART_NAME, FAMILY_LABEL, Api, Blueprint
from bp_crossplane.blueprint.offerings import load_offerings
from bp_crossplane.blueprint.scripts import Scripts
from bp_crossplane.blueprint.tables import Table, load_tables
from bp_crossplane.blueprint.templating import Templates
from bp_crossplane.kube import Kinds, derive_crds, load_crds
from bp_crossplane.manifests import Document, Finding, FindingsError
from bp_crossplane.workspace import Workspace

SWITCH_ANNOTATION = "compose.openova.io/switch"
_XRD = ("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
_COMPOSITION = ("apiextensions.crossplane.io/v1", "Composition")


def load_blueprint(
    workspace: Workspace, crds: Path | None = None, version: str | None = None
) -> Blueprint:
    """Template every source. Real CRDs outrank our tables, and `version` outranks Chart.yaml."""
    folder = workspace.source(f"charts/{CHART_NAME}")
    chart = read_object(workspace, folder / "Chart.yaml").data
    default_values = read_object(workspace, folder / "values.yaml").data
    families = load_families(workspace)
    tables = load_tables(workspace)
    scripts = Scripts(workspace, tables)
    apis = _load_apis(workspace, scripts, tables, families)
    apis += load_offerings(workspace, tables)

    kinds = Kinds()
    for table in tables.values():
        kinds.add(table.to_kind())
    whole = load_crds(crds) if crds else []
    whole += [crd for api in apis for crd in derive_crds(api.xrd.data)]
    for crd in whole:
        kinds.add_crd(crd)
    return Blueprint(
        chart_folder=folder,
        chart=chart | ({"version": version} if version else {}),
        default_values=default_values,
        values_schema=read_object(workspace, folder / "values.schema.json").data,
        packages=load_packages(workspace, families),
        apis=apis,
        tables=tables,
        kinds=kinds,
        families=families,
        complete_kinds=frozenset(
            (f"{crd['spec']['group']}/{served['name']}", crd["spec"]["names"]["kind"])
            for crd in whole
            for served in crd["spec"]["versions"]
        ),
    )


def _load_apis(
    workspace: Workspace,
    scripts: Scripts,
    tables: dict[tuple[str, str], Table],
    families: dict[str, Family],
) -> list[Api]:
    folder = workspace.source("platform/crossplane/compositions")
    templates = Templates(workspace, folder)
    names = {
        path.stem.removeprefix(prefix)
        for prefix in ("xrd-", "composition-")
        for path in folder.glob(f"{prefix}*.yaml")
    }
    apis: list[Api] = []
    findings: list[Finding] = []
    for name in sorted(names):
        try:
            xrd, composition = (
                _render(workspace, templates, folder / f"{prefix}-{name}.yaml", name, tables[kind])
                for prefix, kind in (("xrd", _XRD), ("composition", _COMPOSITION))
            )
            apis.append(_assemble(name, xrd, composition, scripts, families))
        except FindingsError as error:
            findings += error.findings
    if findings:
        raise FindingsError(sorted(set(findings)))
    return apis


def _render(
    workspace: Workspace, templates: Templates, path: Path, name: str, table: Table
) -> Document:
    if not path.is_file():
        message = "an API needs both an XRD and a Composition; add this file"
        raise FindingsError([Finding(workspace.display(path), 1, "error", "blueprint", message)])
    document = templates.render(path, name)
    if document.data.get("kind") != table.kind or "spec" not in document.data:
        message = f"this file must give a {table.kind} with a spec; extend a file of partials/"
        raise FindingsError([document.finding(("kind",), "blueprint", message)])
    if violations := table.to_kind().admit(document.data).violations:
        raise FindingsError(document.finding(v.path, v.rule, v.message) for v in violations)
    return document


def _assemble(
    name: str, xrd: Document, composition: Document, scripts: Scripts, families: dict[str, Family]
) -> Api:
    metadata = xrd.data["metadata"]
    label = metadata.get("labels", {}).get(FAMILY_LABEL)
    family = next((key for key, each in families.items() if label in (each.label, key)), None)
    if family is None:
        known = ", ".join(each.label for each in families.values())
        message = f"there is no family {label!r}; use one of {known}, or add one to families/"
        raise FindingsError([xrd.finding(("metadata", "labels"), "blueprint", message)])
    switch = metadata.get("annotations", {}).get(SWITCH_ANNOTATION)
    api = Api(name, family, switch, xrd, {composition.data["metadata"]["name"]: composition})
    for step in composition.data["spec"].get("pipeline", []):
        if step.get("input", {}).get("script") == "":
            bundle = scripts.bundle(name)
            step["input"]["script"] = bundle.text()
            api = dataclasses.replace(api, shared_text=bundle.helpers, warnings=bundle.warnings)
    return api
