"""Provision, update, deprovision, fetch and poll.

Each method may raise ConflictError when another writer was first, and is then called again.
"""

from typing import Any

from bp_crossplane.broker import operations, vshn
from bp_crossplane.broker.answers import Answer, RefusalError, async_required, busy
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.composites import new_composite, with_notes
from bp_crossplane.broker.inventory import Instance, Inventory
from bp_crossplane.broker.names import is_label_value, names_of
from bp_crossplane.broker.offerings import Offering
from bp_crossplane.broker.operations import CREATE, DELETE
from bp_crossplane.broker.reservations import Reservations
from bp_crossplane.catalog import PREFIX, Plan, catalog_of
from bp_crossplane.cluster import ConflictError, Json, RejectedError

PARENT = "parent_reference"
OWNER_LABELS = tuple(f"appcat.vshn.io/owner{part}" for part in ("apiversion", "group", "kind"))
# What VSHN's broker copies from a plan. Compositions may patch from any of them, even if empty.
_FROM_THE_PLAN = (
    *(PREFIX + name for name in ("id", "name", "plan", "cluster", "sla")),
    *OWNER_LABELS,
)
_PLACE = ("organization_guid", "space_guid")


class Instances:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._cluster = inventory, inventory.cluster
        self._reservations = Reservations(inventory.cluster, inventory.secrets)

    def catalog(self, _call: Call) -> Answer:
        served = self._inventory.offerings.served(fresh=True)
        return Answer(200, catalog_of(offering.service for offering in served))

    def provision(self, call: Call) -> Answer:
        call.require("service_id", "plan_id", *_PLACE)
        _refuse_maintenance(call)
        offering = self._inventory.offering(call.service_id, fresh=True)
        names = names_of(call.instance_id)
        if existing := self._holder(names, offering):
            return self._provision_again(call, offering, existing)
        plan = _plan(offering, call.fields["plan_id"])
        if not call.accepts_incomplete:
            raise async_required()
        parent = self._parent(offering, call.parameters)
        wanted = self._new(call, offering, plan, parent)
        self._admitted(offering, wanted)
        with self._reservations.holding(names[0], offering.service.id):
            if self._holder(names, offering):
                raise ConflictError("another request has just made it")
            if parent:
                self._inventory.create_dependent(parent, offering.resource, wanted)
            else:
                self._cluster.create(offering.resource, wanted)
        return Answer(202, {"operation": CREATE})

    def update(self, call: Call) -> Answer:
        call.require("service_id", *call.fields.keys() & {"plan_id"})
        _refuse_maintenance(call)
        instance = self._inventory.find_within(call.instance_id, call.service_id)
        if instance is None:
            raise RefusalError(400, "there is no such instance")
        instance = self._inventory.settled(instance)
        running = operations.running(instance)
        if instance.is_deleting or (running and not running.is_update):
            raise busy("the instance is being provisioned or deleted")
        if not operations.is_created(instance):
            raise RefusalError(422, "the instance could not be provisioned; delete it")
        edited = operations.with_choice(instance.body, self._choice(call, instance))
        tried = self._cluster.replace(instance.resource, edited, dry_run=True)
        is_same = tried["metadata"]["generation"] == instance.body["metadata"]["generation"]
        if running and not is_same:
            raise busy("another update is in progress")
        if is_same and not running:
            return Answer(200)
        if not call.accepts_incomplete:
            raise async_required()
        if running:
            return Answer(202, {"operation": running.id})
        operation = f"update-{tried['metadata']['generation']}"
        history = operations.begun(operation, operations.history(instance))
        noted = with_notes(edited, operations=history, previous=operations.choice_of(instance))
        self._cluster.replace(instance.resource, noted)
        return Answer(202, {"operation": operation})

    def deprovision(self, call: Call) -> Answer:
        call.require("service_id", "plan_id")
        instance = self._inventory.find_within(call.instance_id, call.service_id)
        if instance is None:
            raise RefusalError(410, "there is no such instance")
        if not call.accepts_incomplete:
            raise async_required()
        if not instance.is_deleting:
            if user := self._inventory.dependent(instance):
                description = f"{user} still uses the instance; delete or unbind that first"
                raise RefusalError(422, description, "InUseError")
            self._reservations.release(instance.name)  # a killed broker may have left one
            self._inventory.delete(instance.resource, instance.body)
        return Answer(202, {"operation": DELETE})

    def fetch(self, call: Call) -> Answer:
        found = self._inventory.find(call.instance_id, call.service_id)
        instance = found and self._inventory.settled(found)
        if instance is None or not operations.is_created(instance):
            raise RefusalError(404, "there is no such instance, or it is not provisioned yet")
        if operations.running(instance):
            raise busy("an update is in progress")
        ids = {"service_id": instance.offering.service.id, "plan_id": instance.composition}
        return Answer(200, ids | {"parameters": instance.parameters})

    def poll(self, call: Call) -> Answer:
        instance = self._inventory.find(call.instance_id, call.service_id)
        if instance is None:
            raise operations.polled_in_vain("instance", call.operation)
        return operations.polled(self._inventory.settled(instance), call.operation)

    def _holder(self, names: list[str], offering: Offering) -> Instance | None:
        """Find what has taken the ID: a broker's instance of any kind, or anyone's of this one."""
        found = self._inventory.named(names, self._inventory.offerings.served())
        return next(
            (it for it in found if it.is_brokered or it.resource == offering.resource), None
        )

    def _provision_again(self, call: Call, offering: Offering, instance: Instance) -> Answer:
        if not instance.is_brokered:
            raise RefusalError(409, "an instance that no broker made has this name")
        if instance.is_deleting:
            raise busy("an instance with this ID is being deleted")
        instance = self._inventory.settled(instance)
        first = instance.note("request") or call.fields
        if not (
            instance.resource == offering.resource
            and instance.composition == call.fields["plan_id"]
            and all(first[name] == call.fields[name] for name in _PLACE)
            and self._has_parameters(instance, _asked(call, offering, instance.label("parent")))
        ):
            raise RefusalError(409, "an instance with this ID exists, with other attributes")
        if operations.is_usable(instance):
            return Answer(200)
        if not call.accepts_incomplete:
            raise async_required()
        return Answer(202, {"operation": CREATE})

    def _has_parameters(self, instance: Instance, asked: Json) -> bool:
        """The stored ones have their defaults, so the API server adds those before they compare."""
        spec = {"compositionRef": {"name": instance.composition}, "parameters": asked}
        try:
            admitted = self._admitted(instance.offering, {"metadata": {}, "spec": spec})
        except RejectedError:
            return False
        return instance.edited(admitted).parameters == instance.parameters

    def _admitted(self, offering: Offering, obj: Json) -> Json:
        """Have the XRD judge an instance, under a name that is free, and store nothing."""
        unnamed = obj | {"metadata": obj["metadata"] | {"name": "", "generateName": "instance-"}}
        return self._cluster.create(offering.resource, unnamed, dry_run=True)

    def _parent(self, offering: Offering, parameters: Json) -> Instance | None:
        reference = parameters.get(PARENT)
        if reference is None and offering.parent_id is None:
            return None
        names = names_of(reference) if isinstance(reference, str) else []
        parent = self._inventory.parent(offering, names)
        if parent is None or parent.is_deleting:
            raise RefusalError(400, f"the parameter {PARENT} must be the ID of a parent instance")
        return parent

    def _new(self, call: Call, offering: Offering, plan: Plan, parent: Instance | None) -> Json:
        name = names_of(call.instance_id)[0]
        labels = {key: plan.labels.get(key, "") for key in _FROM_THE_PLAN}
        labels[PREFIX + "instance"] = name
        labels[PREFIX + "principal"] = call.principal if is_label_value(call.principal) else ""
        if parent:
            labels[PREFIX + "parent"] = parent.name
        request = {"instance_id": call.instance_id, "principal": call.principal}
        request |= {key: call.fields[key] for key in (*_PLACE, "context") if key in call.fields}
        return new_composite(
            offering.resource,
            name,
            self._inventory.settings.namespace,
            labels,
            notes={"request": request, "operations": operations.begun(CREATE)},
            spec={
                "compositionRef": {"name": plan.id},
                "parameters": _asked(call, offering, parent.name if parent else ""),
            },
        )

    def _choice(self, call: Call, instance: Instance) -> Json:
        """Apply an update's plan and parameters to those of the instance."""
        service = instance.offering.service
        choice = operations.choice_of(instance)
        asked = _asked(call, instance.offering, instance.label("parent"))
        choice["parameters"] = _merged(instance.parameters, asked)
        if choice["parameters"].get(PARENT) != instance.parameters.get(PARENT):
            raise RefusalError(422, f"the parameter {PARENT} cannot change")
        offering = self._inventory.offering(service.id, fresh=True)
        plan = offering.service.plans.get(instance.composition)
        if call.fields.get("plan_id", instance.composition) != instance.composition:
            # The instance's labels outlast a plan that has been retired.
            old = plan.fields if plan else {name: instance.label(name) for name in ("plan", "sla")}
            plan = _plan(offering, call.fields["plan_id"])
            if not offering.service.is_updatable:
                raise RefusalError(422, f"an instance of {service.name} cannot change its plan")
            if objection := self._inventory.settings.plan_rules.objection(old, plan.fields):
                raise RefusalError(422, objection)
        if plan is None:
            return choice
        labels = {key: plan.labels.get(key, "") for key in operations.PLAN_LABELS}
        return choice | {"composition": plan.id, "labels": labels}


def _asked(call: Call, offering: Offering, parent_name: str) -> Json:
    """Return the parameters as they are stored. A Composition needs a parent's name, not its ID."""
    parameters = vshn.adapted(offering.service, call.parameters)
    reference = parameters.get(PARENT)
    is_parent = isinstance(reference, str) and parent_name in names_of(reference)
    return parameters | {PARENT: parent_name} if is_parent else parameters


def _plan(offering: Offering, plan_id: str) -> Plan:
    if plan := offering.service.plans.get(plan_id):
        return plan
    raise RefusalError(400, f"plan_id names no plan of {offering.service.name}")


def _refuse_maintenance(call: Call) -> None:
    if call.fields.get("maintenance_info", {}).get("version"):
        raise RefusalError(422, "no plan has a maintenance version", "MaintenanceInfoConflict")


def _merged(old: Any, change: Any) -> Any:
    """A JSON merge patch: objects merge, null removes, and anything else replaces."""
    if not isinstance(change, dict):
        return change
    old = old if isinstance(old, dict) else {}
    kept = {name: value for name, value in old.items() if name not in change}
    return kept | {
        name: _merged(old.get(name), it) for name, it in change.items() if it is not None
    }
