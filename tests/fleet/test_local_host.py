"""The family that needs no cloud."""

import pytest

from bp_crossplane.blueprint import composite_for, reconcile, template_chart
from support import REPO
from support.blueprint.shipped import admit, objects_in, own_blueprint

[CLAIM] = objects_in(REPO / "examples/local-host.yaml")


def composite():
    return composite_for(own_blueprint().api_of(CLAIM), admit(CLAIM).object)


def step(observed=None, existing=()):
    blueprint = own_blueprint()
    api, values = blueprint.api_of(CLAIM), blueprint.values_with_everything
    return reconcile(api, composite(), values, lambda _wanted: list(existing), observed)


def namespace(**metadata):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "hello", **metadata}}


def with_parameters(**changes):
    return CLAIM | {"spec": {"parameters": CLAIM["spec"]["parameters"] | changes}}


def test_it_is_ready_once_a_real_server_has_both_objects(bare_apiserver):
    observed, seen = {}, []
    for _ in range(3):
        rendered = step(observed)
        observed = {key: bare_apiserver.apply(obj) for key, obj in rendered.resources.items()}
        seen.append((sorted(observed), rendered.ready))
    both = ["config-map", "namespace"]
    assert seen == [(["namespace"], False), (both, False), (both, True)]
    assert observed["config-map"]["data"] == CLAIM["spec"]["parameters"]["data"]
    assert rendered.composite["status"]["namespace"] == "hello"

    stale = observed | {"config-map": observed["config-map"] | {"data": {"greeting": "old"}}}
    ending = observed | {"namespace": namespace(deletionTimestamp="2030-01-01T00:00:00Z")}
    for unready in map(step, (stale, ending)):
        assert (sorted(unready.resources), unready.ready) == (both, False)


@pytest.mark.parametrize("owners", [[], [{"uid": "another-composite"}]])
def test_it_never_asks_for_a_namespace_that_it_did_not_make(owners):
    rendered = step(existing=[namespace(ownerReferences=owners)])
    assert (rendered.resources, rendered.ready) == ({}, False)
    assert rendered.condition()["reason"] == "NamespaceTaken"


def test_it_knows_its_own_namespace_before_crossplane_has_observed_it():
    own = namespace(ownerReferences=[{"uid": composite()["metadata"]["uid"]}])
    assert list(step(existing=[own]).resources) == ["namespace"]


def test_admission_refuses_the_clusters_namespaces_a_bad_key_and_a_rename():
    for changes in ({"namespace": "kube-system"}, {"namespace": "default"}, {"data": {"a b": ""}}):
        assert [each.rule for each in admit(with_parameters(**changes)).violations] == ["cel"]
    [renamed] = admit(with_parameters(namespace="other"), CLAIM).violations
    assert "cannot be changed" in renamed.message


def test_crossplane_gets_rights_to_namespaces_only_with_the_family(packaged_chart):
    def roles(values):
        objects = template_chart(packaged_chart, "apis", values)
        return [obj for obj in objects if obj["kind"] == "ClusterRole"]

    assert roles({}) == []
    [role] = roles({"localHost": {"enabled": True}})
    assert role["metadata"]["labels"]["rbac.crossplane.io/aggregate-to-crossplane"] == "true"
    assert [rule["resources"] for rule in role["rules"]] == [["namespaces", "configmaps"]]
