"""A family: APIs that are switched on together, and all that is known of them, in one folder."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from bp_crossplane.blueprint.family_code import Modules
from bp_crossplane.blueprint.places import CHART, FAMILIES, FUNCTIONS, PACKAGES
from bp_crossplane.blueprint.values import attributes, check_source
from bp_crossplane.manifests import Document, FieldPath, Finding, FindingsError, Json, field
from bp_crossplane.workspace import Workspace, is_installed

# Where something must be unique.
Scope = Literal["sovereign", "fleet"]

# The chart's own values.
_TAKEN = ("cluster", "global", "guard", "packages", "stage")
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_SLOT = re.compile(r"\{([\w.]+)\}")


@dataclasses.dataclass(frozen=True)
class Cloud:
    """Where a sovereign can run. Aliases are its other spellings in providers' names."""

    name: str
    is_default: bool = False
    aliases: Sequence[str] = ()
    # What a new sovereign's inputs start with: values of the family, and of Crossplane's chart.
    values: Json = dataclasses.field(default_factory=dict, hash=False)
    crossplane_values: Json = dataclasses.field(default_factory=dict, hash=False)


@dataclasses.dataclass(frozen=True)
class UniqueKey:
    """Something that only one claim may hold. Two claims clash if `describe` says the same."""

    rule: str
    # Where a clash is reported.
    field: tuple[str, ...]
    what: str
    fix: str
    scope: Scope = "sovereign"
    # Claim kinds. Empty means all of the family's.
    kinds: Sequence[str] = ()
    # If set, a clash of two adopted claims is only a warning, with this advice.
    fix_if_adopted: str | None = None
    except_kinds: Sequence[str] = ()

    @property
    def slots(self) -> list[tuple[str, ...]]:
        """The fields that `what` quotes."""
        return [tuple(slot.split(".")) for slot in _SLOT.findall(self.what) if slot != "kind"]

    def value(self, obj: Json) -> Any:
        """Return what a claim or composite has at `field`, or None."""
        return field(obj, *self.field)

    def describe(self, kind: str, obj: Json) -> str | None:
        """Name what a claim or composite holds. None if it holds no such key."""
        is_exempt = kind in self.except_kinds or (self.kinds and kind not in self.kinds)
        if is_exempt or self.value(obj) is None:
            return None

        def fill(slot: re.Match[str]) -> str:
            value = kind if slot[1] == "kind" else field(obj, *slot[1].split("."))
            return "" if value is None else str(value)

        return _SLOT.sub(fill, self.what)


@dataclasses.dataclass(frozen=True)
class Family:
    """One folder of platform/crossplane/families."""

    name: str
    # Its key in the chart's values, which is the name in camel case. `Api.family` holds it.
    key: str
    # What its XRDs give as their family.
    label: str
    document: Document = dataclasses.field(repr=False)
    modules: Modules = dataclasses.field(repr=False, compare=False)
    # Every file of the folder, by its path there.
    files: dict[str, Path] = dataclasses.field(default_factory=dict, repr=False)
    cloud: Cloud | None = None
    # Where the external name of a claim is unique. None if its claims adopt nothing.
    external_names: Scope | None = None
    # The claim's field that holds the resource's name in its cloud.
    name_field: tuple[str, ...] | None = None
    # By claim kind, the status field that holds the claim's own ID.
    id_fields: dict[str, str] = dataclasses.field(default_factory=dict)
    unique_keys: tuple[UniqueKey, ...] = ()
    # By claim kind, the path of a switch that makes the removal of a part wait.
    removals_held_by: dict[str, str] = dataclasses.field(default_factory=dict)

    @property
    def providers(self) -> dict[str, Json]:
        """Its providers' pins, by name. The pin of a shared one is empty, and in packages.yaml."""
        return dict(self.document.data.get("providers", {}))

    @property
    def is_own(self) -> bool:
        """Whether the workspace has any of its files."""
        return not all(map(is_installed, self.files.values()))

    def fault(self, path: FieldPath, message: str) -> FindingsError:
        return FindingsError([self.document.finding(path, "family", message)])

    def module(self, name: str) -> ModuleType | None:
        """Import its optional Python, such as `rules` or `adopt`, at this revision."""
        return self.modules.load(f"families.{self.name}.{name}")


def load_families(workspace: Workspace) -> dict[str, Family]:
    """Read every family, by its key in the chart's values."""
    folders = {
        name: workspace.files(f"{FAMILIES}/{name}") for name in workspace.subfolders(FAMILIES)
    }
    code = {
        f"families/{name}/{file}": path
        for name, files in folders.items()
        for file, path in files.items()
    } | {f"shared/{file}": path for file, path in workspace.files(FUNCTIONS, "shared").items()}
    modules = Modules(
        workspace, {name: path for name, path in code.items() if path.suffix == ".py"}
    )
    families, findings = [], list[Finding]()
    for name, files in folders.items():
        try:
            if files:
                families.append(_read_family(workspace, name, files, modules))
        except FindingsError as error:
            findings += error.findings
    findings += _clashes(families)
    if findings:
        raise FindingsError(sorted(findings))
    return {family.key: family for family in _served_by_chart(workspace, families)}


