"""The task `tools`."""

from collections.abc import Sequence

from bp_crossplane.cli import output
from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import choice
from bp_crossplane.errors import ToolError


@command(
    help={
        "install": "Install this program, or `all` that bp can install. May be repeated.",
        "path": "Print the path of this program, after installing it if need be.",
    },
    iterable=["install"],
    placeholders={"install": "NAME", "path": "NAME"},
)
def tools(ctx: Context, install: Sequence[str] = (), path: str | None = None) -> None:
    """List the pinned programs, or install them ahead of their first use."""
    from bp_crossplane.tools import PROGRAMS, installed, require

    names = [choice("--install", name, ["all", *PROGRAMS]) for name in install]
    if "all" in names:
        names = [name for name, program in PROGRAMS.items() if program.installable]
    failed = []
    for name in names:
        try:
            require(name)
        except ToolError as error:
            output.note(f"error: {error}")
            failed.append(name)
    if failed:
        raise ToolError(f"not installed: {', '.join(failed)}")

    if path is not None:
        output.result(str(require(choice("--path", path, PROGRAMS))))
        return
    for name in names or PROGRAMS:
        place = installed(name) or "not installed"
        output.result(f"{name:16} {PROGRAMS[name].version:8} {place}")
