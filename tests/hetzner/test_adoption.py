"""Claims that take over what exists."""

import json

import pytest

from support.blueprint.shipped import ANYWHERE, PUBLIC_KEY, hetzner_claim

LEVELS = ["Observe", "Manage", "Own"]
LIVE_SERVER = {
    "name": "a",
    "serverType": "cx33",
    "image": "ubuntu-24.04",
    "location": "fsn1",
    "labels": {"team": "blue"},
    "backups": True,
    "placementGroupId": 9,
    "firewallIds": [3],
}
LIVE = {
    "Server": LIVE_SERVER,
    "Network": {"name": "a", "ipRange": "10.0.0.0/16", "exposeRoutesToVswitch": True},
    "Firewall": {
        "name": "a",
        "rule": [{"direction": "in", "protocol": "gre", "sourceIps": ANYWHERE}],
    },
    "SSHKey": {"name": "a", "publicKey": PUBLIC_KEY.replace("a@b", "another comment")},
    "Volume": {"name": "a", "size": 20, "location": "fsn1"},
    "LoadBalancer": {"name": "a", "loadBalancerType": "lb11", "location": "fsn1"},
}


def server(management=None, **parameters):
    return hetzner_claim("Server", adopts="42", management=management, **parameters)


def balancer(management, ports=(80,), **parameters):
    services = [{"protocol": "tcp", "listenPort": it, "destinationPort": 8080} for it in ports]
    return hetzner_claim(
        "LoadBalancer", adopts="7", management=management, services=services or None, **parameters
    )


@pytest.fixture
def estate(cluster):
    has = cluster.hetzner.has
    has("Server", "42", **LIVE_SERVER)
    has("NetworkAttachment", "42-5", ip="10.0.1.2", aliasIps=["10.0.1.3"])
    has("LoadBalancer", "7", **LIVE["LoadBalancer"], target=[{"type": "server", "serverId": 42}])
    has("NetworkAttachment", "7-5", ip="10.0.1.1", enablePublicInterface=False)
    check = {"protocol": "tcp", "port": 99, "interval": 5, "timeout": 4, "retries": 1, "http": []}
    service = {"loadBalancerId": "7", "listenPort": 80, "destinationPort": 8080}
    has("LoadBalancerService", "7__80", **service, protocol="tcp", healthCheck=[check])
    has("LoadBalancerTarget", "7__server__42", loadBalancerId=7, serverId=42, type="server")
    return cluster


@pytest.mark.parametrize("kind", LIVE)
@pytest.mark.parametrize("management", [None, *LEVELS])
def test_a_matching_claim_turns_ready_with_no_write(cluster, kind, management):
    cluster.hetzner.has(kind, "42", **LIVE[kind])
    claim = hetzner_claim(kind, adopts="42", management=management)
    member = cluster.settle(claim)

    assert (member.rendered.ready, cluster.hetzner.writes) == (True, [])
    assert member.status["management"] == (management or "Observe")
    for obj in cluster.history[0][-1].resources.values():
        assert obj["spec"]["managementPolicies"] == ["Observe"]
    cluster.delete(claim)
    assert len(cluster.hetzner.resources) == (management != "Own")


@pytest.mark.parametrize("kind", LIVE)
@pytest.mark.parametrize("management", ["Manage", "Own"])
def test_an_update_changes_only_what_the_claim_changed(cluster, kind, management):
    cluster.hetzner.has(kind, "42", **LIVE[kind])
    member = cluster.settle(
        hetzner_claim(kind, adopts="42", management=management, labels={"a": "b"})
    )

    assert cluster.hetzner.writes == [("update", kind, "42", "labels")]
    assert cluster.hetzner.resources[kind, "42"]["labels"] == LIVE[kind].get("labels", {}) | {
        "a": "b"
    }
    assert not any("Update" in member.policies(key) for key in member.objects)


def test_observe_reports_each_difference_and_writes_nothing(estate):
    member = estate.settle(server(serverType="cx43", backups=False, networkId="5", aliasIps=[]))

    assert (member.rendered.ready, estate.hetzner.writes) == (True, [])
    assert member.status["drift"] == [
        {"field": "serverType", "claimed": "cx43", "live": "cx33"},
        {"field": "backups", "claimed": "false", "live": "true"},
        {"field": "network-5.aliasIps", "claimed": "[]", "live": '["10.0.1.3"]'},
    ]
    assert "serverType, backups" in member.message


def test_create_only_fields_are_never_sent(estate):
    fields = {"userData": "#!/bin/sh", "sshKeyName": "key", "publicNet": {"ipv4Enabled": False}}
    assert estate.settle(server("Own", serverType="cx43", **fields)).rendered.ready
    for *_, rendered in estate.history:
        for obj in rendered.resources.values():
            assert not obj["spec"]["forProvider"].keys() & {
                "userData",
                "sshKeys",
                "publicNet",
                "network",
            }


