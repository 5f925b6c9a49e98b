"""Checks of a plan's resource against its kind, which leave the data that the script runs on."""

import copy
import dataclasses

from bp_crossplane.blueprint.offerings.definitions import Entry
from bp_crossplane.blueprint.offerings.grants import grant_for, is_refused
from bp_crossplane.blueprint.offerings.language import Language
from bp_crossplane.blueprint.offerings.patch_checks import CheckedPatch, PatchReader
from bp_crossplane.blueprint.offerings.schemas import path_fault
from bp_crossplane.blueprint.offerings.shapes import CONNECTION_DETAIL, Place
from bp_crossplane.blueprint.tables import Table
from bp_crossplane.kube import Kind
from bp_crossplane.manifests import FieldPath, Json, field, format_path

_SOURCE_FIELDS = {
    "FromValue": "value",
    "FromConnectionSecretKey": "fromConnectionSecretKey",
    "FromFieldPath": "fromFieldPath",
}
_OWN_METADATA = ("name", "namespace", "labels", "annotations")
_RELEASE_DETAILS = ("spec", "connectionDetails")
_RELEASE_KEY = "toConnectionSecretKey"


@dataclasses.dataclass(frozen=True)
class Resource:
    """One resource of a plan. Each connection detail has a name and one source."""

    base: Json
    patches: list[CheckedPatch]
    details: list[Json]
    # The resource that Crossplane needs a role for, if any.
    grant: str | None = None

    def to_json(self) -> Json:
        patches = [patch.fields for patch in self.patches]
        return {"base": self.base, "patches": patches, "connectionDetails": self.details}


