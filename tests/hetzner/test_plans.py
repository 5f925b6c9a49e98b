"""What `bp plan` says of pools, routes, floating IPs and firewalls by label."""

import itertools

from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import changes_of, example, hazards_of


def lines(plan):
    return [f"{it.action} {it.kind} {it.name}".strip() for it in changes_of(plan)]


def pool(**parameters):
    return claim("ServerPool", "w", **parameters)


def test_a_smaller_pool_names_its_members_and_passes_the_guard(fleet_repository):
    fleet_repository.enable("guard")
    plan = fleet_repository.goes([pool(count=4)], [pool(count=2, retiredMembers=["w-1"])])
    assert lines(plan) == ["destroyed Server w-1/server", "destroyed Server w-4/server"]
    assert hazards_of(plan) == ["destroy"]
    assert hazards_of(fleet_repository.goes([pool()], [])) == ["destroy", "refused"]


def test_a_smaller_pool_destroys_at_manage_too(fleet_repository):
    before, after = (pool(management="Manage", count=count) for count in (2, 1))
    assert lines(fleet_repository.goes([before], [after])) == ["destroyed Server w-2/server"]


def test_lifting_the_protection_destroys_what_an_earlier_shrink_could_not(fleet_repository):
    repo, lifted = fleet_repository, [pool(count=1, deleteProtection=False)]
    assert repo.goes([pool(count=1, deleteProtection=True)], lifted).exit_code == 0
    for earlier in ([], [pool(count=3, deleteProtection=True)], [pool(count=2)]):
        repo.claims(*earlier)
        repo.commit()

    plan = repo.goes([pool(count=1, deleteProtection=True)], lifted)
    assert lines(plan)[:2] == ["destroyed Server w-2/server", "destroyed Server w-3/server"]
    assert hazards_of(plan) == ["destroy"]

    (repo.root / ".git/shallow").write_text(repo.git("rev-parse", "HEAD"))
    assert hazards_of(repo.plan()) == ["unknown"]


def test_a_volume_that_was_made_at_its_server_can_be_given_its_region(fleet_repository):
    plan = fleet_repository.goes([claim("Volume", region=None, serverId="7")], [claim("Volume")])
    assert "destroyed VolumeAttachment attachment-7" in lines(plan)
    assert "refused" not in hazards_of(plan)


def test_a_snapshot_is_destroyed_only_with_its_own_claim(fleet_repository):
    server, snapshot = claim("Server"), claim("Snapshot", serverId=None, serverRef={"name": "a"})
    copy = claim("Server", "b", image=None, imageRef={"name": "a"})
    plan = fleet_repository.goes([server], [server, snapshot, copy])
    assert (sorted(lines(plan)), plan.exit_code) == (
        ["created Server server", "created Snapshot snapshot"],
        0,
    )
    plan = fleet_repository.goes([server, snapshot], [claim("Snapshot", serverId=None)])
    assert lines(plan) == ["destroyed Server server", "no-effect HetznerSnapshot"]
    fleet_repository.enable("guard")
    plan = fleet_repository.goes([server, snapshot], [server])
    assert (lines(plan), hazards_of(plan)) == (
        ["destroyed Snapshot snapshot"],
        ["destroy", "refused"],
    )


def test_a_new_image_is_safe_and_a_resize_is_an_outage_of_each_member(fleet_repository):
    plan = fleet_repository.goes([pool()], [pool(image="debian-13", count=3)])
    assert (lines(plan), plan.exit_code) == (["created Server w-3/server"], 0)
    plan = fleet_repository.goes([pool(count=3)], [pool(count=3, serverType="cx43")])
    assert lines(plan) == [f"changed Server w-{n}/server" for n in (1, 2, 3)]
    assert hazards_of(plan) == ["outage"]


def test_an_edit_of_the_gateway_or_its_network_leaves_the_route_alone(fleet_repository):
    for index, order in itertools.product((0, 3), (1, -1)):
        before, after = example("cluster")[:4], example("cluster")[:4]
        after[index]["spec"]["parameters"]["labels"] = {"a": "b"}
        plan = fleet_repository.goes(before[::order], after[::order])
        assert (len(lines(plan)), plan.exit_code) == (1, 0)


def test_a_new_gateway_and_a_moved_floating_ip_are_unsafe(fleet_repository):
    def claims(number):
        route = {"destination": "0.0.0.0/0", "gateway": f"10.0.1.{number}"}
        return [claim("Network", routes=[route]), claim("FloatingIP", serverId=str(number))]

    plan = fleet_repository.goes(claims(2), claims(3))
    assert sorted(lines(plan)) == [
        "created FloatingIPAssignment assignment-3",
        "created Route route-0.0.0.0/0-via-10.0.1.3",
        "destroyed FloatingIPAssignment assignment-2",
        "destroyed Route route-0.0.0.0/0-via-10.0.1.2",
    ]


def test_gaining_or_losing_a_firewall_by_label_is_an_outage(fleet_repository):
    def claims(selector, role):
        return [claim("Firewall", labelSelectors=selector), claim("Server", labels={"role": role})]

    edge = claims(["role=edge"], "edge")
    assert hazards_of(fleet_repository.goes(edge, claims(["role=edge"], "web"))) == ["outage"]
    assert hazards_of(fleet_repository.goes(edge, claims(["role"], "edge"))) == ["outage"]
    assert hazards_of(fleet_repository.goes(edge[1:], edge)) == ["outage"]
    plan = fleet_repository.goes(edge, claims(["role=edge", "x"], "edge"))
    assert (lines(plan), plan.exit_code) == (["changed Firewall firewall"], 0)
