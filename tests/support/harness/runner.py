"""Runs a workflow's `run` steps as GitHub's runner does. Actions are left out."""

import yaml

from support.harness.cli import run

_BASH = ("bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c")


class Runner:
    def __init__(self, checkout, scratch, variables):
        self.checkout, self.summary = checkout, scratch / "summary.md"
        self._variables = variables | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": checkout,
            "GITHUB_STEP_SUMMARY": self.summary,
            "RUNNER_TEMP": scratch,
        }

    def steps(self, file):
        """The steps of a workflow's one job, each with what it inherits."""
        workflow = yaml.safe_load((self.checkout / file).read_text())
        (job,) = workflow["jobs"].values()
        inherited = workflow["defaults"]["run"] | {"file": file}
        return [
            inherited | step | {"env": workflow["env"] | step.get("env", {})}
            for step in job["steps"]
            if "run" in step
        ]

    def run(self, step, **expressions):
        """A variable that is set by an expression is empty, unless it is given here."""
        assert step["shell"] == "bash" and "${{" not in step["run"]
        own = {
            name: expressions.get(name, "") if "${{" in value else value
            for name, value in step["env"].items()
        }
        own["GITHUB_WORKFLOW_REF"] = f"acme/fleet/{step['file']}@refs/heads/main"
        folder = self.checkout / step.get("working-directory", "")
        return run(*_BASH, step["run"], cwd=folder, env=self._variables | own)
