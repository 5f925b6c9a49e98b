"""The adopted claims that a fleet already has, in whichever files people keep them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from bp_crossplane.adopt.model import CLAIM_KINDS, Ref
from bp_crossplane.blueprint import EXTERNAL_NAME, GROUP, Identity
from bp_crossplane.fleet import CLAIMS_NAMESPACE, Fleet, Sovereign
from bp_crossplane.fleet.kustomize import survey
from bp_crossplane.fleet.objects import field, group_of, name_of, text_at
from bp_crossplane.fleet.sources import MANIFEST_SUFFIXES
from bp_crossplane.manifests import Document, FindingsError, Json, with_changes

CLAIMS_FILE = "adoption-claims.yaml"

# A bare composite claims an ID as well.
_KINDS = {f"{prefix}{kind}": kind for kind in CLAIM_KINDS.values() for prefix in ("", "X")}


@dataclasses.dataclass(frozen=True)
class Holding:
    """An adopted claim as it is written. `path` leads to its file from the workspace."""

    path: str
    document: Document
    # Whether a kustomization leads to it.
    is_listed: bool

    @property
    def name(self) -> str:
        return name_of(self.document.data)

    @property
    def level(self) -> str:
        return text_at(self.document.data, "spec", "management") or "Observe"

    def __str__(self) -> str:
        return f"{self.document.data['kind']} {self.name}"


@dataclasses.dataclass
class Holdings:
    """A sovereign's adopted claims, and all its Hetzner claims, which they may refer to."""

    adopted: dict[Ref, Holding] = dataclasses.field(default_factory=dict)
    claims: dict[Identity, Json] = dataclasses.field(default_factory=dict)


def holdings_of(fleet: Fleet, name: str) -> Holdings:
    """Read a sovereign's claims. One in a file that nothing lists still holds its ID."""
    holdings = Holdings()
    for path, document, is_listed in _hetzner_claims(fleet, Sovereign(name)):
        data = document.data
        namespace = text_at(data, "metadata", "namespace") or CLAIMS_NAMESPACE
        if isinstance(data["metadata"].get("annotations", {}), dict):
            holdings.claims.setdefault((data["kind"], namespace, name_of(data)), data)
        # An unquoted ID is a fault for `bp validate`, but it is that ID all the same.
        external_name = field(data, "metadata", "annotations", EXTERNAL_NAME)
        if external_name:
            ref = (_KINDS[data["kind"]], str(external_name))
            holdings.adopted.setdefault(ref, Holding(path, document, is_listed))
    return holdings


def claimed_elsewhere(fleet: Fleet, name: str, own: Holdings) -> dict[Ref, str]:
    """Say, for each ID that only another sovereign claims, which one does and where."""
    return {
        ref: f"{other} in {holding.document.file}"
        for other in fleet.names
        if other != name
        for ref, holding in holdings_of(fleet, other).adopted.items()
        if ref not in own.adopted
    }


def in_namespace(claim: Json) -> Json:
    """Return a claim with a namespace, which it may have left to its kustomization."""
    return claim | {"metadata": {"namespace": CLAIMS_NAMESPACE} | claim["metadata"]}


def changed_files(fleet: Fleet, changes: Iterable[tuple[Holding, Json]]) -> dict[Path, str]:
    """Return the text of each file once its claims have these new values."""
    by_path: dict[str, list[tuple[Document, Json]]] = defaultdict(list)
    for holding, claim in changes:
        by_path[holding.path].append((holding.document, claim))
    return {
        fleet.workspace.inside(path): with_changes(fleet.sources.read(path).text, its_changes)
        for path, its_changes in by_path.items()
    }


def _hetzner_claims(fleet: Fleet, sovereign: Sovereign) -> Iterator[tuple[str, Document, bool]]:
    sources = fleet.sources
    listed = survey(sources, sovereign.infrastructure_folder).files
    others = {path for path in sources.below(sovereign.folder) if path.endswith(MANIFEST_SUFFIXES)}
    for path in [*sorted(listed), *sorted(others - listed)]:
        text = sources.text(path)
        if (text and "Hetzner" not in text) or not sources.is_file(path):
            continue
        file = sources.read(path)
        # Whatever it claims could be claimed twice.
        may_claim = EXTERNAL_NAME in text if text else path in listed
        if file.findings and (may_claim or path.endswith(CLAIMS_FILE)):
            raise FindingsError(file.findings)
        for document in file.documents:
            data = document.data
            if group_of(data) == GROUP and text_at(data, "kind") in _KINDS and name_of(data):
                yield path, document, path in listed
