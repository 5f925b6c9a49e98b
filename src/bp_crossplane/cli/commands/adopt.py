"""The task that adopts what exists: from OpenTofu, a cloud, the native plane or a cluster."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli.adopt_report import adoption_lines, take_over_lines
from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.native_report import native_lines
from bp_crossplane.cli.options import CONTEXT_HELP, KUBECONFIG_HELP, choice
from bp_crossplane.cli.output import count, note, progress, result
from bp_crossplane.cli.recovery_report import recovery_lines
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, write_files


@command(
    iterable=["only", "provider_config", "keep_module"],
    help={
        "state": "A state file, or what `tofu show -json` prints. With -, standard input.",
        "label": "In place of a state: read from the cloud's API what this label selector matches.",
        "native": "In place of a state: read the objects of the sovereign's native plane.",
        "from_cluster": "In place of a state: write the IDs that running claims have got into "
        "those claims in Git.",
        "context": CONTEXT_HELP,
        "kubeconfig": KUBECONFIG_HELP,
        "cluster": "The sovereign that gets the claims.",
        "removed": "Also write the blocks that make OpenTofu forget what was adopted.",
        "keep_module": "A module that you can edit, and whose call stays. May be repeated.",
        "provider_config": "ALIAS=NAME: the ProviderConfig for an alias of a provider, "
        "or for `default`. May be repeated.",
        "take_over": "Raise the adopted claims, once the state no longer holds their resources.",
        "level": "With --take-over: Manage (default), or Own, which also hands over deletion.",
        "only": "With --take-over: raise only this claim. May be repeated.",
        "dry_run": "Report, but write nothing.",
    },
    placeholders={
        "state": "FILE",
        "label": "SELECTOR",
        "kubeconfig": "FILE",
        "cluster": "FQDN",
        "keep_module": "ADDRESS",
        "provider_config": "ALIAS=NAME",
        "only": "NAME",
        "removed": "FILE",
    },
)
def adopt(
    ctx: Context,
    cluster: str,
    provider_config: list[str],
    only: list[str],
    state: str | None = None,
    label: str | None = None,
    removed: str | None = None,
    take_over: bool = False,
    level: str | None = None,
    dry_run: bool = False,
    keep_module: Sequence[str] = (),
    native: bool = False,
    from_cluster: bool = False,
    context: str | None = None,
    kubeconfig: str | None = None,
) -> None:
    """Write claims that adopt what exists, from a state, by label or from native objects."""
    from bp_crossplane.adopt import plan_adoption, plan_take_over, read_labelled, read_state
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.fleet import Fleet

    sources = {"--state": state, "--label": label, "--native": native or None}
    sources["--from-cluster"] = from_cluster or None
    if sum(given is not None for given in sources.values()) != 1:
        raise InputError(f"adopt needs {' or '.join(sources)}, and takes only one of them")
    misuses = {
        "--removed and --keep-module are for OpenTofu, so they need --state": (
            state is None and (removed is not None or keep_module)
        ),
        "--native takes only --cluster and --dry-run; edit its claims for the rest": (
            native and (take_over or provider_config)
        ),
        "--from-cluster keeps each claim's level and ProviderConfig as they are": (
            from_cluster and (take_over or provider_config)
        ),
        "--context and --kubeconfig lead to a cluster, so they need --from-cluster": (
            not from_cluster and (context, kubeconfig) != (None, None)
        ),
        "--level and --only belong to the second step; add --take-over": (
            not take_over and (level or only)
        ),
        "--removed, --keep-module and --provider-config belong to the first step, "
        "not --take-over": take_over and (removed or keep_module or provider_config),
    }
    if misuse := next((message for message, applies in misuses.items() if applies), None):
        raise InputError(misuse)
    level = choice("--level", level or "Manage", ("Manage", "Own"))
    configs = _by_alias(provider_config)
    workspace = Workspace.find()
    Fleet(workspace).require(cluster)
    if from_cluster:
        _recover(workspace, cluster, context, kubeconfig, dry_run)
        return
    if native:
        _switch(workspace, cluster, dry_run)
        return
    blueprint = load_blueprint(workspace)
    with progress() as show:
        if label is not None:
            source = read_labelled(blueprint, Fleet(workspace).load(cluster), label, show)
        else:
            source = read_state(state or "")

    with workspace.lock():
        fleet = Fleet(workspace)
        if take_over:
            step = plan_take_over(fleet, blueprint, cluster, source, level=level, only=only)
            written = _write(workspace, step.files, dry_run)
            result("\n".join([*take_over_lines(step, level), *written]))
            for warning in step.warnings:
                note(warning)
            return
        with progress() as show:
            adoption = plan_adoption(
                fleet,
                blueprint,
                cluster,
                source,
                removed=None if removed is None else Path(removed),
                configs=configs,
                keep_modules=keep_module,
                progress=show,
            )
        written = _write(workspace, adoption.files, dry_run)
    result("\n".join([*adoption_lines(adoption, removed, source.is_state), *written]))
    for warning in adoption.warnings:
        note(warning)
    if refused := sum(entry.verdict == "refused" for entry in adoption.entries.values()):
        note(f"error: {count(refused, 'resource')} cannot be adopted safely; see the reasons above")
        raise Exit(code=1)


def _switch(workspace: Workspace, name: str, dry_run: bool) -> None:
    from bp_crossplane.adopt.native import plan_native_adoption
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.fleet import Fleet

    with workspace.lock():
        switch = plan_native_adoption(Fleet(workspace), load_blueprint(workspace), name)
        written = _write(workspace, switch.files, dry_run)
    result("\n".join([*native_lines(switch), *written]))
    if switch.refused:
        note(f"error: {count(switch.refused, 'object')} cannot be carried over; see above")
        raise Exit(code=1)


def _recover(
    workspace: Workspace, name: str, context: str | None, kubeconfig: str | None, dry_run: bool
) -> None:
    from bp_crossplane.adopt.recovery import load_running, plan_recovery, read_claims
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.fleet import Fleet, choose_contexts, connect_to

    with workspace.lock():
        fleet, blueprint = Fleet(workspace), load_blueprint(workspace)
        sovereign = load_running(fleet, name)
        cluster = connect_to(sovereign, choose_contexts(fleet, [name], context)[name], kubeconfig)
        running = read_claims(blueprint, sovereign, cluster)
        recovery = plan_recovery(fleet, blueprint, sovereign, running)
        written = _write(workspace, recovery.files, dry_run)
    result("\n".join([*recovery_lines(recovery), *written]))
    for finding in [*recovery.warnings, *recovery.refusals]:
        note(str(finding))
    if recovery.refusals:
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
