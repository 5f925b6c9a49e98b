"""The OpenAPI constraints on one value, without those on its children."""

import json
import math
import operator
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.kube.cel_library import CelError, search
from bp_crossplane.kube.formats import FORMATS
from bp_crossplane.kube.schema import Node
from bp_crossplane.kube.violations import TYPE_NAMES, Violation, field_name, shown, subject
from bp_crossplane.manifests import FieldPath, Json, nearest

_SIZES: dict[type, tuple[str, str, str]] = {
    str: ("minLength", "maxLength", "character"),
    list: ("minItems", "maxItems", "item"),
    dict: ("minProperties", "maxProperties", "key"),
}
_BOUNDS = (
    ("minimum", "exclusiveMinimum", operator.lt, "at least", "more than"),
    ("maximum", "exclusiveMaximum", operator.gt, "at most", "less than"),
)
_MAX_DESCRIPTION = 300

ODD_SPACE = "it has a no-break space or the like, as pasted text does; type a plain space there"


def has_odd_space(value: Any) -> bool:
    """Whether YAML read a list or a map as text, for the space after its dash or colon."""
    return isinstance(value, str) and bool(re.match(r"(-|[\w./-]+:)[^\S\x00-\x7f]", value))


def wrong_type(node: Node, value: Any, path: FieldPath) -> Violation:
    wanted = (
        "a number" if float in node.types else " or ".join(map(TYPE_NAMES.__getitem__, node.types))
    )
    found, text = TYPE_NAMES.get(type(value), "not JSON"), shown(path, value)
    if value is None:
        fix = "give it a value or remove it"
    elif str in node.types and isinstance(value, bool):
        fix = "quote it, since YAML reads yes, no, on, off, y and n as booleans"
    elif str in node.types and isinstance(value, int | float):
        fix = "quote it"
    elif has_odd_space(value):
        fix = ODD_SPACE
    elif isinstance(value, str) and _reads_as(node, value):
        fix = "remove the quotes"
    elif list in node.types and type(value) in node.items.types:
        fix = "write it as a list item, after a dash"
    else:
        fix = f"write {wanted}"
    name = f"{field_name(path)} ({text})" if text and value is not None else field_name(path)
    return Violation(path, "schema", f"{name} is {found}, not {wanted}; {fix}")


def missing(node: Node, name: str, path: FieldPath) -> Violation:
    field = node.properties.get(name)
    about = _description(field.schema).partition(". ")[0] if field else ""
    message = f"{field_name((*path, name))} is required; add it{about and f' ({about})'}"
    return Violation((*path, name), "required", message)


def problems(schema: Json, value: Any, path: FieldPath) -> Iterator[str]:
    """The ends of sentences about a value that has the right type."""
    kind = type(value)
    if "enum" in schema and not _is_among(value, schema["enum"]):
        yield _not_a_choice(schema["enum"], value, path)
    elif kind in _SIZES:
        least, most, unit = _SIZES[kind]
        size = len(value)
        if size < schema.get(least, 0):
            yield f"has {_count(size, unit)}; it needs at least {schema[least]}"
        elif size > schema.get(most, size):
            yield f"has {_count(size, unit)}; it may have at most {schema[most]}"
        elif kind is str:
            yield from _text_problems(schema, value)
    elif kind is int or kind is float:
        yield from _number_problems(schema, value)


def duplicates(node: Node, items: list[Any], path: FieldPath) -> Iterator[Violation]:
    first: dict[str, int] = {}
    for index, item in enumerate(items):
        if (earlier := first.setdefault(node.identity(item), index)) != index:
            what = f"the {' and '.join(node.map_keys)} of " if node.list_type == "map" else ""
            here, there = subject((*path, index), item), field_name((path[-1], earlier))
            yield Violation(
                (*path, index), "duplicate", f"{here} repeats {what}{there}; remove one"
            )


def _text_problems(schema: Json, text: str) -> Iterator[str]:
    if pattern := schema.get("pattern"):
        try:
            if not search(pattern, text):
                about = _description(schema)
                form = f"it must match {pattern}"
                yield f"is not in the right form; {f'{about} ({form})' if about else form}"
        except CelError as error:
            yield f"cannot be checked; correct the schema's pattern ({error})"
    if known := FORMATS.get(schema.get("format", "").replace("-", "")):
        test, name = known
        if not test(text):
            yield f"is not in the right form; write {name}"


def _number_problems(schema: Json, number: float) -> Iterator[str]:
    # The server compares an integer with the whole part of a constraint.
    like = type(number)
    for keyword, exclusive, is_beyond, inclusive_words, exclusive_words in _BOUNDS:
        if keyword in schema:
            bound, strict = like(schema[keyword]), schema.get(exclusive)
            if is_beyond(number, bound) or (strict and number == bound):
                words = exclusive_words if strict else inclusive_words
                yield f"is out of range; it must be {words} {schema[keyword]}"
    if schema.get("type") == "integer" and not -(2**63) <= number < 2**63:
        yield "is out of range; it must fit in 64 bits"
    if "multipleOf" in schema and not _is_multiple(number, like(schema["multipleOf"])):
        yield f"is not allowed; use a multiple of {schema['multipleOf']}"


def _is_multiple(number: float, step: float) -> bool:
    if step <= 0:
        return False
    if isinstance(number, int):
        return number % step == 0
    return abs(math.remainder(number, step)) <= 1e-9 * abs(number)


def _is_among(value: Any, choices: list[Any]) -> bool:
    # The server never finds null among the choices, and Python takes true for 1.
    return value is not None and any(
        value == choice and isinstance(value, bool) == isinstance(choice, bool)
        for choice in choices
    )


def _not_a_choice(choices: list[Any], value: Any, path: FieldPath) -> str:
    names = [choice if isinstance(choice, str) else json.dumps(choice) for choice in choices]
    meant = nearest(value, names) if isinstance(value, str) and shown(path, value) else None
    listed = ", ".join(name or '""' for name in names)
    if meant:
        return f"is not one of {listed}; did you mean {meant}?"
    return f"is not allowed; use one of {listed}"


def _reads_as(node: Node, text: str) -> bool:
    if bool in node.types:
        return text.lower() in ("true", "false")
    pattern = r"-?[0-9]+(\.[0-9]+)?" if float in node.types else r"-?[0-9]+"
    return int in node.types and bool(re.fullmatch(pattern, text))


def _description(schema: Json) -> str:
    """The first paragraph of a description, cut after a sentence if it is long."""
    text = " ".join(str(schema.get("description", "")).partition("\n\n")[0].split())
    if len(text) > _MAX_DESCRIPTION:
        text = text[:_MAX_DESCRIPTION].rpartition(". ")[0]
    return text.removesuffix(".")


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"
