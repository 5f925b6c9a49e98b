"""The tools of the native plane, and which of them an object belongs to.

A cloud's own operator is described by the key `operator` of its family.yaml.
"""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence

from bp_crossplane.blueprint import Blueprint, Family
from bp_crossplane.blueprint.values import attributes
from bp_crossplane.manifests import Json, field, group_of, is_a, mappings_at, namespace_of, text_at

# On an object of a tool that can work on any cloud: which one it works on.
CLOUD_LABEL = "compose.openova.io/cloud"

# Annotations, each with the values that count.
Marks = Mapping[str, Sequence[str]]

_SOURCES = {
    "HelmRelease": ("spec", "chart", "spec", "chart"),
    "OCIRepository": ("spec", "url"),
    "Provider": ("spec", "package"),
}
_WEBHOOK = ("spec", "conversion", "webhook", "clientConfig", "service", "namespace")


@dataclasses.dataclass(frozen=True, eq=False)
class Operator:
    """docs/reference/extending/families.md says what each key means."""

    name: str
    installation: str
    resources: str | None = None
    kept_by: Marks = dataclasses.field(default_factory=dict)
    idle_with: Marks = dataclasses.field(default_factory=dict)
    owner_field: str | None = None
    cluster_api: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    # None for one that can work on any cloud.
    family: Family | None = None

    @property
    def cloud(self) -> str | None:
        if self.family is None:
            return None
        return self.family.cloud.name if self.family.cloud else self.family.name

    @property
    def keep_mark(self) -> str:
        """The annotation to recommend, as it is written."""
        annotation, values = next(iter(self.kept_by.items()))
        return f"{annotation}: {values[0]}"

    @property
    def keep_setting(self) -> str:
        return f"the annotation {self.keep_mark}"

    def manages(self, obj: Json) -> bool:
        """Tell whether an object stands for a cloud resource."""
        version = text_at(obj, "apiVersion")
        is_resource = self.resources and re.search(self.resources, version)
        return bool(is_resource) and not re.search(self.installation, version)

    def is_sign(self, sign: str) -> bool:
        return any(re.search(each, sign) for each in (self.installation, self.resources) if each)

    def keeps(self, obj: Json) -> bool:
        """Tell whether deleting an object leaves its cloud resource."""
        return _is_marked(obj, self.kept_by)

    def is_idle(self, obj: Json) -> bool:
        """Tell whether the operator writes nothing for an object."""
        return _is_marked(obj, self.idle_with)

    def owns(self, parent: Json, child: Json) -> bool:
        """Tell whether deleting one object deletes another.

        Only the operator knows the kind of each kind's owner, so any of that name counts.
        """
        owner = field(child, *self.owner_field.split(".")) if self.owner_field else None
        return (
            text_at(owner, "name") == text_at(parent, "metadata", "name")
            and text_at(owner, "kind") in ("", parent["kind"])
            and namespace_of(parent) == namespace_of(child)
            and parent["kind"] != child["kind"]
            and self.manages(parent)
            and self.manages(child)
        )

    def serves_cluster_api(self, obj: Json) -> bool:
        """Tell whether an object is Cluster API's, which brings a copy of the operator."""
        places = {
            namespace_of(obj),
            text_at(obj, "spec", "targetNamespace"),
            text_at(obj, *_WEBHOOK),
        }
        labels = self.cluster_api.get("labels", ())
        return (
            not places.isdisjoint(self.cluster_api.get("namespaces", ()))
            or group_of(obj) in self.cluster_api.get("groups", ())
            or any(text_at(obj, "metadata", "labels", each) for each in labels)
        )


class _TofuRunner(Operator):
    """Of all the runners, only Tofu Controller's objects are understood."""

    @property
    def keep_setting(self) -> str:
        return "spec.destroyResourcesOnDeletion: false"

    def manages(self, obj: Json) -> bool:
        return is_a(obj, "infra.contrib.fluxcd.io", "Terraform")

    def keeps(self, obj: Json) -> bool:
        return not field(obj, "spec", "destroyResourcesOnDeletion")


TOFU_RUNNER = _TofuRunner(
    "an OpenTofu runner",
    r"^(infra\.contrib\.fluxcd\.io|tf\.(galleybytes|isaaguilar)\.com|terraform\.appvia\.io"
    r"|config\.terraform\.padok\.cloud|app\.terraform\.io)/|(tofu|tf)-controller"
    r"|terraform-operator",
)


@dataclasses.dataclass(frozen=True)
class Operators:
    """All that a blueprint knows."""

    known: Sequence[Operator] = ()
    _by_sign: dict[str, Operator | None] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, blueprint: Blueprint) -> "Operators":
        families = (it for it in blueprint.families.values() if "operator" in it.document.data)
        return cls([*map(_read, families), TOFU_RUNNER])

    def managing(self, obj: Json) -> Operator | None:
        """Return the operator for which an object stands for a cloud resource."""
        operator = self._with_sign(text_at(obj, "apiVersion"))
        return operator if operator and operator.manages(obj) else None

    def behind(self, obj: Json) -> Operator | None:
        """Return the operator that an object is, installs, configures or is served by."""
        return next(filter(None, map(self._with_sign, signs_of(obj))), None)

    def _with_sign(self, sign: str) -> Operator | None:
        if sign not in self._by_sign:
            self._by_sign[sign] = next((it for it in self.known if it.is_sign(sign)), None)
        return self._by_sign[sign]


def signs_of(obj: Json) -> Iterable[str]:
    """What shows whose an object is: its API, and the API, chart, package or image it brings."""
    yield text_at(obj, "apiVersion")
    if obj["kind"] == "CustomResourceDefinition":
        for version in mappings_at(obj, "spec", "versions") or [{}]:
            yield f"{text_at(obj, 'spec', 'group')}/{text_at(version, 'name')}"
    elif path := _SOURCES.get(obj["kind"]):
        yield text_at(obj, *path)
    for container in mappings_at(obj, "spec", "template", "spec", "containers"):
        yield text_at(container, "image")


def _is_marked(obj: Json, marks: Marks) -> bool:
    return any(text_at(obj, "metadata", "annotations", key) in marks[key] for key in marks)


def _read(family: Family) -> Operator:
    given = family.document.data["operator"]
    for key in ("installation", "resources"):
        try:
            re.compile(given[key])
        except re.error as error:
            message = f"this is no regular expression ({error}); mend it"
            raise family.fault(("operator", key), message) from None
    return Operator(**attributes(given), family=family)
