"""Modules that cannot be edited. tests/adopt/test_estates.py has OpenTofu judge the outcome."""

import re

import pytest

from bp_crossplane.cli.adopt_report import adoption_lines
from bp_crossplane.errors import InputError
from support.adopt.states import SOUTH, Item, hcloud, shown, stored

CALL = "module.cluster"
SERVER = hcloud("server.node", 7).but(module=f'{CALL}.module.host["a.b"]')
ADDRESS = hcloud("primary_ip.node", 8).but(module=CALL)
PASSWORD = Item("random_password", "token", {}, module=CALL, provider="hashicorp/random")
NODE_BLOCK = f"{CALL}.module.host.hcloud_server.node"


def outcome(site, *items, form=stored, **options):
    """The report, and what the removed file names."""
    removed = site.root / "removed.tf"
    site.adopt(form(*items), removed=removed, **options)
    report = "\n".join(adoption_lines(site.last, removed.name, is_state=True))
    return report, re.findall("from = (.*)", removed.read_text())


@pytest.mark.parametrize("form", [stored, shown])
def test_a_module_in_which_something_stays_behind_is_forgotten_whole(site, form):
    at_root = hcloud("primary_ip.mine", 9)
    items = (SERVER, ADDRESS, PASSWORD, at_root, ADDRESS.but(mode="data"))
    report, named = outcome(site, *items, form=form)
    assert named == [NODE_BLOCK, CALL]
    assert report == WHOLE
    before = site.snapshot()
    outcome(site, *items, form=form)
    assert site.snapshot() == before


WHOLE = """\
Adopted, at Observe:
  module.cluster.module.host["a.b"].hcloud_server.node: HetznerServer node-7

Left with OpenTofu:
  hcloud_primary_ip.mine: hcloud_primary_ip is a kind that no claim models
  module.cluster.data.hcloud_primary_ip.node: a data source, which owns nothing

Left with no owner once its module is forgotten. Keep a copy of the state, which may be
the only place that has the cluster's keys and passwords:
  module.cluster.hcloud_primary_ip.node: hcloud_primary_ip is a kind that no claim models
  module.cluster.random_password.token: of another provider, hashicorp/random

Once the claims are Ready, delete these module calls and apply the removed blocks in removed.tf.
Each module is forgotten whole. If one is yours to edit and stays, use --keep-module:
  module.cluster

5 resources: 1 adopted (1 new claim), 0 already claimed, 4 left, 0 refused.
Rendered 1 claim at Observe, Manage and Own."""


def test_the_blocks_for_a_module_that_is_all_adopted_serve_whether_its_call_stays_or_goes(site):
    report, named = outcome(site, SERVER, PASSWORD.but(module="module.other"))
    assert named == [NODE_BLOCK]
    assert f"delete its call instead. All in these is adopted:\n  {CALL}\n" in report
    assert "no owner" not in report


def test_a_module_that_is_kept_may_call_one_that_is_not(site):
    inner = ADDRESS.but(module=SERVER.module)
    report, named = outcome(site, SERVER, inner, PASSWORD, keep_modules=[CALL])
    assert named == [NODE_BLOCK, f"{CALL}.module.host"]
    assert f"Left with OpenTofu:\n  {CALL}.random_password.token" in report

    with pytest.raises(InputError, match=r"forget all of module.cluster.module.host, .*delete"):
        outcome(site, SERVER, inner, PASSWORD, keep_modules=[f"{CALL}.module.host"])
    with pytest.raises(InputError, match=r"state lacks; did you mean module.cluster\b"):
        outcome(site, SERVER, keep_modules=["module.clustr"])


@pytest.mark.parametrize(
    "blocker",
    [
        hcloud("volume.data", 2, size=None),
        hcloud("volume.data", 2).but(tainted=True),
        hcloud("volume.data", 2).but(deposed=True),
        hcloud("volume.data", 2, labels={"catalyst.openova.io/sovereign": SOUTH}),
    ],
    ids=["refused", "tainted", "deposed", "another sovereign's"],
)
def test_no_module_is_forgotten_with_a_resource_in_it_that_should_have_a_claim(site, blocker):
    items = (SERVER, ADDRESS, blocker.but(module=CALL))
    report, named = outcome(site, *items)
    assert named == [NODE_BLOCK]
    assert "Do not delete these module calls" in report
    assert f"  {CALL}: {CALL}.hcloud_volume.data" in report

    outcome(site, SERVER, ADDRESS)
    with pytest.raises(InputError, match=r"forget all of module\.cluster,"):
        outcome(site, *items)


def test_one_instance_of_a_module_is_forgotten_by_a_command(site):
    ours, theirs = f'{CALL}["north"]', f'{CALL}["south"]'
    other = hcloud("server.node", 9, labels={"catalyst.openova.io/sovereign": SOUTH})
    items = (SERVER.but(module=ours), ADDRESS.but(module=ours), other.but(module=theirs))
    report, named = outcome(site, *items)
    assert named == [] and site.last.removal.commands == []
    assert f"  tofu state rm '{ours}'\n" in report
    assert f"# tofu state rm '{ours}'\n" in (site.root / "removed.tf").read_text()
    assert f"  {ours}, by taking it out of its count or for_each\n" in report
