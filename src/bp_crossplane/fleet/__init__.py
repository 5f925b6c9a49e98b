"""Sovereigns, their planes, the bundle, and the rules that span objects.

Start at `sovereign` for what Flux would apply, and at `validation` for how that is checked.
`scaffold`, `workflows` and `editor` write a new fleet's files.
"""

from typing import TYPE_CHECKING

from bp_crossplane.exports import on_demand

if TYPE_CHECKING:
    from bp_crossplane.fleet.bootstrap import (
        BOOTSTRAP,
        PLACEHOLDER,
        PLANES,
        Bootstrap,
        Plane,
        read_bootstrap,
    )
    from bp_crossplane.fleet.bundle import BUNDLE, bundle_files
    from bp_crossplane.fleet.contexts import choose_contexts, connect_to
    from bp_crossplane.fleet.listing import list_resource
    from bp_crossplane.fleet.origin import ISSUER, RELEASE_WORKFLOW, signer_identity
    from bp_crossplane.fleet.released import CLOUDS, spread
    from bp_crossplane.fleet.scaffold import add_cluster, init_fleet, update_bundle
    from bp_crossplane.fleet.sovereign import CLAIMS_NAMESPACE, CLUSTERS, Fleet, Sovereign
    from bp_crossplane.fleet.validation import check_claim_files, check_fleet
    from bp_crossplane.fleet.workers import parallel_map
else:
    __getattr__ = on_demand(__name__)

__all__ = [
    "BOOTSTRAP",
    "BUNDLE",
    "CLAIMS_NAMESPACE",
    "CLOUDS",
    "CLUSTERS",
    "ISSUER",
    "PLACEHOLDER",
    "PLANES",
    "RELEASE_WORKFLOW",
    "Bootstrap",
    "Fleet",
    "Plane",
    "Sovereign",
    "add_cluster",
    "bundle_files",
    "check_claim_files",
    "check_fleet",
    "choose_contexts",
    "connect_to",
    "init_fleet",
    "list_resource",
    "parallel_map",
    "read_bootstrap",
    "signer_identity",
    "spread",
    "update_bundle",
]
