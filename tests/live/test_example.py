"""examples/sovereign.yaml, from nothing to Ready to deleted."""

from support import REPO
from support.blueprint.shipped import objects_in
from support.live.control_plane import condition

CLAIMS = objects_in(REPO / "examples/sovereign.yaml")
CREATION = """
    network west-net create; network west-net add_subnet; network west-net add_subnet
    firewall west-fw create; ssh_key west-operator create
    server west-cp1 create; server west-cp1 attach_to_network
    server west-cp1 enable_backup; server west-cp1 change_protection
    server west-w1 create; server west-w1 attach_to_network
    server west-w2 create; server west-w2 attach_to_network
    volume west-w1-data create
    load_balancer west-lb create; load_balancer west-lb attach_to_network
    load_balancer west-lb add_service; load_balancer west-lb add_service
    load_balancer west-lb add_target; load_balancer west-lb add_target
"""


def test_the_example_comes_up_rests_and_leaves_what_its_protected_server_needs(sovereign, hetzner):
    sovereign.secret("cloud-init", **{"worker": "#!/bin/sh\necho ${HOME}", "control-plane": "#!"})

    writes = sovereign.settle(*CLAIMS)

    expected = [it.strip() for line in CREATION.strip().splitlines() for it in line.split(";")]
    assert sorted(writes) == sorted(expected) and not hetzner.refusals
    assert hetzner.named("server", "west-w1")["given_user_data"] == "#!/bin/sh\necho ${HOME}"
    assert hetzner.named("server", "west-w1")["given_keys"] == ["west-operator"]
    assert sovereign.reasons <= {None, "Waiting", "WaitingForReference", "Available"}
    assert not sovereign.drift
    assert all(
        condition(sovereign.composite(it), "Responsive")["status"] == "True" for it in CLAIMS
    )
    assert sovereign.poll() == 28
    assert sovereign.settle() == []

    sovereign.remove(*CLAIMS)

    left = {"server west-cp1", "volume west-w1-data", "firewall west-fw", "network west-net"}
    assert hetzner.names() == left
    survivor = hetzner.named("server", "west-cp1")
    assert survivor["firewalls"] and survivor["private_net"]
