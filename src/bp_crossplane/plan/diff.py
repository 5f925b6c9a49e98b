"""The two fleets that a plan compares, and the files in which they differ."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from bp_crossplane.fleet import BOOTSTRAP, CLUSTERS, Fleet
from bp_crossplane.plan.git import Revision
from bp_crossplane.plan.releases import SOURCES


@dataclasses.dataclass(frozen=True)
class Diff:
    """Its methods take the beginnings of paths, from the workspace."""

    revision: Revision
    # The base as the user named it.
    label: str
    # Where the base's files are written as they are needed.
    folder: Path
    base: Fleet
    head: Fleet
    # From the top of the repository.
    changed: set[str]

    @property
    def prefix(self) -> str:
        return self.revision.repository.prefix

    @property
    def base_has_fleet(self) -> bool:
        return self.base_has(BOOTSTRAP, CLUSTERS, *SOURCES)

    @property
    def base_has_chart(self) -> bool:
        return self.base_has(SOURCES[0])

    def base_has(self, *starts: str) -> bool:
        return any(self.revision.files_at(self.prefix + each) for each in starts)

    def has_changed(self, *starts: str) -> bool:
        wanted = tuple(self.prefix + each for each in starts)
        return any(path.startswith(wanted) for path in self.changed)

    def export(self, starts: Iterable[str]) -> None:
        """Write many of the base's files at once, which is quicker than as they are needed."""
        self.revision.export((self.prefix + each for each in starts), self.folder)
