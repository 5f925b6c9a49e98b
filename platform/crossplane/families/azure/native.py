"""Azure Service Operator's objects as cloud facts, and those as claims."""

import dataclasses
import re
from collections.abc import Iterator

from bp_crossplane.manifests import Json
from bp_crossplane.parity import ANY, Cloud, NativeObject, Resource, Translation, UnsupportedError

GROUP = "ResourceGroup.azure.upbound.io"
ACCOUNT = "Account.storage.azure.upbound.io"
CONTAINER = "Container.storage.azure.upbound.io"
NETWORK = "VirtualNetwork.network.azure.upbound.io"
SUBNET = "Subnet.network.azure.upbound.io"
ZONE = "PrivateDNSZone.network.azure.upbound.io"
LINK = "PrivateDNSZoneVirtualNetworkLink.network.azure.upbound.io"
SERVER = "FlexibleServer.dbforpostgresql.azure.upbound.io"
ADMINISTRATOR = "FlexibleServerActiveDirectoryAdministrator.dbforpostgresql.azure.upbound.io"

ASO_GROUP = "ResourceGroup.resources.azure.com"
ASO_ACCOUNT = "StorageAccount.storage.azure.com"
ASO_BLOBS = "StorageAccountsBlobService.storage.azure.com"
ASO_CONTAINER = "StorageAccountsBlobServicesContainer.storage.azure.com"
ASO_NETWORK = "VirtualNetwork.network.azure.com"
ASO_SUBNET = "VirtualNetworksSubnet.network.azure.com"
ASO_ZONE = "PrivateDnsZone.network.azure.com"
ASO_LINK = "PrivateDnsZonesVirtualNetworkLink.network.azure.com"
ASO_SERVER = "FlexibleServer.dbforpostgresql.azure.com"
ASO_ADMINISTRATOR = "FlexibleServersAdministrator.dbforpostgresql.azure.com"

OWNERS = {
    ASO_ACCOUNT: ASO_GROUP,
    ASO_BLOBS: ASO_ACCOUNT,
    ASO_CONTAINER: ASO_BLOBS,
    ASO_NETWORK: ASO_GROUP,
    ASO_SUBNET: ASO_NETWORK,
    ASO_ZONE: ASO_GROUP,
    ASO_LINK: ASO_ZONE,
    ASO_SERVER: ASO_GROUP,
    ASO_ADMINISTRATOR: ASO_SERVER,
}
IDS = ("storageAccountId", "virtualNetworkId", "delegatedSubnetId", "privateDnsZoneId")
TIERS = {"Burstable": "B", "GeneralPurpose": "GP", "MemoryOptimized": "MO"}


def names_in(arm_id: str) -> list[str]:
    """Return the names in an ID, from the group down. The subscription is the ProviderConfig's."""
    group, _, below = arm_id.partition("/providers/")
    return [group.rpartition("/")[2], *below.split("/")[2::2]]


def depth_of(kind: str) -> int:
    return depth_of(OWNERS[kind]) + 1 if kind in OWNERS else 1


def names_of(native: NativeObject) -> list[str]:
    """Return the names of an object's resource and of its owners, from the group down."""
    own = "default" if native.kind == ASO_BLOBS else native.get("azureName", native.name)
    return (
        [*referred(native, "owner", OWNERS[native.kind]), own] if native.kind in OWNERS else [own]
    )


def referred(native: NativeObject, path: str, kind: str) -> list[str]:
    """Follow a reference, which is an ID or names an object."""
    if arm_id := native.get(f"{path}.armId", ""):
        if len(names := names_in(arm_id)) != depth_of(kind):
            return [native.refuse(f"spec.{path}.armId is not the ID of a {kind}")] * depth_of(kind)
        return names
    native.expect(f"{path}.kind", kind.partition(".")[0])
    native.expect(f"{path}.group", kind.partition(".")[2])
    return names_of(native.find(kind, native.text(f"{path}.name")))


def is_enabled(native: NativeObject, path: str, default: str) -> bool:
    native.expect(path, "Enabled", "Disabled")
    return bool(native.get(path, default) == "Enabled")


