"""The task that writes the reference."""

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, clone_root, write_files


@command()
def reference(ctx: Context) -> None:
    """Write docs/reference/ from the XRDs and, in a clone, from bp's own source."""
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.blueprint.reference import is_written_by_bp, reference_pages
    from bp_crossplane.cli.reference_pages import bp_pages

    workspace = Workspace.find()
    blueprint = load_blueprint(workspace)
    pages = reference_pages(blueprint)
    folder = workspace.inside("docs/reference")
    ours = set(filter(is_written_by_bp, folder.glob("*.md")))
    if workspace.root == clone_root():
        pages |= bp_pages(blueprint)
        ours |= set(filter(is_written_by_bp, folder.glob("bp/*.md")))
    wanted = {folder / name: text for name, text in pages.items()}
    for path in sorted(wanted.keys() - ours):
        if path.exists():
            raise InputError(f"{workspace.display(path)} was not written by bp; move it away")
    for path in write_files(wanted):
        result(workspace.display(path))
    for path in ours - wanted.keys():
        path.unlink()
