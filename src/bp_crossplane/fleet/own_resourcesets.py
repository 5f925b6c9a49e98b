"""The objects of a ResourceSet other than the bundle, where they can be known from Git.

Imitates the builder of Flux Operator 0.58 for inline inputs, Static providers that are named, and
the actions `<< inputs.a.b >>` and `<< inputs.a.b | quote >>`. Anything else is a gap.
"""

import json
import re

import yaml

from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    field,
    mappings_at,
    name_of,
    namespace_of,
    parse_documents,
    text_at,
)

_ACTION = re.compile(r"<< *inputs((?:\.\w+)+) *(\| *quote *)?>>")


class _GapError(Exception):
    pass


def render_own_resourceset(
    resourceset: Document, others: list[Document]
) -> tuple[list[Document], list[str]]:
    """Return its objects, or else why they cannot be known. `others` may hold its providers."""
    spec = field(resourceset.data, "spec")
    templates = [
        text
        for part in (spec, *mappings_at(spec, "steps"))
        for text in (
            *(yaml.safe_dump(each, width=2**30) for each in mappings_at(part, "resources")),
            text_at(part, "resourcesTemplate"),
        )
    ]
    try:
        input_sets = _input_sets(resourceset.data, others)
        texts = [_rendered(text, inputs) for text in templates for inputs in input_sets]
        built = [each.data for text in texts for each in parse_documents(text, resourceset.file)]
    except _GapError as error:
        return [], [str(error)]
    except FindingsError:
        return [], ["its templates do not give valid YAML"]
    objects: dict[Identity, Document] = {}
    for data in built:
        switch = text_at(data, "metadata", "annotations", f"{OPERATOR_GROUP}/reconcile")
        is_object = text_at(data, "apiVersion") and text_at(data, "kind") and name_of(data)
        if is_object and switch != "disabled":
            # Every path leads past what was written, so a finding lands on the spec.
            place = (*resourceset.root, "spec", "")
            document = Document(resourceset.file, data, resourceset.source, place)
            objects.setdefault(Identity.of(data), document)
    return list(objects.values()), []


def _input_sets(resourceset: Json, others: list[Document]) -> list[Json]:
    spec = field(resourceset, "spec")
    if text_at(spec, "inputStrategy", "name") not in ("", "Flatten"):
        raise _GapError("its inputs are permuted")
    providers = {Identity.of(each.data, namespaced=True): each.data for each in others}
    sets = mappings_at(spec, "inputs")
    for name in sorted(text_at(each, "name") for each in mappings_at(spec, "inputsFrom")):
        kind = "ResourceSetInputProvider"
        provider = providers.get(Identity(OPERATOR_GROUP, kind, namespace_of(resourceset), name))
        if text_at(provider, "spec", "type") != "Static":
            raise _GapError("its inputs are not those of a Static provider that it names")
        sets.append(field(provider, "spec", "defaultValues") or {})
    return sets or [{}]


def _rendered(template: str, inputs: Json) -> str:
    def value(action: re.Match[str]) -> str:
        path = action[1][1:].split(".")
        found = field(inputs, *path)
        # The operator sets these two itself, and writes a large number as a float.
        is_plain = isinstance(found, str) or (isinstance(found, int) and abs(found) < 10**6)
        if not is_plain or path[0] in ("id", "provider"):
            raise _GapError(f"bp cannot tell the value of inputs{action[1]}")
        text = found if isinstance(found, str) else json.dumps(found)
        return json.dumps(text, ensure_ascii=False) if action[2] else text

    if "<<" in _ACTION.sub("", template):
        raise _GapError("its templates hold more than plain inputs")
    return _ACTION.sub(value, template)
