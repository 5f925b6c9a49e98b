"""`./bp` sets up its environment, here with real venv and pip and one small local wheel."""

import hashlib
import json
import shutil
import sys
import tomllib
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from support import REPO
from support.harness.cli import press_ctrl_c, run, start

TASK = "import json, os, sys, library; print(json.dumps([os.getcwd(), *sys.argv[1:]]))"


@pytest.fixture
def clone(tmp_path):
    root = tmp_path / "my clöne"
    shutil.copytree(REPO / "scripts", root / "scripts")
    shutil.copy(REPO / "bp", root)
    (root / "src/bp_crossplane").mkdir(parents=True)
    (root / "src/bp_crossplane/__main__.py").write_text(TASK)

    wheel = tmp_path / "library-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("library.py", "")
        info = "library-1.dist-info"
        archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: library\nVersion: 1\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    (root / "requirements.txt").write_text(f"library==1 --hash=sha256:{digest}\n")
    return root


@pytest.fixture
def env(tmp_path):
    return {"BP_PYTHON": sys.executable, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path.as_uri()}


def test_one_environment_serves_every_run_until_the_requirements_change(clone, env, tmp_path):
    (tmp_path / "link").symlink_to(clone.relative_to(tmp_path) / "bp")
    (tmp_path / "json.py").write_text("raise SystemExit('a module of the caller was loaded')")
    expected = json.dumps([str(tmp_path), "two words", "*"]) + "\n"

    both = [start(clone / "bp", "two words", "*", cwd=tmp_path, env=env) for _ in "ab"]
    outputs, notes = zip(*(process.communicate(timeout=300) for process in both), strict=True)
    assert outputs == (expected, expected)
    assert "".join(notes).count("Setting up .venv") == 1

    requirements = clone / "requirements.txt"
    working = requirements.read_text()
    requirements.write_text(f"library==1 --hash=sha256:{'0' * 64}\n")
    refused = run(clone / "bp", cwd=tmp_path, env=env)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "error: cannot set up .venv: pip could not install" in refused.stderr
    assert "DO NOT MATCH THE HASHES" in refused.stderr
    assert list(clone.glob(".venv*")) == [clone / ".venv"]

    requirements.write_text(working)
    later = run("./link", "two words", "*", cwd=tmp_path, env={"BP_PYTHON": "false"})
    assert (later.stdout, later.stderr) == (expected, "")


def test_ctrl_c_leaves_no_environment(clone, env):
    process = start("./bp", cwd=clone, env=env)

    stderr = press_ctrl_c(process, once=(clone / ".venv/bin/python").exists)

    assert (process.returncode, stderr.splitlines()[-1]) == (130, "Interrupted.")
    assert list(clone.glob(".venv*")) == []


def test_without_a_fitting_python_it_says_what_it_needs(clone):
    result = run("./bp", cwd=clone, env={"BP_PYTHON": "false"})

    assert result.returncode == 2
    assert "bp needs Python 3.11 or newer" in result.stderr


def test_the_lock_covers_what_the_project_asks_for():
    project = tomllib.loads((REPO / "pyproject.toml").read_text())
    locked = (REPO / "requirements.txt").read_text().splitlines()

    for line in project["project"]["dependencies"] + project["dependency-groups"]["dev"]:
        wanted = Requirement(line)
        version = metadata.version(wanted.name)
        assert version in wanted.specifier
        assert f"{wanted.name.lower()}=={version} \\" in locked
