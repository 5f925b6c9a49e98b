"""What a folder's kustomization builds, with each object traced to the file that holds it.

Kustomizations that only list resources are built in process; the real kustomize builds all
others. Imitates kustomize 5.8 as Flux runs it. Known differences of the short way: objects keep
the order in which they are listed, and an annotation that is not a string is left for admission
to refuse, where kustomize would quote it.
"""

import dataclasses
import os
import posixpath
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bp_crossplane import tools
from bp_crossplane.fleet.sources import File, Sources, joined
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    did_you_mean,
    dump,
    name_of,
    namespace_of,
    parse_documents,
)

_PLAIN_KEYS = {"apiVersion", "kind", "resources"}
_PLAIN_TYPE = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
_LISTS = ("resources", "bases", "components")
# As `json.detect_encoding` names them: "utf-16" has a byte order mark.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")
_ORIGIN = "config.kubernetes.io/origin"
_REMOTE = re.compile(r"\w+://|git@|github\.com[/:]")
# Kustomize reads YAML 1.2, in which `no` is text, a date is a time, and a merge never overrides.
_BOOLEANS = {
    spell(word)
    for word in ("y", "n", "yes", "no", "on", "off")
    for spell in (str.lower, str.title, str.upper)
}
_BARE_BOOLEAN = re.compile(rf"[ \n\[{{,](?:{'|'.join(_BOOLEANS)})(?: *[\n,\]}}:]| +#)")
_BARE_DATE = re.compile(r"-(?<=[ \[,]\d{4}-)\d\d?-\d")
_PUNCTUATION = str.maketrans("[]{},:", " " * 6)
_COMMENT_LINE = re.compile(r"\n *#[^\n]*")
_DIRECTIVES = ("config.kubernetes.io/", "<<:", "!!")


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
    is_plain: bool = True


def build(sources: Sources, folder: str) -> Build:
    """Build a folder. With findings, the objects are those that could be read, as written."""
    result = read_unbuilt(sources, folder)
    if result.findings:
        return result
    if result.is_plain:
        result.findings += _duplicates(result.objects)
    else:
        _run_kustomize(sources, folder, result)
    return result


def read_unbuilt(sources: Sources, folder: str) -> Build:
    """Follow a kustomization to its files, and take their objects as they are written."""
    result = Build()
    _visit(sources, folder, result, ())
    return result


def read_kustomization(sources: Sources, folder: str, result: Build) -> Document | None:
    """Read a folder's kustomization, and note in `result` the file or why there is none."""
    paths = sources.kustomization_in(folder)
    path = paths[0] if paths else f"{folder}/kustomization.yaml"
    result.files.update([path, *paths])
    problem = "this file is missing; add it, with a list of resources"
    if paths:
        file = sources.read(path)
        result.findings += _faults(file)
        if file.findings or (len(paths) == 1 and len(file.documents) == 1):
            return next(iter(file.documents), None)
        problem = "a folder needs one kustomization of one document; write `resources: []` at least"
    result.findings.append(Finding(sources.display(path), 1, "error", "kustomize", problem))
    return None


def _visit(sources: Sources, folder: str, result: Build, above: tuple[str, ...]) -> None:
    result.folders.add(folder)
    kustomization = read_kustomization(sources, folder, result)
    if kustomization is None:
        return
    data = kustomization.data
    if not (
        data.keys() <= _PLAIN_KEYS
        and isinstance(data.get("resources"), list)
        and all(data.get(key, usual) == usual for key, usual in _PLAIN_TYPE.items())
    ):
        result.is_plain = False
        result.files.update(_other_files(sources, folder, data))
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
        result.files.add(path)
        _take(sources.read(path), result)
    elif path in above:
        return f"{entry} leads back to this kustomization; remove the entry"
    elif sources.is_folder(path):
        _visit(sources, path, result, above)
    else:
        result.files.add(path)
        there = (each[len(folder) + 1 :] for each in sources.below(folder))
        fix = did_you_mean(entry, there, "add it, or remove the entry")
        if os.path.lexists(sources.workspace.root / path):
            return f"{entry} is a link that leads to no file; correct it, or remove the entry"
        return f"{entry} does not exist; {fix}"
    return None


def _faults(file: File) -> list[Finding]:
    """Why a file cannot be read: by bp, or else by kustomize, which knows fewer encodings."""
    if file.encoding in _ENCODINGS or not file.documents:
        return file.findings
    message = "kustomize cannot read UTF-32, or UTF-16 without a mark; save the file as UTF-8"
    return [Finding(file.documents[0].file, 1, "error", "encoding", message)]


