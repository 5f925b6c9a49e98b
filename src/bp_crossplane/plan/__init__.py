"""Compares two revisions of a fleet, and lists each change with its hazards.

- `planning` finds the sovereigns that a change reaches. `git`, `merging` and `history` read the
  repository, and `releases` finds the chart that each sovereign runs.
- `sovereigns` plans one of them. `claims` simulates its claims on a `cluster`, and `composite` and
  `composed` compare the outcomes. `objects` judges every other object.
- `delivery`, `redirects`, `variables` and `copies` judge what Flux does, and `planes` and
  `handover` a switch of planes.
- `chart`, `versioning` and `compatibility` judge the chart itself. `model` has the result.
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
