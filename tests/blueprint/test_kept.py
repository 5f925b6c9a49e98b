"""A blueprint is kept in the cache by the content of its sources, and never outlives a change."""

import os
import sys
from pathlib import Path

import pytest

from bp_crossplane.blueprint import assembly
from bp_crossplane.blueprint.loading import describe_sources, load_blueprint
from bp_crossplane.workspace import Workspace, installed_source

LAYERED = "layer-sources = true\n"
PACKAGES = "platform/crossplane/packages.yaml"


def copy(workspace, source):
    path = workspace.root / source
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(installed_source(source).read_bytes())
    return path


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def test_every_file_that_assembling_opens_is_described(workspace):
    copy(workspace, "platform/crossplane/functions/shared/core.py")
    (workspace.root / "bootstrap.toml").write_text(LAYERED)
    opened, is_on = set(), True
    sys.addaudithook(lambda event, args: event == "open" and is_on and opened.add(str(args[0])))
    try:
        assembly.assemble(workspace)
    finally:
        is_on = False  # A hook cannot be removed.

    places = (workspace.root, installed_source("charts"), installed_source("platform"))
    sources = {it for it in opened if any(map(Path(it).is_relative_to, places))}
    assert len(sources) > 100
    assert sources <= {path for path, *_ in describe_sources(workspace)}


def test_each_kind_of_change_is_seen(workspace, monkeypatch):
    seen = []

    def is_new():
        seen.append(describe_sources(workspace))
        return seen.count(seen[-1]) == 1

    assert is_new() and not is_new()
    (workspace.root / "platform/crossplane/offerings").mkdir(parents=True)
    assert is_new()
    (workspace.root / "bootstrap.toml").write_text(LAYERED)
    assert is_new()
    path = copy(workspace, PACKAGES)
    assert is_new()
    before = path.stat()
    path.write_text(path.read_text().swapcase())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert is_new()
    monkeypatch.chdir(workspace.root)  # Findings then call the file otherwise.
    assert is_new()


def test_a_source_that_is_saved_during_a_load_leaves_nothing_in_the_cache(workspace, monkeypatch):
    monkeypatch.setenv("BP_CACHE_DIR", str(workspace.root / "cache"))
    monkeypatch.delenv("BP_NO_CACHE", raising=False)
    path, loads = copy(workspace, PACKAGES), []
    first = path.read_text()

    def assemble(_):
        if not loads:
            path.write_text("saved meanwhile")
        loads.append(path.read_text())
        return loads[-1]

    monkeypatch.setattr(assembly, "assemble", assemble)

    assert load_blueprint(workspace) == "saved meanwhile"
    path.write_text(first)
    assert [load_blueprint(workspace), load_blueprint(workspace)] == [first, first]
    assert len(loads) == 2
