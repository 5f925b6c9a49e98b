import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, cache_dir, installed_source, version
from support import REPO


def test_the_nearest_bootstrap_file_marks_the_workspace(tmp_path):
    deep = tmp_path / "fleet" / "clusters" / "a.example.org"
    deep.mkdir(parents=True)
    (tmp_path / "bootstrap.toml").touch()
    (tmp_path / "fleet" / "bootstrap.toml").touch()

    assert Workspace.find(deep).root == tmp_path / "fleet"


def test_without_one_the_current_folder_is_the_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert Workspace.find().dist == tmp_path / "dist"


def test_only_the_sources_that_a_workspace_lacks_come_from_bp(tmp_path):
    (tmp_path / "platform/crossplane/offerings").mkdir(parents=True)
    source = Workspace(tmp_path).source

    assert source("platform/crossplane/offerings") == tmp_path / "platform/crossplane/offerings"
    assert source("platform/crossplane/kinds") == REPO / "platform/crossplane/kinds"
    assert installed_source("clusters/_bundle") == REPO / "clusters/_bundle"


def test_paths_are_shown_as_the_caller_can_open_them(tmp_path, monkeypatch):
    root = tmp_path / "fleet"
    (root / "clusters").mkdir(parents=True)
    monkeypatch.chdir(root / "clusters")
    display = Workspace(root).display

    assert display(root / "clusters/a/claims.yaml") == "a/claims.yaml"
    assert display(Path("a/claims.yaml")) == "a/claims.yaml"
    assert display(root / "bootstrap.toml") == "../bootstrap.toml"
    assert display(tmp_path / "elsewhere.yaml") == str(tmp_path / "elsewhere.yaml")


@pytest.mark.parametrize("relative", ["..", "a/../../b", "/absolute", "link/file", "dangling"])
def test_a_path_that_leaves_the_workspace_is_refused(tmp_path, relative):
    root = tmp_path / "fleet"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    (root / "dangling").symlink_to(tmp_path / "not-there-yet")

    with pytest.raises(InputError, match="outside the workspace"):
        Workspace(root).inside(relative)


def test_a_name_that_no_file_can_have_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a usable path"):
        Workspace(tmp_path).inside("a\0b")


@given(parts=st.lists(st.sampled_from(["..", ".", "a", "é b"]), max_size=6))
def test_a_path_is_accepted_exactly_when_it_ends_inside(tmp_path_factory, parts):
    workspace = Workspace(tmp_path_factory.getbasetemp())
    depths = [0]
    for part in parts:
        depths.append(depths[-1] + {"..": -1, ".": 0}.get(part, 1))

    if min(depths) < 0:
        with pytest.raises(InputError):
            workspace.inside("/".join(parts))
    else:
        assert workspace.inside("/".join(parts)) == workspace.root.joinpath(*parts)


def test_the_cache_follows_the_environment(tmp_path, monkeypatch):
    monkeypatch.delenv("BP_CACHE_DIR", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative, so ignored")
    assert cache_dir() == tmp_path / ".cache/bp-crossplane"

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    assert cache_dir() == tmp_path / "xdg/bp-crossplane"

    monkeypatch.setenv("BP_CACHE_DIR", str(tmp_path / "own"))
    assert cache_dir() == tmp_path / "own"


def test_the_version_is_the_projects():
    assert version() == tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["version"]


def test_what_editors_and_windows_leave_is_no_source(tmp_path):
    litter = "#a.tpl# a.yaml.bak a.yaml.orig a.yaml:Zone.Identifier Thumbs.db Desktop.ini a.tpl~"
    (tmp_path / "templates").mkdir()
    for name in ("a.yaml", "backup.yaml", *litter.split()):
        (tmp_path / "templates" / name).touch()

    assert list(Workspace(tmp_path).files("templates")) == ["a.yaml", "backup.yaml"]
