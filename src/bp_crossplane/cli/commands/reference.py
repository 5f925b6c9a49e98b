"""The task that writes the API reference."""

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import result
from bp_crossplane.workspace import Workspace, write_files


@command(clone_only=True)
def reference(ctx: Context) -> None:
    """Write docs/reference/ from the XRDs."""
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.blueprint.reference import reference_pages

    workspace = Workspace.find()
    pages = reference_pages(load_blueprint(workspace))
    folder = workspace.root / "docs/reference"
    for path in write_files({folder / name: text for name, text in pages.items()}):
        result(workspace.display(path))
