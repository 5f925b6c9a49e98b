"""What Flux does when the delivery graph changes, and which changes to it are harmless."""

import dataclasses
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from bp_crossplane.fleet import PLACEHOLDER, Sovereign
from bp_crossplane.fleet.delivery import Applier, Delivered, source_of, uninstalls
from bp_crossplane.manifests import (
    Document,
    Identity,
    Json,
    format_path,
    is_a,
    leaves,
    some,
    text_at,
)
from bp_crossplane.plan.fields import differences
from bp_crossplane.plan.history import History, is_held
from bp_crossplane.plan.model import IF_MEANT, Change, Hazard, HazardType, object_name

_TIMING = "interval retryInterval timeout suspend serviceAccountName dependsOn wait"
_ACCESS = "interval timeout suspend secretRef certSecretRef proxySecretRef serviceAccountName "
_ACCESS += "provider insecure verify"
# The fields of `spec` that cannot make an object deliver anything else, or whose effect the plan
# simulates. A change to any other field of an object that delivers or holds claims is `unknown`.
_HARMLESS = {
    "FluxInstance": "distribution sync kustomize storage sharding wait migrateResources",
    "Kustomization": f"{_TIMING} healthChecks healthCheckExprs prune force deletionPolicy",
    "ResourceSet": _TIMING,
    "HelmRelease": f"{_TIMING} install upgrade uninstall driftDetection healthCheckExprs "
    "maxHistory test",
    "GitRepository": _ACCESS,
    "OCIRepository": _ACCESS,
    "HelmRepository": _ACCESS,
    "Bucket": _ACCESS,
}
# These too, where all that the object applies could be followed in both revisions.
_IF_FOLLOWED = (
    "path sourceRef patches images components targetNamespace namePrefix nameSuffix postBuild "
    "commonMetadata decryption inputs inputsFrom inputStrategy resources resourcesTemplate steps "
    "url ref ignore"
)
_HELM = "helm.toolkit.fluxcd.io"
_INERT = ("Namespace", "ServiceAccount")


class Departed(NamedTuple):
    """An object that has left Git, as it last was there."""

    document: Document
    # Whether Flux did not prune it.
    lives_on: bool


