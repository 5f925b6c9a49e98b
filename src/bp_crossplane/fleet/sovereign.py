"""A fleet's sovereigns, each as Flux would see it."""

import dataclasses
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from bp_crossplane.errors import InputError
from bp_crossplane.fleet.bootstrap import BOOTSTRAP, PLANES, Bootstrap, Plane, read_bootstrap
from bp_crossplane.fleet.bundle import BUNDLE, is_bundle
from bp_crossplane.fleet.delivery import Applier, Delivered
from bp_crossplane.fleet.graph import Graph
from bp_crossplane.fleet.kustomize import Build, build, read_kustomization
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP, render_resourceset
from bp_crossplane.fleet.sources import Sources, joined
from bp_crossplane.manifests import (
    Document,
    FieldPath,
    Finding,
    FindingsError,
    Identity,
    Json,
    did_you_mean,
    field,
    is_a,
    mappings_at,
    name_of,
    namespace_of,
    text_at,
    without_sops,
)
from bp_crossplane.workspace import Workspace

CLUSTERS = "clusters"
CLAIMS_NAMESPACE = "infrastructure"


@dataclasses.dataclass
class Sovereign:
    """One sovereign's files, built and rendered but not judged.

    With `findings`, some part could not be loaded, and the rest may be incomplete. Objects share
    parts with those of other sovereigns, so they must not be changed.
    """

    name: str
    # What the selector says. None if it selects neither plane or both.
    plane: Plane | None = None
    selector: Document | None = None
    # What Flux syncs from the sovereign's folder: the FluxInstance and the selected plane.
    objects: list[Document] = dataclasses.field(default_factory=list)
    # What infrastructure/ builds. Only the crossplane plane applies it, in the bundle's last step.
    infrastructure: list[Document] = dataclasses.field(default_factory=list)
    bundle: Document | None = None
    # The released name of `input_provider`.
    provider: Document | None = None
    # The bundle's rendered objects, by step and in order.
    steps: dict[str, list[Document]] = dataclasses.field(default_factory=dict)
    # Every file that the above depends on, missing ones too, as paths from the workspace.
    files: set[str] = dataclasses.field(default_factory=set)
    findings: list[Finding] = dataclasses.field(default_factory=list)
    # Its kustomizations' entries that are fetched over the network.
    remotes: list[tuple[Document, FieldPath]] = dataclasses.field(default_factory=list)
    # The delivery graph: all that applies objects, parents first, and every object applied.
    appliers: dict[Identity, Applier] = dataclasses.field(default_factory=dict)
    delivered: dict[Identity, Delivered] = dataclasses.field(default_factory=dict)
    # What the appliers other than the sync, the bundle and its claims step apply.
    elsewhere: list[Document] = dataclasses.field(default_factory=list)
    # What is wrong in their files. It stops neither the sync nor the claims step.
    warnings: list[Finding] = dataclasses.field(default_factory=list)
    # The folders in which any file would be applied.
    scanned: set[str] = dataclasses.field(default_factory=set)

    @property
    def folder(self) -> str:
        return f"{CLUSTERS}/{self.name}"

    @property
    def infrastructure_folder(self) -> str:
        return f"{self.folder}/infrastructure"

    @property
    def plane_folder(self) -> str:
        return f"{self.infrastructure_folder}/resource-plane"

    @property
    def input_provider(self) -> Document | None:
        """The ResourceSetInputProvider that holds the inputs."""
        return self.provider

    @property
    def inputs(self) -> Json:
        """The sovereign's facts. The native plane has none."""
        provider = self.input_provider
        inputs = field(provider.data, "spec", "defaultValues") if provider else None
        return inputs if isinstance(inputs, dict) else {}

    @property
    def cloud(self) -> str | None:
        return text_at(self.inputs, "cloud") or None

    @property
    def values(self) -> Json:
        """What the bundle gives the chart, but for `stage`; `Blueprint.values` adds defaults."""
        release = self.rendered("HelmRelease", "bp-crossplane-apis")
        values = field(release.data, "spec", "values") if release else None
        given = values if isinstance(values, dict) else {"cluster": {"name": self.name}}
        return {key: value for key, value in given.items() if key != "stage"}

    @property
    def claims_step(self) -> Document | None:
        """The Flux Kustomization that applies infrastructure/."""
        return self.rendered("Kustomization", "bp-crossplane-claims")

    @property
    def bundled(self) -> list[Document]:
        """The bundle's rendered objects."""
        return [each for step in self.steps.values() for each in step]

    def rendered(self, kind: str, name: str) -> Document | None:
        """Find one of the bundle's objects."""
        named = (each for each in self.bundled if name_of(each.data) == name)
        return next((each for each in named if each.data["kind"] == kind), None)


