"""What a provider would report of an imported resource, made from the state and never a claim."""

from typing import Any

from bp_crossplane.adopt.attributes import Attributes, without_unset
from bp_crossplane.adopt.inventory import Resource
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.manifests import Identity, Json, field, group_of
from bp_crossplane.simulate import FakeProvider, Provider, external_name

_ABSENT = {"type": "Synced", "status": "False", "message": "external resource does not exist"}
_FOUND = [{"type": "Ready", "status": "True"}, {"type": "Synced", "status": "True"}]


class StateProvider(Provider):
    """Finds one resource and its parts as the state has them, and never changes them."""

    def __init__(self, registry: Registry, resource: Resource) -> None:
        self._registry, self._tables = registry, registry.tables
        # For what is not in any cloud, such as a Usage.
        self._others = FakeProvider(
            registry.blueprint.tables, Identity("", resource.ref.kind, "", "")
        )
        # Each object's `status.atProvider`, by Kind.group and ID.
        self._objects: dict[tuple[str, str], Json] = {}
        adopter, values = resource.kind.adopter, resource.attributes
        own_kind = adopter.managed_kinds[resource.instances[0].type]
        own = self._read(own_kind, values.values | adopter.read_back(values))
        self._add(own_kind, resource.id, own | resource.at_provider)
        for part in resource.parts.values():
            if kind := part.adopter.managed_kind:
                values, parent = part.attributes, {part.adopter.parent: resource.id}
                fields = self._read(kind, values.values | part.adopter.read_back(values) | parent)
                by_fields = self._tables[kind].id_of({"spec": {"forProvider": fields}})
                self._add(kind, by_fields or values.need_text("id"), fields)

    def find(self, managed: Json) -> Json | None:
        """Look a managed resource up as its provider would: by external name, or by its fields."""
        kind = f"{managed['kind']}.{group_of(managed)}"
        if kind not in self._tables:
            return None
        name = external_name(managed) or self._tables[kind].id_of(managed)
        return self._objects.get((kind, name or ""))

    def observe(self, desired: Json, previous: Json | None) -> Json:
        if not is_managed(desired):
            return self._others.observe(desired, previous)
        found = self.find(desired)
        status = {"atProvider": found, "conditions": _FOUND} if found else {"conditions": [_ABSENT]}
        return desired | {"status": status}

    def _add(self, kind: str, own_id: str, fields: Json) -> None:
        """What the cloud assigns is no concern of a claim's, so the table's examples will do."""
        table = self._tables[kind]
        examples = {
            path: value
            for path, value in (table.reports or {}).items()
            if path.partition("[")[0] not in table.for_provider
        }
        self._objects[kind, own_id] = examples | fields | {"id": own_id}

    def _read(self, kind: str, attributes: Json) -> Json:
        return _read_fields(self._registry.read_back[kind], Attributes(attributes))


def is_managed(resource: Json) -> bool:
    return field(resource, "spec", "forProvider") is not None


def _read_fields(properties: Json, values: Attributes) -> Json:
    """Read each field of a schema from the attribute of that name in snake case."""
    by_letters = {name.lower(): name for name in properties}
    known = {at: name for at in values.values if (name := by_letters.get(at.replace("_", "")))}
    return without_unset({name: _read(properties[name], values, at) for at, name in known.items()})


def _read(schema: Json, values: Attributes, name: str) -> Any:
    match schema:
        case {"items": {"properties": fields}}:
            return [_read_fields(fields, block) for block in values.blocks(name)]
        case {"items": item}:
            return [_read(item, Attributes({name: each}), name) for each in values.items(name)]
        case {"properties": fields}:
            return _read_fields(fields, values.block(name))
        case {"additionalProperties": _}:
            return values.labels(name)
        case {"type": "string"}:
            return values.text(name)
        case {"type": "boolean"}:
            return values.flag(name)
        case {"type": "number" | "integer"} if isinstance(values.values[name], str):
            return values.number(name)
    return values.values[name]
