"""examples/cluster.yaml from nothing to Ready, larger, smaller and deleted, with the guard on."""

from collections import Counter

from support import REPO
from support.blueprint.shipped import objects_in
from support.live.claims import edited

CLAIMS = objects_in(REPO / "examples/cluster.yaml")
WORKERS = next(it for it in CLAIMS if it["metadata"]["name"] == "east-worker")
ALLOW = {"metadata": {"annotations": {"compose.openova.io/allow-delete": "true"}}}


def test_the_cluster_comes_up_scales_and_is_deleted(sovereign, hetzner, chart):
    sovereign.plane.install(chart, {"guard": {"enabled": True}})
    sovereign.secret("cloud-init", gateway="nat", worker="join", **{"control-plane": "init"})

    writes = sovereign.settle(*CLAIMS)

    assert not hetzner.refusals and not sovereign.drift
    assert Counter(" ".join(write.split()[::2]) for write in writes) == {
        **dict.fromkeys(["server create", "server attach_to_network"], 16),
        "server poweron": 15,
        "placement_group create": 3,
        **{f"{kind} create": 1 for kind in ("ssh_key", "firewall", "certificate")},
        **{f"network {verb}": 1 for verb in ("create", "add_subnet", "add_route")},
        **{f"floating_ip {verb}": 1 for verb in ("create", "assign")},
        **{
            f"load_balancer {verb}": 1
            for verb in ("create", "attach_to_network", "add_service", "add_target")
        },
    }
    gateway, worker = (hetzner.named("server", f"east-{it}") for it in ("gateway", "worker-12"))
    route = {"destination": "0.0.0.0/0", "gateway": gateway["private_net"][0]["ip"]}
    assert hetzner.named("network", "east")["routes"] == [route]
    assert (worker["public_net"], worker["given_user_data"]) == ({}, "join")
    assert (
        worker["placement_group"]["id"] == hetzner.named("placement_group", "east-worker-2")["id"]
    )
    (service,) = hetzner.named("load_balancer", "east-ingress")["services"]
    assert service["http"]["certificates"] == [hetzner.named("certificate", "east")["id"]]

    assert sovereign.settle(edited(WORKERS, count=13)) == [
        f"server east-worker-13 {verb}" for verb in ("create", "attach_to_network", "poweron")
    ]

    writes = sovereign.settle(edited(WORKERS, count=9, retiredMembers=["east-worker-2"]))
    assert sorted(writes) == [
        "placement_group east-worker-2 delete",
        *(f"server east-worker-{number} delete" for number in (11, 12, 13, 2)),
    ]
    assert "would destroy" in sovereign.api.delete(sovereign.get(WORKERS)).message

    for claim in CLAIMS:
        assert sovereign.api.patch(sovereign.get(claim), ALLOW)
    sovereign.until(lambda: groups_know_who_has_gone(sovereign))
    sovereign.remove(*CLAIMS)
    # A subnet's deletion is refused until it is empty, which protects servers with no claim.
    assert not hetzner.names() and {*hetzner.refusals} <= {"network east delete_subnet"}


def groups_know_who_has_gone(sovereign):
    """Until it is read again, a group lists a deleted member, and would be left for its sake."""
    found = sovereign.managed([("server.hetzner.crossplane.io/v1alpha1", "PlacementGroup")])
    listed = {each for it in found for each in it["status"]["atProvider"].get("servers", [])}
    doomed = [it for it in found if "Delete" in it["spec"]["managementPolicies"]]
    return listed <= sovereign.hetzner.resources["server"].keys() and len(doomed) == 2
