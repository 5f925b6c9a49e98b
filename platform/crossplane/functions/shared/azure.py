"""The resource group that an Azure claim lies in."""

from typing import NamedTuple

from shared.cloud import CloudClaim
from shared.core import GROUP

# A claim stays in its first group, or it would stand for a namesake in another.
RESOURCE_GROUP = f"{GROUP}/resource-group"


class ResourceGroup(NamedTuple):
    """A group's location and its Azure resource ID."""

    location: str
    id: str

    @property
    def name(self) -> str:
        return self.id.rpartition("/")[2]

    def id_of(self, resource_type: str, name: str) -> str:
        """Return the ID that a resource has in this group."""
        return f"{self.id}/providers/{resource_type}/{name}"


def resource_group(claim: CloudClaim) -> ResourceGroup | None:
    """Resolve `resourceGroupRef`. None until the group has been usable once."""
    xr, kind = claim.xr, "AzureResourceGroup"
    name = xr.parameters["resourceGroupRef"]["name"]
    referent = xr.fetch_claim(kind, name)
    status = referent.status if referent else {}
    published = f"{status['location']} {status['groupId']}" if "groupId" in status else None
    current = claim.references.settle(kind, name, referent, published)
    first = claim.recall(RESOURCE_GROUP) or current
    if first is None:
        return None
    if current and current.lower() != first.lower():
        xr.not_ready(
            "ResourceGroupChanged",
            f"{kind} {name} now stands for {current}, but this claim stays in {first}. Restore "
            "that claim, or add a new claim in the other group.",
        )
    claim.remember(RESOURCE_GROUP, first)
    return ResourceGroup(*first.split(" ", 1))
