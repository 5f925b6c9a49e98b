"""Rules that span objects. To add one, write a function of a scope and list it here.

One that needs only claims goes in `families`, or in the rules.py of the family that it concerns.
Say what it finds in findings.yaml, from which the manual's table is written.
"""

from bp_crossplane.fleet.rules import (
    claims,
    clouds,
    delivery,
    files,
    flux,
    ownership,
    planes,
    secrets,
)
from bp_crossplane.fleet.rules.scope import ClaimScope, SovereignRule
from bp_crossplane.fleet.rules.unique import UniqueValue

__all__ = ["SOVEREIGN_RULES", "ClaimScope", "UniqueValue"]

SOVEREIGN_RULES: tuple[SovereignRule, ...] = (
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
    clouds.clouds_are_set_up,
    delivery.removal_deletes_nothing,
    secrets.encrypted_objects_are_decrypted,
    flux.variables_are_set,
    flux.claims_are_not_forced,
    files.files_are_listed_and_keep_no_secret,
)
