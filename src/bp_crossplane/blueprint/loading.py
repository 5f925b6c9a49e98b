"""A workspace's Blueprint: from the cache while no source has changed, or else assembled anew."""

import dataclasses
import pickle
from collections.abc import Sequence
from pathlib import Path

from bp_crossplane.blueprint import places
from bp_crossplane.blueprint.model import Blueprint, types_of
from bp_crossplane.cache import file_digest, recalled
from bp_crossplane.kube import Kinds, load_crds
from bp_crossplane.workspace import Workspace, installed_source


def load_blueprint(
    workspace: Workspace, crds: Path | Sequence[Path] | None = None, version: str | None = None
) -> Blueprint:
    """Template every source. Real CRDs outrank our tables, and `version` outranks Chart.yaml."""

    def assembled() -> bytes:
        from bp_crossplane.blueprint.assembly import assemble  # slow to import

        return pickle.dumps(assemble(workspace))

    sources = describe_sources(workspace)
    stored = recalled(
        (__name__, sources), assembled, keep_if=lambda: describe_sources(workspace) == sources
    )
    blueprint: Blueprint = pickle.loads(stored)
    if version:
        blueprint = dataclasses.replace(blueprint, chart=blueprint.chart | {"version": version})
    return _with_real_crds(blueprint, crds) if crds else blueprint


def describe_sources(workspace: Workspace) -> list[tuple[str, str, bytes | None]]:
    """All that assembling depends on: each file's path, its name in findings, and its content."""
    families = (f"{places.FAMILIES}/{name}" for name in workspace.subfolders(places.FAMILIES))
    folders = [places.COMPOSITIONS, places.OFFERINGS, *families]
    # A workspace's own copy of these may be completed from the installed one.
    completed = [places.CHART, places.FUNCTIONS, places.KINDS]
    paths = [path for each in (*folders, *completed) for path in workspace.files(each).values()]
    single = [workspace.source(places.PACKAGES)]
    if any((workspace.root / each).exists() for each in (*folders, *completed, places.PACKAGES)):
        installed = Workspace(installed_source("."))
        paths += [path for each in completed for path in installed.files(each).values()]
        single.append(workspace.root / "bootstrap.toml")  # which may layer the sources
    paths += filter(Path.is_file, single)
    return [(str(path), workspace.display(path), file_digest(path)) for path in paths]


def _with_real_crds(blueprint: Blueprint, folders: Path | Sequence[Path]) -> Blueprint:
    """A real CRD replaces the schema of a table, but not that of an XRD."""
    real, kinds, complete = load_crds(folders), Kinds(), blueprint.complete_kinds
    for kind in blueprint.kinds:
        kinds.add(kind)
    for crd in real:
        kinds.add_crd(crd)
    for kind in blueprint.kinds:
        if (kind.api_version, kind.kind) in complete:
            kinds.add(kind)
    return dataclasses.replace(blueprint, kinds=kinds, complete_kinds=complete | types_of(real))
