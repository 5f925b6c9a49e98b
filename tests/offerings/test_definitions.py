"""What a definition becomes."""

import codecs
import json

import pytest

from bp_crossplane.blueprint import composite_for, reconcile
from bp_crossplane.manifests import dump
from support.blueprint.offerings import (
    KEY,
    LANTERN,
    PLANS,
    SERVICE_ID,
    SYN,
    api_of,
    apis_in,
    entry_of,
    instance,
    lantern,
    run_instance,
    write_offering,
)
from support.blueprint.shipped import own_blueprint

SERVICE_LABELS = {"name": "lantern-k8s", "id": SERVICE_ID, "updatable": "true"}
UNWRAPPED = {"serviceDefinitions": {"lantern-k8s": lantern()}}
ANCHORED = LANTERN.replace(
    "- fromFieldPath: metadata.labels[crossplane.io/composite]", "- <<: *own-name"
).replace(
    "parameters:",
    'x: &own-name {fromFieldPath: "metadata.labels[crossplane.io/composite]"}\nparameters:',
)


def broker_keys(obj, field):
    entries = obj["metadata"][field]
    return {key.removeprefix(SYN): entries[key] for key in entries if key.startswith(SYN)}


def objects_of(api):
    return [api.xrd.data, *(each.data for each in api.compositions.values())]


def test_a_service_becomes_an_xrd():
    xrd = api_of(LANTERN).xrd.data
    assert xrd["apiVersion"] == "apiextensions.crossplane.io/v1"
    assert xrd["metadata"]["name"] == "compositelanterninstances.syn.tools"
    assert broker_keys(xrd, "labels") == SERVICE_LABELS
    assert broker_keys(xrd, "annotations") == {
        "description": "Lantern indexes your logs.",
        "metadata": '{"displayName": "Lantern", "version": "4.2"}',
        "tags": '["lantern", "logs", "search"]',
    }
    (version,) = xrd["spec"].pop("versions")
    assert xrd["spec"] == {
        "group": "syn.tools",
        "names": {"kind": "CompositeLanternInstance", "plural": "compositelanterninstances"},
        "connectionSecretKeys": ["endpoint", "port", "username", "password"],
    }
    spec = version.pop("schema")["openAPIV3Schema"]["properties"]["spec"]
    assert version == lantern()["versions"][0]
    assert spec["properties"]["parameters"]["x-kubernetes-preserve-unknown-fields"]


@pytest.mark.parametrize(("plan", "cluster"), [("small", "east-1"), ("medium", "west-2")])
def test_a_plan_becomes_a_composition_named_by_its_uuid(plan, cluster):
    composition = api_of(LANTERN).compositions[PLANS[plan]].data
    written = lantern()["plans"][plan]
    assert composition["metadata"]["name"] == PLANS[plan]
    assert broker_keys(composition, "labels") == SERVICE_LABELS | {"plan": plan, "cluster": cluster}
    assert broker_keys(composition, "annotations") == {
        "description": written["description"],
        "metadata": json.dumps(written["metadata"]),
    }
    del composition["spec"]["pipeline"]
    assert composition["spec"] == {
        "compositeTypeRef": {"apiVersion": "syn.tools/v1", "kind": "CompositeLanternInstance"},
        "writeConnectionSecretsToNamespace": "crossplane-system",
        "mode": "Pipeline",
    }


def test_the_old_patches_give_the_whole_release():
    given = instance("medium", labels={"team": "blue"}, annotations={"note": "kept"})
    release = run_instance(api_of(LANTERN), given).resources[KEY]
    del release["metadata"]["name"]
    details = entry_of(lantern())["base"]["spec"]["connectionDetails"]
    assert release == {
        "apiVersion": "helm.crossplane.io/v1beta1",
        "kind": "Release",
        "metadata": {
            "labels": {
                "team": "blue",
                "crossplane.io/composite": "logs",
                f"{SYN}id": SERVICE_ID,
                f"{SYN}name": "lantern-k8s",
                f"{SYN}plan": "medium",
                f"{SYN}cluster": "west-2",
                f"{SYN}instance": "logs",
            },
            "annotations": {"note": "kept", "crossplane.io/composition-resource-name": KEY},
        },
        "spec": {
            "rollbackLimit": 3,
            "providerConfigRef": {"name": "west-2"},
            "writeConnectionSecretToRef": {
                "name": "logs-lantern",
                "namespace": "crossplane-system",
            },
            "connectionDetails": [item | {"namespace": "logs"} for item in details],
            "forProvider": {
                "namespace": "logs",
                "chart": {
                    "name": "lantern",
                    "version": "4.2.1",
                    "repository": "https://charts.example.com",
                },
                "values": {
                    "fullnameOverride": "lantern",
                    "service": {"type": "LoadBalancer"},
                    "configmap": "heap 2000mb\n",
                    "resources": {
                        "requests": {"cpu": "500m", "memory": "3Gi"},
                        "limits": {"cpu": "1500m", "memory": "3Gi"},
                    },
                },
            },
        },
    }


