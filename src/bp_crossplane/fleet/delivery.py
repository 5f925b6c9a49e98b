"""The nodes of a sovereign's delivery graph: what applies each object, and Flux's switches.

The switches are those of kustomize-controller 1.8, helm-controller 1.5 and Flux Operator 0.58.
"""

import dataclasses
import functools

from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.manifests import (
    Document,
    Identity,
    Json,
    field,
    is_a,
    name_of,
    namespace_of,
    text_at,
)

KUSTOMIZE_GROUP = "kustomize.toolkit.fluxcd.io"
SOURCE_GROUP = "source.toolkit.fluxcd.io"


def is_applier(obj: Json) -> bool:
    return is_a(obj, KUSTOMIZE_GROUP, "Kustomization") or is_a(obj, OPERATOR_GROUP, "ResourceSet")


def source_of(obj: Json, key: str = "sourceRef") -> Identity:
    """The Flux source that a Kustomization's `sourceRef` or a HelmRelease's `chartRef` names."""
    ref = field(obj, "spec", key)
    namespace = text_at(ref, "namespace") or namespace_of(obj)
    return Identity(SOURCE_GROUP, text_at(ref, "kind"), namespace, text_at(ref, "name"))


@dataclasses.dataclass(eq=False)
class Applier:
    """A Flux Kustomization or a ResourceSet, and what it applies."""

    document: Document
    parent: "Applier | None" = dataclasses.field(default=None, repr=False)
    source: Document | None = None
    objects: list["Delivered"] = dataclasses.field(default_factory=list, repr=False)
    # What could not be followed, each as a clause. With any, `objects` may be incomplete.
    gaps: list[str] = dataclasses.field(default_factory=list)
    # The files that it reads, missing ones too, and the folders in which any file would count.
    files: set[str] = dataclasses.field(default_factory=set)
    scanned: set[str] = dataclasses.field(default_factory=set)

    @functools.cached_property
    def identity(self) -> Identity:
        return Identity.of(self.document.data, namespaced=True)

    @property
    def is_resourceset(self) -> bool:
        return self.identity.group == OPERATOR_GROUP

    @property
    def prunes(self) -> bool:
        """Whether it deletes an object that leaves its build."""
        return self.is_resourceset or self._spec("prune") is True

    @property
    def is_suspended(self) -> bool:
        if self.is_resourceset:
            return self._annotation("reconcile") == "disabled"
        return self._spec("suspend") is True

    @property
    def forces(self) -> bool:
        """Whether it answers a refused edit by deleting the object and creating it again."""
        if self.is_resourceset:
            return self._annotation("force") == "enabled"
        return self._spec("force") is True

    @property
    def deletes_on_removal(self) -> bool:
        """Whether deleting it deletes what it applied."""
        policy = self._spec("deletionPolicy") or "MirrorPrune"
        deletes = self.prunes if policy == "MirrorPrune" else policy != "Orphan"
        return deletes and not self.is_suspended

    @property
    def decrypts(self) -> bool:
        return self._spec("decryption", "provider") == "sops"

    def _spec(self, *path: str) -> object:
        return field(self.document.data, "spec", *path)

    def _annotation(self, name: str) -> str:
        key = f"{OPERATOR_GROUP}/{name}"
        return text_at(self.document.data, "metadata", "annotations", key).lower()


@dataclasses.dataclass(eq=False)
class Delivered:
    """An object as its applier applies it. Its marks are as written, not as they are live."""

    document: Document
    applier: Applier = dataclasses.field(repr=False)
    is_encrypted: bool = False
    # The postBuild variables in it whose values Git does not show. Each stays as ${NAME}.
    unknown_variables: tuple[str, ...] = ()
    # Those that nothing sets, and that have no default: Flux puts nothing in their place.
    unset_variables: tuple[str, ...] = ()

    @functools.cached_property
    def identity(self) -> Identity:
        return Identity.of(self.document.data, namespaced=True)

    @property
    def is_skipped(self) -> bool:
        """Whether Flux leaves it as it is, so that nothing written here reaches the cluster.

        A ResourceSet does not skip such an object, but drops it from its build.
        """
        is_marked = self._has("reconcile", "disabled") or self._has("ssa", "ignore")
        return is_marked and not self.applier.is_resourceset

    @property
    def is_create_only(self) -> bool:
        return self._has("ssa", "ifnotpresent") and not self.applier.is_resourceset

    @property
    def is_forced(self) -> bool:
        return self.applier.forces or self._has("force", "enabled")

    @property
    def keeps_on_prune(self) -> bool:
        return self._has("prune", "disabled") and not self.is_skipped

    def _has(self, name: str, value: str) -> bool:
        key = f"{self.applier.identity.group}/{name}"
        data, places = self.document.data, ("labels", "annotations")
        return any(text_at(data, "metadata", each, key).lower() == value for each in places)


def uninstalls(old: Json, new: Json) -> list[str]:
    """Name the changes to a HelmRelease for which helm-controller first uninstalls its release."""

    def target(release: Json) -> dict[str, str]:
        spec, home = field(release, "spec"), text_at(release, "metadata", "namespace")
        namespace = text_at(spec, "targetNamespace")
        usual_name = f"{namespace}-{name_of(release)}" if namespace else name_of(release)
        chart = text_at(spec, "chart", "spec", "chart").rstrip("/").rpartition("/")[2]
        return {
            "releaseName": text_at(spec, "releaseName") or usual_name,
            "targetNamespace": namespace or home,
            "storageNamespace": text_at(spec, "storageNamespace") or home,
            "chart": chart or text_at(spec, "chartRef", "name"),
        }

    was, will_be = target(old), target(new)
    return [name for name in was if was[name] != will_be[name]]
