"""A PostgreSQL instance on Cloud SQL with only a private address, its databases and IAM users."""

from urllib.parse import quote

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.cloud import CloudClaim
from shared.cloud_fields import including, is_downgrade, is_reached, value_at
from shared.cloud_resource import CONTENT, SETTING, SHARED, Resource, live_fields
from shared.core import Composite, run

ADDRESS = ("compute.gcp.upbound.io/v1beta1", "GlobalAddress")
CONNECTION = ("servicenetworking.gcp.upbound.io/v1beta1", "Connection")
INSTANCE = ("sql.gcp.upbound.io/v1beta2", "DatabaseInstance")
DATABASE = ("sql.gcp.upbound.io/v1beta1", "Database")
USER = ("sql.gcp.upbound.io/v1beta2", "User")

SERVICE = "servicenetworking.googleapis.com"
IAM_LOGIN = {"name": "cloudsql.iam_authentication", "value": "on"}


def is_out_of_reach(claimed: str, live: str | None) -> bool:
    """An instance can neither change its engine nor go back to an earlier version."""
    return not (live or "").startswith("POSTGRES_") or is_downgrade(claimed, live)


def peering_of(xr: Composite, network: str) -> list[Resource]:
    """The range that Google's services get in the network, and the peering that serves them all."""
    parameters = xr.parameters
    if not (private := parameters.get("privateRange")):
        return []
    address = {
        "project": parameters["project"],
        "network": network,
        "purpose": "VPC_PEERING",
        "addressType": "INTERNAL",
        "prefixLength": private["prefixLength"],
    }
    reserved = live_fields(xr, "connection").get("reservedPeeringRanges")
    connection = {
        "network": network,
        "service": SERVICE,
        "reservedPeeringRanges": including([private["name"]], reserved),
    }
    tags = ("labels", parameters.get("labels", {}))
    name = f"{quote(network, safe='')}:{SERVICE}"
    return [
        Resource("range", ADDRESS, private["name"], address, SHARED, tags=tags),
        Resource("connection", CONNECTION, name, connection, SHARED, after=("range",)),
    ]


def instance_of(xr: Composite, network: str) -> Resource:
    """The instance. It is protected twice: by Google, and by the provider."""
    parameters = xr.parameters
    flags = value_at(live_fields(xr, "instance"), "settings.databaseFlags")
    settings = {
        "edition": parameters["edition"],
        "tier": parameters["tier"],
        "availabilityType": parameters["availabilityType"],
        "diskSize": parameters["storageGB"],
        "diskType": parameters["diskType"],
        "deletionProtectionEnabled": parameters["deletionProtection"],
        "backupConfiguration": {"enabled": True},
        "databaseFlags": including([IAM_LOGIN], flags, "name"),
        "ipConfiguration": {
            "ipv4Enabled": False,
            "sslMode": "ENCRYPTED_ONLY",
            "privateNetwork": network,
        },
    }
    return Resource(
        "instance",
        INSTANCE,
        parameters["name"],
        {
            "project": parameters["project"],
            "region": parameters["region"],
            "databaseVersion": f"POSTGRES_{parameters['version']}",
            "settings": settings,
        },
        after=("connection",) if "privateRange" in parameters else (),
        tags=("settings.userLabels", parameters.get("labels", {})),
        options={"deletionProtection": parameters["deletionProtection"]},
        same={"settings.diskSize": is_reached},
        replaces={"databaseVersion": is_out_of_reach},
        # The server's CA is in no status.
        secret_namespace="crossplane-system",
    )


def compose_database(xr: Composite) -> None:
    """Ask for the peering, then for the instance, then for what lies within it."""
    claim, parameters = CloudClaim(xr, "instance"), xr.parameters
    network = f"projects/{parameters['project']}/global/networks/{parameters['network']}"
    within, after = {"project": parameters["project"], "instance": claim.name}, ("instance",)
    databases = [
        Resource(f"database-{name}", DATABASE, name, within | {"charset": "UTF8"}, CONTENT, after)
        for name in parameters["databases"]
    ]
    user = within | {"type": "CLOUD_IAM_SERVICE_ACCOUNT"}
    users = [
        Resource(f"user-{name}", USER, name, user, SETTING, after)
        for name in parameters.get("iamUsers", [])
    ]
    live = live_fields(xr, "instance")
    claim.compose(
        [*peering_of(xr, network), instance_of(xr, network), *databases, *users],
        protected=parameters["deletionProtection"]
        or bool(value_at(live, "settings.deletionProtectionEnabled")),
    )
    if value_at(live, "settings.activationPolicy") == "NEVER":
        xr.not_ready("NotServing", "The instance is stopped.")
    claim.publish(
        host=live.get("privateIpAddress"),
        port=5432,
        database=next(iter(parameters["databases"]), "postgres"),
        connectionName=live.get("connectionName"),
    )
    details = xr.observed["instance"].connection_details if xr.connection_details else {}
    if certificate := details.get("serverCACertificateCert"):
        xr.connection_details["caCert"] = certificate
    elif xr.connection_details:
        xr.not_ready("Waiting", "Waiting for the instance's CA certificate.")


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_database)
