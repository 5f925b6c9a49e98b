"""Why an object is refused, in words that never give a secret away."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

from bp_crossplane.manifests import FieldPath, did_you_mean, format_path
from bp_crossplane.manifests.secrets import is_misplaced_text, is_sensitive_name, is_sensitive_text

_MAX_SHOWN = 70
_MAX_CHOICES = 12
TYPE_NAMES = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "a list",
    dict: "an object",
    type(None): "empty",
}


@dataclasses.dataclass(frozen=True)
class Violation:
    """One reason for a refusal. The message names the field, so it can stand alone."""

    path: FieldPath
    rule: str
    message: str


def field_name(path: FieldPath) -> str:
    return format_path(path) or "the object"


def shown(path: FieldPath, value: Any) -> str | None:
    """The value as JSON, if it is a short scalar that is safe to print."""
    names = [step for step in path if isinstance(step, str)]
    if "data" in names or any(is_sensitive_name(name, is_valid=False) for name in names):
        return None
    if isinstance(value, dict | list) or any(map(is_misplaced_text, names)):
        return None
    if isinstance(value, str) and (len(value) > _MAX_SHOWN or is_sensitive_text(value)):
        return None
    return json.dumps(value, ensure_ascii=False)


def subject(path: FieldPath, value: Any) -> str:
    """The start of a sentence about a field: `spec.size (5)`."""
    text = shown(path, value)
    return f"{field_name(path)} ({text})" if text else field_name(path)


def suggestion(name: str, choices: Iterable[str]) -> str:
    """The fix for a name that is not among the choices."""
    choices = list(choices)
    fix = f"use one of {', '.join(choices)}" if 0 < len(choices) <= _MAX_CHOICES else "remove it"
    return did_you_mean(name, choices, fix)
