"""The services that the cluster has now, and what the broker must know to serve each."""

import dataclasses
import json
import time
from collections.abc import Sequence
from functools import cached_property

from bp_crossplane.broker import vshn
from bp_crossplane.catalog import PREFIX, Service
from bp_crossplane.cluster import Cluster, Json, Resource

_CROSSPLANE = "apiextensions.crossplane.io/v1"
XRDS = Resource(_CROSSPLANE, "CompositeResourceDefinition", "compositeresourcedefinitions")
COMPOSITIONS = Resource(_CROSSPLANE, "Composition", "compositions")
_SECONDS_KEPT = 30


@dataclasses.dataclass(frozen=True)
class BindingKind:
    """The composite that each binding creates."""

    resource: Resource
    composition: str
    has_password: bool


@dataclasses.dataclass(frozen=True, eq=False)
class Offering:
    service: Service
    # One that is not served may still be the parent or the child of one that is.
    is_served: bool
    parent_id: str | None

    @cached_property
    def resource(self) -> Resource:
        names = self.service.xrd["spec"]["names"]
        return Resource(self.service.api_version, names["kind"], names["plural"])

    @cached_property
    def binding_kind(self) -> BindingKind | None:
        if (declared := self._declared("binding", vshn.BINDINGS)) is None:
            return None
        resource = Resource(declared["apiVersion"], declared["kind"], declared["plural"])
        return BindingKind(resource, declared["composition"], bool(declared.get("password")))

    @cached_property
    def credentials(self) -> Json | None:
        """Their shape. Without one, they are a copy of the connection Secret."""
        return self._declared("credentials", vshn.CREDENTIALS)

    def _declared(self, field: str, built_in: dict[str, Json]) -> Json | None:
        text = self.service.fields.get(field)
        return dict(json.loads(text)) if text else built_in.get(self.service.name)


class Offerings:
    """Keeps what it reads for a while. Ask for it `fresh` before saying a thing is absent."""

    def __init__(self, cluster: Cluster, service_ids: frozenset[str]) -> None:
        self._cluster, self._service_ids = cluster, service_ids
        self._known: Sequence[Offering] = ()
        self._expiry = -float("inf")

    def all(self, *, fresh: bool = False) -> Sequence[Offering]:
        if not fresh and time.monotonic() < self._expiry:
            return self._known
        known = self._known = self._read()
        self._expiry = time.monotonic() + _SECONDS_KEPT
        return known

    def served(self, *, fresh: bool = False) -> list[Offering]:
        return [offering for offering in self.all(fresh=fresh) if offering.is_served]

    def _read(self) -> list[Offering]:
        xrds = [
            xrd
            for label in ("id", "binding-of")
            for xrd in self._cluster.list(XRDS, PREFIX + label)
        ]
        # Each Composition holds a whole script, which is of no use here.
        plans = self._cluster.list(COMPOSITIONS, PREFIX + "id", only_metadata=True)
        services = Service.read_all(xrds, plans)
        ids = {service.name: service.id for service in services}
        return [
            Offering(
                service,
                is_served=not self._service_ids or service.id in self._service_ids,
                parent_id=service.fields.get("parent-service")
                or ids.get(vshn.PARENTS.get(service.name, "")),
            )
            for service in services
        ]
