"""The services of a workspace, each as an Api."""

import dataclasses
import json
from collections.abc import Iterator

from bp_crossplane.blueprint.documents import Generated
from bp_crossplane.blueprint.model import FAMILY_LABEL, Api
from bp_crossplane.blueprint.offerings.bindings import BINDING_OF, binding_annotations
from bp_crossplane.blueprint.offerings.definitions import GROUP, Plan, Reader, Service
from bp_crossplane.blueprint.offerings.grants import GRANTS
from bp_crossplane.blueprint.offerings.labels import (
    FAMILY,
    INSTANCE_LABELS,
    to_annotations,
    to_labels,
)
from bp_crossplane.blueprint.offerings.language import load_language, offering_script
from bp_crossplane.blueprint.offerings.patch_checks import CheckedPatch, PatchReader
from bp_crossplane.blueprint.offerings.resources import Resource, ResourceReader
from bp_crossplane.blueprint.offerings.schemas import (
    OWN_STATUS,
    checked_schema,
    instance_schema,
    path_fault,
)
from bp_crossplane.blueprint.offerings.shapes import Place
from bp_crossplane.blueprint.places import OFFERINGS
from bp_crossplane.blueprint.scripts import Bundle
from bp_crossplane.blueprint.tables import Table
from bp_crossplane.kube import derive_crds
from bp_crossplane.manifests import Document, Finding, FindingsError, Json, format_path
from bp_crossplane.workspace import Workspace

# Every plan carries the script, and Helm has 1 MiB for them all. More get it compressed.
_MOST_READABLE_PLANS = 4
# A service with longer data in a plan has it stored once, and compressed.
_LONGEST_READABLE_PLAN = 8_000
# Helm's compression looks back 32 KiB. A longer Composition shares nothing with the one before.
_HELM_WINDOW = 28_000
_COMPONENT = {"catalyst.openova.io/component": "crossplane"}
_TAKEN_STATUS = (*OWN_STATUS, "conditions", "connectionDetails", "claimConditionTypes")
_COLUMNS = [
    {"name": name.title(), "type": "string", "jsonPath": f".status.{name}"} for name in OWN_STATUS
]

# The resources of each plan, by the plan's name and their keys.
_Resources = dict[str, dict[str, Resource]]


def load_offerings(workspace: Workspace, tables: dict[tuple[str, str], Table]) -> list[Api]:
    """Read platform/crossplane/offerings. Every fault that can be found is raised at once."""
    files = [
        path
        for path in workspace.files(OFFERINGS).values()
        if path.suffix.lower() in (".yaml", ".yml", ".json")
    ]
    if not files:
        return []
    script = offering_script(workspace)
    language = load_language(script)
    findings: list[Finding] = []
    definitions = Reader(language)
    reader = ResourceReader(language, PatchReader(language), tables)
    services: list[Service] = []
    for path in files:
        try:
            for document in workspace.read_documents(path):
                services += definitions.services(Place(document, (), findings))
        except FindingsError as error:
            findings += error.findings
    if sum(len(each.plans) + bool(each.binding) for each in services) > _MOST_READABLE_PLANS:
        script = script.packed()
    by_name = {service.name: service for service in services}
    apis = [api for each in services for api in _apis(each, by_name, reader, script)]
    if errors := {each for each in findings if each.severity == "error"}:
        raise FindingsError(sorted(errors))
    return sorted(filter(None, apis), key=lambda api: api.name)


def _apis(
    service: Service, services: dict[str, Service], reader: ResourceReader, script: Bundle
) -> Iterator[Api | None]:
    """Yield the service's own API, and that of its bindings."""
    known = len(service.place.findings)
    sets = _read_patch_sets(service, reader)
    if len(service.place.findings) > known:
        return
    assembler = _Assembler(reader, sets, script)
    metadata = {
        "labels": _labels(service, bindable=service.fields.get("bindable")),
        "annotations": _described(service, f"The service {service.name}.")
        | binding_annotations(service, services),
    }
    plans = {
        plan.name: {
            "name": plan.fields["uuid"],
            "labels": _plan_labels(service, plan),
            "annotations": _described(plan, f"The plan {plan.name} of {service.name}."),
        }
        for plan in service.plans
    }
    yield assembler.api(f"offering-{service.name}", service, metadata, plans, known)
    if binding := service.binding:
        # With no service's ID among its labels, it is in no broker's catalog.
        metadata = {"labels": {BINDING_OF: service.fields["uuid"]}, "annotations": {}}
        plans = {binding.plans[0].name: metadata | {"name": binding.fields["composition"]}}
        known = len(service.place.findings)
        yield assembler.api(f"binding-{service.name}", binding, metadata, plans, known)