@dataclasses.dataclass
class Delivery:
    """One sovereign's delivery graph in the base, and in the working tree if it is still there."""

    before: Sovereign
    after: Sovereign | None
    history: History
    # The Secrets that the chart's ProviderConfigs name, as namespace and name.
    credentials: frozenset[tuple[str, str]] = frozenset()
    # Whether the bundle was replaced by the one that bp ships, and its inputs are unchanged.
    is_bundle_update: bool = False
    # The files that the commit changes.
    edited: frozenset[str] = frozenset()

    def live(self, obj: Json) -> Delivered | None:
        """Return the version of one of the base's objects that last reached the cluster."""
        found = self.before.delivered.get(Identity.of(obj, namespaced=True))
        return found and self.history.before(found, is_held)

    def is_spared(self, obj: Json) -> bool:
        """Tell whether an object of the base stays in the cluster when its applier drops it."""
        key, live = Identity.of(obj, namespaced=True), self.live(obj)
        if (found := self.before.delivered.get(key)) is None:
            return False
        if live and live.keeps_on_prune:
            return True
        old, after = found.applier, self.after
        if after and (new := after.appliers.get(old.identity)):
            # Either spec may be in force when the commit is first reconciled.
            return not (old.prunes or new.prunes)
        if self.is_spared(old.document.data):
            return old.is_suspended or not old.prunes  # It goes on reading its folder.
        # The claims step may reconcile once more before the bundle removes it.
        is_last_call = old.document is self.before.claims_step and old.prunes
        return not (old.deletes_on_removal or (is_last_call and not self.now(obj)))

    @cached_property
    def departing(self) -> list[Departed]:
        """What leaves Git with this change."""
        return [
            Departed((self.live(data) or found).document, self.is_spared(data))
            for found in self.before.delivered.values()
            if not self.now(data := found.document.data)
        ]

    @cached_property
    def departed(self) -> list[Departed]:
        """What left Git earlier, on the base's plane, and has not come back."""
        found: dict[Identity, Departed] = {}
        later = self.before
        for earlier in self.history.on_this_plane():
            for each in Delivery(earlier, later, self.history).departing:
                found.setdefault(Identity.of(each.document.data, namespaced=True), each)
            later = earlier
        return [
            each
            for key, each in found.items()
            if key not in self.before.delivered and not self.now(each.document.data)
        ]

    def is_followed(self, obj: Json) -> bool:
        """Tell whether an object of the base is an applier, all of whose objects are known."""
        applier = self.before.appliers.get(Identity.of(obj, namespaced=True))
        return applier is not None and not applier.gaps

    def now(self, obj: Json) -> Delivered | None:
        return self.after.delivered.get(Identity.of(obj, namespaced=True)) if self.after else None

    def is_dropped_on_the_way(self, obj: Json) -> bool:
        """Tell whether an object moves to another applier, while the first may prune it."""
        old, new = self.before.delivered.get(Identity.of(obj, namespaced=True)), self.now(obj)
        is_moved = old and new and old.applier.identity != new.applier.identity
        return bool(is_moved) and not self.is_spared(obj)

    def hazards(self, old: Json, new: Json) -> Iterator[Hazard]:
        """Judge an edit to an object by the part that it plays in the delivery."""
        keep = (f"Keep it as it was. {IF_MEANT}",)
        if is_a(new, _HELM, "HelmRelease") and (moved := uninstalls(old, new)):
            why = f"changing {some(moved)} makes Flux uninstall the release, with all that it holds"
            yield Hazard(HazardType.DESTROY, why, keep)
        elif _chart_name(old) != _chart_name(new) and (releases := self._releases_from(new)):
            why = f"another chart makes Flux uninstall {some(releases)}, with all that it holds"
            yield Hazard(HazardType.DESTROY, why, keep)
        elif (role := self.role_of(new)) and (fields := self._unlisted(old, new)):
            why = f"{role}, and the plan cannot see what changing {some(fields)} does"
            yield Hazard.unknown(why)

    def changes(self) -> Iterator[Change]:
        """Report each changed applier that cannot be followed, and what patches do to the sync."""
        for key, new in self.after.appliers.items() if self.after else ():
            old = self.before.appliers.get(key)
            if old is None:
                continue
            hazards = []
            has_other_source = (old.source is None) != (new.source is None)
            is_new_gap = len(new.gaps) > len(old.gaps) or has_other_source
            if new.gaps and (is_new_gap or reads(new, self.edited)):
                why = f"the plan cannot see all that it applies: {new.gaps[0]}"
                hazards.append(Hazard.unknown(why))
            elif old.gaps and not new.gaps and (old.prunes or new.prunes):
                why = f"the plan cannot see all that it applied, and may now prune: {old.gaps[0]}"
                hazards.append(Hazard.unknown(why))
            if new.parent is None:
                for was, now in ((old.document, new.document), (old.source, new.source)):
                    hazards += self._of_sync(was.data, now.data) if was and now else ()
            if hazards:
                yield Change("affected", key.kind, object_name(key), hazards=tuple(hazards))

    def _of_sync(self, old: Json, new: Json) -> Iterator[Hazard]:
        """Judge what the FluxInstance's patches change. `redirects` judges its `sync`."""
        instances = [
            [
                it.data["spec"].get("sync")
                for it in each.objects
                if it.data["kind"] == "FluxInstance"
            ]
            for each in (self.before, self.after or self.before)
        ]
        judged = ("path", "url", "ref", "sourceRef") if instances[0] != instances[1] else ()
        fields = [
            format_path(each.path)
            for each in differences(old.get("spec"), new.get("spec"))
            if each.path[0] not in (*_HARMLESS.get(new["kind"], "").split(), *judged, "decryption")
        ]
        if fields:
            why = (
                f"the plan cannot see what changing {some(fields)} of the sync's {new['kind']} does"
            )
            yield Hazard.unknown(why)

    @cached_property
    def _appliers(self) -> list[Applier]:
        return [*self.before.appliers.values(), *(self.after or self.before).appliers.values()]

    def role_of(self, obj: Json) -> str | None:
        """Say how an object delivers or holds claims, if it does."""
        key, found = Identity.of(obj, namespaced=True), self.now(obj)
        if self.is_credential(obj) or key.kind.endswith("ProviderConfig"):
            return "it decides in which account the claims' resources are"
        is_input = key.kind == "ResourceSetInputProvider"
        if is_input and any(each.gaps and each.is_resourceset for each in self._appliers):
            return "it may decide what a ResourceSet applies"
        if key.kind == "FluxInstance" or key in self.before.appliers or self._users_of(key):
            return "it decides what Flux applies"
        bundle = self.before.bundle
        is_bundled = bundle and found and found.applier.identity == Identity.of(bundle.data)
        return "it is part of Crossplane" if is_bundled and key.kind not in _INERT else None

    def is_credential(self, obj: Json) -> bool:
        key = Identity.of(obj, namespaced=True)
        return is_a(obj, "", "Secret") and (key.namespace, key.name) in self._credentials

    @cached_property
    def _credentials(self) -> frozenset[tuple[str, str]]:
        configs = (
            each for key, each in self.before.delivered.items() if "ProviderConfig" in key.kind
        )
        return self.credentials.union(*(secrets_named_in(each.document.data) for each in configs))

    def _releases_from(self, source: Json) -> list[str]:
        """Name the HelmReleases of the base whose `chartRef` is this source."""
        wanted = Identity.of(source, namespaced=True)
        return [
            str(key)
            for key, each in self.before.delivered.items()
            if key.group == _HELM and source_of(each.document.data, "chartRef") == wanted
        ]

    def _users_of(self, source: Identity) -> list[Applier]:
        return [
            each
            for each in self._appliers
            if each.source and Identity.of(each.source.data, namespaced=True) == source
        ]

    def _unlisted(self, old: Json, new: Json) -> list[str]:
        """Name the edited fields that are not known to be harmless."""
        key, found = Identity.of(new, namespaced=True), self.now(new)
        is_bundled = found and found.applier.document is (self.after and self.after.bundle)
        if is_bundled and self.is_bundle_update:
            return []
        harmless = _HARMLESS.get(key.kind, "").split()
        appliers = self._users_of(key) or [it for it in self._appliers if it.identity == key]
        if appliers and not any(each.gaps for each in appliers):
            harmless += _IF_FOLLOWED.split()
        elif is_bundled and key.kind == "OCIRepository":
            harmless.append("ref")  # The chart's version has a judgement of its own.
        # A ResourceSet may select its providers by their labels.
        counted = ("metadata", "labels") if key.kind == "ResourceSetInputProvider" else None
        return [
            format_path(each.path)
            for each in differences(old, new)
            if (each.path[0] not in ("metadata", "apiVersion") or each.path[:2] == counted)
            and not (each.path[0] == "spec" and each.path[1:2] and each.path[1] in harmless)
            and PLACEHOLDER not in str(each.old)
        ]


def _chart_name(source: Json) -> str:
    """Return the name of the chart that an OCIRepository or a HelmChart fetches."""
    path = text_at(source, "spec", "chart") or text_at(source, "spec", "url")
    return path.rstrip("/").rpartition("/")[2]


def reads(reader: Applier | Sovereign, edited: Set[str]) -> bool:
    """Tell whether an edited file, link or submodule is among what Flux reads."""
    on_the_way = {str(folder) for path in reader.files for folder in PurePosixPath(path).parents}
    scanned = tuple("" if each == "." else f"{each}/" for each in reader.scanned)
    return not edited.isdisjoint(reader.files | on_the_way) or any(
        path.startswith(scanned) for path in edited
    )


def secrets_named_in(value: Json) -> set[tuple[str, str]]:
    """Return the namespace and name of each Secret that a `...SecretRef` in a value names."""
    parts: dict[object, Json] = {}
    for path, text in leaves(value):
        if len(path) > 1 and any("secretref" in str(step).lower() for step in path[-3:-1]):
            parts.setdefault(path[:-1], {})[str(path[-1])] = text
    return {(text_at(each, "namespace"), text_at(each, "name")) for each in parts.values()}
