"""An IAM role that reads the buckets and describes the databases whose names share a prefix."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.aws import policy, same_policy
from shared.cloud import CloudClaim
from shared.cloud_resource import Resource, live_fields
from shared.core import Composite, Json, run

ROLE = ("iam.aws.upbound.io/v1beta1", "Role")

BUCKET_ACTIONS = [
    "s3:ListBucket",
    "s3:GetBucket*",
    "s3:GetObject",
    "s3:GetObjectVersion",
    "s3:GetEncryptionConfiguration",
    "s3:GetLifecycleConfiguration",
]
INSTANCE_ACTIONS = ["rds:DescribeDBInstances", "rds:ListTagsForResource"]


def read_only_policy(account: str, prefix: str) -> str:
    """Allow reading, and only of what has the prefix."""
    title = "".join(word.capitalize() for word in prefix.split("-"))
    return policy(
        {
            "Sid": f"Read{title}Buckets",
            "Effect": "Allow",
            "Action": BUCKET_ACTIONS,
            "Resource": [f"arn:aws:s3:::{prefix}-*", f"arn:aws:s3:::{prefix}-*/*"],
        },
        {
            "Sid": f"Read{title}Instances",
            "Effect": "Allow",
            "Action": INSTANCE_ACTIONS,
            "Resource": f"arn:aws:rds:*:{account}:db:{prefix}-*",
        },
    )


def same_inline_policies(claimed: list[Json], live: list[Json] | None) -> bool:
    """The role has this one inline policy, and no other."""
    names = [each.get("name") for each in live or []]
    return names == [claimed[0]["name"]] and all(
        same_policy(claimed[0]["policy"], each.get("policy")) for each in live or []
    )


def compose_role(xr: Composite) -> None:
    """Ask for the role."""
    claim, parameters = CloudClaim(xr, "role"), xr.parameters
    account, prefix = parameters["accountId"], parameters["resourcePrefix"]
    trust = {
        "Effect": "Allow",
        "Principal": {"AWS": f"arn:aws:iam::{account}:root"},
        "Action": "sts:AssumeRole",
    }
    inline = {"name": f"{prefix}-read-only", "policy": read_only_policy(account, prefix)}
    role = Resource(
        "role",
        ROLE,
        claim.name,
        {
            "description": parameters.get("description"),
            "assumeRolePolicy": policy(trust),
            "inlinePolicy": [inline],
        },
        tags=("tags", parameters.get("tags", {})),
        same={"assumeRolePolicy": same_policy, "inlinePolicy": same_inline_policies},
    )
    claim.compose([role])
    claim.publish(roleArn=live_fields(xr, "role").get("arn"))


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_role)
