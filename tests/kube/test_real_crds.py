"""The CRDs of everything pinned, in bp and in a real server."""

from bp_crossplane.kube import Kinds, load_crds
from bp_crossplane.manifests import dump


def test_every_rule_and_pattern_of_the_real_crds_compiles(crds_dir):
    kinds = Kinds()
    for crd in load_crds(crds_dir):
        kinds.add_crd(crd)
    assert kinds.get("pkg.crossplane.io/v1", "Provider")
    assert [fault for kind in kinds for fault in kind.check_rules()] == []


def test_a_real_kind_is_defaulted_as_the_server_does(apiserver, crds_dir):
    kinds = Kinds()
    for crd in load_crds(crds_dir):
        kinds.add_crd(crd)
    network = {
        "apiVersion": "network.hetzner.crossplane.io/v1alpha1",
        "kind": "Network",
        "metadata": {"name": "defaulted"},
        "spec": {"forProvider": {"name": "net", "ipRange": "10.0.0.0/16"}},
    }
    kind = kinds.get(network["apiVersion"], "Network")
    admission = kind.admit(network)
    assert admission.violations == []
    assert admission.object["spec"] == apiserver.dry_run_apply(network).object["spec"]

    del network["spec"]["forProvider"]["ipRange"]
    [violation] = kind.admit(network).violations
    assert violation.message.removeprefix("spec: ") in apiserver.dry_run_apply(network).message


def test_a_crd_whose_webhook_has_no_address_yet_is_served(bare_apiserver, real_crds):
    bare_apiserver.load_crds(real_crds("kubernetes.crossplane.io"))
    assert bare_apiserver.serves("kubernetes.crossplane.io/v1alpha2", "Object")


def test_kubectl_and_the_client_see_the_same_cluster(apiserver):
    apiserver.ensure_namespace("harness")
    metadata = {"name": "shared", "namespace": "harness"}
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": "no"}}
    apiserver.kubectl("create", "--filename=-", stdin=dump(config))
    [listed] = apiserver.list("v1", "ConfigMap", "harness")
    assert listed == apiserver.get("v1", "ConfigMap", "shared", "harness")
    assert listed["data"] == {"a": "no"}
    assert apiserver.delete(listed)
    assert apiserver.get("v1", "ConfigMap", "shared", "harness") is None
