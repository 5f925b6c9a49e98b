"""The task that writes the API reference."""

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, write_files


@command()
def reference(ctx: Context) -> None:
    """Write docs/reference/ from the XRDs."""
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.blueprint.reference import is_written_by_bp, reference_pages

    workspace = Workspace.find()
    pages = reference_pages(load_blueprint(workspace))
    folder = workspace.inside("docs/reference")
    ours = set(filter(is_written_by_bp, folder.glob("*.md")))
    wanted = {folder / name: text for name, text in pages.items()}
    for path in sorted(wanted.keys() - ours):
        if path.exists():
            raise InputError(f"{workspace.display(path)} was not written by bp; move it away")
    for path in write_files(wanted):
        result(workspace.display(path))
    for path in ours - wanted.keys():
        path.unlink()
