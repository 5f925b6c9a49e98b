"""`bp adopt --native`: what it writes, and what it refuses."""

import copy

import pytest

from bp_crossplane.errors import InputError
from support import REPO
from support.blueprint.shipped import objects_in
from support.harness.cli import bp
from support.harness.manual import blocks
from support.plan.native import EAST, NativeSovereign, annotated, native_example, of_kind


def refusals(adoption):
    refused = (each for each in adoption.entries if each.verdict == "refused")
    return {each.document.data["kind"]: each.detail for each in refused}


def claims_in(repo):
    return objects_in(repo.infrastructure(EAST) / "adoption-claims.yaml")


def test_the_command_prints_what_the_manual_shows_and_never_switches(repo):
    NativeSovereign(repo, "aws", native_example("aws"))
    command = ("adopt", "--native", "--cluster", EAST)
    assert bp(*command, "--dry-run", cwd=repo.root).returncode == 0
    assert repo.git("status", "--short") == ""

    done = bp(*command, cwd=repo.root)
    (shown,) = blocks(REPO / "docs/guides/switching.md", "console")
    assert (f"$ bp {' '.join(command)}\n{done.stdout}", done.returncode) == (shown, 0)
    assert [line.rpartition(EAST)[2] for line in repo.git("status", "--short").splitlines()] == [
        "/infrastructure/kustomization.yaml",
        "/infrastructure/adoption-claims.yaml",
    ]

    queue = {
        "apiVersion": "sqs.services.k8s.aws/v1alpha1",
        "kind": "Queue",
        "metadata": {"name": "q"},
    }
    repo.native(*native_example("aws"), queue, on=EAST)
    again = bp(*command, cwd=repo.root)
    assert again.returncode == 1 and "Queue q: no claim stands for the kind" in again.stdout
    assert "3 already claimed" in again.stdout and "No file changes." in again.stdout


@pytest.mark.parametrize(
    ("cloud", "kind", "edit", "refused", "kept"),
    [
        (
            *("aws", "Bucket", {"lifecycle": {"rules": [{"status": "Enabled"}]}}),
            {"Bucket": "no rule maps spec.lifecycle.rules[0].status"},
            ["AWSDatabase", "AWSReaderRole"],
        ),
        (
            *("aws", "Bucket", {"policy": None}),
            {"Bucket": "its claim would add BucketPolicy acme-123456789012-shop-data, which"},
            ["AWSDatabase", "AWSReaderRole"],
        ),
        (
            *("aws", "DBInstance", {"publiclyAccessible": True}),
            {"DBInstance": "would change publiclyAccessible of Instance acme-shop-db from true"},
            ["AWSBucket", "AWSReaderRole"],
        ),
        (
            *("aws", "DBInstance", {"engineVersion": "latest"}),
            {"DBInstance": "its claim would be refused: spec.parameters.version"},
            ["AWSBucket", "AWSReaderRole"],
        ),
        (
            *("azure", "StorageAccountsBlobServicesContainer", {"publicAccess": "Blob"}),
            {
                "StorageAccount": 'containerAccessType of Container data from "blob" to "private"',
                "StorageAccountsBlobService": "containerAccessType",
                "StorageAccountsBlobServicesContainer": "it goes with Account acmeshopdata",
            },
            ["AzureResourceGroup", "AzureDatabase"],
        ),
        (
            *("gcp", "StorageBucket", {"requesterPays": True}),
            {
                "StorageBucket": "no rule maps spec.requesterPays",
                "IAMServiceAccount": "its claim needs Bucket acme-123456789012-shop-data, which is",
                "IAMPolicyMember": "it goes with ServiceAccount acme-shop-r",
            },
            ["GCPDatabase"],
        ),
        (
            *("gcp", "IAMPolicyMember", {"role": "roles/storage.admin"}),
            {"IAMPolicyMember": "no claim has a place for BucketIAMMember b/acme-"},
            ["GCPBucket", "GCPDatabase", "GCPReader"],
        ),
        (
            *("gcp", "SQLUser", {"type": "BUILT_IN", "password": {"value": "hunter2"}}),
            {"SQLUser": "spec.type is not CLOUD_IAM_SERVICE_ACCOUNT"},
            ["GCPBucket", "GCPDatabase", "GCPReader"],
        ),
    ],
)
def test_what_cannot_be_carried_over_is_refused_by_name(repo, cloud, kind, edit, refused, kept):
    objects = native_example(cloud)
    of_kind(objects, kind)["spec"] |= edit
    found = refusals(NativeSovereign(repo, cloud, objects).adopt())
    assert found.keys() == refused.keys()
    assert [found[name] for name in found if refused[name] not in found[name]] == []
    assert [each["kind"] for each in claims_in(repo)] == kept


