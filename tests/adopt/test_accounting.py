"""What becomes of each resource of an untidy state, and what its claim says."""

import re

import pytest

from bp_crossplane.errors import InputError
from bp_crossplane.fleet import add_cluster
from bp_crossplane.workspace import Workspace
from support.adopt.states import NORTH, SOUTH, Item, hcloud, shown, stored

SOVEREIGN = "catalyst.openova.io/sovereign"
SERVER = hcloud("server.web", 7)


@pytest.mark.parametrize("form", [stored, shown])
def test_all_that_is_left_has_a_reason(site, form):
    verdicts = site.adopt(
        form(
            SERVER,
            hcloud("server.web", 8).but(deposed=True),
            hcloud("server.broken", 9).but(tainted=True),
            hcloud("server.broken_twin", 9),
            hcloud("server.theirs", 10, labels={SOVEREIGN: SOUTH}),
            hcloud("network.shared", 1).but(mode="data"),
            hcloud("network_subnet.of_data", network_id=1),
            hcloud("rdns.out", server_id=7),
            hcloud("server_network.of_tainted", server_id=9, network_id=1),
            hcloud("server_network.of_theirs", server_id=10, network_id=1),
            hcloud("load_balancer_service.orphan", load_balancer_id="99"),
            Item("random_password", "root", {"result": "x"}, provider="a.example/hashicorp/random"),
        )
    )
    assert verdicts == {
        "data.hcloud_network.shared": "left: a data source, which owns nothing",
        "hcloud_load_balancer_service.orphan": "left: its load balancer is not in this state",
        "hcloud_rdns.out": "left: hcloud_rdns is a kind that no claim models",
        "hcloud_network_subnet.of_data": (
            "left: its network is only a data source here, data.hcloud_network.shared"
        ),
        "hcloud_server.broken": (
            "left: tainted, so OpenTofu will replace it; `tofu untaint` it if it is sound"
        ),
        "hcloud_server.broken_twin": (
            "left: has the same ID as hcloud_server.broken, which OpenTofu will destroy"
        ),
        "hcloud_server.theirs": f"left: labelled for another sovereign, {SOUTH}",
        "hcloud_server.web": "adopted: HetznerServer web-7",
        "hcloud_server.web (deposed)": "left: deposed, so OpenTofu will destroy it",
        "hcloud_server_network.of_tainted": "left: its server hcloud_server.broken_twin is left",
        "hcloud_server_network.of_theirs": "left: its server hcloud_server.theirs is left",
        "random_password.root": "left: of another provider, a.example/hashicorp/random",
    }
    assert len(site.claims) == 1
    assert "also forgets the deposed object of hcloud_server.web" in site.last.warnings[0]


def test_a_data_source_does_not_hide_the_resource_that_it_reads(site):
    verdicts = site.adopt(stored(SERVER, SERVER.but(mode="data")))
    assert verdicts["hcloud_server.web"].startswith("adopted")
    assert site.last.removal.blocks == ["hcloud_server.web"]


def test_one_id_under_two_addresses_is_one_claim_and_both_are_forgotten(site):
    site.adopt(stored(SERVER, SERVER.but(name="again")))
    assert len(site.claims) == 1
    assert site.last.removal.blocks == ["hcloud_server.again", "hcloud_server.web"]


def test_two_addresses_that_disagree_are_refused(site):
    verdicts = site.adopt(stored(SERVER, hcloud("server.again", 7)))
    assert all("several addresses" in each for each in verdicts.values())
    assert site.claims == []


def test_parts_that_opentofu_will_replace_stay_out_of_the_claim(site):
    listed = [{"type": "server", "server_id": each} for each in (7, 8, 9)]
    verdicts = site.adopt(
        stored(
            hcloud("load_balancer.main", 1, target=listed),
            hcloud("server.broken", 9).but(tainted=True),
            hcloud("load_balancer_target.a", load_balancer_id=1, server_id=8).but(tainted=True),
            hcloud("load_balancer_target.b", load_balancer_id=1, server_id=9),
        )
    )
    assert site.parameters(1)["targetServerIds"] == ["7"]
    assert verdicts["hcloud_load_balancer_target.b"] == (
        "left: OpenTofu will destroy its server, hcloud_server.broken"
    )


def firewall_on(selector):
    return hcloud("firewall.by_label", 2, apply_to=[{"label_selector": selector, "server": 0}])


ATTACHED = hcloud("firewall_attachment.a", firewall_id=2, server_ids=[7])
FIREWALLS = {
    "its own list": ({}, [], ["1"]),
    "a list that an attachment has made stale": ({}, [ATTACHED], ["1", "2"]),
    "a list that apply_to has made stale": (
        {},
        [hcloud("firewall.a", 2, apply_to=[{"server": 7}])],
        ["1", "2"],
    ),
    "a selector that cannot match": ({}, [firewall_on("env=dev,tier")], ["1"]),
    "a selector that matches": ({}, [firewall_on("tier,env==prod")], None),
    "a selector that may match": ({}, [firewall_on("env!=dev")], None),
    "a list that OpenTofu ignores": ({"ignore_remote_firewall_ids": True}, [], None),
    "an attachment that is left": ({}, [ATTACHED.but(tainted=True)], None),
    "an attachment shared with an unknown server": (
        {},
        [hcloud("firewall_attachment.a", firewall_id=2, server_ids=[7, 8])],
        None,
    ),
    "a firewall that will be replaced": ({}, [hcloud("firewall.a", 1).but(tainted=True)], None),
}


