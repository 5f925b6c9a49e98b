"""The fields in which two objects differ, what that costs, and what of it may be shown."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from bp_crossplane.blueprint import Field, Table
from bp_crossplane.blueprint.tables import pattern_of
from bp_crossplane.manifests import FieldPath, Json, field, format_path, leaves
from bp_crossplane.plan.model import FieldChange

_SENSITIVE_NAME = re.compile(
    r"user[-_]?data|cloud[-_]?init|passw|passphrase|token|secret|credential|authorization"
    r"|(private|api|access|signing)[-_]?key|^(pass|pwd|auth|dsn)$",
    re.IGNORECASE,
)
# These name a Secret, or count an LLM's tokens.
_HARMLESS_NAME = re.compile(r"Refs?$|[pP]ullSecrets?$|^secretName$|^tokens$")
# Text of several lines is some file's content, which can hold anything.
_SENSITIVE_TEXT = re.compile(r"\n.|://[^/@\s]*:[^/@\s]+@")
# A name that is given a value within a text: a flag, a header, a query or a connection string.
_NAME_IN_TEXT = re.compile(r"(?<![\w-])(?:--[\w-]++|[\w-]++(?=[\"']?[=:]))")
_ITEM_KEYS = ("name", "kind")
_PREFIXES = (("spec", "forProvider"), ("spec", "parameters"))


class Difference(NamedTuple):
    """A field's old and new value. None stands for one that is not there."""

    path: FieldPath
    old: Any
    new: Any

    @property
    def name(self) -> str:
        is_inside = self.path[:2] in _PREFIXES and len(self.path) > 2
        return format_path(self.path[2:] if is_inside else self.path)


# Gives what is known of the list at a path: whether it is a set, and which field names an item.
Lists = Callable[[FieldPath], Field | None]


def lists_of(table: Table | None) -> Lists:
    return lambda path: table.fields.get(pattern_of(path)) if table else None


def lists_of_claim(schema: Json) -> Lists:
    """Take every list for a set: where its order matters, a composed resource shows that."""

    def facts(path: FieldPath) -> Field:
        node = schema
        for step in path:
            node = field(node, *(("items",) if isinstance(step, int) else ("properties", step)))
        keys = field(node, "x-kubernetes-list-map-keys") or [None]
        return Field("list", list_type="set", list_key=keys[0])

    return facts


def differences(
    old: Any, new: Any, lists: Lists = lambda _path: None, path: FieldPath = ()
) -> Iterator[Difference]:
    """Compare two values down to their leaves."""
    if old == new:
        return
    # Some providers take an object as JSON text.
    if (parsed := (_json_object(old), _json_object(new))) and None not in parsed:
        old, new = parsed
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for name in {**old, **new}:
            yield from differences(old.get(name), new.get(name), lists, (*path, name))
    elif _canonical(old, lists, path) != _canonical(new, lists, path):
        is_itemised = _is_table(old) and _is_table(new)
        found = list(_item_differences(old or [], new or [], lists, path)) if is_itemised else []
        if not is_itemised and old and new and isinstance(old, list) and isinstance(new, list):
            found = _entry_differences(old, new, path)
        yield from found or ([Difference(path, old, new)] if old or not is_itemised else [])


def cost_of(table: Table | None, difference: Difference) -> Field | None:
    """Find the table's entry by which a difference replaces or interrupts the resource."""
    pattern = pattern_of(difference.path)
    lost = {pattern_of((*difference.path, *path)) for path, _ in leaves(difference.old)}
    for path, facts in (table.fields if table else {}).items():
        is_touched = path in lost or pattern == path or pattern.startswith((f"{path}.", f"{path}["))
        # A provider may read a field that is no longer sent as the costly value.
        is_costly = facts.to in (None, difference.new) or (
            difference.new is None and difference.old != facts.to
        )
        if facts.change and is_touched and is_costly:
            return facts
    return None


def value_at(resource: Json, path: str) -> Any:
    """Return the value at a table's path, which may lead into JSON text."""
    value: Any = resource
    for step in path.split("."):
        value = field(_json_object(value) or value, step)
    return value


class Redactor:
    """Hides sensitive values. A name that any table marks is hidden wherever it stands."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._names = {
            path.rpartition(".")[2].removesuffix("[]")
            for table in tables
            for path, facts in table.fields.items()
            if facts.sensitive
        }

    def show(self, found: Iterable[Difference], kind: str = "") -> tuple[FieldChange, ...]:
        return tuple(
            FieldChange(each.name, sensitive=True)
            if (kind == "Secret" and each.path[0] not in ("type", "immutable"))
            or self._is_sensitive(each)
            else FieldChange(each.name, each.old, each.new)
            for each in found
        )

    def _is_sensitive(self, difference: Difference) -> bool:
        found = [*leaves(difference.old, difference.path), *leaves(difference.new, difference.path)]
        steps = {step for path, _ in found for step in path if isinstance(step, str)}
        texts = [value for _, value in found if isinstance(value, str)]
        names = steps.union(*map(_NAME_IN_TEXT.findall, texts))
        return (
            not steps.isdisjoint(self._names)
            or any(_SENSITIVE_NAME.search(s) and not _HARMLESS_NAME.search(s) for s in names)
            or any(map(_SENSITIVE_TEXT.search, texts))
        )


def _item_differences(
    old: list[Json], new: list[Json], lists: Lists, path: FieldPath
) -> Iterator[Difference]:
    """Pair the items that are not in both lists, by a field that names them if there is one."""
    gone = dict(enumerate(old))
    forms = {index: _canonical(item, lists, (*path, 0)) for index, item in gone.items()}
    added = {}
    for index, item in enumerate(new):
        form = _canonical(item, lists, (*path, 0))
        if (same := next((at for at in gone if forms[at] == form), None)) is None:
            added[index] = item
        else:
            del gone[same]
    is_one_edit = len(gone) == len(added) == 1
    keys = (getattr(lists(path), "list_key", None), *_ITEM_KEYS)
    for index, item in added.items():
        key = next((each for each in keys if each in item), None)
        partners = [at for at in gone if is_one_edit or (key and gone[at].get(key) == item[key])]
        if partners:
            before = gone.pop(partners[0])
            yield from differences(before, item, lists, (*path, index))
        else:
            yield Difference((*path, index), None, item)
    yield from (Difference((*path, index), item, None) for index, item in gone.items())


def _entry_differences(old: list[Any], new: list[Any], path: FieldPath) -> list[Difference]:
    """List the entries that only one of two lists has."""
    had, has = set(map(repr, old)), set(map(repr, new))
    gone = [Difference((*path, at), it, None) for at, it in enumerate(old) if repr(it) not in has]
    added = [Difference((*path, at), None, it) for at, it in enumerate(new) if repr(it) not in had]
    return [added[0]._replace(old=gone[0].old)] if len(gone) == len(added) == 1 else gone + added


def _is_table(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(v, dict) for v in value))


def _canonical(value: Any, lists: Lists, path: FieldPath) -> Any:
    if isinstance(value, dict):
        return {name: _canonical(value[name], lists, (*path, name)) for name in sorted(value)}
    if isinstance(value, list):
        items, facts = [_canonical(item, lists, (*path, 0)) for item in value], lists(path)
        return sorted(items, key=repr) if facts and facts.list_type == "set" else items
    return value


def _json_object(value: Any) -> Json | None:
    try:
        return dict(json.loads(value)) if isinstance(value, str) and value[:1] == "{" else None
    except (ValueError, RecursionError):
        return None
