"""Files to services and plans, with each plan laid over its service's base."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.blueprint.offerings.language import Language
from bp_crossplane.blueprint.offerings.shapes import NAME, PLAN, SERVICE, Place
from bp_crossplane.manifests import Json, field, nearest

GROUP = "syn.tools"
_KEY = "serviceDefinitions"
ROOTS = ((_KEY,), ("parameters", "spks_crossplane", _KEY))
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HELM_DELETES = "<no value>"


@dataclasses.dataclass(frozen=True)
class Entry:
    """One resource of a plan, and the two places that it is merged from."""

    fields: Json
    overlay: Json
    in_base: Place | None
    in_plan: Place

    def place(self, *path: str | int) -> Place:
        """Return where a field of the merged entry was written."""
        written: Any = self.overlay
        for step in path:
            if not isinstance(written, dict):
                break
            if step not in written:
                return (self.in_base or self.in_plan).at(*path)
            written = written[step]
        is_shared = self.in_base and isinstance(written, dict)
        return (self.in_base if self.in_base and is_shared else self.in_plan).at(*path)


@dataclasses.dataclass(frozen=True)
class Plan:
    name: str
    fields: Json
    place: Place
    entries: dict[str, Entry]


@dataclasses.dataclass(frozen=True)
class Service:
    """A kind and its Compositions. A service's binding kind is one too, with a single plan."""

    name: str
    fields: Json
    place: Place
    plans: list[Plan]
    binding: "Service | None" = None

    @property
    def plural(self) -> str:
        return f"{self.fields['xrd'].lower()}s"

    @property
    def type_ref(self) -> Json:
        version = next(each["name"] for each in self.fields["versions"] if each["referenceable"])
        return {"apiVersion": f"{GROUP}/{version}", "kind": self.fields["xrd"]}

    @property
    def secret_keys(self) -> set[str]:
        """The keys that its connection Secret has under every plan."""
        supplied = [
            {
                str(detail.get("name", detail.get("fromConnectionSecretKey")))
                for entry in plan.entries.values()
                for detail in entry.fields.get("connectionDetails", [])
            }
            for plan in self.plans
        ]
        return set(self.fields.get("connectionSecretKeys") or set.intersection(*supplied))


def merged(base: Any, overlay: Any) -> Any:
    """Merge maps deeply. Anything else in the overlay wins whole, a list or a null too."""
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: merged(base.get(key), value) for key, value in overlay.items()}


