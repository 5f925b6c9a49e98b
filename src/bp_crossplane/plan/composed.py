"""What happens to the composed resources of one composite."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from bp_crossplane.blueprint import EXTERNAL_NAME, GROUP, Blueprint, Field, Table
from bp_crossplane.manifests import Json, Level, field, text_at
from bp_crossplane.plan.fields import Difference, Redactor, cost_of, differences, lists_of, value_at
from bp_crossplane.plan.model import IF_MEANT, Action, Change, FieldChange, Hazard, HazardType
from bp_crossplane.simulate import RESOURCE_KEY, Outcome, external_name, policies_of
from bp_crossplane.simulate.provider import CREATE_PENDING

_POLICIES = ("managementPolicies", "deletionPolicy")
_ALLOW_DELETE = f"{GROUP}/allow-delete"
_UNGUARDED = ("ConfigMap", "Secret")
_GUARDED = Hazard(
    HazardType.REFUSED,
    "the guard refuses this deletion until the claim in the cluster allows it",
    (
        f'Keep the claim as it was, annotate it {_ALLOW_DELETE}: "true", and let that be applied.',
        "Make this change, and pass --allow destroy.",
    ),
)
_MAY_EXIST = "Git cannot tell whether this part exists: it is adopted if so, and created if not."


@dataclasses.dataclass(frozen=True)
class Resources:
    """Describes the resources of a claim, which `label` names, or of a composite below it."""

    label: str
    outcome: Outcome
    blueprint: Blueprint
    redactor: Redactor
    # Whether the cluster's guard refuses a deletion that the claim does not allow.
    is_guarded: bool = False
    # The keys that lead from the claim to the composite.
    keys: tuple[str, ...] = ()

    def below(self, key: str, child: Outcome) -> "Resources":
        return dataclasses.replace(self, outcome=child, keys=(*self.keys, key))

    def deleted(self, hazard: Hazard, resources: dict[str, Json] | None = None) -> Iterator[Change]:
        """Follow the deletion of these objects, or of all, under the policies that they have."""
        outcome, is_whole = self.outcome, resources is None
        resources = outcome.resources if resources is None else resources
        children = outcome.children if is_whole else outcome.dropped_children
        doomed = [each for each in resources.values() if "Delete" in policies_of(each)]
        for key, resource in self._shown(resources):
            # The guard reads the mark on what is deleted: the claim, or the object that is dropped.
            marked = outcome.claim.obj if is_whole else resource
            is_allowed = text_at(marked, "metadata", "annotations", _ALLOW_DELETE) == "true"
            is_refused = (
                self.is_guarded and not is_allowed and resource.get("kind") not in _UNGUARDED
            )
            hazards = (hazard, _GUARDED) if is_refused else (hazard,)
            if key in children:
                below = dataclasses.replace(self.below(key, children[key]), is_guarded=is_refused)
                yield from below.deleted(hazard)
            elif any(each is resource for each in doomed):
                yield self._change("destroyed", key, resource, hazards=hazards)
            elif parent := next((each for each in doomed if self._goes_with(resource, each)), None):
                note = f"It goes with its {parent['kind']}."
                yield self._change("destroyed", key, resource, notes=(note,), hazards=hazards)
            else:
                yield self._change("let-go", key, resource)

    def kept(self, note: str) -> Iterator[Change]:
        """Show every resource as left where it is."""
        for key, resource in self._shown(self.outcome.resources):
            if child := self.outcome.children.get(key):
                yield from self.below(key, child).kept(note)
            else:
                yield self._change("let-go", key, resource, notes=(note,))

    def since(self, prior: Outcome | None, *, has_same_logic: bool) -> Iterator[Change]:
        """Compare the resources with those of `prior`. The caller compares child composites."""
        outcome, before = self.outcome, prior.resources if prior else {}
        dropped = {key: each for key, each in outcome.dropped.items() if key in before}
        if prior and dropped:
            yield from self.deleted(self._why_dropped(prior, dropped, has_same_logic), dropped)
        for key, resource in self._shown(outcome.resources):
            if key in outcome.children:
                continue
            if key not in before or key in dropped:
                change = self._new(key, resource, prior)
            else:
                change = self._edited(key, before[key], resource)
            yield from [change] if change else []

    def costly_fields(self) -> list[str]:
        """Name each stated field whose first write could be an outage."""
        return [
            f"{path.rpartition('.')[2]} ({facts.why})"
            for _, resource in self._shown(self.outcome.resources)
            for path, facts in self._fields_of(resource).items()
            if facts.change == "outage"
            and (stated := value_at(resource, path)) is not None
            and facts.to in (None, stated)
        ]

    def _fields_of(self, resource: Json) -> dict[str, Field]:
        table = self.blueprint.table_of(resource)
        return table.fields if table else {}

    def _shown(self, resources: dict[str, Json]) -> list[tuple[str, Json]]:
        """Put the main resource before its parts, and leave out witnesses and bookkeeping."""
        real = [
            (key, each)
            for key, each in resources.items()
            if key not in self.outcome.watchers
            and not getattr(self.blueprint.table_of(each), "bookkeeping", False)
        ]
        return sorted(real, key=lambda item: self._is_part(item[1], resources))

    def _is_part(self, resource: Json, siblings: dict[str, Json]) -> bool:
        return any(self._goes_with(resource, each) for each in siblings.values())

    def _goes_with(self, part: Json, parent: Json) -> bool:
        """Tell whether deleting one resource takes another along, whatever its own policies."""
        reported_id = text_at(parent, "status", "atProvider", "id")
        return any(
            facts.parent == parent.get("kind")
            and str(value_at(part, path)) in (external_name(parent), reported_id)
            for path, facts in self._fields_of(part).items()
            if facts.parent
        ) or any(
            facts.deletes == part.get("kind") and value_at(parent, path) == external_name(part)
            for path, facts in self._fields_of(parent).items()
            if facts.deletes
        )

    def _change(self, action: Action, key: str, resource: Json, **rest: Any) -> Change:
        claimed, name = self.outcome.claim.external_name, "/".join((*self.keys, key))
        known_id = claimed if claimed == external_name(resource) else None
        return Change(action, text_at(resource, "kind"), name, self.label, known_id, **rest)

    def _new(self, key: str, resource: Json, prior: Outcome | None) -> Change | None:
        outcome = self.outcome
        stages = [step.observed[key] for step in outcome.steps if key in step.observed]
        allowed = frozenset().union(*map(policies_of, stages))
        is_adopted, level = outcome.claim.external_name is not None, outcome.level
        fields = self._created_with(stages)
        if level and level.may_update and self._is_part(resource, outcome.resources):
            if is_adopted:
                action: Action = "created" if prior else "adopted"
                shown = fields if prior else ()
                return self._change(action, key, resource, fields=shown, notes=(_MAY_EXIST,))
            # A part that was created with its parent exists already, so nothing changes.
            is_there = prior and self._came_with_parent(resource, prior)
            return None if is_there else self._change("created", key, resource, fields=fields)
        is_found = allowed == {"Observe"} or (is_adopted and "Create" not in allowed)
        if is_found:
            return self._change("adopted", key, resource)
        return self._change("created", key, resource, fields=fields)

    def _created_with(self, stages: list[Json]) -> tuple[FieldChange, ...]:
        """List the fields that a resource is created with, but for those that steer a provider."""
        asked = next((each for each in stages if "Create" in policies_of(each)), stages[-1])
        table = self.blueprint.table_of(asked)
        stated = {"spec": {"forProvider": field(asked, "spec", "forProvider")}}
        return self.redactor.show(
            each
            for each in differences({}, stated, lists_of(table))
            if not getattr(lists_of(table)(each.path[:3]), "bookkeeping", False)
        )

    def _came_with_parent(self, part: Json, prior: Outcome) -> bool:
        table = self.blueprint.table_of(part)
        return table is not None and any(
            table.comes_with(part["spec"]["forProvider"], each["spec"]["forProvider"])
            for each in prior.resources.values()
            if self._goes_with(part, each)
        )

    def _edited(self, key: str, old: Json, new: Json) -> Change | None:
        table, is_written = self.blueprint.table_of(new), key in self.outcome.written
        found = [
            each
            for each in differences(_substance(old), _substance(new), lists_of(table))
            if each.new is not None or self._may_lose(key, table, each)
        ]
        if not found:
            return None
        costs = [(each, cost) for each in found if (cost := cost_of(table, each))]
        fields = self.redactor.show(found, text_at(new, "kind"))
        if not is_written and not self._applies_edits:
            notes = tuple(
                f"Once the claim may write, {each.name} is applied, and then {cost.why}."
                for each, cost in costs
                if cost.change == "outage" and cost.why
            )
            return self._change("no-effect", key, new, fields=fields, notes=notes)
        # The cloud has chosen these, so stating one may change nothing.
        unknown = [each for each, cost in costs if each.old is None and cost.computed]
        notes = tuple(
            f"Git does not know the live {each.name}. If it is another, the claim is not Ready."
            for each in unknown
        )
        hazards = [hazard_of(table, each, cost) for each, cost in costs if each not in unknown]
        return self._change(
            "changed", key, new, fields=fields, notes=notes, hazards=tuple(dict.fromkeys(hazards))
        )

    def _may_lose(self, key: str, table: Table | None, difference: Difference) -> bool:
        """Tell whether the resource can notice that a field is no longer sent."""
        facts = lists_of(table)(difference.path[:3])
        is_imported = "Create" not in policies_of(self.outcome.resources[key])
        return key in self.outcome.written and not (facts and facts.write_only and is_imported)

    @property
    def _applies_edits(self) -> bool:
        """Whether the claim would correct any difference that the live resource has."""
        level = self.outcome.level
        return bool(level and level.may_update) and self.outcome.rendered.ready

    def _why_dropped(
        self, prior: Outcome, dropped: dict[str, Json], has_same_logic: bool
    ) -> Hazard:
        outcome = self.outcome
        why, step = "the claim no longer asks for it", "Go on asking for it."
        if not has_same_logic and prior.claim.obj["spec"] == outcome.claim.obj["spec"]:
            why = "the Composition no longer composes this key, so Crossplane deletes it"
            step = "Keep the old key in the function."
            kinds = {each.get("kind") for each in dropped.values()}
            shown = self._shown(outcome.resources)
            if any(key not in prior.resources and it.get("kind") in kinds for key, it in shown):
                why += "; a renamed key is another resource"
        elif outcome.level and not outcome.dropped_children:
            step = f"To keep it, lower the claim to {Level.OBSERVE} in this commit too."
        return Hazard(HazardType.DESTROY, why, (f"{step} {IF_MEANT}",))


def hazard_of(table: Table | None, difference: Difference, cost: Field) -> Hazard:
    name = difference.name
    if cost.change == "outage":
        why = f"changing {name} interrupts it" + (f": {cost.why}" if cost.why else "")
        step = "Move its work or data, or pick a quiet hour; then pass --allow outage."
        return Hazard(HazardType.OUTAGE, why, (step,))
    instead = "Leave the field as it was, and add a new claim beside this one."
    reason = f" ({cost.why})" if cost.why else ""
    if table and table.replacement == "refused":
        why = f"changing {name} needs a replacement{reason}, which the provider refuses"
        return Hazard(HazardType.REFUSED, f"{why}, and all other updates stall", (instead,))
    why = f"changing {name} replaces it{reason}"
    return Hazard(HazardType.DESTROY, why, (f"{instead} {IF_MEANT}",))


def _substance(resource: Json) -> Json:
    """Leave out the status, the policies, and the marks that Crossplane and our scripts set."""
    substance = {name: value for name, value in resource.items() if name != "status"}
    substance["metadata"] = {
        place: {
            key: value
            for key, value in resource["metadata"][place].items()
            if key not in (RESOURCE_KEY, EXTERNAL_NAME, CREATE_PENDING) and f"{GROUP}/" not in key
        }
        for place in ("labels", "annotations")
    }
    if isinstance(spec := resource.get("spec"), dict):
        substance["spec"] = {name: value for name, value in spec.items() if name not in _POLICIES}
    return substance
