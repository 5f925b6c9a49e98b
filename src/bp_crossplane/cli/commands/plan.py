"""The task that says what a commit will do."""

from collections.abc import Sequence
from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import choice
from bp_crossplane.cli.output import progress, result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace

FORMATS = ("text", "json", "markdown")


@command(
    help={
        "base": "The Git revision to take as what exists, such as origin/main.",
        "allow-destroy": "Accept every hazard that --allow can.",
        "format": f"One of {', '.join(FORMATS)}.",
        "allow": "Accept one type of hazard: destroy, outage, plane or unknown. May be repeated.",
        "base-chart": "The packaged chart that the sovereigns run now, to plan an upgrade.",
        "published": "Take that chart from the fleet's registry: the newest in this one's series.",
        "plain-http": "Reach the registry without TLS.",
    },
    placeholders={"base": "REV", "allow": "HAZARD", "base-chart": "FILE"},
    iterable=["allow"],
)
def plan(
    ctx: Context,
    base: str,
    allow_destroy: bool = False,
    format: str = "text",
    allow: Sequence[str] = (),
    base_chart: str | None = None,
    published: bool = False,
    plain_http: bool = False,
) -> None:
    """Show what the working tree changes on every sovereign. Exits 3 if that is unsafe."""
    from bp_crossplane.cli.plan_report import format_plan
    from bp_crossplane.plan import ACCEPTABLE, HazardType, make_plan

    format = choice("--format", format, FORMATS)
    allowed = [HazardType(choice("--allow", each, tuple(map(str, ACCEPTABLE)))) for each in allow]
    if base_chart and published:
        raise InputError("--base-chart and --published each give the old chart; use one of the two")
    workspace, chart = Workspace.find(), None
    if base_chart or published:
        from bp_crossplane.release.history import packaged_chart, published_chart

        chart = (
            packaged_chart(Path(base_chart))
            if base_chart
            else published_chart(workspace, plain_http=plain_http)
        )
    with progress() as show:
        made = make_plan(
            workspace,
            base,
            allow_destroy=allow_destroy,
            allow=allowed,
            base_chart=chart,
            progress=show,
        )
    result(format_plan(made, format))
    if made.exit_code:
        raise Exit(code=made.exit_code)
