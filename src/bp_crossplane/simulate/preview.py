"""What `bp render` shows: each claim's composite and composed resources."""

import base64
from collections.abc import Iterator, Mapping
from functools import cached_property

from bp_crossplane.blueprint import Blueprint, Claim
from bp_crossplane.manifests import Document, FindingsError, Identity, Json, dump_all
from bp_crossplane.simulate.composites import (
    CLAIM_NAME_LABEL,
    CLAIM_NAMESPACE_LABEL,
    COMPOSITE_LABEL,
    composite_for,
)
from bp_crossplane.simulate.engine import RESOURCE_KEY, CompositionError, reconcile
from bp_crossplane.simulate.observed import as_stored, check_observed
from bp_crossplane.simulate.outcome import Outcome, Step
from bp_crossplane.simulate.runner import Requirement
from bp_crossplane.simulate.simulator import NEVER_STABLE, Simulator

PLACEHOLDERS = "compose.openova.io/placeholders"
_STRAY = (
    "this resource fits more than one claim; keep the labels that `bp render` gives it, or the "
    "labels and owner references that it has in the cluster"
)


class Preview(Simulator):
    """Renders claims together, so that one can refer to another.

    `observed` is what the cluster has. None means that it is not known, and placeholders stand in.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        claims: Mapping[Identity, Claim],
        observed: list[Document] | None = None,
        settled: bool = False,
    ) -> None:
        super().__init__(blueprint, claims, shortcut=False)
        self.observed, self.settled = observed, settled

    def stream(self) -> str:
        """Return the YAML stream."""
        check_observed(self.observed or [])
        strays = [
            document.finding((), "observed", _STRAY)
            for document, owners in self._owned
            if _is_composed(document.data) and len(owners) > 1
        ]
        if strays:
            raise FindingsError(strays)
        return dump_all(obj for each in self.claims for obj in self._objects(self.outcome(each)))

    def gaps(self) -> Iterator[str]:
        """Say of each claim that may compose more than is shown why that is."""
        for identity in self.claims:
            outcome = self.outcome(identity)
            if outcome.all_gaps and (self.settled or not outcome.was_run):
                yield f"{identity} is not fully simulated: {', and '.join(outcome.all_gaps)}."

    @property
    def ignores_all_resources(self) -> bool:
        """Whether managed resources are observed, but none as part of one of the claims."""
        objects = [document.data for document in self.observed or []]
        return any("atProvider" in (obj.get("status") or {}) for obj in objects) and not any(
            _is_composed(document.data) and owners for document, owners in self._owned
        )

    @cached_property
    def _composites(self) -> dict[Identity, Json]:
        return {key: composite_for(claim.api, claim.obj) for key, claim in self.claims.items()}

    @cached_property
    def _owned(self) -> list[tuple[Document, list[Claim]]]:
        """Each observed composite or composed resource, with the claims that it can belong to."""
        kinds = [claim.api.composite_kind for claim in self.claims.values()]
        return [
            (document, self._owners(document.data))
            for document in self.observed or []
            if _is_composed(document.data) or document.data.get("kind") in kinds
        ]

    def _objects(self, outcome: Outcome) -> Iterator[Json]:
        rendered = outcome.rendered if self.settled else outcome.steps[0].rendered
        composite = rendered.composite
        named = [each.identity for each in rendered.requirements if each.name]
        # All that is referred to has placeholders, but for an adopted claim, whose ID is known.
        made_up = [
            each for each in named if not getattr(self.claims.get(each), "external_name", "")
        ]
        made_up = [outcome.claim.identity, *made_up] if self.settled else made_up
        if made_up and self.observed is None:
            metadata, mark = composite["metadata"], {PLACEHOLDERS: ", ".join(map(str, made_up))}
            annotations = metadata.get("annotations", {}) | mark
            composite = composite | {"metadata": metadata | {"annotations": annotations}}
        yield composite
        for key, resource in rendered.resources.items():
            child = outcome.children.get(key) if self.settled else None
            yield from self._objects(child) if child else [resource]

    def _simulate(self, claim: Claim) -> Outcome:
        if self.observed is None:
            outcome = self.settle(claim)
            if self.settled and not outcome.is_stable:
                raise CompositionError(NEVER_STABLE)
            return outcome
        composite, resources = self._composites[claim.identity], {}
        for document, owners in self._owned:
            obj = document.data
            if _is_composed(obj) and owners == [claim]:
                resources[obj["metadata"]["annotations"][RESOURCE_KEY]] = obj
            elif obj.get("kind") == claim.api.composite_kind and claim in owners:
                composite = composite | {"status": obj.get("status", {})}
        details = {key: self._connection_details(obj) for key, obj in resources.items()}
        rendered = reconcile(claim.api, composite, self.values, self._observe, resources, details)
        return Outcome(claim, [Step(rendered, resources)])

    def _owners(self, obj: Json) -> list[Claim]:
        """Find the claims that an observed object can belong to, by the best sign that it has."""
        labels = obj["metadata"].get("labels") or {}
        claims = list(self.claims.values())
        if exact := [
            self.claims[identity]
            for identity, composite in self._composites.items()
            if composite["metadata"]["name"] == labels.get(COMPOSITE_LABEL)
        ]:
            return exact
        if CLAIM_NAME_LABEL in labels:
            named = (labels.get(CLAIM_NAMESPACE_LABEL, "default"), labels[CLAIM_NAME_LABEL])
            claims = [
                claim
                for claim in claims
                if (claim.identity.namespace, claim.identity.name) == named
            ]
        elif COMPOSITE_LABEL in labels and len(claims) > 1:
            return []
        kinds = {owner.get("kind") for owner in obj["metadata"].get("ownerReferences") or []}
        return [claim for claim in claims if not kinds or claim.api.composite_kind in kinds]

    def _observe(self, wanted: Requirement) -> list[Json]:
        """Find an observed object, or else a claim of the file with the status that it renders."""
        found = [as_stored(each.data) for each in self.observed or [] if wanted.selects(each.data)]
        outcome = (
            None if found or wanted.identity not in self.claims else self._find(wanted.identity)
        )
        return [outcome.claim.obj | {"status": outcome.status}] if outcome else found

    def _connection_details(self, resource: Json) -> dict[str, bytes]:
        ref = (resource.get("spec") or {}).get("writeConnectionSecretToRef") or {}
        wanted = Requirement("v1", "Secret", ref.get("name", ""), ref.get("namespace"))
        return {
            key: base64.b64decode(value)
            for secret in self._observe(wanted)
            for key, value in (secret.get("data") or {}).items()
        }


def _is_composed(obj: Json) -> bool:
    return RESOURCE_KEY in (obj["metadata"].get("annotations") or {})