@dataclasses.dataclass(frozen=True)
class ResourceReader:
    """Reads the entries of plans."""

    language: Language
    patches: PatchReader
    tables: dict[tuple[str, str], Table]
    _kinds: dict[tuple[str, str], Kind] = dataclasses.field(default_factory=dict)

    def read(self, entry: Entry, sets: dict[str, list[CheckedPatch]]) -> Resource | None:
        """Return the resource, or None after reporting what is wrong with it."""
        findings = entry.in_plan.findings
        known = len(findings)
        base = entry.fields.get("base", {})
        patches = self.patches.read_all(
            entry.fields.get("patches", []), entry.place("patches"), sets
        )
        type_meta = str(base.get("apiVersion")), str(base.get("kind"))
        if (table := self.tables.get(type_meta)) is None:
            named = f"{base.get('kind')} ({base.get('apiVersion')})" if base else "an empty base"
            message = (
                f"there is no schema for {named}; use Release (helm.crossplane.io/v1beta1), or add "
                "a table to platform/crossplane/kinds"
            )
            entry.place("base", "kind").report("kind", message)
            return None
        if is_refused(table):
            message = (
                f"Crossplane may not create a {table.kind}, and that right would give it every "
                "other; put the object in the Helm chart that a Release installs"
            )
            entry.place("base", "kind").report("rights", message)
            return None
        kind = self._kinds[type_meta] = self._kinds.get(type_meta) or table.to_kind()
        for patch in patches:
            self._check_paths(patch, kind)
        # What a faulty patch was meant to set would be reported again as missing.
        if len(findings) > known:
            return None
        patched, targets = self._trial(base, patches)
        if table.namespaced and field(patched, "metadata", "namespace") is None:
            message = f"a {kind.kind} needs metadata.namespace, as an instance has none; set it"
            entry.place("base", "kind").report("base", message)
        for violation in kind.check_schema(patched):
            if not _is_covered(violation.path, targets) or violation.rule == "unknown-field":
                place = entry.place("base", *violation.path)
                place.report("base", f"{kind.kind}: {violation.message}")
        if len(findings) > known:
            return None
        details = [
            self._detail(written, entry.place("connectionDetails", index), kind, patched, targets)
            for index, written in enumerate(entry.fields.get("connectionDetails", []))
        ]
        resource = Resource(base, patches, details, grant_for(table))
        return resource if len(findings) == known else None

    def _check_paths(self, patch: CheckedPatch, kind: Kind) -> None:
        if patch.is_to_composite:
            for path, place in patch.sources:
                self._check_path(path, place, kind)
            return
        target = patch.target
        is_metadata = target[0] == "metadata"
        if target[0] in ("apiVersion", "kind", "status") or (
            is_metadata and (len(target) == 1 or target[1] not in _OWN_METADATA)
        ):
            fix = f"patch a field of its spec, or its metadata's {', '.join(_OWN_METADATA)}"
            message = f"a patch cannot set the {kind.kind}'s {format_path(target)}; {fix}"
            patch.target_place.report("field-path", message)
        else:
            self._check_path(target, patch.target_place, kind)

    def _check_path(self, path: FieldPath, place: Place, kind: Kind) -> None:
        if fault := path_fault(kind.schema, path):
            place.report("field-path", f"a {kind.kind} {fault}")

    def _trial(self, base: Json, patches: list[CheckedPatch]) -> tuple[Json, list[FieldPath]]:
        """Return the base with an empty map wherever a patch will write, and those paths."""
        patched = copy.deepcopy(base)
        targets: list[FieldPath] = []
        for patch in patches:
            if patch.is_to_composite or _is_covered(patch.target, targets):
                continue
            try:
                targets += self._try(patched, patch.target)
            except ValueError as error:
                message = f"{format_path(patch.target)} cannot be patched: {error}; mend the path"
                patch.target_place.report("field-path", message)
        return patched, targets

    def _try(self, patched: Json, target: FieldPath) -> list[FieldPath]:
        if self.language.WILDCARD in target:
            if paths := self.language.expand_path(patched, target):
                return list(paths)
            raise ValueError("a wildcard stands only for fields that the base has, and it has none")
        if self.language.expand_path(patched, target):
            return [target]
        for depth, step in enumerate(target):
            before = (*target[:depth], step - 1) if isinstance(step, int) and step else ()
            if not self.language.expand_path(patched, before):
                raise ValueError(f"the list has no item before [{step}]")
        self.language.write_path(patched, target, {})
        return [target]

    def _detail(
        self, written: Json, place: Place, kind: Kind, patched: Json, targets: list[FieldPath]
    ) -> Json:
        detail = CONNECTION_DETAIL.read(written, place)
        if detail is None:
            return {}
        named = [_SOURCE_FIELDS[detail["type"]]] if "type" in detail else _SOURCE_FIELDS.values()
        source = next((each for each in named if each in detail), None)
        name = detail.get("name", detail.get("fromConnectionSecretKey"))
        if source is None or name is None:
            lacking = " or ".join(named) if source is None else "name"
            message = f"this connection detail has no {lacking}; add it"
            place.report("connection", message)
            return {}
        here = place.at(source)
        if source == "fromFieldPath":
            self._check_path(self.patches.path(detail[source], here), here, kind)
        elif source != "value" and (fault := _supply_fault(detail[source], patched, targets)):
            message = f"nothing supplies the connection key {detail[source]}; {fault}"
            here.report("connection", message)
        return {"name": name, source: detail[source]}


def _supply_fault(key: str, patched: Json, targets: list[FieldPath]) -> str | None:
    """Say why the resource's own Secret will not have a key."""
    spec = patched.get("spec") or {}
    if patched["kind"] == "Release":
        items = spec.get("connectionDetails") or []
        is_listed = any(item.get(_RELEASE_KEY) == key for item in items)
        key_paths = [(*_RELEASE_DETAILS, index, _RELEASE_KEY) for index in range(len(items))]
        is_patched = any(_is_covered(path, targets) for path in [_RELEASE_DETAILS, *key_paths])
        if not is_listed and not is_patched:
            return f"give the Release's spec.connectionDetails an item with {_RELEASE_KEY}: {key}"
    if spec.get("writeConnectionSecretToRef") is None:
        return f"give the {patched['kind']} a spec.writeConnectionSecretToRef"
    return None


def _is_covered(path: FieldPath, targets: list[FieldPath]) -> bool:
    return any(path[: len(target)] == target for target in targets)
