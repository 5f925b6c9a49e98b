"""Separates causes from their echoes: the problems that exist only because of another."""

import dataclasses
from collections.abc import Iterable
from typing import get_args

from bp_crossplane.manifests import Identity
from bp_crossplane.status.model import Problem, Stage, Subject


def find_causes(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """Fold each echo into its cause. Causes are sorted by severity, and then by stage."""
    worst: dict[Identity, Problem] = {}
    for problem in sorted(problems, key=_rank):
        worst.setdefault(problem.subject.identity, problem)

    causes: dict[object, Problem] = {}
    affected: dict[object, list[Subject]] = {}
    roots = [(_root(problem, worst), problem) for problem in worst.values()]
    for root, problem in sorted(roots, key=lambda pair: (_rank(pair[0]), pair[0] is not pair[1])):
        # An outage makes every claim say the same.
        words = (root.stage, root.reason, root.message, root.advice)
        cause = causes.setdefault(words, root)
        others = affected.setdefault(words, [])
        if problem is not cause:
            others.append(problem.subject)
    return tuple(
        dataclasses.replace(cause, affected=tuple(affected[words]))
        for words, cause in causes.items()
    )


def _rank(problem: Problem) -> tuple[int, int]:
    return problem.severity, get_args(Stage).index(problem.stage)


def _root(problem: Problem, problems: dict[Identity, Problem]) -> Problem:
    """Follow a problem to the worst of those that it leads to, and that follow nothing."""
    reached, seen = [problem], {problem.subject.identity}
    ends = []
    for each in reached:
        earlier = [it for it in dict.fromkeys(each.follows) if it in problems]
        if not earlier:
            ends.append(each)
        reached += [problems[it] for it in earlier if it not in seen]
        seen.update(earlier)
    # Objects that wait for each other have no end, and all choose the same one of them.
    return min(ends, key=_rank) if ends else min(reached, key=lambda it: it.subject.identity)
