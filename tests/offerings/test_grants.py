"""The roles with which Crossplane may create what an offering composes."""

from bp_crossplane.blueprint import load_blueprint, staged_chart, template_chart
from support.blueprint.offerings import lantern, write_offering
from support.blueprint.own_sources import write_sources
from support.harness.programs import need

TABLES = """
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, scope: Namespaced}
---
{apiVersion: zoo.example.net/v1, kind: Mouse, plural: mice}
"""
COMPOSED = [
    ("v1", "Namespace", {}),
    ("v1", "ConfigMap", {"namespace": "a"}),
    ("networking.k8s.io/v1", "NetworkPolicy", {"namespace": "a"}),
    ("zoo.example.net/v1", "Mouse", {}),
]


def test_each_kind_that_crossplane_lacks_gets_a_role(tmp_path, bare_apiserver):
    need("helm")
    service = lantern()
    for api_version, kind, metadata in COMPOSED:
        base = {"apiVersion": api_version, "kind": kind, "metadata": metadata}
        service["baseComposition"]["resources"][kind] = {"base": base}
    write_sources(tmp_path, {"platform/crossplane/kinds/own.yaml": TABLES})
    with staged_chart(load_blueprint(write_offering(tmp_path, service))) as chart:
        objects = template_chart(chart, "apis", {"offerings": {"enabled": True}})
    roles = {
        obj["metadata"]["name"].removeprefix("bp-crossplane:offerings:"): obj
        for obj in objects
        if obj["metadata"].get("labels", {}).get("rbac.crossplane.io/aggregate-to-crossplane")
    }
    granted = {
        name: [(*rule["apiGroups"], *rule["resources"]) for rule in role["rules"]]
        for name, role in roles.items()
    }
    assert granted == {
        "mice.zoo.example.net": [("zoo.example.net", "mice")],
        "namespaces": [("", "namespaces")],
        "networkpolicies.networking.k8s.io": [("networking.k8s.io", "networkpolicies")],
    }
    for role in roles.values():
        assert role["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
        assert bare_apiserver.dry_run_create(role).message == ""
