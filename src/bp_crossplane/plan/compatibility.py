"""The changes to XRDs that would break stored claims."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bp_crossplane.errors import InputError
from bp_crossplane.kube import Kinds, derive_crds
from bp_crossplane.manifests import Document, Identity, Json, format_path
from bp_crossplane.plan.model import Break

_FLOORS = ("minimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "maxLength", "maxItems", "maxProperties")
_STRICTER_IF_SET = ("exclusiveMinimum", "exclusiveMaximum", "uniqueItems", "multipleOf")
_STRICTER_IF_UNSET = (
    "nullable",
    "additionalProperties",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-int-or-string",
)
# Whether one of these is stricter than before cannot be decided, so it is tried.
_TRIED = ("pattern", "format", "oneOf", "anyOf", "allOf", "not")
_RULES = "x-kubernetes-validations"
# With their defaults. Crossplane refuses an edit to either, and a first enforced Composition would
# move every claim to it.
_FIXED = {"scope": "LegacyCluster", "enforcedCompositionRef": None}


@dataclasses.dataclass
class Compatibility:
    """`trials` has a sentence on each API whose new rules were tried, and refused no claim."""

    breaks: list[Break] = dataclasses.field(default_factory=list)
    trials: list[str] = dataclasses.field(default_factory=list)


def compare_apis(
    old: Iterable[Json], new: Iterable[Json], samples: Callable[[], list[Document]]
) -> Compatibility:
    """Compare two sets of XRDs and Compositions. `samples` is called only to try a new rule."""
    after = {(each["kind"], each["metadata"]["name"]): each for each in new}
    result = Compatibility()
    for before in old:
        name, spec = before["metadata"]["name"], before["spec"]
        now = after.get((before["kind"], name))
        if before["kind"] == "Composition":
            kind = spec["compositeTypeRef"]["kind"]
            is_served = any(_kinds_of(each)[0] == kind for each in after.values())
            if now is None and is_served:
                result.breaks.append(Break(kind, "", f"the Composition {name} is removed"))
        elif now is None:
            result.breaks.append(Break(_name_of(before), "", "the kind is removed"))
        elif now["spec"] != spec:
            try:
                _compare_xrds(before, now, samples, result)
            except (AttributeError, KeyError, TypeError) as error:
                message = f"the schema of {_name_of(now)} is malformed; `bp validate` says where"
                raise InputError(message) from error
    return result


def _kinds_of(xrd: Json) -> list[str | None]:
    return [xrd["spec"].get(names, {}).get("kind") for names in ("names", "claimNames")]


def _name_of(xrd: Json) -> str:
    composite, claim = _kinds_of(xrd)
    return str(claim or composite)


def _schema(version: Json) -> Json:
    return dict(version["schema"]["openAPIV3Schema"])


def _compare_xrds(
    old: Json, new: Json, samples: Callable[[], list[Document]], result: Compatibility
) -> None:
    kind, before, after = _name_of(old), old["spec"], new["spec"]
    found: list[tuple[str, str]] = []
    for name, was, now in zip(("names", "claimNames"), _kinds_of(old), _kinds_of(new), strict=True):
        if was and was != now:
            found.append(("", f"the kind is removed, since {name} changes"))
        elif was and before[name] != after[name]:
            found.append(("", f"{name} changes, which Crossplane refuses on an installed XRD"))
    for name, default in _FIXED.items():
        if before.get(name, default) != after.get(name, default):
            found.append(("", f"{name} changes"))
    if keys := after.get("connectionSecretKeys"):
        lost = (key for key in before.get("connectionSecretKeys", []) if key not in keys)
        found += [("", f"the connection key {key} is removed") for key in lost]
    served = {each["name"]: each for each in after["versions"] if each["served"]}
    to_try: list[str] = []
    for version in (each for each in before["versions"] if each["served"]):
        if version["name"] not in served:
            found.append(("", f"version {version['name']} is removed"))
            continue
        found += _schema_breaks(_schema(version), _schema(served[version["name"]]), "", to_try)
    breaks = [Break(kind, field, what) for field, what in dict.fromkeys(found)]
    if to_try:
        tried, refusals = _try_on(old, new, samples())
        named = {each.field for each in breaks}
        refusals = [each for each in refusals if each.field not in named]
        breaks += refusals
        if not refusals:
            result.trials.append(
                f"{kind} has new rules or patterns at {', '.join(dict.fromkeys(to_try))}. Claims "
                f"and examples that they were tried on: {tried}; refused: none."
            )
    result.breaks += breaks


def _schema_breaks(old: Json, new: Json, path: str, to_try: list[str]) -> Iterator[tuple[str, str]]:
    if old.get("type") != new.get("type"):
        yield path, f"the type changes from {old.get('type', 'any')} to {new.get('type', 'any')}"
        return
    yield from ((path, what) for what in _tightenings(old, new))
    known = [rule["rule"].split() for rule in old.get(_RULES, [])]
    if any(rule["rule"].split() not in known for rule in new.get(_RULES, [])) or any(
        new.get(word) not in (None, old.get(word)) for word in _TRIED
    ):
        to_try.append(path or "the top")
    properties = new.get("properties", {})
    for name in new.get("required", []):
        if name not in old.get("required", []) and "default" not in properties.get(name, {}):
            yield f"{path}.{name}".lstrip("."), "the field is newly required"
    for name, schema in old.get("properties", {}).items():
        below = f"{path}.{name}".lstrip(".")
        if name in properties:
            yield from _schema_breaks(schema, properties[name], below, to_try)
        else:
            yield below, "the field is removed"
    for word, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(new.get(word), dict) and isinstance(old.get(word), dict):
            yield from _schema_breaks(old[word], new[word], path + step, to_try)


def _tightenings(old: Json, new: Json) -> Iterator[str]:
    def moved(word: str, verb: str = "is tightened") -> str:
        return f"{word} {verb} from {_shown(old.get(word))} to {_shown(new.get(word))}"

    for word in _FLOORS:
        if word in new and new[word] > old.get(word, float("-inf") if word == "minimum" else 0):
            yield moved(word)
    yield from (moved(w) for w in _CEILINGS if w in new and new[w] < old.get(w, float("inf")))
    yield from (moved(w) for w in _STRICTER_IF_SET if new.get(w) and new[w] != old.get(w))
    yield from (moved(w) for w in _STRICTER_IF_UNSET if old.get(w) and not new.get(w))
    if "enum" in new and "enum" not in old:
        yield moved("enum")
    elif lost := [each for each in old.get("enum", []) if each not in new.get("enum", [each])]:
        yield f"the enum is tightened, and loses {', '.join(map(_shown, lost))}"
    if old.get("default") != new.get("default"):
        yield f"the {moved('default', 'changes')}"
    if new.get("x-kubernetes-list-type", "atomic") != "atomic":
        words = ("x-kubernetes-list-type", "x-kubernetes-list-map-keys")
        yield from (moved(word, "changes") for word in words if old.get(word) != new.get(word))


def _shown(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def _try_on(old: Json, new: Json, samples: list[Document]) -> tuple[int, list[Break]]:
    """Put each sample that the old XRD admits to the new one, as a new claim and as an update."""
    before, after = Kinds(), Kinds()
    for kinds, xrd in ((before, old), (after, new)):
        for crd in derive_crds(xrd):
            kinds.add_crd(crd)
    tried = 0
    refused: dict[str, list[tuple[Document, str]]] = {}
    for sample in samples:
        type_meta = (str(sample.data.get("apiVersion")), str(sample.data.get("kind")))
        was, now = before.get(*type_meta), after.get(*type_meta)
        if not (was and now) or (stored := was.admit(sample.data)).violations:
            continue
        tried += 1
        violations = now.admit(stored.object).violations
        for violation in violations or now.admit(stored.object, stored.object).violations:
            steps = ("[]" if isinstance(step, int) else step for step in violation.path)
            field = format_path(tuple(steps)).replace('["[]"]', "[]")
            refused.setdefault(field, []).append((sample, violation.message))
    breaks = []
    for field, ((sample, message), *others) in refused.items():
        who = f"{Identity.of(sample.data)} ({sample.file}:{sample.line()})"
        more = f" and {len(others):,} more" if others else ""
        breaks.append(Break(_name_of(old), field, f"a new rule refuses {who}{more}: {message}"))
    return tried, breaks
