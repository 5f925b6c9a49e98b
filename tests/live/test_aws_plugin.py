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

STATE = "made.tfstate"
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


def run_claims(states, objects, crds, management, edits):
    """Run the three claims on what the plugin has read. Returns their clouds."""
    world = {}
    for address, obj in objects.items():
        [crd] = [it["spec"] for it in crds if it["spec"]["names"]["kind"] == obj["kind"]]
        status = crd["versions"][-1]["schema"]["openAPIV3Schema"]["properties"]["status"]
        report = as_reported(states[address], status["properties"]["atProvider"])
        world[obj["apiVersion"], obj["kind"], external_name(obj)] = report
    clouds = [Cloud() for _ in KINDS]
    for cloud, kind in zip(clouds, KINDS, strict=True):
        cloud.world = copy.deepcopy(world)
        claim = example(kind, adopts=True, management=management, **edits.get(kind, {}))
        assert cloud.settle(claim).rendered.ready
    return clouds


def objects_of(clouds):
    return {
        address_of(obj): obj
        for cloud in clouds
        for key, obj in cloud.outcome.resources.items()
        if key not in cloud.outcome.watchers
    }


def updated(clouds):
    return {key for cloud in clouds for key in cloud.outcome.written}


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
        aws.tofu("apply", "-auto-approve", f"-state={STATE}")
        # moto drops the tags of a new bucket, and the encryption types that it blocks. The claim
        # puts the first right, and takes the second as it finds it.
        clouds = run_claims(aws.refresh(STATE), objects, crds, "Own", {})
        assert updated(clouds) == {"bucket"}
        objects = objects_of(clouds)
        aws.configure(objects, imports=False)
        aws.tofu("apply", "-auto-approve", f"-state={STATE}")
        aws.tofu("plan", "-detailed-exitcode", f"-state={STATE}")

        variants = dict(with_a_fixed_field_changed(objects))
        imported = aws.plan_import(objects | variants)
        assert {address: changed(imported[address]) for address in objects} == nothing
        assert all("delete" in imported[address]["actions"] for address in variants)
        # Upjet's first state has the spec's options.
        states = {
            address: change["before"] | {name: change["after"].get(name) for name in OPTIONS}
            for address, change in imported.items()
        }
        assert updated(run_claims(states, objects, crds, "Own", {})) == set()

        change_by_hand(aws)
        aws.configure(objects, imports=False)
        clouds = run_claims(aws.refresh(STATE), objects, crds, "Manage", EDITS)
        steps = [step for cloud in clouds for step in cloud.steps]
        aws.configure(objects_of(clouds) | objects_that_may("Update", steps), imports=False)
        edited = aws.plan(STATE)

    assert {action for it in edited.values() for action in it["actions"]} == {"no-op", "update"}
    assert {address: changed(change) for address, change in edited.items()} == nothing | {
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
