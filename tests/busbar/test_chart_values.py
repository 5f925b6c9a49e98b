"""The chart's values for the two families that call a service, through real Helm."""

import json
import shlex

import pytest

from bp_crossplane.blueprint import template_chart
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import dump
from support.blueprint.shipped import own_blueprint
from support.harness.cli import run
from support.harness.manual import blocks
from support.harness.programs import need

NAMED = {"cluster": {"name": "north.example.net"}}
REF = {"namespace": "a", "name": "b", "key": "c"}
TLS = {"caCertSecretRef": REF, "clientCertSecretRef": REF, "clientKeySecretRef": REF}


def only(family, **values):
    return NAMED | {"hetzner": {"enabled": False}, family: {"enabled": True} | values}


def configs(chart, values):
    return {it["metadata"]["name"]: it for it in template_chart(chart, "configs", values)}


@pytest.mark.parametrize(
    ("values", "kinds"),
    [
        (only("poolAllocation"), {"DynadotPoolAllocation"}),
        (only("busbar"), {"BusbarGroup", "BusbarVirtualKey"}),
        (
            only("busbar", experimental=True),
            {"BusbarGroup", "BusbarVirtualKey", "BusbarHook", "BusbarConfig"},
        ),
        (only("busbar", enabled=False, experimental=True), set()),
    ],
)
def test_each_switch_brings_its_kinds(packaged_chart, values, kinds):
    specs = [it["spec"] for it in template_chart(packaged_chart, "apis", values)]
    assert {spec["claimNames"]["kind"] for spec in specs if "claimNames" in spec} == kinds


def test_credentials_and_tls_are_optional_and_only_named(packaged_chart, apiserver):
    (bare,) = configs(packaged_chart, only("poolAllocation")).values()
    assert bare["spec"] == {"credentials": {"source": "None"}}
    secured = {"providerConfig": {"secretRef": REF, "tls": TLS}}
    found = configs(packaged_chart, only("poolAllocation", **secured) | only("busbar", **secured))
    from_secret = {"credentials": {"source": "Secret", "secretRef": REF}}
    assert {name: it["spec"] for name, it in found.items()} == {
        "pool-domain-manager": from_secret | {"tls": TLS},
        "default-busbar": from_secret,
        "busbar-admin": bare["spec"] | {"tls": TLS},
    }
    for config in [bare, *found.values()]:
        assert apiserver.dry_run_apply(config).object


def test_the_provider_configs_can_be_left_to_the_customer(packaged_chart):
    own = {"providerConfig": {"create": False}}
    assert configs(packaged_chart, only("poolAllocation", **own) | only("busbar", **own)) == {}


@pytest.mark.parametrize(
    ("values", "path"),
    [
        (only("poolAllocation") | {"cluster": {"name": ""}}, "cluster.name"),
        (only("busbar") | {"cluster": {"name": ""}}, "cluster.name"),
        (only("poolAllocation", url="pdm:8080"), "poolAllocation.url"),
        (only("busbar", adminUrl="https://admin:password@gateway"), "busbar.adminUrl"),
        (
            only("poolAllocation", providerConfig={"secretRef": {"name": "b", "key": "c"}}),
            "poolAllocation.providerConfig.secretRef",
        ),
        (
            only("busbar", providerConfig={"tls": {"clientCertSecretRef": REF}}),
            "busbar.providerConfig.tls",
        ),
    ],
)
def test_helm_and_bp_refuse_the_same_values(packaged_chart, values, path):
    blueprint = own_blueprint()
    violations = blueprint.check_values(blueprint.values(values))
    assert [".".join(violation.path) for violation in violations] == [path]
    with pytest.raises(InputError, match=path):
        template_chart(packaged_chart, "apis", values)


def test_the_notes_name_every_secret(packaged_chart, apiserver, tmp_path):
    secured = {"providerConfig": {"secretRef": REF, "tls": {"caCertSecretRef": REF}}}
    values = only("poolAllocation", **secured) | only("busbar") | {"stage": "configs"}
    (tmp_path / "values.yaml").write_text(dump(values))
    flags = ["--dry-run=client", "--values=values.yaml", f"--kubeconfig={apiserver.kubeconfig}"]
    result = run(need("helm"), "install", "notes", packaged_chart, *flags, cwd=tmp_path)
    notes = result.stdout.partition("NOTES:")[2]
    assert "kubectl -n a create secret generic b --from-file=c=" in notes, result.stderr
    for key in ("c of the Secret a/b", "token of the Secret", "credentials of the Secret"):
        assert f"key {key}" in notes


def test_the_manuals_command_makes_the_secret_that_the_defaults_name(bare_apiserver, tmp_path):
    (command,) = blocks("docs/guides/busbar.md", "sh")
    for name in ("admin-token", "credentials.json"):
        (tmp_path / name).write_text("text")
    program, *words = shlex.split(command.replace("\\\n", ""))
    bare_apiserver.ensure_namespace("crossplane-system")
    flags = [f"--kubeconfig={bare_apiserver.kubeconfig}", "--cache-dir=cache", "--dry-run=server"]
    secret = json.loads(run(need(program), *words, *flags, "--output=json", cwd=tmp_path).stdout)
    defaults = own_blueprint().default_values["busbar"]
    for ref in (defaults["tokenSecretRef"], defaults["providerConfig"]["secretRef"]):
        assert ref["key"] in secret["data"]
        assert all(secret["metadata"][part] == ref[part] for part in ("namespace", "name"))
