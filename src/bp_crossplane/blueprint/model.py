"""The blueprint, once it is templated."""

import dataclasses
from functools import cached_property
from pathlib import Path

from bp_crossplane.blueprint.families import Family
from bp_crossplane.blueprint.tables import Table
from bp_crossplane.blueprint.values import Validator, overlay, value_violations
from bp_crossplane.kube import Kinds, Violation
from bp_crossplane.manifests import Document, Finding, Identity, Json
from bp_crossplane.workspace import is_installed

GROUP = "compose.openova.io"
CHART_NAME = "bp-crossplane"
# The subchart that holds the Compositions. templates/apis.yaml says why.
SUBCHART = {"name": "bp-compositions", "version": "1.0.0", "repository": ""}
FAMILY_LABEL = "catalyst.openova.io/composition-family"
ID_FIELD = f"{GROUP}/id-field"
STAGES = ("apis", "configs")


@dataclasses.dataclass(frozen=True)
class Api:
    """An XRD and its Compositions, which go by their names."""

    name: str
    # The key of the chart's values that switches it on, and a second switch under that key.
    family: str
    switch: str | None
    xrd: Document
    compositions: dict[str, Document]
    # Unused, and kept for callers of the first release.
    shared_script: str = dataclasses.field(default="", repr=False)
    warnings: tuple[Finding, ...] = ()
    # Parts of its scripts that a chart stores only once, by their paths there.
    shared_text: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def group(self) -> str:
        return str(self.xrd.data["spec"]["group"])

    @property
    def composite_kind(self) -> str:
        return str(self.xrd.data["spec"]["names"]["kind"])

    @property
    def claim_kind(self) -> str | None:
        kind: str | None = self.xrd.data["spec"].get("claimNames", {}).get("kind")
        return kind

    @property
    def kind(self) -> str:
        """The kind that users write."""
        return self.claim_kind or self.composite_kind

    @property
    def version(self) -> Json:
        """The XRD's entry for the version that Compositions refer to."""
        return dict(next(it for it in self.xrd.data["spec"]["versions"] if it["referenceable"]))

    @property
    def schema(self) -> Json:
        """The schema of that version."""
        return dict(self.version["schema"]["openAPIV3Schema"])

    def identity(self, obj: Json) -> Identity:
        """Identify one of its claims, or one of its composites, which have no namespace."""
        return Identity.of(obj, namespaced=obj.get("kind") == self.claim_kind)

    def is_enabled(self, values: Json) -> bool:
        """Tell whether the chart installs it with these merged values."""
        family = values.get(self.family, {})
        return bool(family.get("enabled") and family.get(self.switch or "enabled"))


@dataclasses.dataclass(frozen=True)
class Blueprint:
    """All that the chart is made of, and the schemas that judge what goes in and comes out."""

    # Where its Chart.yaml is.
    chart_folder: Path
    chart: Json
    default_values: Json
    values_schema: Json
    packages: Json
    apis: list[Api]
    tables: dict[tuple[str, str], Table]
    kinds: Kinds
    # Kinds whose schema has all their fields, unlike one that is made from a table.
    complete_kinds: frozenset[tuple[str, str]]
    # By their keys in the chart's values.
    families: dict[str, Family] = dataclasses.field(default_factory=dict)
    # The text of the chart's other files, by their paths there, and the source of each.
    chart_texts: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)
    chart_origins: dict[str, Path] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def has_own_templates(self) -> bool:
        """Whether any of the chart's templates is not one that bp ships."""
        origins = self.chart_origins.items()
        return any(name.startswith("templates/") and not is_installed(it) for name, it in origins)

    @property
    def version(self) -> str:
        return str(self.chart["version"])

    @property
    def clouds(self) -> dict[str, Family]:
        """The family of each cloud that a sovereign can run on."""
        return {each.cloud.name: each for each in self.families.values() if each.cloud}

    def api_of(self, obj: Json) -> Api | None:
        """Return the API of a claim or a composite."""
        group = str(obj.get("apiVersion")).partition("/")[0]
        return self._apis_by_kind.get((group, str(obj.get("kind"))))

    def table_of(self, obj: Json) -> Table | None:
        return self.tables.get((str(obj.get("apiVersion")), str(obj.get("kind"))))

    def family_of(self, api: Api) -> Family:
        return self.families[api.family]

    def id_field(self, api: Api) -> str | None:
        """Return the status field that holds the ID of one of this API's claims."""
        own = api.xrd.data["metadata"].get("annotations", {}).get(ID_FIELD)
        return own or self.family_of(api).id_fields.get(api.kind)

    def values(self, overrides: Json | None = None) -> Json:
        """Lay a sovereign's values over the chart's."""
        return overlay(self.default_values, overrides or {})

    def check_values(self, values: Json) -> list[Violation]:
        """Judge merged values."""
        return list(value_violations(self._values_validator, values))

    @cached_property
    def values_with_everything(self) -> Json:
        """Values that switch every API and the guard on, for work of no one sovereign."""
        switches: Json = {"cluster": {"name": "sovereign.example"}}
        keys = (*self.families, "guard")
        switches |= {key: {"enabled": True} for key in keys if key in self.default_values}
        for api in self.apis:
            switches.setdefault(api.family, {"enabled": True})[api.switch or "enabled"] = True
        return self.values(switches)

    @cached_property
    def _values_validator(self) -> Validator:
        return Validator(self.values_schema)

    @cached_property
    def _apis_by_kind(self) -> dict[tuple[str, str], Api]:
        return {
            (api.group, kind): api
            for api in self.apis
            for kind in (api.composite_kind, api.claim_kind)
            if kind
        }


def types_of(crds: list[Json]) -> frozenset[tuple[str, str]]:
    """The API version and kind of each version of these CRDs."""
    return frozenset(
        (f"{crd['spec']['group']}/{version['name']}", crd["spec"]["names"]["kind"])
        for crd in crds
        for version in crd["spec"]["versions"]
    )
