"""Reading Kubernetes objects that nothing has validated yet, and telling them apart."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from bp_crossplane.manifests.fields import FieldPath, Json


class Identity(NamedTuple):
    """What no two objects of a cluster share. As text, it names the object in a message."""

    # Empty for the core kinds.
    group: str
    kind: str
    # Empty for a cluster-scoped object.
    namespace: str
    name: str

    @classmethod
    def of(cls, obj: Json, *, namespaced: bool | None = None) -> "Identity":
        """Where the kind's scope is not given, the namespace counts as it is written."""
        namespace = "" if namespaced is False else text_at(obj, "metadata", "namespace")
        if namespaced and not namespace:
            namespace = "default"
        name = name_of(obj) or text_at(obj, "metadata", "generateName")
        return cls(group_of(obj), text_at(obj, "kind"), namespace, name)

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace + '/' if self.namespace else ''}{self.name}"


class Level(enum.StrEnum):
    """A claim's `spec.management`: how much Crossplane may do to the resource, least first."""

    OBSERVE = "Observe"
    MANAGE = "Manage"
    OWN = "Own"

    @classmethod
    def of(cls, obj: Json) -> "Level | None":
        """The level that a claim or a composite states, if it states one."""
        stated = text_at(obj, "spec", "management")
        return next((level for level in cls if level == stated), None)

    @property
    def may_update(self) -> bool:
        return self is not Level.OBSERVE

    @property
    def may_delete(self) -> bool:
        return self is Level.OWN


def field(value: Any, *path: str) -> Any:
    """The value at a path, or None if any step of it is missing or not a mapping."""
    for step in path:
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    return value


def text_at(value: Any, *path: str) -> str:
    """The text at a path; empty if there is anything else."""
    for step in path:  # Not through `field`: no function of bp's is called more often.
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def mappings_at(value: Any, *path: str) -> list[Json]:
    """The mappings in the list at a path."""
    found = field(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def leaves(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yield every scalar in a value with its path."""
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, step))
    elif value is not None:
        yield path, value


def group_of(obj: Json) -> str:
    """The API group, which is empty for the core kinds."""
    return text_at(obj, "apiVersion").rpartition("/")[0]


def name_of(obj: Json) -> str:
    return text_at(obj, "metadata", "name")


def namespace_of(obj: Json) -> str:
    return text_at(obj, "metadata", "namespace") or "default"


def is_a(obj: Json, group: str, kind: str) -> bool:
    return obj.get("kind") == kind and group_of(obj) == group
