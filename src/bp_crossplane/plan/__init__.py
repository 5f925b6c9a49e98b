"""Two revisions of a fleet to a list of changes."""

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
