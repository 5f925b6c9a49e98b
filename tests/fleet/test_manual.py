"""The commands and manifests that the fleet's pages show."""

import re
import shlex

import pytest

from bp_crossplane.blueprint.semver import allows
from bp_crossplane.blueprint.values import overlay
from bp_crossplane.fleet import Fleet
from bp_crossplane.manifests import parse_documents
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import objects_in, own_blueprint
from support.fleet.folders import INPUTS, NORTH
from support.harness.cli import bp
from support.harness.manual import blocks, commands, fenced


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The folder and the output that a newcomer has at the end of the page."""
    folder, output = tmp_path_factory.mktemp("newcomer"), ""
    for form, text in fenced("docs/tutorial.md"):
        if form == "yaml":
            (folder / text.partition("\n")[0].removeprefix("# ")).write_text(text)
        for line in re.findall(r"(?m)^bp (.*)", text) if form == "sh" else ():
            result = bp(*shlex.split(line), cwd=folder)
            assert result.returncode == 0, result.stdout + result.stderr
            output += result.stdout
    return folder, output


def test_the_first_steps_give_a_clean_fleet_and_a_ready_claim(followed):
    assert re.search(r"1 claim.*: 0 errors, 0 warnings", followed[1])
    assert re.search(r'type: Ready\n +status: "True"', followed[1])


def test_the_cluster_commands_name_what_those_steps_make(followed):
    folder, output = followed
    sovereign = Fleet(Workspace(folder)).load("try.example.net")
    rendered = parse_documents(output[output.index("apiVersion:") :], "")
    made = {
        (it["metadata"].get("namespace"), f"{it['kind'].lower()}/{it['metadata']['name']}")
        for it in (each.data for each in sovereign.objects + sovereign.infrastructure + rendered)
    }
    applied, *watching = commands("docs/tutorial.md", "kubectl")
    assert [obj["kind"] for obj in objects_in(folder / applied[-1])] == ["FluxInstance"]
    assert watching and {(words[1], words[3]) for words in watching} <= made
    [install] = commands("docs/tutorial.md", "helm")
    assert own_blueprint().packages["fluxOperator"]["version"] in install


def test_each_step_of_a_rollout_takes_the_version_that_the_page_says(followed):
    published = ["0.1.2", "0.1.3-rc.1", "0.1.3", "0.2.0"]
    shown = blocks("docs/guides/rollouts.md", "yaml")
    ranges = [parse_documents(text, "page")[0].data["version"] for text in shown]
    taken = [[each for each in published if allows(wanted, each)] for wanted in ranges]
    assert taken == [["0.1.3-rc.1"], ["0.1.2", "0.1.3"], ["0.1.2"]]
    for words in commands("docs/guides/rollouts.md", "bp"):
        assert bp(*words, cwd=followed[0]).returncode == 0


def test_the_inputs_for_a_mirror_and_an_override_are_valid_and_reach_their_objects(north):
    [provider] = objects_in(north.path(INPUTS))
    for text in blocks("docs/reference/platform/fleet.md", "yaml"):
        shown = {"spec": {"defaultValues": parse_documents(text, "page")[0].data}}
        provider = overlay(provider, shown)
    north.write(INPUTS, [provider])
    assert north.validate("--cluster", NORTH)["findings"] == []
    sovereign, ca = north.load(), {"name": "mirror-ca"}
    assert sovereign.rendered("OCIRepository", "bp-crossplane").data["spec"]["certSecretRef"] == ca
    assert sovereign.rendered("HelmRepository", "crossplane").data["spec"] == {
        "interval": "12h",
        "url": "oci://mirror.example.net/charts",
        "type": "oci",
        "certSecretRef": ca,
    }
