"""The tasks `test` and `lint`, for work on bp itself."""

import sys
from collections.abc import Sequence
from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli import output
from bp_crossplane.cli.frame import Context, command
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import installed_source

_TYPED_SOURCES = ("src", "scripts", "tasks.py", "platform/crossplane/functions")
_IMPORT_LINTER = "from importlinter.cli import lint_imports_command as main; main()"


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
    options = ["-q", *(["-k", k] if k else [])]
    # The live suite shares one cluster, and runs its scenarios side by side itself.
    options += ["--live"] if live else [f"--numprocesses={workers}", "--dist=loadfile"]
    if run_attached(sys.executable, "-P", "-m", "pytest", *options, *selection) != 0:
        raise Exit(code=InputError.exit_code)


@command(help={"fix": "Let ruff mend and format what it can first."}, clone_only=True)
def lint(ctx: Context, fix: bool = False) -> None:
    """Check style, types, the layers and the workflows."""
    from bp_crossplane.tools import require, run_attached

    root = installed_source(".")
    module = (sys.executable, "-P", "-m")
    ruff = (*module, "ruff")
    if fix:
        run_attached(*ruff, "check", "--quiet", "--fix-only", cwd=root)
        run_attached(*ruff, "format", "--quiet", cwd=root)
    typed = [source for source in _TYPED_SOURCES if (root / source).exists()]
    mypy = (*module, "mypy", "--no-error-summary")
    folders = sorted(root.glob("platform/crossplane/families/*/"))
    families = [folder for folder in folders if any(folder.rglob("*.py"))]
    workflows = sorted(path.relative_to(root) for path in root.glob(".github/workflows/*.y*ml"))
    checks: dict[str, Sequence[str | Path]] = {
        "ruff check": [*ruff, "check", "--quiet", "--output-format=concise"],
        "ruff format": [*ruff, "format", "--quiet", "--diff"],
        "mypy": [*mypy, *typed],
        # One at a time, since each may have a `rules` and an `adopt`.
        **{f"mypy of {family.name}": [*mypy, family.relative_to(root)] for family in families},
        "import order": [sys.executable, "-P", "-c", _IMPORT_LINTER, "--no-logo"],
        "family names": [sys.executable, "-P", "scripts/family_names.py"],
        # Its optional helpers would make the verdict depend on what else is installed.
        "actionlint": [require("actionlint"), "-shellcheck=", "-pyflakes=", *workflows],
        "zizmor": [require("zizmor"), "--offline", "--quiet", "--no-progress", *workflows],
    }
    failed = []
    for name, arguments in checks.items():
        output.note(f"== {name}")
        if run_attached(*arguments, cwd=root) != 0:
            failed.append(name)
    if failed:
        raise InputError(f"lint failed: {', '.join(failed)}")
    output.result(f"All {len(checks)} checks passed.")
