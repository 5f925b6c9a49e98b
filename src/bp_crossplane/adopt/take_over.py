"""The second step of the hand-off: raising claims, once OpenTofu has let go of their resources."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bp_crossplane.adopt.adopters import Ref
from bp_crossplane.adopt.attributes import AttributeFault
from bp_crossplane.adopt.existing import AdoptedClaim, ExistingClaims, admit, changed_files
from bp_crossplane.adopt.proof import Prover, at_level
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.state import Instance
from bp_crossplane.blueprint import Blueprint, Report
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet
from bp_crossplane.manifests import Finding, FindingsError, Level, as_saved, did_you_mean, text_at


@dataclasses.dataclass(frozen=True)
class TakeOver:
    """The claims to raise and those that are high enough. `files` is for `write_files`."""

    raised: list[AdoptedClaim]
    unchanged: list[AdoptedClaim]
    files: dict[Path, str]


def plan_take_over(
    fleet: Fleet,
    blueprint: Blueprint,
    name: str,
    instances: list[Instance],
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
    with registry.locating_faults():
        if held := sorted(_still_held(registry, existing, picked, instances)):
            raise FindingsError(held)

    levels, wanted = list(Level), Level(level)
    lower = levels[: levels.index(wanted)]
    raised = [claim for claim in picked.values() if claim.level in lower]
    unchanged = [claim for claim in picked.values() if claim.level not in lower]
    texts = changed_files(fleet, ((each, at_level(each.document.data, wanted)) for each in raised))
    return TakeOver(raised, unchanged, {path: as_saved(path, text) for path, text in texts.items()})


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
        if part:
            return [(ref, part.link(values).key) for ref in kind.adopter.parents_of(part, values)]
        return [(kind.adopter.ref_of(values), None)]
    except AttributeFault as fault:
        if part:
            return []
        raise InputError(f"{instance} may be one of the claims, but {fault}") from None
