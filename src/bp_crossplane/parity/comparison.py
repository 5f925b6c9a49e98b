"""What a claim composes, as cloud facts, held against the native plane's."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bp_crossplane.manifests import FieldPath, field, format_path, group_of
from bp_crossplane.parity.facts import ANY, Key, Resource, Translation
from bp_crossplane.simulate import Outcome
from bp_crossplane.simulate.provider import external_name

_LONGEST_VALUE = 60
_TAGS = ("tags", "labels")


class Difference(NamedTuple):
    """Something that Crossplane would do to a resource once it may write."""

    clause: str
    # A claim has one set of tags for all its resources, so a part may get one more.
    adds_a_tag: bool = False


def resources_of(outcome: Outcome, translation: Translation) -> dict[Key, Resource]:
    """Return what a settled claim asks its providers for."""
    found = (
        translation.normalise(Resource(f"{it['kind']}.{group_of(it)}", external_name(it), fields))
        for each in outcome.tree()
        for key, it in each.rendered.resources.items()
        if key not in each.watchers and (fields := field(it, "spec", "forProvider")) is not None
    )
    return {translation.key(each): each for each in found}


def differences(
    native: Mapping[Key, Resource], composed: Mapping[Key, Resource]
) -> Iterator[Difference]:
    """Say what the composed resources would add to the native ones, or change in them."""
    for key, ours in composed.items():
        if key not in native:
            yield Difference(f"add {ours}, which the native plane does not have")
            continue
        for path, old, new in _compare(native[key].fields, ours.fields, ()):
            clause = f"change {format_path(path)} of {ours} from {_shown(old)} to {_shown(new)}"
            yield Difference(clause, old is None and len(path) == 2 and path[0] in _TAGS)


def _compare(old: Any, new: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any, Any]]:
    """The order of a list means nothing, and an empty value is none."""
    old, new = _without_empty(old), _without_empty(new)
    if old == ANY:
        return
    if isinstance(old or new, dict) and isinstance(new or old, dict):
        for name in sorted({*(old or ()), *(new or ())}):
            yield from _compare(field(old, name), field(new, name), (*path, name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        missing, unmatched = [], list(new)
        for at, item in enumerate(old):
            twins = (each for each in unmatched if not any(_compare(item, each, ())))
            if (twin := next(twins, None)) is None:
                missing.append((at, item))
            else:
                unmatched.remove(twin)
        for (at, item), other in zip(missing, unmatched, strict=True):
            yield from _compare(item, other, (*path, at))
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield path, old, new


def _without_empty(value: Any) -> Any:
    return None if value in ([], {}) else value


def _shown(value: Any) -> str:
    text = "unset" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
