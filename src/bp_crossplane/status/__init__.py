"""Running sovereigns to a report: what is wrong in each, and its first cause. It only reads.

`survey` asks the clusters, `snapshot` lists their objects, `diagnosis` finds every problem, and
`causes` separates the causes from the problems that only follow from them.
"""

from bp_crossplane.status.model import Difference, Problem, SovereignStatus, Subject
from bp_crossplane.status.survey import Survey

__all__ = ["Difference", "Problem", "SovereignStatus", "Subject", "Survey"]
