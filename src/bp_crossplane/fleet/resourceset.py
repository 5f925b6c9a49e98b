"""The objects that a ResourceSet gives for one set of inputs.

Imitates the builder of Flux Operator 0.58. Known differences, all towards refusing: only `steps`
are rendered, from one Static provider; an action must be one of the substitutions below; `quote`
takes only text; and an object that is incomplete or repeated is an error, not dropped.

    key: << inputs.a.b | quote >>
    key: << inputs.a | printf "%s/suffix" | quote >>
    key: << inputs.a | toJson >>
    << inputs.a | toYaml | trimSuffix "\\n" | trimPrefix "{}" | nindent N >>

The last stands on a line of its own, indented by N, and adds a mapping's entries to the mapping
around it; with "[]", a list's items. For an optional mapping it starts with `get inputs "a" |
default dict` or `... | default (dict "key" "text")`. Since each puts a whole value in one place, a
template is parsed once, with holes, however many sovereigns fill it.
"""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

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

_HOLE = "bp-hole"
_INPUT = r"inputs(?P<path>(?:\.[A-Za-z_][A-Za-z0-9_]*)+)"
_VALUE = re.compile(
    rf'<< *{_INPUT} *\| *(?:(?P<json>toJson)|(?:printf "%s(?P<suffix>[-\w./:]*)" *\| *)?quote) *>>'
)
_OPTIONAL = (
    r'get inputs "(?P<optional>\w+)" \| default '
    r'(?:dict|\(dict "(?P<key>\w+)" "(?P<text>[-\w./:]+)"\))'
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

_Fill = Callable[[Json], Any]


class _InputError(Exception):
    def __init__(self, path: FieldPath, problem: str) -> None:
        self.path, self.problem = path, problem


@dataclasses.dataclass(frozen=True)
class _Hole:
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


@dataclasses.dataclass(frozen=True)
class _Template:
    objects: list[tuple[Document, _Fill]]
    inputs: frozenset[str]


def render_resourceset(resourceset: Document, provider: Document) -> dict[str, list[Document]]:
    """Return the objects of each step, by its name. A fault is a FindingsError."""
    inputs = field(provider.data, "spec", "defaultValues") or {}
    steps: dict[str, list[Document]] = {}
    seen: set[Identity] = set()
    for step, templates in _templates(resourceset).items():
        steps[step] = []
        for source, fill in (each for template in templates for each in template.objects):
            try:
                data = fill(inputs)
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
    return {name for templates in groups for template in templates for name in template.inputs}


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
        yield _Template([(source, _constant(obj))], frozenset())
    if text := text_at(step, "resourcesTemplate"):
        yield _compile(text, resourceset.file, resourceset.line((*path, "resourcesTemplate")))


@functools.lru_cache(maxsize=64)
def _compile(text: str, file: str, offset: int) -> _Template:
    """Parse a template whose text starts after line `offset` of its file."""
    holes: list[_Hole] = []
    lines = [""] * offset
    for number, line in enumerate(text.split("\n"), offset + 1):
        lines.append(_with_holes(line, number, holes))
        if "<<" in lines[-1]:
            raise FindingsError([Finding(file, number, "error", "bundle", _UNKNOWN_ACTION)])
    try:
        documents = parse_documents("\n".join(lines), file)
    except FindingsError as error:
        suspects = {hole.line for hole in holes}
        raise FindingsError(
            dataclasses.replace(each, rule="bundle", message=_UNKNOWN_ACTION)
            if each.line in suspects
            else each
            for each in error.findings
        ) from None
    unplaced = dict(enumerate(holes))
    objects = [
        (document, _filler(document.data, holes, unplaced) or _constant(document.data))
        for document in documents
    ]
    # These were in a comment, or within a longer text.
    for hole in unplaced.values():
        raise FindingsError([Finding(file, hole.line, "error", "bundle", _UNKNOWN_ACTION)])
    return _Template(objects, frozenset(hole.path[0] for hole in holes))


def _with_holes(line: str, number: int, holes: list[_Hole]) -> str:
    def mark(match: re.Match[str], shape: type, suffix: str = "") -> str:
        if match["path"]:
            holes.append(_Hole(number, tuple(match["path"][1:].split(".")), shape, suffix))
        else:
            default = {match["key"]: match["text"]} if match["key"] else {}
            holes.append(_Hole(number, (match["optional"],), shape, default=default))
        return f"{_HOLE}-{len(holes) - 1}"

    def value(match: re.Match[str]) -> str:
        return f"[{mark(match, object if match['json'] else str, match['suffix'] or '')}]"

    splice = _SPLICE.fullmatch(line)
    if not splice or len(splice["indent"]) != int(splice["width"]):
        return _VALUE.sub(value, line)
    if splice["empty"] == "{}":
        return f"{splice['indent']}{mark(splice, dict)}: 0"
    return f"{splice['indent']}- {mark(splice, list)}"


def _constant(value: Any) -> _Fill:
    return lambda _inputs: value


def _filler(value: Any, holes: list[_Hole], unplaced: dict[int, _Hole]) -> _Fill | None:
    """A function from inputs to the value, or None if it has no hole. Results share the rest."""

    def hole(marker: Any, *shapes: type) -> _Hole | None:
        match = re.fullmatch(rf"{_HOLE}-([0-9]+)", marker) if isinstance(marker, str) else None
        if not match or int(match[1]) >= len(holes) or holes[int(match[1])].shape not in shapes:
            return None
        unplaced.pop(int(match[1]), None)
        return holes[int(match[1])]

    if not isinstance(value, dict | list):
        return None
    if isinstance(value, list) and len(value) == 1 and (whole := hole(value[0], str, object)):
        return whole.value
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    fills = {key: fill for key, item in items if (fill := _filler(item, holes, unplaced))}
    splices = {
        key: found
        for key, item in items
        if (found := hole(key, dict) if isinstance(value, dict) else hole(item, list))
    }
    if len(splices) == len(value) > 0:
        # With empty inputs the text would hold nothing here, which is not an empty collection.
        unplaced.update({holes.index(each): each for each in splices.values()})
    if not fills and not splices:
        return None
    if isinstance(value, dict):
        return functools.partial(_fill_mapping, value, fills, splices)
    return functools.partial(_fill_list, value, fills, splices)


def _fill_mapping(
    mapping: Json, fills: dict[Any, _Fill], splices: dict[Any, _Hole], inputs: Json
) -> Json:
    result = mapping | {key: fill(inputs) for key, fill in fills.items()}
    for key, hole in splices.items():
        del result[key]
        entries = hole.value(inputs)
        for name in sorted(entries.keys() & result.keys()):
            raise _InputError((*hole.path, name), "is set by the bundle itself; remove it")
        result |= entries
    return result


def _fill_list(
    items: list[Any], fills: dict[Any, _Fill], splices: dict[Any, _Hole], inputs: Json
) -> list[Any]:
    result = []
    for index, item in enumerate(items):
        if index in splices:
            result += splices[index].value(inputs)
        else:
            result.append(fills[index](inputs) if index in fills else item)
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