def top_level(native: NativeObject, kind: str, fields: Json) -> Resource:
    """Make a resource that has a location and tags."""
    *group, name = names_of(native)
    common = {"resourceGroupName": next(iter(group), None), "location": native.text("location")}
    return Resource(kind, name, common | fields | {"tags": native.get("tags", {})})


def group(native: NativeObject) -> Iterator[Resource]:
    yield top_level(native, GROUP, {})


def account(native: NativeObject) -> Iterator[Resource]:
    tier, _, replication = native.text("sku.name").partition("_")
    fields = {
        "accountKind": native.text("kind"),
        "accountTier": tier,
        "accountReplicationType": replication,
        "accessTier": native.get("accessTier", "Hot"),
        # Left out, these depend on when the account was made, and so are not known.
        "allowNestedItemsToBePublic": native.get("allowBlobPublicAccess"),
        "minTlsVersion": native.get("minimumTlsVersion"),
        "sharedAccessKeyEnabled": native.get("allowSharedKeyAccess", True),
        "httpsTrafficOnlyEnabled": native.get("supportsHttpsTrafficOnly", True),
    }
    yield top_level(native, ACCOUNT, fields)


def blob_service(native: NativeObject) -> Iterator[Resource]:
    group, account, *_ = names_of(native)
    days = native.get("deleteRetentionPolicy.days")
    keeps = native.get("deleteRetentionPolicy.enabled", False)
    blobs = {
        "versioningEnabled": native.get("isVersioningEnabled", False),
        "deleteRetentionPolicy": {"days": days} if keeps else {},
    }
    yield Resource(ACCOUNT, account, {"resourceGroupName": group, "blobProperties": blobs})


def container(native: NativeObject) -> Iterator[Resource]:
    names, access = names_of(native), native.get("publicAccess", "None")
    access_type = "private" if access == "None" else access.lower()
    fields = {"storageAccountId": names[:2], "containerAccessType": access_type}
    yield Resource(CONTAINER, names[-1], fields)


def network(native: NativeObject) -> Iterator[Resource]:
    yield top_level(
        native, NETWORK, {"addressSpace": native.get("addressSpace.addressPrefixes", [])}
    )


def subnet(native: NativeObject) -> Iterator[Resource]:
    group, network, name = names_of(native)
    delegations = [
        {
            "name": each.text("name"),
            "serviceDelegation": {"name": each.text("serviceName"), "actions": ANY},
        }
        for each in native.each("delegations")
    ]
    fields = {
        "resourceGroupName": group,
        "virtualNetworkName": network,
        "addressPrefixes": native.get("addressPrefixes", []) or [native.text("addressPrefix")],
        "delegation": delegations,
        "serviceEndpoints": [it.text("service") for it in native.each("serviceEndpoints")] or ANY,
    }
    yield Resource(SUBNET, name, fields)


def zone(native: NativeObject) -> Iterator[Resource]:
    native.expect("location", "global")
    group, name = names_of(native)
    yield Resource(ZONE, name, {"resourceGroupName": group, "tags": native.get("tags", {})})


def link(native: NativeObject) -> Iterator[Resource]:
    native.expect("location", "global")
    group, zone, name = names_of(native)
    fields = {
        "resourceGroupName": group,
        "privateDnsZoneName": zone,
        "virtualNetworkId": referred(native, "virtualNetwork.reference", ASO_NETWORK),
        "registrationEnabled": native.get("registrationEnabled", False),
    }
    yield Resource(LINK, name, fields)


def server(native: NativeObject) -> Iterator[Resource]:
    native.expect("highAvailability.mode", "Disabled")
    native.expect("sku.tier", *TIERS)
    fields = {
        "version": native.text("version"),
        "skuName": f"{TIERS.get(native.text('sku.tier'))}_{native.text('sku.name')}",
        "storageMb": native.get("storage.storageSizeGB", 0) * 1024,
        "backupRetentionDays": native.get("backup.backupRetentionDays", 7),
        "geoRedundantBackupEnabled": is_enabled(native, "backup.geoRedundantBackup", "Disabled"),
        "authentication": {
            "activeDirectoryAuthEnabled": is_enabled(
                native, "authConfig.activeDirectoryAuth", "Disabled"
            ),
            "passwordAuthEnabled": is_enabled(native, "authConfig.passwordAuth", "Enabled"),
            "tenantId": native.text("authConfig.tenantId"),
        },
        "delegatedSubnetId": referred(
            native, "network.delegatedSubnetResourceReference", ASO_SUBNET
        ),
        "privateDnsZoneId": referred(
            native, "network.privateDnsZoneArmResourceReference", ASO_ZONE
        ),
        "publicNetworkAccessEnabled": is_enabled(native, "network.publicNetworkAccess", "Disabled"),
        "zone": ANY,
    }
    yield top_level(native, SERVER, fields)


