"""The rules that need only claims: ours, and `RULES` and `unique_values` of each rules.py."""

from bp_crossplane.fleet.rules.claims import (
    external_names_are_spelt_right,
    provider_configs_fit_a_label,
)
from bp_crossplane.fleet.rules.ownership import claims_compose_no_delivery_api
from bp_crossplane.fleet.rules.scope import ClaimScope
from bp_crossplane.fleet.rules.secrets import secrets_are_named_rightly
from bp_crossplane.fleet.rules.unique import UniqueValue, declared_values
from bp_crossplane.manifests import Finding, FindingsError

_OURS = (
    external_names_are_spelt_right,
    claims_compose_no_delivery_api,
    provider_configs_fit_a_label,
    secrets_are_named_rightly,
)


def apply_claim_rules(scope: ClaimScope) -> tuple[list[Finding], list[UniqueValue]]:
    """Return the findings, and the values that no second claim may hold."""
    findings = [finding for rule in _OURS for finding in rule(scope)]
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
