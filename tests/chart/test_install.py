"""The packaged chart on a real API server, from its install to the manual's uninstall steps."""

import base64
import os
import tarfile

import pytest

from bp_crossplane.blueprint import STAGES, chart_files, template_chart
from bp_crossplane.blueprint.chart import release_size
from bp_crossplane.manifests import dump, parse_source
from support.blueprint.shipped import own_blueprint
from support.harness.cli import run
from support.harness.manual import blocks
from support.harness.programs import need
from support.kube.apiserver import ApiServer

EVERYTHING = own_blueprint().values_with_everything
NOTHING = {"hetzner": {"enabled": False}, "cluster": EVERYTHING["cluster"]}
# Helm's time grows with the scripts in a release, and this family has one.
LITTLE = NOTHING | {"poolAllocation": {"enabled": True}, "guard": {"enabled": True}}
NAMESPACE = "crossplane-system"


@pytest.fixture(scope="module")
def server(real_crds):
    """Each test leaves nothing on it."""
    core = ("apiextensions.crossplane.io", "pkg.crossplane.io")
    with ApiServer() as started:
        started.ensure_namespace(NAMESPACE)
        started.load_crds(
            crd
            for crd in real_crds()
            if crd["spec"]["group"] in core or crd["spec"]["names"]["kind"] == "ProviderConfig"
        )
        yield started


@pytest.fixture(scope="module")
def chart(packaged_chart, tmp_path_factory):
    """As Flux has it, which appends the digest to the version."""
    folder = tmp_path_factory.mktemp("flux")
    with tarfile.open(packaged_chart) as archive:
        archive.extractall(folder, filter="data")
    metadata = own_blueprint().chart | {"version": "0.1.0+0123456789ab"}
    (folder / "bp-crossplane/Chart.yaml").write_text(dump(metadata))
    return folder / "bp-crossplane"


def test_both_helms_render_the_same(chart, tmp_path):
    for stage in STAGES:
        words = ("template", f"bp-crossplane-{stage}", chart, f"--namespace={NAMESPACE}", "-f-")
        values = dump(EVERYTHING | {"stage": stage})
        result = run(need("helm3"), *words, "--kube-version=1.34.0", cwd=tmp_path, stdin=values)
        rendered = [document.data for document in parse_source(result.stdout, "helm3")]
        assert sorted(map(repr, rendered)) == sorted(
            map(repr, template_chart(chart, stage, EVERYTHING))
        )


@pytest.mark.parametrize(
    ("helm", "final"), [("helm", EVERYTHING), ("helm3", LITTLE)], ids=["4", "3"]
)
def test_helm_deletes_nothing_and_the_uninstall_steps_all(server, chart, tmp_path, helm, final):
    path = os.pathsep.join(str(need(name).parent) for name in (helm, "kubectl"))
    env = {"PATH": path, "KUBECONFIG": server.kubeconfig, "HOME": tmp_path, "CHART": chart}
    objects = [obj for stage in STAGES for obj in template_chart(chart, stage, final)]
    names = {(it["apiVersion"], it["kind"], it["metadata"]["name"]) for it in objects}
    xrd = next(it for it in objects if it["kind"] == "CompositeResourceDefinition")

    def shell(line, stdin=None):
        result = run("/bin/bash", "-o", "pipefail", "-c", line, cwd=tmp_path, stdin=stdin, env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def install(stage, values):
        line = f'helm upgrade --install bp-crossplane-{stage} "$CHART" -n {NAMESPACE} --values -'
        return shell(line, dump(values | {"stage": stage}))

    def present():
        return {name for name in names if server.get(*name, NAMESPACE)}

    assert present() == set()
    assert "stage=configs" in install("apis", LITTLE)
    install("configs", LITTLE)
    first = present()
    assert {"ProviderConfig", "Provider", "Composition"} <= {kind for _, kind, _ in first}

    shell(f"helm uninstall bp-crossplane-configs -n {NAMESPACE}")
    assert present() == first
    install("configs", LITTLE)
    for stage in STAGES:
        install(stage, NOTHING)
    assert present() == first

    install("apis", final)
    assert ("hcloud-credentials" in install("configs", final)) == final["hetzner"]["enabled"]
    assert present() == names
    releases = server.list("v1", "Secret", NAMESPACE)
    size = max(len(base64.b64decode(it["data"]["release"])) for it in releases)
    estimate = release_size(chart_files(own_blueprint()), template_chart(chart, "apis", final))
    assert size == pytest.approx(estimate, rel=0.03)
    # Even with every family on, a Secret's 1 MiB has room for a fleet's own APIs.
    assert size < 2**20 * 0.7

    for line in "".join(blocks("docs/guides/uninstalling.md", "sh")[1:]).splitlines():
        if line.startswith("helm uninstall"):
            before = present()
            shell(line)
            assert present() == before
            # The server takes a moment to notice that the guard has gone.
            server.wait("the guard to end", lambda: server.delete(xrd, dryRun="All"))
        elif not line.startswith("flux "):
            shell(line)
    assert present() == set()
    assert shell(f"helm list -q -n {NAMESPACE}").strip() == ""
