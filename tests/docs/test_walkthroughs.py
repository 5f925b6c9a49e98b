"""The steps of the README and of the pages on the chart and Hetzner, followed as written."""

import base64
import json
import os
import re
import shutil

import pytest

from bp_crossplane.manifests import parse_documents
from support import REPO
from support.blueprint.shipped import objects_in, own_blueprint
from support.harness.cli import bp, run
from support.harness.manual import blocks, commands
from support.harness.programs import need
from support.hetzner.cluster import example_life

TOKEN = "t" * 64


@pytest.fixture
def clone(tmp_path):
    for folder in ("charts", "platform", "examples", "clusters"):
        shutil.copytree(REPO / folder, tmp_path / folder)
    shutil.copy(REPO / "bootstrap.toml", tmp_path)
    return tmp_path


def follow(page, folder, *skipped):
    calls = [words for words in commands(page, "bp", "./bp") if words[0] not in skipped]
    results = [bp(*words, cwd=folder) for words in calls]
    assert [each.stdout + each.stderr for each in results if each.returncode] == []
    return "".join(each.stdout for each in results)


@pytest.mark.parametrize(
    "page",
    [
        "docs/reference/bp/validate.md",
        "docs/reference/platform/hetzner-cluster.md",
    ],
)
def test_the_previews_run(page, clone):
    assert "kind: XHetznerServer" in follow(page, clone)


def test_each_recipe_changes_the_example_and_destroys_nothing():
    cluster = example_life(objects_in(REPO / "examples/sovereign.yaml"))
    (recovery,) = blocks("docs/guides/recovery.md", "yaml")
    for text in blocks("docs/guides/recipes.md", "yaml"):
        cluster.hetzner.writes.clear()
        cluster.settle(*(each.data for each in parse_documents(text, "recipe")))
        assert all(member.rendered.ready for member in cluster.members.values())
        assert {write[0] for write in cluster.hetzner.writes} in ({"create"}, {"update"})

    lost = cluster.members["HetznerNetwork", "infrastructure", "main"]
    cluster.members.clear()
    cluster.hetzner.writes.clear()
    (claim,) = parse_documents(recovery.replace("11873402", lost.status["networkId"]), "recipe")
    assert (cluster.settle(claim.data).rendered.ready, cluster.hetzner.writes) == (True, [])


def test_the_whole_cluster_is_short_and_its_page_retires_just_one_member():
    example = REPO / "examples/cluster.yaml"
    assert len(example.read_text().splitlines()) <= 130
    cluster = example_life(objects_in(example))
    worker = next(
        key for key, it in cluster.hetzner.resources.items() if it.get("name") == "east-worker-4"
    )
    cluster.hetzner.writes.clear()

    (claim,) = parse_documents(
        blocks("docs/reference/platform/hetzner-cluster.md", "yaml")[0], "page"
    )

    assert cluster.settle(claim.data).rendered.ready
    assert cluster.hetzner.writes == [("delete", *worker)]


def test_the_chart_is_installed_from_where_the_build_leaves_it(tmp_path):
    assert bp("build", cwd=tmp_path).returncode == 0
    kinds = []
    for _upgrade, _install, *words in commands("docs/reference/platform/chart.md", "helm"):
        rendered = run(need("helm"), "template", *words, "--kube-version=1.34.0", cwd=tmp_path)
        kinds.append({each.data["kind"] for each in parse_documents(rendered.stdout, "helm")})
    assert "Composition" in kinds[0]
    assert kinds[1] == {"ProviderConfig"}


def test_kubectl_stores_the_token_as_the_provider_reads_it(bare_apiserver, tmp_path):
    command = blocks("docs/guides/hetzner.md", "sh")[-1]
    bare_apiserver.ensure_namespace("crossplane-system")
    path = f"{need('kubectl').parent}{os.pathsep}{os.environ['PATH']}"
    env = {
        "PATH": path,
        "KUBECONFIG": bare_apiserver.kubeconfig,
        "HCLOUD_TOKEN": TOKEN,
        "HOME": tmp_path,
    }

    result = run("sh", "-c", command, cwd=tmp_path, env=env)

    assert result.returncode == 0, result.stderr
    ref = own_blueprint().default_values["hetzner"]["providerConfig"]["secretRef"]
    secret = bare_apiserver.get("v1", "Secret", ref["name"], ref["namespace"])
    assert json.loads(base64.b64decode(secret["data"][ref["key"]])) == {"token": TOKEN}


def test_opentofu_writes_the_same_secret(tmp_path):
    (lines,) = blocks("docs/guides/hetzner.md", "hcl")
    (tmp_path / "main.tf").write_text(f'variable "hcloud_token" {{ default = "{TOKEN}" }}\n{lines}')

    result = run(
        need("tofu"), "console", cwd=tmp_path, stdin="base64encode(local.hcloud_credentials)"
    )

    (secret,) = parse_documents(base64.b64decode(result.stdout.split('"')[1]), "tofu")
    ref = own_blueprint().default_values["hetzner"]["providerConfig"]["secretRef"]
    assert secret.data["metadata"] == {"name": ref["name"], "namespace": ref["namespace"]}
    assert json.loads(secret.data["stringData"][ref["key"]]) == {"token": TOKEN}


def test_a_dump_of_the_cluster_replays_a_reconcile(clone):
    words = commands("docs/guides/troubleshooting.md", "bp")[-1]
    cluster = example_life(objects_in(clone / words[1]))
    items = [obj for member in cluster.members.values() for obj in member.objects.values()]
    (clone / words[3]).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))

    replayed = parse_documents(follow("docs/guides/troubleshooting.md", clone, "status"), "stdout")

    statuses = [each.data["status"] for each in replayed if each.data["kind"].startswith("X")]
    assert statuses == [member.status for member in cluster.members.values()]


def test_every_reason_that_a_hetzner_claim_gives_is_explained():
    scripts = [
        composition.data["spec"]["pipeline"][0]["input"]["script"]
        for api in own_blueprint().apis
        if api.family == "hetzner"
        for composition in api.compositions.values()
    ]
    reasons = set(re.findall(r'(?:not_ready\(\s*|reason = )"(\w+)"', "".join(scripts)))
    page = (REPO / "docs/reference/platform/hetzner.md").read_text()
    assert len(reasons) > 10
    assert {reason for reason in reasons if f"`{reason}`" not in page} == set()


def test_the_readmes_commands_run(clone):
    assert "kind: XHetznerServer" in follow("README.md", clone, "test", "plan")


def test_the_readmes_plan_is_that_of_its_claim(fleet_repository):
    (claim,) = blocks("README.md", "yaml")
    command, shown = blocks("README.md", "console")[0].removeprefix("$ bp ").split("\n", 1)
    fleet_repository.claims(parse_documents(claim, "README.md")[0].data)
    claims = fleet_repository.infrastructure() / "claims.yaml"
    claims.write_text(claim)
    fleet_repository.commit()
    claims.write_text(claim.replace("cx33", "cx43"))

    result = bp(*command.split(), cwd=fleet_repository.root)

    assert re.sub(r"\(\w{7}\)", "(5d1c0a7)", result.stdout, count=1) == shown