@pytest.mark.parametrize("name", ["labels", "annotations"])
def test_metadata_of_the_wrong_type_is_refused_by_name(repo, name):
    objects = copy.deepcopy(native_example("gcp"))
    of_kind(objects, "StorageBucket")["metadata"][name] = ["a"]
    found = refusals(NativeSovereign(repo, "gcp", objects).adopt())
    assert f"metadata.{name} has the wrong type" in found["StorageBucket"]


def test_a_tag_that_a_part_will_gain_is_told_and_no_reason_to_refuse(repo):
    objects = native_example("azure")
    del of_kind(objects, "PrivateDnsZone")["spec"]["tags"]
    adoption = NativeSovereign(repo, "azure", objects).adopt()
    (note,) = (note for each in adoption.proven for note in each.notes)
    assert note.startswith("change tags.cluster of PrivateDNSZone") and not adoption.refused


def test_namesakes_in_two_regions_get_a_claim_each_and_keep_it(repo):
    first = of_kind(native_example("aws"), "DBInstance")
    second = annotated(first, "services.k8s.aws/region: eu-west-1")
    second["metadata"]["name"] = "second"
    east = NativeSovereign(repo, "aws", [first, second])
    east.adopt()
    regions = {it["metadata"]["name"]: it["spec"]["parameters"]["region"] for it in claims_in(repo)}
    assert list(regions.values()) == ["eu-north-1", "eu-west-1"]
    assert [each.verdict for each in east.adopt().entries] == ["claimed", "claimed"]


def test_a_region_comes_from_the_controller_or_is_asked_for(repo):
    database = of_kind(native_example("aws"), "DBInstance")
    del database["metadata"]["annotations"]
    east = NativeSovereign(repo, "aws", [database])
    assert "Git does not show its region" in refusals(east.adopt())["DBInstance"]
    controller = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease"}
    controller |= {
        "metadata": {"name": "ack-rds"},
        "spec": {"values": {"aws": {"region": "us-west-2"}}},
    }
    east.runs(database, controller)
    east.adopt()
    assert claims_in(repo)[0]["spec"]["parameters"]["region"] == "us-west-2"


def test_a_claim_that_was_edited_is_proven_as_it_is(repo):
    east = NativeSovereign(repo, "aws", native_example("aws"))
    east.adopt()
    file = repo.infrastructure(EAST) / "adoption-claims.yaml"
    repo.replace(file, "storageGB: 20", "storageGB: 50")
    adoption = east.adopt()
    assert (
        "allocatedStorage of Instance acme-shop-db from 20 to 50"
        in refusals(adoption)["DBInstance"]
    )
    assert adoption.files == {}


def test_two_claims_never_hold_one_resource(repo):
    objects = native_example("azure")
    server, administrator = copy.deepcopy(objects[-2:])
    server["metadata"]["name"] = administrator["spec"]["owner"]["name"] = "second-db"
    administrator["metadata"]["name"] = "second-administrator"
    adoption = NativeSovereign(repo, "azure", [*objects, server, administrator]).adopt()
    assert adoption.refused == 2
    assert "which another claim holds" in refusals(adoption)["FlexibleServer"]


def test_it_needs_a_native_plane_with_an_operators_objects(repo):
    east = NativeSovereign(repo, "aws", [])
    with pytest.raises(InputError, match="Git shows no object of ACK"):
        east.adopt()
    east.switch()
    with pytest.raises(InputError, match="runs the crossplane plane already"):
        east.adopt()