@dataclasses.dataclass(frozen=True)
class _Assembler:
    reader: ResourceReader
    patch_sets: dict[str, list[CheckedPatch]]
    script: Bundle

    def api(
        self, name: str, service: Service, metadata: Json, plans: dict[str, Json], known: int
    ) -> Api | None:
        """Make an XRD and Compositions with this metadata. Findings after `known` are theirs."""
        findings = service.place.findings
        schemas = [
            checked_schema(
                version.get("schema", {}).get("openAPIV3Schema", {}),
                service.place.at("versions", index, "schema", "openAPIV3Schema"),
            )
            for index, version in enumerate(service.fields["versions"])
        ]
        if service.fields["updatable"]:
            _check_same_resources(service)
        resources = {plan.name: self._resources(plan) for plan in service.plans}
        if any(each.severity == "error" for each in findings[known:]):
            return None
        _check_keys_supplied(service, resources)
        composed = [each for plan in resources.values() for each in plan.values()]
        xrd = _xrd(service, metadata, schemas, composed)
        served = next(it for it in derive_crds(xrd)[0]["spec"]["versions"] if it["storage"])
        for patch in (patch for each in composed for patch in each.patches):
            _check_instance_side(patch, served["schema"]["openAPIV3Schema"])
        data = {key: _plan_json(key, plans[key], it) for key, it in sorted(resources.items())}
        script, longest = self.script, max(data.values(), key=len)
        if len(longest) > _LONGEST_READABLE_PLAN:
            script = script.with_model(name, "PLAN_JSON", longest)
        texts = {key: self._text(script, name, each) for key, each in data.items()}
        compositions = {
            plans[plan.name]["name"]: _document(
                _composition(service, plans[plan.name], texts[plan.name]), plan.place
            )
            for plan in sorted(service.plans, key=lambda plan: plan.name)
        }
        return Api(
            name,
            FAMILY,
            None,
            _document(xrd, service.place),
            compositions,
            shared_text=script.sections,
            warnings=tuple(sorted(set(findings[known:]))),
        )

    def _text(self, script: Bundle, name: str, data: str) -> str:
        """A plan's script. One that is too unlike its service's model becomes its own model."""
        text = script.text(PLAN_JSON=data)
        if script.models and len(text) > _HELM_WINDOW:
            own = self.script.with_model(name, "PLAN_JSON", data).text(PLAN_JSON=data)
            return min(text, own, key=len)
        return text

    def _resources(self, plan: Plan) -> dict[str, Resource]:
        return {
            key: resource
            for key, entry in plan.entries.items()
            if (resource := self.reader.read(entry, self.patch_sets))
        }


def _document(obj: Json, place: Place) -> Document:
    written = place.document
    return Generated(written.file, obj, written.source, (*written.root, *place.path))


def _read_patch_sets(service: Service, reader: ResourceReader) -> dict[str, list[CheckedPatch]]:
    place = service.place.at("baseComposition", "patchSets")
    return {
        each["name"]: reader.patches.read_all(each["patches"], place.at(index, "patches"), None)
        for index, each in enumerate(service.fields["baseComposition"].get("patchSets", []))
    }


def _described(part: Service | Plan, default: str) -> dict[str, str]:
    """Return its annotations. A platform refuses a whole catalog for one empty description."""
    if part.fields.get("description", "").strip():
        return to_annotations(part.fields)
    message = f"{part.name} has no description, so the catalog says {default!r}; add one"
    part.place.at("description").report("description", message, "warning")
    return to_annotations(part.fields | {"description": default})


def _check_same_resources(service: Service) -> None:
    """Crossplane deletes a resource whose key the new plan lacks, and its data with it."""
    fix = 'give every plan the same resources, or set updatable: "false"'
    for plan in service.plans:
        for other in service.plans:
            for key, entry in plan.entries.items():
                kind = entry.fields.get("base", {}).get("kind")
                twin = other.entries.get(key)
                if twin is None or twin.fields.get("base", {}).get("kind") != kind:
                    culprit = other if entry.in_base else plan
                    message = (
                        f"plan {plan.name} has the {kind} {key} and plan {other.name} does not, so "
                        f"a change of plan would delete it; {fix}"
                    )
                    culprit.place.at("resources", key).report("resource-key", message)
                    break