def test_a_plan_replaces_lists_whole_passes_null_on_and_adds_resources():
    service = lantern() | {"updatable": False}
    entry_of(service)["base"]["spec"]["forProvider"]["values"]["flags"] = ["a", "b"]
    small = service["plans"]["small"]["resources"]
    small[KEY]["base"]["spec"]["forProvider"]["values"] |= {"flags": ["c"], "service": None}
    small["00_first"] = entry_of(lantern())
    api = api_of(service)

    resources = run_instance(api, instance("small")).resources
    values = resources[KEY]["spec"]["forProvider"]["values"]
    assert list(resources) == ["00_first", KEY]
    assert (values["flags"], values["service"]) == (["c"], None)
    (other,) = run_instance(api, instance("medium")).resources.values()
    assert other["spec"]["forProvider"]["values"]["flags"] == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("unwrapped.yaml", dump(UNWRAPPED)),
        ("a.json", json.dumps(UNWRAPPED, indent="\t")),
        ("café menu/a b.yml", LANTERN),
        ("windows.YAML", codecs.BOM_UTF8 + LANTERN.replace("\n", "\r\n").encode()),
        ("utf-16.yaml", LANTERN.replace("\n", "\r\n").encode("utf-16")),
        ("empty-documents.yaml", f"---\n# nothing\n---\n{LANTERN}---\n"),
        ("list.yaml", dump({"apiVersion": "v1", "kind": "List", "items": [UNWRAPPED]})),
        ("anchors.yaml", ANCHORED),
        ("boolean.yaml", LANTERN.replace('updatable: "true"', "updatable: yes")),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_every_form_of_a_file_gives_the_same_objects(name, content):
    assert objects_of(api_of(content, name)) == objects_of(api_of(LANTERN))


def test_a_folder_without_definitions_switches_the_example_off(tmp_path):
    write_offering(tmp_path, "not: [yaml", "README.md")
    write_offering(tmp_path, "not: [yaml", ".#lantern.yaml")
    assert apis_in(write_offering(tmp_path, "# soon\n")) == []


def test_what_is_probably_a_mistake_is_a_warning():
    service = lantern({"fromFieldPath": "spec.parameter.size", "toFieldPath": "spec.rollbackLimit"})
    del service["plans"]["small"]["description"]
    never, undescribed = (finding.message for finding in api_of(service).warnings)
    assert "no field spec.parameter; did you mean parameters?" in never
    assert "small has no description" in undescribed


@pytest.mark.parametrize("description", [None, "", " \n"])
def test_no_description_is_empty(description):
    service = lantern() | {"description": description}
    service["plans"]["small"]["description"] = description
    described = [broker_keys(it, "annotations") for it in objects_of(api_of(service))]
    assert [each["description"] for each in described] == [
        "The service lantern-k8s.",
        "For a department.",
        "The plan small of lantern-k8s.",
    ]


@pytest.mark.parametrize("policy", ["allkeys-lru", "noeviction"])
def test_the_example_frees_its_volume_and_restarts_on_a_new_policy(policy):
    api = own_blueprint().api_of({"apiVersion": "syn.tools/v1", "kind": "CompositeValkeyInstance"})
    for plan in api.compositions:
        given = instance(evictionPolicy=policy) | {"kind": api.composite_kind}
        given["spec"]["compositionRef"]["name"] = plan
        values = run_instance(api, given).resources["release"]["spec"]["forProvider"]["values"]
        retention = values["persistentVolumeClaimRetentionPolicy"]
        assert retention == {"enabled": True, "whenDeleted": "Delete"}
        assert [*values["podAnnotations"].values()] == [values["config"]["maxMemoryPolicy"]]
        assert values["config"]["maxMemoryPolicy"] == policy


def test_the_example_needs_no_password_and_publishes_the_charts_own():
    blueprint = own_blueprint()
    api = blueprint.api_of({"apiVersion": "syn.tools/v1", "kind": "CompositeValkeyInstance"})
    assert len(api.compositions) == 2 and not api.warnings
    for plan in api.compositions:
        given = instance() | {
            "kind": api.composite_kind,
            "spec": {"compositionRef": {"name": plan}},
        }
        arguments = api, composite_for(api, given), blueprint.values(), None
        resources = reconcile(*arguments).resources
        spec = resources["release"]["spec"]
        assert "auth" not in spec["forProvider"]["values"]
        assert {(item["name"], item["namespace"]) for item in spec["connectionDetails"]} == {
            (spec["forProvider"]["values"]["fullnameOverride"], spec["forProvider"]["namespace"])
        }
        secret = {item["toConnectionSecretKey"]: b"x" for item in spec["connectionDetails"]}
        published = reconcile(*arguments, resources, {"release": secret}).connection_details
        assert published == {
            "endpoint": b"x",
            "port": b"x",
            "password": b"x",
            "username": b"default",
        }
