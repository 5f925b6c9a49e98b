"""What we send to AWS, judged by the Terraform plugin that its providers run inside, on moto.

Each `forProvider` is written as configuration, and the state is read back as `atProvider`. It is
one test, since the plugin waits over a minute for any new database.
"""

import copy
import json

from bp_crossplane.simulate import external_name, policies_of
from support.blueprint.shipped import own_blueprint
from support.clouds.claims import EXAMPLES, example
from support.clouds.upjet import Cloud
from support.live.aws_plugin import OPTIONS, address_of, as_reported, changed, running_aws

KINDS = [claim["kind"] for claim in EXAMPLES["aws"]]
BUCKET, DATABASE, ROLE = (claim["spec"]["parameters"]["name"] for claim in EXAMPLES["aws"])
THEIR_STATEMENT = {
    "Sid": "NoDeletion",
    "Effect": "Deny",
    "Principal": "*",
    "Action": "s3:DeleteBucket",
    "Resource": f"arn:aws:s3:::{BUCKET}",
}
EDITS = {
    "AWSBucket": {"versioning": False, "tags": {"team": "a"}},
    "AWSDatabase": {"instanceClass": "db.t4g.small", "storageGB": 30, "deletionProtection": False},
    "AWSReaderRole": {"description": "Edited"},
}


def objects_that_may(action, steps):
    """Each object as it is when the provider first gets that right, by its address."""
    objects = (obj for step in reversed(steps) for obj in step.rendered.resources.values())
    return {address_of(obj): obj for obj in objects if action in policies_of(obj)}


def with_a_fixed_field_changed(objects):
    """One more import for each field of the database that its table calls a replacement."""
    database = objects["aws_db_instance.it"]
    fixed = own_blueprint().table_of(database).for_provider
    others = {"engine": "mysql", "storageEncrypted": False, "username": "other"}
    # Another region or identifier is another resource's, or renames this one.
    assert {name for name, it in fixed.items() if it.change == "replacement"} == {
        *others,
        *("region", "identifier"),
    }
    for name, value in others.items():
        variant = copy.deepcopy(database)
        variant["spec"]["forProvider"][name] = value
        yield address_of(variant, name), variant


def adopted(claim, objects, plan, crds):
    """Run a claim on what the plugin has read."""
    cloud = Cloud()
    for address, obj in objects.items():
        [crd] = [it["spec"] for it in crds if it["spec"]["names"]["kind"] == obj["kind"]]
        root = crd["versions"][-1]["schema"]["openAPIV3Schema"]["properties"]
        echoed = {name: plan[address]["after"].get(name) for name in OPTIONS}
        report = as_reported(
            plan[address]["before"] | echoed, root["status"]["properties"]["atProvider"]
        )
        cloud.world[obj["apiVersion"], obj["kind"], external_name(obj)] = report
    cloud.settle(claim)
    return cloud


def change_by_hand(aws):
    """Set what no claim states, and take the bucket's own statement away."""
    s3, iam, rds = map(aws.client, ("s3", "iam", "rds"))
    tags = [{"Key": "cluster", "Value": "shop"}, {"Key": "owner", "Value": "someone"}]
    s3.put_bucket_tagging(Bucket=BUCKET, Tagging={"TagSet": tags})
    policy = {"Version": "2012-10-17", "Statement": [THEIR_STATEMENT]}
    s3.put_bucket_policy(Bucket=BUCKET, Policy=json.dumps(policy))
    key = {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": "alias/theirs"}
    rules = {"Rules": [{"ApplyServerSideEncryptionByDefault": key, "BucketKeyEnabled": False}]}
    s3.put_bucket_encryption(Bucket=BUCKET, ServerSideEncryptionConfiguration=rules)
    iam.tag_role(RoleName=ROLE, Tags=tags)
    iam.update_role(RoleName=ROLE, MaxSessionDuration=7200)
    boundary = "arn:aws:iam::123456789012:policy/boundary"
    iam.put_role_permissions_boundary(RoleName=ROLE, PermissionsBoundary=boundary)
    rds.modify_db_instance(
        DBInstanceIdentifier=DATABASE,
        MaxAllocatedStorage=100,
        CopyTagsToSnapshot=True,
        AutoMinorVersionUpgrade=False,
        EnableIAMDatabaseAuthentication=True,
        ApplyImmediately=True,
    )


def test_the_example_is_applied_imported_and_edited_with_no_stray_change(tmp_path, real_crds):
    crds = real_crds("aws.upbound.io")
    steps = [step for kind in KINDS for step in Cloud().settle(example(kind)).steps]
    objects = objects_that_may("Create", steps)
    nothing = {address: set() for address in objects}
    assert len(objects) == 8

    with running_aws(tmp_path) as aws:
        aws.configure(objects, imports=False)
        aws.tofu("apply", "-auto-approve", "-state=made.tfstate")
        again = aws.plan("made.tfstate")
        assert {address: changed(again[address]) for address in objects} == nothing
        assert {tuple(change["actions"]) for change in again.values()} == {("no-op",)}

        variants = dict(with_a_fixed_field_changed(objects))
        imported = aws.plan_import(objects | variants)
        assert {address: changed(imported[address]) for address in objects} == nothing
        assert all("delete" in imported[address]["actions"] for address in variants)
        for kind in KINDS:
            cloud = adopted(example(kind, adopts=True, management="Own"), objects, imported, crds)
            assert cloud.outcome.rendered.ready, cloud.outcome.rendered.condition()
            assert (cloud.outcome.written, cloud.outcome.status.get("drift")) == (set(), None)

        change_by_hand(aws)
        imported, steps = aws.plan_import(objects), []
        for kind, edits in EDITS.items():
            claim = example(kind, adopts=True, management="Manage", **edits)
            steps += adopted(claim, objects, imported, crds).steps
        edited = aws.plan_import(objects_that_may("Update", steps))

    assert {address: changed(change) for address, change in edited.items()} == {
        "aws_s3_bucket.it": {"tags"},
        "aws_s3_bucket_versioning.it": {"versioning_configuration"},
        "aws_s3_bucket_policy.it": {"policy"},
        "aws_s3_bucket_server_side_encryption_configuration.it": {"rule"},
        "aws_db_instance.it": {"instance_class", "allocated_storage", "deletion_protection"},
        "aws_iam_role.it": {"description"},
    }
    after = {address.removesuffix(".it"): change["after"] for address, change in edited.items()}
    assert after["aws_s3_bucket"]["tags"] == {"cluster": "shop", "owner": "someone", "team": "a"}
    assert THEIR_STATEMENT in json.loads(after["aws_s3_bucket_policy"]["policy"])["Statement"]
    [rule] = after["aws_s3_bucket_server_side_encryption_configuration"]["rule"]
    assert rule["apply_server_side_encryption_by_default"][0]["kms_master_key_id"] == "alias/theirs"
