"""The claims that a fleet already has, in whichever files people keep them."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from bp_crossplane.adopt.adopters import Ref
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.state import Instance
from bp_crossplane.blueprint import EXTERNAL_NAME, Blueprint, Claim, Report, admit_objects
from bp_crossplane.fleet import CLAIMS_NAMESPACE, Fleet, Sovereign
from bp_crossplane.fleet.kustomize import read_unbuilt
from bp_crossplane.fleet.sources import MANIFEST_SUFFIXES
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    Level,
    field,
    is_encrypted,
    name_of,
    text_at,
    with_changes,
)

CLAIMS_FILE = "adoption-claims.yaml"
_EXTERNAL_NAME = ("metadata", "annotations", EXTERNAL_NAME)


@dataclasses.dataclass(frozen=True)
class AdoptedClaim:
    """A claim with an external name, as it is written. `path` leads to it from the workspace."""

    path: str
    document: Document
    # Whether a kustomization leads to it.
    is_listed: bool
    level: Level

    @property
    def name(self) -> str:
        return name_of(self.document.data)

    def __str__(self) -> str:
        return f"{self.document.data['kind']} {self.name}"


class ExistingClaims:
    """A sovereign's claims of the kinds that can be adopted."""

    def __init__(self, fleet: Fleet, registry: Registry, name: str) -> None:
        # One in a file that nothing lists still holds its ID.
        self.adopted: dict[Ref, AdoptedClaim] = {}
        # The others too, since the adopted ones may refer to them.
        self.documents: list[Document] = []
        # What claims of other kinds adopt through their parameters.
        self.held: dict[Ref, Document] = {}
        for path, document, is_listed in _read(fleet, registry, fleet.load(name)):
            self.held |= dict.fromkeys(registry.held_by(document.data), document)
            if (kind := registry.kind_of(document.data)) is None:
                continue
            self.documents.append(document)
            # An unquoted ID is a fault for `bp validate`, but it is that ID all the same.
            if external_name := field(document.data, *_EXTERNAL_NAME):
                if str(external_name).startswith("ENC["):
                    message = (
                        "this ID is encrypted, so it could be claimed twice; encrypt only spec"
                    )
                    raise FindingsError([document.finding(("metadata",), "sops", message)])
                ref = Ref(kind.adopter.claim_kind, str(external_name))
                level = Level.of(document.data) or kind.default_level
                self.adopted.setdefault(ref, AdoptedClaim(path, document, is_listed, level))

    @property
    def by_resource(self) -> dict[Ref, Document]:
        """The claim of each resource whose ID Git has."""
        return self.held | {ref: claim.document for ref, claim in self.adopted.items()}


def claimed_elsewhere(
    fleet: Fleet, registry: Registry, name: str, own: ExistingClaims
) -> dict[Ref, str]:
    """Say, for each ID that only another sovereign claims, which one does and where."""
    return {
        ref: f"{other} in {document.file}"
        for other in fleet.names
        if other != name
        for ref, document in ExistingClaims(fleet, registry, other).by_resource.items()
        if ref not in own.adopted and registry.kinds[ref.kind].family.external_names != "sovereign"
    }


def made_by_claims(
    registry: Registry, own: ExistingClaims, instances: Iterable[Instance], configs: Collection[str]
) -> dict[Ref, str]:
    """Say which resources a claim has made. Git has only the name of such a one, and not its ID.

    `configs` are the ProviderConfigs that the resources are reached with, if not the default one.
    """
    makers = {}
    for document in own.documents:
        claim, kind = document.data, registry.kind_of(document.data)
        if kind and kind.family.name_field and not field(claim, *_EXTERNAL_NAME):
            config = text_at(claim, "spec", "providerConfigRef", "name") or kind.default_config
            if config in (configs or [kind.default_config]):
                made = (kind, text_at(claim, *kind.family.name_field))
                makers[made] = f"{claim['kind']} {name_of(claim)} in {document.file}, by its name"
    found = {}
    for instance in filter(registry.adopts, instances):
        (kind, part), values = registry.types[instance.type], instance.attributes
        name = text_at(values.values, kind.adopter.name_attribute)
        if not part and (maker := makers.get((kind, name))):
            found[kind.adopter.ref_of(values)] = maker
    return {ref: maker for ref, maker in found.items() if ref not in own.adopted}


def admit(
    blueprint: Blueprint, claims: Iterable[Document], report: Report
) -> dict[Identity, Claim]:
    """Admit claims in their order. One may have left its namespace to its kustomization."""

    def in_namespace(claim: Document) -> Document:
        metadata = {"namespace": CLAIMS_NAMESPACE} | claim.data["metadata"]
        return dataclasses.replace(claim, data=claim.data | {"metadata": metadata})

    return admit_objects(blueprint, map(in_namespace, claims), report).claims


def changed_files(fleet: Fleet, changes: Iterable[tuple[AdoptedClaim, Json]]) -> dict[Path, str]:
    """Return the text of each file once its claims have these new values."""
    by_path: dict[str, list[tuple[Document, Json]]] = defaultdict(list)
    for claim, value in changes:
        by_path[claim.path].append((claim.document, value))
    return {
        fleet.workspace.inside(path): with_changes(text_to_edit(fleet, path), its_changes)
        for path, its_changes in by_path.items()
    }


def text_to_edit(fleet: Fleet, path: str) -> str:
    """Return a file's text, unless an edit would break the check that SOPS keeps of it."""
    file = fleet.sources.read(path)
    message = "bp cannot change a file that SOPS has encrypted; decrypt it, then run this again"
    encrypted = [
        each.finding((), "sops", message) for each in file.documents if is_encrypted(each.data)
    ]
    if findings := file.findings or encrypted[:1]:
        raise FindingsError(findings)
    return file.text


def _read(
    fleet: Fleet, registry: Registry, sovereign: Sovereign
) -> Iterator[tuple[str, Document, bool]]:
    sources, kinds = fleet.sources, (*registry.kinds, *registry.holders)
    # Any Flux Kustomization may apply a claim. Those of a folder that cannot be built count too.
    listed = read_unbuilt(sources, sovereign.infrastructure_folder).files
    listed |= {path for path in sovereign.files if path.endswith(MANIFEST_SUFFIXES)}
    others = {path for path in sources.below(sovereign.folder) if path.endswith(MANIFEST_SUFFIXES)}
    for path in [*sorted(listed), *sorted(others - listed)]:
        text = sources.text(path)
        # Most of a large fleet's files hold no such claim, and need not be parsed.
        if (text and not any(kind in text for kind in kinds)) or not sources.is_file(path):
            continue
        file = sources.read(path)
        # Whatever it claims could be claimed twice.
        may_claim = EXTERNAL_NAME in text if text else path in listed
        if file.findings and (may_claim or path.endswith(CLAIMS_FILE)):
            raise FindingsError(file.findings)
        for document in file.documents:
            if name_of(document.data):
                yield path, document, path in listed
