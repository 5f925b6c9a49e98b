"""The IDs that a sovereign's running claims have got, written into those claims in Git."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bp_crossplane.adopt.additions import added_to, plan_additions
from bp_crossplane.blueprint import EXTERNAL_NAME, Api, Blueprint
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet, Sovereign
from bp_crossplane.manifests import (
    SOPS_MARK,
    Document,
    Finding,
    FindingsError,
    Identity,
    Json,
    Level,
    field,
    format_path,
    text_at,
)

if TYPE_CHECKING:
    from bp_crossplane.cluster import Cluster

_EXTERNAL_NAME = ("metadata", "annotations", EXTERNAL_NAME)
_PROVIDER_CONFIG = ("spec", "providerConfigRef", "name")


@dataclasses.dataclass(frozen=True)
class Ids:
    """What a running claim knows, and Git does not. A family's `recovery.py` returns one."""

    # The fields to add to the claim. The items of a list go after those that it has.
    addition: Json = dataclasses.field(default_factory=dict)
    # What has no ID yet.
    pending: Sequence[str] = ()
    # Each as a clause. With any, the claim is left as it is.
    conflicts: Sequence[str] = ()
    # What Git has an ID for, and the claim no longer stands for.
    obsolete: Sequence[str] = ()


@dataclasses.dataclass
class Recovery:
    """What becomes of each claim. `files` is for `write_files`."""

    # Each claim that gets IDs, with the file that they go to.
    recorded: dict[Identity, str] = dataclasses.field(default_factory=dict)
    # Those whose IDs are all in Git already.
    complete: list[Identity] = dataclasses.field(default_factory=list)
    # What an empty cluster would not take back, and why.
    gaps: list[str] = dataclasses.field(default_factory=list)
    refusals: list[Finding] = dataclasses.field(default_factory=list)
    warnings: list[Finding] = dataclasses.field(default_factory=list)
    files: dict[Path, str] = dataclasses.field(default_factory=dict)


def load_running(fleet: Fleet, name: str) -> Sovereign:
    """Load a sovereign, unless Git cannot say which claims it runs."""
    sovereign = fleet.load(name)
    if sovereign.findings:
        raise FindingsError(sovereign.findings)
    if sovereign.plane != "crossplane":
        raise InputError(f"{name} is on the native plane, so it runs no claims; see --native")
    return sovereign


def read_claims(blueprint: Blueprint, sovereign: Sovereign, cluster: "Cluster") -> list[Json]:
    """List the cluster's claims of each kind that Git has for it, with one call for a kind."""
    from bp_crossplane.cluster import Resource  # slow to import

    resources = {}
    for _, document, api in _claims_of(blueprint, sovereign):
        api_version, kind = document.data["apiVersion"], document.data["kind"]
        names = api.xrd.data["spec"]["claimNames" if kind == api.claim_kind else "names"]
        if _adopts(blueprint, api):
            resources[kind, api.group] = Resource(api_version, kind, names["plural"])
    return [obj for resource in resources.values() for obj in cluster.list(resource)]


def plan_recovery(
    fleet: Fleet, blueprint: Blueprint, sovereign: Sovereign, running: Sequence[Json]
) -> Recovery:
    """Work out the edits after which an empty cluster adopts what these claims stand for."""
    live = {Identity.of(obj): obj for obj in running}
    recovery, additions, absent = Recovery(), {}, []
    for key, document, api in _claims_of(blueprint, sovereign):
        identity = _live_identity(blueprint, key, document.data)
        if not _adopts(blueprint, api):
            if blueprint.id_field(api):
                recovery.gaps.append(f"{identity}: its family has no externalNames to adopt it by")
        elif (obj := live.pop(identity, None)) is None:
            absent.append(identity)
        elif field(obj, "metadata", "deletionTimestamp"):
            recovery.gaps.append(f"{identity}: it is being deleted")
        else:
            ids = _ids_of(blueprint, api, document.data, obj)
            recovery.gaps += [f"{identity}: {what} has no ID yet" for what in ids.pending]
            if ids.obsolete:
                message = (
                    f"{identity} no longer has {', '.join(ids.obsolete)}; take that out, or it "
                    "would look for the old ID if it needs that name again"
                )
                recovery.warnings.append(document.finding((), "recovery", message, "warning"))
            addition = added_to(ids.addition, _level(api, document.data, obj))
            problems = [*ids.conflicts]
            if ids.addition:
                problems += _problems(blueprint, api, document.data, obj, addition)
            if problems:
                message = f"{identity} gets no ID, since {problems[0]}"
                recovery.refusals.append(document.finding((), "recovery", message))
            elif ids.addition:
                additions[key] = addition
            elif not ids.pending:
                recovery.complete.append(identity)
    if absent and not running:
        raise InputError(
            f"the cluster has none of the claims of {sovereign.name}, so it knows no ID; "
            "check the context"
        )
    recovery.gaps += [f"{identity}: the cluster does not have it" for identity in absent]
    recovery.gaps += _not_in_git(live)
    edits = plan_additions(fleet, sovereign, additions)
    recovery.files = edits.files
    for key in filter(edits.places.__contains__, additions):
        claim = sovereign.delivered[key].document.data
        recovery.recorded[_live_identity(blueprint, key, claim)] = edits.places[key]
    recovery.refusals = sorted(recovery.refusals + edits.refusals)
    return recovery


