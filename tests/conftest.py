import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import support
from support.harness.shared_blueprint import share_the_installed_blueprint

# Each worker would otherwise compile every module again, wherever that is switched off.
sys.dont_write_bytecode = False
# The programs that tests start are mostly Go, whose idle threads and garbage collector cost most.
os.environ.setdefault("GOGC", "400")
os.environ.setdefault("GOMAXPROCS", "1")

share_the_installed_blueprint()

# tests/live has fixtures of its own, and imports support.live itself.
SUPPORT = Path(support.__file__).parent
pytest_plugins = [
    f"support.{path.parent.name}.{path.stem}"
    for path in sorted(SUPPORT.glob("*/[a-z]*.py"))
    if path.parent.name != "live" and path.stem != "shared_blueprint"
]
pytest.register_assert_rewrite(*pytest_plugins)  # now, since they import each other

# The same examples on every run, however busy the machine is.
settings.register_profile(
    "bp",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("bp")

# Tests change folders, and so do the commands that they start.
if crds := os.environ.get("BP_CRDS"):
    os.environ["BP_CRDS"] = os.pathsep.join(
        str(Path(each).resolve()) for each in crds.split(os.pathsep) if each
    )


# As in bp itself: the tests make many objects and few cycles.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="run tests/live, with real controllers")


def pytest_ignore_collect(collection_path, config):
    is_live = collection_path == Path(__file__).parent / "live"
    return True if is_live and not config.getoption("--live") else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With BP_MAY_LACK set, a skip is a failure unless it needs one of those, split by commas."""
    report = yield
    if report.skipped and (excused := os.environ.get("BP_MAY_LACK")) is not None:
        reason = report.longrepr[2]
        if not any(f"needs {each}" in reason for each in excused.split(",") if each):
            report.outcome, report.longrepr = "failed", f"may not skip here. {reason}"
    return report
