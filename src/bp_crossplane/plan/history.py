"""A sovereign's past, for what the base alone does not tell: which version reached the cluster."""

import dataclasses
import posixpath
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from bp_crossplane.fleet import BOOTSTRAP, Fleet, Sovereign
from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.manifests import text_at
from bp_crossplane.plan.git import Revision
from bp_crossplane.workspace import Workspace

_MOST_COMMITS = 200


def fleet_at(revision: Revision, folder: Path, label: str) -> Fleet:
    """Return a revision's fleet, whose files are written to `folder` as they are needed."""
    prefix = revision.repository.prefix
    (folder / prefix).mkdir(parents=True, exist_ok=True)
    revision.export([prefix + BOOTSTRAP, *revision.files_named(".sourceignore")], folder)

    def fetch(path: str) -> None:
        revision.export_path(prefix + path, folder)

    return Fleet(Workspace(folder / prefix), f"{label}:", top=folder, fetch=fetch)


def is_held(found: Delivered) -> bool:
    """Tell whether what Git says of an object is kept from taking effect."""
    is_paused = text_at(found.document.data, "metadata", "annotations", "crossplane.io/paused")
    return (
        found.is_skipped
        or found.is_create_only
        or found.applier.is_suspended
        or is_paused == "true"
    )


@dataclasses.dataclass
class History:
    """The commits that led to the base, as far as they touch one sovereign."""

    base: Revision
    sovereign: Sovereign
    scratch: Path
    _loaded: dict[str, Sovereign | None] = dataclasses.field(default_factory=dict)

    def before(self, found: Delivered, lasts: Callable[[Delivered], bool]) -> Delivered | None:
        """Return an object as it was before a state that it is in, or as it began, if in it.

        None if the history that we have does not go back that far.
        """
        if not lasts(found):
            return found
        for commit, *_ in self._commits[:_MOST_COMMITS]:
            past = self._load(commit)
            if past and past.findings:
                continue  # Flux could not build it either.
            earlier = past.delivered.get(found.identity) if past else None
            if earlier is None or not lasts(earlier):
                return earlier or found
            found = earlier
        return None if self.is_shallow or len(self._commits) > _MOST_COMMITS else found

    def on_this_plane(self) -> Iterator[Sovereign]:
        """Yield the sovereign before each commit, newest first, since it came to its plane."""
        for _, *parents in self._commits[:_MOST_COMMITS]:
            past = self._load(parents[0]) if parents else None
            if past is None or past.plane not in (None, self.sovereign.plane):
                return
            if not past.findings:
                yield past

    @cached_property
    def is_shallow(self) -> bool:
        return self.base.repository.text("rev-parse", "--is-shallow-repository") == "true\n"

    @cached_property
    def _commits(self) -> list[list[str]]:
        """Each commit, with its parents."""
        repository, sovereign = self.base.repository, self.sovereign
        outside = (it for it in sovereign.files if not it.startswith(f"{sovereign.folder}/"))
        paths = (repository.prefix + it for it in (sovereign.folder, *sovereign.scanned, *outside))
        wanted = [
            f":(literal){each}" for each in map(posixpath.normpath, paths) if each[:2] != ".."
        ]
        # --parents would name the next commit that is listed, and not the real parent.
        listing = ("rev-list", "--first-parent", "--format=%H %P", self.base.commit, "--", *wanted)
        return [line.split() for line in repository.text(*listing).splitlines()[1::2]]

    def _load(self, commit: str) -> Sovereign | None:
        if commit not in self._loaded:
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            fleet = fleet_at(Revision(self.base.repository, commit), folder, commit[:7])
            name = self.sovereign.name
            self._loaded[commit] = fleet.load(name) if fleet.is_sovereign(name) else None
        return self._loaded[commit]
