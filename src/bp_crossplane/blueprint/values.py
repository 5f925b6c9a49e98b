"""Chart values as Helm merges and judges them, and the JSON Schemas of our own source files."""

import functools
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import jsonschema_rs

from bp_crossplane.kube import Violation
from bp_crossplane.kube.constraints import ODD_SPACE, has_odd_space
from bp_crossplane.kube.violations import shown
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    FindingsError,
    Json,
    did_you_mean,
    format_path,
    read_documents,
)

_Kind = jsonschema_rs.ValidationErrorKind

# What the library says in place of a value, which may be a secret.
_MASK = "the value"


class Validator:
    """A JSON Schema, compiled. It fetches no other schema that it refers to."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        self._compiled = jsonschema_rs.validator_for(schema, retriever=_refuse, mask=_MASK)

    def faults(self, data: Json, unknown: str, wrong: str) -> Iterator[tuple[FieldPath, str]]:
        """Yield each fault's path and message, whose form has slots for the path and problem."""
        for error in self._compiled.iter_errors(data):
            path, problem = tuple(error.instance_path), error.message
            if isinstance(error.kind, _Kind.AdditionalProperties):
                known = self._at(error.schema_path).get("properties", {})
                for name in error.kind.unexpected:
                    fix = did_you_mean(name, known, "remove it")
                    yield (*path, name), unknown.format(format_path((*path, name)), fix)
                continue
            value = shown(path, error.instance) or _MASK
            problem = problem.replace(_MASK, value, 1)
            if isinstance(error.kind, _Kind.Enum):  # The library names only the first few.
                choices = ", ".join(map(json.dumps, error.kind.options))
                problem = f"{value} is not one of {choices}"
            if isinstance(error.kind, _Kind.Type) and has_odd_space(error.instance):
                problem += f"; {ODD_SPACE}"
            is_obscure = isinstance(error.kind, _Kind.Pattern | _Kind.Not)
            if why := is_obscure and self._at(error.schema_path).get("description"):
                problem = f"{value} does not fit. {why.rstrip('.')}"
            yield path, wrong.format(format_path(path) or "top level", problem)

    def _at(self, keyword: list[str | int]) -> Any:
        """Return the part of the schema that has the keyword."""
        node: Any = self._schema
        for step in keyword[:-1]:
            node = node[step]
        return node


def _refuse(uri: str) -> Json:
    raise ValueError("only a reference that starts with # is followed")


def overlay(defaults: Json, values: Json) -> Json:
    """Merge maps deeply. Anything else replaces the default, and null removes it."""
    merged = dict(defaults)
    for name, value in values.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, dict) and isinstance(merged.get(name), dict):
            merged[name] = overlay(merged[name], value)
        else:
            merged[name] = value
    return merged


def value_violations(validator: Validator, values: Json) -> Iterator[Violation]:
    """Judge merged values by the chart's schema."""
    forms = "the chart has no value {}; {}", "chart value {}: {}; see values.yaml"
    return (Violation(path, "chart-values", it) for path, it in validator.faults(values, *forms))


def check_source(document: Document, noun: str, rule: str, called: str = "") -> None:
    """Refuse a document that does not fit <noun>.schema.yaml."""
    called = called or noun
    article = "this" if called[0] in "aeiou" else "a"
    forms = f"{article} {called} has no key {{}}; {{}}", f"this {called}'s {{}}: {{}}"
    if faults := list(_validator(noun).faults(document.data, *forms)):
        raise FindingsError(document.finding(path, rule, message) for path, message in faults)


@functools.cache
def _validator(noun: str) -> Validator:
    return Validator(read_documents(Path(__file__).with_name(f"{noun}.schema.yaml"))[0].data)


def attributes(entry: Json) -> Json:
    """Spell a source's keys as a class's attributes."""
    return {re.sub("(?=[A-Z])", "_", key).lower(): value for key, value in entry.items()}


def advice(name: object, choices: Collection[str]) -> str:
    """Say what to write instead of a name that is not among the choices."""
    return did_you_mean(str(name), choices, f"use one of {', '.join(choices)}")
