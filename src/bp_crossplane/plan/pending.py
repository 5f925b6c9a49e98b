"""Edits that were made at Observe, which a resource gets only when its claim may write again."""

import dataclasses

from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.manifests import FindingsError, Level
from bp_crossplane.plan.cluster import Cluster
from bp_crossplane.plan.history import History, is_held
from bp_crossplane.plan.stored import StoredClaim
from bp_crossplane.simulate import CompositionError, Outcome, Step


def with_edits_made_at_observe(
    cluster: Cluster, claim: StoredClaim, live: Delivered, history: History
) -> Outcome | None:
    """Return a claim's outcome with each resource as it was when it was adopted, or last written.

    None if that cannot be told.
    """

    def stored(found: Delivered) -> StoredClaim:
        return StoredClaim(found.document, claim.api, claim.blueprint, claim.values)

    prior = cluster.outcome(claim.identity)
    origin = history.before(live, lambda it: is_held(it) or _only_observes(cluster, stored(it)))
    if origin is None or origin.document.data == claim.document.data:
        return prior if origin else None
    earlier = stored(origin)
    try:
        if earlier.continued(claim.document).refusals:
            return None
        outcome = cluster.settle(earlier)
    except (FindingsError, CompositionError):
        return None
    return _overlaid(prior, outcome) if outcome.complete and outcome.rendered.ready else None


def _only_observes(cluster: Cluster, claim: StoredClaim) -> bool:
    """Only its script knows the default level of a claim that adopts through its parameters."""
    if stated := Level.of(claim.document.data):
        return stated == Level.OBSERVE
    try:
        return bool(claim.external_name) or cluster.settle(claim).level == Level.OBSERVE
    except (FindingsError, CompositionError):
        return False


def _overlaid(prior: Outcome, origin: Outcome) -> Outcome:
    resources = {key: origin.resources.get(key, it) for key, it in prior.resources.items()}
    children = {
        key: _overlaid(child, origin.children[key]) if key in origin.children else child
        for key, child in prior.children.items()
    }
    return dataclasses.replace(prior, steps=[Step(prior.rendered, resources)], children=children)
