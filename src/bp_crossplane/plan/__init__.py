"""Compares two revisions of a fleet, and lists each change with its hazards.

`planning` finds the sovereigns that a change reaches, and `sovereigns` plans one of them: `claims`
simulates its claims, `objects` judges its other objects, `delivery` what Flux does with them, and
`planes` a switch of planes. `versioning` judges the chart itself. `model` has the result.
"""

from bp_crossplane.plan.model import (
    ACCEPTABLE,
    DRIFT_NOTICE,
    Action,
    Break,
    Change,
    Described,
    FieldChange,
    Group,
    Hazard,
    HazardType,
    Plan,
    SovereignPlan,
)
from bp_crossplane.plan.planning import make_plan
from bp_crossplane.plan.versioning import check_release

__all__ = [
    "ACCEPTABLE",
    "DRIFT_NOTICE",
    "Action",
    "Break",
    "Change",
    "Described",
    "FieldChange",
    "Group",
    "Hazard",
    "HazardType",
    "Plan",
    "SovereignPlan",
    "check_release",
    "make_plan",
]
