"""bp installed outside the checkout, from a wheel and from Git, with no network."""

import shutil
import sys
import sysconfig
import venv

import pytest

from bp_crossplane import tools
from bp_crossplane.fleet import RELEASE_WORKFLOW
from bp_crossplane.fleet.workflows import CHECK_WORKFLOW
from bp_crossplane.manifests import dump
from bp_crossplane.workspace import version
from support import REPO
from support.blueprint.shipped import hetzner_claim
from support.harness.cli import bp, run
from support.harness.programs import need
from support.harness.runner import Runner
from support.release.publishing import BOTH_PROOFS, CHART, SOVEREIGN

PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
AUTHOR = ("-c", "user.name=bp", "-c", "user.email=bp@example.org", "-c", "commit.gpgsign=no")
REMOTE = "https://git.example.net/acme/bp-crossplane.git"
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


def new_environment(root):
    """It borrows its libraries from this one."""
    venv.create(root, symlinks=True)
    site_packages = next(root.glob("lib/python*/site-packages"))
    (site_packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return root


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
    for step in (["init"], ["add", "."], [*AUTHOR, "commit", "-m", "Snapshot"]):
        succeed(git, *step, cwd=root)
    succeed(git, "remote", "add", "origin", REMOTE.replace("//", "//ci:t0ken@"), cwd=root)
    return root


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, repository, tmp_path_factory):
    """A new environment with bp installed."""
    folder = tmp_path_factory.mktemp("installed")
    root = new_environment(folder / "my énv")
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


@pytest.mark.parametrize("environment", ["wheel"], indirect=True)
def test_a_fleets_workflows_install_this_bp_and_then_check_plan_and_release(
    environment, repository, keyless, tmp_path
):
    root, git = keyless.root, need("git")
    claims = root / f"clusters/{SOVEREIGN}/infrastructure"

    def commit(claim=None):
        (claims / "key.yaml").write_text(dump(claim) if claim else "")
        succeed(git, "add", ".", cwd=root)
        succeed(git, *AUTHOR, "commit", "-m", "Change", cwd=root)

    succeed(git, "init", cwd=root)
    succeed(environment / "bin/bp", "init", "--workflows", cwd=root)
    keyless.edit(claims / "kustomization.yaml", "resources:", "resources:\n  - key.yaml")
    commit(hetzner_claim("SSHKey", "key"))

    python = new_environment(tmp_path / "python")
    variables = keyless.environment(
        {
            "GIT_CONFIG_COUNT": 1,
            "GIT_CONFIG_KEY_0": f"url.{repository.as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": REMOTE,
            "PIP_NO_INDEX": 1,
            "PIP_NO_CACHE_DIR": 1,
            "ACTIONS_ID_TOKEN_REQUEST_URL": "http://127.0.0.1:1/",
        }
    )
    variables["PATH"] = f"{python}/bin:{variables['PATH']}"
    runner = Runner(root, tmp_path, variables)
    install, validate, plan = runner.steps(CHECK_WORKFLOW)
    same_install, publish = runner.steps(RELEASE_WORKFLOW)
    assert (install["run"], install["env"]) == (same_install["run"], same_install["env"])
    head = succeed(git, "rev-parse", "HEAD", cwd=repository).strip()
    assert install["env"] == {"BP_REPOSITORY": REMOTE, "BP_COMMIT": head}

    installed = runner.run(install)
    assert installed.returncode == 0, installed.stderr
    assert (python / "bin/bp").exists()

    released = runner.run(publish | {"run": f"{publish['run']} --plain-http"})
    assert released.returncode == 0, released.stderr
    assert keyless.proofs(CHART) == BOTH_PROOFS

    commit(hetzner_claim("SSHKey", "key", colour="red"))
    refused = runner.run(validate)
    assert refused.returncode == 1
    assert f"::error file=clusters/{SOVEREIGN}/infrastructure/key.yaml,line=" in refused.stdout

    succeed(git, "reset", "--hard", "HEAD^", cwd=root)
    commit()
    assert runner.run(plan).returncode == 3
    assert "HetznerSSHKey" in runner.summary.read_text()
    assert runner.run(plan, ALLOW_DESTROY="yes").returncode == 0