def _check_keys_supplied(service: Service, resources: _Resources) -> None:
    for index, key in enumerate(service.fields.get("connectionSecretKeys", [])):
        if lacking := [
            plan
            for plan, entries in resources.items()
            if not any(
                detail["name"] == key for each in entries.values() for detail in each.details
            )
        ]:
            message = (
                f"nothing supplies the connection key {key} in plan {', '.join(lacking)}; "
                "add it to a resource's connectionDetails, or remove it here"
            )
            service.place.at("connectionSecretKeys", index).report("connection", message)


def _check_instance_side(patch: CheckedPatch, schema: Json) -> None:
    """Hold the instance's side of a patch against its schema."""
    if not patch.is_to_composite:
        for path, place in patch.sources:
            if fault := path_fault(schema, path):
                message = f"this patch never applies, as an instance {fault}"
                place.report("field-path", message, "warning")
    elif not _reported_field(patch):
        message = (
            f"a function cannot set the instance's {format_path(patch.target)}; patch a field "
            f"under status, other than {', '.join(_TAKEN_STATUS)}"
        )
        patch.target_place.report("field-path", message)
    elif fault := path_fault(schema, patch.target):
        patch.target_place.report("field-path", f"an instance {fault}")


def _reported_field(patch: CheckedPatch) -> str | None:
    match patch.target:
        case ("status", str(field), *_) if patch.is_to_composite and field not in _TAKEN_STATUS:
            return field
    return None


def _labels(service: Service, **own: object) -> dict[str, str]:
    fields = service.fields
    shared = {"name": service.name, "id": fields["uuid"], "updatable": fields["updatable"]}
    return to_labels(shared | own)


def _plan_labels(service: Service, plan: Plan) -> dict[str, str]:
    return _labels(
        service,
        plan=plan.name,
        cluster=plan.fields.get("cluster"),
        sla=plan.fields.get("sla"),
        # The broker does not take this from the service.
        bindable=plan.fields.get("bindable", service.fields.get("bindable")),
    )


def _xrd(service: Service, metadata: Json, schemas: list[Json], composed: list[Resource]) -> Json:
    fields = service.fields
    reported = {name for it in composed for each in it.patches if (name := _reported_field(each))}
    versions = []
    for version, declared in zip(fields["versions"], schemas, strict=True):
        schema = instance_schema(
            declared,
            reported,
            has_choice=len(service.plans) > 1,
            is_updatable=fields["updatable"],
            has_parent="parent" in fields,
        )
        columns = version.get("additionalPrinterColumns", _COLUMNS)
        versions.append(
            version | {"additionalPrinterColumns": columns, "schema": {"openAPIV3Schema": schema}}
        )
    grants = ",".join(sorted({each.grant for each in composed if each.grant}))
    return {
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "CompositeResourceDefinition",
        "metadata": {
            "name": f"{service.plural}.{GROUP}",
            "labels": _COMPONENT | {FAMILY_LABEL: FAMILY} | metadata["labels"],
            "annotations": metadata["annotations"] | ({GRANTS: grants} if grants else {}),
        },
        "spec": {
            "group": GROUP,
            "names": {"kind": fields["xrd"], "plural": service.plural},
            "connectionSecretKeys": fields.get("connectionSecretKeys", []),
            "versions": versions,
        },
    }


def _plan_json(plan: str, metadata: Json, resources: dict[str, Resource]) -> str:
    """Return the data that functions/offering.py runs on."""
    labels = _COMPONENT | metadata["labels"]
    data = {
        "labels": labels | to_labels({"plan": plan}),
        "instanceLabels": {name: labels[name] for name in INSTANCE_LABELS if name in labels},
        "resources": {key: resource.to_json() for key, resource in resources.items()},
    }
    return json.dumps(data, sort_keys=True)


def _composition(service: Service, metadata: Json, script: str) -> Json:
    step = {
        "step": "compose",
        "functionRef": {"name": "function-python"},
        "input": {
            "apiVersion": "python.fn.crossplane.io/v1beta1",
            "kind": "Script",
            "script": script,
        },
    }
    namespace = service.fields["baseComposition"]["writeConnectionSecretsToNamespace"]
    return {
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "Composition",
        "metadata": metadata | {"labels": _COMPONENT | metadata["labels"]},
        "spec": {
            "compositeTypeRef": service.type_ref,
            "writeConnectionSecretsToNamespace": namespace,
            "mode": "Pipeline",
            "pipeline": [step],
        },
    }
