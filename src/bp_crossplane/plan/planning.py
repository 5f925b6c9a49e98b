"""The plan of a fleet: which sovereigns a change can touch, and what it does to the blueprint."""

import dataclasses
import posixpath
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bp_crossplane.blueprint import Blueprint, Field, chart_files
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import BOOTSTRAP, BUNDLE, CLUSTERS, Fleet, parallel_map
from bp_crossplane.manifests import Document, FindingsError, some
from bp_crossplane.plan.delivery import reads
from bp_crossplane.plan.fields import Redactor, differences
from bp_crossplane.plan.git import PathReference, Repository, Revision
from bp_crossplane.plan.history import fleet_at
from bp_crossplane.plan.merging import has_moved_on, merge_into
from bp_crossplane.plan.model import Break, Change, Hazard, HazardType, Plan, SovereignPlan
from bp_crossplane.plan.packaged import packaged_blueprint
from bp_crossplane.plan.releases import SOURCES, Releases, blueprint_of, export_blueprint
from bp_crossplane.plan.sovereigns import plan_sovereign
from bp_crossplane.plan.versioning import EXAMPLES, compare_charts, samples_of
from bp_crossplane.workspace import Workspace

_BATCH = 20
_IGNORE_FILES = (".sourceignore", ".gitignore")


def make_plan(
    workspace: Workspace,
    base: str,
    *,
    allow_destroy: bool = False,
    allow: Iterable[HazardType] = (),
    base_chart: Mapping[str, str] | None = None,
    progress: Callable[[str], None] = lambda _text: None,
) -> Plan:
    """Compare a Git revision with the working tree. It writes only to a temporary folder.

    `base_chart` has the files of the chart that the sovereigns run, where Git does not.
    """
    revision = Repository.around(workspace.root).revision(base)
    is_merged = has_moved_on(revision)
    with tempfile.TemporaryDirectory(prefix="bp-merge-") as name:
        head = Fleet(workspace)
        if is_merged:
            merge_into(Path(name), revision, base)
            head = Fleet(Workspace(Path(name) / revision.repository.prefix), prefix="")
            revision = Repository.around(head.workspace.root).revision(revision.commit)
        plan = _compare(revision, base, head, base_chart, progress)
    return dataclasses.replace(
        plan, allow_destroy=allow_destroy, allowed=frozenset(allow), is_merged=is_merged
    )


def _compare(
    revision: Revision,
    base: str,
    head: Fleet,
    base_chart: Mapping[str, str] | None,
    progress: Callable[[str], None],
) -> Plan:
    workspace, prefix = head.workspace, revision.repository.prefix
    # Git works while the blueprint loads.
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(_changes_and_references, revision)
        blueprint = blueprint_of(workspace)
        changed, references = asked.result()

    def has_changed(*starts: str) -> bool:
        return any(path.startswith(tuple(prefix + each for each in starts)) for path in changed)

    had_fleet = any(revision.files_at(prefix + each) for each in (BOOTSTRAP, CLUSTERS, *SOURCES))
    if not (had_fleet or head.bootstrap or head.names or has_changed(*SOURCES)):
        raise InputError("there is no fleet here or in the base; `bp init` starts one")
    with tempfile.TemporaryDirectory(prefix="bp-plan-") as name:
        scratch = Path(name).resolve()
        tree = scratch / "base"
        old = fleet_at(revision, tree, base)

        def export(starts: Iterable[str]) -> None:
            revision.export((prefix + each for each in starts), tree)

        def samples() -> list[Document]:
            export((f"{CLUSTERS}/", f"{EXAMPLES}/"))
            return samples_of(old)

        before = blueprint
        if base_chart:
            before = packaged_blueprint(base_chart, blueprint)
        elif had_fleet and has_changed(*SOURCES, BOOTSTRAP):
            export_blueprint(revision, tree)
            if has_changed(*SOURCES) or _blueprint_settings(old) != _blueprint_settings(head):
                before = _base_blueprint(old, base)
        changes, breaks = _blueprint_changes(before, base_chart, blueprint, samples)
        is_ours = bool(revision.files_at(prefix + SOURCES[0])) and not workspace.layers_sources()
        if not (base_chart or is_ours) and before.version != blueprint.version:
            changes = [_with_installed_sources(each, before, blueprint) for each in changes]
        if not had_fleet:
            changes.append(_new_fleet(revision, changed))

        top = f"{prefix}{CLUSTERS}/"
        was, now = {*_sovereigns_of(revision.files_at(top), top)}, {*head.names}
        reached = _reaching(changed, references)
        # Git does not report a sovereign that it is told to ignore.
        touched = now - was | {*_sovereigns_of(reached, top)}
        if changes or base_chart or any(path.endswith(_IGNORE_FILES) for path in changed):
            touched |= was
        # Any sovereign may read a file outside their folders. Only its delivery graph tells.
        is_shared = any(
            next(_sovereigns_of([path], top), None) not in now
            for path in reached - {prefix + BOOTSTRAP}
        )
        names = sorted(was | touched if is_shared else touched)
        edited = frozenset(posixpath.relpath(f"/{path}", f"/{prefix}") for path in changed)
        if not changes and has_changed(f"{BUNDLE}/") and revision.files_at(prefix + SOURCES[0]):
            note = f"To publish it, raise the chart's version above {blueprint.version}."
            changes.append(Change("changed", "Bundle", notes=(note,)))
        # With no slash at the end, since a sovereign's folder may be a link.
        export(f"{CLUSTERS}/{each}" for each in touched)
        is_known = bool(base_chart or head.chart_version or revision.files_at(prefix + SOURCES[0]))
        releases = Releases(before, blueprint, revision, scratch, is_known)

        def planner(name: str) -> SovereignPlan:
            if name in touched or (head.is_sovereign(name) and reads(head.load(name), edited)):
                return plan_sovereign(name, old, head, releases, edited)
            return SovereignPlan(name)

        plans = [each for each in _plans(planner, names, progress) if each.changes or each.findings]
    return Plan(base, revision.commit, changes, breaks, plans)


