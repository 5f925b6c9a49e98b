"""A fleet's files, named by their path from the workspace with forward slashes.

Paths are strings here because pathlib would take a tenth of a large fleet's validation.
"""

import copy
import dataclasses
import functools
import json
import os
import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bp_crossplane.fleet.artifact import Artifact
from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    Json,
    decode,
    field,
    parse_documents,
    read_text,
    text_at,
)
from bp_crossplane.manifests.text import read_bytes
from bp_crossplane.workspace import Workspace

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# Files up to this size, such as kustomizations, tend to be the same in every sovereign.
_BOILERPLATE = 400


class File(NamedTuple):
    """What a file holds, or else why it cannot be read."""

    documents: list[Document]
    findings: list[Finding]
    text: str = ""
    encoding: str = "utf-8"


class Sources:
    """Reads files, and keeps the latest, so that what sovereigns share is parsed once."""

    def __init__(
        self,
        workspace: Workspace,
        prefix: str | None = None,
        top: Path | None = None,
        fetch: Callable[[str], object] | None = None,
    ) -> None:
        self.workspace = workspace
        self._root = f"{workspace.root}/"
        self._prefix = "" if prefix is None and Path.cwd() == workspace.root else prefix
        self.read = functools.lru_cache(maxsize=128)(self._read)
        self._fetch = functools.cache(fetch) if fetch else None
        self.artifact = Artifact(workspace.root, top, self.text)
        # The spec of the Flux source through which the files are seen.
        self._source: Json = {}

    def as_in(self, source: Json) -> "Sources":
        """The same files, as the artifact of this Flux source has them."""
        if not any(field(source, "spec", each) for each in ("ignore", "recurseSubmodules")):
            return self
        view = copy.copy(self)
        view._source = source["spec"]
        return view

    def absence(self, path: str) -> str | None:
        """Say why Flux's artifact lacks a file that is here, in words that follow its name."""
        submodules = bool(self._source.get("recurseSubmodules"))
        return self.artifact.absence(path, text_at(self._source, "ignore"), submodules=submodules)

    def real(self, path: str) -> str:
        """Where a file or a folder is on the disk."""
        if self._fetch:
            self._fetch(path)
        return self._root + path

    def display(self, path: str) -> str:
        """The file's name in findings."""
        if self._prefix is None:
            return self.workspace.display(self.workspace.root / path)
        return self._prefix + path

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.real(path))  # noqa: PTH113

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.real(path))  # noqa: PTH112

    def kustomization_in(self, folder: str) -> list[str]:
        """The kustomization files of a folder. Kustomize wants exactly one."""
        paths = (joined(folder, name) for name in KUSTOMIZATION_NAMES)
        return [path for path in paths if self.is_file(path)]

    def below(self, folder: str, *skipped: str) -> Iterator[str]:
        """Every file below a folder, but for hidden ones and those in the `skipped` subfolders."""
        left_out = set(skipped)
        try:
            entries = sorted(os.scandir(self.real(folder)), key=lambda entry: entry.name)
        except OSError:
            return
        for entry in entries:
            if entry.name.startswith(".") or entry.name in left_out:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from self.below(f"{folder}/{entry.name}")
            else:
                yield f"{folder}/{entry.name}"

    def text(self, path: str) -> str:
        """A file's text, without parsing it. Empty if it cannot be read."""
        try:
            return read_text(Path(self.real(path))) if self.is_file(path) else ""
        except FindingsError:
            return ""

    def _read(self, path: str) -> File:
        file = self.display(path)
        try:
            content = read_bytes(self.real(path), file)
            text = decode(content, file)
            if len(text) > _BOILERPLATE:
                documents = parse_documents(text, file)
            else:
                documents = [Document(file, d.data, d.source, d.root) for d in _parsed(text)]
        except FindingsError as error:
            return File([], [dataclasses.replace(each, file=file) for each in error.findings])
        return File(documents, [], text, json.detect_encoding(content))


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> list[Document]:
    return parse_documents(text, "")


def joined(folder: str, entry: str) -> str:
    """The path of an entry in a folder's kustomization."""
    return posixpath.normpath(f"{folder}/{entry}")
