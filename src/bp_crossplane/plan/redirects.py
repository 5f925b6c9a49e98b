"""Edits after which Flux applies something other than the files that the plan has read."""

import posixpath
from collections.abc import Iterator
from typing import Any

from bp_crossplane.fleet import PLACEHOLDER
from bp_crossplane.fleet.graph import repository_of
from bp_crossplane.manifests import field, text_at
from bp_crossplane.plan.model import IF_MEANT, Hazard, HazardType
from bp_crossplane.plan.revisions import SovereignAtRevision

_SAME_FILES = "Once you have checked that it has the same files, pass --allow destroy."


def redirects(
    before: SovereignAtRevision, after: SovereignAtRevision, prefix: str
) -> Iterator[Hazard]:
    """Judge where Flux will read from. `prefix` is the workspace's folder in its repository."""
    sovereign = after.sovereign
    has_claims = before.runs_crossplane and bool(before.claims or before.own_objects)
    for key, instance in before.synced.items():
        if key.kind != "FluxInstance" or key not in after.synced:
            continue
        old, new = (field(each.data, "spec", "sync") for each in (instance, after.synced[key]))
        if old and _is_led_away(old, new, prefix + sovereign.folder):
            why = "Flux would sync another folder, and prune all that it lacks"
            yield Hazard(HazardType.DESTROY, why, (f"Keep spec.sync.path as it was. {IF_MEANT}",))
        elif _is_other_origin(old, new) and (has_claims or len(before.synced) > 1):
            why = "Flux would sync another repository or ref, and prune all that it lacks"
            yield Hazard(HazardType.DESTROY, why, (_SAME_FILES,))
    steps = [
        it.data.get("spec") for it in (before.sovereign.claims_step, sovereign.claims_step) if it
    ]
    if len(steps) == 2 and _source(steps[0]) != _source(steps[1]):
        why = "the claims are read from another source, so Flux deletes all that it lacks"
        yield Hazard(HazardType.DESTROY, why, (_SAME_FILES,))


def _is_led_away(old: Any, new: Any, own_folder: str) -> bool:
    was, will_be = (posixpath.normpath(f"./{text_at(each, 'path')}") for each in (old, new))
    return will_be not in (was, own_folder)


def _is_other_origin(old: Any, new: Any) -> bool:
    """Another way to reach the same repository is no other origin."""
    if not old or PLACEHOLDER in text_at(old, "url"):
        return False
    was, will_be = (
        (repository_of(text_at(each, "url")), field(each, "kind"), field(each, "ref"))
        for each in (old, new)
    )
    return was != will_be


def _source(spec: Any) -> tuple[str, str, str]:
    source = field(spec, "sourceRef")
    namespace = text_at(source, "namespace") or "flux-system"
    return text_at(source, "kind"), namespace, text_at(source, "name")
