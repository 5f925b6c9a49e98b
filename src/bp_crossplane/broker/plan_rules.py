"""Which changes of plan are allowed. These are the rules of VSHN's broker, with `*` for any."""

import dataclasses
from collections.abc import Mapping

from bp_crossplane.errors import InputError

Rules = frozenset[tuple[str, str]]


@dataclasses.dataclass(frozen=True)
class PlanRules:
    sizes: Rules
    slas: Rules

    def objection(self, old: Mapping[str, str], new: Mapping[str, str]) -> str | None:
        """Say why one plan may not follow another. Each is given by its `plan` and `sla`."""
        changes = [
            (what, before, after, rules)
            for what, before, after, rules in (
                ("size", _size(old), _size(new), self.sizes),
                ("SLA", old.get("sla", ""), new.get("sla", ""), self.slas),
            )
            if before != after
        ]
        if len(changes) > 1:
            return "the size and the SLA cannot change at once; change one, and then the other"
        for what, before, after, rules in changes:
            if not any(left in (before, "*") and right in (after, "*") for left, right in rules):
                setting = f"OSB_PLAN_UPDATE_{what.upper()}_RULES"
                return (
                    f"the broker's {setting} do not let the {what} go from {before!r} to {after!r}"
                )
        return None


def parse_rules(env: Mapping[str, str], name: str, default: str) -> Rules:
    rules = set()
    for rule in filter(None, env.get(name, default).split("|")):
        if rule.count(">") != 1:
            raise InputError(f"{name} has the rule {rule!r}; write OLD>NEW, and | between rules")
        old, _, new = rule.partition(">")
        rules.add((old.strip(), new.strip()))
    return frozenset(rules)


def _size(plan: Mapping[str, str]) -> str:
    name, sla = plan.get("plan", ""), plan.get("sla")
    return name.replace(f"-{sla or ''}", "", 1)
