"""An instance's life."""

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, RESOURCE_KEY
from support.blueprint.offerings import (
    KEY,
    LANTERN,
    SERVICE_ID,
    SYN,
    api_of,
    deployed,
    entry_of,
    instance,
    lantern,
    run_instance,
)

CLUSTER = f"{SYN}cluster"
EXTERNAL_NAME_PATH = f"metadata.annotations[{EXTERNAL_NAME}]"
SIZE = {
    "fromFieldPath": "spec.parameters.size",
    "toFieldPath": "spec.forProvider.values.disk",
    "policy": {"fromFieldPath": "Required"},
    "transforms": [{"type": "map", "map": {"s": "1Gi", "l": "9Gi"}}],
}


@pytest.fixture(scope="module")
def api():
    return api_of(LANTERN)


def where(rendered):
    release = rendered.resources[KEY]
    config, status = release["spec"]["providerConfigRef"], rendered.composite["status"]
    return {config["name"], release["metadata"]["labels"][CLUSTER], status["cluster"]}


def test_a_broker_and_a_person_get_the_same_release(api):
    copied = {"id": SERVICE_ID, "name": "lantern-k8s", "plan": "small", "cluster": "east-1"}
    labels = {SYN + key: value for key, value in (copied | {"instance": "logs"}).items()}
    by_broker = instance(labels=labels)
    by_broker["spec"]["parameters"] = {}
    by_hand = run_instance(api, instance())
    assert by_hand.resources == run_instance(api, by_broker).resources
    assert by_hand.resources[KEY]["metadata"]["labels"].items() >= labels.items()
    assert by_hand.composite["status"]["plan"] == "small" and where(by_hand) == {"east-1"}


def test_a_plan_can_be_chosen_by_name_but_not_changed_that_way(api):
    selector = {"compositionSelector": {"matchLabels": {f"{SYN}plan": "medium"}}}
    chosen = run_instance(api, instance() | {"spec": selector})
    assert (chosen.composite["status"]["plan"], chosen.condition()["reason"]) == (
        "medium",
        "Waiting",
    )
    stale = instance("small")
    stale["spec"] |= selector
    rendered = run_instance(api, stale, deployed(run_instance(api, instance("small"))))
    assert rendered.condition()["reason"] == "InvalidPlan" and KEY in rendered.resources


def test_it_is_ready_with_its_release_and_publishes_only_the_declared_keys(api):
    first = run_instance(api, instance())
    assert not first.ready and not first.connection_details
    secret = {"endpoint": b"192.0.2.1", "port": b"9200", "username": b"a", "password": b"\xff\x00"}
    second = run_instance(api, instance(), deployed(first), secret | {"root": b"hidden"})
    assert second.ready and second.connection_details == secret
    assert second.resources == first.resources
    assert second.condition()["message"] == "The instance runs plan small on east-1."


def test_a_release_that_fails_or_lags_is_not_ready_and_its_error_is_not_repeated(api):
    failing = deployed(run_instance(api, instance()), synced="False")
    failing["status"]["conditions"][1]["message"] = "bad value hunter2"
    rendered = run_instance(api, instance(), failing)
    assert rendered.condition()["reason"] == "ProviderError"
    assert "hunter2" not in str(rendered.composite)
    lagging = deployed(run_instance(api, instance()))
    lagging["metadata"]["generation"] = 2
    lagging["status"]["conditions"][1]["observedGeneration"] = 1
    assert not run_instance(api, instance(), lagging).ready


@pytest.mark.parametrize(
    "labels", [None, {CLUSTER: "east-1", f"{SYN}plan": "small"}, {CLUSTER: "west-2"}, {CLUSTER: ""}]
)
def test_changing_plan_keeps_the_release_where_it_is_even_with_no_status(api, labels):
    before = deployed(run_instance(api, instance("small")))
    changed = run_instance(api, instance("medium", labels=labels), before)
    release = changed.resources[KEY]
    assert where(changed) == {"east-1"}
    assert release["metadata"]["name"] == before["metadata"]["name"]
    assert release["metadata"]["labels"][f"{SYN}plan"] == "medium"
    assert release["spec"]["forProvider"]["values"]["configmap"] == "heap 2000mb\n"
    assert not changed.ready
    assert run_instance(api, instance("medium", labels=labels), deployed(changed)).ready


def test_the_cluster_comes_from_the_release_the_status_the_label_or_the_plan(api):
    labelled = instance(labels={CLUSTER: "label"})
    recorded = labelled | {"status": {"cluster": "status"}}
    unlabelled = deployed(run_instance(api, instance("medium")))
    del unlabelled["metadata"]["labels"]
    assert where(run_instance(api, instance(labels={CLUSTER: ""}))) == {"east-1"}
    assert where(run_instance(api, labelled)) == {"label"}
    assert where(run_instance(api, recorded)) == {"status"}
    assert where(run_instance(api, recorded, unlabelled)) == {"west-2"}


def test_no_plan_can_change_which_helm_release_an_instance_is():
    service = lantern()
    entry_of(service)["patches"] = [entry_of(service)["patches"][4]]
    for name, plan in service["plans"].items():
        base = plan["resources"][KEY]["base"]
        base["metadata"] = {"annotations": {EXTERNAL_NAME: name}}
        base["spec"]["providerConfigRef"] = {"name": name}
        base["spec"]["forProvider"]["namespace"] = name
    api = api_of(service)
    before = deployed(run_instance(api, instance("small")))
    release = run_instance(api, instance("medium"), before).resources[KEY]
    assert release["metadata"]["annotations"][EXTERNAL_NAME] == "small"
    assert release["spec"]["providerConfigRef"]["name"] == "small"
    assert release["spec"]["forProvider"]["namespace"] == "small"


