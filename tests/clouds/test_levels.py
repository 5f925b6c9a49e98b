"""What holds for all nine claims, against a provider that has Upjet's dangerous habits."""

import pytest

from bp_crossplane.simulate import policies_of
from support.clouds.claims import KINDS, example, unprotected
from support.clouds.upjet import Cloud

every_kind = pytest.mark.parametrize("kind", KINDS)
MAIN = {
    **dict.fromkeys(("AWSBucket", "GCPBucket"), "bucket"),
    **dict.fromkeys(("AWSDatabase", "GCPDatabase"), "instance"),
    **dict.fromkeys(("AzureBucket", "GCPReader"), "account"),
    "AWSReaderRole": "role",
    "AzureResourceGroup": "group",
    "AzureDatabase": "server",
}


def edited(kind, **more):
    """The example with one harmless change."""
    name = "labels" if kind.startswith("GCP") else "tags"
    change = {"displayName": "other"} if kind == "GCPReader" else {name: {"cluster": "other"}}
    return unprotected(kind, **change | more)


def made(kind):
    cloud = Cloud()
    assert cloud.settle(unprotected(kind)).rendered.ready
    cloud.writes, cloud.steps = [], []
    return cloud


def rights(cloud):
    """Every action that the provider was allowed at any step."""
    objects = (obj for step in cloud.steps for obj in step.rendered.resources.values())
    return set().union(*map(policies_of, objects))


@every_kind
def test_a_new_claim_looks_first_is_ready_last_and_then_gives_up_create(kind):
    cloud = Cloud()
    outcome = cloud.settle(unprotected(kind))
    first = outcome.steps[0].rendered
    assert {policies_of(obj) for obj in first.resources.values()} == {frozenset({"Observe"})}
    assert {action for action, _ in cloud.writes} == {"create"}
    assert cloud.policies(MAIN[kind]) == {"Observe", "Delete"}
    for step, before in zip(outcome.steps[1:], outcome.steps, strict=False):
        assert not step.rendered.ready or before.observed.keys() == outcome.resources.keys()
    assert outcome.rendered.ready
    keys = outcome.claim.api.xrd.data["spec"].get("connectionSecretKeys", [])
    assert sorted(outcome.rendered.connection_details) == sorted(keys)
    assert outcome.status["cloudName"] == outcome.claim.obj["spec"]["parameters"]["name"]


@every_kind
def test_a_taken_name_is_only_ever_observed_until_the_claim_adopts_it(kind):
    cloud = made(kind).forget()
    outcome = cloud.settle(edited(kind))
    assert outcome.rendered.reason == "NameTaken"
    assert rights(cloud) == {"Observe"}
    assert (outcome.rendered.connection_details, outcome.status.get("cloudName")) == ({}, None)

    assert cloud.settle(edited(kind, adopts=True)).rendered.ready
    assert rights(cloud) == {"Observe"}


@every_kind
def test_a_name_that_is_taken_between_the_look_and_the_creation_is_not_taken_over(kind):
    theirs, cloud = made(kind).world, Cloud()

    def take_the_name(desired):
        if "Create" in policies_of(desired):
            cloud.world |= theirs

    cloud.before = take_the_name
    assert cloud.settle(edited(kind)).rendered.reason == "NameTaken"
    cloud.delete_claim()
    assert cloud.writes == []


def test_a_name_that_the_cloud_refused_as_taken_is_not_taken_over_when_it_shows():
    cloud = Cloud()
    cloud.errors["create", "bucket"] = "BucketAlreadyExists"
    outcome = cloud.settle(edited("AWSBucket"))
    assert "BucketAlreadyExists" in outcome.rendered.condition()["message"]
    cloud.world |= made("AWSBucket").world
    assert cloud.again().rendered.reason == "NameTaken"
    assert rights(cloud) == {"Observe", "Create"}


def test_a_name_that_becomes_free_is_created():
    cloud = made("GCPBucket").forget()
    cloud.settle(example("GCPBucket"))
    del cloud["bucket"]
    assert cloud.again().rendered.ready
    assert cloud.writes == [("create", "bucket")]


@every_kind
def test_an_error_is_not_taken_for_a_free_name(kind):
    cloud = Cloud()
    cloud.errors["observe", MAIN[kind]] = "observe failed: 403 Forbidden"
    condition = cloud.settle(example(kind)).rendered.condition()
    assert (condition["reason"], rights(cloud)) == ("ProviderError", {"Observe"})
    assert "403 Forbidden" in condition["message"]


@every_kind
def test_an_adopted_claim_reports_then_applies_then_deletes(kind):
    cloud = made(kind).forget()
    outcome = cloud.settle(edited(kind, adopts=True))
    assert (outcome.level, outcome.rendered.ready, rights(cloud)) == ("Observe", True, {"Observe"})
    drift = outcome.status["drift"]
    assert all("other" in entry["claimed"] and "shop" in entry["live"] for entry in drift)

    outcome = cloud.settle(edited(kind, adopts=True, management="Manage"))
    assert (outcome.rendered.ready, outcome.status.get("drift")) == (True, None)
    assert sorted(cloud.writes) == sorted(("update", it["field"].split(".")[0]) for it in drift)
    assert "Delete" not in rights(cloud)
    assert cloud.policies(MAIN[kind]) == {"Observe"}

    cloud.settle(edited(kind, adopts=True, management="Own"))
    cloud.delete_claim()
    assert MAIN[kind] not in cloud


@every_kind
@pytest.mark.parametrize("level", ["Observe", "Manage"])
def test_below_own_deleting_the_claim_leaves_everything(kind, level):
    cloud = made(kind)
    assert cloud.settle(unprotected(kind, management=level)).rendered.ready
    cloud.delete_claim()
    assert cloud.writes == []


