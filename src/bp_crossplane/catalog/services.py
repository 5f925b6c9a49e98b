"""A service is an XRD, and its plans are the Compositions that share its ID.

Reads them as vshn/crossplane-service-broker v0.13.0 does. Known differences: any name is served;
services are sorted by name; `bindings_retrievable` and `tags` are there even when false or empty;
an empty description becomes the name; a label that is not a boolean counts as absent; and plans
have `schemas`.
"""

import dataclasses
import json
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, Self

from bp_crossplane.catalog.schemas import Json, parameters_schema

PREFIX = "service.syn.tools/"
_ANY_PARAMETERS = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def parse_boolean(text: str | None) -> bool | None:
    """Read what Go's ParseBool reads, and return None for anything else."""
    if text in ("1", "t", "T", "true", "True", "TRUE"):
        return True
    return False if text in ("0", "f", "F", "false", "False", "FALSE") else None


def broker_fields(obj: Json) -> dict[str, str]:
    """Read the labels and annotations of an object, without their prefix."""
    metadata = obj["metadata"]
    entries = (metadata.get("annotations") or {}) | (metadata.get("labels") or {})
    return {key.removeprefix(PREFIX): entries[key] for key in entries if key.startswith(PREFIX)}


@dataclasses.dataclass(frozen=True)
class Plan:
    id: str
    fields: dict[str, str]
    labels: dict[str, str]

    @property
    def name(self) -> str:
        return self.fields["plan"]

    @property
    def is_bindable(self) -> bool:
        return parse_boolean(self.fields.get("bindable")) is not False

    def entry(self, schemas: Json) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "description": self.fields.get("description") or self.name,
            "free": False,
            "bindable": self.is_bindable,
            "metadata": _parsed(self.fields.get("metadata"), {"displayName": self.name}),
        } | ({"schemas": schemas} if schemas else {})


@dataclasses.dataclass(frozen=True)
class Service:
    xrd: Json
    fields: dict[str, str]
    # By their IDs, in the order of their names.
    plans: dict[str, Plan]
    # The XRD of the kind that each binding creates, if it is known.
    binding_xrd: Json | None = None

    @classmethod
    def read_all(cls, xrds: Iterable[Json], compositions: Iterable[Json]) -> list[Self]:
        """Find the services among XRDs. Of a Composition, only the metadata is read."""
        described = [(xrd, broker_fields(xrd)) for xrd in xrds]
        bindings = {fields.get("binding-of"): xrd for xrd, fields in described}
        plans = [
            Plan(each["metadata"]["name"], fields, each["metadata"]["labels"])
            for each in compositions
            if (fields := broker_fields(each)).get("plan")
        ]
        plans.sort(key=attrgetter("name"))
        services = [
            cls(
                xrd,
                fields,
                {plan.id: plan for plan in plans if plan.fields.get("id") == fields["id"]},
                bindings.get(fields["id"]),
            )
            for xrd, fields in described
            if fields.get("id") and fields.get("name")
        ]
        return sorted(services, key=attrgetter("name"))

    @property
    def id(self) -> str:
        return self.fields["id"]

    @property
    def name(self) -> str:
        return self.fields["name"]

    @property
    def is_bindable(self) -> bool:
        return parse_boolean(self.fields.get("bindable")) is not False

    @property
    def is_updatable(self) -> bool:
        return parse_boolean(self.fields.get("updatable")) is True

    @property
    def api_version(self) -> str:
        return f"{self.xrd['spec']['group']}/{_composed_version(self.xrd)['name']}"

    def entry(self) -> Json:
        schemas = self._schemas()
        return {
            "id": self.id,
            "name": self.name,
            "description": self.fields.get("description") or self.name,
            "bindable": self.is_bindable,
            "instances_retrievable": True,
            "bindings_retrievable": self.is_bindable,
            "plan_updateable": self.is_updatable,
            "tags": [tag for tag in _parsed(self.fields.get("tags"), []) if isinstance(tag, str)],
            "metadata": _parsed(self.fields.get("metadata"), {"displayName": self.name}),
            "plans": [plan.entry(schemas) for plan in self.plans.values()],
        }

    def _schemas(self) -> Json:
        declared = _parameters(self.xrd)
        found = {
            ("service_instance", "create"): parameters_schema(declared),
            ("service_instance", "update"): parameters_schema(declared, for_update=True),
        }
        if self.binding_xrd:
            asked = _without(_parameters(self.binding_xrd), "parent_reference")  # the broker's
            found["service_binding", "create"] = parameters_schema(asked)
        schemas: Json = {}
        for (subject, action), schema in found.items():
            if schema:
                schemas.setdefault(subject, {})[action] = {"parameters": schema}
        return schemas


def catalog_of(services: Iterable[Service]) -> Json:
    """Return the answer to GET /v2/catalog, where a service must have a plan."""
    return {"services": [service.entry() for service in services if service.plans]}


def _composed_version(xrd: Json) -> Json:
    versions: list[Json] = xrd["spec"]["versions"]
    return next((each for each in versions if each.get("referenceable")), versions[0])


def _parameters(xrd: Json) -> Json:
    node: Json = (_composed_version(xrd).get("schema") or {}).get("openAPIV3Schema") or {}
    spec = node.get("properties", {}).get("spec", {})
    return dict(spec.get("properties", {}).get("parameters", _ANY_PARAMETERS))


def _without(schema: Json, name: str) -> Json:
    return schema | {
        "properties": {key: it for key, it in schema.get("properties", {}).items() if key != name},
        "required": [key for key in schema.get("required", []) if key != name],
    }


def _parsed(text: str | None, fallback: Any) -> Any:
    """Read an annotation's JSON, unless it is absent, broken or of another type."""
    try:
        value = json.loads(text or "")
    except ValueError:
        return fallback
    return value if isinstance(value, type(fallback)) else fallback
