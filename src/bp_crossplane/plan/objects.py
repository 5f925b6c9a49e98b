"""What happens to the objects that Flux applies as they are: users' own, and the bundle's."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from bp_crossplane.blueprint import Table
from bp_crossplane.fleet.operators import TOFU_RUNNER, Operators
from bp_crossplane.manifests import Document, Identity, Json, field, is_a, name_of, some, text_at
from bp_crossplane.plan.composed import hazard_of
from bp_crossplane.plan.delivery import Delivery
from bp_crossplane.plan.fields import Difference, Redactor, cost_of, differences
from bp_crossplane.plan.model import OR_IF_MEANT, Change, Hazard, HazardType, object_name, place_of
from bp_crossplane.simulate import policies_of

_CROSSPLANE = "apiextensions.crossplane.io"
_FLUX = "kustomize.toolkit.fluxcd.io"
_INERT_KINDS = ("ConfigMap", "Secret", "ServiceAccount", "ResourceQuota", "LimitRange")
_INERT_GROUPS = ("rbac.authorization.k8s.io", "policy", "source.toolkit.fluxcd.io")
# These lose nothing if Flux deletes and creates them again, or have no field that cannot change.
_RECREATED_KINDS = ("Deployment", "DaemonSet", "Job", "CronJob", "HorizontalPodAutoscaler")
_RECREATED_GROUPS = ("networking.k8s.io", "helm.toolkit.fluxcd.io", _FLUX)
# The fields of Tofu Controller's `spec` that have no say in what it plans.
_TOFU_HARMLESS = (
    *("interval", "retryInterval", "suspend", "dependsOn", "healthChecks", "storeReadablePlan"),
    *("writeOutputsToSecret", "alwaysCleanupRunnerPod", "destroy", "destroyResourcesOnDeletion"),
)
# What an operator's own installation is made of. A switch of planes has to remove it.
_INSTALLATION_KINDS = ("Namespace", "CustomResourceDefinition", "HelmRelease", "NetworkPolicy")
_INSTALLATION_GROUPS = ("apps", "admissionregistration.k8s.io")


def by_identity(documents: Iterable[Document]) -> dict[Identity, Document]:
    return {Identity.of(document.data): document for document in documents}


def kinds_defined_by(documents: Iterable[Document]) -> set[tuple[str, str]]:
    """Return the group and kind of each claim and composite that the XRDs among these define."""
    return {
        (text_at(each.data, "spec", "group"), text_at(each.data, "spec", names, "kind"))
        for each in documents
        if is_a(each.data, _CROSSPLANE, "CompositeResourceDefinition")
        for names in ("names", "claimNames")
    }


@dataclasses.dataclass(frozen=True)
class Objects:
    """Compares two sets of objects."""

    redactor: Redactor
    tables: Mapping[tuple[str, str], Table]
    operators: Operators
    # Whether a whole plane goes, so that only what holds a cloud resource is at stake.
    is_leaving: bool = False
    delivery: Delivery | None = None
    # The groups and kinds whose XRDs are plain objects in Git, so that we cannot run their claims.
    unsimulated: Collection[tuple[str, str]] = ()
    opaque: Collection[Identity] = ()

    def changes(
        self, old: Mapping[Identity, Document], new: Mapping[Identity, Document]
    ) -> Iterator[Change]:
        # One that moves to another applier may be pruned by the first before the second has it.
        moves = self.delivery.is_dropped_on_the_way if self.delivery else lambda _obj: False
        gone = {key: it for key, it in old.items() if key not in new or moves(it.data)}
        pruned = [it.data for it in gone.values() if not self._is_spared(it.data)]
        everything = dict(old) | self._dependents_outside_git(pruned)
        holders = self._holders(everything, pruned)
        for key, document in everything.items():
            if key in gone or key in holders:
                yield self._removal(document, holders.get(key))
        for key, document in new.items():
            if key not in old:
                is_made = "Create" in policies_of(document.data)
                hazards = self._account_hazards(document.data) + self._unreadable(document.data)
                hazards += _tofu_destroys({}, document.data)
                yield Change(
                    "created" if is_made else "adopted", key.kind, object_name(key), hazards=hazards
                )
            elif change := self._edit(key, old[key].data, document):
                yield change

    def _holders(
        self, objects: Mapping[Identity, Document], pruned: list[Json]
    ) -> dict[Identity, Json]:
        """Find what is deleted with a pruned Namespace, CRD or owner, whatever Flux does to it."""
        found: dict[Identity, Json] = {}
        deleted = [(each, each) for each in pruned]
        for parent, cause in deleted:
            operator = self.operators.managing(parent)
            if parent["kind"] in ("Namespace", "CustomResourceDefinition"):
                takes: Callable[[Json, Json], bool] = holds
            elif operator and operator.owner_field:
                takes = operator.owns
            else:
                continue
            for key, document in objects.items():
                if key not in found and takes(parent, document.data):
                    found[key] = cause
                    deleted.append((document.data, cause))
        return found

    def _dependents_outside_git(self, pruned: list[Json]) -> dict[Identity, Document]:
        """An owner also takes along an object that left Git earlier, and was not pruned."""
        operators = {each for each in map(self.operators.managing, pruned) if each}
        if not (self.delivery and any(each.owner_field for each in operators)):
            return {}
        outside = (each.document for each in self.delivery.departed if each.lives_on)
        return by_identity(it for it in outside if self.operators.managing(it.data) in operators)

    def _is_spared(self, obj: Json) -> bool:
        return self.delivery is not None and self.delivery.is_spared(obj)

    def _account_hazards(self, obj: Json) -> tuple[Hazard, ...]:
        """Report a ProviderConfig's Secret that enters or leaves Git while there are claims."""
        if self.is_leaving or not (self.delivery and self.delivery.is_credential(obj)):
            return ()
        why = "it decides in which account the claims' resources are, and Git shows only one side"
        return (Hazard.unknown(why),)

    def _unreadable(self, obj: Json) -> tuple[Hazard, ...]:
        why = "the claim is not simulated: Git does not show its encrypted or substituted values"
        is_opaque = Identity.of(obj, namespaced=True) in self.opaque
        return (Hazard.unknown(why),) if is_opaque else ()

    def _forced(self, obj: Json, edits: list[Difference]) -> tuple[Hazard, ...]:
        """Only the API server knows which fields of a foreign kind cannot change."""
        found, key = self.delivery.now(obj) if self.delivery else None, Identity.of(obj)
        names = [each.name for each in edits if each.path[0] not in ("metadata", "apiVersion")]
        loses_nothing = (
            is_inert(key) or key.kind in _RECREATED_KINDS or key.group in _RECREATED_GROUPS
        )
        if loses_nothing or not (names and found and found.is_forced):
            return ()
        why = f"it is forced, so if {some(names)} cannot change, Flux deletes it and makes it anew"
        return (Hazard.unknown(why),)

    def _edit(self, key: Identity, old: Json, document: Document) -> Change | None:
        new = document.data
        if not (found := list(differences(old, new))):
            return None
        fields = self.redactor.show(found, key.kind)
        is_read_only = "Update" not in policies_of(new)
        if is_read_only and all(each.path[:2] == ("spec", "forProvider") for each in found):
            note = "Its management policies allow no update."
            return Change("no-effect", key.kind, object_name(key), fields=fields, notes=(note,))
        table = None if is_read_only else self.tables.get((new["apiVersion"], key.kind))
        hazards = tuple(hazard_of(table, d, cost) for d in found if (cost := cost_of(table, d)))
        is_run = (key.group, key.kind) in (*self.unsimulated, (_CROSSPLANE, "Composition"))
        if is_run and any(each.path[0] == "spec" for each in found):
            why = "only a cluster runs a Composition that is not the blueprint's"
            step = "Check what it composes by other means, then pass --allow unknown."
            hazards += (Hazard(HazardType.UNKNOWN, f"it is not simulated: {why}", (step,)),)
        hazards += self._unreadable(new) + self._forced(new, found)
        hazards += _tofu_destroys(old, new) or _tofu_applies(new, found)
        hazards += tuple(self.delivery.hazards(old, new)) if self.delivery else ()
        source = place_of(document) if hazards else None
        return Change(
            "changed", key.kind, object_name(key), fields=fields, hazards=hazards, source=source
        )

    def _removal(self, document: Document, holder: Json | None) -> Change:
        obj = document.data
        key = Identity.of(obj)
        kind = key.kind
        if self._is_spared(obj) and not holder:
            note = "Flux does not prune it, so it lives on outside Git."
            return Change("let-go", kind, object_name(key), notes=(note,))
        live = self.delivery.live(obj) if self.delivery else None
        is_retained, setting = _retention(live.document.data if live else obj, self.operators)
        if live and live.applier.is_resourceset:
            setting = setting.replace(_FLUX, live.applier.identity.group)
        if is_retained:
            note = "The object is deleted, and what it stands for stays."
            return Change("let-go", kind, object_name(key), notes=(note,))
        if is_inert(key) or (self.is_leaving and self._is_installation(obj)):
            return Change("removed", kind, object_name(key), hazards=self._account_hazards(obj))
        why = "it leaves Git, so Flux prunes it, with all that it holds or stands for"
        if holder:
            why = f"it goes with {holder['kind']} {name_of(holder)}, which Flux prunes"
        first = f"Keep it, set {setting} on it, merge, and let that be applied."
        last = f"Remove it. {OR_IF_MEANT}"
        hazard = Hazard(HazardType.DESTROY, why, (first, last))
        return Change(
            "destroyed", kind, object_name(key), hazards=(hazard,), source=place_of(document)
        )

    def _is_installation(self, obj: Json) -> bool:
        """Tell whether an object is part of what runs the native plane, and is no resource."""
        group, kind, _, _ = Identity.of(obj)
        operator = self.operators.behind(obj)
        return (
            kind in _INSTALLATION_KINDS
            or group in _INSTALLATION_GROUPS
            or bool(operator and operator.resources and not operator.manages(obj))
            # Each object that it applies is judged by itself.
            or bool(self.delivery and self.delivery.is_followed(obj))
        )


