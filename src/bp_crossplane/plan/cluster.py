"""One sovereign's claims at one revision, simulated.

The base revision is simulated on an empty cluster. Its result is where the working tree starts.
"""

import contextlib
import dataclasses
from collections.abc import Mapping
from typing import Any

from bp_crossplane.blueprint import Claim
from bp_crossplane.manifests import Identity, Json, Level
from bp_crossplane.plan.revisions import SovereignAtRevision
from bp_crossplane.plan.stored import StoredClaim
from bp_crossplane.simulate import (
    ChildRefusedError,
    CompositionError,
    Outcome,
    Placeholders,
    Reason,
    Requirement,
    Simulator,
)


class Cluster(Simulator):
    """A cluster that has no claims but those in Git. Each is run when it is first asked for."""

    def __init__(
        self,
        sovereign: SovereignAtRevision,
        claims: Mapping[Identity, StoredClaim],
        placeholders: Placeholders,
        before: "Cluster | None" = None,
        gone: frozenset[Identity] = frozenset(),
    ) -> None:
        others = (each.data for each in sovereign.plain_objects)
        super().__init__(
            sovereign.blueprint, claims, sovereign.values, placeholders=placeholders, others=others
        )
        # `gone` holds users' own objects that the base has and the working tree lacks.
        self._sovereign, self._before, self._gone = sovereign, before, gone
        # The real IDs of resources that claims made, where a later revision states them.
        self.known_ids: dict[Identity, str] = {}
        # The versions that lead up to a claim, where it has more than it asks for. None if unknown.
        self.pasts: dict[Identity, list[StoredClaim] | None] = {}
        # How a Composition fails on what exists.
        self.stalls: dict[Identity, CompositionError] = {}

    def published(self, identity: Identity) -> Json | None:
        """Return a claim or a composite as others find it, or None if there is none."""
        if outcome := self._find(identity):
            return outcome.claim.obj | {"status": outcome.status}
        if identity not in self.claims:
            return None
        # It is still being simulated, in a cycle of references, so its status is that of the base.
        earlier = self._before.published(identity) if self._before else None
        return self.claims[identity].obj | {"status": earlier["status"] if earlier else {}}

    def _referent(self, identity: Identity, wanted: Requirement) -> Json | None:
        outcome = self._find(identity)
        is_partial = outcome and not outcome.complete
        return super()._referent(identity, wanted) if is_partial else self.published(identity)

    def _is_missing(self, identity: Identity) -> bool:
        is_claim = self.blueprint.api_of({"apiVersion": identity.group, "kind": identity.kind})
        return self.published(identity) is None if is_claim else identity in self._gone

    def _values_of(self, claim: Claim) -> Json:
        return claim.values if isinstance(claim, StoredClaim) else self.values

    def _first_id(self, claim: Claim) -> str:
        return claim.external_name or self.known_ids.get(claim.identity) or super()._first_id(claim)

    def _simulate(self, claim: Claim) -> Outcome:
        assert isinstance(claim, StoredClaim)
        if not (self._before and claim.previous):
            earlier = None
            for version in self.pasts.get(claim.identity) or ():
                with contextlib.suppress(CompositionError):  # it stalled on the cluster too
                    earlier = self.settle(version, earlier)
            return self.settle(claim, earlier)
        prior = self._before.outcome(claim.identity)
        if claim.refusals or (
            claim.has_same_logic
            and claim.obj == claim.previous.obj
            and (self._sovereign.has_same_apis or not prior.children)
            and not self._selects_claims(prior)
            and self._gone.isdisjoint(prior.referents)
            and all(self.published(it) == self._before.published(it) for it in prior.referents)
        ):
            return prior
        try:
            return self.settle(claim, prior)
        except CompositionError as error:
            self.stalls[claim.identity] = error
            if isinstance(error, ChildRefusedError):
                return prior
        # It fails on what exists. A run on an empty cluster shows what it would compose.
        fresh = self.settle(claim)
        dropped = {key: it for key, it in prior.resources.items() if key not in fresh.resources}
        return dataclasses.replace(fresh, dropped=dropped, dropped_children=prior.children)

    def _selects_claims(self, outcome: Outcome) -> bool:
        wanted = (each for it in outcome.tree() for each in it.rendered.requirements)
        return any(each.name is None and self.blueprint.api_of(each.stub) for each in wanted)

    def _settle(self, claim: Claim, prior: Outcome | None, *rest: Any) -> Outcome:
        outcome = super()._settle(claim, prior, *rest)
        if self._before or outcome.rendered.reason != Reason.NOTHING_TO_OBSERVE:
            return outcome
        # A claim at Observe without an ID has made its resource, and was lowered since.
        higher = claim.obj | {"spec": claim.obj["spec"] | {"management": Level.MANAGE.value}}
        made = super()._settle(Claim(claim.document, claim.api, higher), None, *rest)
        return super()._settle(claim, made, *rest)