def _changes_and_references(revision: Revision) -> tuple[set[str], list[PathReference]]:
    revision.files_at("")  # reads the commit's tree, for later calls
    return revision.changed_files(), revision.repository.path_references()


def _new_fleet(revision: Revision, changed: set[str]) -> Change:
    """Describe a fleet that the base lacks. It is unsafe if it has only moved to this folder."""
    for path in sorted(each for each in changed if posixpath.basename(each) == BOOTSTRAP):
        folder = path.removesuffix(BOOTSTRAP)
        is_gone = not (revision.repository.top / path).exists()
        if is_gone and revision.files_at(f"{folder}{CLUSTERS}/"):
            why = (
                f"the base has a fleet in ./{folder}, where its sovereigns' Flux stops; this plan "
                "cannot compare the two, and Flux prunes what the new folder lacks"
            )
            step = "Move the fleet in a commit that changes only its paths; pass --allow destroy."
            return Change("created", "Fleet", hazards=(Hazard(HazardType.DESTROY, why, (step,)),))
    return Change("created", "Fleet", notes=("The base has no fleet, so everything is new.",))


def _blueprint_settings(fleet: Fleet) -> tuple[str | None, bool]:
    version = fleet.bootstrap.chart_version if fleet.bootstrap else None
    return version, fleet.workspace.layers_sources()


def _base_blueprint(old: Fleet, base: str) -> Blueprint:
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


def _blueprint_changes(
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


def _sovereigns_of(paths: Iterable[str], top: str) -> Iterator[str]:
    for path in paths:
        name = path[len(top) :].partition("/")[0]
        if path.startswith(top) and name[:1] not in "_.":
            yield name


def _reaching(changed: set[str], references: list[PathReference]) -> set[str]:
    """Add to the changed files those that lead to one, however many steps away."""
    by_target: dict[str, list[str]] = {}
    for file, target in references:
        by_target.setdefault(target, []).append(file)
    found, fresh = set(changed), changed
    while fresh and by_target:
        lengths = {len(target) for target in by_target}
        hit = {path[:length] for path in fresh for length in lengths} & by_target.keys()
        fresh = {file for target in hit for file in by_target.pop(target)} - found
        found |= fresh
    return found


def _plans(
    planner: Callable[[str], SovereignPlan], names: list[str], progress: Callable[[str], None]
) -> Iterator[SovereignPlan]:
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    for done, plans in enumerate(parallel_map(lambda batch: [*map(planner, batch)], batches)):
        progress(f"Planned {done * _BATCH + len(plans):,} of {len(names):,} sovereigns")
        yield from plans
