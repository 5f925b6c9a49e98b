"""The first step of the hand-off: a state to claims that only observe."""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from bp_crossplane.adopt.claims import CLAIMS_HEADER, as_documents
from bp_crossplane.adopt.claims_file import ClaimsFile
from bp_crossplane.adopt.decisions import AdoptionDecisions, Entry
from bp_crossplane.adopt.existing import (
    ExistingClaims,
    changed_files,
    claimed_elsewhere,
    made_by_claims,
)
from bp_crossplane.adopt.inventory import Inventory
from bp_crossplane.adopt.modules import module_calls
from bp_crossplane.adopt.provider_configs import ProviderConfigs
from bp_crossplane.adopt.registry import AdoptableKind, Registry
from bp_crossplane.adopt.removal import HEADER, Removal, removal_of, with_removal
from bp_crossplane.adopt.sources import Source
from bp_crossplane.adopt.state import Instance, printable
from bp_crossplane.blueprint import Blueprint
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet, Sovereign
from bp_crossplane.manifests import as_saved, name_of, read_text, text_at


@dataclasses.dataclass(frozen=True)
class Adoption:
    """The result of adopting a state. Nothing has been written: `files` is for `write_files`."""

    entries: dict[Instance, Entry]
    files: dict[Path, str]
    removal: Removal
    warnings: list[str]
    new_claims: int
    rendered: int
    # Always 0, for callers of version 0.1.0, in which claims could share a proof.
    shared: int = 0
    # Of those that are left, the ones that a controller manages.
    controlled: frozenset[Instance] = frozenset()
    # For each new claim's resource, what the claim does not carry over.
    omitted: Mapping[Instance, list[str]] = dataclasses.field(default_factory=dict)


def plan_adoption(
    fleet: Fleet,
    blueprint: Blueprint,
    name: str,
    instances: Source | list[Instance],
    *,
    removed: Path | None = None,
    configs: Mapping[str, str] | None = None,
    keep_modules: Collection[str] = (),
    progress: Callable[[str], None] = lambda _text: None,
) -> Adoption:
    """Work out a sovereign's claims for a state. `configs` names ProviderConfigs by alias."""
    source = Source.of(instances)
    instances = source.instances
    sovereign, registry = fleet.load(name), Registry(blueprint)
    _require_claims_plane(fleet, sovereign)
    disabled = _disabled_kinds(registry, sovereign, instances)
    if not instances:
        raise InputError(
            "the state is empty: it holds no resources; check the workspace and the backend that "
            "it came from, or if OpenTofu has forgotten them already, go on with --take-over"
        )
    existing = ExistingClaims(fleet, registry, name)
    held = {
        ref: f"{claim.data['kind']} {name_of(claim.data)}"
        for ref, claim in existing.held.items()
        if ref not in existing.adopted
    }
    elsewhere = claimed_elsewhere(fleet, registry, name, existing) | held
    provider_configs = ProviderConfigs(registry, instances, configs or {})
    decisions = AdoptionDecisions(registry, source, existing, provider_configs.of)
    with registry.locating_faults():
        # A label matches what Crossplane has made as well.
        if not source.is_state:
            elsewhere |= made_by_claims(registry, existing, instances, (configs or {}).values())
        inventory = Inventory(registry, instances, name, elsewhere, disabled)
        decisions.decide(inventory, progress)

    entries = {instance: decisions.entries[instance] for instance in instances}
    for instance, ref in inventory.claimed.items():
        if ref in held:
            entries[instance] = Entry("claimed", held[ref])
    controlled = frozenset(inventory.controlled)
    removal = _removal(registry, entries if source.is_state else {}, controlled, keep_modules)
    claims_file = ClaimsFile(fleet, sovereign)
    files = _claim_files(fleet, claims_file, existing, decisions)
    if removed:
        files[removed] = _removed_file(removed, removal, files)
    unlisted = {
        claim.path
        for ref, claim in existing.adopted.items()
        if ref in inventory.resources and not claim.is_listed
    } - {claims_file.relative}
    warnings = [
        *decisions.warnings,
        *(
            f"{fleet.sources.display(path)}:1: warning: no kustomization lists this file, so its "
            "claims are not applied; list it before OpenTofu forgets their resources"
            for path in sorted(unlisted)
        ),
        *(f"warning: {text}" for text in _cautions(decisions, instances, removal)),
    ]
    return Adoption(
        entries,
        files,
        removal,
        warnings,
        len(decisions.added),
        decisions.rendered,
        controlled=controlled,
        omitted={each.instances[0]: each.omitted for each, _ in decisions.added if each.omitted},
    )