@every_kind
def test_a_claim_that_adopts_never_creates_what_it_names(kind):
    cloud = Cloud()
    outcome = cloud.settle(unprotected(kind, adopts=True, management="Own"))
    assert (outcome.rendered.reason, rights(cloud)) == ("NotFound", {"Observe"})


@every_kind
def test_a_resource_that_vanishes_is_reported_and_neither_remade_nor_replaced(kind):
    cloud = made(kind)
    world = dict(cloud.world)
    del cloud[MAIN[kind]]
    outcome = cloud.again()
    assert (outcome.rendered.reason, outcome.rendered.connection_details) == ("ResourceGone", {})

    cloud.world = world
    assert cloud.settle(edited(kind)).rendered.reason == "NameTaken"
    cloud.delete_claim()
    assert cloud.writes == []


def test_an_annotation_with_another_name_adopts_and_creates_nothing():
    cloud = Cloud()
    outcome = cloud.settle(example("AWSBucket", adopts="other", management="Own"))
    assert (outcome.rendered.reason, rights(cloud)) == ("InvalidAdoption", {"Observe"})


def test_at_observe_a_claim_that_has_made_nothing_says_so():
    outcome = Cloud().settle(example("AWSBucket", management="Observe"))
    assert (outcome.rendered.reason, outcome.resources) == ("NothingToObserve", {})


@pytest.mark.parametrize(
    ("kind", "change", "field"),
    [
        ("AWSDatabase", {"username": "other"}, "username"),
        ("AWSDatabase", {"version": "16"}, "engineVersion"),
        ("AzureBucket", {"replication": "ZRS"}, "accountReplicationType"),
        ("AzureDatabase", {"version": "15"}, "version"),
        ("GCPBucket", {"location": "EU"}, "location"),
        ("GCPDatabase", {"diskType": "PD_SSD"}, "settings.diskType"),
    ],
)
def test_what_would_need_a_replacement_is_only_observed(kind, change, field):
    cloud = made(kind).forget()
    condition = cloud.settle(
        edited(kind, adopts=True, management="Own", **change)
    ).rendered.condition()
    assert (condition["reason"], rights(cloud)) == ("IdentityMismatch", {"Observe"})
    assert f" has {field} " in condition["message"]


@pytest.mark.parametrize("kind", [it for it in KINDS if "Azure" in it or "Database" in it])
def test_what_the_cloud_would_delete_with_its_data_is_protected_by_default(kind):
    cloud = Cloud()
    assert "It is protected" in cloud.settle(example(kind)).rendered.condition()["message"]
    assert "Delete" not in rights(cloud)
    cloud.settle(unprotected(kind))
    cloud.delete_claim()
    assert MAIN[kind] not in cloud


@pytest.mark.parametrize("kind", ["AWSDatabase", "GCPDatabase"])
def test_delete_waits_until_the_cloud_has_lifted_its_protection(kind):
    cloud = Cloud()
    cloud.settle(example(kind))
    cloud.errors["update", "instance"] = "try later"
    assert cloud.settle(unprotected(kind)).rendered.reason == "ProviderError"
    assert "Delete" not in rights(cloud)


def test_while_one_resource_is_updated_none_of_the_claims_may_be_deleted():
    cloud = made("AzureDatabase")
    cloud.errors["update", "server"] = "busy"
    cloud.settle(unprotected("AzureDatabase", sku="GP_Standard_D2s_v3"))
    assert cloud.policies("server") == {"Observe", "Update"}
    cloud.delete_claim()
    assert cloud.writes == []


@every_kind
def test_an_outage_of_the_provider_shows_and_changes_no_right(kind):
    cloud = made(kind)
    before = {key: cloud.policies(key) for key in cloud.outcome.resources}
    cloud.errors = {("observe", key): "503" for key in before}
    assert cloud.again().rendered.reason == "ProviderError"
    assert {key: cloud.policies(key) for key in cloud.outcome.resources} == before


@every_kind
def test_a_restore_that_loses_every_status_drops_nothing_and_writes_nothing(kind):
    cloud = made(kind)
    keys = set(cloud.outcome.resources)
    for obj in cloud.outcome.resources.values():
        del obj["status"]
    outcome = cloud.again()
    assert (outcome.rendered.ready, outcome.dropped, cloud.writes) == (True, {}, [])
    assert set(outcome.resources) == keys


@pytest.mark.parametrize(
    ("kind", "parameter", "path"),
    [("AWSDatabase", "tags", ["tags"]), ("GCPDatabase", "labels", ["settings", "userLabels"])],
)
def test_a_tag_that_leaves_the_claim_is_removed_and_others_are_kept(kind, parameter, path):
    def tags():
        return cloud["instance"][path[0]] if len(path) == 1 else cloud["instance"][path[0]][path[1]]

    cloud = made(kind)
    tags()["theirs"] = "1"
    cloud.again()
    assert cloud.settle(unprotected(kind, **{parameter: {"team": "a"}})).rendered.ready
    assert tags() == {"theirs": "1", "team": "a"}
    assert cloud.settle(unprotected(kind, **{parameter: None})).rendered.ready
    assert (tags(), cloud.policies("instance")) == ({"theirs": "1"}, {"Observe", "Delete"})
    # The provider still reports the removed ones.
    cloud.settle(unprotected(kind, management="Observe", **{parameter: None}))
    cloud.settle(unprotected(kind, storageGB=40, **{parameter: None}))
    assert tags() == {"theirs": "1"}
    cloud.settle(unprotected(kind, storageGB=40))
    assert tags() == {"theirs": "1", "cluster": "shop"}
