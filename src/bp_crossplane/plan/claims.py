"""What happens to the claims of one sovereign."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Document, Identity, Json, Level, field, leaves, name_of, some
from bp_crossplane.plan.cluster import Cluster
from bp_crossplane.plan.composed import Resources
from bp_crossplane.plan.composite import Composite, edits_of
from bp_crossplane.plan.fields import Redactor, differences
from bp_crossplane.plan.held_removals import is_held_up, lifts_protection, protected_versions
from bp_crossplane.plan.history import is_held
from bp_crossplane.plan.model import (
    IF_MEANT,
    OR_IF_MEANT,
    Change,
    Described,
    FieldChange,
    Hazard,
    HazardType,
    place_of,
)
from bp_crossplane.plan.objects import holds
from bp_crossplane.plan.outages import with_outages
from bp_crossplane.plan.pending import with_edits_made_at_observe
from bp_crossplane.plan.revisions import SovereignAtRevision
from bp_crossplane.plan.stored import StoredClaim
from bp_crossplane.simulate import ChildRefusedError, Outcome, Placeholders, is_placeholder_id

_ALL_OR_NOTHING = "Flux applies none of this sovereign's claims while one is refused."
_HELD = "The claim is skipped, paused or suspended, so this does not reach it until that is lifted."
_IF_UNKNOWN = (
    "Where a kind table lacks what the provider reports, add it. Otherwise check the change by "
    "other means, then pass --allow unknown."
)


class Claims:
    """Compares the claims that a sovereign's cluster has with those that it will have."""

    def __init__(
        self, base: SovereignAtRevision | None, head: SovereignAtRevision, redactor: Redactor
    ) -> None:
        self.old, self.new = old, new = base.claims if base else {}, head.claims
        gone = frozenset(base.own_objects.keys() - head.own_objects.keys() if base else ())
        self._head, self._redactor, self._gone = head, redactor, gone
        self._base, self._delivery = base, head.delivery
        # Why the cluster deletes a claim that Git still has, or that Flux would not prune.
        self._doomed = {key: why for key, it in old.items() if (why := self._deletion_of(it))}
        self._removed = [key for key in old if key not in new or key in self._doomed]
        # A new claim may be a removed one under another name or namespace.
        heirs = {sign: key for key in reversed(new) if key not in old for sign in _signs(new[key])}
        self._successors = {
            key: heirs[sign] for key in self._removed for sign in _signs(old[key]) if sign in heirs
        }
        # A claim that Flux does not prune lives on, and others still find it.
        spared = {
            identity: old[identity].continued(old[identity].document)
            for identity in self._removed
            if identity not in self._doomed and self._is_spared(old[identity])
        }
        self._placeholders = Placeholders(distinct_addresses=True)
        self.before = Cluster(base or head, old, self._placeholders)
        self.after = Cluster(head, {**new, **spared}, self._placeholders, self.before, gone)
        for identity, claim in old.items():
            heir = new.get(self._successors.get(identity, identity))
            if heir and heir.external_name and not claim.external_name:
                self.before.known_ids[identity] = heir.external_name
        self.before.known_ids |= _ids_passed_down(head, old)
        if delivery := self._delivery:
            for key in (key for key, claim in new.items() if lifts_protection(claim)):
                live = delivery.live(new[key].document.data)
                versions = protected_versions(old[key], live, delivery.history) if live else None
                self.before.pasts[key] = versions

    def changes(self) -> list[Change]:
        unlisted = self._head.unlisted_claims() if self._removed else {}
        found = [c for each in self._removed for c in self._removal(each, unlisted.get(each))]
        destroyed = [change for change in found if change.action == "destroyed"]
        is_idle = self._head.has_same_apis and all(it.is_unchanged for it in self.new.values())
        # Any claim may read the one that changes.
        held = [change for claim in self.new.values() for change in self._held_back(claim)]
        if is_idle and not (self._removed or self._gone):
            return held
        found += held
        for claim in self.new.values():
            found += self._staying(claim, destroyed)
        before = {each: self._existing(each)[0] for each in self.old}
        after = {each: self.after.outcome(each) for each in self.after.claims}
        return list(self._explained(with_outages(found, self._head.blueprint, before, after)))

    def abandoned(self, note: str) -> list[Change]:
        """List what happens once nothing runs the claims. Flux first prunes those that left Git."""
        found: list[Change] = []
        for identity in self.old:
            if identity in self.new:
                found += self._resources(identity, self.before).kept(note)
            else:
                found += self._removal(identity, None)
        return list(self._explained(found))

    def _resources(self, identity: Identity, cluster: Cluster) -> Resources:
        is_guarded = all(
            it and field(it.values, "guard", "enabled") for it in (self._base, self._head)
        )
        outcome = cluster.outcome(identity)
        return Resources(str(identity), outcome, cluster.blueprint, self._redactor, is_guarded)

    def _is_spared(self, claim: StoredClaim) -> bool:
        is_whole_gone = self._base is self._head
        return bool(
            self._delivery and not is_whole_gone and self._delivery.is_spared(claim.document.data)
        )

    def _deletion_of(self, claim: StoredClaim) -> str | None:
        delivery, obj = self._delivery, claim.document.data
        if delivery is None or self._base is self._head:
            return None
        if holder := next((each for each in self._pruned_namespaces if holds(each, obj)), None):
            return f"it goes with Namespace {name_of(holder)}, which Flux prunes"
        if delivery.is_dropped_on_the_way(obj):
            return (
                "it moves to another applier, and the first may prune it before the second has it"
            )
        new, found = self.new.get(claim.identity), self._head.delivered(obj)
        is_forced = new and found and found.is_forced
        if (
            is_forced
            and new
            and (refused := [it for it in new.refusals if it.rule != "external-name"])
        ):
            problem = refused[0].message.partition("; ")[0]
            return f"Flux forces a refused edit ({problem}) by deleting the claim"
        return None

    @cached_property
    def _pruned_namespaces(self) -> list[Json]:
        delivery = self._delivery
        return [
            each.document.data
            for key, each in (delivery.before.delivered.items() if delivery else ())
            if delivery and key.kind == "Namespace" and not delivery.is_spared(each.document.data)
            if not delivery.now(each.document.data)
            or delivery.is_dropped_on_the_way(each.document.data)
        ]

    def _held_back(self, claim: StoredClaim) -> Iterator[Change]:
        """Show an edit that does not reach the cluster, since the claim is skipped or paused."""
        new = self._head.delivered(claim.document.data)
        old = self._base.delivered(claim.document.data) if self._base else None
        if old and new and is_held(new):
            fields = self._redactor.show(differences(old.document.data, new.document.data))
            if fields:
                yield Change(
                    "no-effect", claim.identity.kind, "", str(claim), None, fields, (_HELD,)
                )

    def _existing(self, identity: Identity) -> tuple[Outcome, tuple[Hazard, ...]]:
        """Return what the cloud has of one of the base's claims, and any doubt about that."""
        prior, claim = self.before.outcome(identity), self.old[identity]
        delivery = self._delivery
        live = delivery.live(claim.document.data) if delivery else None
        why = None
        if delivery and self._base and self._base.delivered(claim.document.data) and not live:
            why = "the claim is held back, and Git's history does not show what last reached it"
        elif self.before.pasts.get(identity, ()) is None:
            why = "Git's history does not show which removals the protection has held back"
        elif delivery and live and prior.level == Level.OBSERVE and identity in self.new:
            level = self.after.outcome(identity).level
            if level and level.may_update:
                written = with_edits_made_at_observe(self.before, claim, live, delivery.history)
                why = None if written else "Git's history does not show what was edited at Observe"
                prior = written or prior
        step = (
            "Plan in a clone with more history, or check by other means and pass --allow unknown."
        )
        return prior, (Hazard(HazardType.UNKNOWN, why, (step,)),) if why else ()

    def _removal(self, identity: Identity, unlisted: Document | None) -> Iterator[Change]:
        resources, document = self._resources(identity, self.before), self.old[identity].document
        if identity in self.after.claims and identity not in self._doomed:
            yield from resources.kept("Flux does not prune the claim, so it lives on outside Git.")
            return
        level, successor = resources.outcome.level, self._successors.get(identity)
        why, last = "the claim is removed", "Remove the claim."
        if identity in self._doomed:
            why, successor, unlisted = self._doomed[identity], None, None
        elif successor:
            is_renamed = successor.namespace == identity.namespace
            how = "renamed" if is_renamed else "moved to another namespace"
            why = f"the claim is {how}, which deletes it and adds {successor}"
            last = f"Replace the claim, and give the new one the ID as {EXTERNAL_NAME}."
        elif unlisted:
            why = f"no kustomization lists {unlisted.file} any more, so Flux deletes the claim"
        heir = self.new[successor].document if successor else unlisted
        steps: tuple[str, ...] = (f"Keep the claim as it was. {IF_MEANT}",)
        if level:
            why += f"; it is at {level} in the base"
            if heir and Level.of(heir.data) not in (None, Level.OWN):
                why += ", and a lower management in the same commit never reaches it"
            first = "Keep the claim, lower its management to Observe, merge, and let it be applied."
            steps = (first, f"{last} {OR_IF_MEANT}")
        changes = list(resources.deleted(Hazard(HazardType.DESTROY, why, steps)))
        if unknown := _unknown(resources.outcome, None) or self._existing(identity)[1]:
            changes.insert(0, Change("removed", identity.kind, "", str(identity), hazards=unknown))
        yield from _placed(changes, document)

    def _staying(self, claim: StoredClaim, destroyed: list[Change]) -> Iterator[Change]:
        identity, notes = claim.identity, self._losses(claim.identity, destroyed)
        if claim.refusals:
            yield from () if identity in self._doomed else [self._refusal(claim, notes)]
            return
        prior = self.before.outcome(identity) if claim.previous else None
        resources = self._resources(identity, self.after)
        stall = self._stall(identity)
        if resources.outcome is not prior or stall:
            # A claim whose removals are held back is not Ready, but its past shows what it has.
            is_replayed = prior and self.before.pasts.get(identity) and is_held_up(prior)
            doubted = None if is_replayed else prior
            hazards = (stall or _unknown(doubted, resources.outcome)) + self._twins(claim)
            if prior:
                prior, doubts = self._existing(identity)
                hazards += doubts + _rebinding(prior.claim.obj, claim.obj)
            if (found := self._head.delivered(claim.document.data)) and found.unknown_variables:
                why = f"Git does not show the value of {some(found.unknown_variables)}"
                hazards += (Hazard.unknown(why),)
            is_same = claim.has_same_logic and (
                self._head.has_same_apis or not (prior and prior.children)
            )
            composite = Composite(resources, prior, self._placeholders, is_same, notes, hazards)
            yield from _placed(composite.changes(), claim.document)
        elif notes:
            yield Change("affected", identity.kind, claim=str(identity), notes=notes)

    def _refusal(self, claim: StoredClaim, notes: tuple[str, ...]) -> Change:
        assert claim.previous
        hazards = []
        for violation in claim.refusals:
            # An XRD's rule has one message, so only its punctuation sets the fix apart.
            problem, _, fix = violation.message.rpartition("; ")
            clauses = (problem, fix) if problem else (fix, "undo the change")
            hazards.append(Hazard.of(HazardType.REFUSED, *clauses))
        is_by_server = any(each.rule != "external-name" for each in claim.refusals)
        return Change(
            "refused",
            claim.identity.kind,
            claim=str(claim),
            fields=self._redactor.show(edits_of(claim.previous.obj, claim.obj, claim.api.schema)),
            notes=(*notes, _ALL_OR_NOTHING) if is_by_server else notes,
            hazards=tuple(hazards),
            source=place_of(claim.document, claim.refusals[0].path),
        )

    def _stall(self, identity: Identity) -> tuple[Hazard, ...]:
        error = self.after.stalls.get(identity)
        if error is None:
            return ()
        if isinstance(error, ChildRefusedError):
            return (Hazard(HazardType.REFUSED, str(error), ("Undo the change.",)),)
        why = (
            "the new Composition fails on the resources that exist, so the claim stalls before "
            f"anything else happens to them: {str(error).rstrip('.')}"
        )
        return (
            Hazard(HazardType.REFUSED, why, ("Have the function compose the keys that it did.",)),
        )

    def _twins(self, claim: StoredClaim) -> tuple[Hazard, ...]:
        """Report a renamed claim that leaves its resource behind and creates a second one."""
        hazards = []
        for was, successor in self._successors.items():
            if successor != claim.identity or claim.external_name:
                continue
            if all(each.action == "let-go" for each in self._removal(was, None)):
                why = f"the resource of {was} stays with no claim, and this one creates a second"
                step = f"To take the first over, give its ID as {EXTERNAL_NAME}."
                hazards.append(Hazard(HazardType.OUTAGE, why, (step,)))
        return tuple(hazards)

    def _losses(self, identity: Identity, destroyed: list[Change]) -> tuple[str, ...]:
        """Say that a claim still names something that is destroyed, by reference or by ID."""
        if not destroyed:
            return ()
        outcome = self.after.outcome(identity)
        named = set(map(str, outcome.referents))
        stated = {str(value) for _, value in leaves(outcome.claim.obj["spec"])}
        lost = {each.claim: None for each in destroyed if each.claim in named or each.id in stated}
        return tuple(f"It still uses {each}, which is destroyed." for each in lost)

    def _explained(self, value: Any) -> Any:
        """Put words in the place of every placeholder, at any depth."""
        if type(value) is str or (type(value) is int and is_placeholder_id(value)):
            words = self._placeholders.explain(str(value))
            return Described(words) if self._placeholders.is_one(str(value)) else words
        if isinstance(value, list | tuple):
            return type(value)(map(self._explained, value))
        if isinstance(value, dict):
            return {name: self._explained(item) for name, item in value.items()}
        if isinstance(value, Change | FieldChange | Hazard):
            return type(value)(**self._explained(vars(value)))
        return value


