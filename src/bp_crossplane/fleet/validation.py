"""Validation of a whole fleet, of some sovereigns, or of claim files."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.blueprint import (
    STAGES,
    Blueprint,
    Chart,
    Emitted,
    Report,
    admit_objects,
    read_files,
    template_chart,
    unchecked_findings,
)
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.bundle import BUNDLE, bundle_age
from bp_crossplane.fleet.checker import Batch, Checker
from bp_crossplane.fleet.kustomize import build, read_unbuilt
from bp_crossplane.fleet.plain_xrds import admit_plain_claims
from bp_crossplane.fleet.rules.families import apply_claim_rules
from bp_crossplane.fleet.rules.files import unlisted
from bp_crossplane.fleet.rules.ownership import compositions_name_no_delivery_api
from bp_crossplane.fleet.rules.scope import ClaimScope
from bp_crossplane.fleet.rules.secrets import clear_secrets
from bp_crossplane.fleet.rules.unique import UniqueValue, clashes
from bp_crossplane.fleet.sovereign import CLUSTERS, Fleet
from bp_crossplane.fleet.workers import parallel_map, threaded_map
from bp_crossplane.manifests import Document, Finding, Identity, Json
from bp_crossplane.simulate import check_claims
from bp_crossplane.workspace import Workspace

Progress = Callable[[str], None]

_BATCH_SIZE = 20
# Forking costs more than reading what a few runs of Helm give.
_MOST_JOBS_IN_THREADS = 12


def check_claim_files(
    workspace: Workspace,
    blueprint: Blueprint,
    paths: Iterable[Path],
    report: Report,
    *,
    strict: bool = False,
) -> None:
    """Check files as if they were all that one cluster gets, with every family on."""
    documents = read_files(workspace, paths, report)
    admitted = admit_objects(blueprint, admit_plain_claims(blueprint, documents, report)[1], report)
    values = blueprint.values_with_everything
    composed = check_claims(blueprint, admitted, values, report, dangling="warning")
    report.findings += unchecked_findings(admitted.unchecked, "error" if strict else "warning")
    scope = ClaimScope(blueprint, documents, admitted, composed, values=None)
    findings, unique = apply_claim_rules(scope)
    report.findings += [*findings, *clashes(unique)]
    # Such a file need not be in Git.
    report.findings += clear_secrets(documents, "warning")


def check_fleet(
    fleet: Fleet,
    blueprint: Blueprint,
    chart: Chart | Path,
    report: Report,
    *,
    only: Sequence[str] = (),
    strict: bool = False,
    progress: Progress = lambda _text: None,
) -> None:
    """Check the blueprint and every sovereign, or `only` some."""
    for name in only:
        fleet.require(name)
    names = sorted(set(only)) or fleet.names
    # Whatever may have to be installed says so now, and once.
    tools.require("helm")
    if not only:
        from bp_crossplane.blueprint import check_blueprint  # slow to import

        progress("Checking the blueprint")
        check_blueprint(fleet.workspace, blueprint, chart, report)
        report.findings += compositions_name_no_delivery_api(blueprint)
    if fleet.bootstrap:
        report.findings += fleet.bootstrap.placeholders()
        report.findings += bundle_age(fleet.workspace)

    checker, total = Checker(fleet, blueprint), Batch(report)
    batches = [names[start : start + _BATCH_SIZE] for start in range(0, len(names), _BATCH_SIZE)]
    for batch in parallel_map(checker.check, batches):
        total.absorb(batch)
        progress(f"Checked {report.checked['sovereign']:,} of {len(names):,} sovereigns")
    _template_charts(chart, list(total.values.values()), report, progress)
    report.findings += unchecked_findings(total.unchecked, "error" if strict else "warning")
    if only:
        report.findings += _clashes_with_others(fleet, checker, names, total.unique)
    else:
        report.findings += clashes(total.unique)
        report.findings += _orphans(fleet, total.shared_files)


def _template_charts(
    chart: Chart | Path,
    groups: list[list[tuple[Json, Document]]],
    report: Report,
    progress: Progress,
) -> None:
    """Have Helm render both stages once for each group of sovereigns with like values."""
    jobs = [(stage, group) for group in groups for stage in STAGES]
    work = functools.partial(_template, chart)
    spread = parallel_map if len(jobs) > _MOST_JOBS_IN_THREADS else threaded_map
    outcomes = spread(work, [(stage, group[0][0]) for stage, group in jobs])
    seen: set[str] = set()
    for done, ((_, group), outcome) in enumerate(zip(jobs, outcomes, strict=True), 1):
        progress(f"Templated the chart {done:,} of {len(jobs):,} times")
        if isinstance(outcome, str):
            report.findings += [place.finding((), "values", outcome) for _, place in group]
            continue
        report.checked["chart object"] += len(outcome)
        for obj in outcome:
            if (text := repr(obj)) not in seen:
                seen.add(text)
                label = str(Identity.of(obj))
                report.emitted.append(Emitted(obj, label, group[0][1], of_chart=True))


def _template(chart: Chart | Path, job: tuple[str, Json]) -> list[Json] | str:
    try:
        return template_chart(chart, *job)
    except InputError as error:
        return str(error)


def _clashes_with_others(
    fleet: Fleet, checker: Checker, names: list[str], own: list[UniqueValue]
) -> set[Finding]:
    """Hold some sovereigns against the rest, loading only those whose files show a likely clash."""
    marks = sorted({re.escape(each.fleet_search_text) for each in own})
    others: list[UniqueValue] = []
    if marks:
        suspect = re.compile("|".join(marks))
        for name in sorted(set(fleet.names) - set(names)):
            paths = fleet.sources.below(f"{CLUSTERS}/{name}/infrastructure", "resource-plane")
            if any(suspect.search(fleet.sources.text(path)) for path in paths):
                others += checker.unique_values_of(name)
    return set(clashes(others + own)) - set(clashes(others))


def _orphans(fleet: Fleet, shared_files: set[str]) -> Iterator[Finding]:
    """Report what belongs to no sovereign: entries of bootstrap.toml, and files in clusters/."""
    bootstrap, sources = fleet.bootstrap, fleet.sources
    if bootstrap is None:
        return
    for name in bootstrap.planes.keys() - set(fleet.names):
        message = f"{name} has no folder in {CLUSTERS}/; remove this entry, or run `bp add-cluster`"
        yield bootstrap.finding(("clusters", name), "unregistered", message)
    folders = [each.name for each in (fleet.workspace.root / CLUSTERS).glob("[!_.]*/")]
    listed = shared_files | read_unbuilt(sources, BUNDLE).files
    # Other clusters are left alone, and so is what they list.
    for other in set(folders) - set(fleet.names):
        listed |= build(sources, f"{CLUSTERS}/{other}", scan=True, fetch_remotes=False).files
    yield from unlisted(sources, sources.below(CLUSTERS, *folders), listed)
