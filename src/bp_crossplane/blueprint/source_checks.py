"""Checks of the blueprint itself: what a cluster would refuse, or accept and then ignore."""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path

from bp_crossplane.blueprint.chart import (
    KEEP,
    Chart,
    chart_files,
    release_size,
    template_chart,
    templated_documents,
)
from bp_crossplane.blueprint.family_checks import check_family, lacking_field
from bp_crossplane.blueprint.model import ID_FIELD, STAGES, Api, Blueprint
from bp_crossplane.blueprint.offerings import FAMILY as OFFERINGS
from bp_crossplane.blueprint.offerings.grants import missing_roles
from bp_crossplane.blueprint.report import Emitted, Report
from bp_crossplane.blueprint.scripts import Scripts
from bp_crossplane.blueprint.stage_checks import misspelt_stages
from bp_crossplane.blueprint.values import overlay
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    Identity,
    Json,
    Severity,
    field,
    text_at,
)
from bp_crossplane.workspace import Workspace, clone_root, is_installed

# Crossplane silently drops every other keyword from these two nodes of an XRD's schema.
_KEPT_KEYWORDS = {
    "type",
    "properties",
    "required",
    "oneOf",
    "description",
    "x-kubernetes-validations",
    "x-kubernetes-preserve-unknown-fields",
}
# Where Helm says that a template failed. The last place is the innermost.
_TEMPLATE_LINE = re.compile(r"/(templates/[\w./-]*\w)(?::(\d+))?")
# A Secret holds 1 MiB. The rest is for a sovereign's values and for what the estimate leaves out.
MAX_RELEASE_BYTES = 1_000_000


def check_blueprint(
    workspace: Workspace, blueprint: Blueprint, chart: Chart | Path, report: Report
) -> None:
    """Check every API, and both stages of the staged chart with every family on."""
    seen: dict[tuple[str, str], Document] = {}
    scripts, is_clone = Scripts(workspace), workspace.root == clone_root()
    for api in blueprint.apis:
        report.checked["XRD"] += 1
        report.checked["Composition"] += len(api.compositions)
        report.findings += [*api.warnings, *_check_xrd(blueprint, api)]
        for composition in api.compositions.values():
            report.findings += _check_composition(api, composition)
            for step in composition.data["spec"].get("pipeline", []):
                # The API server does not look inside a step's input.
                given, label = step.get("input", {}), f"the input of step {step['step']}"
                type_meta = text_at(given, "apiVersion"), text_at(given, "kind")
                if "script" in given or blueprint.kinds.get(*type_meta):
                    report.emitted.append(Emitted(given, label, composition))
                if api.shared_text and api.family != OFFERINGS:
                    report.findings += scripts.faults_in_loading(text_at(given, "script"))
        for document in (api.xrd, *api.compositions.values()):
            kind, name = document.data["kind"], document.data["metadata"]["name"]
            if (first := seen.setdefault((kind, name), document)) is not document:
                message = f"{kind} {name} is also defined in {first.file}; rename one"
                report.findings.append(document.finding(("metadata",), "blueprint", message))
    for family in blueprint.families.values():
        # A workspace may have dropped APIs that an installed family.yaml speaks of.
        if (file := family.files.get("family.yaml")) and (not is_installed(file) or is_clone):
            report.findings += check_family(blueprint, family)
    report.findings += misspelt_stages(workspace, blueprint)
    _check_stages(workspace, blueprint, chart, report, seen)


