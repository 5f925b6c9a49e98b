"""The catalog, from XRDs that anyone may have written."""

import jsonschema_rs
import pytest

from bp_crossplane.catalog import Service, catalog_of
from bp_crossplane.catalog.schemas import parameters_schema
from support.blueprint.offerings import SYN

TEXT = {"type": "string"}
DECLARED = {
    "type": "object",
    "required": ["name", "tier"],
    "properties": {
        "name": TEXT,
        "tier": TEXT | {"default": "low"},
        "nullable": TEXT | {"nullable": True},
        "size": {"x-kubernetes-int-or-string": True},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        "labels": {"type": "object", "additionalProperties": TEXT},
        "users": {
            "type": "array",
            "items": {"type": "object", "required": ["id"], "properties": {"id": TEXT}},
        },
    },
    "not": {"required": ["size"], "properties": {"size": {"enum": [13]}}},
}


@pytest.fixture(scope="module")
def judge(bare_apiserver):
    schema = {"type": "object", "properties": {"spec": DECLARED}}
    version = {"name": "v1", "served": True, "storage": True}
    spec = {"group": "catalog.example.net", "scope": "Cluster"}
    spec |= {"names": {"kind": "Sample", "plural": "samples"}}
    bare_apiserver.load_crds(
        [
            {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
            | {"metadata": {"name": "samples.catalog.example.net"}}
            | {"spec": spec | {"versions": [version | {"schema": {"openAPIV3Schema": schema}}]}}
        ]
    )
    sample = {"apiVersion": "catalog.example.net/v1", "kind": "Sample", "metadata": {"name": "a"}}
    return lambda parameters: bare_apiserver.dry_run_apply(sample | {"spec": parameters}).ok


def test_a_plans_schema_accepts_what_the_api_server_does(judge):
    schema = parameters_schema(DECLARED)
    assert jsonschema_rs.meta.is_valid(schema)
    good = [{}, {"nullable": None}, {"size": 1}, {"size": "1Gi"}, {"free": {"a": [1]}}]
    good += [{"labels": {"a": "b"}}, {"users": [{"id": "a"}]}]
    bad = [{"unknown": 1}, {"size": True}, {"size": 13}, {"labels": {"a": 1}}, {"users": [{}]}]
    bad += [{"users": [{"id": "a", "unknown": 1}]}]
    cases = [*({"name": "n"} | each for each in good + bad), {}]
    expected = [True] * len(good) + [False] * (len(bad) + 1)
    assert [*map(jsonschema_rs.Draft4Validator(schema).is_valid, cases)] == expected
    assert [*map(judge, cases)] == expected


def test_an_updates_schema_needs_no_field_and_resets_none():
    schema = parameters_schema(DECLARED, for_update=True)
    cases = [{}, {"unknown": 1}, {"users": [{}]}]
    assert [*map(jsonschema_rs.Draft4Validator(schema).is_valid, cases)] == [True, False, False]
    assert "default" not in schema["properties"]["tier"]
    assert parameters_schema({"description": "x" * 64_000}) is None


def test_sloppy_labels_still_give_a_valid_catalog():
    def described(name, /, **fields):
        return {"metadata": {"name": name, "labels": {SYN + key: fields[key] for key in fields}}}

    spec = {"spec": {"group": "syn.tools", "versions": [{"name": "v1"}]}}
    sloppy = {"updatable": "T", "bindable": "maybe", "tags": "{", "metadata": "[]"}
    xrds = [
        described("a", id="1", name="cache", description="", **sloppy) | spec,
        described("b", id="2", name="has-no-plan") | spec,
    ]
    plans = [described("p", id="1", plan="small", bindable="0"), described("q", id="1")]
    (service,) = catalog_of(Service.read_all(xrds, plans))["services"]
    (plan,) = service["plans"]
    assert (service["description"], service["tags"]) == ("cache", [])
    assert (service["plan_updateable"], service["bindable"]) == (True, True)
    assert service["metadata"] == {"displayName": "cache"}
    assert (plan["description"], plan["bindable"]) == ("small", False)
