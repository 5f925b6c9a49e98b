"""What `bp validate` makes of each claim's outcome."""

import itertools
from collections.abc import Iterator
from typing import Any

from bp_crossplane.blueprint import (
    EXTERNAL_NAME,
    Admitted,
    Blueprint,
    Claim,
    Emitted,
    Report,
)
from bp_crossplane.manifests import (
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    Json,
    Severity,
    did_you_mean,
    field,
    nearest,
)
from bp_crossplane.simulate.engine import Reason
from bp_crossplane.simulate.outcome import Outcome
from bp_crossplane.simulate.simulator import NEVER_STABLE, Simulator

_KEEPS_ALL = "x-kubernetes-preserve-unknown-fields"

# For a misspelt name. Each dangling reference would search them all again.
_MOST_CLAIMS_SEARCHED = 500


def check_claims(
    blueprint: Blueprint,
    admitted: Admitted,
    values: Json,
    report: Report,
    *,
    dangling: Severity,
    shortcut: bool = False,
) -> dict[Identity, Outcome]:
    """Settle and judge each claim."""
    others = (each.data for each in admitted.others)
    simulator = Simulator(blueprint, admitted.claims, values, shortcut=shortcut, others=others)
    outcomes = {}
    for identity in admitted.claims:
        try:
            outcomes[identity] = simulator.outcome(identity)
        except FindingsError as error:
            report.findings += error.findings
    composed = {each.claim.identity for outcome in outcomes.values() for each in outcome.tree()}
    known = {*admitted.claims, *admitted.refused, *composed}
    for outcome in outcomes.values():
        for each in outcome.tree():
            _judge(each, outcome.claim, report)
        report.findings += (
            _dangling_reference(outcome.claim, each, known, dangling)
            for each in outcome.referents
            if each not in known and blueprint.api_of({"apiVersion": each.group, "kind": each.kind})
        )
    report.findings += _cycles(outcomes, simulator)
    return outcomes


def _cycles(outcomes: dict[Identity, Outcome], simulator: Simulator) -> Iterator[Finding]:
    """Find claims that wait for each other. The simulator takes the last of them to be Ready."""

    def awaited(identity: Identity) -> Iterator[Identity]:
        spec, named = outcomes[identity].claim.obj.get("spec"), outcomes[identity].referents
        return (
            it for it in named if it in outcomes and any(_reference_paths(spec, it.name, ("",)))
        )

    done: set[Identity] = set()
    for start in outcomes:
        # The claims on the way from `start`, each with the references that are yet to be followed.
        trail = {} if start in done else {start: awaited(start)}
        while trail:
            last = next(reversed(trail))
            if (following := next(trail[last], None)) is None:
                done.add(trail.popitem()[0])
            elif following in trail:
                cycle = [*list(trail)[list(trail).index(following) :], following]
                if any(simulator.has_id_without(*pair) for pair in itertools.pairwise(cycle)):
                    continue
                claim = outcomes[last].claim
                message = (
                    f"{claim} refers to {following}, which leads back to it, so each waits for the "
                    "other for ever; remove one of the references"
                )
                path = next(_reference_paths(claim.obj["spec"], following.name, ("spec",)))
                yield claim.document.finding(path, "reference", message)
            elif following not in done:
                trail[following] = awaited(following)


def _judge(outcome: Outcome, claim: Claim, report: Report) -> None:
    """Judge a claim, or a composite below it."""
    name = str(claim) if outcome.claim is claim else f"{outcome.claim} of {claim}"
    if not outcome.was_run:
        report.checked["unsimulated claim"] += 1
        return
    emitted: dict[str, Json] = {}
    for step in outcome.steps:
        for key, resource in step.rendered.resources.items():
            if emitted.get(key) != resource:
                label = f"the {resource.get('kind')} {key} of {name}"
                report.emitted.append(Emitted(resource, label, claim.document))
                emitted[key] = resource
    report.checked["composed resource"] += len(outcome.resources)
    report.findings += _condition_findings(outcome, name)
    schema = field(outcome.claim.api.schema, "properties", "status") or {}
    declared = [*schema.get("properties", ()), "conditions"]
    for lost in () if schema.get(_KEEPS_ALL) else sorted(outcome.status.keys() - {*declared}):
        fix = did_you_mean(lost, declared, "add it to the XRD's status")
        message = f"the script writes status.{lost}, which a cluster drops; {fix}"
        report.findings.append(outcome.claim.api.xrd.finding((), "status", message, "warning"))


def _condition_findings(outcome: Outcome, name: str) -> Iterator[Finding]:
    """Report what the claim would say of itself on any cluster, and what could not be seen."""
    finding, reason = outcome.claim.document.finding, outcome.rendered.reason
    if not outcome.is_stable:
        yield finding((), "composition", f"{name} cannot be composed: {NEVER_STABLE}")
    elif reason == Reason.INVALID_EXTERNAL_NAME:
        given = outcome.claim.external_name or ""
        message = f"the external name {given!r} is not the resource's ID; give the ID, in quotes"
        yield finding(("metadata", "annotations", EXTERNAL_NAME), "external-name", message)
    elif reason.is_invalid:
        said = outcome.rendered.condition().get("message", "")
        yield finding(("spec",), "composition", f"{name}: {said}")
    elif reason == Reason.NOTHING_TO_OBSERVE:
        # A claim that has made its resource may be lowered to Observe, and only the cluster knows.
        message = (
            f"{name} has nothing to observe unless it has already made its resource; "
            f"annotate it with {EXTERNAL_NAME} and the ID"
        )
        yield finding(("spec", "management"), "observe", message, "warning")
    elif outcome.gaps:
        message = (
            f"{name} is not fully simulated: {', and '.join(outcome.gaps)}; say in a kind table "
            "what its provider reports"
        )
        yield finding((), "incomplete", message, "warning")


def _dangling_reference(
    claim: Claim, wanted: Identity, known: set[Identity], severity: Severity
) -> Finding:
    searched = known if len(known) <= _MOST_CLAIMS_SEARCHED else ()
    alike = [each.name for each in searched if each._replace(name=wanted.name) == wanted]
    guess = nearest(wanted.name, alike)
    fix = f"did you mean {guess}?" if guess else "add that claim, or correct the name"
    message = f"{claim} refers to {wanted}, which is not among the claims; {fix}"
    paths = list(_reference_paths(claim.obj["spec"], wanted.name, ("spec",)))
    # One name can serve several kinds, and a field such as firewallRefs says which it means.
    paths.sort(key=lambda path: not _speaks_of(path, wanted.kind))
    return claim.document.finding(paths[0] if paths else ("spec",), "reference", message, severity)


def _speaks_of(path: FieldPath, kind: str) -> bool:
    name = next(step for step in reversed(path[:-1]) if isinstance(step, str))
    stem = name.removesuffix("s").removesuffix("Ref").removeprefix("target")
    return kind.lower().endswith(stem.lower())


def _reference_paths(value: Any, name: str, path: FieldPath) -> Iterator[FieldPath]:
    if value == {"name": name}:
        yield (*path, "name")
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _reference_paths(item, name, (*path, step))
