"""Reads a Git repository with plumbing commands, none of which writes to it."""

import bisect
import codecs
import contextlib
import dataclasses
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.manifests import FindingsError, decode
from bp_crossplane.workspace.git import run_git

_LINK, _SUBMODULE = "120000", "160000"
_KUSTOMIZATION = "ustomization"
_FROM_TOP = re.compile(r"""path"?: *["']?/?([\w./-]*clusters/[\w./-]+)""")
_UPWARD = re.compile(r"""(?<![^\s\[{"',=])(?:[^\s\[{"',=]*/)?\.\.(?:/[^\s\]}"',]*)?""")


class PathReference(NamedTuple):
    """A file that leads out of its folder. It may read any path that starts with `target`."""

    file: str
    target: str


@dataclasses.dataclass(frozen=True)
class Repository:
    """The repository around a workspace. Paths start at its top."""

    top: Path
    # The workspace's folder, with a slash at its end unless it is the top.
    prefix: str

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        result = run_git(folder, "rev-parse", "--show-cdup", "--show-prefix", check=False)
        up, _, prefix = os.fsdecode(result.stdout_bytes).removesuffix("\n").partition("\n")
        if result.returncode:
            cause = result.stderr.strip().partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"a plan needs a Git repository with a commit, but Git says: {cause}")
        return cls((folder / up).resolve(), prefix)

    def revision(self, name: str) -> "Revision":
        """Find a commit by any name that Git knows."""
        if name and not name.startswith("-"):
            arguments = ("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
            found = run_git(self.top, *arguments, check=False)
            if not found.returncode and found.stdout.strip().isalnum():
                return Revision(self, found.stdout.strip())
        fix = "name a branch, a tag or a commit, and fetch it first if it is another repository's"
        if self.text("rev-parse", "--is-shallow-repository").strip() == "true":
            fix = (
                "this clone is shallow, so run `git fetch --unshallow`, or give actions/checkout "
                "`fetch-depth: 0`"
            )
        elif not self.text("rev-list", "--all", "--max-count=1"):
            fix = "this repository has no commit yet, so make one to compare with"
        raise InputError(f"Git knows no revision {name!r}; {fix}")

    def text(self, *arguments: str) -> str:
        return os.fsdecode(run_git(self.top, *arguments).stdout_bytes)

    def path_references(self) -> list[PathReference]:
        """Find where the working tree's tracked kustomizations and links lead."""
        # Git cannot search UTF-16, but it can find the mark that such a file starts with.
        patterns = b"\n".join((b"..", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        search = ("grep", "--no-color", "-lzaF", "-f", "-", "--", f"*{_KUSTOMIZATION}*")
        listed = run_git(self.top, *search, stdin=patterns, check=False).stdout_bytes
        files = os.fsdecode(listed).split("\0")[:-1]
        found = [it for file in files for it in _references(file, (self.top / file).read_bytes())]
        # A Flux Kustomization names its folder from the top.
        paths = ("grep", "--no-color", "-zIE", 'path"?:', "--", "*.yaml", "*.yml", "*.json")
        for line in os.fsdecode(run_git(self.top, *paths, check=False).stdout_bytes).split("\n"):
            file, _, text = line.partition("\0")
            found += (PathReference(file, posixpath.normpath(it)) for it in _FROM_TOP.findall(text))
        for _, mode, path in self.index:
            if mode == _LINK and (self.top / path).is_symlink():
                found.append(_reference(path, str((self.top / path).readlink())))
        return found

    @cached_property
    def index(self) -> list[tuple[str, str, str]]:
        """The `ls-files -v` tag, mode and path of each entry but the ordinary, watched files."""
        listing = self.text("ls-files", "-z", "-v", "--stage")
        return re.findall(r"(?:\A|\0)(?!H 100)(\w) (\d+) [^\t]*\t([^\0]*)", listing)

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """Read objects by their names, and leave out those that are missing."""
        wanted = list(dict.fromkeys(names))
        request = os.fsencode("".join(f"{name}\n" for name in wanted))
        stream = run_git(self.top, "cat-file", "--batch", stdin=request).stdout_bytes
        found, at = {}, 0
        for name in wanted:
            end = stream.index(b"\n", at)
            size, at = stream[at:end].rpartition(b" ")[2], end + 1
            if size.isdigit():
                found[name] = stream[at : at + int(size)]
                at += int(size) + 1
        return found


@dataclasses.dataclass(frozen=True)
class Revision:
    """One commit."""

    repository: Repository
    commit: str

    def changed_files(self) -> set[str]:
        """Name the files that may differ in the working tree, untracked ones included."""
        repository = self.repository
        # `git diff` would refresh the index. This reports every file whose times differ instead.
        raw = repository.text("diff-index", "-z", "--raw", "--no-renames", self.commit, "--")
        before = {path: blob for blob, path in re.findall(r":\d+ \d+ (\w+) [^\0]*\0([^\0]*)", raw)}
        untracked = repository.text("ls-files", "-z", "--others", "--exclude-standard")
        unwatched = (
            path
            for tag, _, path in repository.index
            if tag != "H" and (tag.islower() or (repository.top / path).exists())
        )
        return {
            path
            for path in (*before, *untracked.split("\0")[:-1], *unwatched)
            if not _holds(repository.top / path, before.get(path, ""))
        }

    def files_at(self, start: str) -> list[str]:
        """List the files whose paths begin with `start`."""
        first = bisect.bisect_left(self._paths, start)
        return self._paths[first : bisect.bisect_left(self._paths, f"{start}\U0010ffff", first)]

    def files_named(self, name: str) -> list[str]:
        return [path for path in self._paths if path.endswith(name)]

    def export_path(self, path: str, folder: Path) -> None:
        """Write one file or folder, unless that has been done."""
        path = posixpath.normpath(path)
        if not (folder / path).is_file():
            self.export(["" if path == "." else path], folder)

    def export(self, starts: Iterable[str], folder: Path) -> None:
        """Write the files whose paths begin with one of `starts`, and all that those lead to."""
        seen: set[str] = set()
        while fresh := set(starts) - seen:
            seen |= fresh
            paths = {path for start in fresh for path in self.files_at(start)}
            starts = [each.target for each in self._write(sorted(paths), folder)]

    def _write(self, paths: list[str], folder: Path) -> Iterator[PathReference]:
        entries = {
            path: entry
            for path in paths
            if (entry := self._tree[path].split())[0] != _SUBMODULE
            and not os.path.lexists(folder / path)
        }
        blobs = self.repository.blobs(entry[2] for entry in entries.values()) if entries else {}
        for path, (mode, _, blob) in entries.items():
            file = folder / path
            if blob not in blobs:
                raise ToolError(f"this clone lacks {path} of the base; clone without --filter")
            if not file.parent.resolve().is_relative_to(folder) or file.name == "..":
                raise InputError(f"the base has a file at {path!r}, outside its own tree")
            file.parent.mkdir(parents=True, exist_ok=True)
            if mode == _LINK:
                with contextlib.suppress(FileExistsError):
                    file.symlink_to(os.fsdecode(blobs[blob]))
                yield _reference(path, os.fsdecode(blobs[blob]))
            else:
                # Written whole or not at all, since another worker may be reading it.
                partial = folder.with_name(f"{folder.name}.{os.getpid()}")
                partial.write_bytes(blobs[blob])
                partial.replace(file)
                if _KUSTOMIZATION in file.name:
                    yield from _references(path, blobs[blob])

    @cached_property
    def _tree(self) -> dict[str, str]:
        listing = self.repository.text("ls-tree", "-r", "-z", self.commit)
        entries = (line.partition("\t") for line in listing.split("\0")[:-1])
        return {path: entry for entry, _, path in entries}

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self._tree)


def _references(file: str, content: bytes) -> Iterator[PathReference]:
    try:
        text = decode(content, file)
    except FindingsError:  # Whoever loads this file says so.
        return
    for line in text.splitlines():
        if not line.lstrip().startswith("#"):
            yield from (_reference(file, entry) for entry in _UPWARD.findall(line))


def _reference(file: str, entry: str) -> PathReference:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(file), entry))
    return PathReference(file, "" if target == "." else target)


def _holds(file: Path, blob: str) -> bool:
    """Tell whether a file has the content that Git knows by this name."""
    if not blob or file.is_symlink() or not file.is_file():
        return False
    content = file.read_bytes()
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(content) + content).hexdigest() == blob
