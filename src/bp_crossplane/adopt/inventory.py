"""Sorts the instances of a state into resources with their parts, and all that is left."""

import contextlib
import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from bp_crossplane.adopt.adopters import Adopter, PartAdopter, Ref
from bp_crossplane.adopt.attributes import AttributeFault, Attributes
from bp_crossplane.adopt.registry import AdoptableKind, Registry
from bp_crossplane.adopt.state import Instance, printable
from bp_crossplane.manifests import Json, text_at

SOVEREIGN_LABEL = "catalyst.openova.io/sovereign"


@dataclasses.dataclass(eq=False, slots=True)
class Part:
    """Something that is added to its parent's claim. One without instances is inline."""

    adopter: PartAdopter
    attributes: Attributes
    shown: Attributes
    instances: list[Instance] = dataclasses.field(default_factory=list)


@dataclasses.dataclass(eq=False, slots=True)
class Resource:
    """What one claim stands for. A state may hold it under more than one address."""

    kind: AdoptableKind
    id: str
    instances: list[Instance] = dataclasses.field(default_factory=list)
    # By their keys.
    parts: dict[str, Part] = dataclasses.field(default_factory=dict)
    # What an adopter's `complete` adds: to the claim, to `status.atProvider`, and to the report.
    parameters: Json = dataclasses.field(default_factory=dict)
    at_provider: Json = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)
    # What the report names as not carried over.
    omitted: list[str] = dataclasses.field(default_factory=list)
    # Why no claim can be made of it.
    fault: str | None = None

    @property
    def ref(self) -> Ref:
        return Ref(self.kind.adopter.claim_kind, self.id)

    @property
    def attributes(self) -> Attributes:
        return self.instances[0].attributes

    @property
    def shown(self) -> Attributes:
        return self.instances[0].shown

    @contextlib.contextmanager
    def refused_if_unreadable(self) -> Iterator[None]:
        """Let an attribute that cannot be read refuse this resource, and no other."""
        try:
            yield
        except AttributeFault as fault:
            self.fault = self.fault or str(fault)


