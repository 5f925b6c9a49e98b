"""Checks of a patch by itself: it is of a supported type, and complete."""

import dataclasses
import re
import warnings
from typing import Any

from bp_crossplane.blueprint.offerings.language import Language
from bp_crossplane.blueprint.offerings.shapes import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    OBJECT,
    TEXT,
    WORD,
    Place,
    Shape,
    list_of,
    one_of,
    record,
)
from bp_crossplane.blueprint.values import advice
from bp_crossplane.kube import Kind
from bp_crossplane.manifests import FieldPath, Json

_PATCH_SET = "PatchSet"
_PATTERN_TYPES = ("literal", "regexp")


@dataclasses.dataclass(frozen=True)
class CheckedPatch:
    """A sound patch, with its paths parsed, each beside the place where it was written."""

    fields: Json
    is_to_composite: bool
    sources: list[tuple[FieldPath, Place]]
    target: FieldPath
    target_place: Place


class PatchReader:
    """Reads lists of patches."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._patch_shapes = patch_shapes(language)
        self._transforms = transform_shapes(language)

    def read_all(
        self, patches: list[Json], place: Place, sets: dict[str, list[CheckedPatch]] | None
    ) -> list[CheckedPatch]:
        """Return the sound patches, with sets spelt out. Within a set, `sets` is None."""
        result = []
        for index, written in enumerate(patches):
            here = place.at(index)
            kind = written.get("type") or next(iter(self._language.PATCH_TYPES))
            known = len(place.findings)
            fields = _read_as("the patch type", kind, self._patch_shapes, written, here)
            if fields is None:
                continue
            if kind == _PATCH_SET:
                result += self._set(fields["patchSetName"], here.at("patchSetName"), sets)
            elif (patch := self._patch(fields, here)) and len(place.findings) == known:
                result.append(patch)
        return result

    def path(self, text: str, place: Place) -> FieldPath:
        """Parse a field path. One that is malformed is reported, and comes back empty."""
        try:
            return tuple(self._language.parse_path(text))
        except ValueError as error:
            fix = "write it as spec.items[0].name or metadata.labels[example.com/key]"
            place.report("field-path", f"the path {error}; {fix}")
            return ()

    def _set(
        self, name: str, place: Place, sets: dict[str, list[CheckedPatch]] | None
    ) -> list[CheckedPatch]:
        if sets is None:
            place.report("patch", f"a patch set cannot hold the PatchSet {name}; copy its patches")
        elif name not in sets:
            fix = advice(name, sets) if sets else "add it to baseComposition.patchSets"
            place.report("patch", f"there is no patch set {name}; {fix}")
        return (sets or {}).get(name, [])

    def _patch(self, fields: Json, place: Place) -> CheckedPatch | None:
        patch = self._language.Patch(fields)
        places = [place.at("fromFieldPath")]
        if "combine" in fields:
            variables = place.at("combine", "variables")
            places = [variables.at(index, "fromFieldPath") for index in range(len(patch.sources))]
            here = place.at("combine", "string", "fmt")
            self._check_format(fields["combine"]["string"]["fmt"], len(places), here)
        sources = []
        for text, here in zip(patch.sources, places, strict=True):
            sources.append((self.path(text, here), here))
            if "[*]" in text:
                message = f"{text} has a wildcard, which only toFieldPath may; remove it"
                here.report("patch", message)
        if {"toFieldPath", "mergeOptions"} <= fields.get("policy", {}).keys():
            message = "policy.toFieldPath replaces policy.mergeOptions; give only one"
            place.at("policy").report("patch", message)
        for index, transform in enumerate(fields.get("transforms", [])):
            fields["transforms"][index] = self._transform(transform, place.at("transforms", index))
        here = place.at("toFieldPath" if "toFieldPath" in fields else "fromFieldPath")
        target = self.path(patch.target, here)
        return CheckedPatch(fields, patch.is_to_composite, sources, target, here)

    def _transform(self, written: Json, place: Place) -> Json | None:
        kind: Any = written.get("type")
        fields: Json | None = _read_as("the transform", kind, self._transforms, written, place)
        if fields is None:
            return None
        settings, place = fields[kind], place.at(kind)
        if kind in self._language.OPERATIONS:
            self._check_operation(kind, settings, place)
        elif kind == "match":
            _check_match(settings, place)
        elif kind == "convert":
            asked = settings["toType"], settings.get("format", "none")
            if asked not in self._language.CONVERSIONS:
                formats = [how for to, how in self._language.CONVERSIONS if to == asked[0]]
                message = f"nothing converts to {asked[0]} with format {asked[1]}"
                place.at("format").report("patch", f"{message}; use format {' or '.join(formats)}")
        return fields

    def _check_operation(self, kind: str, settings: Json, place: Place) -> None:
        name = self._language.operation_of(kind, settings)
        field = self._language.OPERATIONS[kind][name][0]
        if field not in settings:
            place.report("patch", f"a {kind} transform of type {name} needs {field}; add it")
        elif field == "fmt":
            self._check_format(settings[field], 1, place.at(field))
        elif field == "regexp" and (fault := _regexp_fault(settings[field])):
            place.at(field, "match").report("patch", fault)

    def _check_format(self, template: str, count: int, place: Place) -> None:
        try:
            self._language.plan_format(template, count)
        except ValueError as error:
            place.report("patch", f"the format {template!r} cannot work: {error}")


def _read_as(what: str, name: Any, shapes: dict[str, Shape], written: Json, place: Place) -> Any:
    """Read a patch or a transform by the shape of its type. None if it has a fault."""
    if isinstance(name, str) and name in shapes:
        return shapes[name].read(written, place)
    problem = f"{what} has no type" if name is None else f"{what} {name} is not supported"
    place.at("type").report("unsupported", f"{problem}; use one of {', '.join(shapes)}")
    return None


def _check_match(settings: Json, place: Place) -> None:
    if settings.get("fallbackTo") == "Input" and "fallbackValue" in settings:
        message = "with fallbackTo: Input, fallbackValue is never used; give only one"
        place.at("fallbackValue").report("patch", message)
    for index, pattern in enumerate(settings["patterns"]):
        here, kind = place.at("patterns", index), pattern.get("type", "literal")
        if kind not in pattern:
            other = next((it for it in _PATTERN_TYPES if it in pattern), None)
            fix = f"write type: {other}" if other else "add it"
            here.report("patch", f"a pattern of type {kind} needs {kind}; {fix}")
        elif kind == "regexp" and (fault := _regexp_fault({"match": pattern[kind]})):
            here.at(kind).report("patch", fault)


def _regexp_fault(regexp: Json) -> str | None:
    """Python will run the expression, and it must mean the same to Go."""
    pattern, group = regexp["match"], regexp.get("group", 0)
    fix = "use the syntax that RE2 and Python share"
    if Kind("v1", "Pattern", namespaced=False, schema={"pattern": pattern}).check_rules():
        return f"the expression is not RE2; {fix}"
    try:
        # Python only warns of a class such as [[:alpha:]], and reads it otherwise.
        with warnings.catch_warnings(action="error"):
            groups = re.compile(pattern, re.ASCII).groups
    except (re.error, Warning) as error:
        return f"the expression is not supported ({error}); {fix}"
    return None if 0 <= group <= groups else f"there is no group {group}; use 0 to {groups}"


def patch_shapes(language: Language) -> dict[str, Shape]:
    common = {
        "type": TEXT,
        "toFieldPath": WORD,
        "transforms": list_of(OBJECT),
        "policy": record(
            fromFieldPath=one_of(("Optional", "Required")),
            toFieldPath=one_of(language.MERGE_POLICIES),
            mergeOptions=record(keepMapValues=BOOLEAN, appendSlice=BOOLEAN),
        ),
    }
    combine = record(
        *("variables", "strategy", "string"),
        variables=list_of(record("fromFieldPath", fromFieldPath=WORD), least=1),
        strategy=one_of(["string"]),
        string=record("fmt", fmt=TEXT),
    )
    copying = Shape("patch", record("fromFieldPath", fromFieldPath=WORD, **common))
    combining = Shape("patch", record("combine", "toFieldPath", combine=combine, **common))
    shapes = {
        name: combining if combines else copying
        for name, (_, combines) in language.PATCH_TYPES.items()
    }
    named_set = Shape("patch", record("patchSetName", type=TEXT, patchSetName=WORD))
    return shapes | {_PATCH_SET: named_set}


def transform_shapes(language: Language) -> dict[str, Shape]:
    pattern = record(
        "result",
        type=one_of(_PATTERN_TYPES),
        result=ANYTHING | {"nullable": True},
        **dict.fromkeys(_PATTERN_TYPES, TEXT),
    )
    settings = {
        "string": record(
            type=one_of(language.OPERATIONS["string"]),
            fmt=TEXT,
            convert=one_of(language.STRING_CONVERSIONS),
            trim=TEXT,
            regexp=record("match", match=WORD, group=INTEGER),
            join=record("separator", separator=TEXT),
            replace=record("search", search=WORD, replace=TEXT),
        ),
        "math": record(
            type=one_of(language.OPERATIONS["math"]),
            **{field: INTEGER for field, _ in language.OPERATIONS["math"].values()},
        ),
        "convert": record(
            "toType",
            toType=one_of(dict.fromkeys(target for target, _ in language.CONVERSIONS)),
            format=one_of(dict.fromkeys(how for _, how in language.CONVERSIONS)),
        ),
        "map": OBJECT | {"minProperties": 1},
        "match": record(
            "patterns",
            patterns=list_of(pattern, least=1),
            fallbackValue=ANYTHING,
            fallbackTo=one_of(("Value", "Input")),
        ),
    }
    return {
        name: Shape("transform", record(name, type=TEXT, **{name: settings[name]}))
        for name in language.TRANSFORMS
    }
