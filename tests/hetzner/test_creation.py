"""Claims that make their own resources."""

import pytest

from support import REPO
from support.blueprint.shipped import ANYWHERE, SMALLEST, hetzner_claim, objects_in, own_blueprint
from support.hetzner.cluster import example_life

SERVER_API = "server.hetzner.crossplane.io/v1alpha1"
SUBNET = {"networkZone": "eu-central", "subnetIpRange": "10.0.1.0/24"}
FROM_SECRET = {"secretKeyRef": {"name": "join", "key": "script"}}


def service(port, to=8080, **more):
    return {"protocol": "tcp", "listenPort": port, "destinationPort": to, **more}


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "backwards"])
def test_a_whole_sovereign_goes_in_with_one_commit(order):
    cluster = example_life(objects_in(REPO / "examples/sovereign.yaml")[::order])

    assert all(member.rendered.ready for member in cluster.members.values())
    assert [write for write in cluster.hetzner.writes if write[0] != "create"] == []
    ids = {key[::2]: member.status for key, member in cluster.members.items()}
    servers = [it for it in cluster.hetzner.of_kind("Server") if it["name"].startswith("west")]
    assert len(servers) == 3
    for server in servers:
        assert server["firewallIds"] == [int(ids["HetznerFirewall", "main"]["firewallId"])]
        assert server["sshKeys"] == [ids["HetznerSSHKey", "operator"]["sshKeyId"]]
        assert server["network"][0]["networkId"] == int(ids["HetznerNetwork", "main"]["networkId"])
    targets = cluster.hetzner.of_kind("LoadBalancerTarget")
    assert [target["usePrivateIp"] for target in targets] == [True, True]


def test_every_status_field_is_filled():
    cluster = example_life(objects_in(REPO / "examples/sovereign.yaml"))

    for member in cluster.members.values():
        declared = own_blueprint().api_of(member.claim).schema["properties"]["status"]["properties"]
        at_times = {"drift", "notCreated", "leavesResource"}
        assert member.status.keys() - at_times == declared.keys() - at_times | {"conditions"}


@pytest.mark.parametrize("kind", [each for each in SMALLEST if each != "ServerPool"])
@pytest.mark.parametrize(("management", "left"), [(None, 0), ("Own", 0), ("Manage", 1)])
def test_only_own_deletes_with_the_claim(cluster, kind, management, left):
    claim = hetzner_claim(kind, management=management)
    assert cluster.settle(claim).rendered.ready
    cluster.delete(claim)
    assert len(cluster.hetzner.resources) == left


def test_a_protected_resource_and_its_parts_outlive_their_claim(cluster):
    claim = hetzner_claim("LoadBalancer", deleteProtection=True, services=[service(80)])
    cluster.settle(claim)
    cluster.delete(claim)
    assert [kind for kind, _ in cluster.hetzner.resources] == [
        "LoadBalancer",
        "LoadBalancerService",
    ]


def test_observe_with_nothing_to_observe_says_so(cluster):
    member = cluster.settle(hetzner_claim("Server", management="Observe"))
    assert (member.objects, member.reason, member.rendered.ready) == ({}, "NothingToObserve", False)


def test_a_taken_name_shows_on_the_claim_and_can_then_be_adopted(cluster):
    cluster.hetzner.has("Firewall", "7", name="a")
    member = cluster.settle(hetzner_claim("Firewall"))
    assert (member.reason, "uniqueness_error" in member.message) == ("ProviderError", True)

    assert cluster.settle(hetzner_claim("Firewall", adopts="7")).status["firewallId"] == "7"
    assert cluster.hetzner.writes == []


def test_a_server_waits_for_its_secret_and_then_ignores_it(cluster):
    claim = hetzner_claim("Server", userDataFrom=FROM_SECRET)
    cluster.secret("join", namespace="other", script="someone else's")
    member = cluster.settle(claim)
    assert (member.objects, member.reason) == ({}, "WaitingForSecret")

    cluster.secret("join", script="token=one")
    cluster.settle()
    cluster.secret("join", script="token=two")
    cluster.settle()
    cluster.others.clear()
    cluster.settle()
    assert member.rendered.ready
    assert cluster.hetzner.of_kind("Server")[0]["userData"] == "token=one"
    assert "userData" not in member.sent("server")


@pytest.mark.parametrize("content", [b"\x1f\x8b\xff", b"x" * 32769], ids=["binary", "too long"])
def test_user_data_that_hetzner_would_refuse_is_not_sent(cluster, content):
    cluster.secret("join", script=content)
    member = cluster.settle(hetzner_claim("Server", userDataFrom=FROM_SECRET))
    assert (member.objects, member.reason) == ({}, "InvalidUserData")


