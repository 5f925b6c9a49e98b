"""The tasks `test` and `lint`, for work on bp itself."""

import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import installed_source


@command(
    help={
        "path": "Run only this folder, file or FILE::TEST. May be repeated.",
        "k": "Run only the tests whose names match this pytest expression.",
        "workers": "How many processes run tests (default: 2; 0 runs them in pytest's own).",
        "live": "Run the live suite instead, which starts real controllers. Needs root.",
    },
    iterable=["path"],
    clone_only=True,
    placeholders={"k": "EXPRESSION"},
)
def test(
    ctx: Context,
    path: Sequence[str] = (),
    k: str | None = None,
    workers: int = 2,
    live: bool = False,
) -> None:
    """Run the tests."""
    from bp_crossplane.tools import run_attached

    root = installed_source(".")
    suite = root / "tests" / "live" if live else root / "tests"
    selection = [Path(given).absolute() for given in path] or [suite]
    options = ["-q", f"--numprocesses={workers}", *(["-k", k] if k else [])]
    options += ["--live", "--dist=loadgroup"] if live else ["--dist=loadfile"]
    if run_attached(sys.executable, "-P", "-m", "pytest", *options, *selection) != 0:
        raise Exit(code=InputError.exit_code)


@command(help={"fix": "Let ruff mend and format what it can first."}, clone_only=True)
def lint(ctx: Context, fix: bool = False) -> None:
    """Check style, types, the layers and the workflows."""
    runpy.run_path(str(installed_source("scripts/lint.py")))["lint"](fix=fix)
