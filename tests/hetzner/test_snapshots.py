"""A snapshot is taken once, outlives its server, and is never taken again."""

import pytest

from support.blueprint.shipped import hetzner_claim

SERVER = hetzner_claim("Server", "web")
FROM_SNAPSHOT = {"image": None, "imageRef": {"name": "disk"}}


def snapshot(**parameters):
    return hetzner_claim("Snapshot", "disk", serverId=None, **parameters)


def written(cluster):
    return [verb for verb, kind, *_ in cluster.hetzner.writes if kind == "Snapshot"]


def test_it_waits_for_its_server_and_then_neither_holds_nor_follows_it(cluster):
    member = cluster.settle(snapshot(serverRef={"name": "web"}))
    assert (member.reason, member.objects) == ("WaitingForReference", {})
    source = cluster.settle(SERVER).status["serverId"]
    assert member.objects.keys() == {"snapshot", "snapshot-witness"}

    cluster.delete(SERVER)
    cluster.settle(SERVER, snapshot(serverRef={"name": "web"}, name="golden"))

    assert (member.rendered.ready, member.status["serverId"]) == (True, source)
    assert written(cluster) == ["create", "update"]


def test_one_that_is_deleted_by_hand_is_not_taken_again(cluster):
    member = cluster.settle(hetzner_claim("Snapshot"))
    cluster.hetzner.resources.clear()
    cluster.settle()
    cluster.settle(hetzner_claim("Snapshot", labels={"a": "b"}))
    assert (member.reason, "snapshotId" in member.status) == ("NotFound", False)
    assert written(cluster) == ["create"]


def test_one_whose_server_cannot_be_read_is_never_updated_but_can_be_deleted(cluster):
    member = cluster.settle(hetzner_claim("Snapshot"))
    del cluster.hetzner.of_kind("Snapshot")[0]["serverId"]
    cluster.settle()
    assert member.rendered.ready

    cluster.settle(hetzner_claim("Snapshot", name="b"))
    assert member.reason == "FixedFieldDiffers"
    cluster.delete(member.claim)
    assert written(cluster) == ["create", "delete"]


@pytest.mark.parametrize("stated", [{"name": "b"}, {"name": None}, {"serverId": "8"}])
def test_an_id_of_another_snapshot_is_neither_changed_nor_deleted(cluster, stated):
    cluster.hetzner.has("Snapshot", "5", description="a", serverId=7)
    claim = hetzner_claim("Snapshot", adopts="5", management="Own", **stated)
    assert cluster.settle(claim).reason == "IdentityMismatch"
    cluster.delete(claim)
    assert written(cluster) == []


def test_an_adopted_one_with_no_description_can_be_given_one(cluster):
    live = cluster.hetzner.has("Snapshot", "5", description="", serverId=7)
    assert cluster.settle(snapshot(adopts="5", management="Own", name=None)).rendered.ready
    assert cluster.settle(snapshot(adopts="5", management="Own")).rendered.ready
    assert live["description"] == "disk"


@pytest.mark.parametrize("lacking", ["name", "serverId"])
def test_a_new_one_needs_a_name_and_a_server(cluster, lacking):
    member = cluster.settle(hetzner_claim("Snapshot", **{lacking: None}))
    assert (member.reason, member.objects) == ("InvalidSnapshot", {})


@pytest.mark.parametrize("kind", ["Server", "ServerPool"])
def test_servers_start_from_it_and_stay_when_it_goes(cluster, kind):
    member = cluster.settle(hetzner_claim(kind, **FROM_SNAPSHOT))
    assert (member.reason, cluster.hetzner.of_kind("Server")) == ("WaitingForReference", [])
    source = cluster.settle(hetzner_claim("Snapshot", "disk"))
    images = {it["image"] for it in cluster.hetzner.of_kind("Server")}
    assert member.rendered.ready and images == {source.status["snapshotId"]}

    cluster.hetzner.writes.clear()
    cluster.delete(source.claim)
    cluster.settle()
    assert cluster.settle(hetzner_claim(kind, image=images.pop())).rendered.ready
    assert [write[:2] for write in cluster.hetzner.writes] == [("delete", "Snapshot")]
