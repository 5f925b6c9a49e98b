"""The tasks that start a fleet and add to it."""

from pathlib import Path

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import choice
from bp_crossplane.cli.output import note, result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace


@command(
    help={
        "registry": "Where the chart is published, as oci://HOST/PATH (default: from origin).",
        "git_url": "This repository, as Flux reaches it (default: the remote origin).",
        "signer": "Who signs the chart: OWNER/REPO on GitHub, a keyless identity, or secret:NAME "
        "for a Secret of public keys (default: from origin).",
        "update": "Only refresh clusters/_bundle and the editor's schemas, from this version of bp "
        "and your own APIs.",
        "workflows": "Also write GitHub's workflows and an editor's settings. In a fleet that "
        "exists, only those. It replaces no file.",
    },
    placeholders={"registry": "URL", "git_url": "URL"},
)
def init(
    ctx: Context,
    registry: str | None = None,
    git_url: str | None = None,
    signer: str | None = None,
    update: bool = False,
    workflows: bool = False,
) -> None:
    """Start an empty fleet in the current folder."""
    from bp_crossplane import fleet
    from bp_crossplane.fleet.editor import update_schemas
    from bp_crossplane.fleet.workflows import add_workflows

    has_settings = bool(registry or git_url or signer)
    if update and has_settings:
        raise InputError(f"--update takes no settings; edit them in {fleet.BOOTSTRAP}")
    workspace = Workspace.find()
    extends = workflows and not has_settings and (workspace.root / fleet.BOOTSTRAP).exists()
    is_new = not (update or extends)
    if update:
        changed = fleet.update_bundle(workspace) + update_schemas(workspace)
        _list(workspace, changed)
        note("Run `bp validate` before you commit." if changed else "The bundle is up to date.")
    elif is_new:
        workspace = Workspace(Path.cwd())
        if workflows and (workspace.root / fleet.BOOTSTRAP).exists():
            raise InputError(
                "this folder is a fleet already; give --workflows alone, and edit the settings "
                f"in {fleet.BOOTSTRAP}"
            )
        _list(workspace, fleet.init_fleet(workspace, registry, git_url, signer))
    if workflows:
        setup = add_workflows(workspace)
        _list(workspace, setup.written)
        for line in setup.notes if setup.written else [*setup.notes, "No file is missing."]:
            note(line)
    if is_new:
        bootstrap = fleet.read_bootstrap(workspace)
        for finding in bootstrap.placeholders() if bootstrap else ():
            note(str(finding))
        note("Next: bp add-cluster FQDN")


@command(
    positional=["fqdn"],
    help={
        "fqdn": "The sovereign's name, such as north.example.net.",
        "plane": "What runs its infrastructure: crossplane (default) or native.",
        "cloud": "Where it runs: the cloud of any family (default: the one marked as such).",
        "guard": "Have the cluster refuse a deletion that nobody has allowed by name.",
    },
)
def add_cluster(
    ctx: Context,
    fqdn: str,
    plane: str = "crossplane",
    cloud: str | None = None,
    guard: bool = False,
) -> None:
    """Add a sovereign to the fleet."""
    from bp_crossplane import fleet

    workspace = Workspace.find()
    chosen = choice("--plane", plane, fleet.PLANES)
    _list(workspace, fleet.add_cluster(workspace, fqdn, chosen, cloud, guard=guard))
    instance = workspace.display(workspace.root / fleet.CLUSTERS / fqdn / "flux-instance.yaml")
    note(f"Next: push these, install Flux Operator on the cluster, and apply {instance}")


def _list(workspace: Workspace, paths: list[Path]) -> None:
    for path in paths:
        result(workspace.display(path))
