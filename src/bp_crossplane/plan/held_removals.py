"""Removals that a claim's protection has held back, and that an edit lets go ahead.

The base alone does not show them, since it no longer asks for what is waiting to be removed.
"""

from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.manifests import Document, FindingsError, field
from bp_crossplane.plan.history import History, is_held
from bp_crossplane.plan.stored import StoredClaim
from bp_crossplane.simulate import Outcome


def lifts_protection(claim: StoredClaim) -> bool:
    """Tell whether an edit switches off what its family names in `removalsHeldBy`."""
    before = claim.previous
    return bool(before and _is_off(claim, claim.document) and not _is_off(claim, before.document))


def protected_versions(
    claim: StoredClaim, live: Delivered, history: History
) -> list[StoredClaim] | None:
    """Return the versions of a claim since its protection was last off, the oldest first.

    None if that cannot be told.
    """
    documents: list[Document] = []

    def may_be_protected(found: Delivered) -> bool:
        if not documents or found.document.data != documents[0].data:
            documents.insert(0, found.document)
        return is_held(found) or not _is_off(claim, found.document)

    if history.before(live, may_be_protected) is None:
        return None
    versions = [StoredClaim(each, claim.api, claim.blueprint, claim.values) for each in documents]
    try:
        return [each for each in versions if each.obj]
    except FindingsError:
        return None


def is_held_up(outcome: Outcome) -> bool:
    """Tell whether a claim is unready for a reason of its own, with all below it simulated."""
    reason = outcome.rendered.reason
    is_complaint = not (outcome.rendered.ready or reason.is_waiting or reason.is_invalid)
    return is_complaint and all(each.complete for each in outcome.children.values())


def _is_off(claim: StoredClaim, version: Document) -> bool:
    """A switch that is left out stays as it was."""
    path = claim.blueprint.family_of(claim.api).removals_held_by.get(claim.api.kind)
    return path is not None and field(version.data, *path.split(".")) is False
