"""Runs a claim's own Composition against a live resource, and finds all that it would change."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from bp_crossplane.adopt.existing import admit
from bp_crossplane.adopt.read_back import StateProvider, is_managed
from bp_crossplane.adopt.registry import AdoptableKind, Registry
from bp_crossplane.adopt.state import printable
from bp_crossplane.blueprint import Claim, Report, Table
from bp_crossplane.fleet import parallel_map
from bp_crossplane.manifests import Document, Json, Level, mappings_at
from bp_crossplane.simulate import CompositionError, Outcome, Simulator, policies_of

_BATCH_SIZE = 100
_MOST_PROBLEMS_SHOWN = 3
_TERRAFORM_TEMPLATE = re.compile(r"([$%])(\1?)\{")


@dataclasses.dataclass(frozen=True)
class Case:
    """A claim as it is written, and the provider that has its resource."""

    kind: AdoptableKind
    claim: Json
    provider: StateProvider


@dataclasses.dataclass(frozen=True)
class Proof:
    """What a claim would do that it must not, and the keys of the parts that it lists."""

    problems: tuple[str, ...]
    listed: frozenset[str] = frozenset()

    def __str__(self) -> str:
        more = len(self.problems) - _MOST_PROBLEMS_SHOWN
        shown = " and ".join(self.problems[:_MOST_PROBLEMS_SHOWN])
        return printable(shown) + (f", and {more} more" if more > 0 else "")


class Prover:
    """Admits and simulates claims. `others` are those that they may refer to by name."""

    def __init__(self, registry: Registry, others: Iterable[Document]) -> None:
        self._registry, self._blueprint = registry, registry.blueprint
        self._simulator = Simulator(self._blueprint, admit(self._blueprint, others, Report()))

    def prove_all(self, cases: Sequence[Case], progress: Callable[[str], None]) -> list[Proof]:
        """Prove every claim by itself, on every core once there is more than one batch."""
        proofs: list[Proof] = []
        batches = [slice(at, at + _BATCH_SIZE) for at in range(0, len(cases), _BATCH_SIZE)]
        for batch in parallel_map(lambda some: [*map(self.prove, cases[some])], batches):
            proofs += batch
            progress(f"Proving parity: {len(proofs):,} of {len(cases):,} claims")
        return proofs

    def prove(self, case: Case) -> Proof:
        """Take a claim from its first reconcile through every level, judging each step.

        Problems name fields and never their values, which may be sensitive.
        """
        report = Report()
        admitted = admit(self._blueprint, [Document("", case.claim)], report)
        if not admitted:
            refusals = tuple(f"would be refused: {each.message}" for each in report.errors)
            return Proof(refusals or ("is of a kind or version that this blueprint lacks",))
        (claim,) = admitted.values()
        # A change in a field is the cause, and the policy that would apply it only follows.
        changes: list[str] = []
        problems: list[str] = []
        outcome = None
        with self._registry.locating_faults():
            try:
                for level in Level:
                    raised = dataclasses.replace(claim, obj=at_level(claim.obj, level))
                    outcome = self._simulator.settle(raised, outcome, provider=case.provider)
                    for composite in outcome.tree():
                        problems += _problems(case.kind, composite, level)
                        changes += self._changes(case.provider, composite)
            except CompositionError as error:
                return Proof((*dict.fromkeys(problems), f"cannot be composed: {error}"))
            assert outcome
            return Proof(
                tuple(dict.fromkeys(changes or problems)), _listed(case.kind, claim, outcome)
            )

    def listed_parts(self, kind: AdoptableKind, claim: Claim) -> frozenset[str]:
        """Return the keys of the parts that a claim manages."""
        return _listed(kind, claim, self._simulator.settle(claim))

    def _changes(self, provider: StateProvider, outcome: Outcome) -> Iterator[str]:
        """Judge what an update would do, since any later edit of the claim sends all the fields."""
        for key, managed in _managed(outcome.rendered.resources):
            found, table = provider.find(managed), self._blueprint.table_of(managed)
            if found is None or table is None:
                yield f"would create {key}"
            elif managed["spec"]["forProvider"] or policies_of(managed) != {"Observe"}:
                yield from _field_changes(key, table, managed["spec"]["forProvider"], found)


def at_level(claim: Json, level: Level) -> Json:
    return claim | {"spec": claim.get("spec", {}) | {"management": level.value}}


def _managed(resources: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    return ((key, each) for key, each in resources.items() if is_managed(each))


def _listed(kind: AdoptableKind, claim: Claim, outcome: Outcome) -> frozenset[str]:
    resources = {key: it for each in outcome.tree() for key, it in each.rendered.resources.items()}
    fields = [managed["spec"]["forProvider"] for _, managed in _managed(resources)]
    inline = (key for part in kind.adopter.parts for each in fields for key in part.listed(each))
    parameters = claim.obj.get("spec", {}).get("parameters", {})
    stated = (key for part in kind.adopter.parts for key in part.stated(parameters))
    return frozenset((*resources, *inline, *stated))


def _problems(kind: AdoptableKind, outcome: Outcome, level: Level) -> Iterator[str]:
    for step in outcome.steps:
        for key, managed in _managed(step.rendered.resources):
            allowed = kind.provider.allowed_policies(managed["kind"], level)
            for policy in sorted(set(policies_of(managed)).difference(allowed)):
                yield f"would allow {policy} on {key}"
    yield from (f"would drop {key}" for key, _ in _managed(outcome.dropped))
    for entry in mappings_at(outcome.status, "drift"):
        # A part that the claim lacks is never touched, and shows in `listed`.
        if entry.get("claimed") != "absent":
            yield f"would report drift in {entry.get('field')}"
    if not outcome.rendered.ready:
        reason = outcome.rendered.condition().get("reason", "no reason given")
        yield f"would not be Ready at {level}: {reason}"
    elif outcome.gaps:
        yield f"cannot be fully simulated: {outcome.gaps[0]}"


def _field_changes(key: str, table: Table, sent: Json, found: Json) -> Iterator[str]:
    for name, field in table.for_provider.items():
        is_reset = field.reset_if_omitted and name in found and name not in sent
        if is_reset and (found[name] or None) != (field.default or None):
            yield f"would lose {name} of {key}"
    for name, value in sent.items():
        known, path = table.for_provider.get(name), f"spec.forProvider.{name}"
        # Nothing shows what such a field was, and writing it again costs nothing.
        if known and known.write_only and not known.change:
            continue
        asked = _meaning(table, path, value, is_template=table.terraform)
        if asked != _meaning(table, path, found.get(name)):
            replaces = known and known.change == "replacement"
            yield f"would change {name} of {key}" + (", which replaces it" if replaces else "")


def _meaning(table: Table, path: str, value: Any, *, is_template: bool = False) -> Any:
    """Reduce a value to what the cloud makes of it: a set has no order, and unset is None."""
    if isinstance(value, dict):
        pairs = (
            (name, _meaning(table, f"{path}.{name}", item, is_template=is_template))
            for name, item in value.items()
        )
        return frozenset(pair for pair in pairs if pair[1] is not None) or None
    if isinstance(value, list):
        facts = table.fields.get(path)
        is_set = facts and (facts.list_type == "set" or facts.list_key)
        items = (_meaning(table, f"{path}[]", item, is_template=is_template) for item in value)
        collect = frozenset if is_set else tuple
        return collect(item for item in items if item is not None) or None
    if isinstance(value, str) and is_template:
        # The provider hands text to Terraform, which undoes an escape and evaluates the rest.
        return _TERRAFORM_TEMPLATE.sub(lambda m: f"{m[1]}{{" if m[2] else "\0", value) or None
    return value or None
