"""The broker in the chart. The fixture `shop` has had a real API server accept all of it."""

import pytest

from bp_crossplane import tools
from bp_crossplane.blueprint import Report, template_chart
from bp_crossplane.blueprint.report import Emitted
from bp_crossplane.broker.settings import read_settings
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Document, dump
from support.blueprint.offerings import SYN
from support.broker.platform import LOGIN
from support.broker.shop import ACCOUNT, NAMESPACE, OLD_SECRET, VALUES, settings_of

KEEP = "helm.sh/resource-policy"


def with_broker(**values):
    return {"offerings": {"enabled": True, "broker": {"enabled": True} | values}}


def rights(shop, user, namespace):
    """All that the API server says a user may do there."""
    headers = f"--as={user}", f"--namespace={namespace}"
    listed = shop.api.kubectl("auth", "can-i", "--list", "--no-headers", *headers).stdout
    return {" ".join(line.split()) for line in listed.splitlines()}


def test_its_role_reaches_only_the_offerings_kinds_and_its_own_secrets(shop):
    def own(namespace):
        return rights(shop, ACCOUNT, namespace) - rights(shop, f"{ACCOUNT}-twin", namespace)

    kinds = ["ledger", "valkey", "redis", "mariadb", "mariadbdatabase", "mariadbuser"]
    everywhere = {
        "compositeresourcedefinitions.apiextensions.crossplane.io [] [] [list]",
        "compositions.apiextensions.crossplane.io [] [] [list]",
        *(
            f"composite{it}instances.syn.tools [] [] [get list create update delete]"
            for it in kinds
        ),
    }
    assert own(NAMESPACE) == everywhere | {"secrets [] [] [get create update delete]"}
    assert own(OLD_SECRET["namespace"]) == everywhere | {f"secrets [] [{OLD_SECRET['name']}] [get]"}


def test_it_is_off_by_default_and_switching_it_off_leaves_only_its_namespace(shop):
    off = {"hetzner": {"enabled": False}, "offerings": {"enabled": True}}
    usual = [obj for stage in ("apis", "configs") for obj in template_chart(shop.chart, stage, off)]
    added = [obj for obj in shop.objects if obj not in usual]
    assert {obj["kind"] for obj in added if KEEP in obj["metadata"].get("annotations", {})} == {
        "Namespace"
    }
    assert {"Deployment", "Service", "ClusterRole"} <= {obj["kind"] for obj in added}

    report = Report(emitted=[Emitted(obj, obj["kind"], Document("chart", {})) for obj in added])
    report.finish(shop.blueprint)
    assert report.findings == [], "bp validate would refuse a sovereign that has the broker"


def test_its_pods_pass_the_restricted_standard_with_the_values_given(shop):
    values = with_broker(
        namespace="strict",
        env={"OSB_SERVICE_IDS": "one", "OSB_JWT_AUDIENCE": "$(OSB_PASSWORD) {{ . }}"},
        image="registry.example.net/broker:1",
        pullSecrets=["pull"],
        nodeSelector={"role": "platform"},
    )
    objects = template_chart(shop.chart, "configs", values)
    env = settings_of(objects)
    assert env["OSB_JWT_AUDIENCE"] == "$$(OSB_PASSWORD) {{ . }}"
    assert read_settings(env | LOGIN).service_ids == {"one"}

    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    metadata = {"name": "broker", "namespace": "strict"}
    shop.api.apply(
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "strict", "labels": labels}}
    )
    shop.api.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
    (deployment,) = (obj for obj in objects if obj["kind"] == "Deployment")
    spec = deployment["spec"]["template"]["spec"]
    pod = shop.api.dry_run_create(
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
    ).object["spec"]
    assert pod["containers"][0]["image"] == "registry.example.net/broker:1"
    assert (pod["imagePullSecrets"], pod["nodeSelector"]) == (
        [{"name": "pull"}],
        {"role": "platform"},
    )


@pytest.mark.parametrize(
    "values",
    [{"namespace": "crossplane-system"}, {"env": {"OSB_PASSWORD": "in Git"}}, {"replica": 1}],
)
def test_values_that_would_do_harm_or_nothing_are_refused(shop, values):
    assert shop.blueprint.check_values(shop.blueprint.values(with_broker(**values)))
    with pytest.raises(InputError, match="Helm refuses"):
        template_chart(shop.chart, "apis", with_broker(**values))


def test_the_deletion_guard_stops_kubectl_but_not_the_platform(shop, broker):
    order = shop.provisioned(broker)
    guarded = template_chart(shop.chart, "apis", VALUES | {"guard": {"enabled": True}})
    policy, binding = (it for it in guarded if it["metadata"]["name"].endswith("guard-claims"))
    # Other tests share this API server.
    policy["metadata"]["name"] = binding["metadata"]["name"] = order.id
    only_this = {"objectSelector": {"matchLabels": {SYN + "instance": order.id}}}
    binding["spec"] |= {"policyName": order.id, "matchResources": only_this}
    for obj in (policy, binding):
        shop.api.apply(obj)
    shop.api.wait("the guard", lambda: not shop.api.delete(shop.get(order), dryRun="All"))

    assert order.deprovision().status == 202
    assert "deletionTimestamp" in shop.get(order)["metadata"]
    assert shop.api.delete(binding) and shop.api.delete(policy)


def test_a_chart_without_the_image_says_so_on_a_cluster(shop):
    refused = tools.run(
        *("helm", "install", "configs", shop.chart, "--dry-run=server", "--values=-"),
        f"--kubeconfig={shop.api.kubeconfig}",
        stdin=dump(VALUES | {"stage": "configs"}),
        check=False,
    )
    assert "bp publish --broker-image" in refused.stderr
