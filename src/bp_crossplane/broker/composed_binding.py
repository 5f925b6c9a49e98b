"""A binding that is a composite of its own, such as a user of a database."""

import json
import secrets

from bp_crossplane.broker import operations
from bp_crossplane.broker.answers import Answer, RefusalError, busy
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.composites import (
    SUCCEEDED,
    Composite,
    new_composite,
    owner_reference,
)
from bp_crossplane.broker.connection_details import credentials_of, password_secret
from bp_crossplane.broker.instances import OWNER_LABELS, PARENT
from bp_crossplane.broker.inventory import Instance, Inventory
from bp_crossplane.broker.names import digest, names_of
from bp_crossplane.broker.offerings import BindingKind
from bp_crossplane.broker.operations import CREATE, DELETE
from bp_crossplane.catalog import PREFIX
from bp_crossplane.cluster import Json
from bp_crossplane.credentials import MissingValueError


class ComposedBinding:
    """Its methods return None if there is no such binding."""

    def __init__(
        self, inventory: Inventory, instance: Instance, call: Call, kind: BindingKind
    ) -> None:
        self._inventory, self._instance, self._call, self._kind = inventory, instance, call, kind
        self._cluster = inventory.cluster
        self._names = names_of(call.binding_id)
        bodies = (self._cluster.get(kind.resource, name) for name in self._names)
        found = next(filter(None, bodies), None)
        self._is_taken = found is not None
        self._composite = (
            Composite(kind.resource, found) if found and self._is_ours(found) else None
        )

    def bind(self) -> Answer:
        if self._composite is None:
            if self._is_taken:
                raise RefusalError(409, "a binding of another instance has this ID")
            self._create()
            return Answer(202, {"operation": CREATE})
        if self._composite.is_deleting:
            raise busy("a binding with this ID is being deleted")
        first = self._composite.note("request")
        if first["digest"] != self._digest() if first else self._call.parameters:
            raise RefusalError(409, "a binding with this ID exists, with other attributes")
        composite = self._settled(self._composite)
        if operations.is_usable(composite):
            return Answer(200, self._credentials(composite))
        return Answer(202, {"operation": CREATE})

    def unbind(self) -> Answer | None:
        if self._composite is None:
            self._remove_password()
            return None
        if not self._composite.is_deleting:
            self._inventory.delete(self._kind.resource, self._composite.body)
        return Answer(202, {"operation": DELETE})

    def fetch(self) -> Answer | None:
        composite = self._composite and self._settled(self._composite)
        if composite is None or composite.is_deleting or not operations.is_created(composite):
            return None
        parameters = {name: it for name, it in composite.parameters.items() if name != PARENT}
        return Answer(200, self._credentials(composite) | {"parameters": parameters})

    def poll(self) -> Answer | None:
        if self._composite:
            return operations.polled(self._settled(self._composite), self._call.operation)
        if self._call.operation == DELETE:
            self._remove_password()
        return None

    def _settled(self, composite: Composite) -> Composite:
        """A platform fetches the credentials once it is told of success, so they must be there."""
        if operations.running(composite) and composite.verdict()[0] == SUCCEEDED:
            try:
                self._credentials(composite)
            except MissingValueError:
                return composite
        return self._inventory.settled(composite)

    def _credentials(self, composite: Composite) -> Json:
        found = credentials_of(self._inventory, self._instance, composite.name, composite)
        return {"credentials": found}

    def _digest(self) -> str:
        return digest(json.dumps(self._call.binding_attributes, sort_keys=True))

    def _is_ours(self, obj: Json) -> bool:
        labels = obj["metadata"].get("labels") or {}
        return bool(labels.get(PREFIX + "instance") == self._instance.name)

    def _create(self) -> None:
        instance, parent = self._instance, self._instance.label("parent")
        inherited = (PREFIX + "instance", PREFIX + "parent", *OWNER_LABELS)
        own = instance.body["metadata"]["labels"]
        labels = {key: own[key] for key in inherited if key in own}
        if instance.cluster:
            labels[PREFIX + "cluster"] = instance.cluster
        request = {"binding_id": self._call.binding_id, "digest": self._digest()}
        wanted = new_composite(
            self._kind.resource,
            self._names[0],
            self._inventory.settings.namespace,
            labels,
            notes={"request": request, "operations": operations.begun(CREATE)},
            spec={
                "compositionRef": {"name": self._kind.composition},
                "parameters": self._call.parameters | ({PARENT: parent} if parent else {}),
            },
        )
        self._cluster.create(self._kind.resource, wanted, dry_run=True)
        if self._kind.has_password:
            self._ensure_password(labels)
        self._inventory.create_dependent(instance, self._kind.resource, wanted)

    def _ensure_password(self, labels: dict[str, str]) -> None:
        """The instance owns it, not the binding: a provider needs it until the user is removed."""
        name = password_secret(self._names[0])
        if existing := self._cluster.get(self._inventory.secrets, name):
            if not self._is_ours(existing):
                raise RefusalError(409, "a binding of another instance has this ID")
            return
        owners = [owner_reference(self._instance.body)]
        metadata = {"name": name, "labels": labels, "ownerReferences": owners}
        content = {"password": secrets.token_hex(16)}
        self._cluster.create(self._inventory.secrets, {"metadata": metadata, "stringData": content})

    def _remove_password(self) -> None:
        for name in self._names if self._kind.has_password else ():
            secret = self._cluster.get(self._inventory.secrets, password_secret(name))
            if secret and self._is_ours(secret):
                self._cluster.delete(self._inventory.secrets, secret)
