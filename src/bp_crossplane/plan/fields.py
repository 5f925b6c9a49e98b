"""The fields in which two objects differ, what that costs, and what of it may be shown."""

import dataclasses
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from bp_crossplane.blueprint import Field, Table
from bp_crossplane.blueprint.tables import pattern_of
from bp_crossplane.manifests import FieldPath, Json, field, format_path, leaves
from bp_crossplane.manifests.secrets import is_misplaced_text, is_sensitive_name, is_sensitive_text
from bp_crossplane.plan.model import FieldChange

# Where no schema says what a text is, only these names do.
_HARMLESS_TEXT = re.compile(
    r"(?:name|namespace|kind|version|image|tag|digest|repository|registry|chart|url|host|domain|path"
    r"|region|zone|type|class|mode|policy|level|protocol|port|interval|timeout|schedule|size|storage"
    r"|cpu|memory|effect|operator|metric|period|description)s?$"
    r"|(?:^|\.)(?:crossplane\.io|openova\.io|fluxcd\.io|helm\.sh)/",
    re.IGNORECASE,
)
# The parts of a reference to a Secret, or of one in a map of them, say only where a value is.
_SECRET_REF = re.compile(r"[sS]ecret(?:Key)?Ref(?:s\.[^.]+)?\.(?:name|namespace|key)$")
# Fields that hold whatever their author likes, in any kind.
_FREE_FORM = {"annotations", "values", "crossplaneValues", "substitute"}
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
        is_costly |= facts.both_ways and difference.old == facts.to
        if facts.change and is_touched and is_costly:
            return facts
        if facts.if_lowered and pattern == path and _is_lowered(difference):
            return dataclasses.replace(facts, change="outage", why=facts.if_lowered)
    return None


def _is_lowered(difference: Difference) -> bool:
    _, old, new = difference
    return isinstance(old, int | float) and isinstance(new, int | float) and new < old


def value_at(resource: Json, path: str) -> Any:
    """Return the value at a table's path, which may lead into JSON text."""
    value: Any = resource
    for step in path.split("."):
        value = field(_json_object(value) or value, step)
    return value


class Redactor:
    """Hides sensitive values. A name that any table marks is hidden wherever it stands."""

    def __init__(self, tables: Iterable[Table]) -> None:
        fields = [(it.kind, path, facts) for it in tables for path, facts in it.fields.items()]
        self._names = {
            path.rpartition(".")[2].removesuffix("[]") for _, path, it in fields if it.sensitive
        }
        self._texts = {(kind, path) for kind, path, facts in fields if facts.type == "string"}

    def show(self, found: Iterable[Difference], kind: str = "") -> tuple[FieldChange, ...]:
        """With no `kind`, the values have passed a schema of ours: a claim's, or the chart's."""
        return tuple(
            FieldChange(each.name, sensitive=True)
            if (kind == "Secret" and each.path[0] not in ("type", "immutable"))
            or any(
                self._is_sensitive(kind, path, value)
                for side in (each.old, each.new)
                for path, value in leaves(side, each.path)
            )
            else FieldChange(each.name, each.old, each.new)
            for each in found
        )

    def _is_sensitive(self, kind: str, path: FieldPath, value: Any) -> bool:
        names = [step for step in path if isinstance(step, str)]
        if any(name in self._names or is_misplaced_text(name) for name in names):
            return True
        if isinstance(value, bool):
            return False
        if not _SECRET_REF.search(".".join(names)) and any(map(is_sensitive_name, names)):
            return True
        if not isinstance(value, str):
            return False
        # What a Composition writes for a provider comes from the blueprint and from the claim.
        is_described = (
            path[:2] == ("spec", "forProvider")
            or (kind, pattern_of(path)) in self._texts
            or (not kind and _FREE_FORM.isdisjoint(names))
        )
        is_known = is_described or "labels" in names or _HARMLESS_TEXT.search("".join(names[-1:]))
        return not is_known or is_sensitive_text(value)


def _item_differences(
    old: list[Json], new: list[Json], lists: Lists, path: FieldPath
) -> Iterator[Difference]:
    """Compare the items that only one list has. Those with the same name count as one, edited."""
    gone, added = dict(enumerate(old)), {}
    by_form: dict[str, deque[int]] = defaultdict(deque)
    for index, item in gone.items():
        by_form[repr(_canonical(item, lists, (*path, 0)))].append(index)
    for index, item in enumerate(new):
        if same := by_form[repr(_canonical(item, lists, (*path, 0)))]:
            del gone[same.popleft()]
        else:
            added[index] = item
    is_one_edit = len(gone) == len(added) == 1
    keys = (getattr(lists(path), "list_key", None), *_ITEM_KEYS)

    def name_of(item: Json) -> str | None:
        named = (repr((key, item[key])) for key in keys if key and key in item)
        return "" if is_one_edit else next(named, None)

    by_name: dict[str | None, deque[int]] = defaultdict(deque)
    for index, item in gone.items():
        by_name[name_of(item)].append(index)
    for index, item in added.items():
        if (name := name_of(item)) is not None and by_name[name]:
            before = gone.pop(by_name[name].popleft())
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
