"""What happens to one claim that stays or is new, and to the composites below it."""

import dataclasses
from collections.abc import Iterator

from bp_crossplane.manifests import Json, Level
from bp_crossplane.plan.composed import Resources
from bp_crossplane.plan.fields import Difference, differences, lists_of_claim
from bp_crossplane.plan.model import Action, Change, FieldChange, Hazard, HazardType
from bp_crossplane.simulate import Outcome, Placeholders, Reason

_PARAMETERS = ("spec", "parameters")
_AT_OBSERVE = "The claim is at Observe, so nothing is written."
_NOT_COMPOSED = "No composed resource changes with this."


@dataclasses.dataclass
class Composite:
    """Compares a composite's outcome in the working tree with `prior`, its outcome in the base."""

    resources: Resources
    prior: Outcome | None
    placeholders: Placeholders
    has_same_logic: bool
    # Notes and hazards for the claim itself, which the caller has found.
    notes: tuple[str, ...] = ()
    hazards: tuple[Hazard, ...] = ()

    def changes(self) -> list[Change]:
        outcome, prior = self.resources.outcome, self.prior
        edits = (
            edits_of(prior.claim.obj, outcome.claim.obj, outcome.claim.api.schema) if prior else []
        )
        composed = list(self.resources.since(prior, has_same_logic=self.has_same_logic))
        if prior and outcome.level == Level.OBSERVE:
            composed = _as_observed(composed, edits, is_lowered=prior.level != Level.OBSERVE)
        for key, child in outcome.children.items():
            earlier = prior.children.get(key) if prior and key not in outcome.dropped else None
            below = self.resources.below(key, child)
            composed += Composite(below, earlier, self.placeholders, self.has_same_logic).changes()
        return [*self._own_changes(edits, is_moved=bool(composed)), *composed]

    def _own_changes(self, edits: list[Difference], *, is_moved: bool) -> Iterator[Change]:
        """List changes to the claim itself: to its level, to its readiness, and with no effect."""
        resources, prior = self.resources, self.prior
        outcome, show = resources.outcome, resources.redactor.show
        is_observed = outcome.level == Level.OBSERVE
        parameters = [each for each in edits if each.path[:2] == _PARAMETERS]
        fields = show(each for each in edits if each not in parameters)
        idle = () if is_moved else show(parameters)
        if prior and prior.level != outcome.level:
            fields = (FieldChange("management", prior.level, outcome.level), *fields)
        elif is_observed:
            fields, idle = (), fields + idle
        notes, hazards = (*self._cautions(), *self.notes), self.hazards
        if complaint := self._complaint():
            is_refused = any(each.type == HazardType.REFUSED for each in hazards)
            if self._is_final(complaint) and not is_refused:
                why = f"the claim would not be applied: {complaint.rstrip('.')}"
                hazards = (
                    Hazard(HazardType.REFUSED, why, ("Do as that says, or undo the change.",)),
                )
            elif not hazards:
                notes += (f"The claim will not be Ready: {complaint}",)
        types = {each.type for each in hazards}
        if HazardType.UNKNOWN in types:
            fields, idle = fields + idle, ()
        itself = Change(
            "no-effect", outcome.claim.identity.kind, "/".join(resources.keys), resources.label
        )
        if fields or notes or hazards:
            action: Action = "changed" if fields else "affected"
            action = "refused" if HazardType.REFUSED in types else action
            yield dataclasses.replace(
                itself, action=action, fields=fields, notes=notes, hazards=hazards
            )
        if idle:
            note = _AT_OBSERVE if is_observed else _NOT_COMPOSED
            yield dataclasses.replace(itself, fields=idle, notes=(note,))

    def _cautions(self) -> Iterator[str]:
        outcome, prior = self.resources.outcome, self.prior
        claim, level = outcome.claim, outcome.level
        was_unwritten = prior.level == Level.OBSERVE if prior else claim.external_name
        if was_unwritten and level and level.may_update:
            costly = " and ".join(dict.fromkeys(self.resources.costly_fields()))
            yield (
                "Every difference from the live resource is now applied. Git knows only the edits "
                "made at Observe: read the claim's status.drift first"
                f"{costly and f', above all for {costly}'}."
            )
        if prior and prior.level != Level.OWN and level == Level.OWN:
            yield "From now on, deleting the claim deletes the resource."
        if prior and claim.external_name and not prior.claim.external_name:
            yield "Git cannot tell whether this is the ID of the resource that the claim made."

    def _complaint(self) -> str | None:
        """Return the claim's new reason for not being Ready, unless it only waits for a service."""
        rendered = self.resources.outcome.rendered
        condition, reason = rendered.condition(), rendered.reason
        is_known = self.prior and self.prior.rendered.condition() == condition
        is_wait = reason.is_waiting and reason != Reason.WAITING_FOR_REFERENCE
        if condition.get("status") != "False" or is_known or is_wait:
            return None
        return str(condition.get("message", reason))

    def _is_final(self, complaint: str) -> bool:
        """Tell whether the complaint blocks a write, and does not come from a placeholder."""
        outcome = self.resources.outcome
        return (
            outcome.level != Level.OBSERVE
            and not (outcome.rendered.reason.is_waiting or outcome.gaps)
            and not self.placeholders.has_address(complaint)
        )


def edits_of(old: Json, new: Json, schema: Json) -> list[Difference]:
    """Compare two claims, except `management`: the level in force is compared instead."""

    def edited(claim: Json) -> Json:
        spec = {name: value for name, value in claim["spec"].items() if name != "management"}
        return {"metadata": claim["metadata"], "spec": spec}

    return list(differences(edited(old), edited(new), lists_of_claim(schema)))


def _as_observed(
    changes: list[Change], edits: list[Difference], *, is_lowered: bool
) -> list[Change]:
    """Reword changes at Observe, where adding or removing a managed resource writes nothing."""
    is_edited = any(each.path[:2] == _PARAMETERS for each in edits)
    words: dict[Action, tuple[str, ...]] = {
        "adopted": ("It is looked for, and never created.",),
        "let-go": ("It is no longer looked at.",),
        "no-effect": (),
    }
    kept = []
    for change in changes:
        if change.action not in words or (is_lowered and change.action == "let-go"):
            kept.append(change)
        elif is_edited or not is_lowered:
            notes = (_AT_OBSERVE, *words[change.action], *change.notes)
            kept.append(dataclasses.replace(change, action="no-effect", notes=notes))
    return kept
