"""The fields that a definition may have, judged as an API server judges an object."""

import dataclasses
from typing import Any, Self

from bp_crossplane.kube import Kind
from bp_crossplane.manifests import Document, FieldPath, Finding, Json, Severity

PRESERVE = "x-kubernetes-preserve-unknown-fields"
TEXT: Json = {"type": "string"}
WORD: Json = TEXT | {"minLength": 1}
INTEGER: Json = {"type": "integer"}
BOOLEAN: Json = {"type": "boolean"}
OBJECT: Json = {"type": "object", PRESERVE: True}
ANYTHING: Json = {PRESERVE: True}


@dataclasses.dataclass(frozen=True)
class Place:
    """A field of a definition's file, and the list that collects what is wrong in such files."""

    document: Document
    path: FieldPath
    findings: list[Finding]

    def at(self, *steps: str | int) -> Self:
        return dataclasses.replace(self, path=(*self.path, *steps))

    def report(self, rule: str, message: str, level: Severity = "error") -> None:
        self.findings.append(self.document.finding(self.path, f"offering-{rule}", message, level))

    def __str__(self) -> str:
        return f"{self.document.file}:{self.document.line(self.path)}"


class Shape:
    """A schema for one part of a definition, which messages call `noun`."""

    def __init__(self, noun: str, schema: Json) -> None:
        self._noun = noun
        holder = record(**{noun: schema})
        self._kind = Kind("v1", "Part", namespaced=False, schema=holder)

    def read(self, value: Any, place: Place) -> Any:
        """Return the value without its empty fields, or None after reporting what is wrong."""
        if value is None:
            place.report("shape", f"this {self._noun} is empty; fill it in")
            return None
        header = {"apiVersion": "v1", "kind": "Part", "metadata": {"name": "part"}}
        admission = self._kind.admit(header | {self._noun: value})
        for violation in admission.violations:
            place.at(*violation.path[1:]).report("shape", violation.message)
        return None if admission.violations else admission.object[self._noun]

    def json_schema(self) -> Json:
        return dict(self._kind.json_schema()["properties"][self._noun])


def record(*required: str, **fields: Json) -> Json:
    return {"type": "object", "required": list(required), "properties": fields}


def list_of(item: Json, *, unique_by: str | None = None, least: int = 0) -> Json:
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [unique_by]}
    return {"type": "array", "items": item, "minItems": least} | (keyed if unique_by else {})


def one_of(choices: Any) -> Json:
    return TEXT | {"enum": list(choices)}


def map_of(value: Json) -> Json:
    """A map in which an entry that was left empty is still judged."""
    return {"type": "object", "additionalProperties": value | {"nullable": True}}


def _form(pattern: str, longest: int, description: str) -> Json:
    return TEXT | {"pattern": f"^{pattern}$", "maxLength": longest, "description": description}


LABEL_VALUE = _form(
    "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?", 63, "it becomes a label, so use no spaces"
)
_OBJECT_NAME = _form(
    r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
    63,
    "a name in lower-case letters, digits, hyphens and dots",
)
_DNS_LABEL = _form(
    "[a-z0-9]([-a-z0-9]*[a-z0-9])?", 63, "a name in lower-case letters, digits and hyphens"
)
_SECRET_KEY = _form("[-._a-zA-Z0-9]+", 253, "a key of a Secret")
_DESCRIBED = {
    # Its form is checked apart, for a better message.
    "uuid": ANYTHING | {"description": "a UUID, such as uuidgen prints"},
    "description": TEXT,
    "metadata": OBJECT | {"properties": {"displayName": TEXT}},
    "bindable": ANYTHING,
}
_RESOURCES = map_of(record(base=OBJECT, patches=list_of(OBJECT), connectionDetails=list_of(OBJECT)))
_COLUMN = record(
    *("name", "type", "jsonPath"),
    name=WORD,
    type=one_of(("string", "integer", "number", "boolean", "date")),
    jsonPath=TEXT | {"pattern": r"^\.", "description": "it starts with a dot"},
    description=TEXT,
    format=TEXT,
    priority=INTEGER,
)
_VERSION = record(
    "name",
    name=_form("[a-z]([-a-z0-9]*[a-z0-9])?", 63, "a version such as v1"),
    served=BOOLEAN | {"default": True},
    referenceable=BOOLEAN,
    deprecated=BOOLEAN,
    deprecationWarning=TEXT,
    additionalPrinterColumns=list_of(_COLUMN),
    schema=record(openAPIV3Schema=OBJECT),
)

_COMPOSITE_KIND = {
    "xrd": _form("[A-Z][A-Za-z0-9]*", 59, "a kind, such as CompositeCacheInstance"),
    "connectionSecretKeys": list_of(_SECRET_KEY) | {"x-kubernetes-list-type": "set"},
    "versions": list_of(_VERSION, unique_by="name", least=1) | {"default": [{"name": "v1"}]},
}

SERVICE = Shape(
    "service",
    record(
        *("uuid", "xrd", "plans"),
        **_DESCRIBED,
        tags=list_of(TEXT),
        updatable=ANYTHING | {"default": False},
        **_COMPOSITE_KIND,
        parent=LABEL_VALUE,
        credentials=OBJECT | {"minProperties": 1},
        binding=record(
            *("xrd", "resources"),
            **_COMPOSITE_KIND,
            composition=_OBJECT_NAME,
            password=BOOLEAN | {"default": False},
            resources=_RESOURCES,
        ),
        baseComposition=record(
            writeConnectionSecretsToNamespace=_DNS_LABEL | {"default": "crossplane-system"},
            patchSets=list_of(
                record("name", "patches", name=WORD, patches=list_of(OBJECT)), unique_by="name"
            ),
            resources=_RESOURCES,
        )
        | {"default": {}},
        plans=map_of(OBJECT) | {"minProperties": 1},
    ),
)
PLAN = Shape(
    "plan",
    record("uuid", **_DESCRIBED, cluster=_OBJECT_NAME, sla=LABEL_VALUE, resources=_RESOURCES),
)
NAME = Shape("name", LABEL_VALUE)
CONNECTION_DETAIL = Shape(
    "connectionDetail",
    record(
        name=_SECRET_KEY,
        type=one_of(("FromConnectionSecretKey", "FromFieldPath", "FromValue")),
        fromConnectionSecretKey=_SECRET_KEY,
        fromFieldPath=WORD,
        value=TEXT,
    ),
)
