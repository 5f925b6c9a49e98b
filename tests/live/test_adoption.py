"""What OpenTofu made is adopted by `bp adopt` and taken through every level, with no write."""

import json

from support.adopt.tofu import Tofu
from support.blueprint.shipped import ANYWHERE, PUBLIC_KEY, objects_in
from support.harness.cli import bp
from support.harness.programs import need
from support.live.claims import edited
from support.plan.repository import WEST

LABELS = {"labels": {"team": "blue"}}
NETWORK, SERVER, BALANCER = (
    f"${{hcloud_{it}.a.id}}" for it in ("network", "server", "load_balancer")
)
AFTER_SUBNET = {"depends_on": ["hcloud_network_subnet.a"]}
MODULE = {
    "network": {"name": "net", "ip_range": "10.0.0.0/16"} | LABELS,
    "network_subnet": {
        "network_id": NETWORK,
        "type": "cloud",
        "network_zone": "eu-central",
        "ip_range": "10.0.1.0/24",
    },
    "firewall": {
        "name": "wall",
        "rule": [{"direction": "in", "protocol": "tcp", "port": "443", "source_ips": ANYWHERE}],
    },
    "ssh_key": {"name": "key", "public_key": PUBLIC_KEY},
    "server": {
        "name": "web",
        "server_type": "cx33",
        "image": "ubuntu-24.04",
        "location": "fsn1",
        "backups": True,
        "user_data": "#cloud-config\n",
        "ssh_keys": ["${hcloud_ssh_key.a.id}"],
        "firewall_ids": ["${hcloud_firewall.a.id}"],
        "network": [{"network_id": NETWORK, "ip": "10.0.1.2"}],
    }
    | LABELS
    | AFTER_SUBNET,
    "volume": {"name": "data", "size": 20, "server_id": SERVER, "format": "ext4"},
    "load_balancer": {"name": "lb", "load_balancer_type": "lb11", "location": "fsn1"},
    "load_balancer_network": {"load_balancer_id": BALANCER, "network_id": NETWORK} | AFTER_SUBNET,
    "load_balancer_service": {
        "load_balancer_id": BALANCER,
        "protocol": "tcp",
        "listen_port": 80,
        "destination_port": 8080,
    },
    "load_balancer_target": {
        "load_balancer_id": BALANCER,
        "type": "server",
        "server_id": SERVER,
        "use_private_ip": True,
        "depends_on": ["hcloud_load_balancer_network.a"],
    },
}


def test_no_level_writes_to_what_opentofu_made(sovereign, hetzner, fleet_repository, tmp_path):
    tofu = Tofu(tmp_path / "tofu", need("terraform-provider-hcloud").parent)
    module = {
        "terraform": {"required_providers": {"hcloud": {"source": "hetznercloud/hcloud"}}},
        "provider": {"hcloud": hetzner.credentials},
        "resource": {f"hcloud_{kind}": {"a": fields} for kind, fields in MODULE.items()},
    }
    (tofu.folder / "main.tf.json").write_text(json.dumps(module))
    tofu("apply", "-auto-approve")
    hetzner.take_changes()

    state = tofu.folder / "terraform.tfstate"
    adoption = bp("adopt", "--cluster", WEST, "--state", state, cwd=fleet_repository.root)
    assert adoption.returncode == 0, adoption.stderr
    claims = objects_in(fleet_repository.infrastructure() / "adoption-claims.yaml")

    assert len(claims) == len(hetzner.names())
    for level in ("Observe", "Manage", "Own"):
        assert sovereign.settle(*(edited(claim, management=level) for claim in claims)) == []
        assert {sovereign.status(claim)["management"] for claim in claims} == {level}
    assert not sovereign.drift and not hetzner.refusals
