"""Everyday edits write to Hetzner what `bp plan` said, and a whole sovereign can be deleted."""

from support.live.claims import (
    BALANCER,
    FIREWALL,
    HTTP,
    HTTPS,
    KEY,
    NETWORK,
    ONE_OF_EACH,
    SERVER,
    SSH,
    VOLUME,
    edited,
)
from support.plan.repository import changes_of

# The requests that each line of a plan stands for.
WRITES = {
    "created Subnet": ["network net add_subnet"],
    "destroyed Subnet": ["network net delete_subnet"],
    "changed Firewall rule": ["firewall wall set_rules"],
    "changed SSHKey labels": ["ssh_key key update"],
    "changed Server serverType": ["server web poweroff", "server web change_type"],
    "changed Server backups": ["server web enable_backup"],
    "changed Volume size": ["volume data resize"],
    "destroyed VolumeAttachment": ["volume data detach"],
    "created VolumeAttachment": ["volume data attach"],
    "changed LoadBalancer algorithm": ["load_balancer lb change_algorithm"],
    "created LoadBalancerService": ["load_balancer lb add_service"],
    "destroyed LoadBalancerService": ["load_balancer lb delete_service"],
    "changed LoadBalancerService destinationPort": ["load_balancer lb update_service"],
    "changed LoadBalancerService healthCheck": [],
    "created LoadBalancerTarget": ["load_balancer lb add_target"],
    "destroyed LoadBalancerTarget": ["load_balancer lb remove_target"],
}
GROWN = (
    edited(NETWORK, subnets=[{"ipRange": "10.0.2.0/24"}]),
    edited(FIREWALL, rules=[SSH, SSH | {"port": "443"}]),
    edited(KEY, labels={"team": "blue"}),
    edited(SERVER, serverType="cx43", backups=True),
    edited(VOLUME, size=30, serverRef=None),
    edited(
        BALANCER,
        algorithm="least_connections",
        services=[HTTP | {"destinationPort": 8081}, HTTPS],
        targetLabelSelectors=["role=web"],
    ),
)
TRIMMED = (
    NETWORK,
    FIREWALL,
    KEY,
    GROWN[3],
    edited(VOLUME, size=30),
    edited(GROWN[5], services=[HTTPS], targetLabelSelectors=None),
)


def planned_writes(plan):
    lines = set()
    for change in changes_of(plan):
        fields = {it.field.partition(".")[0].partition("[")[0] for it in change.fields}
        what = f"{change.action} {change.kind}"
        lines |= {f"{what} {it}" for it in fields} if change.action == "changed" else {what}
    return sorted(write for line in lines for write in WRITES[line])


def test_edits_write_what_the_plan_said_and_deletion_leaves_nothing(
    sovereign, hetzner, fleet_repository
):
    sovereign.settle(*ONE_OF_EACH)

    for before, after in ((ONE_OF_EACH, GROWN), (GROWN, TRIMMED)):
        planned = planned_writes(fleet_repository.goes(before, after))
        assert planned and sorted(sovereign.settle(*after)) == planned

    writes = sovereign.remove(*TRIMMED)
    assert not hetzner.names()
    users_first = ["load_balancer lb delete", "server web delete", "firewall wall delete"]
    assert [write for write in writes if write in users_first] == users_first
    assert writes.index("volume data delete") < writes.index("server web delete")
    assert "firewall wall remove_from_resources" not in writes
