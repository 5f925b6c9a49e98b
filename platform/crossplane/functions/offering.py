"""An instance of a service. The build fills PLAN_JSON for each plan."""

import hashlib
import json
import re
from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import EXTERNAL_NAME, Composite, Json, Observed, present, run
from shared.field_paths import AbsentError, PatchError, Steps, parse_path, read_path, write_path
from shared.go_format import as_json
from shared.patches import Patch
from shared.verdicts import has_given_up, is_applied

PLAN_JSON = "{}"

PLAN_LABEL = "service.syn.tools/plan"
CLUSTER_LABEL = "service.syn.tools/cluster"
INSTANCE_LABEL = "service.syn.tools/instance"
EXTERNAL_NAME_PATH = ("metadata", "annotations", EXTERNAL_NAME)
PROVIDER_CONFIG_PATH = ("spec", "providerConfigRef", "name")
NAMESPACE_PATH = ("spec", "forProvider", "namespace")
# Labels and annotations with which a controller steers or claims the one object that has them.
CONTROL_KEY = re.compile(
    r"crossplane\.io/(?!composite$|claim-name$|claim-namespace$)|app\.kubernetes\.io/managed-by$"
    r"|([^/]+\.)?(fluxcd\.io|fluxcd\.controlplane\.io|helm\.sh|argoproj\.io"
    r"|(kubectl|config|applyset)\.kubernetes\.io|broker\.syn\.tools)/"
)
# Kubernetes' own API groups, whose kinds have no Ready condition.
BUILT_IN = re.compile(r"v1|([a-z]+|.*\.k8s\.io)/.*")
# Helm allows a release 53 characters, and Crossplane adds 13 to the instance's name.
LONGEST_PREFIX = 40


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_instance)


def compose_instance(composite: Composite) -> None:
    Instance(composite, json.loads(PLAN_JSON)).build()


def value_at(obj: Json, steps: Steps) -> Any:
    try:
        return read_path(obj, steps)
    except PatchError:
        return None


def inheritable(metadata: Json) -> Json:
    """Return the labels and annotations that are safe on another object."""
    kept = {
        field: {
            key: value
            for key, value in (metadata.get(field) or {}).items()
            if not CONTROL_KEY.match(key)
        }
        for field in ("labels", "annotations")
    }
    return {field: entries for field, entries in kept.items() if entries}


def is_release(resource: Json) -> bool:
    return str(resource.get("apiVersion")).startswith("helm.crossplane.io/")


def set_external_name(resource: Json, name: str | None) -> None:
    """Set the name of the Helm release, or leave it to the provider. It is never empty."""
    if name:
        write_path(resource, EXTERNAL_NAME_PATH, name)
    elif isinstance(annotations := value_at(resource, EXTERNAL_NAME_PATH[:2]), dict):
        annotations.pop(EXTERNAL_NAME, None)


def lasting_external_name(resource: Json, existing: Observed | None) -> str | None:
    """Return the name that the resource has, or else the one that it asks for."""
    asked: str | None = value_at(resource, EXTERNAL_NAME_PATH)
    if existing is None or not (name := existing.annotations.get(EXTERNAL_NAME)):
        return asked
    # The provider itself sets one that is the object's name.
    return name if asked or name != existing.metadata.get("name") else None


def as_it_stands(existing: Observed) -> Json:
    """Ask for a resource unchanged, since Crossplane deletes one that is left out."""
    resource = {field: value for field, value in existing.body.items() if field != "status"}
    resource["metadata"] = inheritable(existing.metadata)
    set_external_name(resource, lasting_external_name(resource, existing))
    return resource


def blame(key: str, patch: Patch, error: PatchError) -> str:
    return f"{key} cannot patch from {' and '.join(patch.sources)}: {error}."