class Fleet:
    """The sovereigns of a workspace, which may be an export of some Git revision.

    Findings name files as the user can open them, or with `prefix`, as that plus their path from
    the workspace. Files are remembered, so make a new Fleet after changing one.
    """

    def __init__(
        self,
        workspace: Workspace,
        prefix: str | None = None,
        *,
        top: Path | None = None,
        fetch: Callable[[str], object] | None = None,
    ) -> None:
        """For an export: `top` is its repository's, and `fetch` puts a path there before use."""
        self.workspace = workspace
        self.sources = Sources(workspace, prefix, top, fetch)

    @cached_property
    def bootstrap(self) -> Bootstrap | None:
        """None in a folder that is no fleet. A faulty file is a FindingsError."""
        return read_bootstrap(self.workspace, self.sources.display(BOOTSTRAP))

    @property
    def chart_version(self) -> str | None:
        """The version that the fleet gives its chart, if it is not the blueprint's own."""
        return self.bootstrap.chart_version if self.bootstrap else None

    @cached_property
    def names(self) -> list[str]:
        """The sovereigns in clusters/."""
        if not (self.workspace.root / CLUSTERS).is_dir():
            return []
        with os.scandir(self.workspace.root / CLUSTERS) as entries:
            return sorted(e.name for e in entries if e.is_dir() and self.is_sovereign(e.name))

    def is_sovereign(self, name: str) -> bool:
        """Tell a sovereign's folder from a shared one, and from a cluster that is none of ours."""
        if "/" in name or name[:1] in "_." or not self.sources.is_folder(f"{CLUSTERS}/{name}"):
            return False
        has_plane = self.sources.is_folder(Sovereign(name).plane_folder)
        return has_plane or bool(self.bootstrap and name in self.bootstrap.planes)

    def require(self, name: str) -> None:
        """Refuse a name that is no sovereign's."""
        if name not in self.names:
            fix = did_you_mean(name, self.names, "`bp add-cluster FQDN` adds one")
            raise InputError(f"the fleet has no sovereign {name!r}; {fix}")

    def load(self, name: str) -> Sovereign:
        """Follow all that Flux delivers to one sovereign. Faults become findings."""
        sovereign = Sovereign(name)
        if not self.is_sovereign(name):
            self.require(name)
        graph = Graph(self.sources, sovereign.folder)
        synced, is_built = graph.synced, not graph.synced.findings
        sovereign.objects = [each.document for each in graph.sync.objects]
        self._select_plane(sovereign, synced)
        sovereign.bundle = next((o for o in sovereign.objects if is_bundle(o.data)), None)
        if sovereign.plane == "crossplane" and is_built:
            try:
                _render_bundle(sovereign)
            except FindingsError as error:
                sovereign.findings += error.findings
        bundle = None
        if sovereign.bundle and sovereign.steps:
            bundle = graph.add(sovereign.bundle, graph.sync, sovereign.bundled)
        if bundle and (step := sovereign.claims_step):
            claims = graph.follow_claims(step, bundle, sovereign.infrastructure_folder)
        else:
            claims = build(self.sources, sovereign.infrastructure_folder)
            claims.objects = list(map(without_sops, claims.objects))
        if any(f"{each}/".startswith(f"{sovereign.plane_folder}/") for each in claims.folders):
            loop = "the bundle would apply the plane, which applies the bundle; remove that entry"
            self._refuse(sovereign, sovereign.infrastructure_folder, loop)
        ours = set(graph.appliers)
        graph.follow_the_rest()

        others = [each for key, each in graph.appliers.items() if key not in ours]
        sovereign.appliers, sovereign.delivered = graph.appliers, graph.delivered
        sovereign.infrastructure = claims.objects
        sovereign.elsewhere = [each.document for applier in others for each in applier.objects]
        sovereign.files = synced.files.union(claims.files, *(each.files for each in others))
        sovereign.scanned = {folder for each in others for folder in each.scanned}
        sovereign.remotes = synced.remotes + claims.remotes
        found = sorted({*sovereign.findings, *synced.findings, *claims.findings, *graph.findings})
        sovereign.findings = [each for each in found if each.severity == "error"]
        sovereign.warnings = [each for each in found if each.severity != "error"]
        return sovereign

    def _refuse(self, sovereign: Sovereign, folder: str, message: str) -> None:
        if kustomization := read_kustomization(self.sources, folder, Build()):
            sovereign.findings.append(kustomization.finding(("resources",), "plane", message))

    def _select_plane(self, sovereign: Sovereign, synced: Build) -> None:
        folder = sovereign.plane_folder
        is_cut_off = folder not in synced.folders and not synced.findings
        sovereign.selector = selector = read_kustomization(self.sources, folder, synced)
        if selector is None:
            return
        entries = selector.data.get("resources")
        listed = {joined(folder, str(e)) for e in entries} if isinstance(entries, list) else set()
        selected = [plane for plane in PLANES if f"{folder}/{plane}" in listed]
        if len(selected) == 1:
            sovereign.plane = selected[0]
        else:
            what = "both planes" if selected else "no plane"
            message = f"the selector lists {what}; list exactly one of crossplane and native"
            sovereign.findings.append(selector.finding(("resources",), "plane", message))

        if is_cut_off:
            message = "Flux would never reach the plane; list infrastructure/resource-plane"
            self._refuse(sovereign, sovereign.folder, message)
        for other in PLANES:
            is_listed = any(path.startswith(f"{folder}/{other}/") for path in synced.files)
            if is_listed and sovereign.plane not in (None, other):
                message = f"a kustomization lists {other}/ beside the selected plane; remove that"
                self._refuse(sovereign, sovereign.folder, message)


