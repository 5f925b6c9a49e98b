"""XRDs that are committed as plain YAML. They judge their claims, and the cluster composes them."""

import functools
import json

from bp_crossplane.blueprint import Blueprint, Report
from bp_crossplane.errors import InputError
from bp_crossplane.kube import Kind, Kinds, derive_crds
from bp_crossplane.manifests import Document, format_path, group_of, is_a, text_at


def admit_plain_claims(
    blueprint: Blueprint, documents: list[Document], report: Report
) -> tuple[list[Document], list[Document]]:
    """Judge the claims and composites of the XRDs among documents. Return them, and the rest."""
    versions: dict[tuple[str, str], dict[str, Kind]] = {}
    for xrd in documents:
        if is_a(xrd.data, "apiextensions.crossplane.io", "CompositeResourceDefinition"):
            for kind in _kinds_of(blueprint, xrd, report):
                key = (kind.api_version.partition("/")[0], kind.kind)
                versions.setdefault(key, {})[kind.api_version] = kind
    claims, others = [], []
    for document in documents:
        data = document.data
        served = versions.get((group_of(data), text_at(data, "kind"))) if versions else None
        if served is None:
            others.append(document)
            continue
        claims.append(document)
        report.checked.update(("claim", "unsimulated claim"))
        if admitting := served.get(data["apiVersion"]):
            violations = admitting.admit(data).violations
            report.findings += [document.finding(v.path, v.rule, v.message) for v in violations]
        else:
            message = f"its XRD does not serve this version; write {' or '.join(served)}"
            report.findings.append(document.finding(("apiVersion",), "unknown-kind", message))
    return claims, others


def _kinds_of(blueprint: Blueprint, xrd: Document, report: Report) -> list[Kind]:
    try:
        kinds = _derive(json.dumps(xrd.data))
    except InputError as error:
        report.findings.append(xrd.finding(("spec",), "xrd", str(error)))
        return []
    if any(blueprint.api_of({"apiVersion": it.api_version, "kind": it.kind}) for it in kinds):
        message = "the chart has an XRD of this kind too, and only that judges claims; remove this"
        report.findings.append(xrd.finding(("spec", "names"), "ownership", message, "warning"))
        return []
    return kinds


# Many sovereigns list the same XRD, and its rules take time to compile.
@functools.lru_cache(maxsize=128)
def _derive(xrd: str) -> list[Kind]:
    kinds = Kinds()
    for crd in derive_crds(json.loads(xrd)):
        kinds.add_crd(crd)
    try:
        faults = [fault for kind in kinds for fault in kind.check_rules()]
    except (TypeError, AttributeError, KeyError, ValueError):
        raise InputError("its openAPIV3Schema is not a schema; check each field's type") from None
    if faults:
        raise InputError(f"in its schema, {format_path(faults[0].path)}: {faults[0].message}")
    return list(kinds)
