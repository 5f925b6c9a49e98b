"""The roles with which Crossplane may create what an offering composes."""

from bp_crossplane.blueprint import load_blueprint, staged_chart, template_chart
from bp_crossplane.blueprint.offerings.grants import missing_roles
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
    blueprint = load_blueprint(write_offering(tmp_path, service))
    with staged_chart(blueprint) as chart:
        objects = template_chart(chart, "apis", {"offerings": {"enabled": True}})
    roles = {
        obj["metadata"]["name"].removeprefix("bp-crossplane:offerings:"): obj
        for obj in objects
        if obj["metadata"].get("labels", {}).get("rbac.crossplane.io/aggregate-to-crossplane")
    }
    assert [*roles] == ["mice.zoo.example.net", "namespaces", "networkpolicies.networking.k8s.io"]
    assert not [*missing_roles(blueprint.apis, objects)]
    (finding,) = missing_roles(blueprint.apis, [*roles.values()][1:])
    assert "may not create mice.zoo.example.net" in finding.message

    rbac = "rbac.authorization.k8s.io"
    for role in roles.values():
        assert role["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
        name = bare_apiserver.apply(role)["metadata"]["name"]
        bare_apiserver.apply(
            {
                "apiVersion": f"{rbac}/v1",
                "kind": "ClusterRoleBinding",
                "metadata": {"name": name},
                "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": name},
                "subjects": [{"apiGroup": rbac, "kind": "User", "name": "composer"}],
            }
        )

    def may_create(resource):
        plural, _, group = resource.partition(".")
        asked = {"verb": "create", "group": group, "resource": plural}
        review = {"spec": {"user": "composer", "resourceAttributes": asked}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return bare_apiserver.request("POST", path, review).object["status"]["allowed"]

    bare_apiserver.wait("the roles", lambda: all(map(may_create, roles)))
    assert not may_create("pods")
