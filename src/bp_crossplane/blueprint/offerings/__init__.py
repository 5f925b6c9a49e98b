"""Turns service definitions into an XRD each, a Composition for each plan, and a broker's catalog.

`definitions` reads the files, by the schemas in `shapes`. `resources`, `patch_checks` and
`bindings` check their parts, and `assembly` builds the objects. In a cluster, every plan runs
functions/offering.py.
"""

from typing import TYPE_CHECKING

from bp_crossplane.exports import on_demand

if TYPE_CHECKING:
    from bp_crossplane.blueprint.offerings.assembly import load_offerings
    from bp_crossplane.blueprint.offerings.catalog import broker_catalog
    from bp_crossplane.blueprint.offerings.labels import FAMILY, plan_clusters
else:
    __getattr__ = on_demand(__name__)

__all__ = ["FAMILY", "broker_catalog", "load_offerings", "plan_clusters"]