class Inventory:
    """Each instance is in a resource, in a part of one, left, or refused as unreadable."""

    def __init__(
        self,
        registry: Registry,
        instances: list[Instance],
        sovereign: str,
        elsewhere: Mapping[Ref, str],
        disabled: Collection[AdoptableKind] = (),
    ) -> None:
        """`elsewhere` says where other sovereigns, or claims of other kinds, claim what."""
        self._registry, self._sovereign, self._elsewhere = registry, sovereign, elsewhere
        self._disabled = disabled
        # What to say of a parent that is not to be adopted.
        self._absent: dict[Ref, str] = {}
        # The instances of every type that has an adopter.
        self.instances = [each for each in instances if registry.adopts(each)]
        self.resources: dict[Ref, Resource] = {}
        self.left = {each: why for each in instances if (why := self._why_left(each))}
        self.refused: dict[Instance, str] = {}
        # What OpenTofu will destroy at its next apply.
        self.doomed: dict[Ref, Instance] = {}
        # What is left only because it is claimed elsewhere.
        self.claimed: dict[Instance, Ref] = {}
        # What a controller manages, which is in `left` as well; and each resource's controller.
        self.controlled: set[Instance] = set()
        self.controllers: dict[Ref, str] = {}
        # By parent and key, the parts that stay with OpenTofu even if the parent lists them too.
        self.withheld: dict[Ref, dict[str, PartAdopter]] = defaultdict(dict)

        # Parents go before parts. What is left goes first, and rules out others with its ID.
        for instance in sorted(
            self.instances, key=lambda i: (bool(registry.types[i.type][1]), i not in self.left)
        ):
            self._add(instance)
        found, self.resources = self.resources.values(), {}
        for kind in registry.kinds.values():
            self.resources |= {each.ref: each for each in found if each.kind is kind}
        for resource in self.resources.values():
            with resource.refused_if_unreadable():
                self._add_inline_parts(resource)
                resource.omitted += _omitted(resource)
        for kind in registry.kinds.values():
            if sound := [each for each in found if each.kind is kind and not each.fault]:
                kind.adopter.complete(self, sound)
        for resource in self.resources.values():
            resource.parts = _in_order(resource)

    def _why_left(self, instance: Instance) -> str | None:
        """Return why an instance is left, where that does not depend on its attributes."""
        if instance.is_data:
            return "a data source, which owns nothing"
        if not self._registry.adopts(instance):
            if self._registry.provider_of(instance):
                return f"{instance.type} is a kind that no claim models"
            return f"of another provider, {instance.provider or 'which the state does not name'}"
        if (kind := self._registry.types[instance.type][0]) in self._disabled:
            return f"{self._sovereign} has the {kind.family.name} family off"
        if instance.deposed:
            return "deposed, so OpenTofu will destroy it"
        if instance.tainted:
            return "tainted, so OpenTofu will replace it; `tofu untaint` it if it is sound"
        return None

    def _add(self, instance: Instance) -> None:
        try:
            kind, part = self._registry.adopter_of(instance)
            if part is None:
                self._add_parent(kind, instance)
            elif not instance.is_data:
                self._add_part(kind.adopter, part, instance)
        except AttributeFault as fault:
            if instance not in self.left:
                self.refused[instance] = str(fault)

    def _add_parent(self, kind: AdoptableKind, instance: Instance) -> None:
        ref = kind.adopter.ref_of(instance.attributes)
        if instance.is_data:
            self._absent.setdefault(ref, f"is only a data source here, {instance}")
            return
        if instance.tainted or instance.deposed:
            self.doomed[ref] = instance
        controller = instance.controller or kind.adopter.controller(instance.attributes)
        if controller and instance not in self.left:
            self.controllers[ref] = controller
            self._leave_to(controller, instance)
        if reason := self.left.get(instance) or self._why_not_ours(instance, ref):
            self.left[instance] = reason
            self._absent[ref] = f"{instance} is left"
        else:
            self.resources.setdefault(ref, Resource(kind, ref.id)).instances.append(instance)

    def _leave_to(self, controller: str, instance: Instance) -> None:
        self.controlled.add(instance)
        self.left[instance] = f"managed by {controller}"

    def _why_not_ours(self, instance: Instance, ref: Ref) -> str | None:
        if ref in self.doomed:
            return f"has the same ID as {self.doomed[ref]}, which OpenTofu will destroy"
        label = text_at(instance.attributes.values, "labels", SOVEREIGN_LABEL)
        if label and label.lower() != self._sovereign:
            shown = text_at(instance.shown.values, "labels", SOVEREIGN_LABEL)
            return "labelled for another sovereign" + (f", {printable(shown)}" if shown else "")
        if ref in self._elsewhere:
            self.claimed[instance] = ref
            return f"already claimed by {self._elsewhere[ref]}"
        return None

    def _add_part(self, parent: Adopter, adopter: PartAdopter, instance: Instance) -> None:
        values = instance.attributes
        link, reason = adopter.link(values), self.left.get(instance) or adopter.why_left(values)
        is_loose = reason and not values.values.get(adopter.parent)
        parents = [] if is_loose else parent.parents_of(adopter, values)
        ends = (self.controllers.get(ref) for ref in (*parents, link.other) if ref)
        if not reason and (controller := instance.controller or next(filter(None, ends), None)):
            self._leave_to(controller, instance)
            reason = self.left[instance]
        reason = reason or self._why_part_is_left(parent, parents, link.other)
        if not reason and any(link.key in self.withheld[ref] for ref in parents):
            reason = "the state also holds it under an address that is left"
        for ref in parents:
            if reason:
                self.withheld[ref][link.key] = adopter
            else:
                part = Part(adopter, values, instance.shown)
                self.resources[ref].parts.setdefault(link.key, part).instances.append(instance)
        if reason:
            self.left[instance] = reason

    def _why_part_is_left(self, parent: Adopter, refs: list[Ref], other: Ref | None) -> str | None:
        if not refs:
            return f"belongs to no {parent.noun}"
        for ref in refs:
            if ref not in self.resources:
                return f"its {parent.noun} {self._absent.get(ref, 'is not in this state')}"
        if other and other in self.doomed:
            noun = self._registry.kinds[other.kind].adopter.noun
            return f"OpenTofu will destroy its {noun}, {self.doomed[other]}"
        return None

    def _add_inline_parts(self, resource: Resource) -> None:
        """A part's own resource is written later than its parent, so it has the last word."""
        withheld, inline = self.withheld[resource.ref], {}
        separate = {*withheld.values(), *(part.adopter for part in resource.parts.values())}
        for adopter in resource.kind.adopter.parts:
            if adopter.single and adopter in separate:
                continue
            for values in adopter.inline(resource.shown):
                key, other = adopter.link(values)
                if other and other in self.controllers:
                    resource.omitted.append(f"{key}, which is left to {self.controllers[other]}")
                elif key not in withheld and other not in self.doomed:
                    inline[key] = Part(adopter, values, values)
        resource.parts = inline | resource.parts


def _omitted(resource: Resource) -> list[str]:
    """Name the attributes that are set and that the claim lacks, never their values."""
    values, shown = resource.attributes.values, resource.shown
    lacking = [name for name in resource.kind.adopter.not_carried if values.get(name)]
    sensitive = [name for name in sorted(shown.hidden) if values.get(name) and name not in lacking]
    if "labels" not in shown.hidden and values.get("labels") != shown.values.get("labels"):
        sensitive.append("some labels")
    return [*lacking, *(f"{printable(name)} (sensitive)" for name in sensitive)]


def _in_order(resource: Resource) -> dict[str, Part]:
    """Sort parts by type and key, port 80 before 443, so that every source gives one claim."""

    def rank(key: str) -> tuple[int, str]:
        by_number = re.sub("[0-9]+", lambda digits: digits[0].zfill(16), key)
        return resource.kind.adopter.parts.index(resource.parts[key].adopter), by_number

    return {key: resource.parts[key] for key in sorted(resource.parts, key=rank)}
