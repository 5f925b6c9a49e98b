"""`bp plan` as a user and the pull-request workflow run it."""

import json
import re
import shlex

import pytest

from bp_crossplane.cli import output
from bp_crossplane.cli.plan_report import format_plan
from bp_crossplane.plan import Change, Plan, SovereignPlan
from support import REPO
from support.blueprint.shipped import hetzner_claim as claim
from support.blueprint.shipped import objects_in
from support.harness.cli import BP, bp, run
from support.harness.manual import blocks
from support.plan.repository import WEST, example, text_of

EAST = "east.example.net"


def test_the_manual_shows_a_real_plan(repo):
    command, shown = (
        blocks("docs/guides/reviewing.md", "console")[0].removeprefix("$ bp ").split("\n", 1)
    )
    claims = example("sovereign")
    repo.claims(*claims)
    repo.commit()
    by_name = {each["metadata"]["name"]: each["spec"]["parameters"] for each in claims}
    by_name["worker-1"]["serverType"] = "cx43"
    by_name["worker-1-data"]["size"] = 200
    by_name["ingress"]["services"].append(
        {"protocol": "tcp", "listenPort": 6443, "destinationPort": 6443}
    )
    repo.claims(*claims)
    result = bp(*shlex.split(command), cwd=repo.root)
    assert (result.returncode, result.stderr) == (3, "")
    assert re.sub(r"\(\w{7}\)", "(5d1c0a7)", result.stdout, count=1) == shown


def test_json_has_every_change_with_its_hazards(repo):
    repo.claims(claim("Server", adopts="42", management="Manage"))
    repo.commit()
    repo.claims(claim("Server", adopts="42", management="Manage", serverType="cx43"))
    result = bp("plan", "--base", "main", "--format", "json", "--allow-destroy", cwd=repo.root)
    plan = json.loads(result.stdout)
    assert (result.returncode, plan["safe"], plan["counts"]["changed"]) == (0, True, 1)
    assert plan["commit"] == repo.git("rev-parse", "HEAD").strip()
    (sovereign,) = plan["sovereigns"]
    (change,) = sovereign["changes"]
    (hazard,) = change.pop("hazards")
    assert change == {
        "action": "changed",
        "kind": "Server",
        "name": "server",
        "claim": "HetznerServer default/a",
        "id": "42",
        "fields": [{"field": "serverType", "old": "cx33", "new": "cx43", "sensitive": False}],
        "notes": [],
        "source": f"clusters/{WEST}/infrastructure/claims.yaml:1",
    }
    assert (hazard["type"], hazard["accepted"], len(hazard["safeWay"])) == ("outage", True, 1)


def test_a_sovereign_that_fails_to_render_hides_no_other(repo):
    repo.add(EAST).claims(claim("Server"))
    repo.commit()
    repo.claims()
    repo.lists(repo.infrastructure(EAST), "missing.yaml")
    result = bp("plan", "--base", "HEAD", cwd=repo.root)
    assert result.returncode == 1
    assert f"{EAST} fails to render" in result.stdout
    assert f"clusters/{EAST}/infrastructure/kustomization.yaml:4: error: missing" in result.stdout
    assert result.stdout.count("cannot see drift") == 1
    assert result.stdout.splitlines()[-1] == (
        "Plan: 1 destroyed in 1 sovereign. 1 sovereign failed to render. Unsafe."
    )


@pytest.mark.parametrize(
    ("objects", "rule"),
    [
        ([claim("Volume", size="big")], "schema"),
        ([claim("Volume") | {"kind": "HetznerVolumes"}], "unknown-kind"),
        ([claim("Volume") | {"apiVersion": "compose.openova.io/v9"}], "unknown-kind"),
        ([claim("Volume") | {"spec": None}], "required"),
        (example("local-host"), "family"),
    ],
)
def test_a_claim_that_is_wrong_in_itself_is_a_failure_and_destroys_nothing(repo, objects, rule):
    plan = repo.goes([claim("Volume")], objects)
    (sovereign,) = plan.sovereigns
    assert (plan.exit_code, sovereign.changes) == (1, [])
    assert {finding.rule for finding in sovereign.findings} == {rule}


def test_a_fault_in_the_base_is_laid_at_its_door(repo):
    plan = repo.goes([claim("Volume", size="big")], [claim("Volume")])
    assert plan.failed[0].findings[0].file.startswith("HEAD:clusters/")
    assert "The base is at fault" in text_of(plan)


def test_a_wrong_call_gets_one_line(repo):
    result = bp("plan", "--base", "nope", cwd=repo.root)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error: Git knows no revision 'nope'")


def plan_of(*changes):
    return Plan("main", "0" * 40, [], [], [SovereignPlan(WEST, list(changes))])


def test_colour_is_for_a_terminal_and_users_text_stays_text(monkeypatch):
    plan = plan_of(Change("created", "ConfigMap", "<b>|x\x1b[2J\nPlan: no changes."))
    assert "\x1b" not in text_of(plan) and text_of(plan).count("\nPlan:") == 1
    assert r"\<b\>\|x \[2J Plan" in format_plan(plan, "markdown")
    monkeypatch.setattr(output, "use_colour", lambda: True)
    assert "\x1b[32m+ created\x1b[0m" in text_of(plan)


def test_markdown_fits_a_job_summary():
    plan = plan_of(*(Change("created", "ConfigMap", f"{n}" * 200) for n in range(2000)))
    markdown = format_plan(plan, "markdown")
    assert len(markdown.encode()) < 2**20
    assert markdown.endswith("**Plan: 2,000 created in 1 sovereign. Safe.**")


@pytest.mark.parametrize(("label", "code"), [("", 3), ("yes", 0)])
def test_the_workflow_writes_the_summary_and_keeps_the_exit_code(repo, tmp_path, label, code):
    (workflow,) = objects_in(REPO / ".github/workflows/plan.yaml")
    step = workflow["jobs"]["plan"]["steps"][-1]
    repo.goes([claim("Server")], [])
    repo.commit()
    summary = tmp_path / "summary.md"
    # This is how GitHub runs a step that names its shell.
    assert step["shell"] == "bash"
    script = step["run"].replace("./bp", shlex.join(BP))
    env = {"GITHUB_STEP_SUMMARY": summary, "ALLOW_DESTROY": label}
    result = run("bash", "-eo", "pipefail", "-c", script, cwd=repo.root, env=env)
    assert result.returncode == code
    assert "  - **destroyed** Server server\n" in summary.read_text()