def is_inert(key: Identity) -> bool:
    """Tell whether an object holds nothing but what Git has, and runs nothing."""
    return key.group in _INERT_GROUPS or (not key.group and key.kind in _INERT_KINDS)


def _tofu_destroys(old: Json, new: Json) -> tuple[Hazard, ...]:
    """Report each change that can start a destroy plan of Tofu Controller's, or approve it."""
    is_destroying = TOFU_RUNNER.manages(new) and field(new, "spec", "destroy")
    if not is_destroying or old.get("spec") == new["spec"]:
        return ()
    why = "spec.destroy makes Tofu Controller destroy all that it holds, once the plan is approved"
    return (Hazard(HazardType.DESTROY, why, (f"Leave spec.destroy off. {OR_IF_MEANT}",)),)


def _tofu_applies(obj: Json, edits: list[Difference]) -> tuple[Hazard, ...]:
    """Report an edit that Tofu Controller applies with nobody reading its plan."""
    if not TOFU_RUNNER.manages(obj) or text_at(obj, "spec", "approvePlan") != "auto":
        return ()
    in_spec = (each for each in edits if each.path[0] == "spec")
    names = [it.name for it in in_spec if not set(it.path[1:2]) & set(_TOFU_HARMLESS)]
    why = f"Tofu Controller applies at once whatever it plans for the new {some(names)}"
    return (Hazard.unknown(why),) if names else ()


def _retention(obj: Json, operators: Operators) -> tuple[bool, str]:
    """Tell whether deleting an object leaves what it stands for, and which setting says so."""
    group = Identity.of(obj).group
    if operator := operators.managing(obj):
        return operator.keeps(obj), operator.keep_setting
    if group == _FLUX:
        policy = text_at(obj, "spec", "deletionPolicy") or "MirrorPrune"
        is_kept = policy == "Orphan" or (
            policy == "MirrorPrune" and not field(obj, "spec", "prune")
        )
        return is_kept, "spec.deletionPolicy: Orphan"
    if field(obj, "spec", "forProvider") is not None:
        return "Delete" not in policies_of(obj), "spec.managementPolicies: [Observe]"
    return False, f"the annotation {_FLUX}/prune: disabled"


def holds(holder: Json, obj: Json) -> bool:
    """Tell whether deleting a Namespace or a CRD deletes an object too."""
    group, kind, namespace, _ = Identity.of(obj)
    if holder["kind"] == "CustomResourceDefinition":
        defined = text_at(holder, "spec", "group"), text_at(holder, "spec", "names", "kind")
        return defined == (group, kind)
    return Identity.of(holder) == ("", "Namespace", "", namespace)
