"""Offerings through the command line, Helm and a real API server."""

import json
import random
import uuid

import pytest

from bp_crossplane.blueprint import (
    Report,
    check_blueprint,
    load_blueprint,
    staged_chart,
    template_chart,
)
from bp_crossplane.kube import Kinds, derive_crds
from bp_crossplane.manifests import dump, parse_documents
from support.blueprint.offerings import (
    KEY,
    LANTERN,
    PLANS,
    SERVICE_ID,
    SYN,
    api_of,
    deployed,
    entry_of,
    instance,
    lantern,
    run_instance,
    write_offering,
)
from support.harness.cli import bp
from support.harness.programs import need

TEXT = (
    "a\n---\n{{ .Values }} << inputs >> ${X} $$ @{ x }@ \"\"\" ''' `b` \\n %s Привет 你好 😀\n"
    'SETTINGS_JSON = "{}"\nPLAN_JSON = "{}"\n\\'
)
ON = {"offerings": {"enabled": True}}


def with_plans(count):
    service = lantern()
    service["plans"] |= {
        f"plan-{number}": service["plans"]["small"] | {"uuid": str(uuid.UUID(int=number))}
        for number in range(count - 2)
    }
    return service


def test_a_fleet_with_only_its_own_offering_builds_and_lists_it(tmp_path):
    need("helm")
    service = lantern()
    service["plans"]["small"] |= {"bindable": "false", "sla": "standard"}
    del service["plans"]["small"]["metadata"]
    write_offering(tmp_path, service)
    built = bp("build", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    objects = template_chart(tmp_path / built.stdout.strip(), "apis", ON)
    names = {obj["metadata"]["name"] for obj in objects}
    assert names >= {"provider-helm", "compositelanterninstances.syn.tools", *PLANS.values()}
    assert "compositevalkeyinstances.syn.tools" not in names

    medium = {"displayName": "Medium", "memory": "3Gi", "storageCapacity": "20Gi"}
    plans = [
        ("medium", "For a department.", True, medium),
        ("small", "For a team.", False, {"displayName": "small"}),
    ]
    anything = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "object"}
    schemas = {"service_instance": {it: {"parameters": anything} for it in ("create", "update")}}
    assert json.loads(bp("catalog", cwd=tmp_path).stdout)["services"] == [
        {
            "id": SERVICE_ID,
            "name": "lantern-k8s",
            "description": "Lantern indexes your logs.",
            "bindable": True,
            "instances_retrievable": True,
            "bindings_retrievable": True,
            "plan_updateable": True,
            "tags": ["lantern", "logs", "search"],
            "metadata": {"displayName": "Lantern", "version": "4.2"},
            "plans": [
                {"id": PLANS[name], "name": name, "description": description, "free": False}
                | {"bindable": bindable, "metadata": metadata, "schemas": schemas}
                for name, description, bindable, metadata in plans
            ],
        }
    ]


def test_a_refused_definition_stops_the_build_with_its_line(tmp_path):
    write_offering(tmp_path, LANTERN.replace(SERVICE_ID, "nonsense"))
    refused = bp("build", cwd=tmp_path)
    assert refused.returncode == 1 and not (tmp_path / "dist").exists()
    assert refused.stderr.startswith("platform/crossplane/offerings/lantern.yaml:6: error: ")


def test_each_plans_cluster_gets_a_provider_config(tmp_path):
    need("helm")
    own = {"namespace": "customer", "name": "west", "key": "config"}

    def configs(**settings):
        values = {"offerings": {"enabled": True, "providerConfig": settings}}
        return {
            obj["metadata"]["name"]: obj["spec"]["credentials"]["secretRef"]
            for obj in template_chart(chart, "configs", values)
            if obj["apiVersion"] == "helm.crossplane.io/v1beta1"
        }

    with staged_chart(load_blueprint(write_offering(tmp_path, with_plans(3)))) as chart:
        assert configs(secretRefs={"west-2": own, "retired": own}) == {
            "east-1": {
                "namespace": "crossplane-system",
                "name": "east-1-kubeconfig",
                "key": "kubeconfig",
            },
            "west-2": own,
            "retired": own,
        }
        assert configs(create=False) == {}


