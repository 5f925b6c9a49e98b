"""What can be tried of the CI workflow without GitHub and Docker."""

import os
import re
import subprocess

from bp_crossplane.fleet import Fleet
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import objects_in
from support.harness.cli import environment

[WORKFLOW] = objects_in(REPO / ".github/workflows/ci.yaml")
JOBS = WORKFLOW["jobs"]
SCRIPTS = {
    name: "\n".join(step.get("run", "") for step in job["steps"]) for name, job in JOBS.items()
}


def test_a_pin_that_cannot_be_pulled_hides_no_tests_result():
    assert [name for name, script in SCRIPTS.items() if "bp crds" in script] == ["crds"]
    assert all("needs" not in job or job["if"] == "${{ !cancelled() }}" for job in JOBS.values())


def test_the_kind_job_writes_a_valid_fleet_and_names_only_what_that_has(tmp_path):
    home = "${{ github.workspace }}/.."
    settings = {key: text.replace(home, str(tmp_path)) for key, text in JOBS["kind"]["env"].items()}
    settings |= {"GITHUB_WORKSPACE": str(REPO), "PATH": f"{REPO}:{os.environ['PATH']}"}
    [script] = [step["run"] for step in JOBS["kind"]["steps"] if step.get("id") == "fleet"]
    result = subprocess.run(
        ["bash", "-ec", script], env=environment(settings), capture_output=True, check=False
    )
    assert b"0 errors, 0 warnings" in result.stdout, result.stdout + result.stderr

    sovereign = Fleet(Workspace(tmp_path / "fleet")).load("kind.example.net")
    [sync] = [it.data["spec"]["sync"] for it in sovereign.objects if "sync" in it.data["spec"]]
    assert sync["url"] == f"oci://{settings['REGISTRY']}/fleet"
    chart = sovereign.rendered("OCIRepository", "bp-crossplane").data["spec"]
    for secret in (chart["certSecretRef"], chart["verify"]["secretRef"]):
        assert f"kubectl create secret generic {secret['name']} " in SCRIPTS["kind"]

    rendered = [each for step in sovereign.steps.values() for each in step]
    objects = [each.data for each in sovereign.objects + sovereign.infrastructure + rendered]
    made = {f"{each['kind'].lower()}/{each['metadata']['name']}" for each in objects}
    pattern = r"\b(?:resourceset\w*|helmrelease|localhost\w+)/[\w-]+"
    named = set(re.findall(pattern, SCRIPTS["kind"]))
    assert named - made == {"localhostenvironment/intruder"}
    for path in re.findall(r"\$SOVEREIGN/([\w./-]+)", SCRIPTS["kind"]):
        assert (tmp_path / "fleet" / sovereign.folder / path).exists()
