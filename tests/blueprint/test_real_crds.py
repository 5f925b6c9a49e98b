"""Everything that we emit, before a real API server with the real CRDs."""

import json

import pytest

from bp_crossplane.blueprint import Placeholders, composite_for, live_through
from bp_crossplane.kube import Kinds, derive_crds
from support import REPO
from support.blueprint.shipped import EXAMPLES, admit, objects_in, own_blueprint
from support.hetzner.cluster import example_life


def example_claims(path):
    claims = [obj for obj in objects_in(path) if own_blueprint().api_of(obj)]
    assert claims
    return claims


def assert_accepted(server, objects):
    distinct = {json.dumps(obj, sort_keys=True): obj for obj in objects}
    assert distinct
    for obj in distinct.values():
        if namespace := obj["metadata"].get("namespace"):
            server.ensure_namespace(namespace)
        reply = server.dry_run_apply(obj)
        assert reply.ok, reply.message


@pytest.mark.parametrize("api", own_blueprint().apis, ids=lambda api: api.name)
def test_the_derived_crds_are_accepted_within_the_cel_budget(bare_apiserver, api):
    assert_accepted(bare_apiserver, derive_crds(api.xrd.data))


# Their own tests have these judged, by CRDs that the shared server does not load unasked.
ELSEWHERE = ("aws", "azure", "gcp", "secret-delivery")
OWN_EXAMPLES = [path for path in EXAMPLES if path.stem not in ELSEWHERE]


@pytest.mark.parametrize("path", OWN_EXAMPLES, ids=lambda path: path.name)
def test_each_example_is_accepted_at_each_step(apiserver, claims_apiserver, path):
    blueprint, claims = own_blueprint(), example_claims(path)
    emitted = list(claims)
    for claim in claims:
        api = blueprint.api_of(claim)
        composite = composite_for(api, admit(claim).object)
        lookup = Placeholders(blueprint, composite, {})
        for rendered, _ in live_through(api, composite, blueprint.values_with_everything, lookup):
            emitted += rendered.resources.values()
    assert_accepted(apiserver, emitted)


def test_a_hetzner_estate_is_accepted_from_creation_to_the_removal_of_its_parts(
    apiserver, claims_apiserver
):
    claims = [
        it for name in ("sovereign", "adopted") for it in objects_in(REPO / f"examples/{name}.yaml")
    ]
    cluster = example_life(claims)
    for management in ("Manage", "Own", "Observe"):
        for claim in claims:
            claim["spec"]["management"] = management
            claim["spec"]["parameters"]["labels"] = {"level": management}
            if management == "Own":
                for part in ("services", "subnets", "targetServerIds", "targetLabelSelectors"):
                    claim["spec"]["parameters"].pop(part, None)
        cluster.settle(*claims)

    outcomes = [rendered for *_, rendered in cluster.history]
    assert_accepted(apiserver, [obj for each in outcomes for obj in each.resources.values()])
    for kind, status in {
        (it.composite["kind"], json.dumps(it.composite["status"])) for it in outcomes
    }:
        composite = next(it.composite for it in outcomes if it.composite["kind"] == kind)
        ours = {name: value for name, value in json.loads(status).items() if name != "conditions"}
        stored = apiserver.apply(composite | {"metadata": {"name": "status-check"}, "status": {}})
        assert apiserver.patch_status(stored, ours)["status"].items() >= ours.items()


def test_each_table_agrees_with_the_real_crd(real_crds):
    real = Kinds()
    for crd in real_crds():
        real.add_crd(crd)
    compared = set()
    for type_meta, table in own_blueprint().tables.items():
        if kind := real.get(*type_meta):
            assert kind.namespaced == table.namespaced, type_meta
            assert list(disagreements(table.to_kind().schema, kind.schema, table.kind)) == []
            compared.add(table.api_version.partition("/")[0])
    groups = {api_version.partition("/")[0] for api_version, _ in own_blueprint().tables}
    assert compared >= {group for group in groups if group.endswith("crossplane.io")}


def disagreements(ours, theirs, path):
    """Find where our schema would pass something that the real one refuses."""
    if theirs.get("x-kubernetes-preserve-unknown-fields") and "properties" not in theirs:
        return
    if ours["type"] != theirs.get("type", ours["type"]):
        yield f"{path} is {theirs['type']}"
    if "enum" in ours and not set(ours["enum"]) <= set(theirs.get("enum", ours["enum"])):
        yield f"{path} allows only {theirs['enum']}"
    known = theirs.get("properties", {})
    for name in theirs.get("required", []):
        defaulted = "default" in known.get(name, {}) or name in ("spec", "metadata")
        if "properties" in ours and name not in ours.get("required", []) and not defaulted:
            yield f"{path}.{name} is required"
    for name, field in ours.get("properties", {}).items():
        if name in known:
            yield from disagreements(field, known[name], f"{path}.{name}")
        elif "additionalProperties" not in theirs:
            yield f"{path}.{name} does not exist"
    if "items" in ours and "items" in theirs:
        yield from disagreements(ours["items"], theirs["items"], f"{path}[]")
