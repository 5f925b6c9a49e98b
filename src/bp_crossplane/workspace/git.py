"""The one way to run Git, so that no setting of the user's changes what an answer means."""

from pathlib import Path

from bp_crossplane import tools

# Reading must not write to the repository, and a partial clone must not fetch.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "0",
    "LC_ALL": "C",
}
_SETTINGS = ("core.fsmonitor=false", "grep.lineNumber=false", "grep.column=false")


def run_git(folder: Path, *arguments: str, stdin: bytes = b"", check: bool = True) -> tools.Result:
    """Run Git in a folder. Paths in its output need `os.fsdecode(result.stdout_bytes)`."""
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    return tools.run(
        "git", *settings, *arguments, cwd=folder, env=_ENVIRONMENT, stdin=stdin, check=check
    )
