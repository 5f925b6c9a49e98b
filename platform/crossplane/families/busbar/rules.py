"""A gateway has one configuration."""

import re
from collections.abc import Iterator

from bp_crossplane.fleet.rules import ClaimScope, UniqueValue
from bp_crossplane.manifests import text_at

# A Service's name, alone or with its namespace and then .svc.
_CLUSTER_LOCAL = re.compile(r"\w+://([\w-]+|[^/:]+\.svc(\.[^/:]*)?)([:/]|$)")


def unique_values(scope: ClaimScope) -> Iterator[UniqueValue]:
    """A sovereign has one gateway, which others can share if it is outside the cluster."""
    for claim in scope.claims("BusbarConfig"):
        url = text_at(scope.values, "busbar", "adminUrl").rstrip("/")
        is_shared = bool(url) and not _CLUSTER_LOCAL.match(url)
        yield UniqueValue.of(
            claim,
            ("metadata", "name"),
            "duplicate-config",
            f"the configuration of the gateway{f' at {url}' if is_shared else ''}",
            "each would overwrite the other, so merge them into one",
            fleet_search_text="BusbarConfig" if is_shared else "",
        )
