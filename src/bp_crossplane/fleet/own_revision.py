"""Where a workflow can fetch this very bp: a Git repository, and a commit in it."""

import dataclasses
import json
import re
from importlib import metadata

from bp_crossplane.fleet.bootstrap import PLACEHOLDER
from bp_crossplane.fleet.origin import ask_git, git_url_from
from bp_crossplane.workspace.installation import clone_root


@dataclasses.dataclass(frozen=True)
class Revision:
    """What is not known is a placeholder."""

    repository: str
    commit: str

    @classmethod
    def of(cls, remote: str, commit: str) -> "Revision":
        # A runner has no SSH key, and cannot reach a folder of this machine.
        url = re.sub(r"^ssh://(?:[^@/]+@)?([^:/]+)(?::\d+)?", r"https://\1", git_url_from(remote))
        is_usable = re.fullmatch(r"https?://[-\w.:/~%+]+", url)
        repository = url if is_usable else f"https://{PLACEHOLDER}.invalid/bp-crossplane.git"
        return cls(repository, commit or PLACEHOLDER)


def own_revision() -> Revision:
    """Ask the clone that bp runs from, or read what hatch_build.py recorded in the wheel."""
    if root := clone_root():
        if not (root / ".git").exists():
            return Revision.of("", "")
        remote = ask_git(root, "remote", "get-url", "origin")
        return Revision.of(remote, ask_git(root, "rev-parse", "--verify", "HEAD"))
    text = metadata.distribution("bp-crossplane").read_text("extra_metadata/revision.json")
    recorded = json.loads(text or "{}")
    return Revision.of(recorded.get("remote", ""), recorded.get("commit", ""))
