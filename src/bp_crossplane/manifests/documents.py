"""The one reader of YAML and JSON files.

Imitates kubectl 1.34. Known differences, all towards refusing: kubectl silently keeps the last of
two equal keys, ignores what follows a `...` line, and has wider limits.
"""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bp_crossplane.cache import kept
from bp_crossplane.manifests.events import ParseError, Source, split
from bp_crossplane.manifests.fields import FieldPath, Json
from bp_crossplane.manifests.findings import Finding, FindingsError, Severity
from bp_crossplane.manifests.positions import line_of
from bp_crossplane.manifests.text import check_size, decode, normalise, read_text
from bp_crossplane.manifests.values import ValueReader


@dataclasses.dataclass(frozen=True, slots=True)
class Document:
    """One object and where it was written. A generated object has no source, and is on line 1."""

    file: str
    data: Json
    source: Source | None = dataclasses.field(default=None, repr=False, compare=False)
    # Where the object sits within its source, as an item of a `List` does.
    root: FieldPath = dataclasses.field(default=(), repr=False, compare=False)

    def line(self, path: FieldPath = ()) -> int:
        """The line of the deepest part of the path that was written."""
        return line_of(self.source, (*self.root, *path)) if self.source else 1

    def finding(
        self, path: FieldPath, rule: str, message: str, severity: Severity = "error"
    ) -> Finding:
        return Finding(self.file, self.line(path), severity, rule, message)


def read_documents(path: Path, display: str | None = None) -> list[Document]:
    """The objects in a file. Findings call it `display`, by default its path."""
    return parse_documents(read_text(path, display), display or str(path))


def parse_documents(content: bytes | str, file: str) -> list[Document]:
    """The objects in a YAML or JSON stream, without empty documents and with lists unpacked."""
    check_size(len(content), file)
    text = decode(content, file) if isinstance(content, bytes) else normalise(content)
    reader = ValueReader(file)
    documents: list[Document] = []
    for source in split(text):
        known_faults = len(reader.findings)
        if isinstance(source, ParseError):
            reader.report(source)
        elif (value := reader.read(source)) is not None and len(reader.findings) == known_faults:
            for root, item in _unpack(value, ()):
                if isinstance(item, dict):
                    documents.append(Document(file, item, source, root))
                elif not reader.gave_up:
                    message = "this is not an object; write `key: value` lines, with --- between"
                    reader.report(ParseError(0, "not-an-object", message), line_of(source, root))
        if reader.gave_up:
            break
    if reader.findings:
        raise FindingsError(sorted(reader.findings))
    return documents


def parse_source(text: str, file: str) -> list[Document]:
    """As `parse_documents`, kept in the cache. Not for a fleet's files, which may hold secrets."""
    try:
        return [Document(file, data, Source(*source), root) for data, source, root in _parts(text)]
    except FindingsError as error:
        raise FindingsError(dataclasses.replace(it, file=file) for it in error.findings) from None


@kept
def _parts(text: str) -> list[tuple[Json, tuple[Any, ...], FieldPath]]:
    documents = parse_documents(text, "")
    return [(it.data, dataclasses.astuple(it.source), it.root) for it in documents if it.source]


def _unpack(value: Any, root: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    if not _is_list_kind(value):
        yield root, value
        return
    for index, item in enumerate(value.get("items") or ()):
        yield from _unpack(item, (*root, "items", index))


def _is_list_kind(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(kind := value.get("kind"), str):
        return False
    if "items" not in value:
        return kind == "List" and value.keys() <= {"apiVersion", "kind", "metadata"}
    return kind.endswith("List") and isinstance(value["items"], list | None)
