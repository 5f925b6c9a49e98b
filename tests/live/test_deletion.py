"""Deleting a claim takes nothing from what stays, and no deletion is lost."""

from support.blueprint.shipped import hetzner_claim
from support.live.claims import (
    FIREWALL,
    HTTP,
    KEY,
    LONE_BALANCER,
    LONE_SERVER,
    LONE_VOLUME,
    NETWORK,
    SERVER,
    edited,
    server_by_hand,
)


def test_only_own_deletes_and_never_what_is_protected(sovereign, hetzner):
    levels = ("Observe", "Manage", "Own")
    made = [hetzner_claim("Volume", f"made-{it}".lower(), management=it) for it in levels[1:]]
    made.append(edited(LONE_VOLUME, deleteProtection=True))
    adopted = []
    for level in levels:
        claim = hetzner_claim("Volume", f"found-{level}".lower(), management=level)
        found = hetzner.by_hand(
            "volume", claim["metadata"]["name"], "create", size=20, location="fsn1"
        )
        adopted.append(edited(claim, adopts=found))
    sovereign.settle(*made, *adopted)
    # An update at Own leaves nothing behind that could still delete at Manage.
    sovereign.settle(edited(made[0], management="Own", size=30))
    sovereign.settle(edited(made[0], size=30))

    writes = sovereign.remove(*made, *adopted)

    assert sorted(writes) == ["volume found-own delete", "volume made-own delete"]


def test_what_a_server_uses_is_deleted_only_once_the_server_has_let_go(sovereign, hetzner):
    spare = hetzner_claim("Firewall", "spare")
    sovereign.settle(NETWORK, FIREWALL, spare, SERVER)
    sovereign.poll()

    sovereign.delete(NETWORK, FIREWALL)

    sovereign.says(SERVER, "WaitingForReference")
    sovereign.stays(lambda: not hetzner.changes, seconds=10)
    sovereign.apply(edited(LONE_SERVER, firewallRefs=[{"name": "spare"}]))
    writes = sovereign.gone(NETWORK, FIREWALL)
    assert hetzner.names() == {"server web", "firewall spare"}
    assert writes.count("firewall wall remove_from_resources") == 1
    assert writes.index("firewall spare apply_to_resources") < writes.index("firewall wall delete")
    assert writes.index("server web detach_from_network") < writes.index("network net delete")


def test_a_server_that_no_claim_knows_keeps_its_firewall_network_and_volume(sovereign, hetzner):
    claims = (NETWORK, FIREWALL, LONE_VOLUME)
    sovereign.settle(*claims)
    stranger = server_by_hand(
        hetzner,
        firewalls=[{"firewall": hetzner.named("firewall", "wall")["id"]}],
        networks=[hetzner.named("network", "net")["id"]],
    )
    hetzner.by_hand("volume", "data", "attach", server=stranger["id"])
    sovereign.poll()
    assert sovereign.is_left_for(FIREWALL, stranger)

    sovereign.delete(*claims)

    assert sovereign.gone(FIREWALL, LONE_VOLUME) == []
    sovereign.until(lambda: "network net delete_subnet" in hetzner.refusals)
    assert not hetzner.changes
    hetzner.by_hand("server", "web", "delete")
    assert sovereign.gone(NETWORK) == ["network net delete_subnet", "network net delete"]


def test_deletions_while_the_provider_is_down_happen_once_it_is_back(sovereign, hetzner):
    balancer = edited(LONE_BALANCER, targetIps=["192.0.2.1", "192.0.2.2"])
    sovereign.settle(LONE_SERVER, KEY, balancer)
    sovereign.plane.stop_provider()

    sovereign.delete(LONE_SERVER, KEY)
    sovereign.apply(edited(balancer, services=[HTTP], targetIps=["192.0.2.1"]))
    sovereign.stays(lambda: sovereign.get(KEY), seconds=8)
    sovereign.plane.start_provider()

    assert sorted(sovereign.gone(LONE_SERVER, KEY) + sovereign.settle()) == [
        "load_balancer lb delete_service",
        "load_balancer lb remove_target",
        "server web delete",
        "ssh_key key delete",
    ]


def test_a_service_that_is_taken_out_during_an_outage_is_closed_after_it(sovereign, hetzner):
    sovereign.settle(LONE_BALANCER)
    hetzner.fail(503)

    sovereign.apply(edited(LONE_BALANCER, services=[HTTP]))

    sovereign.until(lambda: "service-443" not in sovereign.composed(LONE_BALANCER))
    sovereign.says(LONE_BALANCER, "ProviderError", "Removing service-443")
    hetzner.recover()
    assert sovereign.settle() == ["load_balancer lb delete_service"]
    assert [it["listen_port"] for it in hetzner.named("load_balancer", "lb")["services"]] == [80]


def test_a_subnet_that_hetzner_will_not_delete_keeps_its_claim_from_being_ready(sovereign, hetzner):
    network = edited(NETWORK, subnetIpRange=None, subnets=[{"ipRange": "10.0.1.0/24"}])
    sovereign.settle(network)
    server_by_hand(hetzner, networks=[hetzner.named("network", "net")["id"]])

    sovereign.apply(edited(network, subnets=[{"ipRange": "10.0.2.0/24"}]))

    sovereign.says(NETWORK, "Waiting", "until nothing has an address in it")
    hetzner.by_hand("server", "web", "delete")
    assert sorted(sovereign.settle()) == ["network net add_subnet", "network net delete_subnet"]


def test_a_claim_that_is_deleted_in_the_middle_of_an_update_still_deletes(sovereign, hetzner):
    sovereign.settle(LONE_VOLUME)

    def stop_the_provider_once_it_may_update():
        if "Update" in sovereign.composed(LONE_VOLUME)["volume"]["spec"]["managementPolicies"]:
            sovereign.plane.stop_provider()
            return True
        return False

    hetzner.fail(503, "POST")
    sovereign.apply(edited(LONE_VOLUME, size=30))
    sovereign.until(stop_the_provider_once_it_may_update, every=0.05)
    sovereign.delete(LONE_VOLUME)
    sovereign.stays(hetzner.names, seconds=3)
    hetzner.recover()
    sovereign.plane.start_provider()

    assert sovereign.gone(LONE_VOLUME)[-1:] == ["volume data delete"]