def test_a_server_that_was_lowered_to_observe_can_be_managed_again(cluster):
    fields = {"userData": "#!/bin/sh", "sshKeyName": "key", "networkId": "5"}
    cluster.settle(hetzner_claim("Server", **fields))
    cluster.settle(hetzner_claim("Server", management="Observe", **fields))
    member = cluster.settle(hetzner_claim("Server", serverType="cx43", **fields))

    assert member.rendered.ready
    assert [write[0::3] for write in cluster.hetzner.writes] == [
        ("create",),
        ("update", "serverType"),
    ]


def test_annotating_a_claim_with_its_own_id_changes_nothing(cluster):
    fields = {"userData": "#!/bin/sh", "networkId": "5", "management": "Own"}
    own_id = cluster.settle(hetzner_claim("Server", **fields)).status["serverId"]
    member = cluster.settle(hetzner_claim("Server", adopts=own_id, **fields))
    assert (member.rendered.ready, len(cluster.hetzner.writes)) == (True, 1)


def test_an_update_keeps_the_assigned_address_and_what_the_claim_leaves_out(cluster):
    member = cluster.settle(hetzner_claim("Server", networkId="5", backups=True))
    address = member.status["privateIPv4"]
    cluster.settle(hetzner_claim("Server", networkId="5", labels={"tier": "web"}))

    assert cluster.hetzner.writes[1:] == [("update", "Server", member.status["serverId"], "labels")]
    assert member.status["privateIPv4"] == address


def test_another_address_is_reported_and_not_applied(cluster):
    cluster.settle(hetzner_claim("Server", networkId="5"))
    member = cluster.settle(hetzner_claim("Server", networkId="5", privateIp="10.0.1.7"))
    assert (member.reason, len(cluster.hetzner.writes)) == ("FixedFieldDiffers", 1)


def test_a_server_can_join_a_second_network(cluster):
    member = cluster.settle(hetzner_claim("Server", networkId="5"))
    first = member.status["privateIPv4"]
    more = [{"networkId": "6", "privateIp": "10.6.0.2", "aliasIps": ["10.6.0.3"]}]
    cluster.settle(hetzner_claim("Server", networkId="5", additionalNetworks=more))

    assert [
        (it["ip"], it.get("aliasIps")) for it in cluster.hetzner.of_kind("NetworkAttachment")
    ] == [
        (first, None),
        ("10.6.0.2", ["10.6.0.3"]),
    ]


def test_a_network_publishes_its_id_only_with_its_subnets(cluster):
    member = cluster.apply(hetzner_claim("Network", **SUBNET))
    for _ in range(3):
        cluster.compose()
        cluster.provide(only=lambda key: key == "network")
    assert "networkId" not in member.status
    cluster.settle()
    assert "networkId" in member.status


def test_a_list_of_references_is_sent_whole_or_not_at_all(cluster):
    refs = [{"name": "one"}, {"name": "two"}]
    one, two = hetzner_claim("Firewall", "one"), hetzner_claim("Firewall", "two")
    member = cluster.settle(one, hetzner_claim("Server", firewallRefs=refs))
    assert (member.objects, "two does not exist" in member.message) == ({}, True)

    cluster.settle(two)
    cluster.settle(hetzner_claim("Server", firewallRefs=[refs[0], {"name": "three"}]))
    assert len(cluster.hetzner.of_kind("Server")[0]["firewallIds"]) == 2
    assert not member.rendered.ready


def test_a_placement_group_is_named_by_the_providers_object(cluster):
    member = cluster.settle(hetzner_claim("Server", placementGroupName="spread"))
    assert member.objects == {}
    group = {"apiVersion": SERVER_API, "kind": "PlacementGroup", "metadata": {"name": "spread"}}
    cluster.others.append(group | {"status": {"atProvider": {"id": "4123456789"}}})
    cluster.settle()
    assert member.sent("server")["placementGroupId"] == 4123456789


def test_bare_composites_refer_to_each_other(cluster):
    firewall, server = (
        hetzner_claim("Firewall"),
        hetzner_claim("Server", firewallRefs=[{"name": "a"}]),
    )
    bare = [it | {"kind": "X" + it["kind"], "metadata": {"name": "a"}} for it in (firewall, server)]
    assert len(cluster.settle(*bare).sent("server")["firewallIds"]) == 1


