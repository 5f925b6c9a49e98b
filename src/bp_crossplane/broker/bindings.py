"""Bind, unbind, fetch and poll: the checks that all bindings share.

Each method may raise ConflictError when another writer was first, and is then called again.
"""

from bp_crossplane.broker import operations, vshn
from bp_crossplane.broker.answers import Answer, RefusalError, busy
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.composed_binding import ComposedBinding
from bp_crossplane.broker.inventory import Instance, Inventory
from bp_crossplane.broker.shared_binding import SharedBinding
from bp_crossplane.credentials import MissingValueError


class Bindings:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory

    def bind(self, call: Call) -> Answer:
        call.require("service_id", "plan_id")
        instance = self._inventory.find_within(call.instance_id, call.service_id)
        if instance is None:
            raise RefusalError(400, "there is no such instance")
        service = instance.offering.service
        plan = service.plans.get(instance.composition)
        if not (plan or service).is_bindable or service.name in vshn.NEVER_BOUND:
            raise RefusalError(422, "this plan cannot be bound", "BindingNotSupported")
        instance = self._inventory.settled(instance)
        if instance.is_deleting or operations.running(instance):
            raise busy("the instance is being provisioned, updated or deleted")
        if not operations.is_created(instance):
            raise RefusalError(422, "the instance could not be provisioned; delete it")
        if not operations.is_usable(instance):
            raise busy("the instance is not ready")
        if call.fields["plan_id"] != instance.composition:
            raise RefusalError(400, "plan_id is not the plan of the instance")
        try:
            return self._binding(instance, call).bind()
        except MissingValueError as error:
            raise busy(str(error)) from None

    def unbind(self, call: Call) -> Answer:
        """This works on an instance that is broken, too."""
        call.require("service_id", "plan_id")
        instance = self._inventory.find_within(call.instance_id, call.service_id)
        if answer := instance and self._binding(instance, call).unbind():
            return answer
        raise RefusalError(410, "there is no such binding")

    def fetch(self, call: Call) -> Answer:
        instance = self._inventory.find(call.instance_id, call.service_id)
        try:
            if answer := instance and self._binding(instance, call).fetch():
                return answer
        except MissingValueError as error:
            raise RefusalError(404, f"the binding is not ready: {error}") from None
        raise RefusalError(404, "there is no such binding, or it is not ready yet")

    def poll(self, call: Call) -> Answer:
        instance = self._inventory.find(call.instance_id, call.service_id)
        if answer := instance and self._binding(instance, call).poll():
            return answer
        raise operations.polled_in_vain("binding", call.operation)

    def _binding(self, instance: Instance, call: Call) -> ComposedBinding | SharedBinding:
        if kind := instance.offering.binding_kind:
            return ComposedBinding(self._inventory, instance, call, kind)
        return SharedBinding(self._inventory, instance, call)
