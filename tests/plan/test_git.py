"""What a plan reads from Git, and that it writes nothing."""

import os

import pytest

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import dump_all
from bp_crossplane.plan import make_plan
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import WEST, FleetRepository, fields_of, outline, text_of

EAST = "east.example.net"


def volume(size):
    return dump_all([claim("Volume", size=size)])


def test_nothing_in_the_repository_is_touched(repo):
    def everything():
        return {
            path: (
                path.stat().st_mtime_ns,
                path.stat().st_ino,
                path.is_file() and path.read_bytes(),
            )
            for path in (repo.root, *repo.root.rglob("*"))
        }

    repo.own_blueprint().claims(claim("Volume"))
    repo.commit()
    repo.claims(claim("Volume", size=30))
    repo.git("add", "--all")
    repo.claims(claim("Volume", size=40))
    repo.replace("platform/crossplane/kinds/hetzner.yaml", "# The", "# All the")
    # `git diff` and `git status` would now write a fresh index.
    os.utime(repo.root / "bootstrap.toml", (0, 0))
    before = everything()
    assert fields_of(repo.plan()) == [("size", 20, 40)]
    assert everything() == before


def test_the_workspace_may_be_a_folder_with_an_odd_name_and_reach_out_of_it(tmp_path):
    repo = FleetRepository(tmp_path / "ops [1]" / "flötte", top=tmp_path).start()
    repo.write(tmp_path / "common" / "volume.yaml", volume(20))
    repo.lists(tmp_path / "common", "volume.yaml")
    repo.lists(repo.infrastructure(), "../../../../../common")
    repo.commit()
    repo.write(tmp_path / "common" / "volume.yaml", volume(30))
    assert fields_of(repo.plan()) == [("size", 20, 30)]


def test_a_change_reaches_each_sovereign_that_reads_the_file(repo):
    untouched = "untouched.example.net"
    repo.add(EAST).add(untouched).claims(claim("Volume"))
    repo.lists(repo.root / "clusters/_shared", f"../{WEST}/infrastructure/claims.yaml")
    repo.lists(repo.infrastructure(EAST), "../../_shared")
    # Were it read, this one would fail.
    repo.lists(repo.infrastructure(untouched), "missing.yaml")
    repo.commit()
    repo.claims(claim("Volume", size=30))
    plan = repo.plan()
    assert [each.name for each in plan.sovereigns] == [EAST, WEST]
    assert fields_of(plan) == [("size", 20, 30)] * 2


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_kustomization_in_utf16_leads_to_a_shared_file_too(repo, encoding):
    repo.write("clusters/_shared/volume.yaml", volume(20))
    listing = "\ufeffresources:\r\n  - ../../_shared/volume.yaml\r\n"
    (repo.infrastructure() / "kustomization.yaml").write_bytes(listing.encode(encoding))
    repo.commit()
    repo.write("clusters/_shared/volume.yaml", "")
    assert outline(repo.plan()) == ["destroyed a volume"]


def test_a_sovereigns_folder_that_is_a_link_is_not_in_fluxs_artifact(repo):
    repo.claims(claim("Volume"))
    folder = repo.infrastructure().parent
    repo.commit()
    folder.rename(folder.with_name("_real"))
    folder.symlink_to("_real")
    assert {each.rule for each in repo.plan().failed[0].findings} == {"artifact"}


def test_a_file_counts_though_git_is_told_not_to_look_or_not_to_export(repo):
    repo.claims(claim("Volume"))
    repo.write(".gitattributes", "claims.yaml export-ignore\n")
    repo.commit()
    repo.git("update-index", "--assume-unchanged", repo.infrastructure() / "claims.yaml")
    repo.claims(claim("Volume", size=30))
    assert fields_of(repo.plan()) == [("size", 20, 30)]


def test_a_base_from_before_the_fleet_makes_everything_new(tmp_path):
    repo = FleetRepository(tmp_path)
    repo.commit()
    repo.start().own_blueprint().claims(claim("Volume"))
    plan = repo.plan()
    assert outline(plan) == ["created Sovereign", "created infrastructure", "created a volume"]
    assert "The base has no fleet" in text_of(plan) and plan.exit_code == 0


def test_a_fleet_that_moves_to_another_folder_is_not_taken_for_a_new_one(repo):
    (repo.root / "fleet").mkdir()
    repo.git("mv", "bootstrap.toml", "clusters", "fleet")
    plan = make_plan(Workspace(repo.root / "fleet"), "HEAD")
    assert plan.exit_code == 3 and "the base has a fleet in ./," in text_of(plan)


@pytest.mark.parametrize("name", ["nope", "", "--all", "HEAD:clusters", "HEAD~9", "^HEAD"])
def test_an_unknown_revision_is_named(repo, name):
    with pytest.raises(InputError, match=r"Git knows no revision .*name a branch"):
        repo.plan(name)


def test_a_shallow_clone_plans_against_what_it_has_and_says_what_it_lacks(repo, tmp_path):
    repo.commit()
    repo.git("clone", "--quiet", "--depth", "1", f"file://{repo.root}", tmp_path / "shallow")
    shallow = Workspace(tmp_path / "shallow")
    assert make_plan(shallow, "HEAD").sovereigns == []
    with pytest.raises(InputError, match="shallow, so run `git fetch --unshallow`"):
        make_plan(shallow, "HEAD~1")


def test_a_folder_without_a_repository_a_commit_or_a_fleet_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(InputError, match="a plan needs a Git repository"):
        make_plan(Workspace(tmp_path), "HEAD")
    repo = FleetRepository(tmp_path)
    with pytest.raises(InputError, match="no commit yet"):
        repo.plan()
    repo.commit()
    with pytest.raises(InputError, match="no fleet here"):
        repo.plan()
