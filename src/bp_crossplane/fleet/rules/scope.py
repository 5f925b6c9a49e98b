"""What a rule gets to look at."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator

from bp_crossplane.blueprint import Admitted, Blueprint, Claim
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.fleet.sovereign import Fleet, Sovereign
from bp_crossplane.manifests import Document, Finding, Identity, Json, is_a
from bp_crossplane.simulate import Outcome


@dataclasses.dataclass(frozen=True)
class ClaimScope:
    """Objects that go to one cluster: the claims among them admitted, and composed."""

    blueprint: Blueprint
    documents: list[Document]
    admitted: Admitted
    composed: dict[Identity, Outcome]
    # The chart's values with their defaults. None where they are unknown or faulty.
    values: Json | None

    @functools.cached_property
    def outcomes(self) -> list[Outcome]:
        """What each claim comes to, and each composite that is composed below one."""
        return [each for outcome in self.composed.values() for each in outcome.tree()]

    def claims(self, *kinds: str) -> Iterator[Claim]:
        """The claims of these kinds, and their bare or composed composites; by default all."""
        children = (it.claim for each in self.outcomes for it in each.children.values())
        for claim in (*self.admitted.claims.values(), *children):
            if not kinds or claim.api.claim_kind in kinds or claim.api.composite_kind in kinds:
                yield claim


@dataclasses.dataclass(frozen=True)
class Scope(ClaimScope):
    """One sovereign of a fleet."""

    fleet: Fleet
    sovereign: Sovereign
    # The claims and composites of XRDs that are committed as plain YAML.
    plain_claims: list[Document]

    @property
    def is_fully_loaded(self) -> bool:
        """Whether all could be loaded, so that what is not here does not exist."""
        return not self.sovereign.findings

    @property
    def flux_instances(self) -> list[Document]:
        objects = self.sovereign.objects
        return [each for each in objects if is_a(each.data, OPERATOR_GROUP, "FluxInstance")]


SovereignRule = Callable[[Scope], Iterable[Finding]]
