"""Placeholders for what only a cluster knows: IDs, addresses, and the contents of Secrets."""

import base64
import dataclasses
import hashlib
import ipaddress
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.blueprint import Api, Blueprint
from bp_crossplane.manifests import Identity, Json, field
from bp_crossplane.simulate.runner import CONDITION, Requirement

HEALTHY = [{"type": name, "status": "True"} for name in ("Ready", "Synced")]

# Far above any ID that a cloud has given out, and still exact as a float.
_FIRST_ID = 9_000_000_000_000_000
_ID_COUNT = 10**12
# No host has an address in this range, so a made-up one is never taken for a user's.
_RESERVED = ipaddress.IPv4Network("240.0.0.0/5")
_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+")
_CANDIDATE = re.compile(r"(?<!\d)(?:\d{16}|24\d(?:\.\d{1,3}){3})(?!\d)")


def is_placeholder_id(value: Any) -> bool:
    """Tell whether a value is an ID that `Placeholders` made up."""
    text = str(value)
    return text.isascii() and text.isdigit() and 0 <= int(text[:20]) - _FIRST_ID < _ID_COUNT


@dataclasses.dataclass
class Placeholders:
    """Hands out made-up values, the same on every run, and remembers whose each one is."""

    # Whether each address is one of its own, so that a comparison notices when it changes.
    distinct_addresses: bool = False
    _ids: dict[str, str] = dataclasses.field(default_factory=dict)
    _addresses: dict[str, str] = dataclasses.field(default_factory=dict)

    def id_of(self, owner: Identity, part: str = "", *, is_new: bool = False) -> str:
        """The ID of a claim's main resource, of a `part`, or of one that the claim makes anew."""
        name = "/".join(filter(None, (owner.name, part, "new" if is_new else "")))
        made_up = str(_FIRST_ID + _number(owner.kind, owner.namespace or None, name))
        self._ids[made_up] = f"({'new ' if is_new else ''}ID of {owner})"
        return made_up

    def reported(self, example: Any, owner: Identity, resource_id: str, name: str) -> Any:
        """What a provider reports in the field `name`, for which its table has this example."""
        if not (self.distinct_addresses and _ADDRESS.fullmatch(str(example))):
            return example
        made_up = str(_RESERVED[_number(name, resource_id) % _RESERVED.num_addresses])
        self._addresses[made_up] = f"(address of {owner})"
        return made_up

    def status_of(self, blueprint: Blueprint, api: Api, own_id: str) -> Json:
        """The status of a claim that is taken to be Ready: its ID, and its schema's examples."""
        fields = field(api.schema, "properties", "status", "properties") or {}
        status = {name: each["example"] for name, each in fields.items() if "example" in each}
        candidates = [name for name in fields if name.endswith("Id")]
        if name := blueprint.id_field(api) or (len(candidates) == 1 and candidates[0]):
            status[name] = own_id
        return status | {"conditions": [*HEALTHY, {"type": CONDITION, "status": "True"}]}

    def object_for(self, wanted: Requirement, composite: Json) -> list[Json]:
        """Make up an object that a composite asks for by name, and that is no claim."""
        # A script asks for a Namespace to learn that the name is free.
        if wanted.name is None or wanted.kind == "Namespace":
            return []
        if wanted.kind == "Secret":
            data = {
                key: base64.b64encode(secret_text(key, wanted.name)).decode()
                for key in _keys_beside(composite["spec"], wanted.name)
            }
            return [wanted.stub | {"data": data}]
        at_provider = {"id": self.id_of(wanted.identity)}
        return [wanted.stub | {"status": {"atProvider": at_provider, "conditions": HEALTHY}}]

    def explain(self, text: str) -> str:
        """Put words in the place of every made-up ID and address."""

        def words(match: re.Match[str]) -> str:
            unknown = "(ID not in Git)" if is_placeholder_id(match[0]) else match[0]
            return self._ids.get(match[0]) or self._addresses.get(match[0], unknown)

        return _CANDIDATE.sub(words, text)

    def is_one(self, text: str) -> bool:
        return text in self._addresses or is_placeholder_id(text)

    def has_address(self, text: str) -> bool:
        return any(each in self._addresses for each in _CANDIDATE.findall(text))


def secret_text(key: str, name: str) -> bytes:
    return f"placeholder for key {key} of Secret {name}".encode()


def _number(*seed: str | None) -> int:
    return int.from_bytes(hashlib.sha256(repr(seed).encode()).digest()[:8]) % _ID_COUNT


def _keys_beside(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict) and value.get("name") == name and "key" in value:
        yield value["key"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _keys_beside(item, name)