class Reader:
    """Reads definitions, and remembers the names that must not come twice."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._taken: dict[tuple[str, str], Place] = {}

    def services(self, file: Place) -> Iterator[Service]:
        """Yield each service whose own fields and whose plans' are sound."""
        roots = {root: field(file.document.data, *root) for root in ROOTS}
        if all(definitions is None for definitions in roots.values()):
            guess = nearest(_KEY, file.document.data)
            fix = f"write {_KEY} for {guess}" if guess and guess != _KEY else "add them"
            message = f"there are no services under {' or '.join(map('.'.join, ROOTS))}; {fix}"
            file.at(guess or _KEY).report("shape", message)
        for root, definitions in roots.items():
            place = file.at(*root)
            if not isinstance(definitions, dict | None):
                place.report("shape", f"{_KEY} is not a map; put each service under its name")
                continue
            for name, definition in (definitions or {}).items():
                known = len(file.findings)
                service = self._service(name, definition, place.at(name))
                if service and len(file.findings) == known:
                    yield service

    def _service(self, name: str, definition: Any, place: Place) -> Service | None:
        NAME.read(name, place)
        self._claim("the service name", name, place)
        self._check_leaves(definition, place)
        fields = SERVICE.read(definition, place)
        if fields is None:
            return None
        self._claim("the kind", fields["xrd"], place.at("xrd"))
        self._check_described(fields, place)
        self._check_versions(fields["versions"], place.at("versions"))
        plans = (
            self._plan(key, plan, place.at("plans", key), fields, place)
            for key, plan in fields["plans"].items()
        )
        binding = self._binding(name, fields, place.at("binding")) if "binding" in fields else None
        return Service(name, fields, place, [plan for plan in plans if plan], binding)

    def _binding(self, name: str, service: Json, place: Place) -> Service:
        fields = {"composition": f"{service['binding']['xrd'].lower()}s.{GROUP}"}
        fields |= {key: service[key] for key in ("baseComposition", "parent") if key in service}
        fields |= service["binding"] | {"updatable": False}
        self._claim("the kind", fields["xrd"], place.at("xrd"))
        self._claim("the Composition", fields["composition"], place.at("composition"))
        self._check_versions(service["binding"]["versions"], place.at("versions"))
        entries = {
            key: Entry(entry, entry, None, place.at("resources", key))
            for key, entry in sorted(service["binding"]["resources"].items())
            if entry is not None
        }
        if not entries:
            place.at("resources").report("shape", "this binding has no resources; add one")
        return Service(name, fields, place, [Plan("binding", {}, place, entries)])

    def _plan(
        self, name: str, definition: Any, place: Place, service: Json, service_place: Place
    ) -> Plan | None:
        NAME.read(name, place)
        fields = PLAN.read(definition, place)
        if fields is None:
            return None
        self._check_described(fields, place)
        base, overlay = service["baseComposition"].get("resources", {}), fields.get("resources", {})
        entries = {
            key: Entry(
                entry,
                overlay.get(key, {}),
                service_place.at("baseComposition", "resources", key) if key in base else None,
                place.at("resources", key),
            )
            for key, entry in sorted(merged(base, overlay).items())
            if entry is not None
        }
        if not entries:
            message = f"plan {name} has no resources; add one under baseComposition.resources"
            place.report("shape", message)
        return Plan(name, fields, place, entries)

    def _check_described(self, fields: Json, place: Place) -> None:
        """Check what services and plans both have, and turn their switches into booleans."""
        uuid = str(fields["uuid"])
        if _UUID.fullmatch(uuid):
            self._claim("the UUID", uuid, place.at("uuid"), "uuid")
        else:
            is_upper = _UUID.fullmatch(uuid.lower())
            fix = f"write {uuid.lower()}" if is_upper else "make one with uuidgen"
            message = f"{uuid!r} is not a UUID in lower case, of 8-4-4-4-12 hex digits; {fix}"
            place.at("uuid").report("uuid", message)
        for name in sorted(fields.keys() & {"updatable", "bindable"}):
            try:
                fields[name] = self._language.parse_boolean(str(fields[name]))
            except ValueError:
                message = f'{name} is {fields[name]!r}; write "true" or "false"'
                place.at(name).report("shape", message)

    def _check_versions(self, versions: list[Json], place: Place) -> None:
        for version in versions:
            version.setdefault("referenceable", len(versions) == 1)
        if [version["served"] for version in versions if version["referenceable"]] != [True]:
            message = "Compositions need one version; make exactly one served and referenceable"
            place.report("shape", message)

    def _check_leaves(self, value: Any, place: Place) -> None:
        """Refuse what would reach the cluster changed."""
        is_composed = "resources" in place.path or "patchSets" in place.path
        if isinstance(value, dict | list):
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._check_leaves(item, place.at(step))
        elif isinstance(value, str) and _HELM_DELETES in value:
            place.report("text", f"Helm deletes the text {_HELM_DELETES}; reword it")
        elif isinstance(value, int) and abs(value) > self._language.MAX_EXACT and is_composed:
            place.report("text", "Crossplane would round a number above 2^53; quote it")

    def _claim(self, what: str, name: str, place: Place, rule: str = "duplicate") -> None:
        first = self._taken.setdefault((what, name.lower()), place)
        if first is not place:
            place.report(rule, f"{what} {name} is also used at {first}; change one of them")
