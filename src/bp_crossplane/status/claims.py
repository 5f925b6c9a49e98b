"""Why a claim is not Ready: through its composites to its referents, resources and credentials."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from bp_crossplane.blueprint.advice import Advice
from bp_crossplane.manifests import FieldPath, Identity, Json, field, leaves, text_at
from bp_crossplane.status.conditions import (
    Condition,
    condition,
    printable,
    provider_words,
    texts_in,
    without_secrets,
)
from bp_crossplane.status.model import Problem, Severity, Subject
from bp_crossplane.status.snapshot import PACKAGES, Snapshot, Trail, group_kind

PAUSED = "crossplane.io/paused"
# Reasons that any script may give. A family's own advice comes first.
COMMON_ADVICE = (
    Advice(["WaitingForSecret"], "Create or mend the Secret that the message names."),
    Advice(["ProviderError"], "A passing error heals by itself. Otherwise mend what it names."),
)
# The words of shared.references, and of shared.core.
_REFERENT = re.compile(
    r"\b([A-Z]\w+) ([a-z0-9.-]+) (?:does not exist|is being deleted|to be usable)"
)
_JUDGED_GENERATION = re.compile(r"\[claim generation (\w+)\]$")
_NO_SUCH_SECRET = re.compile(r'\b(?:Secret|secrets) \\?"([a-z0-9.-]+)\\?" not found')
_ABSENT = "external resource does not exist"


@dataclasses.dataclass(frozen=True)
class Claim:
    """A claim in the cluster, or a composite that nothing else has made."""

    subject: Subject
    obj: Json
    snapshot: Snapshot
    advice: Sequence[Advice]
    # The providers of its family.
    providers: tuple[Identity, ...]
    # The releases of Crossplane itself and of the ProviderConfigs.
    core: tuple[Identity, ...]
    configs: tuple[Identity, ...]
    # The names of the fields that a kind table marks sensitive.
    sensitive: frozenset[str]

    def problems(self) -> list[Problem]:
        """Return nothing if it is Ready, and otherwise its own problem followed by its causes."""
        below = self.snapshot.below(self.obj)
        # Crossplane, an admission policy or a user's script may quote a resource too.
        secrets = [it for _, obj in below for it in texts_in(obj, self.sensitive.__contains__)]
        return [
            dataclasses.replace(each, message=without_secrets(each.message, secrets))
            for each in self._problems(below)
        ]

    def _problems(self, below: list[tuple[Trail, Json]]) -> list[Problem]:
        for trail, obj in [((), self.obj), *below]:
            if text_at(obj, "metadata", "annotations", PAUSED) == "true":
                advice = f"Once that is safe, remove the annotation {PAUSED}."
                message = "Crossplane does not reconcile it."
                return [self._problem("ReconcilePaused", message, advice, through=trail)]
        if (synced := condition(self.obj, "Synced")).fails and not self._is_composite:
            advice = "Mend what the message names. `bp validate` may find it too."
            return [self._problem(synced.reason, synced.message, advice)]

        # A pool repeats its members' words, so among equals the deepest counts.
        composites = [(trail, obj) for trail, obj in below if self.snapshot.is_composite(obj)]
        composites.sort(key=lambda each: -len(each[0]))
        if verdicts := [found for each in composites if (found := self._judge(*each))]:
            return min(verdicts, key=lambda found: found[0].severity)
        if below and self._has_passed():
            return []
        xrd = Identity.of(self.snapshot.xrds[self.subject.identity[:2]])
        message = "Crossplane has not judged the claim as it is now."
        advice = "Wait. If it lasts, check that the pods of Crossplane and its function run."
        follows = (*self.core, xrd, *self._functions())
        return [self._problem("Waiting", message, advice, Severity.WAITING, follows)]

    def blame_config(self, problem: Problem, resources: list[tuple[Trail, Json]]) -> list[Problem]:
        """Make a problem the echo of a ProviderConfig's, if a failing resource shows one."""
        for trail, resource in resources:
            identity = self.snapshot.provider_config_of(resource)
            if identity and (fault := self._config_fault(identity, problem, resource)):
                subject = Subject(identity)
                found = dataclasses.replace(
                    fault, stage="config", subject=subject, through=trail, claim=self.subject
                )
                return [dataclasses.replace(problem, follows=(identity,)), found]
        return [problem]

    def advice_for(self, reason: str, message: str) -> Advice | None:
        entries = (*self.advice, *COMMON_ADVICE)
        return next((each for each in entries if each.fits(reason, message)), None)

    @property
    def _is_composite(self) -> bool:
        return self.snapshot.is_composite(self.obj)

    def _has_passed(self) -> bool:
        """Apply the bundle's health check."""
        verdict = condition(self.obj, "Fulfilled")
        judged = _JUDGED_GENERATION.search(verdict.message)
        is_current = not judged or judged[1] == str(field(self.obj, "metadata", "generation"))
        is_fulfilled = not verdict.status or (verdict.holds and is_current)
        return is_fulfilled and all(condition(self.obj, it).holds for it in ("Synced", "Ready"))

    def _judge(self, trail: Trail, composite: Json) -> list[Problem]:
        synced, verdict = condition(composite, "Synced"), condition(composite, "Fulfilled")
        if synced.fails:
            # A claim does not repeat this, and stays Ready.
            advice = (
                "Check that the function's pod runs, and the provider's. If they do, replay the "
                "reconcile with `bp render --observed`."
            )
            follows = self._functions() + (self.providers if "no matches" in synced.message else ())
            problem = self._problem("CannotCompose", synced.message, advice, through=trail)
            return [dataclasses.replace(problem, follows=follows)]
        verdict = verdict if verdict.status else condition(composite, "Ready")
        if not verdict.fails:
            return []
        failing = [
            ((*trail, Identity.of(each)), each)
            for each in self.snapshot.composed(composite)
            if not self.snapshot.is_composite(each) and complaint(each).fails
        ]
        problem = self._explain(verdict, failing[0][0] if failing else trail)
        if problem.severity == Severity.WAITING:
            # A script of the user's own may only wait, whatever the provider says.
            for at, resource in failing:
                said = condition(resource, "Synced")
                if said.fails and not said.is_stale and _ABSENT not in said.message:
                    words = provider_words(resource, said.message)
                    problem = self._explain(Condition("False", "ProviderError", words), at)
                    break
        if problem.severity == Severity.WAITING and (found := self._blame_referents(problem)):
            return found
        return self.blame_config(problem, failing)

    def _explain(self, verdict: Condition, through: Trail) -> Problem:
        reason, message = verdict.reason, verdict.message
        entry = self.advice_for(reason, message)
        is_passing = entry.cause == "time" if entry else reason.startswith(("Waiting", "Creating"))
        if is_passing:
            advice = entry.do if entry else "Wait. If it lasts, check that the provider's pod runs."
            return self._problem(reason, message, advice, Severity.WAITING, self.providers, through)
        advice = entry.do if entry else "Mend what the message names."
        return self._problem(reason, message, advice, through=through)

    def _config_fault(self, identity: Identity, problem: Problem, resource: Json) -> Problem | None:
        config = self.snapshot.objects.get(identity)
        said = complaint(resource).message
        if config is None:
            advice = "Add it, or check the name in the claim's providerConfigRef."
            return dataclasses.replace(
                problem,
                reason="ProviderConfigMissing",
                message=provider_words(resource, said),
                advice=advice,
                severity=Severity.FAILING,
                follows=self.configs,
            )
        ref = field(config, "spec", "credentials", "secretRef")
        name = text_at(ref, "name")
        secret = f"the Secret {text_at(ref, 'namespace')}/{name}"
        key = printable(text_at(ref, "key"))
        failing = dataclasses.replace(problem, severity=Severity.FAILING, follows=())
        if name in _NO_SUCH_SECRET.findall(said):
            advice = printable(f"Create {secret}, with the key {key}.")
            message = provider_words(resource, said)
            return dataclasses.replace(
                failing, reason="SecretMissing", message=message, advice=advice
            )
        entry = self.advice_for("ProviderError", problem.message)
        if entry and entry.cause == "credentials":
            where = f" See {secret}, key {key}." if name else ""
            return dataclasses.replace(
                failing, reason="CredentialsRefused", advice=printable(entry.do + where)
            )
        return None

    def _blame_referents(self, problem: Problem) -> list[Problem]:
        referents = list(self._referents(problem.message))
        missing = [
            Problem(
                "claim",
                Subject(each),
                "ReferentMissing",
                problem.message,
                f"Add {each.kind} {each.name} in that namespace, or correct the reference.",
                claim=dataclasses.replace(self.subject, field=self._reference_to(each.name)),
            )
            for each in referents
            if each not in self.snapshot.objects
        ]
        if not referents:
            return []
        severity = Severity.FAILING if missing else Severity.WAITING
        advice = "Wait. If it lasts, check that the claims do not wait for each other."
        echo = dataclasses.replace(problem, follows=(*referents,), severity=severity, advice=advice)
        return [echo, *missing]

    def _referents(self, message: str) -> Iterator[Identity]:
        for kind, name in _REFERENT.findall(message):
            namespace = self.subject.identity.namespace
            for group, known in self.snapshot.xrds:
                # A bare composite refers to other composites.
                if known == (kind if namespace else f"X{kind}"):
                    yield Identity(group, known, namespace, name)

    def _reference_to(self, name: str) -> FieldPath:
        document = self.subject.document
        for path, value in leaves(field(document.data, "spec") if document else None, ("spec",)):
            if value == name and any(str(step).endswith(("Ref", "Refs")) for step in path[2:]):
                return path
        return self.subject.field

    def _functions(self) -> tuple[Identity, ...]:
        return tuple(it for it in self.snapshot.objects if it[:2] == group_kind(PACKAGES[0]))

    def _problem(
        self,
        reason: str,
        message: str,
        advice: str,
        severity: Severity = Severity.FAILING,
        follows: tuple[Identity, ...] = (),
        through: Trail = (),
    ) -> Problem:
        said = printable(reason), printable(message)
        return Problem("claim", self.subject, *said, advice, severity, follows, through)


def complaint(resource: Json) -> Condition:
    """Return the condition in which a provider reports an error, or an empty one."""
    found = (condition(resource, name) for name in ("Synced", "LastAsyncOperation"))
    return next((each for each in found if each.fails), Condition())
