"""Cloud facts, and what a family's native.py says to get them. They use the provider's names."""

import dataclasses
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from bp_crossplane.blueprint import Family
from bp_crossplane.manifests import Json, field
from bp_crossplane.parity.native import NativeObject

# What tells one cloud resource from another: its kind, its name, and where it is.
Key = tuple[str, ...]

# For a field that the native plane leaves to the cloud, and that a claim only mirrors.
ANY = "<the cloud's choice>"

_LONGEST_NAME = 63


class UnsupportedError(Exception):
    """No claim can be made for a resource. The message says why, as a clause."""


@dataclasses.dataclass(frozen=True)
class Resource:
    """One thing in a cloud: a managed kind as Kind.group, its external name, and `forProvider`."""

    kind: str
    name: str
    fields: Json

    def pick(self, *paths: str, **renamed: str) -> Json:
        """Return the fields that are set, each under the last step of its path or a new name."""
        wanted = {path.rpartition(".")[2]: path for path in paths} | renamed
        found = {name: field(self.fields, *path.split(".")) for name, path in wanted.items()}
        return {name: value for name, value in found.items() if value not in (None, {}, [])}

    def __str__(self) -> str:
        return f"{self.kind.partition('.')[0]} {self.name}".rstrip()


@dataclasses.dataclass(frozen=True)
class Cloud:
    """All that a sovereign's native objects stand for."""

    resources: Mapping[Key, Resource]

    def all(self, kind: str, **fields: object) -> list[Resource]:
        """Return the resources of a kind that have these fields."""
        found = (each for each in self.resources.values() if each.kind == kind)
        return [it for it in found if all(it.fields.get(k) == v for k, v in fields.items())]

    def one(self, kind: str, name: str, **fields: object) -> Resource:
        """Return a resource that a claim cannot do without."""
        for each in self.all(kind, **fields):
            if each.name == name:
                return each
        raise UnsupportedError(f"its claim needs {Resource(kind, name, {})}, which Git lacks")

    def claim_name(self, resource: Resource) -> str:
        """Name the claim that adopts a resource, with a digest if another would be named so too."""
        name = _slug(resource.name)
        is_unique = [_slug(each.name) for each in self.all(resource.kind)].count(name) == 1
        if is_unique and len(name) <= _LONGEST_NAME:
            return name
        key = next(key for key, each in self.resources.items() if each is resource)
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:8]
        return f"{name[: _LONGEST_NAME - 9].rstrip('-')}-{digest}"


@dataclasses.dataclass(frozen=True)
class Translation:
    """docs/reference/extending/adopters.md says what each part means."""

    rules: Mapping[str, Callable[[NativeObject], Iterable[Resource]]] = dataclasses.field(
        default_factory=dict
    )
    claims: Mapping[str, Callable[[Resource, Cloud], tuple[str, Json]]] = dataclasses.field(
        default_factory=dict
    )
    place: Sequence[str] = ()
    normalise: Callable[[Resource], Resource] = lambda resource: resource
    bookkeeping: Sequence[str] = ()

    def key(self, resource: Resource) -> Key:
        where = (str(resource.fields.get(name) or "") for name in self.place)
        return (resource.kind, resource.name, *where)


def translation_of(family: Family | None) -> Translation:
    """Return the TRANSLATION of a family's native.py, or one with no rules."""
    if family is None or (module := family.module("native")) is None:
        return Translation()
    found = getattr(module, "TRANSLATION", None)
    if not isinstance(found, Translation):
        raise family.fault((), "native.py must set TRANSLATION to a Translation")
    return found


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))
