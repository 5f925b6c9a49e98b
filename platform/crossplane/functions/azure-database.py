"""A PostgreSQL flexible server in a network of its own, which admits only Entra identities."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.azure import ResourceGroup, resource_group
from shared.cloud import CloudClaim
from shared.cloud_fields import including, is_downgrade, is_reached, names_the_same, value_at
from shared.cloud_resource import GRANT, SETTING, Resource, live_fields
from shared.core import Composite, Json, run

NETWORK = ("network.azure.upbound.io/v1beta2", "VirtualNetwork")
SUBNET = ("network.azure.upbound.io/v1beta2", "Subnet")
ZONE = ("network.azure.upbound.io/v1beta2", "PrivateDNSZone")
LINK = ("network.azure.upbound.io/v1beta1", "PrivateDNSZoneVirtualNetworkLink")
SERVER = ("dbforpostgresql.azure.upbound.io/v1beta2", "FlexibleServer")
ADMINISTRATOR = (
    "dbforpostgresql.azure.upbound.io/v1beta1",
    "FlexibleServerActiveDirectoryAdministrator",
)

SUBNET_NAME = "postgres"
DELEGATION = {
    "name": "postgres",
    "serviceDelegation": {
        "name": "Microsoft.DBforPostgreSQL/flexibleServers",
        "actions": ["Microsoft.Network/virtualNetworks/subnets/join/action"],
    },
}


def same_delegation(claimed: list[Json], live: list[Json] | None) -> bool:
    """Only the service counts: Azure fills in the actions, and the name is a label."""
    ours, theirs = (
        [value_at(each, "serviceDelegation.name") for each in it or []] for it in (claimed, live)
    )
    return ours == theirs


def network_of(xr: Composite, group: ResourceGroup) -> list[Resource]:
    """The network, its delegated subnet, and the private zone in which the server is found."""
    network, within = xr.parameters["network"], {"resourceGroupName": group.name}
    name, tags = network["name"], ("tags", xr.parameters.get("tags", {}))
    ranges = including([network["addressSpace"]], live_fields(xr, "network").get("addressSpace"))
    endpoints = including(["Microsoft.Storage"], live_fields(xr, "subnet").get("serviceEndpoints"))
    subnet = {
        "virtualNetworkName": name,
        "addressPrefixes": [network["subnetPrefix"]],
        "delegation": [DELEGATION],
        "serviceEndpoints": endpoints,
    }
    link = {
        "privateDnsZoneName": network["dnsZone"],
        "virtualNetworkId": group.id_of("Microsoft.Network/virtualNetworks", name),
        "registrationEnabled": False,
    }
    place = within | {"location": group.location}
    return [
        Resource("network", NETWORK, name, place | {"addressSpace": ranges}, tags=tags),
        Resource(
            "subnet",
            SUBNET,
            SUBNET_NAME,
            within | subnet,
            SETTING,
            after=("network",),
            same={"delegation": same_delegation},
        ),
        Resource("zone", ZONE, network["dnsZone"], within, tags=tags),
        # A zone cannot be deleted while it has a link.
        Resource("link", LINK, name, within | link, GRANT, after=("network", "zone")),
    ]


def server_of(xr: Composite, group: ResourceGroup) -> Resource:
    """The server. The table of its kind keeps the availability zone that Azure picks."""
    parameters, network = xr.parameters, xr.parameters["network"]
    network_id = group.id_of("Microsoft.Network/virtualNetworks", network["name"])
    return Resource(
        "server",
        SERVER,
        parameters["name"],
        {
            "resourceGroupName": group.name,
            "location": group.location,
            "version": parameters["version"],
            "skuName": parameters["sku"],
            "storageMb": parameters["storageGB"] * 1024,
            "backupRetentionDays": parameters["backupRetentionDays"],
            "geoRedundantBackupEnabled": False,
            "authentication": {
                "activeDirectoryAuthEnabled": True,
                "passwordAuthEnabled": False,
                "tenantId": parameters["tenantId"],
            },
            "delegatedSubnetId": f"{network_id}/subnets/{SUBNET_NAME}",
            "privateDnsZoneId": group.id_of(
                "Microsoft.Network/privateDnsZones", network["dnsZone"]
            ),
            "publicNetworkAccessEnabled": False,
        },
        after=("subnet", "link"),
        tags=("tags", parameters.get("tags", {})),
        same={"storageMb": is_reached, "privateDnsZoneId": names_the_same},
        replaces={"version": is_downgrade},
    )


def compose_database(xr: Composite) -> None:
    """Ask for the network, then for the server, then for its administrators."""
    claim, parameters = CloudClaim(xr, "server"), xr.parameters
    group = resource_group(claim)
    if group is None:
        claim.compose([])
        return
    administrators = [
        Resource(
            f"administrator-{each['objectId']}",
            ADMINISTRATOR,
            None,
            {
                "resourceGroupName": group.name,
                "serverName": claim.name,
                "tenantId": parameters["tenantId"],
                "objectId": each["objectId"],
                "principalName": each["name"],
                "principalType": each["type"],
            },
            GRANT,
            after=("server",),
        )
        for each in parameters["administrators"]
    ]
    claim.compose(
        [*network_of(xr, group), server_of(xr, group), *administrators],
        protected=parameters["deletionProtection"],
    )
    claim.publish(
        host=live_fields(xr, "server").get("fqdn"),
        port=5432,
        username=parameters["administrators"][0]["name"],
    )


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_database)
