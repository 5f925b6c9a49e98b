"""A sovereign's objects, read with one list for each kind. No Secret is among them.

Not even a Secret's metadata is asked for, since kubectl keeps its values in an annotation.
"""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bp_crossplane.manifests import Identity, Json, field, group_of, mappings_at, text_at
from bp_crossplane.status.threads import side_by_side

if TYPE_CHECKING:
    from bp_crossplane.cluster import Cluster, Resource

# An API version and a kind.
TypeMeta = tuple[str, str]
# An API group and a kind.
GroupKind = tuple[str, str]
# The objects below a claim, down to one of them.
Trail = tuple[Identity, ...]

PACKAGES = [("pkg.crossplane.io/v1", kind) for kind in ("Function", "Provider")]
XRDS = ("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
USAGES = ("protection.crossplane.io/v1beta1", "ClusterUsage")
PROVIDER_CONFIG = "ProviderConfig"
# provider-kubernetes saves the values of a Secret that it copies in the spec of its Object.
_ONLY_METADATA = ("kubernetes.crossplane.io", "Object")
_REQUESTS_AT_ONCE = 4


@dataclasses.dataclass
class Snapshot:
    objects: dict[Identity, Json] = dataclasses.field(default_factory=dict)
    # The kinds that the cluster serves, of those that were asked for.
    listed: set[GroupKind] = dataclasses.field(default_factory=set)
    # The XRD of each kind of claim and composite that is the fleet's.
    xrds: dict[GroupKind, Json] = dataclasses.field(default_factory=dict)

    def of_kind(self, type_meta: TypeMeta) -> list[Json]:
        wanted = group_kind(type_meta)
        return [obj for identity, obj in self.objects.items() if identity[:2] == wanted]

    def composite_of(self, obj: Json) -> Json | None:
        """Return a claim's composite, or a composite itself."""
        if self.is_composite(obj):
            return obj
        return self.objects.get(referred(field(obj, "spec", "resourceRef")))

    def composed(self, composite: Json) -> list[Json]:
        home = Identity.of(composite).namespace
        found = (self.objects.get(referred(ref, home)) for ref in _resource_refs(composite))
        return [each for each in found if each]

    def below(self, obj: Json) -> list[tuple[Trail, Json]]:
        """Return a claim's composite and all that it composes at any depth, each with its trail."""
        top = self.composite_of(obj)
        start: Trail = (Identity.of(top),) if top and top is not obj else ()
        found = [(start, top)] if top else []
        for trail, each in found:
            for part in self.composed(each) if self.is_composite(each) else ():
                if Identity.of(part) not in trail:
                    found.append(((*trail, Identity.of(part)), part))
        return found

    def is_composite(self, obj: Json) -> bool:
        xrd = self.xrds.get(Identity.of(obj)[:2])
        return text_at(xrd, "spec", "names", "kind") == text_at(obj, "kind")

    def provider_config_of(self, resource: Json) -> Identity | None:
        """Identify the ProviderConfig that a managed resource names, whether it exists or not."""
        name = text_at(resource, "spec", "providerConfigRef", "name")
        groups = (it for it in _parents(group_of(resource)) if (it, PROVIDER_CONFIG) in self.listed)
        group = next(groups, None)
        is_cluster_wide = not Identity.of(resource).namespace
        return (
            Identity(group, PROVIDER_CONFIG, "", name)
            if group and name and is_cluster_wide
            else None
        )


def take_snapshot(
    cluster: "Cluster",
    delivery: Iterable[TypeMeta],
    ours: set[GroupKind],
    managed: Iterable[TypeMeta],
) -> Snapshot:
    """Read Flux's kinds, the packages, our claims and composites, and all that those compose.

    `managed` are read even if no composite names one, since a dropped resource can be stuck.
    """
    reader = _Reader(cluster)
    snapshot = reader.snapshot
    reader.read([*delivery, *PACKAGES, XRDS, USAGES])

    kinds: list[TypeMeta] = []
    for xrd in snapshot.of_kind(XRDS):
        spec = xrd["spec"]
        names = [spec[each]["kind"] for each in ("names", "claimNames") if each in spec]
        if any((spec["group"], name) in ours for name in names):
            version = next(each["name"] for each in spec["versions"] if each["referenceable"])
            snapshot.xrds |= {(spec["group"], name): xrd for name in names}
            kinds += [(f"{spec['group']}/{version}", name) for name in names]
    reader.read(kinds)

    composites = filter(snapshot.is_composite, snapshot.objects.values())
    refs = (ref for each in composites for ref in _resource_refs(each))
    composed = {*managed, *((text_at(ref, "apiVersion"), text_at(ref, "kind")) for ref in refs)}
    # A provider's ProviderConfig is in its resources' group, or in one above that.
    groups = {parent for each in composed for parent in _parents(group_kind(each)[0])}
    configs = [(reader.versions[it], PROVIDER_CONFIG) for it in groups & reader.versions.keys()]
    reader.read([*composed, *configs])
    return snapshot


class _Reader:
    def __init__(self, cluster: "Cluster") -> None:
        self._cluster = cluster
        self._served: dict[str, list[Resource]] = {}
        self.snapshot = Snapshot()
        groups = {each.partition("/")[0]: each for each in cluster.api_versions()}
        # Kubernetes' own kinds have no provider to report on them, and Secrets are among them.
        self.versions = {
            group: version
            for group, version in groups.items()
            if "." in group and not group.endswith(".k8s.io")
        }

    def read(self, kinds: Iterable[TypeMeta]) -> None:
        cluster, snapshot = self._cluster, self.snapshot
        wanted = {
            each
            for each in kinds
            if group_kind(each)[0] in self.versions and group_kind(each) not in snapshot.listed
        }
        new = sorted({api_version for api_version, _ in wanted} - self._served.keys())
        self._served |= zip(
            new, side_by_side(cluster.resources, new, _REQUESTS_AT_ONCE), strict=True
        )
        resources = [
            each
            for served in self._served.values()
            for each in served
            if (each.api_version, each.kind) in wanted
        ]
        lists = side_by_side(self._list, resources, _REQUESTS_AT_ONCE)
        for resource, objects in zip(resources, lists, strict=True):
            snapshot.listed.add(group_kind((resource.api_version, resource.kind)))
            for obj in objects:
                obj |= {"apiVersion": resource.api_version, "kind": resource.kind}
                obj["metadata"].pop("managedFields", None)  # most of its size
                snapshot.objects[Identity.of(obj)] = obj

    def _list(self, resource: "Resource") -> list[Json]:
        if group_kind((resource.api_version, resource.kind)) != _ONLY_METADATA:
            return [*self._cluster.list(resource)]
        # The empty forProvider still marks each as a managed resource.
        found = self._cluster.list(resource, only_metadata=True)
        return [each | {"spec": {"forProvider": {}}} for each in found]


def group_kind(type_meta: TypeMeta) -> GroupKind:
    return type_meta[0].rpartition("/")[0], type_meta[1]


def referred(ref: Json | None, namespace: str = "") -> Identity:
    """Identify what a reference with an API version, a kind and a name leads to."""
    namespace = text_at(ref, "namespace") or namespace
    return Identity(group_of(ref or {}), text_at(ref, "kind"), namespace, text_at(ref, "name"))


def _resource_refs(composite: Json) -> list[Json]:
    legacy = mappings_at(composite, "spec", "resourceRefs")
    return legacy or mappings_at(composite, "spec", "crossplane", "resourceRefs")


def _parents(group: str) -> list[str]:
    """Return a group and those above it, the nearest first."""
    labels = group.split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]
