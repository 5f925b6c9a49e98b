"""The release workflow, the signer that sovereigns trust, and keyless signing short of Sigstore."""

import re
import shlex

import pytest
import yaml

from bp_crossplane.fleet import PLACEHOLDER, Fleet, read_bootstrap
from bp_crossplane.workspace import Workspace
from support import REPO
from support.release.publishing import CHART, SOVEREIGN, flags_among, flags_of

FILE = ".github/workflows/blueprint-release.yaml"
WORKFLOW = yaml.safe_load((REPO / FILE).read_text())
JOBS, TRIGGERS = WORKFLOW["jobs"], WORKFLOW[True]  # YAML 1.1 reads the key `on` as true
[BRANCH] = TRIGGERS["push"]["branches"]
THIS_WORKFLOW = f"acme/fleet/{FILE}@refs/heads/{BRANCH}"
ACTIONS = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_WORKFLOW_REF": THIS_WORKFLOW,
    "ACTIONS_ID_TOKEN_REQUEST_URL": "http://127.0.0.1:1/",
}


def commands(job):
    return [shlex.split(step["run"]) for step in JOBS[job]["steps"] if "run" in step]


def trusted(workspace, name):
    source = Fleet(Workspace(workspace)).load(name).rendered("OCIRepository", CHART)
    [identity] = source.data["spec"]["verify"]["matchOIDCIdentity"]
    return identity


def test_every_step_is_one_valid_call_of_bp_or_a_pinned_action():
    for job in JOBS:
        for program, task, *flags in commands(job):
            assert program == "./bp"
            assert flags_among(flags) <= flags_of(task)
        for step in JOBS[job]["steps"]:
            assert "if" not in step and "continue-on-error" not in step
            assert "run" in step or re.fullmatch(r".+@(v\d+\.\d+\.\d+|[0-9a-f]{40})", step["uses"])


def test_nothing_is_published_before_the_pins_the_lint_and_the_tests_have_passed():
    assert [words[1] for words in commands("check")] == ["crds", "lint", "tools", "test"]
    assert JOBS["check"]["steps"][-1]["env"] == {"BP_CRDS": "${{ runner.temp }}/crds"}
    assert JOBS["publish"]["needs"] == "check"
    pull, publish = commands("publish")
    assert publish[1:] == ["publish", "--crds", pull[-1], "--demand-kubeconform"]


def test_only_the_job_that_publishes_may_write_and_only_one_at_a_time():
    assert WORKFLOW["permissions"] == {}
    assert {job: JOBS[job]["permissions"] for job in JOBS} == {
        "check": {"contents": "read"},
        "publish": {"contents": "read", "packages": "write", "id-token": "write"},
    }
    assert WORKFLOW["concurrency"] == {"group": "blueprint-release", "cancel-in-progress": False}


def test_it_runs_by_hand_and_for_every_source_of_a_release():
    assert list(TRIGGERS) == ["push", "workflow_dispatch"]
    watched = {path.removesuffix("/**") for path in TRIGGERS["push"]["paths"]}
    assert watched >= {"charts", "platform", "clusters/_bundle", "bootstrap.toml"}
    assert all((REPO / path).exists() for path in watched)


def test_a_sovereign_trusts_exactly_this_workflow_on_main(keyless):
    identity = trusted(keyless.root, SOVEREIGN)
    subject = f"https://github.com/{THIS_WORKFLOW}"
    issuer = "https://token.actions.githubusercontent.com"
    assert BRANCH == "main"
    for pattern, text in ((identity["subject"], subject), (identity["issuer"], issuer)):
        assert re.search(pattern, text)
        near_misses = [f"{text[:at]}#{text[at + 1 :]}" for at in range(len(text))]
        assert not any(re.search(pattern, each) for each in [f"x{text}", f"{text}x", *near_misses])


def test_the_repositorys_own_signer_is_this_workflow_or_still_to_be_filled_in():
    signer = read_bootstrap(Workspace(REPO)).setting("signer")
    ending = f"/{FILE}@refs/heads/{BRANCH}$".replace(".", r"\.")
    assert PLACEHOLDER in signer or (signer.startswith("^https://") and signer.endswith(ending))
    assert trusted(REPO, SOVEREIGN)["subject"] == signer


def test_the_workflow_verifies_against_the_identity_that_sovereigns_trust(keyless):
    result = keyless.bp("publish", "--plain-http", env=ACTIONS)
    assert result.returncode == 0, result.stderr
    calls = [call for call in keyless.calls.read_text().splitlines() if "@sha256:" in call]
    identity = trusted(keyless.root, SOVEREIGN)
    verifications = [call for call in calls if call.startswith("cosign verify")]
    assert len(verifications) == 4
    for call in verifications:
        assert f" --certificate-identity-regexp {identity['subject']} " in call
        assert f" --certificate-oidc-issuer-regexp {identity['issuer']} " in call
    assert not any("--key" in call or "--insecure-ignore-tlog" in call for call in calls)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"GITHUB_ACTIONS": None}, "keyless signing is for GitHub Actions; give --key"),
        ({"ACTIONS_ID_TOKEN_REQUEST_URL": None}, "the permission `id-token: write`"),
        ({"GITHUB_WORKFLOW_REF": f"{THIS_WORKFLOW}-test"}, "but sovereigns trust only"),
        ({"GITHUB_WORKFLOW_REF": THIS_WORKFLOW.replace("acme", "fork")}, "in a fork change"),
    ],
)
def test_a_run_that_sovereigns_would_not_trust_publishes_nothing(keyless, changes, message):
    result = keyless.bp("publish", "--plain-http", env=ACTIONS | changes)
    assert result.returncode == 1 and message in result.stderr
    assert keyless.writes() == []


def test_a_signer_that_does_not_fit_the_way_of_signing_is_named(keyless):
    assert "warning: this signer is not a key" in keyless.publish("--dry-run").stderr

    signer = repr(read_bootstrap(Workspace(keyless.root)).setting("signer")).replace("\\\\", "\\")
    keyless.edit("bootstrap.toml", signer, '"secret:cosign"')
    assert "is a key, not a workflow" in keyless.bp("publish", env=ACTIONS).stderr
    keyless.edit("bootstrap.toml", "secret:cosign", f"^{PLACEHOLDER}$")
    assert "error: signer is a placeholder" in keyless.bp("publish", env=ACTIONS).stderr
    keyless.edit("bootstrap.toml", PLACEHOLDER, "(")
    assert "is not a regular expression" in keyless.bp("publish", env=ACTIONS).stderr
