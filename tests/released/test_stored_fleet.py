"""A fleet repository that version 0.1.0 wrote opens whole, and means the same."""

import json
import shutil

import pytest

from bp_crossplane.manifests import parse_documents
from support.harness.cli import bp
from support.harness.first_release import released_bp, within
from support.harness.programs import need
from support.plan.repository import FleetRepository

NORTH = "north.example.net"
CLAIMS = f"clusters/{NORTH}/infrastructure/adoption-claims.yaml"
KEY = "crossplane.io/composition-resource-name"


def succeed(*words, cwd, release=None):
    """Runs today's bp, or that of the release."""
    result = (released_bp(release) if release else bp)(*words, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def written(release, tmp_path_factory):
    need("helm")
    need("kustomize")
    fleet = FleetRepository(tmp_path_factory.mktemp("fleet"))
    settings = ["--registry", "oci://registry.example.net/fleet", "--signer", "example/fleet"]
    for words in (
        ["init", *settings, "--git-url", "https://git.example.net/fleet.git"],
        ["add-cluster", NORTH],
        ["add-cluster", "native.example.net", "--plane", "native"],
        ["add-cluster", "local.example.net", "--cloud", "local-host"],
        ["adopt", "--cluster", NORTH, "--state", release / "tests/adopt/phase0.tfstate"],
    ):
        succeed(*words, cwd=fleet.root, release=release)
    bundle = "clusters/_bundle/resourceset.yaml"
    assert (fleet.root / bundle).read_bytes() == (release / bundle).read_bytes()
    fleet.commit()
    return fleet.root


@pytest.fixture(params=[(), ("charts", "platform")], ids=["plain", "with copied sources"])
def fleet(request, written, release, tmp_path):
    repository = FleetRepository(shutil.copytree(written, tmp_path / "fleet"))
    for folder in request.param:
        shutil.copytree(release / folder, repository.root / folder)
    repository.commit()
    return repository


def test_it_validates(fleet):
    report = json.loads(succeed("validate", "--format", "json", cwd=fleet.root))

    assert report["valid"]
    assert report["checked"]["sovereign"] == 3


def test_an_edit_is_planned_as_it_was(fleet, release):
    def plan(version):
        flags = ("--base", "HEAD", "--format", "json", "--allow-destroy")
        text = succeed("plan", *flags, cwd=fleet.root, release=version)
        # The advice now names the narrower flag, and says more of a resize.
        text = text.replace("; if Hetzner refuses the type, it stays off", "")
        return json.loads(text.replace("--allow outage", "--allow-destroy"))

    def edit(old, new):
        text = (fleet.root / CLAIMS).read_text()
        assert old in text
        (fleet.root / CLAIMS).write_text(text.replace(old, new))

    edit("management: Observe", "management: Manage")
    fleet.commit()
    edit("serverType: cx32", "serverType: cx42")

    then, now = plan(release), plan(None)

    assert "outage" in json.dumps(then)
    assert within(now, then) == then
    assert bp("plan", "--base", "HEAD", cwd=fleet.root).returncode == 3


def composed(claims, cwd, release=None):
    text = succeed("render", claims, "--settled", cwd=cwd, release=release)
    objects = [document.data for document in parse_documents(text, "render")]
    return {
        (each["kind"], each["metadata"].get("name"), each["metadata"]["annotations"][KEY])
        for each in objects
        if KEY in each["metadata"].get("annotations", {})
    }


def test_its_claims_keep_their_composed_resources(fleet, release):
    then = composed(CLAIMS, fleet.root, release)

    assert len(then) > 10
    assert then <= composed(CLAIMS, fleet.root)


@pytest.mark.parametrize("name", ["busbar", "offering", "pool-allocation", "sovereign"])
def test_the_examples_keep_theirs_too(release, tmp_path, name):
    claims = release / f"examples/{name}.yaml"

    then = composed(claims, tmp_path, release)

    assert then
    assert then <= composed(claims, tmp_path)


def test_adopting_the_same_state_again_changes_no_file(fleet, release):
    state = release / "tests/adopt/phase0.tfstate"

    report = succeed("adopt", "--cluster", NORTH, "--state", state, cwd=fleet.root)

    assert "0 adopted" in report and "0 left, 0 refused" in report
    assert fleet.git("status", "--porcelain") == ""
