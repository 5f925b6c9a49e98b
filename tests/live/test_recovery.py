"""Losing the cluster: `bp adopt --from-cluster` puts the IDs in Git, and a new one adopts them."""

import yaml

from support.blueprint.shipped import hetzner_claim
from support.fleet.folders import NORTH, FleetFolder
from support.harness.cli import bp
from support.live.claims import KEY, edited
from support.live.sovereign import Sovereign

POOL = hetzner_claim("ServerPool", "web", count=1, sshKeyRefs=[{"name": "key"}])


def test_an_empty_cluster_takes_the_estate_back_with_no_write(sovereign, hetzner, plane, tmp_path):
    assert sovereign.settle(edited(KEY, management="Manage"), POOL)
    folder = FleetFolder(tmp_path).add()
    stated = {"providerConfigRef": {"name": sovereign.namespace}}
    in_git = [
        claim
        | {"metadata": claim["metadata"] | {"namespace": sovereign.namespace}}
        | {"spec": claim["spec"] | stated}
        for claim in (edited(KEY, management="Manage"), POOL)
    ]
    folder.write("infrastructure/claims.yaml", in_git)
    kubeconfig = plane.api.kubeconfig
    context = yaml.safe_load(kubeconfig.read_text())["contexts"][0]["name"]

    flags = ("--cluster", NORTH, "--kubeconfig", kubeconfig, "--context", context)
    result = bp("adopt", "--from-cluster", *flags, cwd=folder.root)

    assert result.returncode == 0, result.stderr
    assert "2 claims recorded, 0 already in Git, 0 refused." in result.stdout
    built = [each.data for each in folder.load().infrastructure]
    key, pool = (each for each in built if each["kind"].startswith("Hetzner"))

    def facts(cluster):
        of_key, of_pool = cluster.status(key), cluster.status(pool)
        lists = (of_pool["members"], of_pool["placementGroups"])
        return (of_key["management"], of_pool["management"]), (of_key["sshKeyId"], *lists)

    _, ids = facts(sovereign)
    assert sovereign.settle(key, pool) == []

    # Paused objects do nothing, as those of a lost cluster. The new one starts with no object.
    sovereign.close()
    successor = Sovereign(plane, hetzner)
    try:
        assert successor.settle(key, pool) == []
        successor.until(lambda: facts(successor) == (("Manage", "Own"), ids))
        assert hetzner.take_changes() == []
    finally:
        successor.close()
