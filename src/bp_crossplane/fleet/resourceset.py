"""The objects that a ResourceSet gives for one set of inputs.

Imitates the builder of Flux Operator 0.58. Known differences, all towards refusing: only `steps`
are rendered, from one Static provider; an action must be one of the substitutions below; `quote`
takes only text; and an object that is incomplete or repeated is an error, not dropped.

    key: << inputs.a.b | quote >>
    key: << inputs.a | printf "%s/suffix" | quote >>
    key: << inputs.a | toJson >>
    << inputs.a | toYaml | trimSuffix "\\n" | trimPrefix "{}" | nindent N >>

The last stands on a line of its own, indented by N, and adds a mapping's entries to the mapping
around it; with "[]", a list's items. For an optional mapping, the last two start with `get inputs
"a" | default dict` or `... | default (dict "key" "text")`. Since each puts a whole value in one
place, a template is parsed once, with holes, however many sovereigns fill it.
"""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    Json,
    field,
    format_path,
    mappings_at,
    name_of,
    namespace_of,
    parse_documents,
    text_at,
)

OPERATOR_GROUP = "fluxcd.controlplane.io"
INPUTS: FieldPath = ("spec", "defaultValues")

_INPUT = r"inputs(?P<path>(?:\.[A-Za-z_][A-Za-z0-9_]*)+)"
_OPTIONAL = (
    r'get inputs "(?P<optional>\w+)" \| default '
    r'(?:dict|\(dict "(?P<key>\w+)" "(?P<text>[-\w./:]+)"\))'
)
_VALUE = re.compile(
    rf"<< *(?:{_INPUT}|{_OPTIONAL}(?= \| toJson)) *\| *"
    r'(?:(?P<json>toJson)|(?:printf "%s(?P<suffix>[-\w./:]*)" *\| *)?quote) *>>'
)
_SPLICE = re.compile(
    rf'(?P<indent> *)<< *(?:{_INPUT}|{_OPTIONAL}) \| toYaml \| trimSuffix "\\n" '
    r'\| trimPrefix "(?P<empty>\{\}|\[\])" \| nindent (?P<width>[0-9]{1,3}) *>> *'
)
_KNOWN_FIELDS = {"inputsFrom", "steps", "wait", "dependsOn", "serviceAccountName", "commonMetadata"}
_SHAPES: dict[type, str] = {str: "text, in quotes", dict: "a mapping, or {}", list: "a list, or []"}
_UNKNOWN_ACTION = (
    "bp renders only plain substitutions that stand for a whole value; "
    "write << inputs.name | quote >> or << inputs.name | toJson >>"
)


class _InputError(Exception):
    def __init__(self, path: FieldPath, problem: str) -> None:
        self.path, self.problem = path, problem


@dataclasses.dataclass(frozen=True)
class _Hole:
    marker: str
    line: int
    path: tuple[str, ...]
    # The type that the input must have; `object` takes any.
    shape: type
    suffix: str = ""
    # What stands in for an optional input that is missing or empty.
    default: Json | None = None

    def value(self, inputs: Json) -> Any:
        value = field(inputs, *self.path)
        if not value and self.default is not None:
            value = self.default
        if value is None:
            raise _InputError(self.path, "is missing, which would stall the bundle; add it")
        if not isinstance(value, self.shape):
            raise _InputError(self.path, f"has the wrong type; write {_SHAPES[self.shape]}")
        return f"{value}{self.suffix}" if self.suffix else value


class _Template(NamedTuple):
    """Objects in which a marker stands for each hole, and the holes by their markers."""

    objects: list[Document]
    holes: dict[str, _Hole]


def render_resourceset(resourceset: Document, provider: Document) -> dict[str, list[Document]]:
    """Return the objects of each step, by its name. A fault is a FindingsError."""
    inputs = field(provider.data, "spec", "defaultValues") or {}
    steps: dict[str, list[Document]] = {}
    seen: set[Identity] = set()
    for step, templates in _templates(resourceset).items():
        steps[step] = []
        for source, holes in ((each, it.holes) for it in templates for each in it.objects):
            try:
                data = _filled(source.data, holes, lambda hole: hole.value(inputs))
            except _InputError as error:
                message = f"input {format_path(error.path)} {error.problem}"
                finding = provider.finding((*INPUTS, *error.path), "inputs", message)
                raise FindingsError([finding]) from None
            key = Identity.of(data, namespaced=True)
            if not (key.kind and name_of(data) and text_at(data, "apiVersion")):
                raise _refusal(source, (), "an object needs apiVersion, kind and a name; add them")
            if key in seen:
                raise _refusal(source, (), f"{Identity.of(data)} is here twice; remove one")
            seen.add(key)
            if field(data, "metadata", "annotations", f"{OPERATOR_GROUP}/reconcile") != "disabled":
                data = _with_common_metadata(data, resourceset.data)
                steps[step].append(Document(source.file, data, source.source, source.root))
    return steps


def inputs_used(resourceset: Document) -> set[str]:
    """The names of the inputs that any step reads."""
    groups = _templates(resourceset).values()
    return {hole.path[0] for group in groups for each in group for hole in each.holes.values()}


def _refusal(document: Document, path: FieldPath, message: str) -> FindingsError:
    return FindingsError([document.finding(path, "bundle", message)])


