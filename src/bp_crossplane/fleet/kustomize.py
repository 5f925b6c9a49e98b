"""What a folder's kustomization builds, with each object traced to the file that holds it.

Kustomizations that only list resources are built in process; the real kustomize builds all
others. Imitates kustomize 5.8 as Flux runs it. Known differences of the short way: objects keep
the order in which they are listed, and an annotation that is not a string is left for admission
to refuse, where kustomize would quote it.
"""

import contextlib
import dataclasses
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bp_crossplane.fleet.kustomize_files import (
    dropped_documents,
    is_read_differently,
    reading_faults,
)
from bp_crossplane.fleet.real_kustomize import KustomizeError, run_kustomize
from bp_crossplane.fleet.sources import File, Sources, joined
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    Json,
    did_you_mean,
    field,
    leaves,
    name_of,
    parse_documents,
)

_PLAIN_KEYS = {"apiVersion", "kind", "resources"}
_PLAIN_TYPE = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
_LISTS = ("resources", "bases", "components")
# The fields of a Flux Kustomization that change what kustomize builds.
TRANSFORMS = ("patches", "targetNamespace", "namePrefix", "nameSuffix", "components", "images")
_PLUGINS = ("transformers", "generators", "validators")
_PRUNE = "kustomize.toolkit.fluxcd.io/prune"
# The bundle's one patch, which every sovereign has. It is applied in process, since it makes
# kustomize load Kubernetes' whole schema, and so take seven times as long.
_KEEP_NAMESPACES = {
    "target": {"version": "v1", "kind": "Namespace"},
    "patch": (
        "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: every\n"
        f"  annotations:\n    {_PRUNE}: disabled\n"
    ),
}
# Fields that act before that patch, or on no annotation.
_CANNOT_UNDO_THE_PATCH = {
    *("bases", "components", "configMapGenerator", "secretGenerator", "generatorOptions"),
    *("patches", "namespace", "namePrefix", "nameSuffix", "images", "replicas"),
}
_REMOTE = re.compile(r"\w+://|git@|github\.com[/:]")


@dataclasses.dataclass
class Build:
    """The objects that a kustomization gives, and all that went into them."""

    objects: list[Document] = dataclasses.field(default_factory=list)
    findings: list[Finding] = dataclasses.field(default_factory=list)
    # Every path that a kustomization names, whether or not it exists.
    files: set[str] = dataclasses.field(default_factory=set)
    # The folders that lead to the objects, the top one included.
    folders: set[str] = dataclasses.field(default_factory=set)
    # Each kustomization's entries that are fetched over the network.
    remotes: list[tuple[Document, FieldPath]] = dataclasses.field(default_factory=list)
    # The folders for which Flux makes up a kustomization.
    scanned: set[str] = dataclasses.field(default_factory=set)
    is_plain: bool = True


def build(
    sources: Sources,
    folder: str,
    spec: Any = None,
    *,
    scan: bool = False,
    fetch_remotes: bool = True,
) -> Build:
    """Build a folder as a Flux Kustomization with this spec does.

    With `scan`, a folder needs no kustomization. With findings, the objects are those that could
    be read, as written.
    """
    result = Build()
    own = [path for path in sources.kustomization_in(folder) if not sources.absence(path)]
    if scan and not own:
        kustomization: Document | None = _scanned(sources, folder, result)
    else:
        kustomization = read_kustomization(sources, folder, result)
    if kustomization is None:
        result.folders.add(folder)
        return result
    keeps_namespaces = field(spec, "patches") == [_KEEP_NAMESPACES]
    amended = _amended(sources, folder, kustomization, spec)
    patches_last = (
        keeps_namespaces
        and not any(field(spec, it) for it in TRANSFORMS[1:])
        and kustomization.data.keys() <= _PLAIN_KEYS | _CANNOT_UNDO_THE_PATCH
    )
    kustomization = kustomization if patches_last else amended
    _visit(sources, folder, kustomization, result, ())
    for document, path in () if fetch_remotes else result.remotes:
        message = "bp does not fetch this remote resource; commit a copy to have it checked"
        result.findings.append(document.finding(path, "kustomize", message))
    if result.findings:
        return result
    if result.is_plain:
        result.findings += _duplicates(result.objects)
    else:
        _run_kustomize(sources, folder, result, kustomization)
    if patches_last:
        result.objects = list(map(_kept_if_namespace, result.objects))
    return result


