"""The resource instances of a state, from either of its two forms. Outputs are never read."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.adopt.attributes import Attributes
from bp_crossplane.adopt.state_file import StateError, parse_json
from bp_crossplane.manifests import Json

_NAME = r"[^\W\d][\w-]*+"
_KEY = r'\[(?:[0-9]++|"(?:[^"\\]++|\\.)*+")\]'
_IS_NAME = re.compile(_NAME)
_IS_MODULE = re.compile(rf"(?:module\.{_NAME}(?:{_KEY})?\.)*+")
_MODULE_STEP = re.compile(rf"module\.{_NAME}(?:{_KEY})?(?=\.)")
_ANY_KEY = re.compile(_KEY)
# `module.a.provider["host/namespace/type"].alias`, or before Terraform 0.13 `provider.type.alias`.
_PROVIDER = re.compile(r'(.*?)provider(?:\["([^"]*)"\]|\.([\w-]+))\.?(.*)', re.DOTALL)
_LONGEST_LINEAGE = 256
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}

# The name of a sensitive attribute, and the one key of it that is, or None for all of it.
_Mark = tuple[str, str | None]


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Instance:
    """One object of the state. Only `shown`, which lacks all that is sensitive, may be written."""

    address: str
    # The address of its `resource` block, which has no instance keys.
    block: str
    type: str
    is_data: bool
    provider: str
    # Which configuration of the provider it uses; empty for the default one, or if not known.
    alias: str
    tainted: bool
    deposed: bool
    attributes: Attributes = dataclasses.field(repr=False)
    shown: Attributes = dataclasses.field(repr=False)
    # The module instances that it lies in, from the outermost one, each by its whole address.
    modules: tuple[str, ...] = ()
    # The controller that manages it, if its source can tell and its attributes cannot.
    controller: str | None = None

    def __str__(self) -> str:
        return f"{self.address} (deposed)" if self.deposed else self.address


class _DamagedError(Exception):
    """The name of a field that does not have the form that OpenTofu gives it."""


def parse_state(content: bytes, file: str) -> list[Instance]:
    """Return every instance, in an order that does not depend on the file's."""
    return instances_in(parse_json(content, file), file)


def instances_in(top: Json, file: str) -> list[Instance]:
    try:
        resources = _objects(top, "resources") if "version" in top else _resources_shown(top)
        instances = [_instance(r, entry) for r in resources for entry in _objects(r, "instances")]
    except _DamagedError as error:
        raise _damaged(file, str(error)) from None
    return sorted(instances, key=lambda each: (_natural(each.address), each.deposed))


def lineage_of(top: Json, file: str) -> str:
    lineage = top.get("lineage") or ""
    if not (
        isinstance(lineage, str) and lineage.isprintable() and len(lineage) <= _LONGEST_LINEAGE
    ):
        raise _damaged(file, "lineage")
    return lineage


def without_keys(address: str) -> str:
    """Return the address of the block that an instance comes from."""
    return _ANY_KEY.sub("", address)


