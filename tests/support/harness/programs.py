"""What tests need from outside: programs and real CRDs. Without them a test skips, and says so."""

import os
from pathlib import Path

import pytest

from bp_crossplane import tools
from bp_crossplane.kube import load_crds


def need(name):
    """The path of a pinned program. Small ones are installed on first use, large ones never."""
    path = tools.find(name)
    if path is None:
        program = tools.PROGRAMS[name]
        advice = f"run `./bp tools --install {name}`" if program.installable else None
        pytest.skip(f"needs {program}: {advice or program.source.advice}")
    return path


@pytest.fixture(scope="session")
def crds_dirs():
    """The folders of real CRDs that BP_CRDS lists."""
    folders = [Path(each) for each in os.environ.get("BP_CRDS", "").split(os.pathsep) if each]
    if not folders:
        pytest.skip("needs the real CRDs: run `./bp crds --out DIR` and set BP_CRDS to that folder")
    for folder in folders:
        if not folder.is_dir():
            pytest.fail(f"BP_CRDS names {folder}, which is not a folder")
    return folders


@pytest.fixture(scope="session")
def crds_dir(crds_dirs):
    """The first of them, which has Crossplane's, Flux's and Hetzner's. The clouds' may be apart."""
    return crds_dirs[0]


@pytest.fixture(scope="session")
def real_crds(crds_dirs):
    """`real_crds("aws.upbound.io")` gives the CRDs of the groups that end so, from any folder."""
    crds = load_crds(crds_dirs)

    def of_groups(*endings):
        for ending in endings:
            if not any(crd["spec"]["group"].endswith(ending) for crd in crds):
                pytest.skip(f"needs the real CRDs of {ending}: add their folder to BP_CRDS")
        return [crd for crd in crds if crd["spec"]["group"].endswith(endings or "")]

    return of_groups