def _amended(sources: Sources, folder: str, kustomization: Document, spec: Any) -> Document:
    """Flux writes its own settings into the top kustomization, over or after what is there."""
    data = dict(kustomization.data)
    for name in TRANSFORMS:
        key, given = name.replace("targetNamespace", "namespace"), field(spec, name)
        may_miss = name == "components" and field(spec, "ignoreMissingComponents")
        if may_miss and isinstance(given, list):
            given = [each for each in given if sources.exists(joined(folder, str(each)))]
        if given:
            is_list = isinstance(given, list) and isinstance(data.get(key), list)
            data[key] = [*data[key], *given] if is_list else given
    return dataclasses.replace(kustomization, data=data)


def _kept_if_namespace(document: Document) -> Document:
    data = document.data
    if (data["apiVersion"], data["kind"]) != ("v1", "Namespace"):
        return document
    own = field(data, "metadata", "annotations")
    annotations = (own if isinstance(own, dict) else {}) | {_PRUNE: "disabled"}
    metadata = data["metadata"] | {"annotations": annotations}
    return dataclasses.replace(document, data=data | {"metadata": metadata})


def _scanned(sources: Sources, folder: str, result: Build) -> Document:
    """Make up Flux's kustomization: every manifest, and each folder that has one of its own."""

    def entries(below: str) -> Iterator[str]:
        for entry in sorted(os.scandir(sources.real(below)), key=lambda each: each.name):
            path = joined(below, entry.name)
            if not entry.is_dir(follow_symlinks=False):
                if entry.name.endswith((".yaml", ".yml")) and not sources.absence(path):
                    yield path
            elif any(not sources.absence(each) for each in sources.kustomization_in(path)):
                yield path
            elif entry.name != ".git":
                yield from entries(path)

    result.scanned.add(folder)
    found = list(entries(folder)) if sources.is_folder(folder) else []
    resources = [posixpath.relpath(f"/{path}", f"/{folder}") for path in found]
    made = Document(sources.display(folder), {"resources": resources})
    if sources.artifact.is_sparse_below(folder):
        message = "this checkout lacks files of this folder; run `git sparse-checkout disable`"
        result.findings.append(made.finding((), "kustomize", message))
    return made


def read_unbuilt(sources: Sources, folder: str) -> Build:
    """Follow a kustomization to its files, and take their objects as they are written."""
    result = Build()
    _enter(sources, folder, result, ())
    return result


def read_kustomization(sources: Sources, folder: str, result: Build) -> Document | None:
    """Read a folder's kustomization, and note in `result` the file or why there is none."""
    paths = sources.kustomization_in(folder)
    path = paths[0] if paths else joined(folder, "kustomization.yaml")
    result.files.update([path, *paths])
    problem = "this file is missing; add it, with a list of resources"
    if paths:
        file = sources.read(path)
        _note(sources, path, result)
        result.findings += reading_faults(file)
        if file.findings or (len(paths) == 1 and len(file.documents) == 1):
            return next(iter(file.documents), None)
        problem = "a folder needs one kustomization of one document; write `resources: []` at least"
    result.findings.append(Finding(sources.display(path), 1, "error", "kustomize", problem))
    return None


def _enter(sources: Sources, folder: str, result: Build, above: tuple[str, ...]) -> None:
    result.folders.add(folder)
    if kustomization := read_kustomization(sources, folder, result):
        _visit(sources, folder, kustomization, result, above)


def _visit(
    sources: Sources, folder: str, kustomization: Document, result: Build, above: tuple[str, ...]
) -> None:
    result.folders.add(folder)
    data = kustomization.data
    if not (
        data.keys() <= _PLAIN_KEYS
        and isinstance(data.get("resources"), list)
        and all(data.get(key, usual) == usual for key, usual in _PLAIN_TYPE.items())
    ):
        result.is_plain = False
        for path in _other_files(sources, folder, data):
            _note(sources, path, result)
            # Kustomize has no limits of its own on what a patch may expand to.
            result.findings += _limits(sources.read(path).findings)
        for text in _inline_texts(data):
            try:
                parse_documents(text, kustomization.file)
            except FindingsError as error:
                result.findings += _limits(error.findings)
    for key in _LISTS:
        entries = data.get(key)
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if _REMOTE.match(str(entry)) and not sources.exists(joined(folder, entry)):
                result.is_plain = False
                result.remotes.append((kustomization, (key, index)))
            elif problem := _follow(sources, folder, entry, result, (*above, folder)):
                result.findings.append(kustomization.finding((key, index), "kustomize", problem))


