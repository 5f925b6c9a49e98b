"""Version 0.1.0, taken from Git history, as the judge of what still has to work."""

import functools
import io
import tarfile

import pytest

from bp_crossplane import tools
from support import REPO
from support.harness.cli import bp
from support.harness.fork_server import ForkServer
from support.harness.programs import need

RELEASE = "b540a6bc1a4c5362bb534e01c531d3eafeaca770"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the files of that version."""
    need("git")
    if tools.run(
        "git", "cat-file", "-e", f"{RELEASE}^{{commit}}", cwd=REPO, check=False
    ).returncode:
        pytest.skip(f"needs the commit {RELEASE[:7]}: run `git fetch --unshallow` in a clone")
    root = tmp_path_factory.mktemp("release")
    archive = tools.run("git", "archive", RELEASE, cwd=REPO).stdout_bytes
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(root, filter="data")
    return root


def released_bp(release):
    """As `bp`, for the version in that folder."""
    return functools.partial(bp, forks=_forks_of(release))


def within(now, then):
    """A JSON value without the keys that the older one lacks, since new keys break no reader."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: within(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


@functools.cache
def _forks_of(release):
    return ForkServer(PYTHONPATH=release / "src")
