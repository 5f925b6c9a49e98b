"""The task that pulls real CRDs."""

from pathlib import Path

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import count, note, result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace


@command(
    help={
        "out": "The folder to fill, for --crds and BP_CRDS. Other files in it are left alone.",
        "mirror": "HOST[/PATH] that replaces every registry host, as packages.mirror does.",
        "plain-http": "Reach the mirror without TLS.",
    },
    placeholders={"out": "DIR"},
)
def crds(ctx: Context, out: str, mirror: str | None = None, plain_http: bool = False) -> None:
    """Pull the real CRDs of everything pinned, and so prove the pins."""
    from bp_crossplane.fleet.references import parse_location
    from bp_crossplane.release.crds import pull_crds, write_crds
    from bp_crossplane.release.registry import connect

    folder = Path(out)
    if not out or (folder.exists() and not folder.is_dir()):
        raise InputError(f"--out cannot be {out!r}; name a folder, which need not exist")
    if mirror is not None:
        mirror = parse_location(mirror, "--mirror")
    elif plain_http:
        raise InputError("--plain-http is for a mirror; add --mirror HOST[/PATH], or leave it out")

    with connect(mirror, plain_http=plain_http) as client:
        pulled = pull_crds(Workspace.find(), client, mirror)
    write_crds(folder, pulled)
    width = max(len(each.pin.name) for each in pulled)
    for each in pulled:
        result(f"{each.pin.name:{width}}  {len(each.crds):3}  {each.origin}")
    note(f"{folder} holds {count(sum(len(each.crds) for each in pulled), 'CRD')}.")