def differs(written: object, running: object) -> bool:
    """Compare a value in Git with the cluster's. One that Git hides cannot be said to differ."""
    is_hidden = any(mark in str(written) for mark in (SOPS_MARK, "${"))
    return None not in (written, running) and not is_hidden and str(written) != str(running)


def _claims_of(
    blueprint: Blueprint, sovereign: Sovereign
) -> Iterator[tuple[Identity, Document, Api]]:
    for key, delivered in sovereign.delivered.items():
        if api := blueprint.api_of(delivered.document.data):
            yield key, delivered.document, api


def _adopts(blueprint: Blueprint, api: Api) -> bool:
    family = blueprint.family_of(api)
    return bool(family.external_names or family.module("recovery"))


def _live_identity(blueprint: Blueprint, key: Identity, claim: Json) -> Identity:
    kind = blueprint.kinds.get(claim["apiVersion"], claim["kind"])
    return key._replace(namespace="") if kind and not kind.namespaced else key


def _ids_of(blueprint: Blueprint, api: Api, claim: Json, live: Json) -> Ids:
    family = blueprint.family_of(api)
    if module := family.module("recovery"):
        try:
            ids: Ids | None = module.ids_of(claim, live)
        except Exception as error:
            raise family.modules.fault(error) or error from None
        if ids is not None or not family.external_names:
            return ids or Ids()
    # A status has its ID only once that is verified, which an annotation need not be.
    id_field = blueprint.id_field(api)
    found = field(live, "status", id_field) if id_field else field(live, *_EXTERNAL_NAME)
    written = field(claim, *_EXTERNAL_NAME)
    if differs(written, found):
        conflict = f"Git gives it {written} and the cluster {found}; correct its {EXTERNAL_NAME}"
        return Ids(conflicts=[conflict])
    if written:
        return Ids()
    if found in (None, ""):
        return Ids(pending=["its resource"])
    return Ids({"metadata": {"annotations": {EXTERNAL_NAME: str(found)}}})


def _level(api: Api, claim: Json, live: Json) -> Json:
    """State the level in force, since a claim with IDs would otherwise fall to Observe."""
    schema = field(api.schema, "properties", "spec", "properties", "management")
    if schema is None or "default" in schema or text_at(claim, "spec", "management"):
        return {}
    level = text_at(live, "status", "management") or Level.of(live) or Level.OWN
    return {"spec": {"management": str(level)}}


def _problems(
    blueprint: Blueprint, api: Api, claim: Json, live: Json, addition: Json
) -> Iterator[str]:
    """Say why the claim in Git would not adopt what the running one stands for."""
    kind = blueprint.kinds.get(claim["apiVersion"], claim["kind"])
    before = kind.admit(claim) if kind else None
    for path in filter(None, (blueprint.family_of(api).name_field, _PROVIDER_CONFIG)):
        written, running = field(before.object if before else claim, *path), field(live, *path)
        if differs(written, running):
            yield (
                f"its {format_path(path)} is {written} in Git and {running} in the cluster; "
                "run this again once they agree"
            )
    if kind and before:
        for violation in kind.admit(added_to(claim, addition)).violations:
            if violation not in before.violations:
                yield f"the cluster would then refuse it: {violation.message}"


def _not_in_git(live: Mapping[Identity, Json]) -> Iterator[str]:
    for identity, obj in live.items():
        is_composed = field(obj, "metadata", "ownerReferences") or field(obj, "spec", "claimRef")
        if not is_composed and not field(obj, "metadata", "deletionTimestamp"):
            yield f"{identity}: it runs, but Git does not have it"
