"""Decides what becomes of each instance of a state, and proves each claim on the way."""

import dataclasses
from collections.abc import Callable
from typing import Literal, NamedTuple

from bp_crossplane.adopt.attributes import AttributeFault
from bp_crossplane.adopt.claims import claim_for, claim_name, extended, recorded_parts
from bp_crossplane.adopt.existing import AdoptedClaim, ExistingClaims
from bp_crossplane.adopt.inventory import Inventory, Resource
from bp_crossplane.adopt.proof import Case, Proof, Prover
from bp_crossplane.adopt.read_back import StateProvider
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.sources import Source
from bp_crossplane.adopt.state import Instance
from bp_crossplane.manifests import Json, name_of

Verdict = Literal["adopted", "claimed", "left", "refused"]


class Entry(NamedTuple):
    """`adopted` now or `claimed` before, with the claim; else `left` or `refused`, with why."""

    verdict: Verdict
    detail: str

    @property
    def is_handed_over(self) -> bool:
        return self.verdict in ("adopted", "claimed")


class AdoptionDecisions:
    """An entry for every instance, and the claims to add or to extend."""

    def __init__(
        self,
        registry: Registry,
        source: Source,
        existing: ExistingClaims,
        config_of: Callable[[Resource], str],
    ) -> None:
        self._source = source
        self._registry, self._adopted, self._config_of = registry, existing.adopted, config_of
        self._prover = Prover(registry, existing.documents)
        self._taken_names = {name_of(document.data) for document in existing.documents}
        self.entries: dict[Instance, Entry] = {}
        self.added: list[tuple[Resource, Json]] = []
        self.extensions: list[tuple[AdoptedClaim, Json]] = []
        self.warnings: list[str] = []
        self.rendered = 0

    def decide(self, inventory: Inventory, progress: Callable[[str], None]) -> None:
        self.entries |= {each: Entry("left", why) for each, why in inventory.left.items()}
        self.entries |= {each: Entry("refused", why) for each, why in inventory.refused.items()}
        for ref, controller in inventory.controllers.items():
            if existing := self._adopted.get(ref):
                fix = "set the claim to Observe, then delete it"
                self._warn(existing, f"stands for what {controller} manages; {fix}")
        cases: dict[Resource, Case] = {}
        for resource in inventory.resources.values():
            try:
                cases[resource] = self._case(resource)
            except AttributeFault as fault:
                self._refuse(resource, str(fault))
        proofs = self._prover.prove_all(list(cases.values()), progress)
        self.rendered = sum(bool(proof.listed) for proof in proofs)
        for (resource, case), proof in zip(cases.items(), proofs, strict=True):
            if existing := self._adopted.get(resource.ref):
                self._keep(resource, existing, case, proof)
            elif proof.problems:
                self._refuse(resource, f"its claim {proof}")
            elif not resource.parts.keys() <= proof.listed:
                self._refuse(resource, "it has more parts of one kind than a claim can list")
            else:
                self._add(resource, case.claim)

    def _case(self, resource: Resource) -> Case:
        if resource.fault:
            raise AttributeFault(resource.fault)
        if existing := self._adopted.get(resource.ref):
            claim = existing.document.data
        else:
            name = claim_name(resource, self._taken_names)
            claim = claim_for(resource, name, self._config_of(resource), self._source.lineage)
            self._taken_names.add(name)
        return Case(resource.kind, claim, StateProvider(self._registry, resource))

    def _enter(self, instances: list[Instance], verdict: Verdict, detail: str) -> None:
        """A part may have several parents, and stays with OpenTofu if any of them does."""
        for instance in instances:
            if instance not in self.entries or self.entries[instance].is_handed_over:
                self.entries[instance] = Entry(verdict, detail)

    def _add(self, resource: Resource, claim: Json) -> None:
        self.added.append((resource, claim))
        title = f"{claim['kind']} {name_of(claim)}"
        self._enter(resource.instances, "adopted", title)
        for part in resource.parts.values():
            self._enter(part.instances, "adopted", f"part of {title}")

    def _refuse(self, resource: Resource, reason: str) -> None:
        self._enter(resource.instances, "refused", reason)
        parent = f"its {resource.kind.adopter.noun} {resource.instances[0]} is refused"
        for part in resource.parts.values():
            self._enter(part.instances, "left", parent)

    def _keep(self, resource: Resource, existing: AdoptedClaim, case: Case, proof: Proof) -> None:
        """Leave an existing claim as its author has it, but for parts that are new."""
        self._enter(resource.instances, "claimed", str(existing))
        final = proof
        if existing.level.may_update and self._source.is_state:
            self._warn(
                existing, f"is at {existing.level}, so it has two owners; make OpenTofu forget it"
            )
        elif proof.listed and not existing.level.may_update:
            final = self._extend(resource, existing, case, proof)
        if final.problems:
            facts = "this state" if self._source.is_state else "what exists"
            self._warn(existing, f"is kept as it is, but against {facts} it {final}")
        for key, part in resource.parts.items():
            if key in final.listed:
                verdict: Verdict = "claimed" if key in proof.listed else "adopted"
                self._enter(part.instances, verdict, f"part of {existing}")
            else:
                reason = f"{existing} does not list it; add it there to hand it over"
                self._enter(part.instances, "left", reason)

    def _extend(self, resource: Resource, existing: AdoptedClaim, case: Case, old: Proof) -> Proof:
        """Add the new parts, unless that asks for a change, and return the proof that holds."""
        known = old.listed | set(recorded_parts(case.claim))
        parts = {key: part for key, part in resource.parts.items() if key not in known}
        if not parts:
            return old
        try:
            claim = extended(resource.kind.adopter, case.claim, list(parts.values()))
        except AttributeFault:
            return old
        new = self._prover.prove(dataclasses.replace(case, claim=claim))
        if not (set(new.problems) <= set(old.problems) and parts.keys() <= new.listed):
            return old
        self.extensions.append((existing, claim))
        return new

    def _warn(self, claim: AdoptedClaim, message: str) -> None:
        finding = claim.document.finding((), "adopt", f"{claim} {message}", "warning")
        self.warnings.append(str(finding))