def _check_stages(
    workspace: Workspace,
    blueprint: Blueprint,
    chart: Chart | Path,
    report: Report,
    apis: dict[tuple[str, str], Document],
) -> None:
    def source_of(template: str) -> Document:
        origins = blueprint.chart_origins
        return Document(workspace.display(origins.get(template, origins["Chart.yaml"])), {})

    rendered: set[Identity] = set()
    for stage in STAGES:
        try:
            documents = templated_documents(chart, stage, blueprint.values_with_everything)
        except InputError as error:
            template, line = [("", ""), *_TEMPLATE_LINE.findall(str(error))][-1]
            finding = source_of(template).finding((), "chart", str(error))
            report.findings.append(dataclasses.replace(finding, line=int(line or 1)))
            continue
        objects = [document.data for document in documents]
        if problem := _size_problem(blueprint, chart, stage, objects):
            report.findings.append(source_of("").finding((), "release-size", *problem))
        if stage == "apis":
            report.findings += missing_roles(blueprint.apis, objects)
        report.checked["chart object"] += len(objects)
        for document in documents:
            obj, identity = document.data, Identity.of(document.data)
            source = apis.get((identity.kind, identity.name)) or source_of(document.file)
            label = f"{identity.kind} {identity.name}"
            report.emitted.append(Emitted(obj, label, source, of_chart=True))
            if identity in rendered and (identity.kind, identity.name) not in apis:
                fix = 'put it under one `if eq .Values.stage "configs"` or "apis", in one template'
                message = f"the chart has {label} twice, which Helm cannot install; {fix}"
                report.findings.append(source.finding((), "chart", message))
            rendered.add(identity)
            if field(obj, "metadata", "annotations", KEEP) != "keep":
                fix = 'add `include "bp.metadata" . | nindent 2` to its metadata'
                message = f"Helm would delete {label} with its release or its family; {fix}"
                report.findings.append(source.finding((), "chart", message, "warning"))


def _size_problem(
    blueprint: Blueprint, chart: Chart | Path, stage: str, objects: list[Json]
) -> tuple[str, Severity] | None:
    """Refuse a chart that no longer fits Helm. Few sovereigns have more than one cloud on."""
    files = chart_files(blueprint)
    if (size := release_size(files, objects)) <= MAX_RELEASE_BYTES:
        return None
    message = (
        f"stage {stage} would take about {size:,} bytes of the 1 MiB Secret in which Helm "
        f"keeps a release; remove plans or APIs until it is under {MAX_RELEASE_BYTES:,}"
    )
    values = blueprint.values_with_everything
    clouds = (it for it in blueprint.families.values() if it.cloud and it.key in values)
    off = {it.key: {"enabled": False} for it in clouds if it.cloud and not it.cloud.is_default}
    if release_size(files, template_chart(chart, stage, overlay(values, off))) > MAX_RELEASE_BYTES:
        return message, "error"
    return f"with every cloud on, {message}, or keep each sovereign to one cloud", "warning"


def _check_xrd(blueprint: Blueprint, api: Api) -> Iterator[Finding]:
    spec = api.xrd.data["spec"]
    expected = f"{spec['names']['plural']}.{api.group}"
    if api.xrd.data["metadata"]["name"] != expected:
        message = f"an XRD is named after its plural and group; call it {expected}"
        yield api.xrd.finding(("metadata", "name"), "blueprint", message)
    default = spec.get("defaultCompositionRef", {}).get("name")
    if default and default not in api.compositions:
        message = f"there is no Composition {default}; use {', '.join(api.compositions)}"
        yield api.xrd.finding(("spec", "defaultCompositionRef"), "blueprint", message)
    id_field = text_at(api.xrd.data, "metadata", "annotations", ID_FIELD)
    if id_field and (fault := lacking_field(api, ("status", id_field))):
        yield api.xrd.finding((), "blueprint", f"id_field is wrong, as a {api.kind} {fault}")
    for index, version in enumerate(spec["versions"]):
        root: FieldPath = ("spec", "versions", index, "schema", "openAPIV3Schema")
        nodes = version.get("schema", {}).get("openAPIV3Schema", {}).get("properties", {})
        for node in ("spec", "status"):
            for keyword in sorted(nodes.get(node, {}).keys() - _KEPT_KEYWORDS):
                message = f"Crossplane drops {keyword} on {node}; move it to a field below"
                yield api.xrd.finding((*root, "properties", node, keyword), "blueprint", message)
        kind = blueprint.kinds.get(f"{api.group}/{version['name']}", api.composite_kind)
        for violation in kind.check_rules() if kind else ():
            yield api.xrd.finding((*root, *violation.path), violation.rule, violation.message)


def _check_composition(api: Api, composition: Document) -> Iterator[Finding]:
    named = composition.data["spec"]["compositeTypeRef"]
    versions = [each["name"] for each in api.xrd.data["spec"]["versions"] if each["referenceable"]]
    expected = [{"apiVersion": f"{api.group}/{v}", "kind": api.composite_kind} for v in versions]
    if named not in expected:
        fix = f"use {api.composite_kind} of the group {api.group}, at its referenceable version"
        message = f"this is not the XRD's type; {fix}"
        yield composition.finding(("spec", "compositeTypeRef"), "blueprint", message)
