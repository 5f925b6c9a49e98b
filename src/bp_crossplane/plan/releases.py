"""Which blueprint a sovereign runs: the newest version that its range allows."""

import dataclasses
import re
import tempfile
import tomllib
from functools import cached_property
from pathlib import Path

from bp_crossplane.blueprint import CHART_NAME, Blueprint, load_blueprint
from bp_crossplane.blueprint.semver import allows, is_version, order_of
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import BOOTSTRAP, read_bootstrap
from bp_crossplane.fleet.operators import Operators
from bp_crossplane.manifests import decode
from bp_crossplane.plan.fields import Redactor
from bp_crossplane.plan.git import Revision
from bp_crossplane.plan.objects import Objects
from bp_crossplane.workspace import Workspace, clone_root

# What a blueprint is made of, as the starts of paths from the workspace.
SOURCES = (f"charts/{CHART_NAME}/", "platform/crossplane/")

_CHART = f"{SOURCES[0]}Chart.yaml"
_CHART_VERSION = re.compile(r"""^version: *["']?([\w.+-]+)""", re.MULTILINE)


def blueprint_of(workspace: Workspace) -> Blueprint:
    bootstrap = read_bootstrap(workspace)
    return load_blueprint(workspace, version=bootstrap.chart_version if bootstrap else None)


def export_blueprint(revision: Revision, folder: Path) -> None:
    """Write what a revision has of a blueprint. The rest comes from the installed one."""
    top, prefix = revision.repository.top, revision.repository.prefix
    revision.export((prefix + path for path in (*SOURCES, BOOTSTRAP)), folder)
    if top / prefix == clone_root() and revision.files_at(prefix + _CHART):
        # Here the installed blueprint is the working tree, which must not stand in for the past.
        # A revision from before there were families needs the installed ones, though.
        has_families = revision.files_at(f"{prefix}{SOURCES[1]}families/")
        for source in (top / prefix / SOURCES[1]).glob("*/"):
            for each in source.glob("*/") if source.name == "families" and has_families else ():
                (folder / each.relative_to(top)).mkdir(parents=True, exist_ok=True)
            (folder / source.relative_to(top)).mkdir(parents=True, exist_ok=True)


@dataclasses.dataclass
class Releases:
    """The base's blueprint, the working tree's, and those before them in Git's history."""

    base: Blueprint
    head: Blueprint
    revision: Revision
    scratch: Path
    # Whether the base's chart is the one that was published. If not, a range may give any chart.
    knows_published: bool
    _loaded: dict[str, Blueprint | None] = dataclasses.field(default_factory=dict)

    @cached_property
    def objects(self) -> Objects:
        """Compares plain objects, and hides what either revision's tables call sensitive."""
        tables = [*self.base.tables.values(), *self.head.tables.values()]
        return Objects(Redactor(tables), self.head.tables, Operators.of(self.head))

    def before(self, constraint: str) -> Blueprint | None:
        """What a range gives in the base. None if Git has no such version."""
        if _allows(constraint, self.base.version):
            return self.base
        fitting = [version for version in self._history if _allows(constraint, version)]
        if not fitting:
            return None
        newest = max(fitting, key=order_of)
        if newest not in self._loaded:
            self._loaded[newest] = self._load(self._history[newest])
        return self._loaded[newest]

    def after(self, constraint: str) -> Blueprint | None:
        """What a range gives once the working tree is merged and published."""
        return self.head if _allows(constraint, self.head.version) else self.before(constraint)

    @cached_property
    def _history(self) -> dict[str, str]:
        """The commit that first had each version, since a published version never changes."""
        repository = self.revision.repository
        chart, bootstrap = (repository.prefix + path for path in (_CHART, BOOTSTRAP))
        walk = ("rev-list", "--first-parent", self.revision.commit)
        commits = repository.text(
            *walk, "--", f":(literal){chart}", f":(literal){bootstrap}"
        ).split()
        files = repository.blobs(
            f"{each}:{path}" for each in commits for path in (chart, bootstrap)
        )
        history = {}
        for commit in commits:
            version = _version_in(*(files.get(f"{commit}:{it}", b"") for it in (chart, bootstrap)))
            if is_version(version):
                history[version] = commit
        return history

    def _load(self, commit: str) -> Blueprint | None:
        repository = self.revision.repository
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        export_blueprint(Revision(repository, commit), folder)
        try:
            return blueprint_of(Workspace(folder / repository.prefix))
        except InputError:
            return None  # The plan then says that it lacks this version.


def _allows(constraint: str, version: str) -> bool:
    try:
        return allows(constraint, version)
    except ValueError:
        return False


def _version_in(chart: bytes, bootstrap: bytes) -> str:
    """Return the chart's version in one commit. It is empty if these files do not tell."""
    try:
        written = _CHART_VERSION.search(decode(chart, _CHART))
        # Only the settings above the first table count, and a large fleet has a thousand tables.
        settings = re.split(r"(?m)^\s*\[", decode(bootstrap, BOOTSTRAP), maxsplit=1)[0]
        return str(tomllib.loads(settings).get("chart-version") or (written[1] if written else ""))
    except (InputError, ValueError):
        return ""
