"""bp installed outside the checkout, from a wheel and from Git, with no network."""

import shutil
import sys
import sysconfig
import venv

import pytest

from bp_crossplane import tools
from bp_crossplane.workspace import version
from support import REPO
from support.harness.cli import bp, run
from support.harness.programs import need

PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
SHIPPED = ("charts/bp-crossplane/", "platform/crossplane/", "clusters/_bundle/", "requirements.txt")


def succeed(*command, cwd):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout


def source_files():
    listing = tools.run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=REPO).stdout
    return [name for name in listing.split("\0") if (REPO / name).is_file()]


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that uncommitted changes are tested too."""
    git = need("git")
    if not (REPO / ".git").exists():
        pytest.skip("needs a Git clone")
    root = tmp_path_factory.mktemp("repository")
    for name in source_files():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, root / name)
    settings = ("-c", "user.name=bp", "-c", "user.email=bp@example.org", "-c", "commit.gpgsign=no")
    for step in (["init"], ["add", "."], [*settings, "commit", "-m", "Snapshot"]):
        succeed(git, *step, cwd=root)
    return root


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, repository, tmp_path_factory):
    """A new environment with bp installed. It borrows its libraries from this one."""
    folder = tmp_path_factory.mktemp("installed")
    root = folder / "my énv"
    venv.create(root, symlinks=True)
    site_packages = next(root.glob("lib/python*/site-packages"))
    (site_packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    origin = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        succeed(*PIP, "wheel", *OFFLINE, repository, cwd=folder)
        (origin,) = folder.glob("*.whl")
    succeed(root / "bin/python", *PIP[1:], "install", *OFFLINE, "--no-compile", origin, cwd=folder)
    return root


@pytest.fixture(scope="module")
def built_in_the_clone(tmp_path_factory):
    need("helm")
    folder = tmp_path_factory.mktemp("empty")
    result = bp("build", cwd=folder)
    assert result.returncode == 0, result.stderr
    return files_in(folder / "dist")


def test_build_in_an_empty_folder_gives_the_clones_bytes(built_in_the_clone, environment, tmp_path):
    succeed(environment / "bin/bp", "build", cwd=tmp_path)

    assert any(name.endswith(".tgz") for name in built_in_the_clone)
    assert files_in(tmp_path / "dist") == built_in_the_clone


def test_the_package_holds_the_blueprints_sources_and_nothing_else_of_the_fleet(environment):
    data = next(environment.glob("lib/python*/site-packages")) / "bp_crossplane/data"

    assert set(files_in(data)) == {name for name in source_files() if name.startswith(SHIPPED)}


def test_an_installed_bp_has_its_version_and_no_task_for_development(environment, tmp_path):
    command = environment / "bin/bp"

    assert succeed(command, "--version", cwd=tmp_path) == f"bp {version()}\n"
    assert "there is no task 'lint'" in run(command, "lint", cwd=tmp_path).stderr
