"""ACK's objects as cloud facts, and those as claims."""

import dataclasses
import json
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.manifests import Json, group_of, leaves, text_at
from bp_crossplane.parity import (
    ANY,
    Cloud,
    Fields,
    NativeObject,
    Resource,
    Translation,
    UnsupportedError,
)

BUCKET = "Bucket.s3.aws.upbound.io"
VERSIONING = "BucketVersioning.s3.aws.upbound.io"
INSTANCE = "Instance.rds.aws.upbound.io"
ROLE = "Role.iam.aws.upbound.io"

# These steer the provider, and AWS never sees them.
OPTIONS = (
    "forceDestroy",
    "applyImmediately",
    "allowMajorVersionUpgrade",
    "skipFinalSnapshot",
    "finalSnapshotIdentifier",
)
BLOCKS = {
    "blockPublicAcls": "blockPublicACLs",
    "blockPublicPolicy": "blockPublicPolicy",
    "ignorePublicAcls": "ignorePublicACLs",
    "restrictPublicBuckets": "restrictPublicBuckets",
}


def region_of(native: NativeObject, stated: str = "") -> str:
    """Find an object's region: its own, its Namespace's, or its controller's."""
    service = group_of(native.obj).partition(".")[0]
    by_release = {
        f"{text_at(it, 'metadata', 'name')} {text_at(it, 'spec', 'chart', 'spec', 'chart')}": region
        for it in native.others
        if it["kind"] == "HelmRelease"
        and (region := text_at(it, "spec", "values", "aws", "region"))
    }
    own = {region for names, region in by_release.items() if service in re.split(r"\W", names)}
    annotated = native.annotation("services.k8s.aws/region")
    if region := (
        stated
        or annotated
        or native.annotation_of_namespace("services.k8s.aws/default-region")
        or (own.pop() if len(own) == 1 else "")
    ):
        return region
    return native.refuse("Git does not show its region; annotate it with services.k8s.aws/region")


def tags_of(entries: list[Fields]) -> dict[str, str]:
    return {each.text("key"): each.get("value", "") for each in entries}


def bucket(native: NativeObject) -> Iterator[Resource]:
    name = native.text("name")
    region = region_of(native, native.get("createBucketConfiguration.locationConstraint", ""))

    def setting(kind: str, fields: Json) -> Resource:
        fields = {"region": region, "bucket": name} | fields
        return Resource(f"Bucket{kind}.s3.aws.upbound.io", name, fields)

    yield Resource(BUCKET, name, {"region": region, "tags": tags_of(native.each("tagging.tagSet"))})
    status = native.get("versioning.status", "Suspended")
    yield setting("Versioning", {"versioningConfiguration": {"status": status}})
    if native.has("publicAccessBlock"):
        blocks = {ours: native.get(f"publicAccessBlock.{it}", False) for ours, it in BLOCKS.items()}
        yield setting("PublicAccessBlock", blocks)
    if rules := [encryption_rule(each) for each in native.each("encryption.rules")]:
        yield setting("ServerSideEncryptionConfiguration", {"rule": rules})
    for rule in native.each("ownershipControls.rules")[:1]:
        ownership = rule.text("objectOwnership")
        yield setting("OwnershipControls", {"rule": {"objectOwnership": ownership}})
    if policy := native.get("policy", ""):
        yield setting("Policy", {"policy": policy})


def encryption_rule(rule: Fields) -> Json:
    algorithm = rule.text("applyServerSideEncryptionByDefault.sseAlgorithm")
    return {
        "applyServerSideEncryptionByDefault": {"sseAlgorithm": algorithm},
        "bucketKeyEnabled": rule.get("bucketKeyEnabled", False),
        "blockedEncryptionTypes": ANY,
    }