def administrator(native: NativeObject) -> Iterator[Resource]:
    group, server, object_id = names_of(native)
    fields = {name: native.text(name) for name in ("principalName", "principalType", "tenantId")}
    place = {"resourceGroupName": group, "serverName": server, "objectId": object_id}
    yield Resource(ADMINISTRATOR, "", place | fields)


def normalise(resource: Resource) -> Resource:
    fields = dict(resource.fields)
    for name in fields.keys() & IDS:
        value = fields[name]
        fields[name] = "/".join(names_in(value) if isinstance(value, str) else value)
    if "location" in fields:
        fields["location"] = re.sub(r"\s", "", fields["location"].lower())
    return dataclasses.replace(resource, fields=fields)


def within_group(resource: Resource, cloud: Cloud) -> Json:
    group = cloud.one(GROUP, resource.fields["resourceGroupName"])
    return {"resourceGroupRef": {"name": cloud.claim_name(group)}}


def group_claim(resource: Resource, _: Cloud) -> tuple[str, Json]:
    return "AzureResourceGroup", resource.pick("location", "tags")


def bucket_claim(resource: Resource, cloud: Cloud) -> tuple[str, Json]:
    own_id = f"{resource.fields['resourceGroupName']}/{resource.name}"
    if not (containers := cloud.all(CONTAINER, storageAccountId=own_id)):
        raise UnsupportedError("its claim needs a container, which Git lacks")
    stated = resource.pick(
        "tags",
        replication="accountReplicationType",
        versioning="blobProperties.versioningEnabled",
        softDeleteDays="blobProperties.deleteRetentionPolicy.days",
    )
    return "AzureBucket", within_group(resource, cloud) | {"container": containers[0].name} | stated


def database_claim(resource: Resource, cloud: Cloud) -> tuple[str, Json]:
    group, network, subnet = resource.fields["delegatedSubnetId"].split("/")
    ranges = cloud.one(NETWORK, network, resourceGroupName=group).fields["addressSpace"]
    part = cloud.one(SUBNET, subnet, resourceGroupName=group, virtualNetworkName=network)
    administrators = cloud.all(ADMINISTRATOR, resourceGroupName=group, serverName=resource.name)
    derived = {
        "storageGB": resource.fields["storageMb"] // 1024,
        "administrators": [
            each.pick("objectId", name="principalName", type="principalType")
            for each in administrators
        ],
        "network": {
            "name": network,
            "addressSpace": next(iter(ranges), ""),
            "subnetPrefix": part.fields["addressPrefixes"][0],
            "dnsZone": resource.fields["privateDnsZoneId"].rpartition("/")[2],
        },
    }
    stated = resource.pick(
        "version", "backupRetentionDays", "tags", sku="skuName", tenantId="authentication.tenantId"
    )
    return "AzureDatabase", within_group(resource, cloud) | stated | derived


TRANSLATION = Translation(
    rules={
        ASO_GROUP: group,
        ASO_ACCOUNT: account,
        ASO_BLOBS: blob_service,
        ASO_CONTAINER: container,
        ASO_NETWORK: network,
        ASO_SUBNET: subnet,
        ASO_ZONE: zone,
        ASO_LINK: link,
        ASO_SERVER: server,
        ASO_ADMINISTRATOR: administrator,
    },
    claims={GROUP: group_claim, ACCOUNT: bucket_claim, SERVER: database_claim},
    place=(
        "resourceGroupName",
        "storageAccountId",
        "virtualNetworkName",
        "privateDnsZoneName",
        "serverName",
        "objectId",
    ),
    normalise=normalise,
    bookkeeping=("serviceoperator.azure.com/credential-from",),
)
