"""The command as people run it, and its manual."""

import json
import re
import shlex
import shutil

import pytest

from bp_crossplane.adopt import MAX_STATE_BYTES
from support import REPO
from support.adopt.random_projects import RandomEstate
from support.adopt.states import NORTH, SAMPLE, Site, hcloud, sample, stored
from support.harness.cli import bp
from support.harness.manual import blocks
from support.harness.programs import need

GUIDE = (REPO / "docs/guides/adoption.md").read_text()
REFERENCE = "docs/reference/bp/adopt.md"


def test_the_manual_takes_the_sample_from_an_empty_folder_to_ownership(tmp_path):
    need("helm")
    site, secure = Site(tmp_path / "fleet"), tmp_path / "secure"
    site.root.mkdir()
    secure.mkdir()
    shutil.copy(SAMPLE, secure / "before.tfstate")
    (secure / "after.tfstate").write_text(json.dumps(sample() | {"resources": []}))
    commands = re.findall(r"^ *bp (.*)", GUIDE, re.MULTILINE)
    commands = [each for each in commands if "--label" not in each]
    for command in ["init", f"add-cluster {NORTH}", *commands]:
        result = bp(*shlex.split(command.replace("/secure", "../secure")), cwd=site.root)
        assert result.returncode == 0, result.stdout + result.stderr
    levels = [claim["spec"]["management"] for claim in site.claims]
    assert sorted(levels) == ["Manage"] * 6 + ["Own"]
    assert (secure / "removed.tf").read_text().count("destroy = false") == 11


def test_the_repository_and_the_manual_show_what_the_sample_gives(site):
    site.adopt(sample())
    written = site.claims_file.read_text()
    assert written == Site(REPO).claims_file.read_text()
    assert blocks(REFERENCE, "yaml")[0] in written
    assert f"{MAX_STATE_BYTES // 2**20} MiB" in (REPO / REFERENCE).read_text()


def test_an_untidy_estate_validates_with_no_hand_edit(site):
    need("helm")
    site.adopt(stored(*max((RandomEstate(seed).items for seed in range(20)), key=len)))
    result = bp("validate", "--cluster", NORTH, cwd=site.root)
    assert result.returncode == 0, result.stdout
    assert f" {len(site.claims)} claims" in result.stdout + result.stderr


def test_a_dry_run_of_a_state_from_powershell_reports_everything_and_writes_nothing(site):
    state = stored(
        hcloud("server.web", 7).but(key=0),
        hcloud("server.web", 8).but(key=1, tainted=True),
        hcloud("network.main", 1),
        hcloud("volume.odd", 2, size=None),
    )
    before = site.snapshot()
    result = site.bp("--dry-run", "--removed", "r.tf", state=json.dumps(state).encode("utf-16"))
    assert site.snapshot() == before
    assert result.returncode == 1
    assert result.stderr == "error: 1 resource cannot be adopted safely; see the reasons above\n"
    assert result.stdout == REPORT


REPORT = """\
Adopted, at Observe:
  hcloud_network.main: HetznerNetwork main-1
  hcloud_server.web[0]: HetznerServer web-7

Left with OpenTofu:
  hcloud_server.web[1]: tainted, so OpenTofu will replace it; `tofu untaint` it if it is sound

Refused, and not written:
  hcloud_volume.odd: the state has no size for it; run `tofu apply -refresh-only`

Once the claims are Ready, delete these resource blocks and apply the removed blocks in r.tf:
  hcloud_network.main

These share a block with an instance that stays. Once the claims are Ready, run each
command, and take that instance out of its count or for_each:
  tofu state rm 'hcloud_server.web[0]'

4 resources: 2 adopted (2 new claims), 0 already claimed, 1 left, 1 refused.
Rendered 2 claims at Observe, Manage and Own.
Would write clusters/north.example.net/infrastructure/adoption-claims.yaml
Would write clusters/north.example.net/infrastructure/kustomization.yaml
Would write r.tf
"""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ("--cluster", "nort.example.net"),
            f"no sovereign 'nort.example.net'; did you mean {NORTH}",
        ),
        (("--cluster", f"../clusters/{NORTH}"), "no sovereign"),
        (("--state", "missing.tfstate"), "missing.tfstate cannot be read"),
        (("--level", "Own"), "add --take-over"),
        (("--take-over", "--level", "own"), "--level cannot be 'own'"),
        (("--take-over", "--removed", "r.tf"), "belong to the first step"),
        (("--label", "a=b"), "takes only one of them"),
        (("--provider-config", "eu"), "takes ALIAS=NAME"),
        (("--removed", ""), "no plain file"),
    ],
)
def test_a_wrong_call_says_what_to_do(site, arguments, message):
    before = site.snapshot()
    result = site.bp(*arguments, state=sample())
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert site.snapshot() == before
