"""A native object that notes which of its fields a rule has read, so that none is lost unseen."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from bp_crossplane.manifests import (
    FieldPath,
    Json,
    field,
    format_path,
    group_of,
    is_a,
    leaves,
    name_of,
    namespace_of,
    text_at,
)


@dataclasses.dataclass
class Fields:
    """A mapping within a native object. A path has dots, and starts here.

    What cannot be read is noted and comes back empty, so that a rule still names its resource.
    """

    _data: Any
    _path: FieldPath
    _read: set[FieldPath]
    problems: list[str]

    def refuse(self, problem: str) -> str:
        """Note, as a clause, why no claim can stand for the object. Returns an empty text."""
        self.problems.append(problem)
        return ""

    def get(self, path: str, default: Any = None) -> Any:
        """Return a value, and count all that is in it as read. It must have its default's type."""
        steps = path.split(".")
        value = field(self._data, *steps)
        if value is None:
            return default
        if default is not None and type(value) is not type(default):
            self.refuse(f"{self._name(path)} has the wrong type")
            return default
        self._read.add((*self._path, *steps))
        return value

    def text(self, path: str) -> str:
        """Return a text that the object must have."""
        return str(self.get(path, "") or self.refuse(f"it does not state {self._name(path)}"))

    def expect(self, path: str, *values: Any) -> None:
        """Account for a field that may be left out or have one of these values."""
        if self.get(path) not in (None, *values):
            self.refuse(f"{self._name(path)} is not {' or '.join(map(str, values))}")

    def each(self, path: str) -> list["Fields"]:
        """Return a list's items. Their fields are yet to be read."""
        steps = path.split(".")
        items = field(self._data, *steps)
        numbered = enumerate(items if isinstance(items, list) else ())
        return [self._part(item, *steps, at) for at, item in numbered]

    def within(self, path: str) -> "Fields":
        """Return a mapping, whose fields are yet to be read."""
        steps = path.split(".")
        return self._part(field(self._data, *steps), *steps)

    def has(self, path: str) -> bool:
        return field(self._data, *path.split(".")) is not None

    def _part(self, data: Any, *steps: str | int) -> "Fields":
        return Fields(data, (*self._path, *steps), self._read, self.problems)

    def _name(self, path: str) -> str:
        return format_path((*self._path, *path.split(".")))


class NativeObject(Fields):
    """The `spec` of one of an operator's objects. `others` are all that the sovereign has."""

    def __init__(self, obj: Json, others: Sequence[Json]) -> None:
        super().__init__(obj.get("spec"), ("spec",), set(), [])
        self.obj, self.others, self.name = obj, others, name_of(obj)
        self.kind = f"{obj['kind']}.{group_of(obj)}"
        self._metadata = Fields(obj.get("metadata"), ("metadata",), set(), self.problems)
        self._annotations = self._metadata.get("annotations", {})

    @property
    def labels(self) -> dict[str, str]:
        return dict(self._metadata.get("labels", {}))

    def annotation(self, key: str) -> str:
        self._read.add(("metadata", "annotations", key))
        return text_at(self.obj, "metadata", "annotations", key)

    def annotation_of_namespace(self, key: str) -> str:
        namespaces = (it for it in self.others if is_a(it, "", "Namespace"))
        own = next((it for it in namespaces if name_of(it) == namespace_of(self.obj)), None)
        return text_at(own, "metadata", "annotations", key)

    def find(self, kind: str, name: str, namespace: str | None = None) -> "NativeObject":
        """Return an object that this one refers to. `kind` is written as Kind.group."""
        kind, _, group = kind.partition(".")
        wanted = (namespace or namespace_of(self.obj), name)
        alike = (each for each in self.others if is_a(each, group, kind))
        obj = next((each for each in alike if (namespace_of(each), name_of(each)) == wanted), None)
        stub = {"apiVersion": f"{group}/", "kind": kind, "metadata": {"name": name}}
        found = NativeObject(obj or stub, self.others)
        if obj:
            found.problems = self.problems
        elif name:
            self.refuse(f"it refers to {kind} {name}, which is not in Git")
        return found

    def unread(self, prefix: str) -> Iterator[str]:
        """Name what no rule has read: in `spec`, and among the annotations with this prefix."""
        own = {key: it for key, it in self._annotations.items() if str(key).startswith(prefix)}
        for path, _ in leaves({"metadata": {"annotations": own}, "spec": self._data}):
            if not any(path[:length] in self._read for length in range(len(path) + 1)):
                yield format_path(path)
