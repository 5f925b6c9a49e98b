"""Chart values, laid over their defaults and judged as Helm does it."""

import json
from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from bp_crossplane.kube import Violation
from bp_crossplane.manifests import FieldPath, Json, format_path, nearest


class Validator:
    """A JSON Schema, compiled. It fetches no other schema that it refers to."""

    def __init__(self, schema: Json) -> None:
        self.schema = schema
        self.compiled = jsonschema_rs.validator_for(schema, retriever=_refuse)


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
    for path, problem, is_unknown in schema_faults(validator, values):
        if is_unknown:
            message = f"the chart has no value {format_path(path)}; {problem}"
        else:
            message = f"chart value {format_path(path)}: {problem}; see values.yaml"
        yield Violation(path, "chart-values", message)


def schema_faults(validator: Validator, data: Json) -> Iterator[tuple[FieldPath, str, bool]]:
    """Yield each fault's path, its problem and False; for an unknown key, advice and True."""
    for error in validator.compiled.iter_errors(data):
        path = tuple(error.instance_path)
        if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.AdditionalProperties):
            known = _at(validator.schema, error.schema_path[:-1]).get("properties", {})
            for name in error.kind.unexpected:
                guess = nearest(name, set(known))
                yield (*path, name), f"did you mean {guess}?" if guess else "remove it", True
        else:
            is_pattern = isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Pattern)
            why = is_pattern and _at(validator.schema, error.schema_path[:-1]).get("description")
            explained = why and f"{json.dumps(error.instance)} does not fit. {why.rstrip('.')}"
            yield path, explained or error.message, False


def _at(schema: Any, path: list[str | int]) -> Json:
    for step in path:
        schema = schema[step]
    return dict(schema)
