"""The task that says what a commit will do."""

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import choice
from bp_crossplane.cli.output import progress, result
from bp_crossplane.workspace import Workspace

FORMATS = ("text", "json", "markdown")


@command(
    help={
        "base": "The Git revision to take as what exists, such as origin/main.",
        "allow-destroy": "Accept destruction, outages and what is not simulated, but no refusal.",
        "format": f"One of {', '.join(FORMATS)}.",
    },
    placeholders={"base": "REV"},
)
def plan(ctx: Context, base: str, allow_destroy: bool = False, format: str = "text") -> None:
    """Show what the working tree changes on every sovereign. Exits 3 if that is unsafe."""
    from bp_crossplane.cli.plan_report import format_plan
    from bp_crossplane.plan import make_plan

    format = choice("--format", format, FORMATS)
    with progress() as show:
        made = make_plan(Workspace.find(), base, allow_destroy=allow_destroy, progress=show)
    result(format_plan(made, format))
    if made.exit_code:
        raise Exit(code=made.exit_code)
