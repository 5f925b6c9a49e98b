"""The plan of one sovereign."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Iterator, Mapping

from bp_crossplane.blueprint import Blueprint, Report, admit_objects
from bp_crossplane.fleet import BUNDLE, CLUSTERS, Fleet, Sovereign
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    Level,
    field,
    leaves,
    read_documents,
    read_text,
    some,
    text_at,
)
from bp_crossplane.plan.claims import Claims
from bp_crossplane.plan.cluster import Cluster
from bp_crossplane.plan.copies import contested
from bp_crossplane.plan.delivery import Delivery, secrets_named_in
from bp_crossplane.plan.fields import Difference, differences
from bp_crossplane.plan.handover import Handover
from bp_crossplane.plan.history import History
from bp_crossplane.plan.model import (
    Change,
    FieldChange,
    Hazard,
    HazardType,
    SovereignPlan,
    place_of,
)
from bp_crossplane.plan.objects import Objects, kinds_defined_by
from bp_crossplane.plan.planes import entering_crossplane, leaving_crossplane, leaving_native
from bp_crossplane.plan.redirects import redirects
from bp_crossplane.plan.releases import Releases
from bp_crossplane.plan.revisions import SovereignAtRevision, opaque_claims
from bp_crossplane.plan.variables import hidden_edits
from bp_crossplane.simulate import policies_of
from bp_crossplane.workspace import installed_source

_HARMLESS_VALUES = (("packages", "runtimes"), ("packages", "pullSecrets"))
_SOVEREIGN = "Sovereign"
_NO_CROSSPLANE = "The claim stays in the cluster, but Crossplane is uninstalled."
_NO_FOLDER = "Flux stops at the missing folder, so the claim lives on outside Git."


def plan_sovereign(
    name: str, base: Fleet, head: Fleet, releases: Releases, edited: frozenset[str]
) -> SovereignPlan:
    """Compare a sovereign between two fleets. One that cannot be rendered gets only findings."""
    try:
        old, new = _load(base, name), _load(head, name)
        was = releases.before(_range(old)) if old and old.inputs else None
        opaque = frozenset(key for it in (old, new) for key in opaque_claims(it, releases.head))
        before = delivery = None
        if old:
            blueprint = was or releases.base
            delivery = dataclasses.replace(_delivery(old, new, blueprint, releases), edited=edited)
            before = SovereignAtRevision(
                base, old, blueprint, delivery=delivery, is_base=True, opaque=opaque
            )
        if new is None:
            return SovereignPlan(name, list(_removal(before, releases.objects)) if before else [])
        will_be = releases.after(_range(new)) if new.inputs else releases.head
        otherwise = before.blueprint if before else releases.head
        after = SovereignAtRevision(
            head, new, will_be or otherwise, before, delivery, opaque=opaque
        )
        if will_be:
            after.check_values()
        if before is None:
            return SovereignPlan(name, list(_addition(after, releases.objects)))
        comparison = _Comparison(before, after, releases, is_known=bool(was and will_be))
        return SovereignPlan(name, list(comparison.changes()))
    except FindingsError as error:
        return SovereignPlan(name, findings=sorted(set(error.findings)))


@dataclasses.dataclass
class _Comparison:
    """A sovereign that both revisions have."""

    before: SovereignAtRevision
    after: SovereignAtRevision
    releases: Releases
    # Whether Git has the charts that the two run.
    is_known: bool

    def changes(self) -> Iterator[Change]:
        before, after = self.before, self.after
        objects = dataclasses.replace(self.releases.objects, delivery=after.delivery)
        if hazards := tuple(redirects(before, after, self.releases.revision.repository.prefix)):
            yield Change("affected", _SOVEREIGN, hazards=hazards)
        yield from after.delivery.changes() if after.delivery else ()
        yield from hidden_edits(before, after)
        yield from contested(before.sovereign, after.sovereign)
        if not after.runs_crossplane:
            yield from self._to_native(objects)
        elif not before.runs_crossplane:
            yield from self._to_crossplane(objects)
        else:
            objects = dataclasses.replace(
                objects, unsimulated=kinds_defined_by(after.plain_objects), opaque=after.opaque
            )
            changes = [
                *objects.changes(before.synced, after.synced),
                *objects.changes(before.bundled, after.bundled),
                *self._values(),
                *_own_objects(before.own_objects, after, objects),
                *Claims(before, after, objects.redactor).changes(),
            ]
            yield from self._on_version(has_changes=bool(changes))
            yield from changes

    def _to_crossplane(self, objects: Objects) -> Iterator[Change]:
        leaving = dataclasses.replace(objects, is_leaving=True)
        native = list(leaving.changes(self.before.synced, self.after.synced))
        claims = Claims(None, self.after, objects.redactor)
        assert objects.delivery
        handover = Handover(objects.operators, objects.delivery, claims.after)
        hazards = entering_crossplane(_levels(claims.after), native)
        yield self._switch((*hazards, *handover.hazards()))
        yield from native
        yield from _own_objects({}, self.after, objects)
        yield from claims.changes()

    def _to_native(self, objects: Objects) -> Iterator[Change]:
        before, after = self.before, self.after
        if before.runs_crossplane:
            claims = Claims(before, after, objects.redactor)
            yield self._switch(leaving_crossplane(_levels(claims.before), "Switch to native."))
            yield from claims.abandoned(_NO_CROSSPLANE)
            staying = {key: before.own_objects.get(key, d) for key, d in after.own_objects.items()}
            yield from objects.changes(before.own_objects, staying)
        elif _contents(before) != _contents(after):
            note = "The plane is native, so nothing in infrastructure/ is applied."
            yield Change("no-effect", _SOVEREIGN, notes=(note,))
        yield from objects.changes(before.synced, after.synced)

    def _switch(self, hazards: tuple[Hazard, ...]) -> Change:
        old, new = self.before.sovereign, self.after.sovereign
        planes = FieldChange("resource-plane", old.plane, new.plane)
        source = place_of(new.selector, ("resources", 0)) if new.selector and hazards else None
        return Change("changed", _SOVEREIGN, fields=(planes,), hazards=hazards, source=source)

    def _values(self) -> Iterator[Change]:
        before, after = self.before, self.after
        found = list(differences(before.values, after.values))
        if fields := self.releases.objects.redactor.show(found):
            off = {
                api.family: None
                for api in before.blueprint.apis
                if api.is_enabled(before.values) and not api.is_enabled(after.values)
            }
            notes = tuple(
                f"Helm keeps what {family} installed, and its claims go on as they are."
                for family in off
            )
            hazards: tuple[Hazard, ...] = ()
            if unseen := [each.name for each in found if self._may_reach_resources(each)]:
                why = f"the plan cannot see what changing {some(unseen)} does to existing resources"
                hazards = (Hazard.unknown(why),)
            yield Change("changed", "Chart values", fields=fields, notes=notes, hazards=hazards)

    def _may_reach_resources(self, difference: Difference) -> bool:
        """Tell whether a chart value acts through a template. What scripts read is simulated."""
        top, name = str(difference.path[0]), str(difference.path[1:2] and difference.path[1])
        used = {claim.api.family for claim in self.before.claims.values()}
        if top == "guard":
            return difference.old is True  # It would be off before this commit's claims are pruned.
        if family := self.after.blueprint.families.get(top):
            switches = {"enabled", *(api.switch for api in self.after.blueprint.apis)}
            templates = (it for path, it in family.files.items() if path.startswith("templates/"))
            is_read = any(name in read_text(it) for it in templates if it.suffix != ".txt")
            return top in used and name not in switches and is_read
        return bool(used) and top != "cluster" and (top, name) not in _HARMLESS_VALUES

    def _on_version(self, *, has_changes: bool) -> Iterator[Change]:
        """Say which chart the sovereign gets, unless that is simply the newest."""
        before, after = self.before, self.after
        head, wanted = self.releases.head, _range(after.sovereign)
        old, new = before.blueprint.version, after.blueprint.version
        is_new_release = head.version != self.releases.base.version
        ranges = " or ".join(dict.fromkeys((_range(before.sovereign), wanted)))
        is_moved = wanted != _range(before.sovereign)
        note = (
            f"Git lacks the chart that {ranges} stands for, so this is planned with version "
            f"{new}, and shows nothing that another version does differently."
        )
        if is_moved and not (self.is_known and self.releases.knows_published):
            why = "the sovereign may get another chart, and the two could not be compared"
            step = (
                "Plan with the bp of the new version, and give the old chart with --base-chart "
                "or --published."
            )
            hazard = Hazard(HazardType.UNKNOWN, why, (step,))
            yield Change("affected", "Chart", notes=(note,), hazards=(hazard,))
        elif not self.is_known and (has_changes or is_new_release):
            yield Change("affected", "Chart", notes=(note,))
        elif is_new_release and after.blueprint is not head:
            notes = (f"It follows {wanted}, which leaves out {head.version}, so it runs {new}.",)
            yield Change("no-effect", "Chart", notes=(*notes, *self._on_moving_up()))
        elif old != new:
            yield Change("changed", "Chart", fields=(FieldChange("version", old, new),))

    def _on_moving_up(self) -> Iterator[str]:
        moved = dataclasses.replace(self.after, blueprint=self.releases.head)
        opening = f"Moving it to {moved.blueprint.version}"
        try:
            changes = Claims(self.before, moved, self.releases.objects.redactor).changes()
        except FindingsError:
            yield f"{opening} would need changes to its claims."
            return
        found = Counter(hazard.type for change in changes for hazard in change.hazards)
        if found:
            kinds = ", ".join(f"{name} ({number})" for name, number in sorted(found.items()))
            yield f"{opening} would be unsafe: {kinds}."


def _addition(after: SovereignAtRevision, objects: Objects) -> Iterator[Change]:
    plane = FieldChange("resource-plane", None, after.sovereign.plane)
    yield Change("created", _SOVEREIGN, fields=(plane,))
    native = {key: each for key, each in after.synced.items() if key.kind != "FluxInstance"}
    yield from objects.changes({}, native)
    if after.runs_crossplane:
        yield from _own_objects({}, after, objects)
        yield from Claims(None, after, objects.redactor).changes()


def _removal(before: SovereignAtRevision, objects: Objects) -> Iterator[Change]:
    last = "Remove the sovereign."
    leaving = dataclasses.replace(objects, is_leaving=True, delivery=before.delivery)
    hazards = leaving_native(list(leaving.changes(before.synced, {})), last)
    kept: list[Change] = []
    if before.runs_crossplane:
        claims = Claims(before, before, objects.redactor)
        hazards += leaving_crossplane(_levels(claims.before), last)
        kept = claims.abandoned(_NO_FOLDER)
    yield Change("removed", _SOVEREIGN, notes=("Its cluster is left as it is.",), hazards=hazards)
    yield from kept


def _own_objects(
    old: Mapping[Identity, Document], after: SovereignAtRevision, objects: Objects
) -> Iterator[Change]:
    report = Report()
    fresh = [it for key, it in after.own_objects.items() if key not in old]
    fresh = [it for it in fresh if Identity.of(it.data, namespaced=True) not in after.opaque]
    admit_objects(after.blueprint, fresh, report)
    if report.errors:  # A misspelt claim would otherwise pass for someone else's kind.
        raise FindingsError(report.errors)
    return objects.changes(old, after.own_objects)


def _delivery(
    old: Sovereign, new: Sovereign | None, blueprint: Blueprint, releases: Releases
) -> Delivery:
    values = blueprint.values(old.values)
    used = {
        api.family for it in old.delivered.values() if (api := blueprint.api_of(it.document.data))
    }
    credentials = secrets_named_in({key: field(values, key, "providerConfig") for key in used})
    is_update = bool(
        new and old.inputs == new.inputs and _is_shipped(new.bundle) and not _is_shipped(old.bundle)
    )
    history = History(releases.revision, old, releases.scratch)
    return Delivery(old, new, history, frozenset(credentials), is_update)


def _is_shipped(bundle: Document | None) -> bool:
    """Tell whether a bundle is the installed one, but for the health checks that are generated."""
    return bundle is not None and _without_health_checks(bundle) == _shipped_bundle()


@functools.cache
def _shipped_bundle() -> list[str]:
    return _without_health_checks(read_documents(installed_source(BUNDLE) / "resourceset.yaml")[0])


def _without_health_checks(bundle: Document) -> list[str]:
    lines = (line for _, text in leaves(bundle.data.get("spec")) for line in str(text).split("\n"))
    return [line for line in lines if "current: *ready}" not in line]


def _load(fleet: Fleet, name: str) -> Sovereign | None:
    # Git leaves empty folders behind when their files are removed.
    if not fleet.is_sovereign(name) or not next(fleet.sources.below(f"{CLUSTERS}/{name}"), None):
        return None
    sovereign = fleet.load(name)
    if sovereign.findings:
        raise FindingsError(sovereign.findings)
    return sovereign


def _range(sovereign: Sovereign) -> str:
    return text_at(sovereign.inputs, "version") or "*"


def _contents(side: SovereignAtRevision) -> dict[Identity, Json]:
    return {Identity.of(document.data): document.data for document in side.sovereign.infrastructure}


def _levels(cluster: Cluster) -> Mapping[Identity, Level | None]:
    """Each claim's level. One of an API that has none counts as Observe if it only reads."""
    levels = {}
    for identity in cluster.claims:
        outcome = cluster.outcome(identity)
        only_reads = outcome.complete and all(
            policies_of(resource) == {"Observe"}
            for each in outcome.tree()
            for key, resource in each.resources.items()
            if key not in each.children
        )
        levels[identity] = outcome.level or (Level.OBSERVE if only_reads else None)
    return levels
