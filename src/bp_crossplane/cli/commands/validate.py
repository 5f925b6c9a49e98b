"""The task that checks without writing."""

from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import CRDS_HELP, choice, crds_folders
from bp_crossplane.cli.output import progress
from bp_crossplane.cli.reports import FORMATS, print_report
from bp_crossplane.workspace import Workspace


@command(
    iterable=["file", "cluster"],
    help={
        "file": "Check only the claims in this file. May be repeated.",
        "cluster": "Check only this sovereign. May be repeated.",
        "format": f"One of {', '.join(FORMATS)}.",
        "strict": "Fail on objects that no schema could check.",
        "crds": CRDS_HELP,
    },
    placeholders={"cluster": "FQDN", "crds": "DIR"},
)
def validate(
    ctx: Context,
    file: list[str],
    cluster: list[str],
    format: str = "text",
    strict: bool = False,
    crds: str | None = None,
) -> None:
    """Check the blueprint and the fleet, or only the given claim files or sovereigns."""
    from bp_crossplane.blueprint import Chart, Report, load_blueprint
    from bp_crossplane.fleet import Fleet, check_claim_files, check_fleet
    from bp_crossplane.manifests import FindingsError

    format = choice("--format", format, FORMATS)
    workspace = Workspace.find()
    fleet, report = Fleet(workspace), Report()
    checks_fleet = bool(cluster or not file)
    try:
        version = fleet.chart_version if checks_fleet else None
        blueprint = load_blueprint(workspace, crds_folders(crds), version)
    except FindingsError as error:
        report.findings = sorted(error.findings)
    else:
        if file:
            check_claim_files(workspace, blueprint, map(Path, file), report, strict=strict)
        if checks_fleet:
            with Chart.of(blueprint) as chart, progress() as show:
                check_fleet(
                    fleet, blueprint, chart, report, only=cluster, strict=strict, progress=show
                )
        report.finish(blueprint)
    print_report(report, format)
    if report.errors:
        raise Exit(code=1)
