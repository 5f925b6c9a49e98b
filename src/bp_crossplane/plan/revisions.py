"""One sovereign in one revision, with its objects sorted by what applies them."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property

from bp_crossplane.blueprint import Api, Blueprint
from bp_crossplane.fleet import Fleet, Sovereign
from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.fleet.sources import MANIFEST_SUFFIXES
from bp_crossplane.manifests import Document, FindingsError, Identity, Json, field, mappings_at
from bp_crossplane.plan.delivery import Delivery
from bp_crossplane.plan.history import is_held
from bp_crossplane.plan.objects import by_identity
from bp_crossplane.plan.stored import StoredClaim, logic_of


@dataclasses.dataclass
class SovereignAtRevision:
    """A sovereign and the blueprint that it runs. For the working tree, `base` is the other."""

    fleet: Fleet
    sovereign: Sovereign
    blueprint: Blueprint
    base: "SovereignAtRevision | None" = None
    # How Flux goes from the base to the working tree. None for a new sovereign.
    delivery: Delivery | None = None
    is_base: bool = False
    # Claims with an encrypted or substituted value that they need. They count as plain objects.
    opaque: frozenset[Identity] = frozenset()

    @property
    def runs_crossplane(self) -> bool:
        return self.sovereign.plane == "crossplane"

    @cached_property
    def values(self) -> Json:
        return self.blueprint.values(self.sovereign.values)

    @cached_property
    def has_same_apis(self) -> bool:
        """Whether each API that the base installs still has its XRD, Compositions and values."""
        if self.base is None:
            return False
        now = {api.name: (api.xrd.data, logic_of(api, self.values)) for api in self.blueprint.apis}
        return all(
            now.get(api.name) == (api.xrd.data, logic_of(api, self.base.values))
            for api in self.base.blueprint.apis
            if api.is_enabled(self.base.values)
        )

    @cached_property
    def claims(self) -> dict[Identity, StoredClaim]:
        """The claims in Git, whether or not the plane applies them."""
        before = self.base.claims if self.base and self.base.runs_crossplane else {}
        claims = {}
        for document in self._applied:
            if api := self._api_of(document.data):
                identity = api.identity(document.data)
                previous = before.get(identity)
                if identity.namespace and self.runs_crossplane and not self.is_base:
                    _require_namespace(document, previous)
                claims[identity] = self._stored(self._in_force(document, previous), previous)
        return claims

    @cached_property
    def own_objects(self) -> dict[Identity, Document]:
        """The objects in the claims' folder that are not claims."""
        listed = (it for it in self.sovereign.infrastructure if not self._api_of(it.data))
        applied = set(map(id, self._applied))
        return by_identity(each for each in listed if id(each) in applied)

    @cached_property
    def synced(self) -> dict[Identity, Document]:
        """What the sync and users' appliers apply, except claims, the bundle and its inputs."""
        sovereign = self.sovereign
        return by_identity(
            each
            for each in (*sovereign.objects, *sovereign.elsewhere)
            if each is not sovereign.bundle and each is not sovereign.provider
            if not (self.runs_crossplane and self._api_of(each.data))
        )

    def delivered(self, obj: Json) -> Delivered | None:
        return self.sovereign.delivered.get(Identity.of(obj, namespaced=True))

    @property
    def _applied(self) -> list[Document]:
        if self.runs_crossplane:
            return [each.document for each in self.sovereign.delivered.values()]
        return self.sovereign.infrastructure

    def _in_force(self, document: Document, previous: StoredClaim | None) -> Document:
        """Return the version of a claim that Crossplane acts on, if Git's is held back."""
        found = self.delivered(document.data)
        if not (found and is_held(found) and self.delivery):
            return document
        if self.is_base:
            return (self.delivery.live(document.data) or found).document
        return previous.document if previous else document

    @property
    def plain_objects(self) -> list[Document]:
        """Every object that Flux applies from Git and that is not a claim."""
        return [*self.own_objects.values(), *self.synced.values()]

    @cached_property
    def bundled(self) -> dict[Identity, Document]:
        """The bundle's objects, without what is compared elsewhere: templates and chart values."""
        sovereign = self.sovereign
        found = [_without_values(each) for step in sovereign.steps.values() for each in step]
        if bundle := sovereign.bundle:
            steps = [
                {name: value for name, value in step.items() if not name.startswith("resources")}
                for step in mappings_at(bundle.data, "spec", "steps")
            ]
            found.append(_with_spec(bundle, steps=steps))
        if sovereign.provider:
            found.append(_with_spec(sovereign.provider, defaultValues={"cloud": sovereign.cloud}))
        return by_identity(found)

    def unlisted_claims(self) -> dict[Identity, Document]:
        """The claims in files that no kustomization lists."""
        sources = self.fleet.sources
        return {
            api.identity(document.data): document
            for path in sources.below(self.sovereign.infrastructure_folder)
            if path.endswith(MANIFEST_SUFFIXES) and path not in self.sovereign.files
            for document in sources.read(path).documents
            if (api := self._api_of(document.data))
        }

    def check_values(self) -> None:
        """Refuse values that Helm would."""
        provider = self.sovereign.provider
        if provider and (violations := self.blueprint.check_values(self.values)):
            place = ("spec", "defaultValues", "values")
            raise FindingsError(
                provider.finding((*place, *each.path), each.rule, each.message)
                for each in violations
            )

    def _api_of(self, obj: Json) -> Api | None:
        if self.opaque and Identity.of(obj, namespaced=True) in self.opaque:
            return None
        return self.blueprint.api_of(obj) or (self.base._api_of(obj) if self.base else None)

    def _stored(self, document: Document, previous: StoredClaim | None) -> StoredClaim:
        """Helm keeps an API that is switched off or dropped, so its claims run as they did."""
        sides = (self, self.base) if self.base and self.base.runs_crossplane else (self,)
        for side in sides:
            api = side.blueprint.api_of(document.data)
            if api and (api.is_enabled(side.values) or not self.runs_crossplane):
                return StoredClaim(document, api, side.blueprint, side.values, previous)
        if previous:
            return previous.continued(document)
        if api and self.is_base:
            return StoredClaim(document, api, self.blueprint, self.values)
        message = (
            f"the chart does not install {document.data['kind']} here; switch its family on in "
            "the sovereign's values"
        )
        raise FindingsError([document.finding(("kind",), "family", message)])


def opaque_claims(sovereign: Sovereign | None, blueprint: Blueprint) -> Iterator[Identity]:
    """Find the claims that cannot be admitted, since Git hides one of their values."""
    for key, found in sovereign.delivered.items() if sovereign else ():
        data = found.document.data
        if (found.is_encrypted or found.unknown_variables) and blueprint.api_of(data):
            kind = blueprint.kinds.get(data["apiVersion"], data["kind"])
            if kind and kind.admit(data).violations:
                yield key


def _require_namespace(document: Document, previous: StoredClaim | None) -> None:
    is_edited = previous is None or previous.document.data != document.data
    if is_edited and not field(document.data, "metadata", "namespace"):
        message = f"{Identity.of(document.data)} needs metadata.namespace for Flux; add it"
        raise FindingsError([document.finding(("metadata",), "namespace", message)])


def _with_spec(document: Document, **fields: object) -> Document:
    data = document.data | {"spec": document.data["spec"] | fields}
    return Document(document.file, data, document.source, document.root)


def _without_values(document: Document) -> Document:
    stage = field(document.data, "spec", "values", "stage")
    is_ours = stage and document.data["kind"] == "HelmRelease"
    return _with_spec(document, values={"stage": stage}) if is_ours else document
