"""A sovereign runs one resource plane, and a cloud has one operator."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from bp_crossplane.fleet.bootstrap import BOOTSTRAP
from bp_crossplane.fleet.bundle import is_bundle
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.manifests import Finding, Identity, Json, field, group_of, namespace_of, text_at

CLOUD_LABEL = "compose.openova.io/cloud"


class _Operator(NamedTuple):
    name: str
    # None for one that can work on any cloud.
    cloud: str | None
    # Matches its API groups, and the names and URLs of its charts.
    signs: str


_OPERATORS = (
    _Operator("ACK", "aws", r"services\.k8s\.aws$|aws-controllers-k8s|^ack-"),
    _Operator("Azure Service Operator", "azure", r"\.azure\.com$|azure-service-operator"),
    _Operator("Config Connector", "gcp", r"cnrm\.cloud\.google\.com$|config-?connector"),
    _Operator(
        "an OpenTofu runner",
        None,
        r"^(infra\.contrib\.fluxcd\.io|tf\.(galleybytes|isaaguilar)\.com|terraform\.appvia\.io"
        r"|config\.terraform\.padok\.cloud|app\.terraform\.io)$|(tofu|tf)-controller"
        r"|terraform-operator",
    ),
)
_CROSSPLANE = re.compile(r"(^|\.)(crossplane|upbound)\.io$|(^|/)(bp-)?crossplane$")
# Where a provider's API group or package names its cloud.
_PROVIDER_CLOUD = r"(?:^|\.|/provider-(?:family-|upjet-)?)({})(?=[-.:@]|$)"


def plane_is_recorded(scope: Scope) -> Iterator[Finding]:
    sovereign, bootstrap = scope.sovereign, scope.fleet.bootstrap
    name, plane = sovereign.name, sovereign.plane
    recorded = bootstrap.planes.get(name) if bootstrap else None
    if bootstrap and recorded and plane and recorded != plane and sovereign.selector:
        message = (
            f"{name} is recorded as {recorded}, but {sovereign.selector.file} selects {plane}, "
            f'and only that counts; write resource-plane = "{plane}"'
        )
        yield bootstrap.finding(("clusters", name, "resource-plane"), "plane-record", message)
    elif recorded is None:
        fix = f'add [clusters."{name}"] with resource-plane = "{plane or "crossplane"}"'
        message = f"{name} is missing from {BOOTSTRAP}; {fix if bootstrap else 'run `bp init`'}"
        file = scope.fleet.sources.display(f"{sovereign.folder}/kustomization.yaml")
        yield Finding(file, 1, "error", "unregistered", message)


def native_plane_has_no_crossplane(scope: Scope) -> Iterator[Finding]:
    if scope.sovereign.plane != "native":
        return
    fix = "remove it, or select the crossplane plane"
    for document in scope.documents:
        data = document.data
        if scope.blueprint.api_of(data):
            message = f"nothing would serve {Identity.of(data)} on the native plane; {fix}"
            yield document.finding(("kind",), "native-claim", message)
        elif is_bundle(data) or any(map(_CROSSPLANE.search, _groups_and_sources(data))):
            what = f"{Identity.of(data)} brings Crossplane"
            message = f"{what} to {scope.sovereign.name}, which is on the native plane; {fix}"
            yield document.finding(("kind",), "exclusivity", message)


def one_operator_per_cloud(scope: Scope) -> Iterator[Finding]:
    documents = scope.documents + scope.sovereign.bundled
    found = [
        (document, operator)
        for document in documents
        for operator in set(map(_operator_with, _groups_and_sources(document.data)))
        if operator and not (operator.cloud == "azure" and _is_cluster_apis(document.data))
    ]
    if not found or scope.sovereign.plane != "crossplane":
        return
    spellings = {each.cloud: each.cloud for each in _OPERATORS if each.cloud}
    for name, family in scope.blueprint.clouds.items():
        spellings |= dict.fromkeys((name, *(family.cloud.aliases if family.cloud else ())), name)
    pattern = _PROVIDER_CLOUD.format("|".join(spellings))
    clouds = {
        spellings[match[1]]
        for document in documents
        for sign in _groups_and_sources(document.data)
        if _CROSSPLANE.search(group_of(document.data)) or _CROSSPLANE.search(sign)
        if (match := re.search(pattern, sign))
    }
    own = scope.sovereign.cloud or ""
    clouds |= {own} | {
        name
        for name, family in scope.blueprint.clouds.items()
        if field(scope.values, family.key, "enabled")
    }
    for document, operator in found:
        label = text_at(document.data, "metadata", "labels", CLOUD_LABEL)
        cloud = operator.cloud or label or own
        what = f"{Identity.of(document.data)} belongs to {operator.name}"
        if cloud in clouds:
            other = "" if operator.cloud else f", or label it {CLOUD_LABEL} if it serves another"
            message = f"{what}, and Crossplane runs the cloud {cloud} here; remove it{other}"
            yield document.finding(("kind",), "exclusivity", message)
        elif operator.cloud:
            message = (
                f"{what}, a second infrastructure tool beside Crossplane; it may stay only while "
                f"Crossplane has nothing on {cloud}"
            )
            yield document.finding(("kind",), "exclusivity", message, "warning")


def _groups_and_sources(obj: Json) -> list[str]:
    """What shows whose an object is: its group, and the group, chart or package that it brings."""
    paths = {
        "CustomResourceDefinition": ("spec", "group"),
        "HelmRelease": ("spec", "chart", "spec", "chart"),
        "OCIRepository": ("spec", "url"),
        "Provider": ("spec", "package"),
    }
    path = paths.get(obj["kind"])
    return [group_of(obj), text_at(obj, *path)] if path else [group_of(obj)]


@functools.lru_cache(maxsize=1024)
def _operator_with(sign: str) -> _Operator | None:
    return next((each for each in _OPERATORS if re.search(each.signs, sign)), None)


def _is_cluster_apis(obj: Json) -> bool:
    """Tell the copy of ASO that Cluster API's Azure provider brings. Its CRDs have no namespace."""
    webhook = ("spec", "conversion", "webhook", "clientConfig", "service", "namespace")
    places = (namespace_of(obj), text_at(obj, "spec", "targetNamespace"), text_at(obj, *webhook))
    provider = text_at(obj, "metadata", "labels", "cluster.x-k8s.io/provider")
    is_its_crd = obj["kind"] == "CustomResourceDefinition" and provider == "infrastructure-azure"
    return "capz-system" in places or is_its_crd
