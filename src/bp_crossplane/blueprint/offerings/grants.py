"""The rights that Crossplane needs to compose a kind, and lacks as it is installed."""

from collections.abc import Iterable, Iterator

from bp_crossplane.blueprint.model import Api
from bp_crossplane.blueprint.tables import Table
from bp_crossplane.manifests import Finding, Json, name_of, text_at

# On an XRD: its `<plural>.<group>` names, for each of which the family's template makes a role.
GRANTS = "compose.openova.io/grants"
# Whoever may write these can get any right, or lift the deletion guard.
_NEVER_GRANTED = ("rbac.authorization.k8s.io", "admissionregistration.k8s.io")
# The role of Crossplane 2.3.4's own chart.
_OWN_RESOURCES = {
    *("configmaps", "secrets", "serviceaccounts", "services"),
    *("deployments.apps", "leases.coordination.k8s.io"),
    "customresourcedefinitions.apiextensions.k8s.io",
}
_OWN_GROUPS = {f"{name}.crossplane.io" for name in ("apiextensions", "ops", "pkg", "protection")}


def is_refused(table: Table) -> bool:
    return table.group in _NEVER_GRANTED


def grant_for(table: Table) -> str | None:
    """Name the resource that needs a role. Crossplane gives itself those of every provider."""
    resource = ".".join(filter(None, (table.plural or _usual_plural(table.kind), table.group)))
    is_of_provider = table.is_managed or table.kind.endswith("ProviderConfig")
    is_own = resource in _OWN_RESOURCES or table.group in _OWN_GROUPS
    return None if is_of_provider or is_own else resource


def missing_roles(apis: Iterable[Api], rendered: Iterable[Json]) -> Iterator[Finding]:
    """A chart that was copied from the first release has none of the family's templates."""
    roles = {name_of(each) for each in rendered if each.get("kind") == "ClusterRole"}
    for api in apis:
        for resource in text_at(api.xrd.data, "metadata", "annotations", GRANTS).split(","):
            if resource and (role := f"bp-crossplane:offerings:{resource}") not in roles:
                message = (
                    f"Crossplane may not create {resource}, and your chart has no role {role}; "
                    "add it, or delete your copy of the chart"
                )
                yield api.xrd.finding((), "offering-rights", message, "warning")


def _usual_plural(kind: str) -> str:
    name = kind.lower()
    if name.endswith("y") and not name.endswith(("ay", "ey", "oy", "uy")):
        return f"{name[:-1]}ies"
    if name == "endpoints":
        return name
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"
