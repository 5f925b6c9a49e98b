"""The second step of the hand-off: raising claims, once OpenTofu has let go of their resources."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bp_crossplane.adopt.adopters import Ref
from bp_crossplane.adopt.attributes import AttributeFault
from bp_crossplane.adopt.claims import LINEAGE
from bp_crossplane.adopt.existing import AdoptedClaim, ExistingClaims, admit, changed_files
from bp_crossplane.adopt.proof import Prover, at_level
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.sources import Source
from bp_crossplane.adopt.state import Instance, printable
from bp_crossplane.blueprint import Blueprint, Report
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet
from bp_crossplane.manifests import (
    Finding,
    FindingsError,
    Level,
    as_saved,
    did_you_mean,
    field,
    text_at,
)

_NO_LINEAGE = (
    "warning: claims that record no lineage are raised on trust, since nothing shows that this "
    "state is the one that held their resources"
)


@dataclasses.dataclass(frozen=True)
class TakeOver:
    """The claims to raise and those that are high enough. `files` is for `write_files`."""

    raised: list[AdoptedClaim]
    unchanged: list[AdoptedClaim]
    files: dict[Path, str]
    # Those that came from another source than the one given, and so stay as they are.
    passed_over: Sequence[AdoptedClaim] = ()
    warnings: Sequence[str] = ()


def plan_take_over(
    fleet: Fleet,
    blueprint: Blueprint,
    name: str,
    instances: Source | list[Instance],
    *,
    level: str = "Manage",
    only: Sequence[str] = (),
) -> TakeOver:
    """Work out the edits that raise a sovereign's adopted claims. No claim is ever lowered."""
    fleet.require(name)
    registry = Registry(blueprint)
    existing = ExistingClaims(fleet, registry, name)
    if not existing.adopted:
        raise InputError(f"{name} has no adopted claims; run this without --take-over first")
    picked = _pick(registry, existing.adopted, only) if only else existing.adopted
    source, levels, wanted = Source.of(instances), list(Level), Level(level)
    lower = levels[: levels.index(wanted)]
    with registry.locating_faults():
        foreign = dict(_of_other_sources(registry, picked, source))
        passed_over = {ref: picked[ref] for ref in foreign if picked[ref].level in lower}
        is_known = any(_lineage(picked[ref]) == source.lineage for ref in picked.keys() - foreign)
        if passed_over and (only or not is_known):
            ref, claim = next(iter(passed_over.items()))
            finding = claim.document.finding((), "other-source", f"{claim} {foreign[ref]}")
            raise FindingsError([finding])
        picked = {ref: claim for ref, claim in picked.items() if ref not in passed_over}
        holders = source.instances if source.is_state else []
        if held := sorted(_still_held(registry, existing, picked, holders)):
            raise FindingsError(held)

    raised = [claim for claim in picked.values() if claim.level in lower]
    unchanged = [claim for claim in picked.values() if claim.level not in lower]
    texts = changed_files(fleet, ((each, at_level(each.document.data, wanted)) for each in raised))
    files = {path: as_saved(path, text) for path, text in texts.items()}
    is_unproved = source.is_state and not all(map(_lineage, raised))
    warnings = [_NO_LINEAGE] if is_unproved else []
    return TakeOver(raised, unchanged, files, list(passed_over.values()), warnings)


def _lineage(claim: AdoptedClaim) -> str:
    return str(field(claim.document.data, "metadata", "annotations", LINEAGE) or "")


def _of_other_sources(
    registry: Registry, picked: dict[Ref, AdoptedClaim], source: Source
) -> Iterator[tuple[Ref, str]]:
    """Find the claims of which this source cannot show that nothing else owns them, and say why."""
    found = set() if source.is_state else set(_free_resources(registry, source.instances))
    if source.lineage:
        given = f"this one has {source.lineage}; pass what `tofu state pull` prints for that state"
    else:
        given = "what was given names none; pass what `tofu state pull` prints as --state"
    for ref, claim in picked.items():
        if (lineage := _lineage(claim)) and lineage != source.lineage:
            fix = f"or if that state is gone, delete the annotation {LINEAGE} from its claims"
            yield (
                ref,
                f"is from the state with the lineage {printable(lineage)}, and {given}, {fix}",
            )
        elif not source.is_state and ref not in found:
            yield ref, "is not among what was found, or a controller manages it; check the selector"


