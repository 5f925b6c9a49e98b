"""The one simulator: a reconcile, references, providers' answers, and a claim run until stable."""

from typing import TYPE_CHECKING

from bp_crossplane.exports import on_demand

if TYPE_CHECKING:
    from bp_crossplane.simulate.checks import check_claims
    from bp_crossplane.simulate.composites import composite_for, composition_for
    from bp_crossplane.simulate.engine import (
        RESOURCE_KEY,
        CompositionError,
        Lookup,
        Reason,
        Rendered,
        reconcile,
    )
    from bp_crossplane.simulate.outcome import Outcome, Step
    from bp_crossplane.simulate.placeholders import Placeholders, is_placeholder_id
    from bp_crossplane.simulate.preview import Preview
    from bp_crossplane.simulate.provider import FakeProvider, Provider, external_name, policies_of
    from bp_crossplane.simulate.runner import CONDITION, Requirement
    from bp_crossplane.simulate.simulator import ChildRefusedError, Simulator
else:
    __getattr__ = on_demand(__name__)

__all__ = [
    "CONDITION",
    "RESOURCE_KEY",
    "ChildRefusedError",
    "CompositionError",
    "FakeProvider",
    "Lookup",
    "Outcome",
    "Placeholders",
    "Preview",
    "Provider",
    "Reason",
    "Rendered",
    "Requirement",
    "Simulator",
    "Step",
    "check_claims",
    "composite_for",
    "composition_for",
    "external_name",
    "is_placeholder_id",
    "policies_of",
    "reconcile",
]