@pytest.mark.parametrize("management", ["Manage", "Own"])
def test_a_part_that_is_no_longer_listed_is_deleted_and_no_other(cluster, management):
    def balancer(ports, servers):
        services = [service(port) for port in ports]
        return hetzner_claim(
            "LoadBalancer", management=management, services=services, targetServerIds=servers
        )

    own_id = cluster.settle(balancer([80, 443, 25], ["1", "2"])).status["loadBalancerId"]
    cluster.hetzner.writes.clear()
    assert cluster.settle(balancer([25, 443], ["2"])).rendered.ready
    assert cluster.hetzner.writes == [
        ("delete", "LoadBalancerService", f"{own_id}__80"),
        ("delete", "LoadBalancerTarget", f"{own_id}__server__1"),
    ]


def test_a_part_removed_while_lowering_to_observe_is_let_go(cluster):
    cluster.settle(hetzner_claim("LoadBalancer", services=[service(80), service(443)]))
    member = cluster.settle(
        hetzner_claim("LoadBalancer", management="Observe", services=[service(80)])
    )
    assert member.objects.keys() == {"load-balancer", "service-80"}
    assert len(cluster.hetzner.of_kind("LoadBalancerService")) == 2


def test_the_health_check_follows_the_destination_port(cluster):
    cluster.settle(hetzner_claim("LoadBalancer", services=[service(80, 8080)]))
    cluster.settle(hetzner_claim("LoadBalancer", services=[service(80, 9090)]))
    assert cluster.hetzner.of_kind("LoadBalancerService")[0]["healthCheck"][0]["port"] == 9090


def test_every_load_balancer_parameter_reaches_hetzner(cluster):
    check = {"protocol": "http", "port": 81, "retries": 0, "http": {"path": "/up", "tls": True}}
    http = {"certificateIds": ["9"], "stickySessions": True, "cookieLifetime": 60}
    https = service(443, protocol="https", proxyProtocol=True, healthCheck=check, http=http)
    member = cluster.settle(
        hetzner_claim(
            "LoadBalancer",
            type="lb21",
            region=None,
            networkZone="us-east",
            algorithm="least_connections",
            networkId="5",
            privateIp="10.0.1.5",
            publicInterface=False,
            usePrivateIp=False,
            targetLabelSelectors=["a=b"],
            targetIps=["203.0.113.7"],
            services=[https],
        )
    )

    own_id = member.status["loadBalancerId"]
    parent = {"loadBalancerId": int(own_id)}
    assert member.rendered.ready
    assert {key: member.sent(key) for key in member.objects} == {
        "load-balancer": {
            "name": "a",
            "loadBalancerType": "lb21",
            "networkZone": "us-east",
            "algorithm": [{"type": "least_connections"}],
        },
        "load-balancer-witness": {},
        "network-5": parent | {"networkId": 5, "ip": "10.0.1.5", "enablePublicInterface": False},
        "service-443": {
            "loadBalancerId": own_id,
            "protocol": "https",
            "listenPort": 443,
            "destinationPort": 8080,
            "proxyprotocol": True,
            "healthCheck": [check | {"interval": 15, "timeout": 10, "http": [check["http"]]}],
            "http": [{"certificates": [9], "stickySessions": True, "cookieLifetime": 60}],
        },
        "target-labels-a=b": parent
        | {"type": "label_selector", "labelSelector": "a=b", "usePrivateIp": False},
        "target-ip-203.0.113.7": parent | {"type": "ip", "ip": "203.0.113.7"},
    }


def test_a_volume_is_made_at_its_server_and_detached_when_that_is_removed(cluster):
    member = cluster.settle(hetzner_claim("Volume", region=None, serverId="8", format="xfs"))
    assert (member.status["serverId"], len(cluster.hetzner.writes)) == ("8", 1)

    assert cluster.settle(hetzner_claim("Volume", format="xfs")).rendered.ready
    assert cluster.hetzner.writes[1:] == [("delete", "VolumeAttachment", member.status["volumeId"])]


def test_rules_are_compared_by_meaning(cluster):
    rule = {"direction": "in", "protocol": "icmp", "port": "", "sourceIps": ["2001:DB8:0::/48"]}
    other = {"direction": "out", "protocol": "udp", "port": "any", "destinationIps": ANYWHERE}
    member = cluster.settle(hetzner_claim("Firewall", rules=[rule, other]))
    cluster.hetzner.of_kind("Firewall")[0]["rule"].reverse()
    member.objects["firewall"]["status"]["atProvider"]["rule"].reverse()
    cluster.compose()
    assert (member.rendered.ready, "drift" in member.status) == (True, False)


@pytest.mark.parametrize("name", ["1st", "a.b.c", "x" * 63])
def test_any_claim_name_gives_a_name_that_terraform_takes(cluster, name):
    member = cluster.settle(hetzner_claim("Firewall", name))
    assert member.rendered.ready
    assert len(member.objects["firewall"]["metadata"]["name"]) <= 63