def _ids_passed_down(
    head: SovereignAtRevision, old: Mapping[Identity, StoredClaim]
) -> dict[Identity, str]:
    """Find the IDs that edited claims give to the composites below them, as a pool does."""
    blueprint, ids = head.blueprint, dict[Identity, str]()
    empty = Cluster(head, head.claims, Placeholders())
    for identity, claim in head.claims.items():
        is_edited = identity in old and old[identity].obj != claim.obj
        has_own_id = blueprint.id_field(claim.api)
        if is_edited and not has_own_id and blueprint.family_of(claim.api).module("recovery"):
            with contextlib.suppress(InputError):  # the plan itself reports it
                below = (each.claim for each in empty.outcome(identity).tree())
                ids |= {each.identity: each.external_name for each in below if each.external_name}
    return ids


def _signs(claim: StoredClaim) -> list[tuple[str, ...]]:
    """Return the values by which a renamed claim is recognised. The surest comes last."""
    spec = json.dumps(claim.document.data.get("spec"), sort_keys=True, default=str)
    signs = {"spec": spec, "name": claim.cloud_name, "ID": claim.external_name}
    return [(claim.identity.kind, name, value) for name, value in signs.items() if value]


def _unknown(base: Outcome | None, head: Outcome | None) -> tuple[Hazard, ...]:
    """Say why a cluster may do more to a claim than the plan shows, if it may."""
    why = ""
    if head and head.all_gaps:
        why = f"the claim is not fully simulated: {', and '.join(head.all_gaps)}"
    elif base and base.all_gaps:
        why = f"the claim is not fully simulated in the base: {', and '.join(base.all_gaps)}"
    elif base and not base.rendered.ready:
        # It may have been Ready before, and have all that it composed then.
        said = base.rendered.condition().get("message", "").rstrip(".")
        why = f"the claim is not Ready in the base ({said}), so what exists is not known"
    return (Hazard(HazardType.UNKNOWN, why, (_IF_UNKNOWN,)),) if why else ()


def _rebinding(old: Json, new: Json) -> tuple[Hazard, ...]:
    """Git shows neither the composite that a claim has now, nor what the named one holds."""
    was, will_be = (field(each, "spec", "resourceRef", "name") for each in (old, new))
    why = "a change to spec.resourceRef can bind the claim to another composite, or to a new one"
    return (Hazard.unknown(why),) if was != will_be else ()


def _placed(changes: list[Change], document: Document) -> Iterator[Change]:
    for change in changes:
        yield dataclasses.replace(change, source=place_of(document)) if change.hazards else change
