"""A server pool, through its members' own script and the stand-in provider."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.blueprint.shipped import hetzner_claim
from support.hetzner.cluster import Cluster

USER_DATA = {"secretKeyRef": {"name": "init", "key": "script"}}


def pool(**parameters):
    return hetzner_claim("ServerPool", "w", **parameters)


def servers(cluster, field="location"):
    return {it["name"]: it.get(field) for it in cluster.hetzner.of_kind("Server")}


def found(cluster, number, **fields):
    """A server that is there already, as an entry of adoptedMembers."""
    usual = {"serverType": "cx33", "image": "ubuntu-24.04", "location": "fsn1"}
    cluster.hetzner.has("Server", str(number), name=f"w-{number}", **usual | fields)
    return {"name": f"w-{number}", "id": str(number)}


def resizes(cluster):
    return [write for write in cluster.hetzner.writes if "serverType" in write]


def test_members_spread_over_locations_and_groups_of_ten_and_the_highest_go(cluster):
    member = cluster.settle(pool(count=11, regions=["fsn1", "hel1"], role="worker"))

    assert servers(cluster) == {f"w-{n}": "fsn1" if n % 2 else "hel1" for n in range(1, 12)}
    groups = {it["name"]: int(it["id"]) for it in member.status["placementGroups"]}
    assert servers(cluster, "placementGroupId") == {
        f"w-{n}": groups["w-1" if n <= 10 else "w-2"] for n in range(1, 12)
    }
    labels = {"compose.openova.io/pool": "w", "catalyst.openova.io/role": "worker"}
    assert servers(cluster, "labels")["w-11"] == labels
    assert (member.rendered.ready, member.status["readyMembers"]) == (True, 11)

    assert cluster.settle(pool(count=2, role="worker")).rendered.ready
    assert servers(cluster) == {"w-1": "fsn1", "w-2": "hel1"}
    assert [it["name"] for it in cluster.hetzner.of_kind("PlacementGroup")] == ["w-1"]


sizes = st.tuples(st.integers(0, 3), st.sets(st.integers(1, 4), max_size=2))


@settings(max_examples=8)
@given(st.lists(sizes, min_size=2, max_size=3), st.sampled_from(["Manage", "Own"]))
def test_a_member_that_stays_is_never_written_to(steps, level):
    cluster, before = Cluster(), {}
    for count, retired in steps:
        names = [f"w-{number}" for number in retired]
        cluster.settle(pool(management=level, count=count, retiredMembers=names))

        after = {it["name"]: key for key, it in cluster.hetzner.resources.items() if "image" in it}
        assert after.keys() == {*[f"w-{n}" for n in range(1, 9) if n not in retired][:count]}
        assert all(after[name] == before[name] for name in after.keys() & before.keys())
        before = after
    assert "update" not in [write[0] for write in cluster.hetzner.writes]


@pytest.mark.parametrize(("level", "left"), [("Observe", 2), ("Manage", 1), ("Own", 0)])
def test_what_shrinking_and_deleting_leave_at_each_level(cluster, level, left):
    cluster.settle(pool())
    assert cluster.settle(pool(management=level, count=1)).rendered.ready
    cluster.delete(pool())
    assert len(servers(cluster)) == left


def test_a_protected_member_stays_and_says_so_until_the_protection_is_off(cluster):
    cluster.settle(pool(deleteProtection=True))
    member = cluster.settle(pool(count=1, deleteProtection=True))
    assert (member.reason, len(servers(cluster))) == ("WouldBeLeft", 2)

    assert cluster.settle(pool(count=1, deleteProtection=False)).rendered.ready
    assert list(servers(cluster)) == ["w-1"]


def test_a_new_image_or_user_data_reaches_only_new_members(cluster):
    cluster.secret("init", script="s3cr3t-1")
    cluster.settle(pool(count=1, userDataFrom=USER_DATA))
    cluster.secret("init", script="s3cr3t-2")
    assert cluster.settle(pool(userDataFrom=USER_DATA)).status["outdatedMembers"] == 1

    member = cluster.settle(pool(count=3, image="debian-13", userDataFrom=USER_DATA))

    assert list(servers(cluster, "userData").values()) == ["s3cr3t-1", "s3cr3t-2", "s3cr3t-2"]
    assert list(servers(cluster, "image").values()) == ["ubuntu-24.04"] * 2 + ["debian-13"]
    assert [it["outdated"] for it in member.status["members"]] == [True, True, False]
    assert member.rendered.ready and "s3cr3t" not in json.dumps([member.objects, member.status])


def test_members_that_could_never_be_made_follow_the_corrected_claim(cluster):
    member = cluster.settle(pool(serverType="cx99", userDataFrom=USER_DATA))
    assert (member.reason, servers(cluster)) == ("WaitingForSecret", {})

    assert cluster.settle(pool(userData="#!")).rendered.ready
    assert servers(cluster, "serverType") == {"w-1": "cx33", "w-2": "cx33"}


def test_a_resize_waits_for_each_member_to_run_again(cluster):
    cluster.settle(pool(count=3))
    first = cluster.hetzner.of_kind("Server")[0]
    cluster.apply(pool(count=3, serverType="cx43"))
    while not resizes(cluster):
        cluster.compose()
        cluster.provide()
    first["status"] = "starting"

    member = cluster.settle(pool(count=3, serverType="cx43"))
    assert list(servers(cluster, "serverType").values()) == ["cx43", "cx33", "cx33"]
    assert "once these are Ready: w-1" in member.message

    first["status"] = "running"
    assert cluster.settle(pool(count=3, serverType="cx43")).rendered.ready
    assert len(resizes(cluster)) == 3


def test_a_refused_resize_stops_at_the_first_member_and_a_revert_mends_it(cluster):
    cluster.settle(pool(count=3))
    cluster.hetzner.refusals["Server"] = "the disk is too small (invalid_server_type)"

    member = cluster.settle(pool(count=3, serverType="cx23"))

    assert (member.reason, member.message[:4]) == ("ResizeRefused", "w-1:")
    assert len({write for write in cluster.hetzner.writes if write[0] == "refused"}) == 1
    assert cluster.settle(pool(count=3)).rendered.ready


def test_adopted_members_are_observed_by_default_and_for_good(cluster):
    adopted = [found(cluster, 1), found(cluster, 2, image="debian-12") | {"image": "debian-12"}]
    member = cluster.settle(pool(adoptedMembers=adopted))

    assert member.rendered.ready and member.status["outdatedMembers"] == 1
    assert [it["field"] for it in member.status["drift"]] == ["w-1.labels", "w-2.labels"]
    member = cluster.settle(pool(count=3))
    assert (member.reason, member.status["management"]) == ("NothingToObserve", "Observe")
    assert not cluster.hetzner.writes


@pytest.mark.parametrize("observed_first", [True, False])
def test_adopted_members_of_another_type_are_not_all_resized_at_once(cluster, observed_first):
    adopted = [found(cluster, number, serverType="cx23") for number in (1, 2, 3)]
    cluster.hetzner.refusals["Server"] = "refused (invalid_server_type)"
    if observed_first:
        cluster.settle(pool(count=3, adoptedMembers=adopted))
    for each in cluster.hetzner.of_kind("Server"):
        each["labels"] = {"compose.openova.io/pool": "w"}

    cluster.settle(pool(management="Manage", count=3, adoptedMembers=adopted))

    assert len({write for write in cluster.hetzner.writes if write[0] == "refused"}) == 1


def test_members_stay_as_they_are_when_their_referents_go(cluster):
    network, wall = hetzner_claim("Network", "net"), hetzner_claim("Firewall", "wall")
    claim = pool(networkRef={"name": "net"}, firewallRefs=[{"name": "wall"}])
    member = cluster.settle(network, wall, claim)
    before = {key: obj["spec"] for key, obj in member.objects.items()}
    for gone in ("Network", "Firewall"):
        del cluster.members[next(it for it in cluster.members if it[0] == f"Hetzner{gone}")]

    cluster.settle()

    assert {key: obj["spec"] for key, obj in member.objects.items()} == before
    assert (member.reason, member.status["outdatedMembers"]) == ("WaitingForReference", 0)
