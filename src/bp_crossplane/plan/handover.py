"""Whether the native plane has handed its cloud resources over when Crossplane comes in."""

import dataclasses
from collections.abc import Iterator, Sequence

from bp_crossplane.fleet.operators import CLOUD_LABEL, Operator, Operators
from bp_crossplane.manifests import Document, Identity, Json, field, some, text_at
from bp_crossplane.parity import read_native, resources_of, translation_of
from bp_crossplane.plan.cluster import Cluster
from bp_crossplane.plan.delivery import Delivery, Departed
from bp_crossplane.plan.model import Hazard, HazardType

_IF_MEANT = "If that is meant, pass --allow plane."


@dataclasses.dataclass
class Handover:
    """One sovereign's switch from native to crossplane."""

    operators: Operators
    delivery: Delivery
    # The claims after the switch.
    cluster: Cluster

    def hazards(self) -> Iterator[Hazard]:
        before, after = self.delivery.before, self.delivery.after
        assert after
        present = {self.operators.behind(it.document.data) for it in before.delivered.values()}
        staying = [it.document for it in after.delivered.values()]
        for operator in self.operators.known:
            is_on = operator.family and field(self.cluster.values, operator.family.key, "enabled")
            yield from self._pruned_together(operator)
            yield from self._still_managed(operator, staying if is_on else [])
            yield from self._unadopted(operator, staying)
            if (is_on or operator in present) and self.delivery.history.is_shallow:
                why = f"this clone is shallow, so the plan cannot see what {operator.name} let go"
                yield Hazard.of(HazardType.UNKNOWN, why, "run `git fetch --unshallow`")

    def _pruned_together(self, operator: Operator) -> Iterator[Hazard]:
        pruned = [it.document.data for it in self.delivery.departing if not it.lives_on]
        own = [each for each in pruned if self.operators.behind(each) is operator]
        objects = [each for each in own if operator.manages(each)]
        if objects and (parts := [each for each in own if not operator.manages(each)]):
            why = (
                f"{operator.name} is pruned ({_names(parts)}) together with {_names(objects)}, "
                "whose finalizers only it removes"
            )
            first = f"Stay on native, remove {_names(objects)}, and wait until they are gone."
            yield Hazard(HazardType.PLANE, why, (first, "Switch."))

    def _still_managed(self, operator: Operator, staying: list[Document]) -> Iterator[Hazard]:
        outside = (it.document for it in self._departed(operator) if it.lives_on)
        managed = [
            each.data
            for each in (*outside, *staying)
            if operator.manages(each.data)
            and not (operator.is_idle(each.data) or operator.serves_cluster_api(each.data))
        ]
        if managed:
            why = (
                f"{_names(managed)} would stay in the cluster, where {operator.name} may go on "
                "managing the resource beside Crossplane"
            )
            steps = (
                f"Stay on native, with each in Git and with {operator.keep_setting}.",
                "Remove them, and let Flux prune them.",
                "Switch.",
            )
            yield Hazard(HazardType.PLANE, why, steps)

    def _unadopted(self, operator: Operator, staying: list[Document]) -> Iterator[Hazard]:
        let_go = [
            each.document.data
            for each in self._departed(operator)
            if (each.lives_on or operator.keeps(each.document.data))
            and not operator.serves_cluster_api(each.document.data)
        ]
        if not let_go:
            return
        if operator.family:
            outcomes = map(self.cluster.outcome, self.cluster.claims)
            translation = translation_of(operator.family)
            adopted = {key for each in outcomes for key in resources_of(each, translation)}
            # A Namespace or the operator's own release may say where a resource is.
            gone = (each.document for each in (*self.delivery.departing, *self.delivery.departed))
            readings = read_native(operator, [*gone, *staying])
            held = {Identity.of(it.document.data) for it in readings if it.is_among(adopted)}
            orphans = [obj for obj in let_go if Identity.of(obj) not in held]
            how = "`bp adopt --native` writes them while Git has the objects"
        else:
            # Git does not show what a state holds.
            adopts = any(each.external_name for each in self.cluster.claims.values())
            orphans, how = [] if adopts else let_go, "`bp adopt --state` writes them"
        if orphans:
            why = f"no claim adopts what {_names(orphans)} stood for, so nothing would manage it"
            step = f"List their claims in the commit that switches; {how}. {_IF_MEANT}"
            yield Hazard(HazardType.PLANE, why, (step,))

    def _departed(self, operator: Operator) -> list[Departed]:
        everything = (*self.delivery.departing, *self.delivery.departed)
        assert self.delivery.after
        clouds = ("", self.delivery.after.cloud)
        return [
            each
            for each in everything
            if operator.manages(data := each.document.data)
            and (operator.family or text_at(data, "metadata", "labels", CLOUD_LABEL) in clouds)
        ]


def _names(objects: Sequence[Json]) -> str:
    return some(str(Identity.of(each)) for each in objects)
