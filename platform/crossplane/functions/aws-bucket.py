"""A private, encrypted S3 bucket. Each of its settings is a managed resource of its own."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.aws import policy, same_policy, statements_of
from shared.cloud import CloudClaim
from shared.cloud_fields import including
from shared.cloud_resource import SETTING, Comparison, Resource, live_fields
from shared.core import Composite, Json, run

BUCKET = ("s3.aws.upbound.io/v1beta2", "Bucket")
PUBLIC_ACCESS = ("s3.aws.upbound.io/v1beta1", "BucketPublicAccessBlock")
ENCRYPTION = ("s3.aws.upbound.io/v1beta2", "BucketServerSideEncryptionConfiguration")
VERSIONING = ("s3.aws.upbound.io/v1beta2", "BucketVersioning")
OWNERSHIP = ("s3.aws.upbound.io/v1beta2", "BucketOwnershipControls")
POLICY = ("s3.aws.upbound.io/v1beta1", "BucketPolicy")

BLOCKS = ("blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets")


def encryption_rule(live: Json) -> Json:
    """Encrypt with S3's keys, unless the bucket has a KMS key."""
    # The provider rewrites the rule without pause if it differs in what AWS has filled in.
    rule = (live.get("rule") or [{"blockedEncryptionTypes": ["SSE-C"]}])[0]
    default = rule.get("applyServerSideEncryptionByDefault") or {}
    blocked = rule.get("blockedEncryptionTypes")
    chosen = {name: value for name, value in default.items() if value}
    return {
        "applyServerSideEncryptionByDefault": {"sseAlgorithm": "AES256"} | chosen,
        "bucketKeyEnabled": True,
    } | ({"blockedEncryptionTypes": blocked} if blocked else {})


def bucket_policy(arn: str, live: Json) -> str:
    """Refuse plain HTTP, and keep the statements that others have added."""
    statement = {
        "Sid": "DenyInsecureTransport",
        "Effect": "Deny",
        "Principal": "*",
        "Action": "s3:*",
        "Resource": [arn, f"{arn}/*"],
        "Condition": {"Bool": {"aws:SecureTransport": "false"}},
    }
    return policy(*including([statement], statements_of(live.get("policy")), "Sid"))


def same_versioning(claimed: str, live: str | None) -> bool:
    """A bucket that never had versioning reads Disabled, and can never return to that."""
    return (claimed == "Enabled") == (live == "Enabled")


def compose_bucket(xr: Composite) -> None:
    """Ask for the bucket, then for its settings."""
    claim, parameters = CloudClaim(xr, "bucket"), xr.parameters
    name, region = claim.name, parameters["region"]
    arn = f"arn:aws:s3:::{name}"

    def setting(
        key: str, kind: tuple[str, str], fields: Json, same: dict[str, Comparison] | None = None
    ) -> Resource:
        fields = {"region": region, "bucket": name} | fields
        return Resource(key, kind, name, fields, SETTING, after=("bucket",), same=same)

    status = "Enabled" if parameters["versioning"] else "Suspended"
    claim.compose(
        [
            Resource(
                "bucket",
                BUCKET,
                name,
                {"region": region},
                tags=("tags", parameters.get("tags", {})),
                options={"forceDestroy": False},
            ),
            setting("public-access", PUBLIC_ACCESS, dict.fromkeys(BLOCKS, True)),
            setting(
                "encryption", ENCRYPTION, {"rule": [encryption_rule(live_fields(xr, "encryption"))]}
            ),
            setting(
                "versioning",
                VERSIONING,
                {"versioningConfiguration": {"status": status}},
                {"versioningConfiguration.status": same_versioning},
            ),
            setting("ownership", OWNERSHIP, {"rule": {"objectOwnership": "BucketOwnerEnforced"}}),
            setting(
                "policy",
                POLICY,
                {"policy": bucket_policy(arn, live_fields(xr, "policy"))},
                {"policy": same_policy},
            ),
        ]
    )
    claim.publish(bucket=name, region=region, arn=arn)


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_bucket)
