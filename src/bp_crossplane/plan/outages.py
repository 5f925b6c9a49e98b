"""Outages that only a family's own code can see, since they span fields or claims."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping

from bp_crossplane.blueprint import Blueprint
from bp_crossplane.manifests import Identity, Json
from bp_crossplane.plan.model import Change, Hazard, HazardType, place_of
from bp_crossplane.simulate import Outcome

_STEP = "Move the traffic first, or pick a quiet hour; then pass --allow outage."


def with_outages(
    changes: list[Change],
    blueprint: Blueprint,
    before: Mapping[Identity, Outcome],
    after: Mapping[Identity, Outcome],
) -> list[Change]:
    """Add what each family's outages.py finds in the resources of a sovereign."""
    old, new = (
        {(identity, name): it for identity, each in side.items() for name, it in _resources(each)}
        for side in (before, after)
    )
    places = {id(resource): place for place, resource in new.items()}
    # What is let go is still there, and may still serve.
    left = {(each.claim, each.name) for each in changes if each.action == "let-go"}
    staying = [it for (identity, name), it in old.items() if (str(identity), name) in left]
    by_place = {(each.claim, each.name): at for at, each in enumerate(changes)}
    for resource, why in _found(blueprint, list(old.values()), [*new.values(), *staying]):
        if id(resource) not in places:
            continue
        identity, name = places[id(resource)]
        at = by_place.setdefault((str(identity), name), len(changes))
        if at == len(changes):
            changes.append(Change("affected", resource["kind"], name, str(identity)))
        hazards = (*changes[at].hazards, Hazard(HazardType.OUTAGE, why, (_STEP,)))
        source = place_of(after[identity].claim.document)
        changes[at] = dataclasses.replace(changes[at], hazards=hazards, source=source)
    return changes


def _resources(outcome: Outcome, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for key, resource in outcome.resources.items():
        if key in outcome.children:
            yield from _resources(outcome.children[key], f"{prefix}{key}/")
        elif key not in outcome.watchers:
            yield prefix + key, resource


def _found(blueprint: Blueprint, old: list[Json], new: list[Json]) -> Iterable[tuple[Json, str]]:
    for family in blueprint.families.values():
        if module := family.module("outages"):
            try:
                yield from list(module.outages(old, new))
            except Exception as error:
                raise family.modules.fault(error) or error from None
