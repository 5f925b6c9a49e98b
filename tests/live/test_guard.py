"""With the guard on, nothing is destroyed by any route until its claim says that it may be."""

import shutil

from bp_crossplane.manifests import dump
from support.blueprint.shipped import hetzner_claim
from support.live.claims import LONE_VOLUME, NETWORK, edited
from support.live.control_plane import condition

ALLOW = {"metadata": {"annotations": {"compose.openova.io/allow-delete": "true"}}}
GUARDED = {"guard": {"enabled": True}}
DEFINITIONS = "apiextensions.crossplane.io/v1"
PROTECTED = hetzner_claim("Volume", "protected", deleteProtection=True)
SUBNETS = [{"ipRange": "10.0.1.0/24"}, {"ipRange": "10.0.2.0/24"}]


def test_each_route_is_refused_and_everyday_removals_are_not(sovereign, hetzner, chart, tmp_path):
    plane, api = sovereign.plane, sovereign.api
    network = edited(NETWORK, subnetIpRange=None, subnets=SUBNETS)
    plane.install(chart, GUARDED)
    sovereign.settle(LONE_VOLUME, PROTECTED, network)
    claim = sovereign.get(LONE_VOLUME)

    # Flux prunes with a plain deletion, and its force deletes and creates, as this kubectl does.
    forced = api.kubectl("replace", "--force", "--filename=-", stdin=dump(claim), check=False)
    assert "would destroy what it has made" in forced.stderr
    routes = [
        claim,
        sovereign.composite(LONE_VOLUME),
        sovereign.composed(LONE_VOLUME)["volume"],
        api.get("v1", "Namespace", sovereign.namespace),
        api.get(DEFINITIONS, "CompositeResourceDefinition", "xhetznervolumes.compose.openova.io"),
        *(
            api.get("apiextensions.k8s.io/v1", "CustomResourceDefinition", name)
            for name in (
                "hetznervolumes.compose.openova.io",
                "volumes.server.hetzner.crossplane.io",
            )
        ),
    ]
    sovereign.until(lambda: not api.delete(routes[3], dryRun="All"))
    assert [it["kind"] for it in routes if "kubectl annotate" not in api.delete(it).message] == []

    assert sovereign.remove(PROTECTED) == []

    # A release that renames a key makes Crossplane itself delete the resource.
    bad = shutil.copytree(chart.with_name("bp-crossplane"), tmp_path / "bad")
    (composition,) = bad.glob("charts/*/apis/hetzner/composition-hetzner-volume*")
    composition.write_text(composition.read_text().replace('(xr, "volume"', '(xr, "disk"'))
    plane.install(bad, GUARDED)
    sovereign.until(lambda: "no longer asks for it" in complaint(sovereign, LONE_VOLUME))
    plane.install(chart, GUARDED)
    sovereign.until(lambda: not complaint(sovereign, LONE_VOLUME))
    assert "volume data" in hetzner.names()
    assert "volume data delete" not in hetzner.take_changes()

    assert sovereign.settle(edited(network, subnets=SUBNETS[:1])) == ["network net delete_subnet"]

    assert api.patch(claim, ALLOW)
    assert sovereign.remove(LONE_VOLUME) == ["volume data delete"]

    # The annotation is enough at once, even if no script can pass it on.
    plane.stop_function()
    assert api.patch(sovereign.get(network), ALLOW)
    sovereign.delete(network)
    sovereign.until(lambda: "network net" not in hetzner.names())


def complaint(sovereign, claim):
    return condition(sovereign.composite(claim), "Synced").get("message", "")