def _templates(resourceset: Document) -> dict[str, list[_Template]]:
    spec = field(resourceset.data, "spec")
    for name in sorted(spec.keys() - _KNOWN_FIELDS if isinstance(spec, dict) else ()):
        message = f"bp cannot render a bundle with spec.{name}; use only steps and inputsFrom"
        raise _refusal(resourceset, ("spec", name), message)
    steps = mappings_at(spec, "steps")
    templates = {
        text_at(step, "name"): list(_step_templates(resourceset, ("spec", "steps", index), step))
        for index, step in enumerate(steps)
    }
    if not steps or len(templates) < len(steps) or "" in templates:
        message = "the bundle needs steps, each with a name of its own; run `bp init --update`"
        raise _refusal(resourceset, ("spec", "steps"), message)
    return templates


def _step_templates(resourceset: Document, path: FieldPath, step: Json) -> Iterator[_Template]:
    for index, obj in enumerate(mappings_at(step, "resources")):
        place = (*path, "resources", index)
        if "<<" in repr(obj):
            message = "bp renders actions only in resourcesTemplate; move this object there"
            raise _refusal(resourceset, place, message)
        source = Document(resourceset.file, obj, resourceset.source, (*resourceset.root, *place))
        yield _Template([source], {})
    if text := text_at(step, "resourcesTemplate"):
        yield _compile(text, resourceset.file, resourceset.line((*path, "resourcesTemplate")))


@functools.lru_cache(maxsize=64)
def _compile(text: str, file: str, offset: int) -> _Template:
    """Parse a template whose text starts after line `offset` of its file."""
    holes: dict[str, _Hole] = {}
    lines = [""] * offset
    for number, line in enumerate(text.split("\n"), offset + 1):
        lines.append(_with_holes(line, number, holes))
        if "<<" in lines[-1]:
            raise FindingsError([Finding(file, number, "error", "bundle", _UNKNOWN_ACTION)])
    try:
        documents = parse_documents("\n".join(lines), file)
    except FindingsError as error:
        suspects = {hole.line for hole in holes.values()}
        raise FindingsError(
            dataclasses.replace(each, rule="bundle", message=_UNKNOWN_ACTION)
            if each.line in suspects
            else each
            for each in error.findings
        ) from None
    unplaced = dict(holes)

    def place(hole: _Hole) -> Any:
        unplaced.pop(hole.marker, None)
        return hole.shape()

    for document in documents:
        _filled(document.data, holes, place)
    # These were in a comment, or within a longer text.
    for hole in unplaced.values():
        raise FindingsError([Finding(file, hole.line, "error", "bundle", _UNKNOWN_ACTION)])
    return _Template(documents, holes)


def _with_holes(line: str, number: int, holes: dict[str, _Hole]) -> str:
    def mark(match: re.Match[str], shape: type) -> str:
        marker, found = f"bp-hole-{len(holes)}", match.groupdict("")
        path = (found["path"][1:] or found["optional"]).split(".")
        default = {found["key"]: found["text"]} if found.get("key") else {}
        options = found.get("suffix", ""), None if found["path"] else default
        holes[marker] = _Hole(marker, number, tuple(path), shape, *options)
        return marker

    splice = _SPLICE.fullmatch(line)
    if not splice or len(splice["indent"]) != int(splice["width"]):
        return _VALUE.sub(lambda match: f"[{mark(match, object if match['json'] else str)}]", line)
    if splice["empty"] == "{}":
        return f"{splice['indent']}{mark(splice, dict)}: 0"
    return f"{splice['indent']}- {mark(splice, list)}"


def _filled(value: Any, holes: dict[str, _Hole], value_of: Callable[[_Hole], Any]) -> Any:
    """Put each hole's value in the place of its marker."""

    if not isinstance(value, dict | list):
        return value

    def hole(marker: Any, *shapes: type) -> _Hole | None:
        found = holes.get(marker) if isinstance(marker, str) else None
        return found if found and found.shape in shapes else None

    if isinstance(value, list) and len(value) == 1 and (whole := hole(value[0], str, object)):
        return value_of(whole)
    splices = [hole(each, type(value)) for each in value]
    if all(splices):
        # With empty inputs the text would hold nothing here, which is not an empty collection.
        return value
    if isinstance(value, list):
        items = zip(value, splices, strict=True)
        parts = (value_of(it) if it else [_filled(item, holes, value_of)] for item, it in items)
        return [item for part in parts for item in part]
    result = {k: _filled(item, holes, value_of) for k, item in value.items() if k not in holes}
    for splice in filter(None, splices):
        entries = value_of(splice)
        for name in sorted(entries.keys() & result.keys()):
            raise _InputError((*splice.path, name), "is set by the bundle itself; remove it")
        result |= entries
    return result


def _with_common_metadata(obj: Json, resourceset: Json) -> Json:
    owner = {
        f"resourceset.{OPERATOR_GROUP}/name": name_of(resourceset),
        f"resourceset.{OPERATOR_GROUP}/namespace": namespace_of(resourceset),
    }
    metadata = dict(obj["metadata"])
    for name, ours in (("labels", owner), ("annotations", {})):
        layers = (metadata.get(name), field(resourceset, "spec", "commonMetadata", name), ours)
        if merged := {k: v for each in layers if isinstance(each, dict) for k, v in each.items()}:
            metadata[name] = merged
    return obj | {"metadata": metadata}
