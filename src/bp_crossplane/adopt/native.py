"""A sovereign's native plane to claims that only observe, and the commits that switch to them."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

from bp_crossplane.adopt.claims_file import ClaimsFile
from bp_crossplane.adopt.decisions import Verdict
from bp_crossplane.adopt.native_claims import Candidate, NativeClaims
from bp_crossplane.adopt.native_commits import Commit, commits_of
from bp_crossplane.blueprint import Blueprint
from bp_crossplane.blueprint.values import overlay
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet, Sovereign
from bp_crossplane.fleet.kustomize import read_unbuilt
from bp_crossplane.fleet.operators import Operators
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    dump,
    field,
    some,
)
from bp_crossplane.parity import Reading, read_native

_HEADER = """\
# Resources that the native plane made. Nothing applies these claims until the plane is crossplane.
# Edit them freely, or move them to other files: `bp adopt` keeps what it finds.
"""


class Entry(NamedTuple):
    """What becomes of one native object."""

    document: Document
    verdict: Verdict
    detail: str


@dataclasses.dataclass
class NativeAdoption:
    """Nothing has been written: `files` is for `write_files`."""

    entries: list[Entry] = dataclasses.field(default_factory=list)
    proven: list[Candidate] = dataclasses.field(default_factory=list)
    files: dict[Path, str] = dataclasses.field(default_factory=dict)
    commits: list[Commit] = dataclasses.field(default_factory=list)

    @property
    def refused(self) -> int:
        return sum(entry.verdict == "refused" for entry in self.entries)


def plan_native_adoption(fleet: Fleet, blueprint: Blueprint, name: str) -> NativeAdoption:
    """Work out the claims for all that Flux delivers to a sovereign's native operators."""
    sovereign, operators = fleet.load(name), Operators.of(blueprint)
    if sovereign.findings:
        raise FindingsError(sovereign.findings)
    if sovereign.plane != "native":
        raise InputError(f"{name} runs the crossplane plane already, so there is nothing to switch")
    delivered = list(sovereign.delivered.values())
    existing = [each for each in sovereign.infrastructure if blueprint.api_of(each.data)]
    given = _dormant_values(fleet, sovereign)
    values = overlay(blueprint.values_with_everything, given)

    adoption, families = NativeAdoption(), {}
    for operator in operators.known:
        if operator.family is None:
            continue
        found = read_native(operator, [each.document for each in delivered])
        foreign = [each for each in found if operator.serves_cluster_api(each.document.data)]
        readings = [_if_shown(it, sovereign) for it in found if it not in foreign]
        claims = NativeClaims(blueprint, operator.family, values, readings, existing)
        adoption.entries += [_entry(each, claims) for each in readings]
        adoption.entries += [Entry(it.document, "left", "it is Cluster API's") for it in foreign]
        adoption.proven += [each for each in claims.candidates if not each.problems]
        apis = filter(None, (blueprint.api_of(each.data) for each in existing))
        if readings or operator.family.key in (api.family for api in apis):
            families[operator.family.key] = bool(field(given, operator.family.key, "enabled"))
    if not families:
        known = some((each.name for each in operators.known if each.family), 5)
        raise InputError(
            f"Git shows no object of {known} on the native plane of {name}; for what OpenTofu "
            "manages, use --state"
        )
    adoption.files = _files(fleet, sovereign, [it for it in adoption.proven if it.is_new])
    off = [key for key, is_on in families.items() if not is_on]
    if adoption.files:
        adoption.commits.append(Commit("Add the claims, which nothing applies yet."))
    adoption.commits += commits_of(fleet, sovereign, operators, off)
    return adoption


def _dormant_values(fleet: Fleet, sovereign: Sovereign) -> Json:
    """Return the chart values that the sovereign will have after the switch."""
    objects = read_unbuilt(fleet.sources, f"{sovereign.plane_folder}/crossplane").objects
    given = (field(each.data, "spec", "defaultValues", "values") for each in objects)
    return next((each for each in given if isinstance(each, dict)), {})


def _if_shown(reading: Reading, sovereign: Sovereign) -> Reading:
    """Refuse an object of which the cluster has more than Git shows."""
    found = sovereign.delivered[Identity.of(reading.document.data, namespaced=True)]
    if variables := (*found.unknown_variables, *found.unset_variables):
        problem = f"Git does not show the value of {some(variables)}; set it in postBuild"
    elif found.is_encrypted:
        problem = "it is encrypted; decrypt it"
    else:
        return reading
    return dataclasses.replace(reading, problem=problem, is_guess=True)


def _entry(reading: Reading, claims: NativeClaims) -> Entry:
    holder = next(iter(claims.holders(reading)), None)
    if reading.problem or holder is None:
        stands_for = some(map(str, reading.resources.values()))
        problem = reading.problem or f"no claim has a place for {stands_for}"
        return Entry(reading.document, "refused", problem)
    if not holder.problems:
        return Entry(
            reading.document, "adopted" if holder.is_new else "claimed", str(holder.identity)
        )
    if holder.resource.kind in (each.kind for each in reading.resources.values()):
        return Entry(reading.document, "refused", "; ".join(holder.problems[:5]))
    return Entry(reading.document, "refused", f"it goes with {holder.resource}, which is refused")


def _files(fleet: Fleet, sovereign: Sovereign, new: list[Candidate]) -> dict[Path, str]:
    if not new:
        return {}
    file = ClaimsFile(fleet, sovereign)
    if (text := file.text()).strip() and not file.is_listed:
        fix = "list it or delete it, then adopt again"
        raise InputError(f"no kustomization lists {file.shown}; {fix}")
    claims = "".join(f"---\n{dump(each.document.data)}" for each in new if each.document)
    return file.appended(text, _HEADER, claims) | file.listing()
