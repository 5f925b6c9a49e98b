"""Native objects, reduced to cloud facts by their family's rules."""

import dataclasses
from collections.abc import Iterable, Sequence, Set

from bp_crossplane.blueprint.values import overlay
from bp_crossplane.fleet.operators import Operator
from bp_crossplane.manifests import Document, Json, some
from bp_crossplane.parity.facts import Cloud, Key, Resource, Translation, translation_of
from bp_crossplane.parity.native import NativeObject


@dataclasses.dataclass(frozen=True, eq=False)
class Reading:
    """What one native object stands for. With a `problem`, that is not all that it says."""

    document: Document
    resources: dict[Key, Resource]
    problem: str | None = None
    # Whether it could not be read, so that only the kinds and names of `resources` hold.
    is_guess: bool = False

    @property
    def facts(self) -> dict[Key, Resource]:
        return {} if self.is_guess else self.resources

    def is_among(self, keys: Set[Key]) -> bool:
        """Tell whether all that it stands for is among some resources."""
        length = 2 if self.is_guess else None
        own = {key[:length] for key in self.resources}
        return bool(own) and own <= {key[:length] for key in keys}


def read_native(operator: Operator, documents: Sequence[Document]) -> list[Reading]:
    """Read the operator's objects among these. The others may be referred to."""
    translation, others = translation_of(operator.family), [each.data for each in documents]
    return [
        _read(operator, translation, each, others)
        for each in documents
        if operator.manages(each.data)
    ]


def cloud_of(readings: Iterable[Reading]) -> Cloud:
    """Join readings. Several objects may each give a part of one resource."""
    resources: dict[Key, Resource] = {}
    for reading in readings:
        for key, part in reading.facts.items():
            fields = (
                overlay(resources[key].fields, part.fields) if key in resources else part.fields
            )
            resources[key] = dataclasses.replace(part, fields=fields)
    return Cloud(resources)


def _read(
    operator: Operator, translation: Translation, document: Document, others: list[Json]
) -> Reading:
    native = NativeObject(document.data, others)
    if (rule := translation.rules.get(native.kind)) is None:
        return Reading(document, {}, f"no claim stands for the kind {native.kind}")
    try:
        found = [translation.normalise(each) for each in rule(native)]
    except Exception as error:
        assert operator.family
        raise operator.family.modules.fault(error) or error from None
    resources = {translation.key(each): each for each in found}
    if native.problems:
        return Reading(document, resources, some(dict.fromkeys(native.problems)), is_guess=True)
    for key in (*operator.kept_by, *translation.bookkeeping):
        native.annotation(key)
    unread = list(native.unread(operator.keep_mark.partition("/")[0] + "/"))
    problem = f"no rule maps {some(unread, 10)}" if unread else None
    return Reading(document, resources, problem)
