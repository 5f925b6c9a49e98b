"""What Flux says of a sovereign's delivery, from its source to the claims step.

The reasons are those of Flux Operator 0.58, source- and kustomize-controller 1.8 and
helm-controller 1.5.
"""

import re
from collections.abc import Iterable, Iterator

from bp_crossplane.fleet import Sovereign
from bp_crossplane.fleet.delivery import SOURCE_GROUP, Applier
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.manifests import (
    Document,
    Identity,
    Json,
    field,
    group_of,
    is_a,
    mappings_at,
    text_at,
)
from bp_crossplane.status.conditions import Condition, condition, printable
from bp_crossplane.status.model import Problem, Severity, Stage, Subject
from bp_crossplane.status.snapshot import PACKAGES, XRDS, Snapshot, group_kind

# How Flux names an object that failed a health check.
_UNHEALTHY = re.compile(r"\b(\w+)/(?:([\w.-]+)/)?([\w.:-]+) status: '")
_WAITS_FOR_INPUT = ("DependencyNotReady", "SourceNotReady", "ArtifactFailed")
_UNDER_WAY = ("", "Progressing", "ProgressingWithRetry", "HealthCheckCanceled")
_VALIDATE = "Run `bp validate`, mend what it finds, and push."
_ADVICE = {
    "VerificationError": (
        "The chart's signature is missing, or not that of the signer in inputs.yaml. Find out who "
        "pushed it. Flux tries only the highest version that fits, so pin the last good one."
    ),
    "AuthenticationFailed": "Create or mend the Secret that it logs in with, in its namespace.",
    "GitOperationFailed": "Check the URL, the ref and the pullSecret in flux-instance.yaml.",
    "OCIArtifactPullFailed": (
        "Check that the version is published, and the registry and pullSecrets in inputs.yaml."
    ),
    "ArtifactFailed": "Check that its source is Ready, and that its path exists in that commit.",
    "BuildFailed": _VALIDATE,
    "InvalidCELExpression": _VALIDATE,
    "InvalidDefaultValues": _VALIDATE,
    "ReconciliationFailed": "Mend what the message names, and push. `bp validate` may find it too.",
    "PruneFailed": "Put the object back in Git, or allow its deletion as the message says.",
    "InstallFailed": "Mend what Helm names; `bp validate` checks the values in inputs.yaml.",
    "UpgradeFailed": "Mend what Helm names, or pin the last good version in inputs.yaml.",
}


def delivery_chain(sovereign: Sovereign, appliers: Iterable[Applier]) -> list[Document]:
    """Return Flux's objects in the order that they act, with any others that deliver claims."""
    sync = next(iter(sovereign.appliers.values()))
    chain: list[Document | None] = [
        *(each for each in sovereign.objects if is_a(each.data, OPERATOR_GROUP, "FluxInstance")),
        *(sync.source, sync.document, sovereign.input_provider, sovereign.bundle),
        *(each for each in sovereign.bundled if group_of(each.data).endswith(".fluxcd.io")),
    ]
    for applier in appliers:
        chain += _lineage(applier)
    return list({_identity(each): each for each in chain if each}.values())


def _lineage(applier: Applier | None) -> list[Document | None]:
    return [*_lineage(applier.parent), applier.source, applier.document] if applier else []


def _identity(document: Document) -> Identity:
    return Identity.of(document.data, namespaced=True)


