"""What providers answer.

The fake one imitates crossplane-runtime's managed reconciler, and knows a kind only by its table.
Known differences: every call succeeds at once, a field that cannot change is changed all the same,
and a resource that is looked for exists as its spec describes it, unless it is known not to.
"""

import abc
import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bp_crossplane.blueprint import EXTERNAL_NAME, Family, Table
from bp_crossplane.manifests import FindingsError, Identity, Json, field, text_at
from bp_crossplane.simulate.engine import RESOURCE_KEY
from bp_crossplane.simulate.placeholders import HEALTHY, Placeholders, secret_text

# What tells one external resource from another: its API version, kind and ID.
External = tuple[str, str, str]
# A family's `answers.answer`: the status that a service gives a resource, from its last one.
ServiceAnswer = Callable[[Json, Json], Json | None]

_EVERYTHING = frozenset({"Observe", "Create", "Update", "Delete"})
_ABSENT = [{"type": "Synced", "status": "False", "message": "external resource does not exist"}]
# The reconciler writes the time here before it creates a resource.
CREATE_PENDING = "crossplane.io/external-create-pending"
_SLOT = re.compile(r"\{(\w+)\}")
_NO_TABLE = Table("", "", False, {})


def policies_of(resource: Json) -> frozenset[str]:
    """What may be done to the thing that an object stands for. A plain object is that thing."""
    listed = field(resource, "spec", "managementPolicies")
    if isinstance(listed, list) and "*" not in listed:
        # A list that names Delete overrides deletionPolicy.
        return frozenset(map(str, listed))
    is_orphaned = field(resource, "spec", "deletionPolicy") == "Orphan"
    return _EVERYTHING - {"Delete"} if is_orphaned else _EVERYTHING


def external_name(resource: Json | None) -> str:
    return text_at(resource, "metadata", "annotations", EXTERNAL_NAME)


def external_of(resource: Json) -> External:
    """Identify what an observed managed resource stands for."""
    return *_type_of(resource), external_name(resource)


def _type_of(resource: Json) -> tuple[str, str]:
    return str(resource.get("apiVersion", "")), str(resource.get("kind", ""))


def answers_of(family: Family | None) -> ServiceAnswer | None:
    """Return the `answer` of a family's answers.py, with its faults as findings."""
    if family is None or (module := family.module("answers")) is None:
        return None

    def answer(resource: Json, previous: Json) -> Json | None:
        try:
            return dict(module.answer(resource, previous) or {})
        except Exception as error:
            message = f"answers.py cannot be run ({error}); give it answer(resource, previous)"
            unusable = FindingsError([family.document.finding((), "family", message)])
            raise family.modules.fault(error) or unusable from None

    return answer


class Provider(abc.ABC):
    """Does what the providers do with the resources of one composite."""

    @abc.abstractmethod
    def observe(self, desired: Json, previous: Json | None) -> Json:
        """Return a resource with its next status. `previous` is what this last returned for it."""

    def delete(self, resource: Json) -> None:  # noqa: B027
        """Learn that Crossplane has deleted an object, under the policies that it had."""

    def connection_details(self, resource: Json) -> dict[str, bytes]:
        return {}


