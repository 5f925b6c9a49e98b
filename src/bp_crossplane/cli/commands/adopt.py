"""The task that takes over from OpenTofu."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import choice
from bp_crossplane.cli.output import Colour, count, note, paint, progress, result
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, write_files

if TYPE_CHECKING:
    from bp_crossplane.adopt import Adoption, TakeOver

_HEADINGS: dict[str, tuple[str, Colour]] = {
    "adopted": ("Adopted, at Observe:", "green"),
    "claimed": ("Already claimed:", "cyan"),
    "left": ("Left with OpenTofu:", "yellow"),
    "refused": ("Refused, and not written:", "red"),
}


@command(
    iterable=["only", "provider_config"],
    help={
        "state": "A state file, or what `tofu show -json` prints. With -, standard input.",
        "cluster": "The sovereign that gets the claims.",
        "removed": "Also write the blocks that make OpenTofu forget what was adopted.",
        "provider_config": "ALIAS=NAME: the ProviderConfig for an alias of a provider, "
        "or for `default`. May be repeated.",
        "take_over": "Raise the adopted claims, once the state no longer holds their resources.",
        "level": "With --take-over: Manage (default), or Own, which also hands over deletion.",
        "only": "With --take-over: raise only this claim. May be repeated.",
        "dry_run": "Report, but write nothing.",
    },
    placeholders={
        "state": "FILE",
        "cluster": "FQDN",
        "provider_config": "ALIAS=NAME",
        "only": "NAME",
        "removed": "FILE",
    },
)
def adopt(
    ctx: Context,
    state: str,
    cluster: str,
    provider_config: list[str],
    only: list[str],
    removed: str | None = None,
    take_over: bool = False,
    level: str | None = None,
    dry_run: bool = False,
) -> None:
    """Turn an OpenTofu state into claims that adopt its resources."""
    from bp_crossplane.adopt import parse_state, plan_adoption, plan_take_over, read_state_bytes
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.fleet import Fleet

    if not take_over and (level or only):
        raise InputError("--level and --only belong to the second step; add --take-over")
    if take_over and (removed or provider_config):
        raise InputError(
            "--removed and --provider-config belong to the first step, not --take-over"
        )
    level = choice("--level", level or "Manage", ("Manage", "Own"))
    configs = _by_alias(provider_config)
    workspace = Workspace.find()
    Fleet(workspace).require(cluster)
    instances = parse_state(*read_state_bytes(state))
    blueprint = load_blueprint(workspace)

    with workspace.lock():
        fleet = Fleet(workspace)
        if take_over:
            step = plan_take_over(fleet, blueprint, cluster, instances, level=level, only=only)
            written = _write(workspace, step.files, dry_run)
            result("\n".join([*_take_over_lines(step, level), *written]))
            return
        with progress() as show:
            adoption = plan_adoption(
                fleet,
                blueprint,
                cluster,
                instances,
                removed=None if removed is None else Path(removed),
                configs=configs,
                progress=show,
            )
        written = _write(workspace, adoption.files, dry_run)
    result("\n".join([*_adoption_lines(adoption, removed), *written]))
    for warning in adoption.warnings:
        note(warning)
    if refused := sum(entry.verdict == "refused" for entry in adoption.entries.values()):
        note(f"error: {count(refused, 'resource')} cannot be adopted safely; see the reasons above")
        raise Exit(code=1)


def _by_alias(given: list[str]) -> dict[str, str]:
    pairs = [text.rpartition("=")[::2] for text in given]
    if not all(alias and name for alias, name in pairs):
        raise InputError("--provider-config takes ALIAS=NAME, such as eu=project-eu")
    return dict(pairs)


def _write(workspace: Workspace, files: Mapping[Path, str], dry_run: bool) -> list[str]:
    if dry_run:
        changed = [
            path
            for path, text in files.items()
            if not path.is_file() or path.read_bytes() != text.encode()
        ]
    else:
        changed = write_files(files)
    verb = "Would write" if dry_run else "Wrote"
    return [f"{verb} {workspace.display(path)}" for path in changed] or ["No file changes."]


def _adoption_lines(adoption: "Adoption", removed: str | None) -> Iterator[str]:
    totals = Counter(entry.verdict for entry in adoption.entries.values())
    for verdict, (heading, colour) in _HEADINGS.items():
        entries = adoption.entries.items()
        if lines := [f"  {each}: {e.detail}" for each, e in entries if e.verdict == verdict]:
            yield from (paint(heading, colour), *lines, "")

    removal = adoption.removal
    if removal.blocks:
        blocks = f"the removed blocks in {removed}" if removed else "what --removed FILE writes"
        yield paint(
            f"Once the claims are Ready, delete these resource blocks and apply {blocks}:", "bold"
        )
        yield from (*(f"  {block}" for block in removal.blocks), "")
    if removal.commands:
        heading = "These share a block with an instance that stays. Once the claims are Ready,"
        yield paint(
            f"{heading} run each\ncommand, and take that instance out of its count or for_each:",
            "bold",
        )
        yield from (*(f"  {line}" for line in removal.commands), "")

    yield (
        f"{count(len(adoption.entries), 'resource')}: {totals['adopted']:,} adopted "
        f"({count(adoption.new_claims, 'new claim')}), {totals['claimed']:,} already claimed, "
        f"{totals['left']:,} left, {totals['refused']:,} refused."
    )
    if adoption.rendered:
        yield f"Rendered {count(adoption.rendered, 'claim')} at Observe, Manage and Own."


def _take_over_lines(step: "TakeOver", level: str) -> Iterator[str]:
    yield from (f"{each}: {each.level} -> {level}" for each in step.raised)
    yield from (f"{each}: stays at {each.level}" for each in step.unchanged)
