"""What is in Git although it should not be, or without effect."""

import posixpath
from collections.abc import Iterable, Iterator

from bp_crossplane.fleet.bootstrap import PLANES
from bp_crossplane.fleet.kustomize import read_unbuilt
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.fleet.rules.secrets import clear_secrets
from bp_crossplane.fleet.sources import KUSTOMIZATION_NAMES, MANIFEST_SUFFIXES, Sources
from bp_crossplane.manifests import Finding


def files_are_listed_and_keep_no_secret(scope: Scope) -> Iterator[Finding]:
    sources, sovereign = scope.fleet.sources, scope.sovereign
    yield from clear_secrets(sovereign.objects + sovereign.infrastructure + sovereign.bundled)
    listed = set(sovereign.files)
    # The other plane's files wait for a switch.
    for plane in PLANES:
        if plane != sovereign.plane:
            dormant = read_unbuilt(sources, f"{sovereign.plane_folder}/{plane}")
            listed |= dormant.files
            yield from clear_secrets(dormant.objects)
    if scope.is_fully_loaded:
        yield from unlisted(sources, sources.below(sovereign.folder), listed)


def unlisted(sources: Sources, paths: Iterable[str], listed: set[str]) -> Iterator[Finding]:
    """Report the manifests that Flux never sees. A stray folder is reported once."""
    strays = [path for path in paths if path not in listed]
    tops = [path for path in strays if posixpath.basename(path) in KUSTOMIZATION_NAMES]
    covered = {
        path for top in tops for path in read_unbuilt(sources, posixpath.dirname(top)).files - {top}
    }
    for path in strays:
        if path not in tops and not path.lower().endswith(MANIFEST_SUFFIXES):
            continue
        file = sources.read(path)
        yield from clear_secrets(file.documents)
        is_manifest = file.findings or any("kind" in each.data for each in file.documents)
        if path not in covered and (path in tops or is_manifest):
            what = "folder" if path in tops else "file"
            message = (
                f"no kustomization lists this {what}, so Flux never applies it; add it to the "
                "resources of one, or delete it"
            )
            yield Finding(sources.display(path), 1, "error", "unlisted", message)
