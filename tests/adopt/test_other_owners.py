"""What a controller in the cluster manages gets no claim, and a claim is a safe model to copy."""

import pytest

from bp_crossplane.cli.adopt_report import adoption_lines
from support.adopt.states import hcloud, stored

SERVER = hcloud("server.web", 7)
AUTOSCALED = hcloud("server.burst", 8, labels={"hcloud/node-group": "burst"})
SERVICE_UID = {"hcloud-ccm/service-uid": "00000000-0000-4000-8000-000000000001"}
IN_NETWORK = {"network": [{"network_id": 1, "ip": "10.0.1.2"}]}


def test_each_controller_keeps_its_resources_with_their_parts(site):
    targets = [{"type": "server", "server_id": each} for each in (7, 8)]
    verdicts = site.adopt(
        stored(
            SERVER,
            AUTOSCALED,
            hcloud("load_balancer.ingress", 1, labels=SERVICE_UID | {"a": "b"}, target=targets),
            hcloud("load_balancer_service.ingress", load_balancer_id="1"),
            hcloud("load_balancer.api", 2, target=targets),
            hcloud("volume.labelled", 3, labels={"managed-by": "csi-driver"}, server_id=7),
            hcloud("volume.old", 4, name="pvc-0a1b2c3d-0000-4000-8000-000000000001"),
            hcloud("volume.mine", 5, name="pvc-backup", labels={"managed-by": "me"}),
            hcloud("volume_attachment.mine", volume_id=5, server_id=8),
        )
    )
    assert {str(each): verdicts[str(each)] for each in site.last.controlled} == {
        "hcloud_load_balancer.ingress": "left: managed by Hetzner's cloud controller",
        "hcloud_load_balancer_service.ingress": "left: managed by Hetzner's cloud controller",
        "hcloud_server.burst": "left: managed by the cluster autoscaler",
        "hcloud_volume.labelled": "left: managed by Hetzner's CSI driver",
        "hcloud_volume.old": "left: managed by Hetzner's CSI driver",
        "hcloud_volume_attachment.mine": "left: managed by the cluster autoscaler",
    }
    assert [each["metadata"]["name"] for each in site.claims] == ["web-7", "pvc-backup-5", "api-2"]
    assert site.parameters(2)["targetServerIds"] == ["7"]
    report = "\n".join(adoption_lines(site.last, None, is_state=True))
    assert "Left to the controller that manages it:\n  hcloud_load_balancer.ingress" in report
    assert "api: target-server-8, which is left to the cluster autoscaler" in report


def test_a_claim_for_what_a_controller_has_taken_since_is_kept_with_a_warning(site):
    site.adopt(stored(hcloud("load_balancer.ingress", 1)))
    before = site.snapshot()
    site.adopt(stored(hcloud("load_balancer.ingress", 1, labels=SERVICE_UID)))
    assert site.snapshot() == before
    (warning,) = site.last.warnings
    assert "ingress-1 stands for what Hetzner's cloud controller manages" in warning


def public_net(ipv4, ipv6):
    return {"ipv4Enabled": ipv4, "ipv6Enabled": ipv6}


ADDRESSES = {
    "both": ({"ipv4_address": "192.0.2.1", "ipv6_address": "2001:db8::1"}, None),
    "none": ({"ipv4_address": "", "ipv6_address": None}, public_net(False, False)),
    "none, by an old plugin": (
        {"ipv4_address": "<nil>", "ipv6_address": "<nil>"},
        public_net(False, False),
    ),
    "one taken away by hand": (
        {"ipv4_address": "", "ipv6_address": "2001:db8::1", "public_net": [{"ipv4_enabled": True}]},
        public_net(False, True),
    ),
    "only the block": ({"public_net": [{"ipv6_enabled": False}]}, public_net(True, False)),
}


@pytest.mark.parametrize(("attributes", "expected"), ADDRESSES.values(), ids=ADDRESSES)
def test_a_server_says_which_public_addresses_it_lacks(site, attributes, expected):
    site.adopt(stored(hcloud("server.web", 7, **IN_NETWORK, **attributes)))
    assert site.parameters(7).get("publicNet") == expected


def test_the_report_and_the_file_name_what_a_claim_does_not_carry_over(site):
    server = hcloud(
        "server.web",
        7,
        user_data="c2VjcmV0",
        ssh_keys=["1"],
        iso="",
        public_net=[{"ipv4": 5}],
        delete_protection=True,
        firewall_ids=[1],
        ignore_remote_firewall_ids=True,
        labels={"token": "SECRET"},
    ).but(sensitive=[("labels", "token"), ("user_data",)])
    apart = hcloud("server.apart", 8, ipv4_address="", ipv6_address="")
    site.adopt(stored(server, apart, hcloud("volume.data", 2, format="xfs", automount=False)))
    assert {str(each): what for each, what in site.last.omitted.items()} == {
        "hcloud_server.apart": ["that it has no public address, which takes a private network"],
        "hcloud_server.web": [
            "user_data",
            "ssh_keys",
            "some labels (sensitive)",
            "its firewalls, since the list may not be complete",
            "its primary IPs",
            "its protection, which is on for only one of delete and rebuild",
        ],
        "hcloud_volume.data": ["format"],
    }
    assert "# hcloud_volume.data\n# Not carried over: format\n" in site.claims_file.read_text()


def test_an_alias_ip_of_a_control_plane_comes_with_a_warning(site):
    network = [{"network_id": 1, "ip": "10.0.1.2", "alias_ips": ["10.0.1.100"]}]
    site.adopt(stored(hcloud("server.cp", 7, network=network, labels={"role": "control-plane"})))
    (warning,) = site.last.warnings
    assert "take aliasIps out of its claim" in warning