@pytest.mark.parametrize("wrong", [{"name": "b"}, {"image": "debian-12"}, {"region": "hel1"}])
@pytest.mark.parametrize("management", LEVELS)
def test_someone_elses_server_is_only_observed(estate, wrong, management):
    claim = server(management, serverType="cx43", networkId="6", **wrong)
    member = estate.settle(claim)
    estate.delete(claim)

    assert (member.reason, member.rendered.ready) == ("IdentityMismatch", False)
    assert ("serverId" in member.status, estate.hetzner.writes) == (False, [])


@pytest.mark.parametrize("name", ["a", "", "042", "42.0", " 42", "42\n", "٤٢", str(2**53)])
def test_a_name_that_is_no_id_composes_nothing(estate, name):
    member = estate.settle(hetzner_claim("Server", adopts=name, management="Own"))
    assert (member.objects, member.reason) == ({}, "InvalidExternalName")


def test_a_resource_keeps_its_own_id_against_the_claims(estate):
    own_id = estate.settle(hetzner_claim("Firewall")).status["firewallId"]
    member = estate.settle(
        hetzner_claim("Firewall", adopts="3", management="Own", labels={"a": "b"})
    )

    assert (member.reason, member.policies("firewall")) == ("ExternalNameMismatch", ["Observe"])
    assert (
        member.objects["firewall"]["metadata"]["annotations"]["crossplane.io/external-name"]
        == own_id
    )
    assert len(estate.hetzner.writes) == 1


@pytest.mark.parametrize("management", LEVELS)
def test_a_wrong_id_creates_nothing(cluster, management):
    member = cluster.settle(balancer(management, networkId="5", targetServerIds=["42"]))
    assert (member.reason, cluster.hetzner.writes) == ("NotFound", [])


@pytest.mark.parametrize("management", LEVELS)
def test_a_vanished_server_is_noticed_and_not_made_again(estate, management):
    member = estate.settle(server(management, networkId="5"))
    estate.hetzner.resources.clear()
    estate.settle()
    assert (member.reason, member.rendered.ready) == ("NotFound", False)
    estate.settle(server(management, networkId="5", serverType="cx43"))
    assert estate.hetzner.writes == []


def until_it_may_update(cluster, member):
    cluster.compose()
    while "Update" not in member.policies("server"):
        cluster.provide()
        cluster.compose()


def test_own_deletes_a_server_whose_update_is_pending_even_after_a_restart(estate):
    estate.settle(server("Own"))
    claim = server("Own", serverType="cx43")
    until_it_may_update(estate, estate.apply(claim))
    estate.hetzner.restart()
    estate.delete(claim)
    assert estate.hetzner.writes == [("delete", "Server", "42")]


def test_lowering_the_level_during_an_update_deletes_nothing(estate):
    estate.settle(server("Own"))
    until_it_may_update(estate, estate.apply(server("Own", serverType="cx43")))
    member = estate.settle(server("Observe", serverType="cx43"))
    assert (list(member.objects), estate.hetzner.writes) == (["server"], [])


def test_an_outage_does_not_take_delete_away(estate):
    member = estate.settle(server("Own"))
    for obj in member.objects.values():
        obj["status"]["conditions"][0] = {"type": "Synced", "status": "False", "message": "503"}
    estate.compose()
    assert (member.reason, member.policies("server")) == ("ProviderError", ["Observe", "Delete"])


def test_a_failing_update_stays_on_show_and_is_not_repeated_at_once(estate):
    estate.hetzner.refusals["Server"] = "try later (locked)"
    member = estate.settle(server("Manage", serverType="cx43"))
    assert (member.reason, "(locked)" in member.message) == ("WaitingForUpdate", True)
    assert estate.hetzner.writes == [("refused", "Server", "42")]


def test_a_refused_resize_holds_no_other_change_back_and_can_be_asked_for_again(estate):
    estate.hetzner.refusals["Server"] = "too small (invalid_server_type)"
    member = estate.settle(server("Manage", serverType="cx23"))
    estate.hetzner.refusals.clear()
    estate.settle(server("Manage", serverType="cx23", labels={"a": "b"}))
    assert (member.reason, "too small" in member.message) == ("ResizeRefused", True)

    estate.settle(server("Manage"))
    assert estate.settle(server("Manage", serverType="cx23")).rendered.ready
    assert [write[3:] for write in estate.hetzner.writes] == [(), ("labels",), ("serverType",)]


def test_the_claim_may_rename_but_a_strangers_rename_stops_writes(estate):
    estate.settle(server("Manage"))
    member = estate.settle(server("Manage", name="b"))
    assert estate.hetzner.writes == [("update", "Server", "42", "name")]

    estate.hetzner.resources["Server", "42"]["name"] = "repurposed"
    estate.settle()
    assert (member.reason, len(estate.hetzner.writes)) == ("IdentityMismatch", 1)


