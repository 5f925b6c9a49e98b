"""How traffic gets in and out: routes, floating IPs, certificates, and firewalls by label."""

import json

import pytest

from support.blueprint.shipped import hetzner_claim

CHAIN = "-----BEGIN CERTIFICATE-----\nTEVB\nRg==\n-----END CERTIFICATE-----\n"
FROM_SECRET = {"secretKeyRef": {"name": "tls"}}
UPLOADED = hetzner_claim(
    "Certificate", domainNames=None, certificateFrom=FROM_SECRET, privateKeyFrom=FROM_SECRET
)


def writes(cluster):
    found, cluster.hetzner.writes = cluster.hetzner.writes, []
    return [f"{verb} {kind}" for verb, kind, *_ in found]


def tls_secret(cluster, chain=CHAIN, key="s3cr3t"):
    cluster.secret("tls", **{"tls.crt": chain, "tls.key": key})


def test_a_route_waits_for_its_gateway_which_does_not_wait_for_the_route(cluster):
    def network(**gateway):
        return hetzner_claim("Network", routes=[{"destination": "0.0.0.0/0"} | gateway])

    member = cluster.settle(network(gatewayServerRef={"name": "nat"}))
    assert (member.reason, "networkId" in member.status) == ("WaitingForReference", True)

    server = cluster.settle(hetzner_claim("Server", "nat", networkRef={"name": "a"}))
    (route,) = cluster.hetzner.of_kind("Route")
    assert member.rendered.ready and route["gateway"] == server.status["privateIPv4"]

    writes(cluster)
    assert cluster.settle(network(gateway=route["gateway"])).rendered.ready
    assert writes(cluster) == []
    assert cluster.settle(network(gateway="10.0.1.7")).rendered.ready
    assert writes(cluster) == ["delete Route", "create Route"]


def test_a_floating_ip_is_unassigned_before_it_moves(cluster):
    cluster.settle(hetzner_claim("FloatingIP", serverId="1"))
    writes(cluster)
    member = cluster.settle(hetzner_claim("FloatingIP", serverId="2"))
    assert writes(cluster) == ["delete FloatingIPAssignment", "create FloatingIPAssignment"]
    assert (member.status["serverId"], member.status["ip"]) == ("2", "203.0.113.30")
    assert "Delete" in member.policies("assignment-2")


def test_a_floating_ip_that_a_failover_tool_has_assigned_is_neither_moved_nor_deleted(cluster):
    cluster.settle(hetzner_claim("FloatingIP"))
    (live,) = cluster.hetzner.of_kind("FloatingIP")
    live["serverId"] = 7

    member = cluster.settle(hetzner_claim("FloatingIP", description="ingress"))

    assert (live["serverId"], live["description"]) == (7, "ingress")
    assert "serverId" not in member.sent("floating-ip") and "for server 7" in member.message
    assert member.rendered.ready and member.policies("floating-ip") == ["Observe"]


def test_an_uploaded_certificate_needs_its_secret_only_once_and_copies_no_key(cluster):
    assert cluster.settle(UPLOADED).reason == "WaitingForSecret"
    tls_secret(cluster)
    member = cluster.settle(UPLOADED)
    (live,) = cluster.hetzner.of_kind("Certificate")
    assert live["privateKeySecretRef"] == {"namespace": "default", "name": "tls", "key": "tls.key"}
    assert "s3cr3t" not in json.dumps([it.resources for *_, it in cluster.history])

    tls_secret(cluster, CHAIN.replace("\nRg", "Rg").replace("\n", "\r\n"))
    assert cluster.settle(UPLOADED).rendered.ready
    tls_secret(cluster, CHAIN.replace("TEVB", "TkVX"))
    assert (cluster.settle(UPLOADED).reason, "certificateId" in member.status) == (
        "SecretChanged",
        True,
    )
    cluster.others.clear()
    assert cluster.settle(UPLOADED).rendered.ready
    assert member.sent("certificate") == {"name": "a", "certificate": CHAIN}