def _served_by_chart(workspace: Workspace, families: list[Family]) -> list[Family]:
    """Leave out our later families if the chart is a copy of the first release's.

    Such a copy declares our families' values itself, and lacks templates that later ones need.
    """
    schema = workspace.files(CHART).get("values.schema.json")
    if schema is None or is_installed(schema):
        return families
    declared = read_object(workspace, schema).data.get("properties", {})
    if not any(it.key in declared for it in families if not it.is_own):
        return families
    return [it for it in families if it.is_own or it.key in declared]


def _clashes(families: list[Family]) -> Iterator[Finding]:
    first: dict[tuple[str, str], Family] = {}
    for family in sorted(families, key=lambda family: family.is_own):
        names = {("label",): family.label, ("cloud", "name"): family.cloud and family.cloud.name}
        for path, name in names.items():
            if name and (other := first.setdefault((path[0], name), family)) is not family:
                message = f"family {other.name} has the {path[0]} {name} too; choose another"
                yield family.document.finding(path, "family", message)


def load_packages(workspace: Workspace, families: dict[str, Family] | None = None) -> Json:
    """Return packages.yaml with the families' providers. A pin in that file outranks a family's."""
    document = read_object(workspace, workspace.source(PACKAGES))
    check_source(document, "packages", "blueprint", called="file")
    packages = document.data
    providers = {name: dict(pin) for name, pin in (packages.get("providers") or {}).items()}
    pinned_by: dict[str, Family] = {}
    families = load_families(workspace) if families is None else families
    # A copy of the first release's file lists our providers itself, and may have dropped one.
    if any("families" in pin for pin in providers.values()) and not workspace.layers_sources():
        dropped = [it for it in families.values() if it.providers.keys() - providers.keys()]
        families = {key: it for key, it in families.items() if it.is_own or it not in dropped}
    for family in sorted(families.values(), key=lambda family: family.is_own):
        for name, pin in family.providers.items():
            if pin and (first := pinned_by.setdefault(name, family)) is not family:
                message = f"family {first.name} pins {name} too; write `{name}: {{}}` to share it"
                raise family.fault(("providers", name), message)
            providers[name] = pin | providers.get(name, {})
    for family in families.values():
        for name in family.providers:
            pin = providers[name]
            if "package" not in pin:
                message = f"nothing pins {name}; give its package, and the kinds to activate"
                raise family.fault(("providers", name), message)
            pin["families"] = list(dict.fromkeys([*pin.get("families", []), family.key]))
    return packages | {"providers": providers}


def read_object(workspace: Workspace, path: Path) -> Document:
    """Read a file that must hold exactly one object."""
    documents = workspace.read_source(path)
    if len(documents) != 1:
        message = f"this file holds {len(documents)} documents; it must hold exactly one"
        raise workspace.fault(path, "blueprint", message)
    return documents[0]


def read_source(workspace: Workspace, files: dict[str, Path], folder: str, name: str) -> Document:
    """Read the object in a file that a source folder must have."""
    if name not in files:
        raise workspace.missing(f"{folder}/{name}", "blueprint", "this file is missing")
    return read_object(workspace, files[name])


def _read_family(
    workspace: Workspace, name: str, files: dict[str, Path], modules: Modules
) -> Family:
    document = read_source(workspace, files, f"{FAMILIES}/{name}", "family.yaml")
    data = document.data
    if not _NAME.fullmatch(name) or name in _TAKEN:
        message = f"{name!r} cannot name a family; give its folder a new name like my-cloud"
        raise FindingsError([document.finding((), "family", message)])
    check_source(document, "family", "family")
    cloud = data.get("cloud")
    return Family(
        name,
        key=re.sub(r"-(.)", lambda letter: letter[1].upper(), name),
        label=data.get("label", name),
        document=document,
        modules=modules,
        files=files,
        cloud=cloud and _cloud(cloud),
        external_names=data.get("externalNames"),
        name_field=tuple(data["nameField"].split(".")) if "nameField" in data else None,
        id_fields=data.get("idFields", {}),
        unique_keys=tuple(map(_unique_key, data.get("uniqueKeys", ()))),
        removals_held_by=data.get("removalsHeldBy", {}),
    )


def _cloud(entry: Json) -> Cloud:
    given = attributes(entry)
    return Cloud(is_default=given.pop("default", False), **given)


def _unique_key(entry: Json) -> UniqueKey:
    given: Json = attributes(entry) | {"field": tuple(entry["field"].split("."))}
    return UniqueKey(**given)
