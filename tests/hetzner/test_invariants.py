"""What must hold whatever happens, each apart from any expected output."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint import EXTERNAL_NAME
from support import REPO
from support.blueprint.shipped import hetzner_claim, objects_in
from support.hetzner.cluster import Cluster, example_life

ids = st.integers(1, 2**53 - 1) | st.sampled_from([2**31, 4123456789, 10**15, 2**53 - 1])


def sovereign():
    return example_life(objects_in(REPO / "examples/sovereign.yaml"))


def test_nothing_is_dropped_when_every_referent_secret_and_status_is_gone():
    for identity in sovereign().members:
        cluster = sovereign()
        member = cluster.members[identity]
        before = {key: obj["spec"] for key, obj in member.resources.items()}
        cluster.members, cluster.others = {identity: member}, []
        for obj in member.resources.values():
            del obj["status"]
        cluster.compose()

        assert member.resources.keys() == before.keys()
        for key, spec in before.items():
            for field in ("firewallIds", "networkId", "serverId", "userData", "sshKeys"):
                assert member.sent(key).get(field) == spec["forProvider"].get(field)


def test_keys_do_not_follow_list_positions():
    def keys(order):
        services = [
            {"protocol": "tcp", "listenPort": it, "destinationPort": it} for it in (80, 443)
        ]
        claim = hetzner_claim(
            "LoadBalancer", services=services[::order], targetServerIds=["1", "2"][::order]
        )
        member = Cluster().settle(claim)
        return {key: member.sent(key) for key in member.objects}

    assert keys(1) == keys(-1)


def test_a_composite_is_ready_only_at_the_end_and_always_says_why_not():
    cluster = sovereign()
    final = {
        it.rendered.composite["metadata"]["name"]: it.resources for it in cluster.members.values()
    }

    for composite, observed, _, rendered in cluster.history:
        condition = rendered.condition()
        assert condition["status"] == str(rendered.ready)
        assert condition["message"].endswith(".")
        assert "observedGeneration" not in rendered.composite["status"]
        if rendered.ready:
            assert observed.keys() >= final[composite["metadata"]["name"]].keys()


def test_one_unhealthy_object_makes_its_composite_unready():
    cluster = sovereign()
    for member in cluster.members.values():
        for key in member.resources:
            failure = {"type": "Synced", "status": "False", "message": "rate_limit_exceeded"}
            member.objects[key]["status"]["conditions"][0] = failure
            cluster.compose()
            assert not member.rendered.ready
            assert f"{key}: rate_limit_exceeded" in member.message
            cluster.settle()


@settings(max_examples=40)
@given(ids, ids, ids, st.integers(1, 65535))
def test_ids_and_ports_come_out_digit_for_digit(balancer, network, server, port):
    cluster = Cluster()
    cluster.hetzner.has(
        "LoadBalancer", str(balancer), name="a", loadBalancerType="lb11", location="fsn1"
    )
    claim = hetzner_claim(
        "LoadBalancer",
        adopts=str(balancer),
        management="Manage",
        networkId=str(network),
        targetServerIds=[str(server)],
        services=[{"protocol": "tcp", "listenPort": port, "destinationPort": port}],
    )
    member = cluster.settle(claim)

    assert member.status["loadBalancerId"] == str(balancer)
    assert [write[2] for write in cluster.hetzner.writes if write[1] != "LoadBalancerTarget"] == [
        f"{balancer}-{network}",
        f"{balancer}__{port}",
    ]
    assert json.dumps(member.sent(f"target-server-{server}")["serverId"]) == str(server)
    names = {
        key: obj["metadata"]["annotations"].get(EXTERNAL_NAME)
        for key, obj in member.rendered.resources.items()
    }
    assert {key: name for key, name in names.items() if name is not None} == {
        "load-balancer": str(balancer)
    }


def test_user_data_from_a_secret_reaches_no_status_even_through_an_error(cluster):
    script = "#!/bin/sh\n  join --token s3cr3t-${X} --password x7$Kp!2q\n"
    cluster.secret("join", script=script)
    claim = hetzner_claim(
        "Server", userDataFrom={"secretKeyRef": {"name": "join", "key": "script"}}
    )
    cluster.hetzner.has("Server", "7", name="a")
    member = cluster.settle(claim)
    for quoted in (member.sent("server")["userData"], script):
        for text in (quoted, json.dumps(quoted), quoted.split()[-1]):
            failure = {"type": "Synced", "status": "False", "message": f"invalid input: {text}"}
            member.objects["server"]["status"]["conditions"][0] = failure
            cluster.compose()
            assert "invalid input" in member.message
            assert not any(each in member.message for each in ("x7", "Kp", "2q"))

    assert "s3cr3t" not in json.dumps([rendered.composite for *_, rendered in cluster.history])


edits = st.fixed_dictionaries(
    {
        "management": st.sampled_from(["Observe", "Manage", "Own"]),
        "type": st.sampled_from(["lb11", "lb21"]),
        "ports": st.sets(st.sampled_from([80, 443])),
        "targetServerIds": st.lists(st.sampled_from(["1", "2"]), unique=True),
    }
)
turns = st.lists(edits | st.sampled_from(["compose", "parent", "parts", "all"]), max_size=25)


@settings(max_examples=120)
@given(edits, turns)
def test_an_adopted_resource_survives_any_order_of_edits_and_reconciles(first, later):
    cluster = Cluster()
    untouched = {"name": "a", "location": "fsn1", "labels": {"a": "b"}, "deleteProtection": True}
    live = cluster.hetzner.has("LoadBalancer", "7", loadBalancerType="lb11", **untouched)
    for turn in [first, *later]:
        if isinstance(turn, dict):
            edit = dict(turn)
            ports = sorted(edit.pop("ports"))
            services = [{"protocol": "tcp", "listenPort": it, "destinationPort": 1} for it in ports]
            claim = hetzner_claim("LoadBalancer", adopts="7", services=services or None, **edit)
            member = cluster.apply(claim)
        elif turn != "compose":
            cluster.provide(
                lambda key, turn=turn: turn == "all" or key.startswith("load") == (turn == "parent")
            )
        written = len(cluster.hetzner.writes)
        cluster.compose()

        assert "Create" not in member.policies("load-balancer")
        if edit["management"] == "Observe":
            assert len(cluster.hetzner.writes) == written
            assert all(member.policies(key) == ["Observe"] for key in member.objects)

    cluster.settle()
    assert live.items() >= untouched.items()
    assert cluster.hetzner.of_kind("LoadBalancer") == [live]
    if edit["management"] != "Observe":
        assert (member.rendered.ready, live["loadBalancerType"]) == (True, edit["type"])
        assert {it["listenPort"] for it in cluster.hetzner.of_kind("LoadBalancerService")} >= set(
            ports
        )
