"""One operator's objects to claims, each proven to stand for the same cloud facts."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from bp_crossplane.adopt.existing import admit
from bp_crossplane.adopt.proof import at_level
from bp_crossplane.blueprint import EXTERNAL_NAME, Blueprint, Claim, Family, Report
from bp_crossplane.fleet import CLAIMS_NAMESPACE
from bp_crossplane.manifests import Document, Identity, Json, Level, field, some, text_at
from bp_crossplane.parity import (
    Reading,
    Resource,
    UnsupportedError,
    cloud_of,
    differences,
    resources_of,
    translation_of,
)
from bp_crossplane.parity.facts import Key
from bp_crossplane.simulate import CompositionError, Simulator, policies_of

_NO_SUBSTITUTION = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}


@dataclasses.dataclass(eq=False)
class Candidate:
    """The claim for one resource, and the resources that it would hold with it."""

    resource: Resource
    keys: set[Key]
    document: Document | None = None
    is_new: bool = True
    problems: list[str] = dataclasses.field(default_factory=list)
    # What changes once it is raised, and is too slight for a refusal.
    notes: list[str] = dataclasses.field(default_factory=list)
    referents: list[Identity] = dataclasses.field(default_factory=list)

    @property
    def identity(self) -> Identity | None:
        if self.document is None:
            return None
        identity = Identity.of(self.document.data)
        return identity._replace(namespace=identity.namespace or CLAIMS_NAMESPACE)


class NativeClaims:
    """`existing` are the sovereign's claims. One that adopts a resource is proven as it is."""

    def __init__(
        self,
        blueprint: Blueprint,
        family: Family,
        values: Json,
        readings: Sequence[Reading],
        existing: Sequence[Document],
    ) -> None:
        self._blueprint, self._family, self._existing = blueprint, family, list(existing)
        self._translation, self._cloud = translation_of(family), cloud_of(readings)
        self._readings = readings
        self.candidates = [
            self._draft(key, resource)
            for kind in self._translation.claims
            for key, resource in self._cloud.resources.items()
            if resource.kind == kind
        ]
        new = [it.document for it in self.candidates if it.document and it.is_new]
        claims = admit(blueprint, [*existing, *new], Report())
        self._simulator = Simulator(blueprint, claims, values)
        holders: dict[Key, Candidate] = {}
        for candidate in self.candidates:
            self._prove(candidate, holders)
        self._refuse_dependents()

    def holders(self, reading: Reading) -> list[Candidate]:
        """Return the candidates that hold an object's resources, the proven ones first."""
        found = (it for it in self.candidates if not it.keys.isdisjoint(reading.facts))
        return sorted(found, key=lambda each: bool(each.problems))

    def _draft(self, key: Key, resource: Resource) -> Candidate:
        try:
            kind, parameters = self._translation.claims[resource.kind](resource, self._cloud)
        except UnsupportedError as error:
            return Candidate(resource, {key}, problems=[str(error)])
        except Exception as error:
            raise self._family.modules.fault(error) or error from None
        apis = (api for api in self._blueprint.apis if api.claim_kind == kind)
        if (api := next(apis, None)) is None:
            raise self._family.fault((), f"native.py names the claim kind {kind}; add that API")
        version = next(it["name"] for it in api.xrd.data["spec"]["versions"] if it["referenceable"])
        annotations = {EXTERNAL_NAME: resource.name}
        metadata = {"name": self._cloud.claim_name(resource), "namespace": CLAIMS_NAMESPACE}
        claim = {
            "apiVersion": f"{api.group}/{version}",
            "kind": kind,
            "metadata": metadata
            | {"annotations": annotations | (_NO_SUBSTITUTION if "$" in repr(parameters) else {})},
            "spec": {"management": "Observe", "parameters": {"name": resource.name} | parameters},
        }
        candidate = Candidate(resource, {key}, Document("", claim))
        own = [each for each in self._existing if each.data["kind"] == kind]
        namesakes = [it for it in own if text_at(it.data, "metadata", "name") == metadata["name"]]
        # Where resources in two places share a name, only the claim's own name tells them apart.
        is_unique = [it.name for it in self._cloud.all(resource.kind)].count(resource.name) == 1
        for each in own if is_unique else namesakes:
            if field(each.data, "metadata", "annotations", EXTERNAL_NAME) == resource.name:
                return dataclasses.replace(candidate, document=each, is_new=False)
        if namesakes:
            candidate.problems.append(f"another {kind} is named {metadata['name']}; rename that")
        return candidate

    def _prove(self, candidate: Candidate, holders: dict[Key, Candidate]) -> None:
        if candidate.problems or candidate.document is None:
            return
        report = Report()
        admitted = admit(self._blueprint, [candidate.document], report)
        problems = candidate.problems
        problems += (f"its claim would be refused: {each.message}" for each in report.errors)
        try:
            for claim in admitted.values():
                problems += dict.fromkeys(self._simulate(candidate, claim))
        except CompositionError as error:
            problems.append(f"its claim cannot be composed: {error}")
        for reading in self._readings:
            if reading.problem and not candidate.keys.isdisjoint(reading.facts):
                problems.append(f"in {Identity.of(reading.document.data)}, {reading.problem}")
        if shared := [str(self._cloud.resources[it]) for it in sorted(candidate.keys & {*holders})]:
            problems.append(f"its claim would hold {some(shared)}, which another claim holds")
        if not problems:
            holders |= dict.fromkeys(candidate.keys, candidate)

    def _simulate(self, candidate: Candidate, claim: Claim) -> Iterator[str]:
        """Take a claim through every level. What it asks for at each must be what exists."""
        native, outcome = self._cloud.resources, None
        for level in Level:
            raised = dataclasses.replace(claim, obj=at_level(claim.obj, level))
            outcome = self._simulator.settle(raised, outcome)
            composed = resources_of(outcome, self._translation)
            candidate.keys |= composed.keys() & native.keys()
            candidate.referents = outcome.referents
            found = list(differences(native, composed))
            candidate.notes = [each.clause for each in found if each.adds_a_tag]
            yield from (f"its claim would {each.clause}" for each in found if not each.adds_a_tag)
            if level is Level.OBSERVE and _writes(*(it.rendered.resources for it in outcome.steps)):
                yield "its claim would write at Observe"
            if not outcome.rendered.ready:
                reason = outcome.rendered.condition().get("message", "").rstrip(".")
                yield f"its claim would not be Ready: {reason}"
            yield from (f"its claim cannot be simulated: {gap}" for gap in outcome.all_gaps[:1])

    def _refuse_dependents(self) -> None:
        refused = [each for each in self.candidates if each.problems]
        for cause in refused:
            for each in self.candidates:
                if cause.is_new and cause.identity in each.referents and not each.problems:
                    each.problems.append(f"its claim needs {cause.resource}, which is refused")
                    refused.append(each)


def _writes(*steps: Mapping[str, Json]) -> bool:
    managed = (it for step in steps for it in step.values() if "forProvider" in it.get("spec", {}))
    return any(policies_of(each) != {"Observe"} for each in managed)
