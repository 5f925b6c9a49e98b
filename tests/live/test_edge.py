"""Edits of routes, floating IPs, certificates, snapshots, firewalls by label, and pools."""

from support.blueprint.shipped import hetzner_claim
from support.live.claims import FIREWALL, LONE_SERVER, NETWORK, SSH, edited, server_by_hand

CHAIN = "-----BEGIN CERTIFICATE-----\nTEVBRg==\n-----END CERTIFICATE-----\n"
FROM_SECRET = {"secretKeyRef": {"name": "tls"}}


def test_edits_write_only_what_they_must_and_deletion_leaves_what_stays(sovereign, hetzner):
    spare = server_by_hand(hetzner, "spare")
    route = {"destination": "0.0.0.0/0", "gateway": "10.0.1.2"}
    network = edited(NETWORK, routes=[route])
    by_label = hetzner_claim("Firewall", "by-label", labelSelectors=["role=web"])
    server = edited(
        LONE_SERVER,
        image=None,
        imageRef={"name": "disk"},
        labels={"role": "web"},
        firewallRefs=[{"name": "wall"}, {"name": "both"}],
        placementGroupRef={"name": "spread"},
        publicNet={"ipv4Id": "77"},
        management="Manage",
    )
    both, group = hetzner_claim("Firewall", "both"), hetzner_claim("PlacementGroup", "spread")
    address = hetzner_claim("FloatingIP", "vip", serverId=str(spare["id"]))
    certificate = hetzner_claim(
        "Certificate",
        "tls",
        domainNames=None,
        certificateFrom=FROM_SECRET,
        privateKeyFrom=FROM_SECRET,
    )
    snapshot = hetzner_claim("Snapshot", "disk", serverId=str(spare["id"]))
    sovereign.secret("tls", **{"tls.crt": CHAIN, "tls.key": "the key"})
    sovereign.settle(by_label, snapshot)
    sovereign.settle(network, FIREWALL, both, group, server, address, certificate)
    assert hetzner.named("certificate", "tls")["given_key"] == "the key"
    assert hetzner.named("server", "web")["public_net"]["ipv4"]["id"] == 77
    assert hetzner.named("server", "web")["image"]["id"] == hetzner.named("image", "disk")["id"]

    writes = sovereign.settle(
        edited(network, routes=[route | {"gateway": "10.0.1.3"}]),
        edited(address, serverId=None, serverRef={"name": "web"}),
        edited(both, labelSelectors=["role=db"]),
        edited(by_label, rules=[SSH]),
        edited(server, backups=True),
        edited(snapshot, name="golden"),
    )
    assert sorted(writes) == [
        "firewall both apply_to_resources",
        "firewall by-label set_rules",
        "floating_ip vip assign",
        "floating_ip vip unassign",
        "image disk update",
        "network net add_route",
        "network net delete_route",
        "server web enable_backup",
    ]

    hetzner.by_hand("server", "spare", "delete")
    sovereign.nudge(list(sovereign.composed(snapshot).values()))
    sovereign.until(lambda: "serverId" not in sovereign.status(snapshot))
    for claim in (group, by_label):
        sovereign.until(
            lambda claim=claim: sovereign.is_left_for(claim, hetzner.named("server", "web"))
        )
    assert sovereign.api.delete(sovereign.api.get("v1", "Secret", "tls", sovereign.namespace))
    sovereign.remove(network, by_label, group, server, address, certificate, snapshot)
    assert not hetzner.refusals
    assert hetzner.names() == {
        *("server web", "placement_group spread"),
        *("firewall wall", "firewall both", "firewall by-label"),
    }


def test_a_pool_is_adopted_with_no_write_and_its_resize_stops_at_a_refusal(sovereign, hetzner):
    label = {"compose.openova.io/pool": "w"}
    found = [server_by_hand(hetzner, f"w-{n}", labels=label, server_type="cx23") for n in (1, 2, 3)]
    # The second has a disk that the new type is too small for.
    found[1]["primary_disk_size"] = 160
    members = [{"name": it["name"], "id": str(it["id"])} for it in found]
    pool = hetzner_claim("ServerPool", "w", count=3, serverType="cx23", adoptedMembers=members)
    assert sovereign.settle(pool) == []

    sovereign.apply(edited(pool, management="Manage", serverType="cx33"))

    sovereign.says(pool, "ResizeRefused", "w-2: ")
    sovereign.stays(lambda: found[2]["status"] == "running", seconds=5)
    assert hetzner.changes == [
        "server w-1 poweroff",
        "server w-1 change_type",
        "server w-2 poweroff",
    ]
