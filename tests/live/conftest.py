"""The live suite: real controllers judge the built chart. Run it with `./bp test --live`."""

import os
import shutil

import pytest

from support.harness.cli import bp
from support.harness.programs import need
from support.live import programs
from support.live.control_plane import ControlPlane
from support.live.hetzner_project import HetznerProject
from support.live.sovereign import Sovereign

# Scenarios share their worker's control plane, so each always has the same ones before it.
# A file that is not listed goes to the last group.
GROUPS = (
    ("cluster", "http_families", "broker", "secret_delivery"),
    ("status", "aws_plugin", "http_situations", "updates"),
    ("failures", "upgrade"),
    ("deletion", "plan", "guard"),
    (),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = item.path.stem.removeprefix("test_")
        number = next(n for n, group in enumerate(GROUPS) if name in group or not group)
        item.add_marker(pytest.mark.xdist_group(f"plane-{number}"))


def pytest_configure(config):
    # Workers start after this, and inherit the network.
    if config.getoption("--live") and not programs.is_isolated():
        programs.prepare()
        programs.isolate()


def built_chart(folder, **env):
    result = bp("build", cwd=folder, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    (archive,) = folder.glob("dist/bp-crossplane-*.tgz")
    return archive


@pytest.fixture(scope="session")
def released_chart(release, tmp_path_factory):
    return built_chart(tmp_path_factory.mktemp("chart"), PYTHONPATH=release / "src")


@pytest.fixture(scope="session")
def chart(request, tmp_path_factory):
    """What `bp build` gives. With BP_LIVE_CHART=released, what the first release's gave."""
    need("helm")
    if os.environ.get("BP_LIVE_CHART") == "released":
        return request.getfixturevalue("released_chart")
    return built_chart(tmp_path_factory.mktemp("chart"))


@pytest.fixture(scope="session")
def plane(crds_dir, chart):
    for name in programs.PINNED:
        need(name)
    if not programs.is_isolated():
        pytest.skip("needs the privilege to make a network namespace: run it as root on Linux")
    with ControlPlane() as started:
        try:
            started.start(crds_dir, chart)
            yield started
        finally:
            if logs := os.environ.get("BP_LIVE_LOGS"):
                for log in started.api.folder.glob("*.log"):
                    shutil.copy(log, f"{logs}/{os.getpid()}-{log.name}")


@pytest.fixture
def hetzner():
    with HetznerProject() as project:
        yield project


@pytest.fixture
def sovereign(plane, hetzner):
    sovereign = Sovereign(plane, hetzner)
    yield sovereign
    sovereign.close()
    plane.recover()