@pytest.mark.parametrize("copies", [1, 100], ids=["readable", "long enough to be stored once"])
def test_text_and_numbers_come_through_helm_and_the_script_unchanged(tmp_path, copies):
    need("helm")
    echo = {"fromFieldPath": "spec.parameters.text", "toFieldPath": "spec.forProvider.values.echo"}
    service = lantern(echo) | {"description": TEXT, "tags": [TEXT]}
    service["plans"]["small"] |= {"description": TEXT, "metadata": {TEXT: TEXT}}
    odd = {TEXT: TEXT, "id": 2**53, "ratio": 0.1, "port": "22:22", "answer": "no", "mode": "010"}
    entry_of(service)["base"]["spec"]["forProvider"]["values"]["odd"] = odd
    odd["long"] = TEXT * copies
    # The other plan is the longer, so this one is spelt as its differences from that.
    for plan, own in ("small", TEXT), ("medium", TEXT * 3):
        overlay = {"base": {"spec": {"forProvider": {"values": {"own": own}}}}}
        service["plans"][plan]["resources"] = {KEY: overlay}
    blueprint = load_blueprint(write_offering(tmp_path, service))
    with staged_chart(blueprint) as chart:
        shipped = {obj["metadata"]["name"]: obj for obj in template_chart(chart, "apis", ON)}

    on_xrd = shipped["compositelanterninstances.syn.tools"]["metadata"]["annotations"]
    on_plan = shipped[PLANS["small"]]["metadata"]["annotations"]
    assert on_xrd[f"{SYN}description"] == on_plan[f"{SYN}description"] == TEXT
    assert json.loads(on_xrd[f"{SYN}tags"]) == [TEXT]
    assert json.loads(on_plan[f"{SYN}metadata"]) == {TEXT: TEXT}
    api = blueprint.api_of(instance())
    api.compositions[PLANS["small"]].data.update(shipped[PLANS["small"]])
    release = run_instance(api, instance(text=TEXT, annotations={"note": TEXT})).resources[KEY]
    (printed,) = parse_documents(dump(release), "release")
    values = printed.data["spec"]["forProvider"]["values"]
    assert (values["odd"], values["echo"], values["own"]) == (odd, TEXT, TEXT)
    assert printed.data["metadata"]["annotations"]["note"] == TEXT


def test_the_api_server_takes_the_definition_its_instances_and_their_releases(apiserver):
    report = {"type": "ToCompositeFieldPath", "fromFieldPath": "status.atProvider.revision"}
    api = api_of(lantern(report))
    for document in (api.xrd, *api.compositions.values()):
        assert apiserver.dry_run_create(document.data).message == ""
    apiserver.load_crds(derive_crds(api.xrd.data))

    stored = apiserver.apply(instance(anything={"goes": 1}))
    assert stored["spec"]["parameters"] == {"anything": {"goes": 1}}
    assert "choose a plan" in apiserver.dry_run_apply(instance(name="b") | {"spec": {}}).message
    first = run_instance(api, stored)
    release = apiserver.apply(first.resources[KEY]) | {"status": deployed(first)["status"]}

    changed = run_instance(api, apiserver.apply(instance("medium")), release)
    updated = apiserver.apply(changed.resources[KEY])
    assert updated["metadata"]["uid"] == release["metadata"]["uid"]
    assert updated["spec"]["providerConfigRef"]["name"] == "east-1"
    status = {"plan": "medium", "cluster": "east-1", "atProvider": {"revision": 2}}
    assert changed.composite["status"].items() >= status.items()
    assert apiserver.patch_status(stored, status)["status"] == status


@pytest.mark.parametrize("required", [[], ["size"]], ids=["defaulted", "required"])
def test_declared_parameters_and_a_fixed_plan_bind_on_the_server_and_offline(
    bare_apiserver, required
):
    size = {"type": "integer", "maximum": 9} | ({} if required else {"default": 1})
    declared = {"type": "object", "required": required, "properties": {"size": size}}
    service = lantern() | {"updatable": "false", "xrd": f"CompositeFixed{len(required)}Instance"}
    schema = {"properties": {"spec": {"properties": {"parameters": declared}}}}
    service["versions"][0]["schema"] = {"openAPIV3Schema": schema}
    (crd,) = derive_crds(api_of(service).xrd.data)
    bare_apiserver.load_crds([crd])
    kinds = Kinds()
    kinds.add_crd(crd)
    (offline,) = kinds

    def is_admitted(obj, old=None):
        obj |= {"kind": service["xrd"]}
        verdict = bare_apiserver.dry_run_apply(obj).ok
        assert verdict == (not offline.admit(obj, old).violations)
        return verdict

    assert is_admitted(instance()) == (not required)
    assert not is_admitted(instance(size=10)) and not is_admitted(instance(size=1, other=1))
    old = bare_apiserver.apply(instance(**dict.fromkeys(required, 1)) | {"kind": service["xrd"]})
    assert old["spec"]["parameters"] == {"size": 1}
    assert is_admitted(instance(size=2), old)
    assert not is_admitted(instance("medium", size=1), old)


@pytest.mark.parametrize(("noise", "rules"), [(0, []), (10_000, ["release-size"])])
def test_many_plans_fit_and_a_chart_that_helm_could_not_store_is_refused(tmp_path, noise, rules):
    need("helm")
    service = with_plans(70)
    for seed, (name, plan) in enumerate(service["plans"].items()):
        description = f"Plan {random.Random(seed).randbytes(noise).hex()}"
        service["plans"][name] = plan | {"description": description}
    workspace = write_offering(tmp_path, service)
    blueprint, report = load_blueprint(workspace), Report()
    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)
    assert sorted({finding.rule for finding in report.findings}) == rules
