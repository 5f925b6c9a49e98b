"""How a validation's report is printed."""

import dataclasses
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from bp_crossplane.cli.output import count, result

if TYPE_CHECKING:
    from bp_crossplane.blueprint import Report
    from bp_crossplane.manifests import Finding

FORMATS = ("text", "json", "github", "markdown")


def summary(report: "Report") -> str:
    """How much was checked, with which engine, and to what end."""
    checked = ", ".join(count(number, noun) for noun, number in report.checked.items())
    errors = len(report.errors)
    outcome = f"{count(errors, 'error')}, {count(len(report.findings) - errors, 'warning')}"
    engine = "the built-in validator" if report.engine == "built-in" else report.engine
    return f"Checked {checked or 'nothing'}{f' with {engine}' if engine else ''}: {outcome}."


def build_notes(report: "Report") -> list[str]:
    """The findings and the summary. Placeholders do not hinder a build, so they share one line."""
    unset = [finding for finding in report.findings if finding.rule == "placeholder"]
    rest = [finding for finding in report.findings if finding.rule != "placeholder"]
    lines = [*map(str, rest), summary(dataclasses.replace(report, findings=rest))]
    if unset:
        files = count(len({finding.file for finding in unset}), "file")
        lines.append(
            f"Replace the placeholders in {files} before you deploy; `bp validate` lists them."
        )
    return lines


def print_report(report: "Report", format: str) -> None:
    """Prints the findings and then the summary."""
    from bp_crossplane.manifests import format_findings

    if format == "json":
        document = {
            "valid": not report.errors,
            "engine": report.engine or None,
            "checked": dict(report.checked),
            "findings": [finding.to_json() for finding in report.findings],
        }
        result(json.dumps(document, indent=2, ensure_ascii=False))
        return
    if report.findings:
        gap = "\n\n" if format == "markdown" else ""
        findings = map(_from_checkout, report.findings) if format == "github" else report.findings
        result(format_findings(findings, format) + gap)
    result(summary(report))


def _from_checkout(finding: "Finding") -> "Finding":
    """GitHub looks for an annotation's file from the top of its checkout, wherever bp runs."""
    top, path = os.environ.get("GITHUB_WORKSPACE"), Path(finding.file).resolve()
    if not (top and path.is_relative_to(Path(top).resolve())):
        return finding
    return dataclasses.replace(finding, file=str(path.relative_to(Path(top).resolve())))
