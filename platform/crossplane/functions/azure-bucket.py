"""A storage account that admits only Entra identities, with one private container."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.azure import resource_group
from shared.cloud import CloudClaim
from shared.cloud_resource import CONTENT, Resource, live_fields
from shared.core import Composite, run

ACCOUNT = ("storage.azure.upbound.io/v1beta2", "Account")
CONTAINER = ("storage.azure.upbound.io/v1beta1", "Container")


def changes_zone_redundancy(claimed: str, live: str | None) -> bool:
    """The provider replaces an account that moves to or from a zone-redundant type."""
    return ("Z" in claimed) != ("Z" in (live or ""))


def compose_bucket(xr: Composite) -> None:
    """Ask for the account, then for its container."""
    claim, parameters = CloudClaim(xr, "account"), xr.parameters
    group = resource_group(claim)
    if group is None:
        claim.compose([])
        return
    account = Resource(
        "account",
        ACCOUNT,
        claim.name,
        {
            "resourceGroupName": group.name,
            "location": group.location,
            "accountKind": "StorageV2",
            "accountTier": "Standard",
            "accountReplicationType": parameters["replication"],
            "accessTier": "Hot",
            "allowNestedItemsToBePublic": False,
            "sharedAccessKeyEnabled": False,
            "httpsTrafficOnlyEnabled": True,
            "minTlsVersion": "TLS1_2",
            "blobProperties": {
                "versioningEnabled": parameters["versioning"],
                "deleteRetentionPolicy": {"days": parameters["softDeleteDays"]},
            },
        },
        tags=("tags", parameters.get("tags", {})),
        replaces={"accountReplicationType": changes_zone_redundancy},
    )
    container = Resource(
        "container",
        CONTAINER,
        parameters["container"],
        {
            "storageAccountId": group.id_of("Microsoft.Storage/storageAccounts", claim.name),
            "containerAccessType": "private",
        },
        CONTENT,
        after=("account",),
    )
    # Unlike S3 and GCS, Azure deletes an account with all its blobs.
    claim.compose([account, container], protected=parameters["deletionProtection"])
    claim.publish(
        account=claim.name,
        container=parameters["container"],
        endpoint=live_fields(xr, "account").get("primaryBlobEndpoint"),
    )


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_bucket)
