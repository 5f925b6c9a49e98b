"""Holds one sovereign's cluster against Git, and walks it from Flux's source to the resources."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from bp_crossplane.blueprint import Blueprint
from bp_crossplane.blueprint.advice import Advice
from bp_crossplane.fleet import Sovereign
from bp_crossplane.fleet.delivery import KUSTOMIZE_GROUP, Delivered
from bp_crossplane.manifests import Identity, Json, group_of, mappings_at, text_at
from bp_crossplane.manifests.secrets import is_sensitive_name
from bp_crossplane.status.causes import find_causes
from bp_crossplane.status.claims import Claim
from bp_crossplane.status.conditions import printable
from bp_crossplane.status.deletions import STUCK, Deletions, deleted_at
from bp_crossplane.status.flux import Delivery, delivery_chain
from bp_crossplane.status.model import Difference, Problem, Severity, SovereignStatus, Subject
from bp_crossplane.status.packages import package_problems
from bp_crossplane.status.snapshot import PACKAGES, XRDS, Snapshot, group_kind, take_snapshot

if TYPE_CHECKING:
    from bp_crossplane.cluster import Cluster


class Diagnosis:
    """What Git says of one sovereign, ready to be held against its cluster."""

    def __init__(
        self, sovereign: Sovereign, blueprint: Blueprint, advice: Mapping[str, Sequence[Advice]]
    ) -> None:
        """`advice` is by the family's key."""
        self.sovereign, self._blueprint, self._advice = sovereign, blueprint, advice
        # Whether each kind of claim and composite is namespaced.
        self._kinds: dict[tuple[str, str], bool] = {}
        committed = (each.document for each in sovereign.delivered.values())
        xrds = [it for it in committed if Identity.of(it.data)[:2] == group_kind(XRDS)]
        for xrd in (*(api.xrd for api in blueprint.apis), *xrds):
            spec = xrd.data.get("spec")
            group, is_namespaced = text_at(spec, "group"), _has_namespaced_composites(xrd.data)
            self._kinds[group, text_at(spec, "names", "kind")] = is_namespaced
            self._kinds[group, text_at(spec, "claimNames", "kind")] = True
        self._in_git = {
            Identity.of(each.document.data, namespaced=self._kinds[identity[:2]]): each
            for identity, each in sovereign.delivered.items()
            if identity[:2] in self._kinds
        }
        appliers = dict.fromkeys(each.applier for each in self._in_git.values())
        self._chain = delivery_chain(sovereign, appliers)

    def read(self, cluster: "Cluster") -> Snapshot:
        delivery = [(each.data["apiVersion"], each.data["kind"]) for each in self._chain]
        managed = [key for key, table in self._blueprint.tables.items() if table.is_managed]
        return take_snapshot(cluster, delivery, {*self._kinds}, managed)

    def judge(self, snapshot: Snapshot, context: str, now: datetime) -> SovereignStatus:
        delivery = Delivery(self.sovereign, self._chain, snapshot)
        claims = list(self._claims(snapshot, delivery))
        deletions = Deletions(snapshot, claims, now)
        verdicts = [
            deletions.of_claim(each) if deleted_at(each.obj) else each.problems() for each in claims
        ]
        leftovers = deletions.of_leftovers()
        drift = [list(_drift(each)) for each in claims]
        missing = [
            _not_in_cluster(identity, each, delivery)
            for identity, each in self._in_git.items()
            if identity not in snapshot.objects and not each.is_skipped
            if "${" not in f"{identity}"
        ]
        extra = [_not_in_git(each.subject) for each in claims if self._is_extra(each)]
        lacking = {each.subject for each in missing}
        problems = [
            *delivery.problems(),
            *package_problems(snapshot, delivery.releases("crossplane")),
            # A referent that Git has is not to be added: it has not been applied.
            *(each for verdict in verdicts for each in verdict if each.subject not in lacking),
            *leftovers,
            *missing,
            *extra,
            # A claim that is not Ready says itself what becomes of a difference.
            *(
                _drifted(it)
                for it, verdict in zip(drift, verdicts, strict=True)
                if it and not verdict
            ),
            *self._git_problems(),
        ]
        own = [*(verdict[0] for verdict in verdicts if verdict), *leftovers]
        return SovereignStatus(
            self.sovereign.name,
            context,
            self.sovereign.plane,
            chart_version=delivery.chart_version,
            applied_commit=delivery.applied_commit,
            fetched_commit=delivery.fetched_commit,
            ready_claims=verdicts.count([]),
            claims=len(claims) + len(missing),
            causes=find_causes(map(self._placed, problems)),
            drift=tuple(each for found in drift for each in found),
            not_in_cluster=tuple(each.subject for each in missing),
            not_in_git=tuple(each.subject for each in extra),
            stuck_deletions=tuple(each.subject for each in own if each.reason == STUCK),
        )

    def _claims(self, snapshot: Snapshot, delivery: Delivery) -> Iterator[Claim]:
        providers = [Identity.of(each) for each in snapshot.of_kind(PACKAGES[1])]
        core, configs = (delivery.releases(it) for it in ("crossplane", "bp-crossplane-configs"))
        tables = self._blueprint.tables.values()
        fields = (each for table in tables for each in table.for_provider.items())
        sensitive = frozenset(name for name, facts in fields if facts.sensitive)
        for identity, obj in snapshot.objects.items():
            if identity[:2] not in snapshot.xrds or _is_composed(obj):
                continue
            api, written = self._blueprint.api_of(obj), self._in_git.get(identity)
            own = self._blueprint.family_of(api).providers if api else None
            yield Claim(
                Subject(identity, written.document if written else None),
                obj,
                snapshot,
                self._advice[api.family] if api else (),
                tuple(each for each in providers if own is None or each.name in own),
                core,
                configs,
                sensitive,
            )

    def _is_extra(self, claim: Claim) -> bool:
        """Tell whether Git should have a claim, and is known not to."""
        if claim.subject.document or deleted_at(claim.obj) or self.sovereign.findings:
            return False
        namespace, name = (
            text_at(claim.obj, "metadata", "labels", f"{KUSTOMIZE_GROUP}/{each}")
            for each in ("namespace", "name")
        )
        if not name:
            # The broker makes composites, and they are never in Git.
            return not claim.snapshot.is_composite(claim.obj)
        applier = self.sovereign.appliers.get(
            Identity(KUSTOMIZE_GROUP, "Kustomization", namespace, name)
        )
        if applier is None:
            return True
        return not applier.gaps and not any("${" in f"{it.identity}" for it in applier.objects)

    def _placed(self, problem: Problem) -> Problem:
        """Give its file to a ProviderConfig or an XRD that the sovereign has in Git."""
        identity = problem.subject.identity
        written = self.sovereign.delivered.get(identity._replace(namespace="default"))
        if identity.namespace or problem.subject.document or written is None:
            return problem
        return dataclasses.replace(problem, subject=Subject(identity, written.document))

    def _git_problems(self) -> Iterator[Problem]:
        for finding in self.sovereign.findings[:1]:
            subject = Subject(Identity("", "Sovereign", "", self.sovereign.name))
            message = f"{finding.file}:{finding.line}: {finding.message}"
            advice = "Run `bp validate`. Until these files build, this report may lack claims."
            yield Problem("git", subject, "InvalidFiles", message, advice)


