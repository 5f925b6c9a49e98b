"""The checks of `./bp lint`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from bp_crossplane.cli import output
from bp_crossplane.errors import InputError
from bp_crossplane.tools import require, run_attached
from bp_crossplane.workspace import installed_source

_TYPED_SOURCES = ("src", "scripts", "tasks.py", "hatch_build.py", "platform/crossplane/functions")
_IMPORT_LINTER = "from importlinter.cli import lint_imports_command as main; main()"


def lint(*, fix: bool) -> None:
    """Run every check, and then fail if any of them did."""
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
