"""Which files of a checkout reach the artifact that Flux builds from.

Imitates source-controller 1.8 on a GitRepository. Known difference: Flux drops its default
exclusions once the repository has any .sourceignore, and we only for the files below that one.
"""

import contextlib
import functools
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.cache import kept
from bp_crossplane.workspace.git import run_git

_ALWAYS = ".git/ .gitignore .gitmodules .gitattributes"
_BY_DEFAULT = (
    "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml "
    ".gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml "
    "codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml"
)
_LINK = "is a link, and Flux's artifact has none; put the file itself there, or list its target"
_SUBMODULE = "is in a submodule, which Flux fetches only with recurseSubmodules; commit a copy"
_IGNORED = "is ignored by Git, so Flux never gets it; change .gitignore, or the file's name"


class Artifact:
    """A workspace's repository. Paths start at the workspace, and `read` gives a file's text."""

    def __init__(self, root: Path, top: Path | None, read: Callable[[str], str]) -> None:
        self._root, self._read = root, read
        self._top = top or next(
            (it for it in (root, *root.parents) if (it / ".git").exists()), None
        )
        self._ignore_files = functools.cache(self._ignore_files_over)
        self._is_linked = functools.cache(self._has_link)
        self.absence = functools.lru_cache(maxsize=128)(self._absence)

    def _absence(self, path: str, ignore: str = "", *, submodules: bool = False) -> str | None:
        """Say why Flux lacks a file, after its name. `ignore` is the source's own setting."""
        prefix, by_git = self._checkout
        full = posixpath.normpath(prefix + path)
        if self._top and full.startswith("../") and by_git is not None:
            return "is outside the repository, so Flux never gets it; move it in"
        if self._is_linked(path):
            return _LINK
        part = full if by_git else ""
        while part:
            reason = (by_git or {}).get(part)
            if reason and not (submodules and reason == _SUBMODULE):
                return reason
            part = posixpath.dirname(part)
        rules = [*self._ignore_files(posixpath.dirname(full)), ("", ignore)]
        if not any(_patterns(text) for _, text in rules):
            rules = [("", _BY_DEFAULT.replace(" ", "\n"))]
        for folder, text in reversed([("", _ALWAYS.replace(" ", "\n")), *rules]):
            verdict = _excludes(text, full.removeprefix(folder))
            if verdict is not None:
                fix = "change .sourceignore or the source's spec.ignore, or the file's name"
                return f"is left out of Flux's artifact; {fix}" if verdict else None
        return None

    def is_sparse_below(self, folder: str) -> bool:
        """Whether Git has files there that this checkout leaves out."""
        start = posixpath.normpath(self._checkout[0] + folder).removeprefix(".") + "/"
        return any(f"/{path}".startswith(f"/{start.lstrip('/')}") for path in self._left_out)

    def _has_link(self, path: str) -> bool:
        if posixpath.basename(path) in ("", ".", ".."):
            return False
        is_link = os.path.islink(f"{self._root}/{path}")  # noqa: PTH114
        return is_link or self._is_linked(posixpath.dirname(path))

    def _ignore_files_over(self, folder: str) -> list[tuple[str, str]]:
        """Each .sourceignore from the top down to a folder, with its own folder."""
        above = self._ignore_files(posixpath.dirname(folder)) if folder else []
        start = f"{folder}/" if folder else ""
        text = self._read(posixpath.relpath(f"/{start}.sourceignore", f"/{self._checkout[0]}"))
        return [*above, (start, text)] if text else above

    @functools.cached_property
    def _checkout(self) -> tuple[str, dict[str, str] | None]:
        """The workspace's folder in its repository, and the paths that Git does not hand over."""
        if self._top is None:
            return "", None
        prefix = "".join(f"{part}/" for part in self._root.relative_to(self._top).parts)
        ignored = self._list("--others", "--ignored", "--exclude-standard", "--directory")
        if any(prefix.startswith(each) for each in ignored if each.endswith("/")):
            return "", None  # The workspace is no part of the repository around it.
        # Where links cannot be made, Git checks one out as a file that holds its target.
        reasons = {"120000": _LINK, "160000": _SUBMODULE}
        special = {path: reasons[mode] for _, mode, path in self._index if mode in reasons}
        return prefix, {each.rstrip("/"): _IGNORED for each in ignored} | special

    @functools.cached_property
    def _index(self) -> list[tuple[str, str, str]]:
        entry = re.compile(r"(?!H 100)(\w) (\d+) [^\t]*\t(.*)", re.DOTALL)
        found = map(entry.match, self._list("-v", "--stage"))
        return [(each[1], each[2], each[3]) for each in found if each]

    @functools.cached_property
    def _left_out(self) -> list[str]:
        top = self._top or self._root
        return [path for tag, _, path in self._index if tag in "Ss" and not (top / path).exists()]

    def _list(self, *flags: str) -> list[str]:
        if not (self._top and (self._top / ".git").exists() and tools.installed("git")):
            return []
        listing = run_git(self._top, "ls-files", "-z", *flags, check=False).stdout_bytes
        return os.fsdecode(listing).split("\0")[:-1]


def _excludes(text: str, path: str) -> bool | None:
    """The last pattern that matches decides, if any does.

    As in Flux, and unlike in Git, a later `!` brings back a file of an excluded folder.
    """
    return next((verdict for it, verdict in reversed(_patterns(text)) if it.search(path)), None)


@functools.lru_cache(maxsize=64)
def _patterns(text: str) -> list[tuple[re.Pattern[str], bool]]:
    return [(re.compile(it), verdict) for it, verdict in _as_expressions(text)] if text else []


@kept
def _as_expressions(text: str) -> list[tuple[str, bool]]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern  # slow to import

    expressions = []
    for line in text.splitlines():
        with contextlib.suppress(ValueError):  # Flux takes it for a pattern that matches nothing.
            expression, verdict = GitIgnoreBasicPattern.pattern_to_regex(line)
            if expression is not None and verdict is not None:
                expressions.append((expression, verdict))
    return expressions