@pytest.mark.parametrize(("attributes", "others", "expected"), FIREWALLS.values(), ids=FIREWALLS)
def test_a_server_lists_all_its_firewalls_or_none(site, attributes, others, expected):
    server = hcloud("server.web", 7, firewall_ids=[1], labels={"env": "prod"}, **attributes)
    site.adopt(stored(server, *others))
    assert site.parameters(7).get("firewallIds") == expected
    is_forgotten = "hcloud_firewall_attachment.a" in site.last.removal.blocks
    assert is_forgotten == (others == [ATTACHED])


def test_a_stale_state_cannot_switch_anything_off(site):
    off = dict.fromkeys(("backups", "delete_protection", "rebuild_protection"), False)
    site.adopt(stored(hcloud("server.web", 7, **off)))
    assert site.parameters(7).keys() == {"name", "serverType", "image", "region"}


def test_a_server_whose_image_is_gone_is_adopted_with_a_warning(site):
    site.adopt(stored(hcloud("server.web", 7, image=None)))
    assert site.parameters(7)["image"] == "unknown"
    assert "the image of hcloud_server.web is gone" in site.last.warnings[0]


def test_names_are_valid_distinct_and_owe_nothing_to_other_resources(site):
    called = ["Web", "web", "web_", "сеть", "防火墙", "Éé" * 100, "../../../etc/passwd", "-", "1"]
    items = [hcloud(f"network.n{at}", at, name=name) for at, name in enumerate(called, 1)]
    alone = [site.plan(stored(item)).entries.popitem()[1].detail for item in items]
    before = site.snapshot()
    verdicts = site.adopt(stored(*reversed(items), hcloud("volume.web", 2)))
    assert [f"adopted: {detail}" for detail in alone] == list(verdicts.values())[:-1]
    names = [claim["metadata"]["name"] for claim in site.claims]
    assert len(set(names)) == len(called) + 1
    assert all(re.fullmatch(r"[a-z0-9][-a-z0-9]{0,61}[0-9]", name) for name in names)
    assert site.snapshot().keys() - before.keys() == {site.claims_file}


def test_each_provider_alias_gets_a_provider_config_of_its_own(site):
    state = stored(SERVER, hcloud("server.other", 8, name="web").but(alias="Staging_EU"))
    with pytest.raises(InputError, match=r"no hcloud provider with the alias 'x'.*Staging_EU"):
        site.plan(state, configs={"x": "y"})
    (chosen, _) = site.plan(state, configs={"Staging_EU": "default-hcloud"}).files.values()
    assert "providerConfigRef" not in chosen
    site.adopt(state)
    configs = [claim["spec"].get("providerConfigRef") for claim in site.claims]
    assert configs == [{"name": "staging-eu-hcloud"}, None]
    assert "ProviderConfig staging-eu-hcloud, which has to exist" in site.last.warnings[0]


def test_namesakes_show_that_a_state_without_aliases_spans_projects(site):
    site.adopt(shown(SERVER, hcloud("server.other", 8, name="web")))
    assert len(site.claims) == 2
    (warning,) = site.last.warnings
    assert "both have the HetznerServer name web in the project of default-hcloud" in warning
    assert warning.endswith("give one its own providerConfigRef")


@pytest.mark.parametrize("form", [stored, shown])
def test_nothing_sensitive_reaches_a_file_or_the_terminal(site, form):
    labels = {"token": "SECRET-label", "env": "prod", SOVEREIGN: NORTH}
    rule = {"direction": "in", "protocol": "gre", "source_ips": ["::/0"], "description": "SECRET"}
    state = form(
        hcloud("server.web", 7, user_data="SECRET", labels=labels).but(
            sensitive=[("labels", "token")]
        ),
        hcloud("server.theirs", 8, labels={SOVEREIGN: "SECRET"}).but(sensitive=[("labels",)]),
        hcloud("firewall.main", 1, rule=[rule]).but(sensitive=[("rule",)]),
        hcloud("ssh_key.main", 2, public_key="SECRET").but(sensitive=[("public_key",)]),
        hcloud("network.main", 3, name="SECRET").but(sensitive=[("name",)]),
        hcloud("load_balancer.main", 4),
        hcloud(
            "load_balancer_target.a",
            load_balancer_id=4,
            type="label_selector",
            label_selector="SECRET",
        ).but(sensitive=[("label_selector",)]),
        hcloud("volume.odd", 5, size="SECRET"),
        Item("random_password", "root", {"result": "SECRET"}, provider="hashicorp/random"),
    )
    state.get("values", state)["outputs"] = {"token": {"value": "SECRET", "sensitive": False}}
    result = site.bp("--removed", "removed.tf", "--debug", state=state)
    assert result.returncode == 1
    assert "hcloud_ssh_key.main: its public_key is marked sensitive" in result.stdout
    assert "4 refused" in result.stdout
    everything = [result.stdout.encode(), result.stderr.encode(), *site.snapshot().values()]
    assert not any(b"SECRET" in content for content in everything)
    assert site.parameters(7)["labels"] == {"env": "prod"}
    assert site.parameters(1) == {"name": "main"}


@pytest.mark.parametrize(
    ("plane", "cloud", "message"),
    [("native", "hetzner", "runs the native plane"), ("crossplane", "local-host", "family off")],
)
def test_a_sovereign_that_would_never_apply_the_claims_is_refused(site, plane, cloud, message):
    add_cluster(Workspace(site.root), "other.example.net", plane, cloud)
    with pytest.raises(InputError, match=message):
        site.plan(stored(SERVER), cluster="other.example.net")