def test_what_steers_or_claims_the_instance_does_not_reach_the_release(api):
    annotations = {
        EXTERNAL_NAME: "someone-elses",
        RESOURCE_KEY: "other",
        "crossplane.io/paused": "true",
        "crossplane.io/external-create-pending": "2026-01-01T00:00:00Z",
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
        "meta.helm.sh/release-name": "app",
        "argocd.argoproj.io/tracking-id": "app",
        "broker.syn.tools/request": "hash",
    }
    labels = {
        "kustomize.toolkit.fluxcd.io/name": "claims",
        "resourceset.fluxcd.controlplane.io/name": "set",
        "app.kubernetes.io/managed-by": "Helm",
    }
    steered = run_instance(api, instance(labels=labels, annotations=annotations))
    assert steered.resources == run_instance(api, instance()).resources


@pytest.mark.parametrize(
    "source", ["metadata.annotations", EXTERNAL_NAME_PATH, "metadata.annotations.alias"]
)
@pytest.mark.parametrize("own", [None, "own"])
def test_no_annotation_gives_or_takes_an_external_name(source, own):
    target = source if source == "metadata.annotations" else EXTERNAL_NAME_PATH
    service = lantern({"fromFieldPath": source, "toFieldPath": target})
    if own:
        entry_of(service)["base"]["metadata"] = {"annotations": {EXTERNAL_NAME: own}}
    given = instance(annotations={EXTERNAL_NAME: "theirs", "alias": "theirs"})
    release = run_instance(api_of(service), given).resources[KEY]
    assert release["metadata"]["annotations"].get(EXTERNAL_NAME) == own


def test_a_definition_may_name_the_helm_release_after_the_instance():
    api = api_of(lantern({"fromFieldPath": "metadata.name", "toFieldPath": EXTERNAL_NAME_PATH}))
    release = run_instance(api, instance()).resources[KEY]
    assert release["metadata"]["annotations"][EXTERNAL_NAME] == "logs"


@pytest.mark.parametrize("parameters", [{}, {"size": "hunter2"}, {"size": 3}], ids=str)
def test_a_failing_patch_holds_a_new_release_back_and_leaves_an_old_one_as_it_is(parameters):
    api = api_of(lantern(SIZE))
    new = run_instance(api, instance(**parameters))
    assert not new.resources and not new.ready and "cluster" not in new.composite["status"]

    good = run_instance(api, instance(size="l"))
    old = run_instance(api, instance("medium", **parameters), deployed(good), {"port": b"1"})
    assert old.resources == good.resources and old.connection_details == {"port": b"1"}
    assert not old.ready and old.condition()["reason"] == "InvalidParameters"
    assert "spec.parameters.size" in old.condition()["message"]
    assert "hunter2" not in old.condition()["message"]


@pytest.mark.parametrize("target", ["metadata.labels", "metadata.annotations"])
def test_a_parameter_that_spoils_the_releases_shape_does_not_drop_it(target):
    api = api_of(lantern({"fromFieldPath": "spec.parameters.tags", "toFieldPath": target}))
    good = run_instance(api, instance())
    rendered = run_instance(api, instance(tags="not a map"), deployed(good))
    assert rendered.resources == good.resources
    assert rendered.condition()["reason"] == "InvalidParameters"


def test_names_that_helm_or_a_namespace_cannot_take(api):
    names = {
        run_instance(api, instance(name="a" * 50 + end)).resources[KEY]["metadata"]["name"]
        for end in "xy"
    }
    assert [len(name) for name in names] == [53, 53]
    dotted = run_instance(api, instance(name="logs.example"))
    assert not dotted.resources and dotted.condition()["reason"] == "InvalidNamespace"


def test_patch_sets_combining_and_the_way_back_to_the_instance():
    def combine(fmt, *paths):
        variables = [{"fromFieldPath": path} for path in paths]
        return {"variables": variables, "strategy": "string", "string": {"fmt": fmt}}

    service = lantern(
        {"type": "PatchSet", "patchSetName": "address"},
        {
            "type": "CombineToComposite",
            "combine": combine("%s/%d", "status.atProvider.state", "status.atProvider.revision"),
            "toFieldPath": "status.helm.summary",
        },
        {"type": "ToCompositeFieldPath", "fromFieldPath": "status.atProvider.revision"},
        {"type": "ToCompositeFieldPath", "fromFieldPath": "status.failed"},
    )
    address = {
        "type": "CombineFromComposite",
        "combine": combine("%s:%d", "metadata.name", "spec.parameters.port"),
        "toFieldPath": "spec.forProvider.values.address",
        "transforms": [{"type": "string", "string": {"type": "Convert", "convert": "ToUpper"}}],
    }
    service["baseComposition"]["patchSets"] = [{"name": "address", "patches": [address]}]
    entry_of(service)["connectionDetails"] += [
        {"name": "port", "fromFieldPath": "spec.rollbackLimit"},
        {"name": "username", "type": "FromValue", "value": "root"},
    ]
    api = api_of(service)

    skipped = run_instance(api, instance())
    assert "address" not in skipped.resources[KEY]["spec"]["forProvider"]["values"]
    rendered = run_instance(api, instance(port=4123456789), deployed(skipped))
    assert rendered.resources[KEY]["spec"]["forProvider"]["values"]["address"] == "LOGS:4123456789"
    status = rendered.composite["status"]
    assert (status["helm"], status["atProvider"]) == ({"summary": "deployed/2"}, {"revision": 2})
    assert status.keys() - {"conditions"} == api.schema["properties"]["status"][
        "properties"
    ].keys() - {"failed"}
    assert rendered.connection_details == {"port": b"3", "username": b"root"}
