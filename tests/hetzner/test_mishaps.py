"""Changes by hand, lost status and mistaken claims."""

import pytest

from support.blueprint.shipped import ANYWHERE, hetzner_claim

SERVICE = {"protocol": "tcp", "listenPort": 80, "destinationPort": 8080}


def forget_status(member):
    for obj in member.objects.values():
        del obj["status"]


def rule(protocol):
    return [{"direction": "in", "protocol": protocol, "sourceIps": ANYWHERE}]


@pytest.mark.parametrize("setting", ["backups", "deleteProtection"])
def test_a_safeguard_switched_on_by_hand_ends_up_on(cluster, setting):
    member = cluster.settle(hetzner_claim("Server"))
    (live,) = cluster.hetzner.of_kind("Server")
    live[setting] = True
    cluster.settle()
    assert (member.rendered.ready, live[setting]) == (True, True)


@pytest.mark.parametrize("is_stated", [True, False])
def test_a_change_by_hand_is_undone_once_if_the_claim_states_the_setting(cluster, is_stated):
    def stated(**fields):
        return fields if is_stated else {}

    service = SERVICE | stated(healthCheck={"interval": 15})
    balancer = {"networkId": "5", "services": [service], "targetServerIds": ["1"]}
    cluster.settle(
        hetzner_claim(
            "LoadBalancer", **balancer, **stated(algorithm="round_robin", usePrivateIp=True)
        ),
        hetzner_claim("Firewall", **stated(rules=rule("gre"))),
    )
    first = {kind: fields for (kind, _), fields in cluster.hetzner.resources.items()}
    cluster.hetzner.writes.clear()

    first["LoadBalancer"]["algorithm"] = [{"type": "least_connections"}]
    first["LoadBalancerService"]["healthCheck"][0]["interval"] = 5
    first["LoadBalancerTarget"]["usePrivateIp"] = False
    first["Firewall"]["rule"] = rule("esp")
    cluster.settle()

    undone = sorted(write[3] for write in cluster.hetzner.writes)
    assert undone == ["algorithm", "healthCheck", "rule", "usePrivateIp"] * is_stated
    assert all(member.rendered.ready for member in cluster.members.values())


def test_a_setting_that_hetzner_refused_can_be_taken_back(cluster):
    member = cluster.settle(hetzner_claim("Server"))
    cluster.hetzner.refusals["Server"] = "server_not_stopped"
    assert not cluster.settle(hetzner_claim("Server", placementGroupId="9")).rendered.ready
    cluster.settle(hetzner_claim("Server"))
    assert (member.rendered.ready, "placementGroupId" in member.sent("server")) == (True, False)


def test_a_restore_erases_no_backup_and_lifts_no_protection(cluster):
    cluster.settle(hetzner_claim("Server", backups=True, deleteProtection=True))
    member = cluster.settle(hetzner_claim("Server"))
    forget_status(member)
    cluster.compose()
    assert member.policies("server") == ["Observe"]
    cluster.settle()
    assert (member.rendered.ready, len(cluster.hetzner.writes)) == (True, 1)


def test_a_restore_opens_no_public_interface(cluster):
    cluster.settle(hetzner_claim("LoadBalancer", networkId="5", publicInterface=False))
    member = cluster.settle(hetzner_claim("LoadBalancer", networkId="5"))
    forget_status(member)
    for _ in range(3):
        cluster.compose()
        cluster.provide(only=lambda key: key == "load-balancer")
    cluster.provide()
    assert [write[0] for write in cluster.hetzner.writes] == ["create", "create"]


def test_a_wrong_region_added_to_a_volume_does_not_stall_its_growth(cluster):
    cluster.settle(hetzner_claim("Volume", region=None, serverId="8"))
    member = cluster.settle(hetzner_claim("Volume", region="hel1", serverId="8", size=30))
    assert (member.reason, "region 'fsn1', not 'hel1'" in member.message) == (
        "FixedFieldDiffers",
        True,
    )
    assert cluster.hetzner.of_kind("Volume")[0]["size"] == 30


@pytest.mark.parametrize("probed", [False, True], ids=["not probed yet", "attached since"])
def test_taking_back_a_wrong_server_never_detaches_the_volume_from_its_own(cluster, probed):
    cluster.hetzner.has("Volume", "8", name="a", size=20, location="fsn1")
    cluster.settle(hetzner_claim("Volume", adopts="8"))
    cluster.apply(hetzner_claim("Volume", adopts="8", serverId="2"))
    cluster.compose()
    cluster.provide(only=lambda key: probed)
    cluster.hetzner.has("VolumeAttachment", "8", volumeId=8, serverId=1)

    member = cluster.apply(hetzner_claim("Volume", adopts="8", management="Manage"))
    cluster.compose()
    cluster.settle()
    assert (list(member.objects), cluster.hetzner.writes) == (["volume"], [])


@pytest.mark.parametrize(
    ("kind", "live", "part"),
    [
        ("Volume", {"size": 20}, {"serverId": "1"}),
        ("LoadBalancer", {"loadBalancerType": "lb11"}, {"services": [SERVICE]}),
    ],
)
def test_a_part_is_still_removed_after_a_restore_and_a_provider_error(cluster, kind, live, part):
    cluster.hetzner.has(kind, "8", name="a", location="fsn1", **live)
    member = cluster.settle(hetzner_claim(kind, adopts="8", management="Manage", **part))
    failure = {"type": "Synced", "status": "False", "message": "rate_limit_exceeded"}
    for obj in member.objects.values():
        obj["status"] = {"conditions": [failure]}
    cluster.compose()
    cluster.settle(hetzner_claim(kind, adopts="8", management="Manage"))
    assert list(cluster.hetzner.resources) == [(kind, "8")]


def test_a_bare_composite_that_loses_its_external_name_still_only_observes(cluster):
    cluster.hetzner.has("Volume", "8", name="a", size=20, location="fsn1")
    bare = hetzner_claim("Volume", size=30) | {"kind": "XHetznerVolume", "metadata": {"name": "a"}}
    marks = {"annotations": {"crossplane.io/external-name": "8"}}
    cluster.settle(bare | {"metadata": bare["metadata"] | marks})
    member = cluster.settle(bare)
    cluster.delete(bare)
    assert (member.status["management"], cluster.hetzner.writes) == ("Observe", [])


def test_observe_reports_a_missing_target_and_an_extra_one(cluster):
    listed = [{"type": "server", "serverId": 2}]
    cluster.hetzner.has(
        "LoadBalancer", "7", name="a", loadBalancerType="lb11", location="fsn1", target=listed
    )
    member = cluster.settle(hetzner_claim("LoadBalancer", adopts="7", targetServerIds=["1"]))
    assert member.status["drift"] == [
        {"field": "target-server-1", "claimed": "present", "live": "absent"},
        {"field": "target-server-2", "claimed": "absent", "live": "present"},
    ]
