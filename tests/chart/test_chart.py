"""The packaged chart, judged by Helm."""

import json

import pytest

from bp_crossplane.blueprint import STAGES, template_chart
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import parse_documents
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.harness.manual import blocks
from support.harness.programs import need

EVERYTHING = own_blueprint().values_with_everything


def names(objects, *kinds):
    return {
        (it["kind"], it["metadata"]["name"]) for it in objects if not kinds or it["kind"] in kinds
    }


def packages(objects):
    return {it["metadata"]["name"]: it["spec"] for it in objects if "package" in it.get("spec", {})}


def test_only_hetzner_is_on_by_default(packaged_chart):
    objects = template_chart(packaged_chart, "apis", {})
    assert packages(objects).keys() == {"function-python", "provider-hetzner"}
    assert {name for _, name in names(objects, "CompositeResourceDefinition")} == {
        api.xrd.data["metadata"]["name"]
        for api in own_blueprint().apis
        if api.kind.startswith("Hetzner")
    }


def test_the_provider_config_names_the_customers_secret_or_is_left_to_them(packaged_chart):
    (config,) = template_chart(packaged_chart, "configs", {})
    secret = {"namespace": "crossplane-system", "name": "hcloud-credentials", "key": "credentials"}
    assert config["metadata"]["name"] == "default-hcloud"
    assert config["spec"] == {"credentials": {"source": "Secret", "secretRef": secret}}
    own = {"hetzner": {"providerConfig": {"create": False}}}
    assert template_chart(packaged_chart, "configs", own) == []


def test_the_stages_share_nothing_hold_no_secret_and_keep_everything(packaged_chart):
    apis, configs = (template_chart(packaged_chart, stage, EVERYTHING) for stage in STAGES)
    assert not names(apis) & names(configs)
    assert {it["kind"] for it in configs} == {"ProviderConfig"}
    assert not names(apis, "ProviderConfig", "Secret")
    for obj in apis + configs:
        assert obj["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
        assert obj["metadata"]["labels"]["app.kubernetes.io/part-of"] == "bp-crossplane"


def test_helm_ships_the_very_scripts_that_bp_runs(packaged_chart):
    shipped = {
        it["metadata"]["name"]: it["spec"]["pipeline"][0]["input"]["script"]
        for it in template_chart(packaged_chart, "apis", EVERYTHING)
        if it["kind"] == "Composition"
    }
    for api in own_blueprint().apis:
        for name, composition in api.compositions.items():
            ours = composition.data["spec"]["pipeline"][0]["input"]["script"].splitlines()
            pairs = zip(ours, shipped.pop(name).splitlines(), strict=True)
            (changed,) = [theirs for line, theirs in pairs if line != theirs]
            module = {}
            exec(changed, module)
            own = {key: it for key, it in EVERYTHING[api.family].items() if key != "broker"}
            settings = {"cluster": EVERYTHING["cluster"], api.family: own}
            assert json.loads(module["SETTINGS_JSON"]) == settings | {"guard": True}
    assert not shipped


def test_packages_can_be_redirected(packaged_chart):
    moved = {
        "mirror": "mirror.example:5000/xpkg/",
        "overrides": {"provider-hetzner": "own.example/hetzner:v1"},
        "pullSecrets": ["pull"],
    }
    secrets = {"packagePullSecrets": [{"name": "pull"}]}
    assert packages(template_chart(packaged_chart, "apis", {"packages": moved})) == {
        "function-python": {
            "package": "mirror.example:5000/xpkg/crossplane-contrib/function-python:v0.5.0"
        }
        | secrets,
        "provider-hetzner": {"package": "own.example/hetzner:v1"} | secrets,
    }


def pods(objects):
    """The pod that each package's runtime config asks for."""
    configs = {
        it["metadata"]["name"]: it["spec"]["deploymentTemplate"]["spec"]["template"]["spec"]
        for it in objects
        if it["kind"] == "DeploymentRuntimeConfig"
    }
    refs = {name: it.get("runtimeConfigRef") for name, it in packages(objects).items()}
    found = {name: configs.pop(ref["name"]) for name, ref in refs.items() if ref}
    assert not configs
    return found


def with_runtimes(runtimes):
    return EVERYTHING | {"packages": {"runtimes": runtimes}}


def test_a_value_sets_how_a_package_runs(packaged_chart, apiserver):
    container = {"args": ["--poll=5m", "{{ x }}: y"], "resources": {"limits": {"cpu": 1}}}
    placement = {"nodeSelector": {"role": "123"}, "tolerations": [{"operator": "Exists"}]}
    runtimes = {"provider-hetzner": container | placement, "function-python": placement}

    objects = template_chart(
        packaged_chart, "apis", with_runtimes(runtimes | {"provider-http": {}})
    )

    found = pods(objects)
    assert found.keys() & {*runtimes, "provider-http"} == runtimes.keys()
    named = {"name": "package-runtime"}
    assert found["provider-hetzner"] == {"containers": [named | container]} | placement
    assert found["function-python"] == {"containers": [named]} | placement
    for obj in objects:
        if obj["apiVersion"].startswith("pkg."):
            assert (reply := apiserver.dry_run_apply(obj)).ok, reply.message


def test_the_manuals_runtime_is_accepted(packaged_chart):
    (text,) = blocks("docs/reference/platform/chart.md", "yaml")
    objects = template_chart(packaged_chart, "apis", parse_documents(text, "page")[0].data)
    assert pods(objects)["provider-hetzner"]["containers"][0]["args"] == ["--poll=20m"]


def test_a_package_stays_on_the_architectures_that_it_is_built_for(packaged_chart):
    def pod(**runtime):
        values = with_runtimes({"provider-busbar": runtime})
        return pods(template_chart(packaged_chart, "apis", values)).get("provider-busbar")

    for runtime in ({}, {"nodeSelector": {"role": "platform"}}):
        (rule,) = pod(**runtime)["affinity"]["nodeAffinity"].items()
        only = {"key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"]}
        assert rule[0].startswith("required")
        assert rule[1] == {"nodeSelectorTerms": [{"matchExpressions": [only]}]}
    with pytest.raises(InputError, match="runs only on amd64"):
        pod(nodeSelector={"kubernetes.io/arch": "arm64"})
    assert pod(architectures=[]) is None


