"""Rules that span objects. To add one, write a function of a scope and list it here.

A rule about one family's claims goes in that family's rules.py instead.
"""

from bp_crossplane.fleet.rules import claims, delivery, files, flux, ownership, planes
from bp_crossplane.fleet.rules.scope import ClaimRule, ClaimScope, SovereignRule
from bp_crossplane.fleet.rules.unique import UniqueValue

__all__ = ["CLAIM_RULES", "SOVEREIGN_RULES", "ClaimScope", "UniqueValue"]

# These need only claims, so `validate --file` runs them too.
CLAIM_RULES: tuple[ClaimRule, ...] = (
    claims.external_names_are_spelt_right,
    ownership.claims_compose_no_delivery_api,
)

SOVEREIGN_RULES: tuple[SovereignRule, ...] = (
    *CLAIM_RULES,
    planes.plane_is_recorded,
    planes.native_plane_has_no_crossplane,
    planes.one_operator_per_cloud,
    ownership.git_holds_nothing_composed,
    ownership.providers_are_fixed,
    claims.claims_are_applied_last,
    claims.families_are_on,
    claims.namespaces_exist,
    claims.kinds_have_health_checks,
    claims.no_kind_is_checked_twice,
    delivery.inputs_are_valid,
    delivery.paths_are_its_own,
    delivery.flux_can_reach_the_claims,
    flux.controllers_are_there,
    flux.fixes_do_not_wait,
    flux.lockdown_is_respected,
    delivery.version_is_followed,
    delivery.placeholders_are_filled,
    delivery.removal_deletes_nothing,
    files.files_are_listed_and_keep_no_secret,
)
