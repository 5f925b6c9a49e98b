"""The fake provider does what the policies allow, and what the kind tables say."""

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.manifests import Identity
from bp_crossplane.simulate import RESOURCE_KEY, FakeProvider
from support.blueprint.shipped import own_blueprint

SERVER_API = "server.hetzner.crossplane.io/v1alpha1"


def managed(kind, policies, adopts=None, **fields):
    annotations = {RESOURCE_KEY: kind.lower()} | ({EXTERNAL_NAME: adopts} if adopts else {})
    return {
        "apiVersion": SERVER_API,
        "kind": kind,
        "metadata": {"name": "a", "annotations": annotations},
        "spec": {"managementPolicies": ["Observe", *policies.split()], "forProvider": fields},
    }


def live(resource):
    return resource["status"].get("atProvider")


@pytest.fixture
def provider():
    owner = Identity("", "HetznerServer", "default", "a")
    return FakeProvider(own_blueprint().tables, owner, first_id="7", is_creator=True)


def test_only_update_changes_what_exists_and_it_resets_what_is_omitted(provider):
    made = provider.observe(managed("Server", "Create", name="$${a}", backups=True), None)
    assert live(made).items() >= {"id": "7", "name": "${a}", "status": "running"}.items()
    for policies in ("", "Create", "Delete"):
        assert live(provider.observe(managed("Server", policies, name="b"), made)) == live(made)
    updated = provider.observe(managed("Server", "Update", name="b"), made)
    assert (live(updated)["name"], "backups" in live(updated)) == ("b", False)


def test_an_import_does_not_read_back_what_is_write_only(provider):
    found = live(provider.observe(managed("Server", "", "5", name="a", userData="secret"), None))
    assert (found["name"], "userData" in found) == ("a", False)


@pytest.mark.parametrize(("policies", "stays"), [("Create", True), ("Create Delete", False)])
def test_a_second_object_sees_the_same_resource_until_it_is_deleted(provider, policies, stays):
    made = provider.observe(managed("Server", policies, name="a"), None)
    witness = provider.observe(managed("Server", "", "7"), None)
    assert live(witness) == live(made)
    provider.delete(made)
    assert live(provider.observe(managed("Server", "", "7"), witness)) == (
        live(made) if stays else None
    )


def test_a_part_of_what_the_claim_made_exists_only_if_it_was_asked_for(provider):
    provider.observe(managed("Server", "Create", network=[{"networkId": 1}]), None)

    def attachment(policies, network):
        desired = managed("NetworkAttachment", policies, serverId=7, networkId=network)
        return live(provider.observe(desired, None))

    assert (attachment("", 1)["id"], attachment("", 2)) == ("7-1", None)
    assert attachment("Create", 2) == attachment("", 2) is not None
