"""What users write, read and admitted as an API server would."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

from bp_crossplane.blueprint.model import Api, Blueprint
from bp_crossplane.blueprint.report import Report
from bp_crossplane.blueprint.values import advice
from bp_crossplane.kube import Violation
from bp_crossplane.manifests import (
    SOPS_MARK,
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    Json,
    Severity,
    format_path,
    leaves,
    text_at,
    without_sops,
)
from bp_crossplane.workspace import Workspace

EXTERNAL_NAME = "crossplane.io/external-name"


@dataclasses.dataclass
class Claim:
    """An admitted claim or bare composite. `obj` has its defaults."""

    document: Document
    api: Api
    obj: Json

    @functools.cached_property
    def identity(self) -> Identity:
        return self.api.identity(self.obj)

    @property
    def external_name(self) -> str | None:
        return text_at(self.obj, "metadata", "annotations", EXTERNAL_NAME) or None

    def __str__(self) -> str:
        return str(self.identity)


@dataclasses.dataclass
class Admitted:
    """Documents, sorted by what became of them at admission."""

    claims: dict[Identity, Claim] = dataclasses.field(default_factory=dict)
    # Claims that have a finding already, so that a reference to one is not a second finding.
    refused: set[Identity] = dataclasses.field(default_factory=set)
    # Objects of kinds that we have no whole schema for.
    unchecked: list[Document] = dataclasses.field(default_factory=list)
    # All that is no claim, checked or not.
    others: list[Document] = dataclasses.field(default_factory=list)


def read_files(workspace: Workspace, paths: Iterable[Path], report: Report) -> list[Document]:
    """Read each file once. One that cannot be read is a finding, and does not stop the others."""
    documents = []
    for path in {path.resolve(): path for path in paths}.values():
        file = workspace.display(path)
        try:
            found = workspace.read_documents(path)
        except FindingsError as error:
            report.findings += error.findings
            continue
        if not found:
            report.findings.append(Finding(file, 1, "warning", "empty", "the file holds nothing"))
        documents += found
    return documents


def admit_objects(
    blueprint: Blueprint, documents: Iterable[Document], report: Report, marks: Iterable[str] = ()
) -> Admitted:
    """Do to each object what an API server would.

    A value that is encrypted, or that holds one of `marks`, will be another by then.
    """
    marks = (SOPS_MARK, *marks)
    admitted = Admitted()
    for document in map(without_sops, documents):
        api = blueprint.api_of(document.data)
        admitted.others += [] if api else [document]
        type_meta = (str(document.data.get("apiVersion")), str(document.data.get("kind")))
        kind = blueprint.kinds.get(*type_meta) if type_meta in blueprint.complete_kinds else None
        if kind is None:
            if finding := _misnamed_kind(blueprint, document):
                report.findings.append(finding)
            else:
                admitted.unchecked.append(document)
            continue
        report.checked["claim" if api else "other object"] += 1
        admission = kind.admit(document.data)
        if admission.violations:
            hidden = {at for at, it in leaves(document.data) if any(m in str(it) for m in marks)}
            report.findings += [_finding(document, it, hidden) for it in admission.violations]
        if api is None:
            continue
        claim = Claim(document, api, admission.object)
        if admission.violations:
            admitted.refused.add(api.identity(document.data))
        elif (first := admitted.claims.setdefault(claim.identity, claim)) is not claim:
            where = f"{first.document.file}:{first.document.line()}"
            message = f"{claim} is also at {where}; rename or remove one"
            report.findings.append(document.finding(("metadata", "name"), "duplicate", message))
    return admitted


def _finding(document: Document, violation: Violation, hidden: set[FieldPath]) -> Finding:
    path = violation.path
    if violation.rule != "unknown-field" and path in hidden:
        message = (
            f"Git does not show the value of {format_path(path)}, so only the cluster can judge "
            "this object; hide only what is secret"
        )
        return document.finding(path, "incomplete", message, "warning")
    return document.finding(path, violation.rule, violation.message)


def unchecked_findings(documents: Iterable[Document], severity: Severity) -> Iterator[Finding]:
    """Count, by kind, the objects that nothing could judge."""
    by_kind: dict[str, list[Document]] = {}
    for document in documents:
        kind = f"{document.data['kind']} ({document.data['apiVersion']})"
        by_kind.setdefault(kind, []).append(document)
    for kind, found in by_kind.items():
        message = f"{len(found)} of kind {kind} not checked; pass its CRD with --crds"
        yield found[0].finding((), "unchecked", message, severity)


def _misnamed_kind(blueprint: Blueprint, document: Document) -> Finding | None:
    api_version, kind = document.data.get("apiVersion"), document.data.get("kind")
    if not (api_version and kind and isinstance(api_version, str) and isinstance(kind, str)):
        return document.finding((), "unknown-kind", "an object needs apiVersion and kind; add them")
    ours = {
        name: f"{api.group}/{version['name']}"
        for api in blueprint.apis
        for name in filter(None, (api.claim_kind, api.composite_kind))
        for version in api.xrd.data["spec"]["versions"]
        if version["served"]
    }
    if kind in ours:
        message = f"{kind} is not served at {api_version}; write apiVersion: {ours[kind]}"
        return document.finding(("apiVersion",), "unknown-kind", message)
    if api_version.partition("/")[0] not in {api.group for api in blueprint.apis}:
        return None
    message = f"there is no kind {kind}; {advice(kind, sorted(ours))}"
    return document.finding(("kind",), "unknown-kind", message)