def _removal(
    registry: Registry,
    entries: Mapping[Instance, Entry],
    controlled: Collection[Instance],
    keep_modules: Collection[str],
) -> Removal:
    adopted = {instance for instance, entry in entries.items() if entry.is_handed_over}
    # A part that is left has no claim to go to. A resource that is left could have one.
    blockers = {
        instance
        for instance, entry in entries.items()
        if instance not in adopted and instance not in controlled and registry.adopts(instance)
        if entry.verdict == "refused" or registry.types[instance.type][1] is None
    }
    return removal_of(entries, adopted, [*module_calls(entries, adopted, blockers, keep_modules)])


def _require_claims_plane(fleet: Fleet, sovereign: Sovereign) -> None:
    if sovereign.plane == "native":
        selector = fleet.sources.display(f"{sovereign.plane_folder}/kustomization.yaml")
        raise InputError(
            f"{sovereign.name} runs the native plane, which applies no claims; select crossplane "
            f"in {selector} and in bootstrap.toml, then adopt, and commit both together"
        )


def _disabled_kinds(
    registry: Registry, sovereign: Sovereign, instances: list[Instance]
) -> set[AdoptableKind]:
    """Return the state's kinds that the sovereign has off. If that is all, it is the wrong one."""
    values = registry.blueprint.values(sovereign.values)
    kinds = {registry.types[each.type][0] for each in instances if registry.adopts(each)}
    disabled = {kind for kind in kinds if not kind.api.is_enabled(values)}
    if kinds and kinds == disabled:
        families = " and the ".join(sorted({kind.family.name for kind in kinds}))
        raise InputError(
            f"{sovereign.name} has the {families} family off, so it can have no claims for this "
            "state; name another sovereign, or switch the family on in its inputs.yaml"
        )
    return disabled


def _claim_files(
    fleet: Fleet, file: ClaimsFile, existing: ExistingClaims, decisions: AdoptionDecisions
) -> dict[Path, str]:
    texts = changed_files(fleet, decisions.extensions)
    files = {path: as_saved(path, text) for path, text in texts.items()}
    if decisions.added:
        text = texts.get(file.path) or file.text()
        files |= file.appended(text, CLAIMS_HEADER, as_documents(decisions.added))
    has_claims = any(each.path == file.relative for each in existing.adopted.values())
    return files | file.listing() if decisions.added or has_claims else files


def _removed_file(path: Path, removal: Removal, others: Mapping[Path, str]) -> str:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError(f"--removed names {path}, which is no plain file; name one ending in .tf")
    text = read_text(path) if path.exists() else ""
    is_hcl = path.suffix in (".tf", ".tofu") or HEADER in text or not text.strip()
    if not is_hcl or path.resolve() in {each.resolve() for each in others}:
        raise InputError(
            f"--removed names {path}, which is another file; name one such as removed.tf"
        )
    return as_saved(path, with_removal(text, removal, str(path)))


def _cautions(
    decisions: AdoptionDecisions, instances: list[Instance], removal: Removal
) -> Iterator[str]:
    """What a user has to know before the next step, though nothing is wrong."""
    configs = {
        (resource.instances[0].alias or "default", config)
        for resource, claim in decisions.added
        if (config := text_at(claim, "spec", "providerConfigRef", "name"))
    }
    for alias, config in sorted(configs):
        yield (
            f"claims of the provider alias {alias} use the ProviderConfig {config}, which has to "
            "exist with that project's token; --provider-config chooses another, but only until "
            "the claims are written"
        )
    for resource, _ in decisions.added:
        yield from resource.warnings
    yield from _clashes(decisions)
    forgotten = set(removal.instances)
    for instance in instances:
        if instance.deposed and instance.address in forgotten:
            yield (
                f"`tofu state rm` also forgets the deposed object of {instance.address}, which "
                "would then run on with no owner; let `tofu apply` destroy it first"
            )


def _clashes(decisions: AdoptionDecisions) -> Iterator[str]:
    """Two resources that hold one unique key show that a state spans projects."""
    firsts: dict[str, Instance] = {}
    for resource, claim in decisions.added:
        instance, kind = resource.instances[0], resource.kind
        spec = {"providerConfigRef": {"name": kind.default_config}} | claim["spec"]
        for key in kind.family.unique_keys:
            held = key.describe(claim["kind"], claim | {"spec": spec})
            if held and (first := firsts.setdefault(held, instance)) is not instance:
                fix = key.fix_if_adopted or key.fix
                yield f"{first} and {instance} both have {printable(held)}; {fix}"
