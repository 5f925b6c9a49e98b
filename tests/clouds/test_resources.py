"""What is particular to each cloud's resources."""

import json

import pytest

from bp_crossplane.simulate import external_name, policies_of
from support.clouds.claims import example, unprotected
from support.clouds.upjet import Cloud

S3_SETTINGS = ["public-access", "encryption", "versioning", "ownership", "policy"]


def made(claim):
    cloud = Cloud()
    assert cloud.settle(claim).rendered.ready
    return cloud


def created_in_order(cloud, *keys):
    created = [key for action, key in cloud.writes if action == "create"]
    steps = [
        next(n for n, step in enumerate(cloud.steps) if _may_create(step, key)) for key in keys
    ]
    return set(keys) <= set(created) and steps == sorted(set(steps))


def _may_create(step, key):
    return key in step.observed and "Create" in policies_of(step.observed[key])


def test_every_bucket_is_private_and_none_is_emptied_to_be_deleted():
    s3, azure, gcs = (made(example(f"{cloud}Bucket")) for cloud in ("AWS", "Azure", "GCP"))
    assert [it for it in s3["public-access"].values() if isinstance(it, bool)] == [True] * 4
    assert json.loads(s3["policy"]["policy"])["Statement"][0]["Effect"] == "Deny"
    assert s3["bucket"]["forceDestroy"] is gcs["bucket"]["forceDestroy"] is False
    assert gcs["bucket"]["publicAccessPrevention"] == "enforced"
    assert azure["account"]["allowNestedItemsToBePublic"] is False
    assert azure["account"]["sharedAccessKeyEnabled"] is False
    assert azure["container"]["containerAccessType"] == "private"


def test_every_database_is_private_and_has_no_password_in_the_cluster():
    rds, azure, sql = (made(example(f"{cloud}Database")) for cloud in ("AWS", "Azure", "GCP"))
    assert rds["instance"]["publiclyAccessible"] is False
    assert (
        rds["instance"]["storageEncrypted"] is rds["instance"]["manageMasterUserPassword"] is True
    )
    assert azure["server"]["publicNetworkAccessEnabled"] is False
    assert azure["server"]["authentication"]["passwordAuthEnabled"] is False
    assert sql["instance"]["settings"]["ipConfiguration"]["ipv4Enabled"] is False


def test_no_storage_account_writes_its_keys_to_a_secret():
    for step in made(example("AzureBucket")).steps:
        assert not any("writeConnectionSecretToRef" in it["spec"] for it in step.observed.values())


def test_a_bucket_that_refuses_to_go_keeps_its_settings_and_a_lost_one_comes_back():
    cloud = made(example("AWSBucket"))
    del cloud["policy"]
    cloud["public-access"]["blockPublicAcls"] = False
    assert cloud.again().rendered.ready
    assert cloud.writes[-2:] == [("create", "policy"), ("update", "public-access")]
    cloud.delete_claim()
    assert all(key in cloud for key in S3_SETTINGS)


def test_at_observe_a_missing_setting_is_drift():
    cloud = made(example("AWSBucket")).forget()
    del cloud["policy"]
    outcome = cloud.settle(example("AWSBucket", adopts=True))
    assert outcome.status["drift"] == [{"field": "policy", "claimed": "present", "live": "absent"}]
    assert (outcome.rendered.ready, cloud.writes) == (True, [])


def test_what_aws_fills_into_the_encryption_rule_is_sent_back():
    cloud = made(example("AWSBucket"))
    assert cloud["encryption"]["rule"][0]["blockedEncryptionTypes"] == ["SSE-C"]
    cloud["encryption"]["rule"][0] |= {
        "blockedEncryptionTypes": ["NONE"],
        "bucketKeyEnabled": False,
    }
    cloud.again()
    [rule] = cloud["encryption"]["rule"]
    assert (rule["blockedEncryptionTypes"], rule["bucketKeyEnabled"]) == (["NONE"], True)


def test_storage_and_minor_versions_that_the_cloud_has_raised_are_no_drift_and_stay():
    cloud = made(example("AWSDatabase", version="17.2"))
    cloud["instance"].update(allocatedStorage=50, engineVersion="17.10", maxAllocatedStorage=99)
    assert "drift" not in cloud.again().status
    cloud.settle(example("AWSDatabase", version="17.2", multiAZ=True))
    kept = [
        cloud["instance"][it] for it in ("allocatedStorage", "engineVersion", "maxAllocatedStorage")
    ]
    assert (kept, cloud["instance"]["multiAz"]) == ([50, "17.10", 99], True)


def test_a_minor_version_is_held_against_the_one_that_runs():
    cloud = made(example("AWSDatabase"))
    cloud["instance"]["engineVersionActual"] = "17.2"
    outcome = cloud.settle(example("AWSDatabase", version="17.4", management="Observe"))
    assert [entry["field"] for entry in outcome.status["drift"]] == ["instance.engineVersion"]


def test_an_instance_of_another_engine_is_not_adopted():
    cloud = made(example("GCPDatabase")).forget()
    cloud["instance"]["databaseVersion"] = "MYSQL_8_0"
    outcome = cloud.settle(example("GCPDatabase", adopts=True, management="Manage"))
    assert (outcome.rendered.reason, cloud.writes) == ("IdentityMismatch", [])


def test_the_choice_of_a_final_snapshot_reaches_the_provider_before_any_deletion():
    cloud = made(unprotected("AWSDatabase", finalSnapshot=False))
    cloud.settle(unprotected("AWSDatabase"))
    assert cloud["instance"]["skipFinalSnapshot"] is False
    assert cloud["instance"]["finalSnapshotIdentifier"].startswith("acme-shop-db-final-")