@dataclasses.dataclass
class FakeProvider(Provider):
    """Does at once all that a resource's policies allow, and keeps track of what exists."""

    tables: Mapping[tuple[str, str], Table]
    owner: Identity
    placeholders: Placeholders = dataclasses.field(default_factory=Placeholders)
    # The ID for the first resource that it creates. None if the claim has resources already.
    first_id: str | None = None
    answer: ServiceAnswer | None = None
    # Whether the claim made all that it has, so that no part exists unless it was asked for.
    is_creator: bool = False
    existing: dataclasses.InitVar[Iterable[Json]] = ()

    def __post_init__(self, existing: Iterable[Json]) -> None:
        self._is_continued = self.first_id is None
        # Each resource's `status.atProvider`, or None if it is known not to exist.
        self._world: dict[External, Json | None] = {
            external_of(each): field(each, "status", "atProvider")
            for each in existing
            if field(each, "spec", "forProvider")
        }

    def observe(self, desired: Json, previous: Json | None) -> Json:
        table = self._table_of(desired)
        asked = field(desired, "spec", "forProvider")
        if not isinstance(asked, dict):
            if table.reports is None:
                return desired
            return desired | {"status": {"conditions": HEALTHY} | table.reports}
        own_id = self._id_of(table, desired, previous)
        metadata = desired["metadata"]
        annotations = metadata["annotations"] | {EXTERNAL_NAME: own_id}
        resource = desired | {"metadata": metadata | {"annotations": annotations}}
        external, allowed = (*_type_of(desired), own_id), policies_of(desired)
        was = field(previous, "status") or {}
        live = self._world.get(external, was.get("atProvider"))
        is_absent = live is None and (external in self._world or self._was_never_made(table, asked))
        if is_absent and "Create" not in allowed:
            return resource | {"status": {"conditions": _ABSENT}}
        was_created = text_at(previous, "metadata", "annotations", CREATE_PENDING)
        if table.found_by_name and (is_absent or was_created):
            annotations[CREATE_PENDING] = "2000-01-01T00:00:00Z"
        if live is None or "Update" in allowed:
            is_import = live is None and "Create" not in allowed
            live = live or {"id": own_id} | _named_reports(table, own_id, asked)
            live = self._applied(table, live, asked, is_import=is_import)
        if asked:  # An object that states nothing knows nothing that its twin does not.
            self._world[external] = live
        answered = self.answer(resource, was) if self.answer else None
        return resource | {"status": {"atProvider": live, "conditions": HEALTHY} | (answered or {})}

    def delete(self, resource: Json) -> None:
        if "Delete" in policies_of(resource):
            self._world[external_of(resource)] = None

    def connection_details(self, resource: Json) -> dict[str, bytes]:
        name = text_at(resource, "spec", "writeConnectionSecretToRef", "name")
        keys = self._table_of(resource).connection_details if name else ()
        return {key: secret_text(key, name) for key in keys}

    def _table_of(self, resource: Json) -> Table:
        return self.tables.get(_type_of(resource), _NO_TABLE)

    def _id_of(self, table: Table, desired: Json, previous: Json | None) -> str:
        if given := external_name(desired):
            return given
        if known := table.id_of(desired) or external_name(previous):
            return known
        first, self.first_id = self.first_id, None
        key = desired["metadata"]["annotations"][RESOURCE_KEY]
        return first or self.placeholders.id_of(self.owner, key, is_new=self._is_continued)

    def _was_never_made(self, table: Table, asked: Json) -> bool:
        """Tell whether a part is missing from a parent that the claim made, or a name is free."""
        if table.found_by_name:
            return self.is_creator
        facts = table.for_provider if self.is_creator else {}
        parents = {(it.parent, str(asked.get(name))) for name, it in facts.items() if it.parent}
        parent = next((live for key, live in self._world.items() if key[1:] in parents), None)
        return parent is not None and not table.comes_with(asked, parent)

    def _applied(self, table: Table, live: Json, asked: Json, *, is_import: bool) -> Json:
        """Return what is reported once the resource has what was asked for."""
        live = live | (_without_escapes(asked) if table.terraform else asked)
        for name, facts in table.for_provider.items():
            is_reset = facts.reset_if_omitted and name not in asked
            if name in live and (is_reset or (is_import and facts.write_only)):
                del live[name]
                live |= {} if facts.default is None else {name: facts.default}
        for path, example in (table.reports or {}).items():
            value = self.placeholders.reported(example, self.owner, live["id"], path)
            name, _, inner = path.partition("[].")
            if not inner:
                live.setdefault(name, value)
            elif name in live:
                live[name] = [{inner: value} | item for item in live[name]]
        return live


def _named_reports(table: Table, name: str, asked: Json) -> Json:
    """Fill in the reports that quote the resource's name or its fields."""
    return {
        path: _SLOT.sub(lambda slot: str((asked | {"name": name}).get(slot[1], slot[0])), example)
        for path, example in (table.reports or {}).items()
        if table.found_by_name and isinstance(example, str) and _SLOT.search(example)
    }


def _without_escapes(value: Any) -> Any:
    """Read strings as Terraform does."""
    if isinstance(value, str):
        return value.replace("$${", "${").replace("%%{", "%{")
    if isinstance(value, dict):
        return {name: _without_escapes(item) for name, item in value.items()}
    return [_without_escapes(item) for item in value] if isinstance(value, list) else value
