"""From the modules that people use to no OpenTofu at all, with real OpenTofu as the judge."""

import json
import re

import pytest

from bp_crossplane.adopt.claims import LINEAGE
from support.adopt.estates import SELECTOR, SHAPES, Estate
from support.adopt.states import NORTH
from support.harness.cli import bp

# What has no owner afterwards, and the plan's actions once the report is followed.
EXPECTED = {
    "kube_hetzner": ({"hcloud_primary_ip", "hcloud_rdns", "terraform_data"}, {"forget"}),
    "hcloud_k8s": ({"hcloud_rdns", "terraform_data"}, set()),
    "hcloud_talos": ({"hcloud_primary_ip", "terraform_data"}, set()),
}


def section(report, heading):
    """The types of the resources under a heading."""
    text = report.partition(heading)[2].partition("\n\n")[0]
    return set(re.findall(r"^  \S*?(hcloud_\w+|terraform_data)", text, re.MULTILINE))


def by_name(claims):
    for claim in claims:
        claim["metadata"]["annotations"].pop(LINEAGE, None)
    return {claim["metadata"]["name"]: claim for claim in claims}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_estate_is_adopted_and_its_module_forgotten(shape, site, listing_project, tmp_path):
    project = listing_project
    estate = Estate(shape, project, tmp_path / "tofu")
    unowned, actions = EXPECTED[shape]

    project.largest_page = 1
    labelled = bp(
        "adopt", "--cluster", NORTH, "--label", SELECTOR, cwd=site.root, env=project.environment
    )
    assert labelled.returncode == 0, labelled.stdout + labelled.stderr
    assert section(labelled.stdout, "Left to the controller") >= {
        "hcloud_network_route",
        "hcloud_server",
        "hcloud_snapshot",
        "hcloud_volume",
    }
    from_api = by_name(site.claims)
    site.claims_file.unlink()

    adopted = site.bp("--state", estate.state, "--removed", estate.removed)
    assert (adopted.returncode, adopted.stderr) == (0, ""), adopted.stdout
    assert by_name(site.claims) == from_api
    assert section(adopted.stdout, "Left with no owner") == unowned
    assert "SECRET" not in adopted.stdout + site.claims_file.read_text()
    theirs = {"volume pvc-1", "server burst", "load_balancer north-ingress"}
    theirs |= {"image talos", "image nightly"}
    assert len(site.claims) == len(project.names() - theirs)

    assert estate.forget(adopted.stdout) == actions
    after = json.loads(estate.state.read_text())
    assert after["resources"] == []
    assert len(site.take_over(after, level="Own").raised) == len(site.claims)
    assert project.take_changes() == []