def _take(file: File, result: Build) -> None:
    result.findings += _faults(file)
    for document in file.documents:
        data = document.data
        has_type = all(data.get(key) and isinstance(data[key], str) for key in _PLAIN_TYPE)
        if has_type and name_of(data):
            result.objects.append(document)
        else:
            message = "an object needs apiVersion, kind and metadata.name, each as text; add them"
            result.findings.append(document.finding(("metadata", "name"), "kustomize", message))
    sections = list(dict.fromkeys(id(each.source) for each in file.documents))
    if len(sections) > 1 and file.encoding == "utf-16":
        second = next(each for each in file.documents if id(each.source) == sections[1])
        message = (
            "kustomize reads only the first document of a UTF-16 file, so Flux would delete this "
            "object and those after it; save the file as UTF-8"
        )
        result.findings.append(second.finding((), "encoding", message))
    is_json_stream = len(sections) > 1 and "\n---" not in file.text
    if is_json_stream or _may_read_differently(file.text):
        result.is_plain = False


def _may_read_differently(text: str) -> bool:
    text = _COMMENT_LINE.sub("", f"\n{text}\n")
    if any(each in text for each in _DIRECTIVES) or _BARE_DATE.search(text):
        return True
    # Looking for the words first is several times quicker than the pattern alone.
    words = text.translate(_PUNCTUATION).split()
    return not _BOOLEANS.isdisjoint(words) and bool(_BARE_BOOLEAN.search(text))


def _other_files(sources: Sources, folder: str, value: Any) -> Iterator[str]:
    """Find the files of patches, generators and the like, as any text that names one."""
    if isinstance(value, dict):
        for key in value.keys() - {*_LISTS, "name", "namespace", "literals"}:
            yield from _other_files(sources, folder, value[key])
    elif isinstance(value, list):
        for item in value:
            yield from _other_files(sources, folder, item)
    elif isinstance(value, str) and value and not re.search(r"[\n\0]", value):
        path = joined(folder, value.rpartition("=")[2])
        if sources.is_file(path):
            yield path
        elif sources.kustomization_in(path):
            yield from sources.below(path)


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


def _run_kustomize(sources: Sources, folder: str, result: Build) -> None:
    root = sources.workspace.root
    kustomization = sources.read(sources.kustomization_in(folder)[0]).documents[0]
    # A kustomization of our own around the user's asks for each object's origin.
    with tempfile.TemporaryDirectory(prefix="bp-kustomize-") as name:
        scratch = Path(name).resolve()
        wrapper = {
            "resources": [os.path.relpath(root / folder, scratch)],
            "buildMetadata": ["originAnnotations"],
        }
        (scratch / "kustomization.yaml").write_text(dump(wrapper), encoding="utf-8")
        flags = ("--load-restrictor", "LoadRestrictionsNone")
        run = tools.run("kustomize", "build", *flags, scratch, check=False)
    if run.returncode:
        result.findings += list(_duplicates(result.objects)) if "already reg" in run.stderr else []
        message = f"kustomize cannot build this folder: {_innermost_error(run.stderr, root)}"
        result.findings = result.findings or [kustomization.finding((), "kustomize", message)]
        return
    try:
        built = parse_documents(run.stdout, kustomization.file)
    except FindingsError as error:
        result.findings += [dataclasses.replace(each, line=1) for each in error.findings]
        return
    result.objects = []
    for data in (document.data for document in built):
        annotations = data["metadata"].get("annotations", {})
        note = parse_documents(annotations.pop(_ORIGIN, "{}"), kustomization.file)[0].data
        if not annotations:
            data["metadata"].pop("annotations", None)
        written = None if "repo" in note else note.get("path") or note.get("configuredIn")
        path = posixpath.relpath(scratch / written, root) if written else ""
        candidates = sources.read(path).documents if sources.is_file(path) else []
        result.objects.append(_traced(data, candidates or [kustomization]))


def _traced(data: dict[str, Any], candidates: list[Document]) -> Document:
    """Give a built object the position of what it was made from. Its name may have grown."""

    def likeness(candidate: Document) -> tuple[bool, int, bool]:
        own, name = candidate.data, name_of(candidate.data)
        shared = len(name) if name in name_of(data) else -1
        return own.get("kind") == data["kind"], shared, namespace_of(own) == namespace_of(data)

    best = max(candidates, key=likeness)
    generator = f"{data['kind'][:1].lower()}{data['kind'][1:]}Generator"
    place: FieldPath = ()
    for index, entry in enumerate(best.data.get(generator) or ()):
        if isinstance(entry, dict) and str(entry.get("name")) in name_of(data):
            place = (generator, index)
    return Document(best.file, data, best.source, (*best.root, *place))


def _innermost_error(stderr: str, root: Path) -> str:
    """Kustomize's innermost error, without the chain of folders that led to it."""
    text = " ".join(stderr.partition("Error: ")[2].split()) or stderr.strip()
    text = re.split(r"(?:recursed accumulation of|make target for) path '[^']*': ", text)[-1]
    # It quotes whole patches, and a generator's literals and lines, which may be secret.
    text = re.sub(r"line \[.*invalid utf8.*", "a line is not UTF-8; save the file as UTF-8", text)
    text = re.sub(r"(literal sources |patch: |from \[)[\[\"].*", r"\1...", text)
    return text.replace(f"{root}/", "")[:400]
