"""Runs kustomize on a copy of the files that we know it to read, so that it can read no other."""

import dataclasses
import functools
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.fleet.sources import Sources
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Json,
    dump,
    dump_all,
    field,
    name_of,
    namespace_of,
    parse_documents,
    text_at,
)
from bp_crossplane.manifests.text import check_size

_ORIGIN = "config.kubernetes.io/origin"
# Kustomize lives for a moment, and spends a quarter of it collecting garbage.
_RARE_GC = {"GOGC": "400"}


class KustomizeError(ValueError):
    """Kustomize's innermost error, with nothing in it of what the files hold."""


def run_kustomize(
    sources: Sources, folder: str, files: Iterable[str], kustomization: Document
) -> list[Document]:
    """Build a folder with this kustomization, and give each object the position of its origin."""
    with tempfile.TemporaryDirectory(prefix="bp-kustomize-") as name:
        # As deep as the workspace, so that a path which climbs out of it stays in the copy.
        root = Path(name, *sources.workspace.root.parts[1:]).resolve()
        for path in set(files) - set(sources.kustomization_in(folder)):
            copy = Path(os.path.normpath(root / path))
            if sources.is_file(path) and copy.is_relative_to(Path(name).resolve()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(sources.real(path), copy)
        top = Path(os.path.normpath(root / folder))
        own = kustomization.data.get("buildMetadata") or []
        asks = isinstance(own, list) and "originAnnotations" in own
        built = _build(top, kustomization.data | {"buildMetadata": _with_origins(own)}, root)
    tracers: dict[str, _Tracer] = {}
    objects = []
    for shared in built:
        metadata = dict(shared["metadata"])
        annotations = dict(metadata.pop("annotations", {}))
        note = annotations.get(_ORIGIN, "") if asks else annotations.pop(_ORIGIN, "")
        metadata = ({"annotations": annotations} if annotations else {}) | metadata
        if note not in tracers:
            origin = next(iter(_parsed(note)), {})
            written = "" if "repo" in origin else origin.get("path") or origin.get("configuredIn")
            path = os.path.normpath(f"{folder}/{written}")
            is_there = written and sources.is_file(path)
            tracers[note] = _Tracer((is_there and sources.read(path).documents) or [kustomization])
        objects.append(tracers[note].trace(shared | {"metadata": metadata}))
    return objects


def patched(objects: list[Json], patches: list[Json]) -> list[Json]:
    """Apply those of a FluxInstance's patches that may reach these objects, or raise ValueError."""

    def reaches(patch: Json) -> bool:
        kind = text_at(patch, "target", "kind")
        if not field(patch, "target"):
            return any(f"kind: {each['kind']}" in text_at(patch, "patch") for each in objects)
        return not kind.isalnum() or kind in (each["kind"] for each in objects)

    if not (relevant := list(filter(reaches, patches))):
        return objects
    with tempfile.TemporaryDirectory(prefix="bp-kustomize-") as name:
        Path(name, "objects.yaml").write_text(dump_all(objects), encoding="utf-8")
        kustomization = {
            "resources": ["objects.yaml"],
            "patches": relevant,
            "sortOptions": {"order": "fifo"},
        }
        result = _build(Path(name), kustomization, Path(name))
    if len(result) != len(objects):
        raise ValueError("they delete its source or its Kustomization")
    return result


def _with_origins(given: object) -> object:
    return list(dict.fromkeys([*given, "originAnnotations"])) if isinstance(given, list) else given


def _build(folder: Path, kustomization: Json, root: Path) -> list[Json]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kustomization.yaml").write_text(dump(kustomization), encoding="utf-8")
    flags = ("--load-restrictor", "LoadRestrictionsNone")
    run = tools.run("kustomize", "build", *flags, folder, check=False, env=_RARE_GC)
    if run.returncode:
        raise KustomizeError(_innermost_error(run.stderr).replace(f"{root}/", "")[:400])
    check_size(len(run.stdout_bytes), "kustomize")
    return [obj for text in re.split(r"(?m)^---\n", run.stdout) for obj in _parsed(text)]


# Most of a shared base comes out the same for every sovereign.
@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> list[Json]:
    return [each.data for each in parse_documents(text, "kustomize")]


def _innermost_error(stderr: str) -> str:
    """Leave out the chain of folders that led to it, and what it quotes."""
    text = stderr.partition("Error: ")[2].strip() or stderr.strip()
    text = re.split(r"(?:recursed accumulation of|make target for) path '[^']*': ", text)[-1]
    # Further lines are the text of a patch or an object.
    text = text.partition("\n")[0]
    text = re.sub(r"line \[.*invalid utf8.*", "a line is not UTF-8; save the file as UTF-8", text)
    text = re.sub(r"(literal sources |patch: |from \[)[\[\"].*", r"\1...", text)
    text = re.sub(r'(unknown field "\w+")|(map\[|[{`"]).*', lambda it: it[1] or "...", text)
    return text.removesuffix(": node contents:")


@dataclasses.dataclass
class _Tracer:
    """Finds what a built object was made from, among one file's objects."""

    candidates: list[Document]

    def __post_init__(self) -> None:
        self._by_name: dict[tuple[str, str], list[Document]] = defaultdict(list)
        for each in self.candidates:
            self._by_name[text_at(each.data, "kind"), name_of(each.data)].append(each)
        self._lengths = sorted({len(name) for _, name in self._by_name}, reverse=True)

    def trace(self, data: Json) -> Document:
        """Give it that position. Its name may have grown at either end."""
        kind, name = data["kind"], name_of(data)
        parts = (name[at : at + n] for n in self._lengths for at in range(len(name) - n + 1))
        named = next(filter(None, (self._by_name.get((kind, part)) for part in parts)), None)
        alike = named or self.candidates[:1]
        best = next((it for it in alike if namespace_of(it.data) == namespace_of(data)), alike[0])
        generator = f"{kind[:1].lower()}{kind[1:]}Generator"
        place: FieldPath = ()
        for index, entry in enumerate(best.data.get(generator) or ()):
            if isinstance(entry, dict) and str(entry.get("name")) in name:
                place = (generator, index)
        return Document(best.file, data, best.source, (*best.root, *place))
