"""The chart that the base has, and what the working tree changes in it."""

import dataclasses
import posixpath
from collections.abc import Callable, Mapping

from bp_crossplane.blueprint import Blueprint, Field, chart_files
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import BOOTSTRAP, CLUSTERS, Fleet
from bp_crossplane.manifests import Document, FindingsError, some
from bp_crossplane.plan.diff import Diff
from bp_crossplane.plan.fields import Redactor, differences
from bp_crossplane.plan.model import Break, Change, Hazard, HazardType
from bp_crossplane.plan.packaged import packaged_blueprint
from bp_crossplane.plan.releases import SOURCES, blueprint_of, export_blueprint
from bp_crossplane.plan.versioning import EXAMPLES, compare_charts, samples_of


def base_blueprint(diff: Diff, head: Blueprint, base_chart: Mapping[str, str] | None) -> Blueprint:
    """Return the base's blueprint. It is `head` itself if nothing that it is made of changes."""
    if base_chart:
        return packaged_blueprint(base_chart, head)
    if diff.base_has_fleet and diff.has_changed(*SOURCES, BOOTSTRAP):
        export_blueprint(diff.revision, diff.folder)
        if diff.has_changed(*SOURCES) or _settings(diff.base) != _settings(diff.head):
            return _load_base(diff.base, diff.label)
    return head


def chart_changes(
    diff: Diff, old: Blueprint, new: Blueprint, base_chart: Mapping[str, str] | None
) -> tuple[list[Change], list[Break]]:
    """Return the change to the chart, if there is one, and the breaks in its APIs."""

    def samples() -> list[Document]:
        diff.export((f"{CLUSTERS}/", f"{EXAMPLES}/"))
        return samples_of(diff.base)

    changes, breaks = _compare(old, base_chart, new, samples)
    has_all_sources = diff.base_has_chart and not diff.head.workspace.layers_sources()
    if not (base_chart or has_all_sources) and old.version != new.version:
        changes = [_with_installed_sources(each, old, new) for each in changes]
    return changes, breaks


def _settings(fleet: Fleet) -> tuple[str | None, bool]:
    version = fleet.bootstrap.chart_version if fleet.bootstrap else None
    return version, fleet.workspace.layers_sources()


def _load_base(old: Fleet, base: str) -> Blueprint:
    try:
        return blueprint_of(old.workspace)
    except FindingsError as error:
        root = f"{old.workspace.root}/"
        findings = (
            dataclasses.replace(each, file=each.file.replace(root, f"{base}:"))
            for each in error.findings
        )
        raise InputError(
            f"the blueprint of {base} cannot be read, so what exists is not known; plan against "
            f"the last revision that validates\n{FindingsError(findings)}"
        ) from error


def _compare(
    old: Blueprint,
    old_files: Mapping[str, str] | None,
    new: Blueprint,
    samples: Callable[[], list[Document]],
) -> tuple[list[Change], list[Break]]:
    if old is new:
        return [], []
    change = compare_charts(old_files or chart_files(old), chart_files(new), samples)
    if not change.files and old.version == new.version:
        return [], []
    notes = list(change.compatibility.trials)
    if change.files:
        notes.insert(0, f"It differs in {some(map(posixpath.basename, change.files))}.")
    before, after = ({"version": each.version, "packages": each.packages} for each in (old, new))
    summary = Change(
        "changed",
        "Chart",
        fields=Redactor([]).show(
            differences(before, after, lambda _path: Field("list", list_type="set"))
        ),
        notes=tuple(notes),
        hazards=(change.hazard,) if change.hazard else (),
    )
    return [summary], change.compatibility.breaks


def _with_installed_sources(change: Change, old: Blueprint, new: Blueprint) -> Change:
    """Both charts were built with this bp's sources, but the published one may not have been."""
    advice = "give the old chart with --base-chart or --published"
    if chart_files(old) | {"Chart.yaml": ""} != chart_files(new) | {"Chart.yaml": ""}:
        note = f"If another bp built version {old.version}, {advice}."
        return dataclasses.replace(change, notes=(*change.notes, note))
    why = "only the version changes in Git, so what this bp builds differently is not known"
    hazard = Hazard.of(HazardType.UNKNOWN, why, advice)
    return dataclasses.replace(change, hazards=(*change.hazards, hazard))
