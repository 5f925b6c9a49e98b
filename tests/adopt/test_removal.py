"""OpenTofu's half, judged by OpenTofu. `terraform_data` stands in for the hcloud resources."""

import json
import shlex

import pytest

from bp_crossplane.errors import InputError
from support.adopt.states import HCLOUD, SOUTH, USUAL, hcloud, instances_of, stored
from support.adopt.tofu import Tofu

KEYS = r"""["a.b", "it's \"x\" $${x} %%{y} \\", "ключ", "two\nlines", "stays"]"""
STAYING = """
resource "terraform_data" "stays" { input = sensitive("SECRET") }
resource "terraform_data" "some" { for_each = toset(%s) }
module "pool" {
  source   = "./pool"
  for_each = toset(["x.y", "z"])
}
"""
ADOPTED = 'resource "terraform_data" "all" { count = 2 }\n'


def as_servers(state):
    """Make each instance a server; one with `stays` in its address is another sovereign's."""
    number = 0
    for resource in state["resources"]:
        resource |= {"type": "hcloud_server", "provider": f'provider["{HCLOUD}"]'}
        for instance in resource["instances"]:
            number += 1
            stays = "stays" in (resource["name"], instance.get("index_key"))
            labels = {"catalyst.openova.io/sovereign": SOUTH} if stays else {}
            own = {"id": str(number), "name": f"s{number}", "labels": labels}
            instance["attributes"] = USUAL["server"] | own
    return state


def test_opentofu_forgets_exactly_what_was_adopted_and_destroys_nothing(site, tmp_path):
    tofu = Tofu(tmp_path / "tofu")
    (tofu.folder / "pool").mkdir()
    main, pool = tofu.folder / "main.tf", tofu.folder / "pool/main.tf"
    main.write_text(STAYING % KEYS + ADOPTED)
    pool.write_text(ADOPTED)
    tofu("init")
    tofu("apply", "-auto-approve")
    (tofu.folder / "before.tfstate").write_text(tofu("state", "pull"))
    pulled, shown = json.loads(tofu("state", "pull")), json.loads(tofu("show", "-json"))
    addresses = sorted(tofu("state", "list").splitlines())
    for form in (pulled, shown):
        instances = instances_of(form)
        assert sorted(each.address for each in instances) == addresses
        assert not any("SECRET" in repr(each.shown.values.get("input")) for each in instances)

    removed = tofu.folder / "removed.tf"
    site.adopt(as_servers(pulled), removed=removed)
    removal = site.last.removal
    assert removal.blocks == ["hcloud_server.all", "module.pool.hcloud_server.all"]
    assert len(removal.commands) == 4
    assert all(f"# {command}\n" in removed.read_text() for command in removal.commands)
    removed.write_text(removed.read_text().replace("hcloud_server", "terraform_data"))
    tofu("fmt", "-check", removed.name)
    for command in removal.commands:
        tofu(*shlex.split(command.replace("hcloud_server", "terraform_data"))[1:])
    main.write_text(STAYING % '["stays"]')
    pool.write_text("")

    tofu("plan", "-out=plan")
    plan = tofu("show", "-json", "plan")
    actions = [change["change"]["actions"] for change in json.loads(plan)["resource_changes"]]
    assert sorted(actions) == [["forget"]] * 6 + [["no-op"]] * 2
    for content in (plan, (tofu.folder / "plan").read_bytes()):
        assert "is a plan" in site.bp(state=content).stderr
    tofu("apply", "plan")
    assert tofu("state", "list").split() == ['terraform_data.some["stays"]', "terraform_data.stays"]

    # The way back.
    removed.unlink()
    main.write_text(STAYING % KEYS + ADOPTED)
    pool.write_text(ADOPTED)
    tofu("state", "push", "-force", "before.tfstate")
    assert "No changes." in tofu("plan", "-no-color")


def test_a_block_is_not_named_while_one_module_instance_keeps_it(site):
    server = hcloud("server.web", 7).but(module='module.pool["a"]')
    site.adopt(stored(server, hcloud("server.web", 8).but(module='module.pool["b"]', tainted=True)))
    assert site.last.removal.blocks == []
    assert site.last.removal.commands == ["""tofu state rm 'module.pool["a"].hcloud_server.web'"""]


def test_the_removed_file_only_grows(site):
    removed = site.root / "removed.tf"
    mine = "# removed { from = hcloud_server.a }\nmoved { from = hcloud_server.b }"
    removed.write_text(mine)
    site.adopt(stored(hcloud("server.a", 1)), removed=removed)
    first = removed.read_text()
    site.adopt(stored(hcloud("server.b", 2)), removed=removed)
    assert first.startswith(mine + "\n") and removed.read_text().startswith(first)
    assert removed.read_text().count("destroy = false") == 2


def test_an_earlier_block_that_would_now_forget_too_much_is_an_error(site):
    removed, first = site.root / "removed.tf", hcloud("server.a", 1).but(key=0)
    site.adopt(stored(first), removed=removed)
    with pytest.raises(InputError, match=r"forget all of hcloud_server\.a, .*delete that"):
        site.plan(stored(first, hcloud("server.a", 2).but(key=1, tainted=True)), removed=removed)


def test_removed_cannot_name_a_file_that_is_something_else(site):
    for path in (site.root / "bootstrap.toml", site.claims_file, site.folder):
        with pytest.raises(InputError, match=r"which is (another|no plain) file"):
            site.plan(stored(hcloud("server.a", 1)), removed=path)
