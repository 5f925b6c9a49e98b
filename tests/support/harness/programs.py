"""What tests need from outside: programs and real CRDs. Without them a test skips, and says so."""

import os
from pathlib import Path

import pytest

from bp_crossplane import tools


def need(name):
    """The path of a pinned program. Small ones are installed on first use, large ones never."""
    path = tools.find(name)
    if path is None:
        program = tools.PROGRAMS[name]
        advice = f"run `./bp tools --install {name}`" if program.installable else None
        pytest.skip(f"needs {program}: {advice or program.source.advice}")
    return path


@pytest.fixture(scope="session")
def crds_dir():
    """The folder of real CRDs that BP_CRDS names."""
    folder = os.environ.get("BP_CRDS")
    if not folder:
        pytest.skip("needs the real CRDs: run `./bp crds --out DIR` and set BP_CRDS to that folder")
    if not Path(folder).is_dir():
        pytest.fail(f"BP_CRDS names {folder}, which is not a folder")
    return Path(folder)