def _render_bundle(sovereign: Sovereign) -> None:
    bundle, selector = sovereign.bundle, sovereign.selector
    if bundle is None:
        if selector and not sovereign.findings:
            message = f"the crossplane plane lacks the bundle; list {BUNDLE} in crossplane/"
            sovereign.findings.append(selector.finding(("resources",), "plane", message))
        return
    references = mappings_at(bundle.data, "spec", "inputsFrom")
    if len(references) != 1 or not text_at(references[0], "name") or "selector" in references[0]:
        message = "name one input provider: a selector that matches nothing would prune the bundle"
        raise FindingsError([bundle.finding(("spec", "inputsFrom"), "bundle", message)])
    wanted = (namespace_of(bundle.data), references[0]["name"])
    for document in sovereign.objects:
        data = document.data
        is_provider = is_a(data, OPERATOR_GROUP, "ResourceSetInputProvider")
        if is_provider and (namespace_of(data), name_of(data)) == wanted:
            sovereign.provider = document
            if text_at(data, "spec", "type") != "Static":
                message = "bp can only know the inputs of a Static provider; write type: Static"
                raise FindingsError([document.finding(("spec", "type"), "inputs", message)])
            sovereign.steps = render_resourceset(bundle, document)
            return
    message = (
        f"the bundle would stall without the ResourceSetInputProvider {'/'.join(wanted)}; "
        "list inputs.yaml in crossplane/, and keep that name"
    )
    raise FindingsError([(selector or bundle).finding(("resources",), "inputs", message)])
