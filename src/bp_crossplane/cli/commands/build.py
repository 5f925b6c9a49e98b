"""The task that builds the chart."""

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import CRDS_HELP, crds_folders
from bp_crossplane.cli.output import note, progress, result
from bp_crossplane.cli.reports import build_notes
from bp_crossplane.workspace import Workspace


@command(help={"crds": CRDS_HELP}, placeholders={"crds": "DIR"})
def build(ctx: Context, crds: str | None = None) -> None:
    """Template, validate and package the chart into dist/."""
    from bp_crossplane.release import build as builder

    workspace = Workspace.find()
    with progress() as show:
        built = builder.build(workspace, crds_folders(crds), progress=show)
    for line in build_notes(built.report):
        note(line)
    result(workspace.display(built.archive))
