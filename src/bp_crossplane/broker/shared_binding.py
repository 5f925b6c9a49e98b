"""A binding that hands out the instance's own credentials, and so creates nothing but a record.

The record is a Secret that the instance owns, so it goes when the instance does.
"""

import base64
import json

from bp_crossplane.broker.answers import Answer, RefusalError
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.composites import SUCCEEDED, owner_reference, to_notes
from bp_crossplane.broker.connection_details import credentials_of
from bp_crossplane.broker.inventory import Instance, Inventory
from bp_crossplane.broker.names import digest, names_of
from bp_crossplane.broker.operations import DELETE
from bp_crossplane.catalog import PREFIX
from bp_crossplane.cluster import Json


class SharedBinding:
    """Its methods return None if there is no such binding.

    VSHN's broker kept no records. On its instances every binding exists, until a record says that
    it was removed.
    """

    def __init__(self, inventory: Inventory, instance: Instance, call: Call) -> None:
        self._inventory, self._instance, self._call = inventory, instance, call
        # With the UID, a later instance of the same name starts without bindings.
        self._name = "binding." + digest(instance.body["metadata"]["uid"] + call.binding_id)
        self._record = inventory.cluster.get(inventory.secrets, self._name)
        self._is_made_by_vshn = instance.note("request") is None
        self._attributes: Json | None = None
        if self._record:
            self._attributes = json.loads(base64.b64decode(self._record["data"]["attributes"]))
        self._exists = self._attributes is not None or (self._is_made_by_vshn and not self._record)

    def bind(self) -> Answer:
        is_new = self._attributes is None
        if not is_new and self._attributes != self._call.binding_attributes:
            raise RefusalError(409, "a binding with this ID exists, with other attributes")
        body = self._credentials()
        if is_new:
            self._write(self._call.binding_attributes)
        return Answer(201 if is_new else 200, body)

    def unbind(self) -> Answer | None:
        if not self._exists:
            return None
        if self._record and not self._is_made_by_vshn:
            self._inventory.cluster.delete(self._inventory.secrets, self._record)
        else:
            self._write(None)
        return Answer(200)

    def fetch(self) -> Answer | None:
        if not self._exists:
            return None
        parameters = (self._attributes or {}).get("parameters", {})
        return Answer(200, self._credentials() | {"parameters": parameters})

    def poll(self) -> Answer | None:
        """VSHN's broker answered 202 to a bind, so a platform may still be polling for one."""
        if not self._exists or self._call.operation == DELETE:
            return None
        return Answer(200, {"state": SUCCEEDED})

    def _credentials(self) -> Json:
        name = names_of(self._call.binding_id)[0]
        return {"credentials": credentials_of(self._inventory, self._instance, name)}

    def _write(self, attributes: Json | None) -> None:
        cluster, secrets = self._inventory.cluster, self._inventory.secrets
        content = {"stringData": {"attributes": json.dumps(attributes)}}
        if self._record:
            cluster.replace(secrets, self._record | content)
            return
        metadata = {
            "name": self._name,
            "labels": {PREFIX + "instance": self._instance.name},
            "annotations": to_notes({"binding": self._call.binding_id}),
            "ownerReferences": [owner_reference(self._instance.body)],
        }
        cluster.create(secrets, {"metadata": metadata} | content)