class Delivery:
    """The chain of one sovereign, as its cluster has it."""

    def __init__(self, sovereign: Sovereign, chain: list[Document], snapshot: Snapshot) -> None:
        self._sovereign, self._snapshot = sovereign, snapshot
        self._chain = {_identity(each): each for each in chain}
        self._sync = next(iter(sovereign.appliers.values()))

    @property
    def chart_version(self) -> str | None:
        release = self._live(self._sovereign.rendered("HelmRelease", "bp-crossplane-apis"))
        history = mappings_at(release, "status", "history")
        running = (it for it in history if it.get("status") in ("deployed", "superseded"))
        # Flux appends the digest.
        return printable(text_at(next(running, None), "chartVersion")).partition("+")[0] or None

    @property
    def applied_commit(self) -> str | None:
        step = self._live(self._sovereign.claims_step or self._sync.document)
        return _commit(text_at(step, "status", "lastAppliedRevision"))

    @property
    def fetched_commit(self) -> str | None:
        return _commit(text_at(self._live(self._sync.source), "status", "artifact", "revision"))

    def releases(self, *names: str) -> tuple[Identity, ...]:
        """Identify HelmReleases of the bundle."""
        return tuple(it for it in self._chain if it.kind == "HelmRelease" and it.name in names)

    def obstacles(self, applier: Applier) -> tuple[Identity, ...]:
        """Name what could keep an applier from applying. A health check comes only afterwards."""
        ready = condition(self._snapshot.objects.get(applier.identity), "Ready")
        is_past_applying = ready.reason in ("HealthCheckFailed", "Progressing")
        source = [_identity(applier.source)] if applier.source else []
        return (*source, *([] if is_past_applying else [applier.identity]))

    def problems(self) -> Iterator[Problem]:
        earlier: list[Identity] = []
        for identity, document in self._chain.items():
            subject = Subject(identity, document)
            if (obj := self._snapshot.objects.get(identity)) is None:
                yield self._missing(subject, tuple(earlier))
            elif problem := self._judge(subject, obj):
                yield problem
            earlier.append(identity)

    def _live(self, document: Document | None) -> Json | None:
        return self._snapshot.objects.get(_identity(document)) if document else None

    def _stage(self, identity: Identity) -> Stage:
        is_git = self._sync.source is not None and identity == _identity(self._sync.source)
        return "source" if is_git or identity.kind == "FluxInstance" else "step"

    def _missing(self, subject: Subject, earlier: tuple[Identity, ...]) -> Problem:
        advice = "If it is new, push it and wait for Flux. If not, look at what should apply it."
        if not earlier:
            advice = "Check the context. In a new cluster, install Flux Operator and apply this."
        stage, message = self._stage(subject.identity), "The cluster does not have it."
        return Problem(stage, subject, "NotInstalled", message, advice, follows=earlier)

    def _judge(self, subject: Subject, obj: Json) -> Problem | None:
        identity, ready = subject.identity, condition(obj, "Ready")
        stage = self._stage(identity)
        switch = f"{OPERATOR_GROUP}/reconcile"
        is_disabled = text_at(obj, "metadata", "annotations", switch).lower() == "disabled"
        if is_disabled or field(obj, "spec", "suspend") is True:
            how = f"remove its annotation {switch}" if is_disabled else "run `flux resume` on it"
            message, advice = "No change in Git gets past it.", f"Once that is safe, {how}."
            return Problem(stage, subject, "Suspended", message, advice, Severity.DIFFERING)
        if ready.holds or _is_static(obj) or _is_routine(obj, ready):
            return None

        named = [
            Identity(group, kind, namespace, name)
            for kind, namespace, name in _UNHEALTHY.findall(ready.message)
            for group in [it for it, known in self._snapshot.listed if known == kind] or [""]
        ]
        describe = f"kubectl --namespace {identity.namespace} describe {identity.kind.lower()}"
        reason, message = ready.reason, printable(ready.message)
        advice = _ADVICE.get(reason, f"See `{describe} {identity.name}`.")
        severity, follows = Severity.FAILING, tuple(named)
        if ready.status == "True" or reason in _UNDER_WAY:
            if ready.status in ("True", ""):
                reason, message = "Progressing", "Flux has not looked at it as it is now."
            severity, follows = Severity.WAITING, self._applied_by(identity)
            advice = "Wait. If it lasts, check that Flux's controllers run."
        elif reason in _WAITS_FOR_INPUT:
            follows = self._inputs_of(obj)
        elif named and all(map(self._is_judged, named)):
            # This is a cause only if none of them has a problem any more.
            severity, advice = Severity.WAITING, "What it names has recovered; wait for a retry."
        elif named:
            advice = "Describe what the message names, and look at its pods."
        return Problem(stage, subject, printable(reason), message, advice, severity, follows)

    def _is_judged(self, identity: Identity) -> bool:
        """Tell whether the report would have a problem of this object's."""
        kinds = (*self._snapshot.xrds, *map(group_kind, (*PACKAGES, XRDS)))
        return identity in self._chain or identity[:2] in kinds

    def _applied_by(self, identity: Identity) -> tuple[Identity, ...]:
        """Name what an object's running health check may be waiting for."""
        if identity in self.releases("bp-crossplane-apis"):
            return tuple(it for it in self._snapshot.objects if it.group == "pkg.crossplane.io")
        applier = self._sovereign.appliers.get(identity)
        applied = (each.identity for each in applier.objects) if applier else ()
        # A cluster-scoped object is in the graph as one of the default namespace.
        either = (it for each in applied for it in (each, each._replace(namespace="")))
        return tuple(each for each in either if each in self._snapshot.objects)

    def _inputs_of(self, obj: Json) -> tuple[Identity, ...]:
        """Name an object's source and its dependencies."""
        spec, own = obj["spec"], Identity.of(obj)
        refs = [spec.get("sourceRef"), spec.get("chartRef")]
        refs += [field(spec, "chart", "spec", "sourceRef"), *mappings_at(spec, "dependsOn")]
        wanted = {
            (ref.get("kind", own.kind), ref.get("namespace", own.namespace), ref.get("name"))
            for ref in refs
            if ref
        }
        return tuple(each for each in self._chain if each[1:] in wanted)


def _is_static(obj: Json) -> bool:
    """A HelmRepository of charts in a registry is never reconciled, and has no conditions."""
    return is_a(obj, SOURCE_GROUP, "HelmRepository") and field(obj, "spec", "type") == "oci"


def _is_routine(obj: Json, ready: Condition) -> bool:
    """At each interval Ready is Unknown for a moment, while Flux applies what it had applied."""
    status = obj.get("status", {})
    applied = status.get("lastAppliedRevision")
    is_unchanged = applied and status.get("lastAttemptedRevision", applied) == applied
    generation = obj["metadata"].get("generation")
    is_current = status.get("observedGeneration", generation) == generation
    last = mappings_at(status, "history")[:1]
    was_fine = all(each.get("lastReconciledStatus") == "ReconciliationSucceeded" for each in last)
    return bool(is_unchanged and is_current and was_fine) and ready[:2] == (
        "Unknown",
        "Progressing",
    )


def _commit(revision: str) -> str | None:
    """Take the digest from `refs/heads/main@sha1:DIGEST`."""
    return printable(revision).rpartition(":")[2] or None
