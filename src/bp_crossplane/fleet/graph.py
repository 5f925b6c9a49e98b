"""Follows a sovereign's delivery: from its FluxInstance, through each applier, to every object."""

import dataclasses
import posixpath
import re

from bp_crossplane.fleet.bundle import is_bundle
from bp_crossplane.fleet.delivery import (
    KUSTOMIZE_GROUP,
    SOURCE_GROUP,
    Applier,
    Delivered,
    is_applier,
    source_of,
)
from bp_crossplane.fleet.kustomize import TRANSFORMS, Build, build
from bp_crossplane.fleet.own_resourcesets import render_own_resourceset
from bp_crossplane.fleet.real_kustomize import patched
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.fleet.sources import Sources
from bp_crossplane.fleet.substitution import Variables, variable_sources
from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    Identity,
    Json,
    field,
    is_a,
    is_encrypted,
    mappings_at,
    namespace_of,
    text_at,
    without_sops,
)

_AROUND_REPOSITORY = re.compile(r"^\w+://([^/@]*@)?|:\d+(?=/)|(\.git|(?<!/))/*+$")
# ResourceSets can make each other without end.
_MOST_APPLIERS = 2000


class Graph:
    """One sovereign's appliers and objects, as far as they have been followed."""

    def __init__(self, sources: Sources, folder: str) -> None:
        """Start with what Flux syncs from the sovereign's folder, which is `synced`."""
        self._sources = sources
        self.appliers: dict[Identity, Applier] = {}
        self.delivered: dict[Identity, Delivered] = {}
        self.findings: list[Finding] = []
        self.synced = build(sources, folder)
        self._source, kustomization = self._sync_objects(folder)
        # What stands before clusters/ in the source.
        path = posixpath.normpath(f"./{text_at(kustomization.data, 'spec', 'path')}")
        self._prefix = path.removesuffix(folder) if f"/{path}".endswith(f"/{folder}") else ""
        self.sync = Applier(kustomization, source=self._source)
        self.appliers[self.sync.identity] = self.sync
        if self._prefix + folder != path:
            self.sync.gaps.append(f"it applies {path}, which is not this sovereign's folder")
        spec, view = field(kustomization.data, "spec"), sources.as_in(self._source.data)
        if view is not sources or any(field(spec, each) for each in TRANSFORMS):
            self.synced = build(view, folder, spec)
        self.sync.files = self.synced.files
        self.findings += self._deliver(self.sync, self.synced.objects)

    def add(self, document: Document, parent: Applier, objects: list[Document]) -> Applier:
        """Add an applier whose objects are already known."""
        applier = Applier(document, parent)
        self.appliers[applier.identity] = applier
        self.findings += self._deliver(applier, objects)
        return applier

    def follow_claims(self, step: Document, parent: Applier, folder: str) -> Build:
        """Follow the claims step. Return what it makes of the sovereign's own folder."""
        applier = Applier(step, parent)
        sources, path = self._locate(applier)
        built = build(sources or self._sources, folder, field(step.data, "spec"))
        if sources and path != folder:
            return built  # `follow_the_rest` takes it where it really leads.
        self.appliers[applier.identity] = applier
        applier.files = built.files
        self.findings += self._deliver(applier, built.objects)
        return dataclasses.replace(built, objects=[each.document for each in applier.objects])

    def follow_the_rest(self) -> None:
        """Follow each applier that has been delivered, and those that it delivers in turn."""
        while pending := [
            each
            for key, each in self.delivered.items()
            if key not in self.appliers and is_applier(each.document.data)
        ]:
            # One may deliver the source or the variables of another.
            for found in list(filter(self._has_its_inputs, pending)) or pending[:1]:
                applier = self.appliers[found.identity] = Applier(found.document, found.applier)
                if len(self.appliers) > _MOST_APPLIERS:
                    applier.gaps.append(f"there are more than {_MOST_APPLIERS:,} appliers")
                elif found.unknown_variables:
                    applier.gaps.append(f"Git does not show {', '.join(found.unknown_variables)}")
                else:
                    self._follow(applier)

    def _has_its_inputs(self, found: Delivered) -> bool:
        wanted = [*variable_sources(found.document), source_of(found.document.data)]
        return found.identity.group == KUSTOMIZE_GROUP and all(map(self._find, wanted))

    def _follow(self, applier: Applier) -> None:
        objects: list[Document] = []
        faults: list[Finding] = []
        if applier.is_resourceset:
            others = [each.document for each in self.delivered.values()]
            objects, applier.gaps = render_own_resourceset(applier.document, others)
            if is_bundle(applier.document.data):
                objects = []  # It is followed only where the crossplane plane lists it.
        elif (located := self._locate(applier))[0]:
            spec = field(applier.document.data, "spec")
            built = build(located[0], located[1], spec, scan=True, fetch_remotes=False)
            applier.files, applier.scanned = built.files, built.scanned
            objects, faults = built.objects, built.findings
            if not self._sources.is_folder(located[1]):
                problem = f"its folder {located[1]} does not exist"
                applier.gaps.append(problem)
                # The rule sync-path speaks for the bundle's.
                if not (applier.parent and is_bundle(applier.parent.document.data)):
                    message = f"{problem}, so Flux stops there; add it, or correct the path"
                    finding = applier.document.finding(("spec", "path"), "flux", message, "warning")
                    self.findings.append(finding)
        for fault in sorted(faults + self._deliver(applier, objects)):
            applier.gaps.append(f"{fault.file}:{fault.line}: {fault.message}")
            self.findings.append(dataclasses.replace(fault, severity="warning"))

    def _locate(self, applier: Applier) -> tuple[Sources | None, str]:
        """Find a Kustomization's files and its folder among them, or note why they are not here."""
        data = applier.document.data
        wanted = source_of(data)
        applier.source = source = self._find(wanted)
        path = posixpath.normpath(f"/{text_at(data, 'spec', 'path')}".replace("//", "/"))
        if field(data, "spec", "kubeConfig"):
            applier.gaps.append("it applies to another cluster")
        elif source is None:
            applier.gaps.append(f"its source {wanted} is not in Git")
        elif _origin(source.data) != _origin(self._source.data):
            applier.gaps.append(f"its source {wanted} is another repository or ref")
        elif any(field(source.data, "spec", each) for each in ("include", "sparseCheckout")):
            applier.gaps.append(f"its source {wanted} has include or sparseCheckout")
        else:
            return self._sources.as_in(source.data), posixpath.relpath(path, f"/{self._prefix}")
        return None, ""

    def _find(self, wanted: Identity) -> Document | None:
        if wanted == Identity.of(self._source.data, namespaced=True):
            return self._source
        return self.delivered[wanted].document if wanted in self.delivered else None

    def _deliver(self, applier: Applier, objects: list[Document]) -> list[Finding]:
        """Decrypt and substitute as the applier does, and return what it would fail on."""
        findings: list[Finding] = []
        variables = Variables({})
        if field(applier.document.data, "spec", "postBuild"):
            beside = {Identity.of(each.data, namespaced=True): each for each in objects}

            def find(wanted: Identity) -> Json | None:
                found = self._find(wanted) or beside.get(wanted)
                return found.data if found else None

            try:
                variables = Variables.of(applier.document, find)
            except FindingsError as error:
                findings += error.findings
        for written in objects:
            document, unknown, unset = without_sops(written), list[str](), list[str]()
            try:
                document, unknown, unset = variables.apply(document)
            except FindingsError as error:
                findings += error.findings
            document = _with_common_metadata(document, applier)
            found = Delivered(document, applier, is_encrypted(written.data), (*unknown,), (*unset,))
            applier.objects.append(found)
            self.delivered.setdefault(found.identity, found)
        return findings

    def _sync_objects(self, folder: str) -> tuple[Document, Document]:
        """The source and the Kustomization that Flux Operator, or else Flux's bootstrap, makes."""
        objects = self.synced.objects
        instances = (it for it in objects if is_a(it.data, OPERATOR_GROUP, "FluxInstance"))
        nothing = {"metadata": {"namespace": "flux-system"}}
        instance = next(instances, Document(self._sources.display(folder), nothing))
        sync, home = field(instance.data, "spec", "sync"), namespace_of(instance.data)
        kind = text_at(sync, "kind") or "GitRepository"
        metadata = {"name": text_at(sync, "name") or home, "namespace": home}
        ref = {"tag" if kind == "OCIRepository" else "name": field(sync, "ref")}
        source = {"url": field(sync, "url"), "ref": ref}
        applying = {
            "path": text_at(sync, "path") if sync else folder,
            "prune": True,
            "sourceRef": {"kind": kind, "name": metadata["name"]},
        }
        made = [
            {"apiVersion": f"{group}/v1", "kind": own, "metadata": metadata, "spec": spec}
            for group, own, spec in (
                (SOURCE_GROUP, kind, source),
                (KUSTOMIZE_GROUP, "Kustomization", applying),
            )
        ]
        try:
            made = patched(made, mappings_at(instance.data, "spec", "kustomize", "patches"))
        except ValueError as error:
            message = f"these patches cannot be applied to the sync: {error}"
            self.findings.append(instance.finding(("spec", "kustomize"), "flux", message))
        in_git = {Identity.of(each.data, namespaced=True): each for each in objects}
        root = (*instance.root, "spec", "sync")
        first, second = (
            in_git.get(Identity.of(each)) or Document(instance.file, each, instance.source, root)
            for each in made
        )
        return first, second


def repository_of(url: str) -> str:
    """A repository's host and path, without the way in which a URL reaches it."""
    return _AROUND_REPOSITORY.sub("", url)


def _origin(source: Json) -> tuple[object, ...]:
    """What a source fetches. Another way to reach the same repository is no other origin."""
    ref = field(source, "spec", "ref")
    if branch := text_at(ref, "branch"):
        ref = {"name": f"refs/heads/{branch}"} | {k: v for k, v in ref.items() if k != "branch"}
    return source.get("kind"), repository_of(text_at(source, "spec", "url")), ref


def _with_common_metadata(document: Document, applier: Applier) -> Document:
    common = field(applier.document.data, "spec", "commonMetadata")
    metadata = field(document.data, "metadata")
    if not (isinstance(common, dict) and isinstance(metadata, dict)):
        return document
    for place in ("labels", "annotations"):
        layers = [
            each for each in (metadata.get(place), common.get(place)) if isinstance(each, dict)
        ]
        if merged := {key: value for each in layers for key, value in each.items()}:
            metadata = metadata | {place: merged}
    return dataclasses.replace(document, data=document.data | {"metadata": metadata})