@pytest.mark.parametrize("live_image", [None, "ubuntu-24.04"], ids=["deleted", "read by name"])
def test_an_image_that_cannot_be_compared_is_mirrored(estate, live_image):
    live = estate.hetzner.resources["Server", "42"]
    del live["image"]
    live |= {"image": live_image} if live_image else {}
    member = estate.settle(server("Manage", image="161547269", serverType="cx43"))
    assert (member.rendered.ready, member.sent("server").get("image")) == (True, live_image)


@pytest.mark.parametrize("management", LEVELS)
def test_parts_are_found_and_not_duplicated(estate, management):
    claims = (
        server(management, networkId="5"),
        balancer(management, networkId="5", targetServerIds=["42"]),
    )
    estate.settle(*claims)
    assert all(member.rendered.ready for member in estate.members.values())
    assert estate.hetzner.writes == []


def test_an_existing_target_keeps_its_route_even_if_it_is_read_late(estate):
    estate.hetzner.resources["LoadBalancerTarget", "7__server__42"]["usePrivateIp"] = False
    selector = {"loadBalancerId": 7, "type": "label_selector", "labelSelector": "a=b"}
    estate.hetzner.has("LoadBalancerTarget", "7__label_selector__a=b", **selector)
    targets = {"targetServerIds": ["42"], "targetLabelSelectors": ["a=b"]}
    estate.apply(balancer("Manage", networkId="5", **targets))
    for _ in range(3):
        estate.compose()
        estate.provide(only=lambda key: not key.startswith("target"))
    estate.provide()
    estate.settle()
    assert estate.hetzner.writes == []


@pytest.mark.parametrize("management", ["Manage", "Own"])
def test_parts_can_be_added_and_removed(estate, management):
    estate.settle(balancer(management, targetServerIds=["42"]))
    assert estate.settle(balancer(management, [443], targetServerIds=["43"])).rendered.ready
    assert sorted(estate.hetzner.writes) == [
        ("create", "LoadBalancerService", "7__443"),
        ("create", "LoadBalancerTarget", "7__server__43"),
        ("delete", "LoadBalancerService", "7__80"),
        ("delete", "LoadBalancerTarget", "7__server__42"),
    ]


def test_observe_reports_a_missing_part_and_lets_a_removed_one_go(estate):
    estate.settle(balancer("Observe"))
    member = estate.settle(balancer("Observe", [443]))
    assert member.status["drift"] == [
        {"field": "service-443", "claimed": "present", "live": "absent"}
    ]
    assert (member.rendered.ready, estate.hetzner.writes) == (False, [])


def test_a_subnet_is_found_by_name_and_a_new_one_is_added(cluster):
    cluster.hetzner.has("Network", "5", **LIVE["Network"])
    cluster.hetzner.has("Subnet", "5-10.0.1.0/24", type="cloud", networkZone="eu-central")
    subnets = [{"ipRange": "10.0.1.0/24"}, {"ipRange": "10.0.2.0/24"}]
    member = cluster.settle(
        hetzner_claim(
            "Network", adopts="5", management="Manage", networkZone="eu-central", subnets=subnets
        )
    )
    assert member.status["networkId"] == "5"
    assert cluster.hetzner.writes == [("create", "Subnet", "5-10.0.2.0/24")]


def test_a_volume_on_another_server_is_never_detached(cluster):
    cluster.hetzner.has("Volume", "8", **LIVE["Volume"])
    cluster.hetzner.has("VolumeAttachment", "8", volumeId=8, serverId=1)
    member = cluster.settle(hetzner_claim("Volume", adopts="8", management="Own", serverId="2"))
    assert member.reason == "FixedFieldDiffers"
    cluster.settle(hetzner_claim("Volume", adopts="8", management="Own"))
    assert cluster.hetzner.writes == []


def test_a_volume_is_never_asked_to_shrink(cluster):
    cluster.hetzner.has("Volume", "8", **LIVE["Volume"] | {"size": 50})
    member = cluster.settle(
        hetzner_claim("Volume", adopts="8", management="Manage", labels={"a": "b"})
    )
    assert (member.reason, member.sent("volume")["size"]) == ("CannotShrink", 50)


def test_a_bare_composite_adopts_as_a_claim_does(estate):
    claim = server()
    del claim["metadata"]["namespace"]
    member = estate.settle(claim | {"kind": "XHetznerServer"})
    assert (member.status["serverId"], member.policies("server")) == ("42", ["Observe"])


def test_drift_in_a_list_shows_only_the_entries_that_differ(cluster):
    def rule(port):
        return {"direction": "in", "protocol": "tcp", "port": port, "sourceIps": ["::/0"]}

    cluster.hetzner.has(
        "Firewall", "5", name="a", rule=[rule("22") | {"description": ""}, rule("80")]
    )

    member = cluster.settle(hetzner_claim("Firewall", adopts="5", rules=[rule("443"), rule("22")]))

    (entry,) = member.status["drift"]
    ports = [[it["port"] for it in json.loads(entry[side])] for side in ("claimed", "live")]
    assert ports == [["443"], ["80"]]
