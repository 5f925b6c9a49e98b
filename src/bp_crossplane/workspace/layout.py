"""The folder that a task works on."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    parse_source,
    read_documents,
    read_text,
)
from bp_crossplane.workspace.files import STAGED, lock_folder, remove_leftovers
from bp_crossplane.workspace.installation import installed_source

# The key of bootstrap.toml that lays a workspace's sources over the installed ones.
LAYER_KEY = "layer-sources"

# Hidden files, and what Python, editors, merges and Windows leave beside a source.
_LITTER = re.compile(
    r"\..*|__pycache__|#.*#|.*(~|\.(bak|orig|rej|swp|tmp)|Zone\.Identifier)|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Workspace:
    """A fleet repository, a clone of the blueprint, or an empty folder."""

    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", self.root.resolve())

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The nearest folder from `start` upward that has bootstrap.toml, else `start` itself."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "bootstrap.toml").is_file():
                return cls(folder)
        return cls(start)

    @property
    def dist(self) -> Path:
        """Where build results go."""
        return self.root / "dist"

    def source(self, relative: str) -> Path:
        """The workspace's own copy of a blueprint source if it has one, else the installed one."""
        own = self.root / relative
        return own if own.exists() else installed_source(relative)

    def files(self, source: str, below: str = "") -> dict[str, Path]:
        """The files of a source folder, or of a folder `below` it, by their sorted paths there.

        The workspace's folder replaces the installed one, unless its sources are layered: then
        each file replaces only its namesake. Hidden files, backups and caches are left out.
        """
        own, installed = self.root / source, installed_source(source)
        layers = [self.source(source)]
        if own != installed and own.exists() and self.layers_sources():
            layers = [installed, own]
        folders = [layer / below for layer in layers]
        found = {name: folder / name for folder in folders for name in _files_in(folder)}
        return dict(sorted(found.items()))

    def subfolders(self, source: str) -> list[str]:
        """The names of the folders in a source folder: the workspace's and the installed ones."""
        folders = (*installed_source(source).glob("*/"), *(self.root / source).glob("*/"))
        return sorted({each.name for each in folders if _is_source(each.name)})

    def layers_sources(self) -> bool:
        """Whether bootstrap.toml lays this workspace's sources over the installed ones."""
        path = self.root / "bootstrap.toml"
        if not path.is_file():
            return False
        try:
            return tomllib.loads(self.read_text(path)).get(LAYER_KEY) is True
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{self.display(path)} is not TOML: {error}; mend it") from None

    def advice_on_missing(self, relative: str, otherwise: str) -> str:
        """What to do about a source file that is not there, though it may only be hidden."""
        if not installed_source(relative).exists():
            return otherwise
        return (
            f"this workspace's folder replaces the installed one, which has it; set {LAYER_KEY} = "
            "true at the top of bootstrap.toml to use both"
        )

    def missing(self, relative: str, rule: str, problem: str) -> FindingsError:
        """The error for a source file that is needed and is not there."""
        message = f"{problem}; {self.advice_on_missing(relative, 'add this file')}"
        return self.fault(self.root / relative, rule, message)

    def fault(self, path: Path, rule: str, message: str, line: int = 1) -> FindingsError:
        return FindingsError([Finding(self.display(path), line, "error", rule, message)])

    def display(self, path: Path) -> str:
        """A path as the user can open it: relative to their folder when that is natural."""
        here = os.getcwd()  # noqa: PTH109
        full = os.path.join(here, path)  # noqa: PTH118
        if _is_within(full, here):
            return full.removeprefix(here).lstrip("/") or "."
        if all(_is_within(each, str(self.root)) for each in (full, here)):
            return os.path.relpath(full, here)
        return full

    def read_text(self, path: Path) -> str:
        return read_text(path, self.display(path))

    def read_documents(self, path: Path) -> list[Document]:
        return read_documents(path, self.display(path))

    def read_source(self, path: Path) -> list[Document]:
        """As `read_documents`, for a file of the blueprint, which the cache may keep."""
        return parse_source(self.read_text(path), self.display(path))

    def inside(self, relative: str | Path) -> Path:
        """The path of `relative` in the workspace, refused if it or a link leads out of it."""
        path = self.root / relative
        try:
            real = path.resolve()
        except (ValueError, RuntimeError, OSError) as error:  # a NUL, or a loop of links
            raise InputError(f"{str(relative)!r} is not a usable path: {error}") from None
        if not real.is_relative_to(self.root):
            raise InputError(
                f"{str(relative)!r} leads to {real}, outside the workspace {self.root}; "
                "use a path inside it, with no link that leaves it"
            )
        return path

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Lets one writer at a time into the workspace, and clears up after one that was killed."""
        with lock_folder(self.root):
            staged = [*self.root.glob(STAGED), *self.root.glob(f"clusters/**/{STAGED}")]
            remove_leftovers(self.root, staged)
            yield


def _files_in(folder: Path) -> Iterator[str]:
    for place, below, names in os.walk(folder):
        below[:] = filter(_is_source, below)
        for name in filter(_is_source, names):
            if os.path.isfile(path := f"{place}/{name}"):  # noqa: PTH113
                yield path.removeprefix(f"{folder}/")


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _is_source(name: str) -> bool:
    return not _LITTER.fullmatch(name)
