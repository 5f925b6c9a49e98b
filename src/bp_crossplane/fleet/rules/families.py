"""Runs each family's rules.py, which may define `RULES` and `unique_values`."""

from bp_crossplane.fleet.rules.scope import ClaimScope
from bp_crossplane.fleet.rules.unique import UniqueValue, declared_values
from bp_crossplane.manifests import Finding, FindingsError


def apply_family_rules(scope: ClaimScope) -> tuple[list[Finding], list[UniqueValue]]:
    """Return the families' findings, and the values that no second claim may hold."""
    findings: list[Finding] = []
    values = list(declared_values(scope))
    for family in scope.blueprint.families.values():
        try:
            module = family.module("rules")
            for rule in getattr(module, "RULES", ()):
                findings += rule(scope)
            if unique_values := getattr(module, "unique_values", None):
                values += unique_values(scope)
        except FindingsError as error:
            findings += error.findings
        except Exception as error:
            if (fault := family.modules.fault(error)) is None:
                fix = "RULES must list functions of a scope, which yield findings"
                message = f"rules.py cannot be run ({error}); {fix}"
                fault = FindingsError([family.document.finding((), "family", message)])
            findings += fault.findings
    return findings, values
