"""Text stays text, through every language that it passes on its way from Git to a provider."""

import json
import shutil

import pytest

from bp_crossplane.blueprint import composite_for, load_blueprint, reconcile, staged_chart
from bp_crossplane.blueprint import template_chart as helm_template
from bp_crossplane.manifests import Document, dump, dump_all, parse_documents, read_documents
from support import REPO
from support.blueprint.shipped import ANYWHERE, hetzner_claim
from support.fleet.folders import INPUTS, NORTH
from support.harness.cli import bp, run
from support.harness.programs import need

LINE = """--- {{ .a }} << b >> ${X} $${Y} $$ %{ c } @{ d }@ "e" 'f' `g` \\n #h: * Привет 你好 🙂"""
TEXT = f"#!/bin/sh\n---\n{LINE}\n...\n  cat <<EOF \n\tnull\n\n"
# Hetzner allows only these characters in a label.
LABELS = {"a---b": "no", "c": "010", "d": "1e3", "e": "null"}


def objects_of(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return [document.data for document in parse_documents(result.stdout, "stdout")]


@pytest.fixture
def fleet(north):
    """A fleet with the text in two claims, in its inputs, and in an offering of its own."""
    rule = {"direction": "in", "protocol": "gre", "sourceIps": ANYWHERE, "description": LINE}
    claims = [
        hetzner_claim("Server", userData=TEXT, labels=LABELS),
        hetzner_claim("Firewall", rules=[rule], labels=LABELS),
    ]
    for claim in claims:
        claim["metadata"]["namespace"] = "infrastructure"
    north.write("infrastructure/text.yaml", claims)
    annotations = json.dumps({"podAnnotations": {"text": TEXT}}, ensure_ascii=False)
    north.replace(INPUTS, "crossplaneValues: {}", f"crossplaneValues: {annotations}")

    offerings = north.root / "platform/crossplane/offerings"
    shutil.copytree(REPO / "platform/crossplane/offerings", offerings)
    (definition,) = read_documents(offerings / "valkey.yaml")
    (service,) = definition.data["serviceDefinitions"].values()
    service["description"] = TEXT
    (release,) = service["baseComposition"]["resources"].values()
    release["base"]["spec"]["forProvider"]["values"]["text"] = TEXT
    (offerings / "valkey.yaml").write_text(dump(definition.data))
    return north


def through_flux_and_the_api_server(fleet, server):
    step = fleet.root / "step.yaml"
    step.write_text(dump(fleet.load().claims_step.data))
    flags = ("--path", fleet.path("infrastructure"), "--kustomization-file", step, "--dry-run")
    env = {"KUBECONFIG": server.kubeconfig}
    built = run(
        need("flux"),
        "build",
        "kustomization",
        "bp-crossplane-claims",
        *flags,
        cwd=fleet.root,
        env=env,
    )
    server.ensure_namespace("infrastructure")
    words = ("create", "--dry-run=server", "--output=json", "--filename=-")
    claims = [obj for obj in objects_of(built) if obj["kind"] != "Namespace"]
    return objects_of(server.kubectl(*words, stdin=dump_all(claims)))


def through_terraform(fields, folder):
    """An Upjet provider writes the fields into a Terraform configuration as they are."""
    folder.mkdir()
    (folder / "main.tf.json").write_text(json.dumps({"output": {"fields": {"value": fields}}}))
    assert run(need("tofu"), "apply", "-auto-approve", cwd=folder).returncode == 0
    return json.loads((folder / "terraform.tfstate").read_text())["outputs"]["fields"]["value"]


def test_text_comes_back_the_same_from_every_layer(fleet, claims_apiserver, tmp_path):
    assert fleet.validate()["valid"]
    assert fleet.load().rendered("HelmRelease", "crossplane").data["spec"]["values"] == {
        "podAnnotations": {"text": TEXT}
    }
    assert json.loads(bp("catalog", cwd=fleet.root).stdout)["services"][0]["description"] == TEXT

    blueprint = load_blueprint(fleet.workspace)
    values = blueprint.values_with_everything | {"cluster": {"name": NORTH}}
    with staged_chart(blueprint) as chart:
        shipped = {obj["metadata"]["name"]: obj for obj in helm_template(chart, "apis", values)}
    instance = read_documents(REPO / "examples/offering.yaml")[0].data
    sent = {}
    for claim in [*through_flux_and_the_api_server(fleet, claims_apiserver), instance]:
        api = blueprint.api_of(claim)
        api.compositions.update({name: Document(name, shipped[name]) for name in api.compositions})
        (resource,) = reconcile(
            api, composite_for(api, claim), values, lambda _: []
        ).resources.values()
        sent[resource["kind"]] = resource["spec"]["forProvider"]

    xrd = shipped[api.xrd.data["metadata"]["name"]]
    assert xrd["metadata"]["annotations"]["service.syn.tools/description"] == TEXT
    assert sent.pop("Release")["values"]["text"] == TEXT
    received = through_terraform(sent, tmp_path / "terraform")
    assert received["Server"]["userData"] == TEXT
    assert received["Firewall"]["rule"][0]["description"] == LINE
    assert received["Server"]["labels"] == received["Firewall"]["labels"] == LABELS
