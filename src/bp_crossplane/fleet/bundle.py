"""The bundle: the one ResourceSet that all sovereigns share."""

import re
from collections.abc import Iterator
from pathlib import Path

from bp_crossplane.fleet.kustomize import read_unbuilt
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.fleet.sources import Sources
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Json,
    is_a,
    leaves,
    name_of,
    read_documents,
    read_text,
    text_at,
)
from bp_crossplane.workspace import Workspace, installed_source

BUNDLE = "clusters/_bundle"
BUNDLE_NAME = "bp-crossplane"
GENERATED_CHECKS = re.compile(
    r"^(?P<marker>(?P<indent> +)# Written by `bp init --update`.*\n)"
    r"(?P<checks>(?:(?P=indent)[- ].*\n)*)",
    re.MULTILINE,
)

_FILE = "resourceset.yaml"
_REVISION = ("metadata", "annotations", "compose.openova.io/bundle-revision")


def is_bundle(obj: Json) -> bool:
    return is_a(obj, OPERATOR_GROUP, "ResourceSet") and name_of(obj) == BUNDLE_NAME


def bundle_files(workspace: Workspace | None = None) -> dict[str, str]:
    """The text of each file, by its path in the bundle: the workspace's, else the installed.

    A file that the kustomization does not lead to is no part of it, and may be a sovereign's.
    """
    folder = workspace.source(BUNDLE) if workspace else installed_source(BUNDLE)
    sources = Sources(Workspace(folder.parents[1]))
    return {
        path.removeprefix(f"{BUNDLE}/"): read_text(sources.workspace.root / path)
        for path in sorted(read_unbuilt(sources, BUNDLE).files)
        if path.startswith(f"{BUNDLE}/")
    }


def revision_gap(workspace: Workspace) -> int:
    """By how many revisions the workspace's bundle is ahead of the installed one."""
    own, installed = _read(workspace.root / BUNDLE), _read(installed_source(BUNDLE))
    return _revision(own) - _revision(installed)


def bundle_age(workspace: Workspace) -> Iterator[Finding]:
    """Warn of a bundle that is not the one this bp ships."""
    folder = workspace.root / BUNDLE
    own = _read(folder, workspace.display(folder / _FILE))
    installed = _read(installed_source(BUNDLE))
    if own is None or installed is None or _ungenerated(own.data) == _ungenerated(installed.data):
        return
    gap = _revision(own) - _revision(installed)
    message = "this bundle differs from the one that this bp ships; `bp init --update` replaces it"
    if gap < 0:
        message = "this bundle is older than the one that this bp ships; run `bp init --update`"
    elif gap > 0:
        message = "this bundle is newer than the one that this bp ships; upgrade bp"
    yield own.finding(_REVISION, "bundle-outdated", message, "warning")


def _ungenerated(bundle: Json) -> dict[FieldPath, str]:
    """All but the health checks, which depend on the workspace's APIs."""
    return {path: GENERATED_CHECKS.sub("", str(value)) for path, value in leaves(bundle)}


def _read(folder: Path, display: str | None = None) -> Document | None:
    try:
        documents = read_documents(folder / _FILE, display)
    except FindingsError:
        return None  # Each sovereign that lists it has the finding.
    return next((each for each in documents if is_bundle(each.data)), None)


def _revision(bundle: Document | None) -> int:
    text = text_at(bundle.data, *_REVISION) if bundle else ""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0
