"""A private Cloud Storage bucket. Google encrypts every bucket."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.cloud import CloudClaim
from shared.cloud_resource import Resource
from shared.core import Composite, run

BUCKET = ("storage.gcp.upbound.io/v1beta3", "Bucket")

SECONDS_A_DAY = 86400


def compose_bucket(xr: Composite) -> None:
    """Ask for the bucket."""
    claim, parameters = CloudClaim(xr, "bucket"), xr.parameters
    retention = parameters["softDeleteDays"] * SECONDS_A_DAY
    bucket = Resource(
        "bucket",
        BUCKET,
        claim.name,
        {
            "project": parameters["project"],
            "location": parameters["location"],
            "storageClass": parameters["storageClass"],
            "uniformBucketLevelAccess": True,
            "publicAccessPrevention": "enforced",
            "versioning": {"enabled": parameters["versioning"]},
            "softDeletePolicy": {"retentionDurationSeconds": retention},
        },
        tags=("labels", parameters.get("labels", {})),
        options={"forceDestroy": False},
    )
    claim.compose([bucket])
    claim.publish(bucket=claim.name, url=f"gs://{claim.name}")


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_bucket)
