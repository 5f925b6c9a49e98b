"""For the tests of a fleet's own APIs. docs/guides/adding-an-api.md shows how."""

import functools
from pathlib import Path

from bp_crossplane.blueprint import Blueprint, Claim, load_blueprint
from bp_crossplane.blueprint.values import overlay
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Document, Identity, Json, read_documents
from bp_crossplane.simulate import Outcome, Simulator
from bp_crossplane.workspace import Workspace

__all__ = ["InputError", "read_claims", "settle"]

_blueprint_of = functools.cache(load_blueprint)


def read_claims(path: str | Path) -> list[Json]:
    """Read the objects of a file, by its path from the workspace."""
    return [document.data for document in read_documents(Workspace.find().root / path)]


def settle(
    claim: Json, *others: Json, after: Outcome | None = None, values: Json | None = None
) -> Outcome:
    """Admit a claim and reconcile it until it is stable, with every family on.

    `others` are the claims that it refers to, and `after` makes it an edit of an earlier outcome's.
    Raises InputError if a script fails, or if the claim or what it composes would be refused.
    """
    blueprint = _blueprint_of(Workspace.find())
    merged = overlay(blueprint.values_with_everything, values or {})
    if faults := blueprint.check_values(merged):
        raise InputError("; ".join(fault.message for fault in faults))
    claims = [_claim(blueprint, claim, after.claim.obj if after else None)]
    claims += [_claim(blueprint, other) for other in others]
    simulator = Simulator(blueprint, {it.identity: it for it in claims}, merged, shortcut=False)
    outcome = simulator.settle(claims[0], after)
    for step in (step for each in outcome.tree() for step in each.steps):
        for resource in step.rendered.resources.values():
            _admit(blueprint, resource)
    return outcome


def _claim(blueprint: Blueprint, obj: Json, old: Json | None = None) -> Claim:
    api = blueprint.api_of(obj)
    if api is None:
        raise InputError(f"the blueprint has no API {obj.get('kind')} in {obj.get('apiVersion')}")
    return Claim(Document("test", obj), api, _admit(blueprint, obj, old))


def _admit(blueprint: Blueprint, obj: Json, old: Json | None = None) -> Json:
    kind = blueprint.kinds.get(obj.get("apiVersion", ""), obj.get("kind", ""))
    if kind is None:
        raise InputError(f"nothing describes {obj.get('kind')} in {obj.get('apiVersion')}")
    admission = kind.admit(obj, old)
    if admission.violations:
        problems = "; ".join(violation.message for violation in admission.violations)
        raise InputError(f"{Identity.of(obj)} would be refused: {problems}")
    return admission.object
