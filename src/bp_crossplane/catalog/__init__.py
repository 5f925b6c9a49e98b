"""Services and plans, as the labels and annotations of XRDs and Compositions describe them.

`bp catalog` reads those from the sources and the broker from a cluster. The broker's image holds
this package, so it imports only the standard library.
"""

from bp_crossplane.catalog.services import (
    PREFIX,
    Plan,
    Service,
    broker_fields,
    catalog_of,
    parse_boolean,
)

__all__ = ["PREFIX", "Plan", "Service", "broker_fields", "catalog_of", "parse_boolean"]
