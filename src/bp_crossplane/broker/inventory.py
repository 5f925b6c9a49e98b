"""Finds instances, and what depends on them. Only a deletion lists; all else is read by name."""

import contextlib
import dataclasses
import uuid
from collections.abc import Iterable, Iterator

from bp_crossplane.broker.answers import RefusalError
from bp_crossplane.broker.composites import Composite, with_notes
from bp_crossplane.broker.names import names_of
from bp_crossplane.broker.offerings import Offering, Offerings
from bp_crossplane.broker.operations import AnyComposite, settled
from bp_crossplane.broker.settings import Settings
from bp_crossplane.catalog import PREFIX
from bp_crossplane.cluster import SECRETS, Cluster, ConflictError, Json, RejectedError, Resource

_ALLOW_DELETE = "compose.openova.io/allow-delete"


@dataclasses.dataclass(frozen=True)
class Instance(Composite):
    offering: Offering

    @property
    def is_brokered(self) -> bool:
        """Hand-written instances share these kinds, and are none of the broker's business."""
        return self.label("instance") == self.name


class Inventory:
    def __init__(self, cluster: Cluster, settings: Settings) -> None:
        self.cluster, self.settings = cluster, settings
        self.offerings = Offerings(cluster, settings.service_ids)
        self.secrets = SECRETS.within(settings.namespace)

    def offering(self, service_id: str, *, fresh: bool = False) -> Offering:
        for offering in self.offerings.served(fresh=fresh):
            if offering.service.id == service_id:
                return offering
        if not fresh:
            return self.offering(service_id, fresh=True)
        raise RefusalError(400, "service_id names no service of the catalog")

    def named(self, names: list[str], offerings: Iterable[Offering]) -> Iterator[Instance]:
        """Yield every composite of these offerings that has one of the names, whoever made it."""
        for offering in offerings:
            for name in names:
                if body := self.cluster.get(offering.resource, name):
                    yield Instance(offering.resource, body, offering)

    def find(self, instance_id: str, likely_service: str) -> Instance | None:
        """Return the instance that a broker made for this ID."""
        tried: set[Resource] = set()
        for fresh in (False, True):
            untried = [it for it in self.offerings.served(fresh=fresh) if it.resource not in tried]
            untried.sort(key=lambda offering: offering.service.id != likely_service)
            for instance in self.named(names_of(instance_id), untried):
                if instance.is_brokered:
                    return instance
            tried.update(offering.resource for offering in untried)
        return None

    def find_within(self, instance_id: str, service_id: str) -> Instance | None:
        """As `find`, for a request that must name the instance's own service."""
        self.offering(service_id)
        instance = self.find(instance_id, service_id)
        if instance and instance.offering.service.id != service_id:
            raise RefusalError(400, "the instance belongs to another service than service_id names")
        return instance

    def parent(self, child: Offering, names: list[str]) -> Instance | None:
        """An offering that names no parent service may have a parent of any."""
        offerings = [
            each
            for each in self.offerings.all()
            if (each.service.id == child.parent_id if child.parent_id else each.is_served)
        ]
        return next((each for each in self.named(names, offerings) if each.is_brokered), None)

    def settled(self, composite: AnyComposite) -> AnyComposite:
        return settled(self.cluster, composite, self.settings.update_timeout)

    def dependent(self, instance: Instance) -> str | None:
        """Name a child or a binding's composite that would be left broken without the instance."""
        searches = [
            (each.resource, "parent")
            for each in self.offerings.all(fresh=True)
            if each.is_served or each.parent_id == instance.offering.service.id
        ]
        if kind := instance.offering.binding_kind:
            searches.append((kind.resource, "instance"))
        for resource, label in searches:
            selector = f"{PREFIX}{label}={instance.name}"
            for found in self.cluster.list(resource, selector, only_metadata=True):
                return f"{resource.kind} {found['metadata']['name']}"
        return None

    def delete(self, resource: Resource, obj: Json) -> None:
        """Delete a composite in the foreground, so that it is gone only after what it has made.

        The deletion guard stops what nobody asked for by name, and the platform has asked.
        """
        try:
            self.cluster.delete(resource, obj, foreground=True)
        except RejectedError as error:
            if _ALLOW_DELETE not in str(error):
                raise
            annotations = obj["metadata"].get("annotations", {}) | {_ALLOW_DELETE: "true"}
            allowed = obj | {"metadata": obj["metadata"] | {"annotations": annotations}}
            self.cluster.delete(resource, self.cluster.replace(resource, allowed), foreground=True)

    def create_dependent(self, owner: Instance, resource: Resource, obj: Json) -> None:
        """Create a child or a binding's composite, unless its owner is deleted at that moment.

        A deletion looks for dependents and then counts only on the version that it read. So the
        owner gets a new version here, and one of the two requests notices the other.
        """
        self.cluster.create(resource, obj)
        if current := self._living(owner):
            with contextlib.suppress(ConflictError):  # someone else has given it one
                self.cluster.replace(owner.resource, with_notes(current, used=uuid.uuid4().hex))
                return
            if self._living(owner):
                return
        while created := self.cluster.get(resource, obj["metadata"]["name"]):
            with contextlib.suppress(ConflictError):
                self.delete(resource, created)
                break
        raise RefusalError(422, f"the instance {owner.name} is being deleted")

    def _living(self, instance: Instance) -> Json | None:
        body = self.cluster.get(instance.resource, instance.name)
        return body if body and "deletionTimestamp" not in body["metadata"] else None
