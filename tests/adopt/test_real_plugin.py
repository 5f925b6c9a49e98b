"""A state that the real hcloud plugin wrote, by importing from a read-only API on loopback."""

import json

from support.adopt.tofu import Tofu
from support.harness.programs import need
from support.hetzner.read_only_api import SERVER_ID, hetzner_api

NAMED = {"name": "a"}
TARGET = {"load_balancer_id": 7, "type": "server", "server_id": SERVER_ID}
# By type: the ID to import, and what the plugin demands of a configuration.
ESTATE = {
    "network": ("5", NAMED | {"ip_range": "10.0.0.0/16"}),
    "network_subnet": (
        "5-10.0.1.0/24",
        {"network_id": 5, "type": "cloud", "network_zone": "eu-central", "ip_range": "10.0.1.0/24"},
    ),
    "firewall": ("3", NAMED),
    "ssh_key": ("4", NAMED | {"public_key": "a"}),
    "server": (str(SERVER_ID), NAMED | {"server_type": "cx33"}),
    "server_network": (f"{SERVER_ID}-5", {"server_id": SERVER_ID, "network_id": 5}),
    "volume": ("8", NAMED | {"size": 20}),
    "volume_attachment": ("8", {"volume_id": 8, "server_id": SERVER_ID}),
    "load_balancer": ("7", NAMED | {"load_balancer_type": "lb11"}),
    "load_balancer_network": ("7-5", {"load_balancer_id": 7, "network_id": 5}),
    "load_balancer_service": ("7__443", {"load_balancer_id": "7", "protocol": "https"}),
    "load_balancer_target": (f"7__server__{SERVER_ID}", TARGET),
}
IMPORTS = {
    "import": [{"to": f"hcloud_{kind}.a", "id": found} for kind, (found, _) in ESTATE.items()],
    "resource": {
        f"hcloud_{kind}": {"a": fields | {"lifecycle": {"ignore_changes": "all"}}}
        for kind, (_, fields) in ESTATE.items()
    },
}


def test_all_that_the_plugin_imported_is_adopted_forgotten_and_taken_over(site, tmp_path):
    tofu = Tofu(tmp_path / "tofu", need("terraform-provider-hcloud").parent)
    with hetzner_api() as endpoint:
        settings = {"token": "x" * 64, "endpoint": endpoint, "endpoint_hetzner": endpoint}
        provider = {
            "terraform": {"required_providers": {"hcloud": {"source": "hetznercloud/hcloud"}}},
            "provider": {"hcloud": settings},
        }
        (tofu.folder / "provider.tf.json").write_text(json.dumps(provider))
        (tofu.folder / "main.tf.json").write_text(json.dumps(IMPORTS))
        tofu("apply", "-auto-approve")
        state, shown = json.loads(tofu("state", "pull")), json.loads(tofu("show", "-json"))
        assert site.plan(shown).files == site.plan(state | {"lineage": None}).files
        verdicts = site.adopt(state, removed=tofu.folder / "removed.tf")
        assert [each.partition(":")[0] for each in verdicts.values()] == ["adopted"] * len(ESTATE)

        (tofu.folder / "main.tf.json").unlink()
        applied = tofu("apply", "-auto-approve", "-no-color")
        assert f"0 added, 0 changed, 0 destroyed, {len(ESTATE)} forgotten" in applied
        assert len(site.take_over(json.loads(tofu("state", "pull"))).raised) == 6

    assert site.parameters(SERVER_ID) == {
        "name": "a",
        "serverType": "cx33",
        "image": "ubuntu-24.04",
        "region": "fsn1",
        "placementGroupId": "9",
        "backups": True,
        "deleteProtection": True,
        "networkId": "5",
        "privateIp": "10.0.1.2",
        "firewallIds": ["3"],
        "labels": {"team": "blue"},
    }
    balancer = site.parameters(7)
    assert (balancer["usePrivateIp"], balancer["publicInterface"]) == (True, False)
    assert balancer["services"][0]["http"]["certificateIds"] == ["6"]