class Instance:
    """A composite under one plan."""

    def __init__(self, composite: Composite, plan: Json) -> None:
        self.composite, self.plan = composite, plan
        # These may pass, so they come last: the first reason tells a broker whether to wait.
        self._passing_faults: list[tuple[str, str]] = []
        self.plan_name: str = plan["labels"][PLAN_LABEL]
        metadata = composite.itself.metadata
        own = metadata.get("labels") or {}
        self.cluster = self._cluster(own.get(CLUSTER_LABEL))
        self.labels: Json = plan["instanceLabels"] | {
            INSTANCE_LABEL: own.get(INSTANCE_LABEL) or metadata["name"]
        }
        if self.cluster:
            self.labels[CLUSTER_LABEL] = self.cluster
        # A function cannot label its composite, so patches read a copy that has the labels.
        labels = {key: value for key, value in own.items() if value or key != CLUSTER_LABEL}
        self.seen = composite.itself.body | {
            "metadata": metadata | {"labels": labels | self.labels}
        }

    def build(self) -> None:
        composite = self.composite
        for key, entry in self.plan["resources"].items():
            existing = composite.observed.get(key)
            patches = [Patch(fields) for fields in entry["patches"]]
            resource = self._compose(key, entry["base"], patches, existing)
            if resource is None and existing:
                resource = as_it_stands(existing)
            if resource is not None:
                composite.add(key, resource, ready=self._is_ready(key, resource, existing))
            if existing:
                self._report(key, existing, patches)
                self._publish(existing, entry["connectionDetails"])

        composite.status["plan"] = self.plan_name
        composite.summary = f"The instance runs plan {self.plan_name}."
        if self.cluster and (composite.desired or composite.itself.status.get("cluster")):
            composite.status["cluster"] = self.cluster
            composite.summary = f"The instance runs plan {self.plan_name} on {self.cluster}."
        selector = value_at(composite.spec, ("compositionSelector", "matchLabels")) or {}
        if any(self.plan["labels"].get(key) != value for key, value in selector.items()):
            composite.not_ready(
                "InvalidPlan",
                f"spec.compositionSelector does not fit plan {self.plan_name}, and Crossplane "
                "reads it only once; set spec.compositionRef.name to the UUID of the plan.",
            )
        for reason, message in self._passing_faults:
            composite.not_ready(reason, message)

    def _cluster(self, labelled: str | None) -> str | None:
        """Return the cluster that it already runs on, else that of its label, else its plan's."""
        for existing in self.composite.observed.values():
            if cluster := value_at(existing.metadata, ("labels", CLUSTER_LABEL)):
                return str(cluster)
            config = value_at(existing.body, PROVIDER_CONFIG_PATH)
            if is_release(existing.body) and config not in (None, "default"):
                return str(config)
        recorded = self.composite.itself.status.get("cluster")
        return recorded or labelled or self.plan["labels"].get(CLUSTER_LABEL) or None

    def _read(self, steps: Steps) -> Any:
        """Read the instance. A control key is there only for a patch that asks for it by name."""
        if steps in (("metadata", "labels"), ("metadata", "annotations")):
            return read_path(inheritable(self.seen["metadata"]), steps[1:])
        return read_path(self.seen, steps)

    def _compose(
        self, key: str, resource: Json, patches: list[Patch], existing: Observed | None
    ) -> Json | None:
        """Make a resource from its base, or say why that fails and return None."""
        try:
            if not all(self._apply(key, each, resource) for each in patches):
                return None
            self._complete(key, resource, existing)
        except PatchError as error:
            self.composite.not_ready("InvalidParameters", f"A patch has spoilt {key}: {error}.")
            return None
        return resource if self._has_usable_namespace(key, resource) else None

    def _apply(self, key: str, patch: Patch, resource: Json) -> bool:
        if patch.is_to_composite:
            return True
        sources = [parse_path(source)[:2] for source in patch.sources]
        external_name = value_at(resource, EXTERNAL_NAME_PATH)
        try:
            patch.apply(self._read, resource)
        except AbsentError:
            self.composite.not_ready(
                "InvalidParameters" if ("spec", "parameters") in sources else "WaitingForField",
                f"{key} needs {' and '.join(patch.sources)}; set it on the instance.",
            )
            return False
        except PatchError as error:
            self.composite.not_ready("InvalidParameters", blame(key, patch, error))
            return False
        if ("metadata", "annotations") in sources:
            set_external_name(resource, external_name)
        return True

    def _complete(self, key: str, resource: Json, existing: Observed | None) -> None:
        """Add what every resource carries, and keep what says which Helm release this is."""
        for label, value in self.labels.items():
            write_path(resource, ("metadata", "labels", label), value)
        resource["metadata"] = present(resource["metadata"])
        if not isinstance(resource["metadata"].get("annotations", {}), dict):
            raise PatchError("annotations must be a map")
        set_external_name(resource, lasting_external_name(resource, existing))
        if not is_release(resource):
            return
        if self.cluster and not value_at(resource, PROVIDER_CONFIG_PATH):
            write_path(resource, PROVIDER_CONFIG_PATH, self.cluster)
        # With another cluster or namespace the provider would install afresh, and forget the data.
        for steps in (PROVIDER_CONFIG_PATH, NAMESPACE_PATH):
            if existing and (value := value_at(existing.body, steps)):
                write_path(resource, steps, value)
        owner = self.composite.itself.metadata
        if len(owner["name"]) > LONGEST_PREFIX and not existing:
            digest = hashlib.sha256((owner["uid"] + key).encode()).hexdigest()[:12]
            prefix = owner["name"][:LONGEST_PREFIX].rstrip("-.")
            resource["metadata"].setdefault("name", f"{prefix}-{digest}")

    def _has_usable_namespace(self, key: str, resource: Json) -> bool:
        namespace = str(value_at(resource, NAMESPACE_PATH) or "")
        if not is_release(resource) or re.fullmatch(r"(?!-)[-a-z0-9]{1,63}(?<!-)", namespace):
            return True
        self.composite.not_ready(
            "InvalidNamespace",
            f"{key} would be installed in {namespace!r}, but a namespace has 1 to 63 lower-case "
            "letters, digits and hyphens; change the name or field that it is made from.",
        )
        return False

    def _is_ready(self, key: str, resource: Json, existing: Observed | None) -> bool:
        """Pass on a resource's status, good or bad, only once it has the spec that is asked for."""
        if existing is None:
            return False
        if value_at(existing.metadata, ("labels", PLAN_LABEL)) not in (None, self.plan_name):
            return False
        if BUILT_IN.fullmatch(resource["apiVersion"]) or "ProviderConfig" in resource["kind"]:
            return True
        if not is_applied(resource, existing) or not existing.is_current("Synced"):
            return False
        # The provider's own message is left out, as Helm may quote a secret value in it.
        hint = f"see the events of {resource['kind']} {existing.metadata.get('name')}"
        if existing.condition("Synced").get("status") == "False":
            self._passing_faults.append(("ProviderError", f"{key} fails; {hint}."))
            return False
        if is_release(resource) and has_given_up(existing):
            message = f"{key} has failed, and is tried again only after a change; {hint}."
            self.composite.not_ready("ReleaseFailed", message)
            return False
        return existing.is_true("Ready")

    def _report(self, key: str, existing: Observed, patches: list[Patch]) -> None:
        for patch in (each for each in patches if each.is_to_composite):
            try:
                patch.apply(
                    lambda steps: read_path(existing.body, steps), {"status": self.composite.status}
                )
            except AbsentError:
                continue
            except PatchError as error:
                self._passing_faults.append(("PatchFailed", blame(key, patch, error)))

    def _publish(self, existing: Observed, details: list[Json]) -> None:
        for detail in details:
            if "fromConnectionSecretKey" in detail:
                value = existing.connection_details.get(detail["fromConnectionSecretKey"])
            elif "fromFieldPath" in detail:
                value = value_at(existing.body, parse_path(detail["fromFieldPath"]))
            else:
                value = detail["value"]
            if not isinstance(value, bytes | None):
                value = (value if isinstance(value, str) else as_json(value)).encode()
            if value is not None:
                self.composite.connection_details[detail["name"]] = value