@pytest.mark.parametrize(
    ("kind", "key", "state"),
    [
        ("AWSDatabase", "instance", lambda live: live.update(status="stopped")),
        ("GCPDatabase", "instance", lambda live: live["settings"].update(activationPolicy="NEVER")),
        ("GCPReader", "account", lambda live: live.update(disabled=True)),
    ],
)
def test_what_exists_but_does_not_serve_is_not_ready(kind, key, state):
    cloud = made(example(kind))
    state(cloud[key])
    assert cloud.again().rendered.reason == "NotServing"


def test_a_server_waits_for_its_network_and_keeps_the_zone_that_azure_picked():
    cloud = made(example("AzureDatabase"))
    assert created_in_order(cloud, "network", "subnet", "server")
    assert created_in_order(cloud, "zone", "link", "server")
    cloud["server"].update(zone="2", location="Sweden Central")
    cloud.again()
    assert cloud.settle(example("AzureDatabase", backupRetentionDays=14)).rendered.ready
    assert (cloud["server"]["zone"], cloud["server"]["backupRetentionDays"]) == ("2", 14)


def test_a_taken_network_stops_the_whole_database():
    cloud = made(example("AzureDatabase")).forget()
    del cloud["server"], cloud["zone"]
    assert cloud.settle(example("AzureDatabase")).rendered.reason == "NameTaken"
    assert cloud.writes == []


@pytest.mark.parametrize(
    ("key", "live"),
    [("subnet", {"addressPrefixes": ["10.60.9.0/24"]}), ("link", {"virtualNetworkId": "/other"})],
)
def test_a_part_that_is_not_the_one_claimed_keeps_the_whole_database(key, live):
    cloud = made(example("AzureDatabase")).forget()
    cloud[key].update(live)
    outcome = cloud.settle(unprotected("AzureDatabase", adopts=True, management="Own"))
    cloud.delete_claim()
    assert (outcome.rendered.reason, cloud.writes) == ("IdentityMismatch", [])


def test_a_container_that_vanishes_does_not_come_back_empty():
    cloud = made(example("AzureBucket"))
    del cloud["container"]
    assert (cloud.again().rendered.reason, "container" in cloud) == ("ResourceGone", False)


def test_a_claim_stays_in_its_first_group():
    cloud = made(example("AzureBucket"))
    outcome = cloud.settle(example("AzureBucket"), example("AzureResourceGroup", name="other"))
    assert outcome.rendered.reason == "ResourceGroupChanged"
    sent = outcome.resources["account"]["spec"]["forProvider"]
    assert sent["resourceGroupName"] == "acme-shop-data"


def test_cloud_sql_waits_for_a_peering_that_outlives_it_and_keeps_others_ranges_and_flags():
    cloud = made(unprotected("GCPDatabase"))
    assert created_in_order(cloud, "range", "connection", "instance", "database-app")
    assert external_name(cloud.outcome.resources["connection"]) == (
        "projects%2Facme-prod%2Fglobal%2Fnetworks%2Facme-shop:servicenetworking.googleapis.com"
    )
    flag = {"name": "max_connections", "value": "50"}
    cloud["connection"]["reservedPeeringRanges"] = ["theirs"]
    cloud["instance"]["settings"]["databaseFlags"] = [flag]
    assert cloud.again().rendered.ready
    assert cloud["connection"]["reservedPeeringRanges"] == ["theirs", "acme-shop-psa"]
    assert cloud["instance"]["settings"]["databaseFlags"][0] == flag
    cloud.delete_claim()
    assert [key for action, key in cloud.writes if action == "delete"] == ["instance"]


def test_a_database_that_leaves_the_list_keeps_its_data():
    cloud = made(unprotected("GCPDatabase", databases=["app", "old"]))
    outcome = cloud.settle(unprotected("GCPDatabase"))
    assert ("database-old" in outcome.resources, "database-old" in cloud) == (False, True)


@pytest.mark.parametrize(("level", "stays"), [("Own", False), ("Manage", False), ("Observe", True)])
def test_a_grant_that_leaves_the_claim_is_revoked_unless_it_only_observes(level, stays):
    cloud = made(example("GCPReader"))
    grants = [key for key in cloud.outcome.resources if not key.startswith("account")]
    none = {"bucketRefs": None, "databaseAccess": False, "impersonators": None}
    outcome = cloud.settle(example("GCPReader", management=level, **none))
    assert (outcome.rendered.ready, len(grants)) == (True, 4)
    assert [(key in cloud, key in outcome.resources) for key in grants] == [(stays, False)] * 4


def test_a_grant_is_found_by_its_resource_role_and_member():
    resources = made(example("GCPReader")).outcome.resources
    email = "acme-shop-r@acme-prod.iam.gserviceaccount.com"
    shared = "serviceAccount:acme-reader@acme-prod.iam.gserviceaccount.com"
    assert {external_name(obj) for obj in resources.values()} == {
        "acme-shop-r",
        f"b/acme-123456789012-shop-data/roles/storage.objectViewer/serviceAccount:{email}",
        f"acme-prod/roles/cloudsql.viewer/serviceAccount:{email}",
        f"acme-prod/roles/cloudsql.instanceUser/serviceAccount:{email}",
        f"projects/acme-prod/serviceAccounts/{email}/roles/iam.serviceAccountTokenCreator/{shared}",
    }
