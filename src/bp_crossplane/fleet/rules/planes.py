"""A sovereign runs one resource plane, and a cloud has one operator."""

import re
from collections.abc import Iterator

from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.fleet.bootstrap import BOOTSTRAP
from bp_crossplane.fleet.bundle import is_bundle
from bp_crossplane.fleet.operators import CLOUD_LABEL, Operators, signs_of
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.manifests import Document, Finding, Identity, Level, field, text_at

_CROSSPLANE = re.compile(r"(^|\.)(crossplane|upbound)\.io/[^/]*$|(^|/)(bp-)?crossplane$")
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
        if api := scope.blueprint.api_of(data):
            if _awaits_the_switch(scope, document, api.family):
                continue
            message = f"nothing would serve {Identity.of(data)} on the native plane; {fix}"
            yield document.finding(("kind",), "native-claim", message)
        elif is_bundle(data) or any(map(_CROSSPLANE.search, signs_of(data))):
            what = f"{Identity.of(data)} brings Crossplane"
            message = f"{what} to {scope.sovereign.name}, which is on the native plane; {fix}"
            yield document.finding(("kind",), "exclusivity", message)


def _awaits_the_switch(scope: Scope, claim: Document, family_key: str) -> bool:
    """Tell a claim such as `bp adopt --native` writes, which nothing applies on this plane."""
    family = scope.blueprint.families.get(family_key)
    return (
        bool(family and "operator" in family.document.data)
        and bool(text_at(claim.data, "metadata", "annotations", EXTERNAL_NAME))
        and Level.of(claim.data) in (None, Level.OBSERVE)
        and any(claim is each for each in scope.sovereign.infrastructure)
    )


def one_operator_per_cloud(scope: Scope) -> Iterator[Finding]:
    if scope.sovereign.plane != "crossplane":
        return
    documents = scope.documents + scope.sovereign.bundled
    operators = Operators.of(scope.blueprint)
    found = [
        (document, operator)
        for document in documents
        if (operator := operators.behind(document.data))
        and not operator.serves_cluster_api(document.data)
    ]
    if not found:
        return
    spellings = {each.cloud: each.cloud for each in operators.known if each.cloud}
    for name, family in scope.blueprint.clouds.items():
        spellings |= dict.fromkeys((name, *(family.cloud.aliases if family.cloud else ())), name)
    pattern = _PROVIDER_CLOUD.format("|".join(spellings))
    clouds = {
        spellings[match[1]]
        for document in documents
        for sign in signs_of(document.data)
        if _CROSSPLANE.search(text_at(document.data, "apiVersion")) or _CROSSPLANE.search(sign)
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
