"""The task that shows what claims become."""

from pathlib import Path

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import note, result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace


@command(
    positional=["file"],
    help={
        "file": "A file of claims.",
        "observed": "What the cluster has: composed resources with their status, as this task "
        "prints them, and any claims or Secrets that the claims refer to.",
        "settled": "Show the end state, with placeholder IDs, instead of the next reconcile.",
    },
    placeholders={"observed": "FILE"},
)
def render(ctx: Context, file: str, observed: str | None = None, settled: bool = False) -> None:
    """Print each claim's composite and the resources that it composes."""
    from bp_crossplane.blueprint import Report, admit_objects, load_blueprint, read_files
    from bp_crossplane.manifests import FindingsError
    from bp_crossplane.simulate import Preview

    if observed and settled:
        raise InputError("--settled makes up what --observed gives; use one of the two")
    workspace = Workspace.find()
    blueprint = load_blueprint(workspace)
    report = Report()
    documents = read_files(workspace, [Path(file)], report)
    claims = admit_objects(blueprint, documents, report).claims
    existing = read_files(workspace, [Path(observed)], report) if observed else None
    if report.errors:
        raise FindingsError(sorted(report.errors))
    if not claims:
        raise InputError(f"{file} holds no claim; give a file such as those in examples/")
    preview = Preview(blueprint, claims, existing, settled)
    result(preview.stream())
    for gap in preview.gaps():
        note(gap)
    if preview.ignores_all_resources:
        note(
            f"No resource in {observed} was taken for part of these claims. Each needs the "
            "annotation crossplane.io/composition-resource-name and its claim's labels."
        )
    if not observed and not settled:
        note("This is the first reconcile. Parts that wait for an ID show with --settled.")
