"""The task that asks running sovereigns."""

import time

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import CONTEXT_HELP, KUBECONFIG_HELP, choice
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.workspace import Workspace

UNHEALTHY = 3
MOST_SECONDS = 86_400


@command(
    iterable=["cluster"],
    help={
        "cluster": "Ask only this sovereign, and show all of its problems. May be repeated.",
        "context": CONTEXT_HELP,
        "kubeconfig": KUBECONFIG_HELP,
        "format": "One of text, json.",
        "timeout": "How long one sovereign may take to answer (default: 30).",
        "watch": "Ask again until interrupted, and print each change.",
        "interval": "How long --watch waits before it asks again (default: 10).",
    },
    placeholders={
        "cluster": "FQDN",
        "kubeconfig": "FILE",
        "timeout": "SECONDS",
        "interval": "SECONDS",
    },
)
def status(
    ctx: Context,
    cluster: list[str],
    context: str | None = None,
    kubeconfig: str | None = None,
    format: str = "text",
    timeout: int = 30,
    watch: bool = False,
    interval: int = 10,
) -> None:
    """Show what is wrong in running sovereigns, and its first cause.

    It only reads. Exits 3 if a sovereign is not healthy, and 2 if one cannot be reached.
    """
    from bp_crossplane.cli import status_report
    from bp_crossplane.cli.output import result
    from bp_crossplane.status import Survey

    format = choice("--format", format, ("text", "json"))
    for flag, seconds in (("--timeout", timeout), ("--interval", interval)):
        if not 1 <= seconds <= MOST_SECONDS:
            raise InputError(f"{flag} cannot be {seconds}; give 1 to {MOST_SECONDS} seconds")
    survey = Survey(
        Workspace.find(), cluster, context=context, kubeconfig=kubeconfig, seconds=timeout
    )
    shown = None
    while True:
        found = survey.take()
        if format == "json":
            report = status_report.as_json(found, one_line=watch)
        else:
            report = status_report.as_text(found, in_full=bool(cluster) or len(found) == 1)
        if report != shown:
            result(status_report.heading() + report if watch and format == "text" else report)
        if not watch:
            break
        shown = report
        time.sleep(interval)
    if any(each.error for each in found):
        raise Exit(code=ToolError.exit_code)
    if any(each.causes for each in found):
        raise Exit(code=UNHEALTHY)