@pytest.mark.parametrize(
    "secret", [{"chain": CHAIN + "-----BEGIN PRIVATE KEY-----"}, {"key": '${file("/etc/passwd")}'}]
)
def test_a_key_in_the_chain_or_a_template_in_the_key_is_not_sent(cluster, secret):
    tls_secret(cluster, **secret)
    member = cluster.settle(UPLOADED)
    assert (member.reason, member.objects) == ("InvalidCertificate", {})


@pytest.mark.parametrize("level", ["Observe", "Manage", "Own"])
def test_an_adopted_uploaded_certificate_needs_no_secret_but_must_not_have_expired(cluster, level):
    live = cluster.hetzner.has("Certificate", "7", name="a", certificate=CHAIN)
    claim = hetzner_claim("Certificate", adopts="7", management=level, domainNames=None)
    assert cluster.settle(claim).rendered.ready and not cluster.hetzner.writes
    live["notValidAfter"] = "2020-01-01T00:00:00Z"
    assert cluster.settle(claim).reason == "Expired"


def test_a_service_waits_until_its_managed_certificate_is_issued(cluster):
    service = {"protocol": "https", "listenPort": 443, "destinationPort": 80}
    service["http"] = {"certificateRefs": [{"name": "a"}]}
    live = cluster.hetzner.has("ManagedCertificate", "7", name="a", domainNames=["a.example.net"])
    live["certificate"] = ""
    certificate = cluster.settle(hetzner_claim("Certificate", adopts="7"))
    balancer = cluster.settle(hetzner_claim("LoadBalancer", services=[service]))
    assert (certificate.reason, list(balancer.resources)) == (
        "WaitingForIssuance",
        ["load-balancer"],
    )

    live["certificate"] = CHAIN
    cluster.settle()
    assert balancer.sent("service-443")["http"] == [{"certificates": [7]}]


def test_new_label_selectors_detach_no_server_and_are_sent_only_while_they_differ(cluster):
    live = cluster.hetzner.has(
        "Firewall", "7", name="a", applyTo=[{"server": 5}, {"labelSelector": "x"}]
    )
    claim = hetzner_claim("Firewall", adopts="7", management="Manage", labelSelectors=["y"])
    member = cluster.settle(claim)
    assert live["applyTo"] == [{"labelSelector": "y"}, {"server": 5}]

    claim["spec"]["parameters"]["labels"] = {"a": "b"}
    cluster.apply(claim)
    while "Update" not in member.policies("firewall"):
        cluster.provide()
        cluster.compose()
    live["applyTo"].append({"server": 6})
    assert cluster.settle(claim).rendered.ready and {"server": 6} in live["applyTo"]


def test_a_server_does_not_try_to_detach_a_firewall_that_it_has_by_label(cluster):
    wall = cluster.settle(hetzner_claim("Firewall", labelSelectors=["role"]))
    server = cluster.settle(hetzner_claim("Server", firewallIds=["5"]))
    (live,) = cluster.hetzner.of_kind("Server")
    by_label = int(wall.status["firewallId"])
    live["firewallIds"] = [5, 6, by_label]

    cluster.settle()

    assert server.rendered.ready and live["firewallIds"] == [5, by_label]
    assert f"uses-firewall-{by_label}" in server.objects


def test_a_new_server_takes_its_primary_ips_and_placement_group_and_never_sends_the_ips_again(
    cluster,
):
    group = hetzner_claim("PlacementGroup", "spread")
    claim = hetzner_claim("Server", publicNet={"ipv4Id": "7"}, placementGroupRef={"name": "spread"})
    group, server = cluster.settle(group), cluster.settle(claim)
    (live,) = cluster.hetzner.of_kind("Server")
    assert live["publicNet"] == [{"ipv4": 7, "ipv4Enabled": True, "ipv6Enabled": True}]
    assert str(live["placementGroupId"]) == group.status["placementGroupId"]
    assert "publicNet" not in server.sent("server")
