"""A private, encrypted PostgreSQL instance on RDS, whose password only Secrets Manager holds."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.cloud import CloudClaim
from shared.cloud_fields import is_downgrade, is_reached
from shared.cloud_resource import Resource, live_fields
from shared.core import Composite, present, run

INSTANCE = ("rds.aws.upbound.io/v1beta3", "Instance")

# The states in which an instance takes connections. The provider calls it Ready in any.
SERVING = ("available", "backing-up", "modifying", "storage-optimization", "configuring-")


def has_version(claimed: str, live: str | None) -> bool:
    """RDS installs minor versions by itself, so any later one of the same major will do."""
    major = claimed.partition(".")[0]
    return (live or "").partition(".")[0] == major and not is_downgrade(live or "", claimed)


def compose_database(xr: Composite) -> None:
    """Ask for the instance."""
    claim, parameters = CloudClaim(xr, "instance"), xr.parameters
    live = live_fields(xr, "instance")
    actual = live.get("engineVersionActual")
    # A deletion fails if an earlier instance of this name has left a snapshot of the same name.
    snapshot = f"{claim.name}-final-{xr.itself.metadata['uid'][:8]}"
    instance = Resource(
        "instance",
        INSTANCE,
        claim.name,
        {
            "region": parameters["region"],
            "identifier": claim.name,
            "engine": "postgres",
            "engineVersion": parameters["version"],
            "instanceClass": parameters["instanceClass"],
            "allocatedStorage": parameters["storageGB"],
            "storageType": parameters["storageType"],
            "storageEncrypted": True,
            "username": parameters["username"],
            "multiAz": parameters["multiAZ"],
            "publiclyAccessible": False,
            "backupRetentionPeriod": parameters["backupRetentionDays"],
            "deletionProtection": parameters["deletionProtection"],
            "dbSubnetGroupName": parameters.get("subnetGroup"),
            "vpcSecurityGroupIds": parameters.get("securityGroupIds"),
        },
        tags=("tags", parameters.get("tags", {})),
        options=present(
            {
                "manageMasterUserPassword": True,
                "applyImmediately": True,
                "allowMajorVersionUpgrade": True,
                "skipFinalSnapshot": not parameters["finalSnapshot"],
                "finalSnapshotIdentifier": snapshot if parameters["finalSnapshot"] else None,
            }
        ),
        same={
            "allocatedStorage": is_reached,
            # The provider's engineVersion is only as exact as what was sent.
            "engineVersion": lambda claimed, sent: has_version(claimed, actual or sent),
        },
        replaces={"engineVersion": is_downgrade},
    )
    # The provider would lift a live protection by itself, in order to delete.
    is_protected = parameters["deletionProtection"] or live.get("deletionProtection", False)
    claim.compose([instance], protected=is_protected)
    if not (state := live.get("status") or "available").startswith(SERVING):
        xr.not_ready("NotServing", f"RDS reports the instance as {state}.")
    claim.publish(
        host=live.get("address"),
        port=live.get("port"),
        username=live.get("username"),
        passwordSecretArn=(live.get("masterUserSecret") or [{}])[0].get("secretArn"),
    )


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_database)
