"""The plan of a fleet: which sovereigns a change reaches, and the plan of each."""

import dataclasses
import posixpath
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bp_crossplane.errors import InputError
from bp_crossplane.fleet import BOOTSTRAP, BUNDLE, CLUSTERS, Fleet, parallel_map
from bp_crossplane.plan.chart import base_blueprint, chart_changes
from bp_crossplane.plan.delivery import reads
from bp_crossplane.plan.diff import Diff
from bp_crossplane.plan.git import PathReference, Repository, Revision
from bp_crossplane.plan.history import fleet_at
from bp_crossplane.plan.merging import has_moved_on, merge_into
from bp_crossplane.plan.model import Change, Hazard, HazardType, Plan, SovereignPlan
from bp_crossplane.plan.releases import SOURCES, Releases, blueprint_of
from bp_crossplane.plan.sovereigns import plan_sovereign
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
    # Git works while the blueprint loads.
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(_changes_and_references, revision)
        blueprint = blueprint_of(head.workspace)
        changed, references = asked.result()

    with tempfile.TemporaryDirectory(prefix="bp-plan-") as name:
        scratch = Path(name).resolve()
        folder = scratch / "base"
        diff = Diff(revision, base, folder, fleet_at(revision, folder, base), head, changed)
        if not (diff.base_has_fleet or head.bootstrap or head.names or diff.has_changed(*SOURCES)):
            raise InputError("there is no fleet here or in the base; `bp init` starts one")
        before = base_blueprint(diff, blueprint, base_chart)
        changes, breaks = chart_changes(diff, before, blueprint, base_chart)
        if not diff.base_has_fleet:
            changes.append(_new_fleet(revision, changed))

        touched, names = _reached(diff, references, has_new_chart=bool(changes or base_chart))
        if not changes and diff.has_changed(f"{BUNDLE}/") and diff.base_has_chart:
            note = f"To publish it, raise the chart's version above {blueprint.version}."
            changes.append(Change("changed", "Bundle", notes=(note,)))
        # With no slash at the end, since a sovereign's folder may be a link.
        diff.export(f"{CLUSTERS}/{each}" for each in touched)
        knows_published = bool(base_chart or head.chart_version or diff.base_has_chart)
        releases = Releases(before, blueprint, revision, scratch, knows_published)
        edited = frozenset(posixpath.relpath(f"/{path}", f"/{diff.prefix}") for path in changed)

        def planner(name: str) -> SovereignPlan:
            if name in touched or (head.is_sovereign(name) and reads(head.load(name), edited)):
                return plan_sovereign(name, diff.base, head, releases, edited)
            return SovereignPlan(name)

        plans = [each for each in _plans(planner, names, progress) if each.changes or each.findings]
    return Plan(base, revision.commit, changes, breaks, plans)


def _reached(
    diff: Diff, references: list[PathReference], *, has_new_chart: bool
) -> tuple[set[str], list[str]]:
    """Return the sovereigns that the change is known to reach, and all that it may reach."""
    top = f"{diff.prefix}{CLUSTERS}/"
    was, now = {*_sovereigns_of(diff.revision.files_at(top), top)}, {*diff.head.names}
    files = _reaching(diff.changed, references)
    # Git does not report a sovereign that it is told to ignore.
    touched = now - was | {*_sovereigns_of(files, top)}
    if has_new_chart or any(path.endswith(_IGNORE_FILES) for path in diff.changed):
        touched |= was
    # Any sovereign may read a file outside their folders. Only its delivery graph tells.
    is_shared = any(
        next(_sovereigns_of([path], top), None) not in now
        for path in files - {diff.prefix + BOOTSTRAP}
    )
    return touched, sorted(was | touched if is_shared else touched)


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