def printable(text: str) -> str:
    """Escape, as HCL does, what would break a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else _ESCAPES.get(char) or _code_point(char) for char in text
    )


def _damaged(file: str, field: str) -> StateError:
    problem = f"is damaged: a field `{field}` is missing or is not as OpenTofu writes it"
    return StateError(file, f"{problem}; pass what `tofu state pull` prints")


def _code_point(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _natural(address: str) -> str:
    """Sort `[2]` before `[10]`."""
    return re.sub(r"(?<=\[)[0-9]+", lambda digits: digits[0].zfill(10), address)


def _resources_shown(top: Json) -> Iterator[Json]:
    """Put what `tofu show -json` prints into the form of a state file."""
    modules = [_field(_field(top, "values", dict), "root_module", dict)]
    while modules:
        module = modules.pop()
        modules += _objects(module, "child_modules")
        for entry in _objects(module, "resources"):
            instance = {
                "index_key": entry.get("index"),
                "provider": f'provider["{_field(entry, "provider_name", str)}"]',
                "status": entry.get("tainted") and "tainted",
                "deposed": entry.get("deposed_key"),
                "attributes": _field(entry, "values", dict),
                "sensitive_attributes": list(_sensitive_paths(entry)),
            }
            yield entry | {"module": _field(module, "address", str), "instances": [instance]}


def _instance(resource: Json, entry: Json) -> Instance:
    # These go into HCL and into shell commands.
    for field in ("type", "name"):
        if not _IS_NAME.fullmatch(_field(resource, field, str)):
            raise _DamagedError(field)
    module = _field(resource, "module", str)
    path = printable(f"{module}.") if module else ""
    if not _IS_MODULE.fullmatch(path):
        raise _DamagedError("module")
    # A mode that we do not know may own its resource.
    if (mode := _field(resource, "mode", str)) not in ("", "managed", "data", "ephemeral"):
        raise _DamagedError("mode")
    is_data = mode not in ("managed", "")
    name = f"{'data.' if is_data else ''}{resource['type']}.{resource['name']}"
    # With for_each on a provider, each instance names its own.
    provider = _field(entry, "provider", str) or _field(resource, "provider", str)
    named = _PROVIDER.fullmatch(provider)
    values = _field(entry, "attributes", dict)
    return Instance(
        address=f"{path}{name}{_index(entry.get('index_key'))}",
        block=without_keys(path) + name,
        type=resource["type"],
        is_data=is_data,
        provider=printable((named[2] or named[3] or "") if named else provider),
        alias=printable((named[1] + named[4]).strip(".") if named else ""),
        tainted=entry.get("status") == "tainted",
        deposed=bool(entry.get("deposed")),
        attributes=Attributes(values),
        shown=_without(values, [_mark(at) for at in _field(entry, "sensitive_attributes", list)]),
        modules=tuple(path[: step.end()] for step in _MODULE_STEP.finditer(path)),
    )


def _index(key: Any) -> str:
    if key is None:
        return ""
    if type(key) is int:
        return f"[{key}]"
    if not isinstance(key, str):
        raise _DamagedError("index")
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("${", "$${"), ("%{", "%%{")):
        key = key.replace(special, escaped)
    return f'["{printable(key)}"]'


def _mark(path: Any) -> _Mark:
    """Read one path of `sensitive_attributes`. One that cannot be read must not be passed over."""
    steps = path if isinstance(path, list) else [path]
    names = [step.get("value") if isinstance(step, dict) else step for step in steps[:2]]
    names = [name.get("value") if isinstance(name, dict) else name for name in names]
    if not names:
        return "", None
    if not isinstance(names[0], str):
        raise _DamagedError("sensitive_attributes")
    return names[0], names[1] if len(names) > 1 and isinstance(names[1], str) else None


def _sensitive_paths(entry: Json) -> Iterator[list[str | None]]:
    if entry.get("sensitive_values") is True:
        yield []
        return
    for name, flags in _field(entry, "sensitive_values", dict).items():
        by_key = flags.items() if isinstance(flags, dict) else [(None, flags)]
        yield from ([name, key] for key, below in by_key if _holds_true(below))


def _holds_true(flags: Any) -> bool:
    pending = [flags]
    while pending:
        if (flag := pending.pop()) is True:
            return True
        if isinstance(flag, dict | list):
            pending += flag.values() if isinstance(flag, dict) else flag
    return False


def _without(values: Json, marks: list[_Mark]) -> Attributes:
    """Take out each attribute that holds anything sensitive; of the labels, only those that are."""
    if not marks:
        return Attributes(values)
    hidden = {name for name, key in marks if name != "labels" or key is None}
    if "" in hidden:
        hidden = set(values)
    kept = {name: value for name, value in values.items() if name not in hidden}
    if isinstance(labels := kept.get("labels"), dict):
        secret = {key for name, key in marks if name == "labels"}
        kept["labels"] = {key: value for key, value in labels.items() if key not in secret}
    return Attributes(kept, frozenset(hidden))


def _field(holder: Json, name: str, kind: type) -> Any:
    value = holder.get(name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise _DamagedError(name)
    return value


def _objects(holder: Json, name: str) -> list[Json]:
    items: list[Json] = _field(holder, name, list)
    if not all(isinstance(item, dict) for item in items):
        raise _DamagedError(name)
    return items
