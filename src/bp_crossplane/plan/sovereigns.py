"""The plan of one sovereign."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

from bp_crossplane.blueprint import Report, admit_objects
from bp_crossplane.fleet import CLUSTERS, Fleet, Sovereign
from bp_crossplane.manifests import FindingsError, Identity, Json, Level, mappings_at, text_at
from bp_crossplane.plan.claims import Claims
from bp_crossplane.plan.cluster import Cluster
from bp_crossplane.plan.fields import Redactor, differences
from bp_crossplane.plan.model import Change, FieldChange, Hazard, SovereignPlan
from bp_crossplane.plan.objects import Objects, kinds_defined_by
from bp_crossplane.plan.planes import entering_crossplane, leaving_crossplane, leaving_native
from bp_crossplane.plan.redirects import redirects
from bp_crossplane.plan.releases import Releases
from bp_crossplane.plan.revisions import SovereignAtRevision
from bp_crossplane.simulate import policies_of

_SOVEREIGN = "Sovereign"
_NO_CROSSPLANE = "The claim stays in the cluster, but Crossplane is uninstalled."
_NO_FOLDER = "Flux stops at the missing folder, so the claim lives on outside Git."


@dataclasses.dataclass
class Planner:
    """Compares sovereigns between two fleets."""

    base: Fleet
    head: Fleet
    releases: Releases

    def plan(self, name: str) -> SovereignPlan:
        """A sovereign that cannot be rendered gets findings, and no changes."""
        try:
            old, new = (_load(fleet, name) for fleet in (self.base, self.head))
            return SovereignPlan(name, list(self._changes(old, new)))
        except FindingsError as error:
            return SovereignPlan(name, findings=sorted(set(error.findings)))

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor([*self.releases.base.tables.values(), *self.releases.head.tables.values()])

    @cached_property
    def _objects(self) -> Objects:
        return Objects(self._redactor, self.releases.head.tables)

    def _objects_of(self, sovereign: SovereignAtRevision) -> Objects:
        return dataclasses.replace(
            self._objects, unsimulated=kinds_defined_by(sovereign.plain_objects)
        )

    def _changes(self, old: Sovereign | None, new: Sovereign | None) -> Iterator[Change]:
        releases, before = self.releases, None
        was = releases.before(_range(old)) if old and old.inputs else None
        if old:
            before = SovereignAtRevision(self.base, old, was or releases.base, is_base=True)
        if new is None:
            yield from self._removal(before) if before else ()
            return
        will_be = releases.after(_range(new)) if new.inputs else releases.head
        otherwise = before.blueprint if before else releases.head
        after = SovereignAtRevision(self.head, new, will_be or otherwise, before)
        if will_be:
            after.check_values()
        if before is None:
            yield from self._addition(after)
            return
        if hazards := tuple(redirects(before, after, releases.revision.repository.prefix)):
            yield Change("affected", _SOVEREIGN, hazards=hazards)
        if not after.runs_crossplane:
            yield from self._to_native(before, after)
        elif not before.runs_crossplane:
            yield from self._to_crossplane(before, after)
        else:
            changes = list(self._staying(before, after))
            yield from self._on_version(before, after, changes, is_known=bool(was and will_be))
            yield from changes

    def _addition(self, after: SovereignAtRevision) -> Iterator[Change]:
        plane = FieldChange("resource-plane", None, after.sovereign.plane)
        yield Change("created", _SOVEREIGN, fields=(plane,))
        native = {key: each for key, each in after.synced.items() if key.kind != "FluxInstance"}
        yield from self._objects.changes({}, native)
        if after.runs_crossplane:
            yield from self._own_objects(None, after)
            yield from Claims(None, after, self._redactor).changes({})

    def _removal(self, before: SovereignAtRevision) -> Iterator[Change]:
        last = "Remove the sovereign."
        leaving = dataclasses.replace(self._objects, is_leaving=True)
        hazards = leaving_native(list(leaving.changes(before.synced, {})), last)
        kept: list[Change] = []
        if before.runs_crossplane:
            claims = Claims(before, before, self._redactor)
            hazards += leaving_crossplane(_levels(claims.before), last)
            kept = claims.abandoned(_NO_FOLDER)
        note = "Its cluster is left as it is."
        yield Change("removed", _SOVEREIGN, notes=(note,), hazards=hazards)
        yield from kept

    def _to_crossplane(
        self, before: SovereignAtRevision, after: SovereignAtRevision
    ) -> Iterator[Change]:
        leaving = dataclasses.replace(self._objects, is_leaving=True)
        native = list(leaving.changes(before.synced, after.synced))
        claims = Claims(None, after, self._redactor)
        yield _switch(before, after, entering_crossplane(_levels(claims.after), native))
        yield from native
        yield from self._own_objects(None, after)
        yield from claims.changes({})

    def _to_native(
        self, before: SovereignAtRevision, after: SovereignAtRevision
    ) -> Iterator[Change]:
        if before.runs_crossplane:
            claims = Claims(before, after, self._redactor)
            hazards = leaving_crossplane(_levels(claims.before), "Switch to native.")
            yield _switch(before, after, hazards)
            yield from claims.abandoned(_NO_CROSSPLANE)
            staying = {key: before.own_objects.get(key, d) for key, d in after.own_objects.items()}
            pruning = dataclasses.replace(self._objects, keeps_namespaces=True)
            yield from pruning.changes(before.own_objects, staying)
        elif _contents(before) != _contents(after):
            note = "The plane is native, so nothing in infrastructure/ is applied."
            yield Change("no-effect", _SOVEREIGN, notes=(note,))
        yield from self._objects.changes(before.synced, after.synced)

    def _staying(self, before: SovereignAtRevision, after: SovereignAtRevision) -> Iterator[Change]:
        yield from self._objects_of(after).changes(before.synced, after.synced)
        yield from self._objects.changes(before.bundled, after.bundled)
        yield from self._values(before, after)
        yield from self._own_objects(before, after)
        yield from self._claims(before, after)

    def _claims(self, before: SovereignAtRevision, after: SovereignAtRevision) -> list[Change]:
        gone = frozenset(before.own_objects.keys() - after.own_objects.keys())
        has_lost = before.claims.keys() - after.claims.keys()
        claims = Claims(before, after, self._redactor, gone)
        return claims.changes(after.unlisted_claims() if has_lost else {})

    def _own_objects(
        self, before: SovereignAtRevision | None, after: SovereignAtRevision
    ) -> Iterator[Change]:
        old = before.own_objects if before else {}
        report = Report()
        fresh = [document for key, document in after.own_objects.items() if key not in old]
        admit_objects(after.blueprint, fresh, report)
        if report.errors:  # A misspelt claim would otherwise pass for someone else's kind.
            raise FindingsError(report.errors)
        step = after.sovereign.claims_step
        patches = mappings_at(step.data if step else None, "spec", "patches")
        keeps = any(text_at(patch, "target", "kind") == "Namespace" for patch in patches)
        objects = dataclasses.replace(self._objects_of(after), keeps_namespaces=keeps)
        yield from objects.changes(old, after.own_objects)

    def _values(self, before: SovereignAtRevision, after: SovereignAtRevision) -> Iterator[Change]:
        if fields := self._redactor.show(differences(before.values, after.values)):
            off = {
                api.family: None
                for api in before.blueprint.apis
                if api.is_enabled(before.values) and not api.is_enabled(after.values)
            }
            notes = tuple(
                f"Helm keeps what {family} installed, and its claims go on as they are."
                for family in off
            )
            yield Change("changed", "Chart values", fields=fields, notes=notes)

    def _on_version(
        self,
        before: SovereignAtRevision,
        after: SovereignAtRevision,
        changes: list[Change],
        *,
        is_known: bool,
    ) -> Iterator[Change]:
        """Say which chart the sovereign gets, unless that is simply the newest."""
        head, wanted = self.releases.head, _range(after.sovereign)
        old, new = before.blueprint.version, after.blueprint.version
        is_new_release = head.version != self.releases.base.version
        if not is_known and (changes or is_new_release):
            ranges = " or ".join(dict.fromkeys((_range(before.sovereign), wanted)))
            note = (
                f"Git lacks the chart that {ranges} stands for, so this is planned with version "
                f"{new}, and shows nothing that another version does differently."
            )
            yield Change("affected", "Chart", notes=(note,))
        elif is_new_release and after.blueprint is not head:
            notes = (f"It follows {wanted}, which leaves out {head.version}, so it runs {new}.",)
            yield Change("no-effect", "Chart", notes=(*notes, *self._on_moving_up(before, after)))
        elif old != new:
            yield Change("changed", "Chart", fields=(FieldChange("version", old, new),))

    def _on_moving_up(
        self, before: SovereignAtRevision, after: SovereignAtRevision
    ) -> Iterator[str]:
        moved = SovereignAtRevision(after.fleet, after.sovereign, self.releases.head, before)
        opening = f"Moving it to {moved.blueprint.version}"
        try:
            changes = self._claims(before, moved)
        except FindingsError:
            yield f"{opening} would need changes to its claims."
            return
        found = Counter(hazard.type for change in changes for hazard in change.hazards)
        if found:
            kinds = ", ".join(f"{name} ({number})" for name, number in sorted(found.items()))
            yield f"{opening} would be unsafe: {kinds}."


def _load(fleet: Fleet, name: str) -> Sovereign | None:
    # Git leaves an empty folder behind when its files are removed.
    if next(fleet.sources.below(f"{CLUSTERS}/{name}"), None) is None:
        return None
    sovereign = fleet.load(name)
    if sovereign.findings:
        raise FindingsError(sovereign.findings)
    return sovereign


def _range(sovereign: Sovereign) -> str:
    return text_at(sovereign.inputs, "version") or "*"


def _contents(side: SovereignAtRevision) -> dict[Identity, Json]:
    return {Identity.of(document.data): document.data for document in side.sovereign.infrastructure}


def _switch(
    before: SovereignAtRevision, after: SovereignAtRevision, hazards: tuple[Hazard, ...]
) -> Change:
    planes = FieldChange("resource-plane", before.sovereign.plane, after.sovereign.plane)
    selector = after.sovereign.selector
    source = f"{selector.file}:{selector.line(('resources', 0))}" if selector and hazards else None
    return Change("changed", _SOVEREIGN, fields=(planes,), hazards=hazards, source=source)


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
