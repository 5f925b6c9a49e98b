"""Certificates, floating IPs, routes, snapshots and label selectors, in their several forms."""

import shutil

import pytest

from bp_crossplane.adopt.registry import Registry
from bp_crossplane.manifests import FindingsError
from support.adopt.states import hcloud, stored
from support.blueprint.shipped import own_blueprint
from support.hetzner.crds import missing_crds

DOMAINS = {"domain_names": ["b.example.net", "a.example.net"]}
FIREWALL = hcloud("firewall.main", 1, apply_to=[{"label_selector": "old"}, {"server": 7}])
BY_LABEL = hcloud("firewall_attachment.a", firewall_id=1, label_selectors=["b", "a"])
BOTH = BY_LABEL.but(attributes=BY_LABEL.attributes | {"server_ids": [7]})


def test_every_managed_kind_of_the_provider_is_adopted(real_crds):
    real = real_crds(".hetzner.crossplane.io")
    kinds = {"{names[kind]}.{group}".format(**it["spec"]) for it in real + missing_crds(real)}
    registry = Registry(own_blueprint())
    # This one becomes fields of other resources.
    assert kinds - registry.read_back.keys() == {"FirewallAttachment.server.hetzner.crossplane.io"}
    assert "hcloud_firewall_attachment" in registry.types


def test_each_type_of_certificate_is_adopted_and_no_key_is_written(site):
    uploaded = {"private_key": "SECRET", "certificate": "PEM"} | DOMAINS
    site.adopt(
        stored(
            hcloud("managed_certificate.a", 1, type="managed", **DOMAINS),
            hcloud("uploaded_certificate.b", 2, **uploaded).but(sensitive=[("private_key",)]),
            hcloud("certificate.c", 3, **uploaded),
        )
    )
    assert [site.parameters(each) for each in (1, 2, 3)] == [
        {"name": "a", "domainNames": ["a.example.net", "b.example.net"]},
        {"name": "b"},
        {"name": "c"},
    ]
    assert list(site.last.omitted.values()) == [["private_key"]] * 2
    assert "SECRET" not in site.claims_file.read_text()


def test_a_floating_ip_is_pinned_only_by_an_assignment_of_its_own(site):
    assigned = {"type": "ipv4", "home_location": "fsn1", "server_id": 7}
    site.adopt(
        stored(
            hcloud("floating_ip.pinned", 1, **assigned),
            hcloud("floating_ip_assignment.a", floating_ip_id=1, server_id=7),
            hcloud("floating_ip.moving", 2, **assigned),
        )
    )
    assert [site.parameters(each).get("serverId") for each in (1, 2)] == ["7", None]
    ((moving, (omitted,)),) = site.last.omitted.items()
    assert moving.address == "hcloud_floating_ip.moving" and "failover" in omitted


def test_snapshots_are_adopted_with_one_description_or_none_and_with_no_server(site):
    site.adopt(
        stored(
            hcloud("snapshot.a", 1, description="Before 1.34", server_id=7, labels={"a": "b"}),
            hcloud("snapshot.b", 2, description="Before 1.34", server_id=None),
            hcloud("snapshot.c", 3, description="", server_id=7),
        )
    )
    assert {it["metadata"]["name"]: it["spec"]["parameters"] for it in site.claims} == {
        "before-1-34-1": {"name": "Before 1.34", "labels": {"a": "b"}},
        "before-1-34-2": {"name": "Before 1.34"},
        "snapshot-3": {},
    }
    assert site.last.warnings == []


def test_a_new_route_joins_the_claim_of_its_network(site):
    network = hcloud("network.main", 1)
    site.adopt(stored(network))
    route = {"destination": "0.0.0.0/0", "gateway": "10.0.1.2"}
    site.adopt(stored(network, hcloud("network_route.out", network_id=1, **route)))
    assert site.parameters(1)["routes"] == [route]


SELECTORS = {
    "its own": ([], ["old"]),
    "an attachment's, which is newer": ([BY_LABEL], ["a", "b"]),
    "none while a tainted attachment stays": ([BY_LABEL.but(tainted=True)], None),
    "those of an attachment with servers": ([BOTH], ["a", "b"]),
    "those of all its attachments": (
        [BY_LABEL, hcloud("firewall_attachment.b", firewall_id=1, label_selectors=["c"])],
        ["a", "b", "c"],
    ),
}


@pytest.mark.parametrize(("others", "expected"), SELECTORS.values(), ids=SELECTORS)
def test_a_firewall_claims_all_its_label_selectors_or_none(site, others, expected):
    site.adopt(stored(FIREWALL, *others))
    assert site.parameters(1).get("labelSelectors") == expected
    is_handed_over = bool(others and expected)
    assert ("hcloud_firewall_attachment.a" in site.last.removal.blocks) == is_handed_over


@pytest.mark.parametrize(("tainted", "listed"), [(False, ["1"]), (True, None)])
def test_an_attachment_with_servers_and_selectors_reaches_both_claims(site, tainted, listed):
    both = hcloud(
        "firewall_attachment.a", firewall_id=1, label_selectors=["a=b"], server_ids=[7, 8]
    )
    direct = hcloud("server.direct", 7, ignore_remote_firewall_ids=True)
    selected = hcloud("server.selected", 8, labels={"a": "b"})
    site.adopt(stored(hcloud("firewall.main", 1), both.but(tainted=tainted), direct, selected))
    assert [site.parameters(each).get("firewallIds") for each in (7, 8)] == [listed, None]


def test_a_workspace_with_the_first_release_s_sources_leaves_what_they_lack(site, release):
    shutil.copytree(release / "platform", site.root / "platform")
    settings = site.root / "bootstrap.toml"
    settings.write_text(settings.read_text().replace("layer-sources = true", ""))
    route = hcloud("network_route.out", network_id=2, destination="0.0.0.0/0", gateway="10.0.1.2")
    group = hcloud("placement_group.spread", 3)
    result = site.bp(state=stored(FIREWALL, BY_LABEL, hcloud("network.main", 2), route, group))
    assert result.returncode == 0, result.stdout + result.stderr
    assert "2 adopted (2 new claims), 0 already claimed, 3 left" in result.stdout


def test_a_firewall_is_not_raised_while_the_state_holds_its_selectors(site):
    site.adopt(stored(FIREWALL, BY_LABEL))
    with pytest.raises(FindingsError, match="still holds a part of HetznerFirewall"):
        site.take_over(stored(BY_LABEL))