@pytest.mark.parametrize(
    "mirror", ["a.example", "a.example:5000/x/", "10.0.0.1:5000", "localhost:5999", "mirror/x"]
)
def test_the_chart_takes_just_the_mirrors_that_crossplane_takes(apiserver, mirror):
    provider = {
        "apiVersion": "pkg.crossplane.io/v1",
        "kind": "Provider",
        "metadata": {"name": "mirrored"},
        "spec": {"package": f"{mirror.rstrip('/')}/contrib/provider:v1"},
    }
    faults = own_blueprint().check_values(own_blueprint().values({"packages": {"mirror": mirror}}))
    assert apiserver.dry_run_apply(provider).ok == (not faults)
    assert all("a host with a dot" in fault.message for fault in faults)


def test_every_pinned_package_and_no_other_can_be_overridden():
    blueprint = own_blueprint()
    allowed = blueprint.values_schema["properties"]["packages"]["properties"]["overrides"]
    pinned = blueprint.packages["functions"] | blueprint.packages["providers"]
    assert allowed["properties"].keys() == pinned.keys()


@pytest.mark.parametrize(
    "values",
    [
        {"hetzer": {"enabled": True}},
        {"hetzner": {"enabled": "yes"}},
        {"hetzner": {"providerConfig": {"token": "secret"}}},
        {"packages": {"overrides": {"provider-aws": "own.example/aws:v1"}}},
        {"packages": {"overrides": {"provider-http": "no-registry/http:v1"}}},
        {"cluster": {"name": 'a"b'}},
        {"busbar": {"enabled": True}},
        {"packages": {"mirror": "localhost:5999"}},
        {"packages": {"overrides": {"provider-http": "localhost:5999/http:v1"}}},
        {"packages": {"runtimes": {"provider-aws": {}}}},
        {"packages": {"runtimes": {"provider-http": {"args": "--poll=5m"}}}},
        {"packages": {"runtimes": {"provider-http": {"resources": {"limits": {"cpu": "1 core"}}}}}},
    ],
    ids=str,
)
def test_helm_and_bp_refuse_the_same_values(packaged_chart, values):
    assert len(own_blueprint().check_values(own_blueprint().values(values))) == 1
    with pytest.raises(InputError, match="schema"):
        template_chart(packaged_chart, "apis", values)


def test_the_charts_source_says_that_it_must_be_built():
    need("helm")
    with pytest.raises(InputError, match="bp build"):
        template_chart(REPO / "charts/bp-crossplane", "apis", {})