def _free_resources(registry: Registry, instances: list[Instance]) -> Iterator[Ref]:
    for instance in filter(registry.adopts, instances):
        (kind, part), values = registry.types[instance.type], instance.attributes
        if not (part or instance.controller or kind.adopter.controller(values)):
            yield kind.adopter.ref_of(values)


def _pick(
    registry: Registry, adopted: dict[Ref, AdoptedClaim], only: Sequence[str]
) -> dict[Ref, AdoptedClaim]:
    """Find claims by their name, by `Kind/name`, or else by their resource's name in its cloud."""
    by_name: dict[str, list[Ref]] = defaultdict(list)
    by_cloud_name: dict[str, list[Ref]] = defaultdict(list)
    for ref, claim in adopted.items():
        by_name[claim.name].append(ref)
        by_name[f"{ref.kind}/{claim.name}"].append(ref)
        if name_field := registry.kinds[ref.kind].family.name_field:
            by_cloud_name[text_at(claim.document.data, *name_field)].append(ref)
    picked = {}
    for wanted in only:
        found = by_name.get(wanted) or by_cloud_name.get(wanted)
        if not found:
            fix = did_you_mean(wanted, by_name, "give a claim's metadata.name")
            raise InputError(f"--only names {wanted!r}, which is no adopted claim; {fix}")
        if len(found) > 1:
            choices = ", ".join(f"{ref.kind}/{adopted[ref].name}" for ref in found)
            raise InputError(f"--only {wanted} fits several claims; name one of {choices}")
        picked[found[0]] = adopted[found[0]]
    return picked


def _still_held(
    registry: Registry,
    existing: ExistingClaims,
    picked: dict[Ref, AdoptedClaim],
    instances: list[Instance],
) -> Iterator[Finding]:
    """Find what would have two owners. A tainted or deposed object is owned too."""
    report = Report()
    claims = admit(registry.blueprint, (claim.document for claim in picked.values()), report)
    if report.errors:
        raise FindingsError(sorted(report.errors))
    admitted = dict(zip(picked, claims.values(), strict=True))
    prover = Prover(registry, existing.documents)
    listed: dict[Ref, frozenset[str]] = {}
    for instance in instances:
        for ref, key in _owned_by(registry, instance):
            if ref not in picked:
                continue
            if key and ref not in listed:
                listed[ref] = prover.listed_parts(registry.kinds[ref.kind], admitted[ref])
            if key is None or key in listed[ref]:
                what = f"a part of {picked[ref]}" if key else picked[ref]
                message = (
                    f"the state still holds {what} as {instance}, so it would have two owners; "
                    "apply the removed blocks or run `tofu state rm`, then pass the new state"
                )
                yield picked[ref].document.finding((), "two-owners", message)


def _owned_by(registry: Registry, instance: Instance) -> list[tuple[Ref, str | None]]:
    """Return the resource that an instance is, or the resources that it is a part of.

    Its provider is not asked, since a fork of that owns a resource just as well.
    """
    if instance.is_data or instance.type not in registry.types:
        return []
    (kind, part), values = registry.types[instance.type], instance.attributes
    try:
        kind, part = registry.adopter_of(instance)
        if part:
            return [(ref, part.link(values).key) for ref in kind.adopter.parents_of(part, values)]
        return [(kind.adopter.ref_of(values), None)]
    except AttributeFault as fault:
        if part:
            return []
        raise InputError(f"{instance} may be one of the claims, but {fault}") from None