def instance(native: NativeObject) -> Iterator[Resource]:
    name = native.text("dbInstanceIdentifier")
    fields = {
        "region": region_of(native),
        "identifier": name,
        "engine": native.text("engine"),
        "engineVersion": native.text("engineVersion"),
        "instanceClass": native.text("dbInstanceClass"),
        "allocatedStorage": native.get("allocatedStorage"),
        "storageType": native.text("storageType"),
        "storageEncrypted": native.get("storageEncrypted", False),
        "username": native.text("masterUsername"),
        "manageMasterUserPassword": native.get("manageMasterUserPassword", False),
        "multiAz": native.get("multiAZ", False),
        # Its default depends on the subnets, so left out it is not known to be false.
        "publiclyAccessible": native.get("publiclyAccessible"),
        "backupRetentionPeriod": native.get("backupRetentionPeriod", 1),
        "deletionProtection": native.get("deletionProtection", False),
        "dbSubnetGroupName": native.get("dbSubnetGroupName"),
        "vpcSecurityGroupIds": native.get("vpcSecurityGroupIDs"),
        "tags": tags_of(native.each("tags")),
    }
    yield Resource(INSTANCE, name, fields)


def role(native: NativeObject) -> Iterator[Resource]:
    native.expect("path", "/")
    native.expect("maxSessionDuration", 3600)
    policies = native.get("inlinePolicies", {})
    fields = {
        "description": native.get("description"),
        "assumeRolePolicy": native.text("assumeRolePolicyDocument"),
        "inlinePolicy": [{"name": name, "policy": text} for name, text in policies.items()],
        "tags": tags_of(native.each("tags")),
    }
    yield Resource(ROLE, native.text("name"), fields)


def normalise(resource: Resource) -> Resource:
    fields = {name: value for name, value in resource.fields.items() if name not in OPTIONS}
    for name in fields.keys() & {"policy", "assumeRolePolicy"}:
        fields[name] = parsed(fields[name])
    if inline := fields.get("inlinePolicy"):
        fields["inlinePolicy"] = [each | {"policy": parsed(each["policy"])} for each in inline]
    return dataclasses.replace(resource, fields=fields)


def parsed(policy: str) -> Any:
    """Read a policy, in which a list of one means the same as its entry."""

    def unwrapped(mapping: Json) -> Json:
        return {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in mapping.items()}

    try:
        return json.loads(policy, object_hook=unwrapped)
    except (TypeError, ValueError):
        return policy


def bucket_claim(resource: Resource, cloud: Cloud) -> tuple[str, Json]:
    status = cloud.one(VERSIONING, resource.name).fields["versioningConfiguration"]["status"]
    return "AWSBucket", resource.pick("region", "tags") | {"versioning": status == "Enabled"}


def database_claim(resource: Resource, _: Cloud) -> tuple[str, Json]:
    return "AWSDatabase", resource.pick(
        "region",
        "instanceClass",
        "storageType",
        "username",
        "deletionProtection",
        "tags",
        version="engineVersion",
        storageGB="allocatedStorage",
        multiAZ="multiAz",
        backupRetentionDays="backupRetentionPeriod",
        subnetGroup="dbSubnetGroupName",
        securityGroupIds="vpcSecurityGroupIds",
    )


def role_claim(resource: Resource, _: Cloud) -> tuple[str, Json]:
    trust = " ".join(str(value) for _, value in leaves(resource.fields["assumeRolePolicy"]))
    account = re.search(r"arn:aws:iam::(\d+):root", trust)
    names = [each["name"] for each in resource.fields["inlinePolicy"]]
    if not (account and len(names) == 1 and names[0].endswith("-read-only")):
        raise UnsupportedError(
            "it is no reader role, which trusts its account and has one policy, PREFIX-read-only"
        )
    own = {"accountId": account[1], "resourcePrefix": names[0].removesuffix("-read-only")}
    return "AWSReaderRole", own | resource.pick("description", "tags")


TRANSLATION = Translation(
    rules={
        "Bucket.s3.services.k8s.aws": bucket,
        "DBInstance.rds.services.k8s.aws": instance,
        "Role.iam.services.k8s.aws": role,
    },
    claims={BUCKET: bucket_claim, INSTANCE: database_claim, ROLE: role_claim},
    place=("region",),
    normalise=normalise,
    bookkeeping=("services.k8s.aws/adoption-policy",),
)