def _has_namespaced_composites(xrd: Json) -> bool:
    usual = "Namespaced" if text_at(xrd, "apiVersion").endswith("/v2") else "LegacyCluster"
    return (text_at(xrd, "spec", "scope") or usual) == "Namespaced"


def _is_composed(obj: Json) -> bool:
    owners = mappings_at(obj, "metadata", "ownerReferences")
    return bool(text_at(obj, "spec", "claimRef", "name")) or any(
        each.get("controller") and group_of(each) == group_of(obj) for each in owners
    )


def _not_in_cluster(identity: Identity, written: Delivered, delivery: Delivery) -> Problem:
    return Problem(
        "git",
        Subject(identity, written.document),
        "NotInCluster",
        "Your working tree has the claim, and the cluster does not.",
        "If it is new, merge it and wait for Flux. If it was removed, pull.",
        Severity.DIFFERING,
        delivery.obstacles(written.applier),
    )


def _not_in_git(subject: Subject) -> Problem:
    message = "The cluster has the claim, and your working tree does not."
    advice = "Pull. If it was made by hand, add it to Git: deleting it may delete its resource."
    return Problem("git", subject, "NotInGit", message, advice, Severity.DIFFERING)


def _drift(claim: Claim) -> Iterator[Difference]:
    document = claim.subject.document
    for entry in mappings_at(claim.obj, "status", "drift"):
        name, *values = (printable(text_at(entry, each)) for each in ("field", "claimed", "live"))
        last = name.rpartition(".")[2]
        if is_sensitive_name(last):
            values = ["(hidden)", "(hidden)"]
        subject = claim.subject
        if document:
            subject = dataclasses.replace(subject, field=("spec", "parameters", last))
        yield Difference(subject, name, *values)


def _drifted(found: list[Difference]) -> Problem:
    message = f"The resource differs from the claim in: {', '.join(it.field for it in found)}."
    advice = "Write the live values in the claim, or raise its management to have them replaced."
    return Problem("git", found[0].claim, "Drift", printable(message), advice, Severity.DIFFERING)