def _follow(
    sources: Sources, folder: str, entry: object, result: Build, above: tuple[str, ...]
) -> str | None:
    """Take in one entry of a kustomization, or say what is wrong with it."""
    if not isinstance(entry, str) or not entry or entry.startswith("/") or "\0" in entry:
        return "this entry is not a relative path; name a file or a folder"
    path = joined(folder, entry)
    if sources.is_file(path):
        _note(sources, path, result)
        _take(sources.read(path), result)
    elif path in above:
        return f"{entry} leads back to this kustomization; remove the entry"
    elif sources.is_folder(path):
        _enter(sources, path, result, above)
    else:
        result.files.add(path)
        there = (each[len(folder) + 1 :] for each in sources.below(folder))
        fix = did_you_mean(entry, there, "add it, or remove the entry")
        if os.path.lexists(sources.workspace.root / path):
            return f"{entry} is a link that leads to no file; correct it, or remove the entry"
        return f"{entry} does not exist; {fix}"
    return None


def _note(sources: Sources, path: str, result: Build) -> None:
    """Note a file that kustomize reads, and whether Flux has it."""
    result.files.add(path)
    if reason := sources.absence(path):
        message = f"this file {reason}"
        result.findings.append(Finding(sources.display(path), 1, "error", "artifact", message))


def _limits(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.rule == "limit"]


def _inline_texts(kustomization: Json) -> list[str]:
    """The YAML that a kustomization holds as text: patches, and the settings of plugins."""
    return [text for _, text in leaves(kustomization) if isinstance(text, str) and ": " in text]


def _take(file: File, result: Build) -> None:
    result.findings += reading_faults(file)
    for document in file.documents:
        data = document.data
        has_type = all(data.get(key) and isinstance(data[key], str) for key in _PLAIN_TYPE)
        if has_type and name_of(data):
            result.objects.append(document)
        else:
            message = "an object needs apiVersion, kind and metadata.name, each as text; add them"
            result.findings.append(document.finding(("metadata", "name"), "kustomize", message))
    result.findings += dropped_documents(file)
    if is_read_differently(file):
        result.is_plain = False


def _other_files(sources: Sources, folder: str, kustomization: Json) -> set[str]:
    """Find the files of patches, generators and plugins, as any text that names one."""
    settings: list[Any] = [{k: v for k, v in kustomization.items() if k not in _LISTS}]
    found: set[str] = set()
    for _, entry in leaves([kustomization.get(key) for key in _PLUGINS]):
        path = joined(folder, str(entry))
        if "\0" not in path and sources.is_folder(path):
            built = read_unbuilt(sources, path) if f"{folder}/" != f"{path}/" else Build()
            found |= built.files
            settings += [each.data for each in built.objects]
        elif "\0" not in path and sources.is_file(path):
            settings += [each.data for each in sources.read(path).documents]
        else:
            with contextlib.suppress(FindingsError):
                settings += [each.data for each in parse_documents(str(entry), "")]
    for place, text in leaves(settings):
        is_name = place[-1] in ("name", "namespace") or "literals" in place
        if isinstance(text, str) and not is_name and not re.search(r"[\n\0]", text):
            paths = {joined(folder, text), joined(folder, text.partition("=")[2])}
            found.update(filter(sources.is_file, paths))
    return found


def _duplicates(objects: list[Document]) -> Iterator[Finding]:
    seen: dict[Identity, Document] = {}
    for document in objects:
        data = document.data
        key = Identity.of(data, namespaced=True)
        if key not in seen:
            seen[key] = document
            continue
        where = f"{seen[key].file}:{seen[key].line()}"
        message = f"{Identity.of(data)} is also at {where}; rename or remove one"
        if seen[key] is document:
            message = f"{Identity.of(data)} is listed twice; list this file once"
        yield document.finding(("metadata", "name"), "duplicate", message)


def _run_kustomize(sources: Sources, folder: str, result: Build, kustomization: Document) -> None:
    try:
        result.objects = run_kustomize(sources, folder, result.files, kustomization)
    except FindingsError as error:
        file = kustomization.file
        result.findings += [dataclasses.replace(each, file=file, line=1) for each in error.findings]
    except KustomizeError as error:
        result.findings += _duplicates(result.objects) if "already reg" in str(error) else []
        message = f"kustomize cannot build this folder: {error}"
        result.findings = result.findings or [kustomization.finding((), "kustomize", message)]
