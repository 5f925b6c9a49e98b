"""The bundle reaches the right sovereign with the right chart, and can be removed safely."""

import posixpath
from collections.abc import Iterator

from bp_crossplane.blueprint.semver import allows
from bp_crossplane.fleet.bootstrap import PLACEHOLDER
from bp_crossplane.fleet.inputs import INPUT_NAMES, PROVIDER
from bp_crossplane.fleet.resourceset import INPUTS, OPERATOR_GROUP, inputs_used
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.fleet.sovereign import Sovereign
from bp_crossplane.manifests import (
    Document,
    Finding,
    Identity,
    did_you_mean,
    field,
    format_path,
    leaves,
    namespace_of,
    text_at,
)

_SOURCES = "source.toolkit.fluxcd.io"
# What keeps a removal or a failed release from deleting anything, by kind.
_SAFEGUARDS: dict[str, dict[tuple[str, ...], str]] = {
    "Namespace": {("metadata", "annotations", f"{OPERATOR_GROUP}/prune"): "disabled"},
    "Kustomization": {("spec", "deletionPolicy"): "Orphan"},
    "HelmRelease": {
        ("spec", action, "strategy", "name"): "RetryOnFailure" for action in ("install", "upgrade")
    },
}


def inputs_are_valid(scope: Scope) -> Iterator[Finding]:
    sovereign = scope.sovereign
    provider = sovereign.input_provider
    if provider is None or sovereign.bundle is None:
        return
    for violation in PROVIDER.admit(provider.data).violations:
        message = violation.message.replace(f"{format_path(INPUTS)}.", "input ", 1)
        yield provider.finding(violation.path, "inputs", message)
    if sovereign.cloud and sovereign.cloud not in scope.blueprint.clouds:
        message = f"no family has this cloud; write one of {', '.join(scope.blueprint.clouds)}"
        yield provider.finding((*INPUTS, "cloud"), "inputs", message)
    if not sovereign.steps:
        return
    known = inputs_used(sovereign.bundle) | {"cloud"}
    for name in sovereign.inputs.keys() - known:
        fix = did_you_mean(name, known, "remove it")
        if name in scope.blueprint.default_values:
            fix = "move it under values"
        elif name in INPUT_NAMES:
            fix = "run `bp init --update`"
        yield provider.finding((*INPUTS, name), "inputs", f"the bundle has no input {name}; {fix}")
    for violation in scope.blueprint.check_values(scope.blueprint.values(sovereign.values)):
        yield provider.finding((*INPUTS, "values", *violation.path), "values", violation.message)


def paths_are_its_own(scope: Scope) -> Iterator[Finding]:
    """Catch a copied sovereign, which would apply the claims of the one it was copied from."""
    sovereign = scope.sovereign
    provider, name = sovereign.input_provider, text_at(sovereign.inputs, "name")
    if provider and name and name != sovereign.name:
        message = f"input name is {name}, in the folder of {sovereign.name}; write {sovereign.name}"
        yield provider.finding((*INPUTS, "name"), "inputs", message)
    places = [(each, ("spec", "sync", "path"), sovereign.folder) for each in scope.flux_instances]
    if provider:
        places.append(
            (provider, ("spec", "defaultValues", "path"), sovereign.infrastructure_folder)
        )
    for document, path, folder in places:
        written = text_at(document.data, *path)
        if written and not _leads_to(written, folder):
            message = f"Flux would apply {written} to {sovereign.name}; lead this path to {folder}"
            yield document.finding(path, "sync-path", message)


def flux_can_reach_the_claims(scope: Scope) -> Iterator[Finding]:
    """Hold the inputs against the FluxInstance, which makes the source."""
    sovereign, provider = scope.sovereign, scope.sovereign.input_provider
    if provider is None:
        return
    source = field(sovereign.inputs, "source")
    namespace = text_at(source, "namespace") or namespace_of(provider.data)
    wanted = Identity(_SOURCES, text_at(source, "kind"), namespace, text_at(source, "name"))
    for instance in scope.flux_instances:
        sync, home = field(instance.data, "spec", "sync"), namespace_of(instance.data)
        kind, name = text_at(sync, "kind"), text_at(sync, "name") or home
        if wanted == Identity(_SOURCES, kind, home, name):
            yield from _paths_agree(sovereign, provider, text_at(sync, "path"))
        elif (
            kind
            and all(wanted)
            and wanted not in (Identity.of(o.data, namespaced=True) for o in sovereign.objects)
        ):
            message = (
                f"nothing in Git makes the {wanted.kind} {wanted.name} that the claims come "
                f"from; write {{kind: {kind}, name: {name}}}, which the FluxInstance makes, or "
                "add it"
            )
            yield provider.finding((*INPUTS, "source"), "flux", message, "warning")


def version_is_followed(scope: Scope) -> Iterator[Finding]:
    provider, wanted = scope.sovereign.input_provider, text_at(scope.sovereign.inputs, "version")
    if provider is None or not wanted:
        return
    checked = scope.blueprint.version
    try:
        if not allows(wanted, checked):
            message = (
                f"{scope.sovereign.name} follows {wanted}, but was checked against {checked}; "
                f'write "^{checked}" once it should get that version'
            )
            yield provider.finding((*INPUTS, "version"), "pin", message, "warning")
    except ValueError:
        message = f'input version is no version or range; write "{checked}" or "^{checked}"'
        yield provider.finding((*INPUTS, "version"), "inputs", message)


def placeholders_are_filled(scope: Scope) -> Iterator[Finding]:
    for document in filter(None, (*scope.flux_instances, scope.sovereign.input_provider)):
        if PLACEHOLDER in repr(document.data):
            paths = [path for path, value in leaves(document.data) if PLACEHOLDER in str(value)]
            names = ", ".join(str(path[-1]) for path in paths)
            message = f"Flux cannot work with a placeholder; replace {PLACEHOLDER} in {names}"
            yield document.finding(paths[0] if paths else (), "placeholder", message, "warning")


def removal_deletes_nothing(scope: Scope) -> Iterator[Finding]:
    for document in scope.sovereign.bundled:
        for path, wanted in _SAFEGUARDS.get(document.data["kind"], {}).items():
            if field(document.data, *path) != wanted:
                message = (
                    f"removing or retrying {Identity.of(document.data)} could delete cloud "
                    f"resources; set {format_path(path)} to {wanted}"
                )
                yield document.finding(path, "removal", message)


def _leads_to(written: str, folder: str) -> bool:
    return f"/{posixpath.normpath(written)}".endswith(f"/{folder}")


def _paths_agree(sovereign: Sovereign, provider: Document, synced: str) -> Iterator[Finding]:
    """In one source, what comes before clusters/ must be the same in both paths."""
    written = text_at(sovereign.inputs, "path")
    if _leads_to(synced, sovereign.folder) and _leads_to(written, sovereign.infrastructure_folder):
        wanted = posixpath.normpath(f"./{synced}/infrastructure")
        if posixpath.normpath(f"./{written}") != wanted:
            message = f"Flux syncs {synced}, but would take claims from {written}; write ./{wanted}"
            yield provider.finding((*INPUTS, "path"), "sync-path", message)
