"""Validation of what belongs to the fleet as a whole, through the real command."""

import functools
import operator
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import benchmark
from benchmark import Bench
from bp_crossplane.blueprint import Report, admit_objects, template_chart
from bp_crossplane.blueprint.values import overlay
from bp_crossplane.fleet import Fleet, parallel_map
from bp_crossplane.fleet.checker import Checker
from bp_crossplane.manifests import dump_all, read_documents
from bp_crossplane.simulate import check_claims
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import EXAMPLES, objects_in, own_blueprint
from support.fleet.folders import INPUTS, JUNK, NORTH, SELECTOR, fields_of, places
from support.harness.cli import BP, bp, environment

CERTIFICATE = "apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: a}\n"


def line_with(path, text):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_the_repositorys_own_fleet_has_each_sort_of_sovereign():
    fleet = Fleet(Workspace(REPO))
    sorts = {(each.plane, each.cloud) for each in map(fleet.load, fleet.names)}
    assert sorts == {("crossplane", "hetzner"), ("crossplane", "local-host"), ("native", None)}


def test_the_record_and_the_shared_files_are_held_against_the_folders(north):
    north.add("gone.example.net").add("quiet.example.net")
    shutil.rmtree(north.path("", "gone.example.net"))
    north.replace(SELECTOR, "- crossplane", "- native")
    record = north.root / "bootstrap.toml"
    record.write_text(record.read_text().partition('[clusters."quiet')[0])
    north.write("../stray.yaml", CERTIFICATE, listed=False)
    north.replace("../_bundle/resourceset.yaml", 'bundle-revision: "', 'bundle-revision: "0" # ')
    north.replace("../_bundle/resourceset.yaml", "Orphan", "Delete")
    bundle = north.path("../_bundle/resourceset.yaml")

    findings = north.validate()["findings"]
    assert places(findings) == [
        ("bootstrap.toml", line_with(record, NORTH) + 1, "error", "plane-record"),
        ("bootstrap.toml", line_with(record, "gone"), "error", "unregistered"),
        ("clusters/_bundle/resourceset.yaml", 9, "warning", "bundle-outdated"),
        ("clusters/_bundle/resourceset.yaml", line_with(bundle, "Delete"), "error", "removal"),
        ("clusters/quiet.example.net/kustomization.yaml", 1, "error", "unregistered"),
        ("clusters/stray.yaml", 1, "error", "unlisted"),
    ]
    assert "older" in findings[2]["message"]


def test_objects_without_a_crd_are_counted_and_strict_refuses_them(north):
    north.write("infrastructure/tls.yaml", CERTIFICATE)
    north.add("west.example.net").write("tls.yaml", CERTIFICATE, "west.example.net")
    place = (f"clusters/{NORTH}/infrastructure/tls.yaml", 1)
    lenient = north.validate()
    assert places(lenient["findings"]) == [(*place, "warning", "unchecked")]
    assert "2 of kind Certificate" in lenient["findings"][0]["message"]
    strict = north.validate("--strict", "--cluster", NORTH)
    assert places(strict["findings"]) == [(*place, "error", "unchecked")]


def test_a_faulty_bootstrap_is_a_finding_in_the_chosen_format(north):
    (north.root / "bootstrap.toml").write_text("format-version = 1\nregistry = oci\n")
    assert places(north.validate()["findings"]) == [("bootstrap.toml", 2, "error", "syntax")]


def test_an_unknown_sovereign_gets_a_suggestion(north):
    result = bp("validate", "--cluster", "nort.example.net", cwd=north.path("infrastructure"))
    assert result.returncode == 1 and f"did you mean {NORTH}?" in result.stderr


def test_a_composition_may_not_emit_a_flux_object_nor_helm_refuse_a_sovereigns_values(north):
    for folder in ("platform/crossplane/functions", "charts"):
        shutil.copytree(REPO / folder, north.root / folder)
    script = north.root / "platform/crossplane/functions/local-host.py"
    ours, fluxs = '"v1", "kind": "ConfigMap"', '"helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease"'
    script.write_text(script.read_text().replace(ours, fluxs))
    refusal = '{{ if not .Values.hetzner.enabled }}{{ fail "no cloud" }}{{ end }}'
    (north.root / "charts/bp-crossplane/templates/picky.yaml").write_text(refusal)
    north.add("local", cloud="local-host")
    north.write("infrastructure/a.yaml", (REPO / "examples/local-host.yaml").read_text(), "local")

    found = {
        (file.rpartition("/")[2], n, rule)
        for file, n, _, rule in places(north.validate()["findings"])
    }
    assert found == {
        ("composition-local-host.yaml", 1, "ownership"),
        ("a.yaml", 2, "ownership"),
        ("a.yaml", 2, "emitted"),
        ("inputs.yaml", line_with(north.path(INPUTS), "  values:"), "values"),
    }


def test_build_checks_the_fleet_and_uses_its_chart_version(north):
    record = north.root / "bootstrap.toml"
    record.write_text('chart-version = "7.1.0"\n' + record.read_text())
    stray = north.write("infrastructure/tls.yaml", CERTIFICATE, listed=False)
    refused = bp("build", cwd=north.root)
    assert refused.returncode == 1 and "no kustomization lists this file" in refused.stderr
    assert not (north.root / "dist").exists()

    stray.unlink()
    built = bp("build", cwd=north.root)
    assert built.stdout == "dist/bp-crossplane-7.1.0.tgz\n"
    assert "but was checked against 7.1.0" in built.stderr
    bundle = north.root / "dist/bundle/resourceset.yaml"
    assert bundle.read_bytes() == north.path("../_bundle/resourceset.yaml").read_bytes()


def test_a_fleet_spread_over_workers_shows_progress_and_counts_everything(tmp_path):
    bench = Bench.create(tmp_path / "fleet", 21, overlays=True)
    terminal, stderr = pty.openpty()
    result = subprocess.run(
        [*BP, "validate", "--strict"],
        cwd=bench.workspace.root,
        env=environment({"TERM": "xterm"}),
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        check=True,
    )
    shown = os.read(terminal, 2**16).decode()
    os.close(terminal)
    os.close(stderr)
    assert "Checked 20 of 21 sovereigns" in shown
    assert re.search(r"21 sovereigns.* 210 claims.*: 0 errors, 0 warnings", result.stdout)


def test_spread_keeps_the_order():
    assert list(parallel_map(lambda number: number * 2, range(9))) == list(range(0, 18, 2))


def test_bench_times_both_fleets_both_ways(monkeypatch, capsys):
    def in_a_fork(command, *, cwd, env, timeout):
        result = bp(*command[len(BP) :], cwd=cwd, env=env | {"BP_NO_CACHE": None})
        assert result.returncode == 0, result.stdout + result.stderr

    monkeypatch.setattr(benchmark, "execute", in_a_fork)

    benchmark.measure(sovereigns=2, sample=1)

    expected = r"(?s)the loop into kubeconform.*Speed: \d.* times with overlays.*Memory: at most \d"
    expected += r".*kustomize +0\.0 +[1-9].*scripts +[1-9]"
    assert re.search(expected, capsys.readouterr().out)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_way_round_protobuf_composes_what_the_sdk_does(path):
    blueprint, outcomes = own_blueprint(), []
    for shortcut in (False, True):
        report = Report()
        admitted = admit_objects(blueprint, read_documents(path), report)
        values = blueprint.values_with_everything
        composed = check_claims(
            blueprint, admitted, values, report, dangling="warning", shortcut=shortcut
        )
        # As text, so that the order of keys and 1 against 1.0 count too.
        outcomes.append(repr((composed, report)))
        assert composed or not admitted.claims
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("stage", ["apis", "configs"])
def test_helm_does_nothing_with_names_and_urls_but_pass_them_on(packaged_chart, stage):
    """So sovereigns whose values differ only in these can share one run of Helm."""

    def rendered(word):
        secret = {"namespace": word, "name": word, "key": word}
        config, url = {"providerConfig": {"secretRef": secret}}, f"https://{word}.example"
        texts = {
            "cluster": {"name": word},
            "packages": {"mirror": f"{word}.example/a", "pullSecrets": [word]},
            "hetzner": config,
            "poolAllocation": config | {"url": url},
            "busbar": config | {"endpoint": url, "adminUrl": url, "tokenSecretRef": secret},
        }
        values = overlay(own_blueprint().values_with_everything, texts)
        return repr(template_chart(packaged_chart, stage, values))

    first = rendered("quagga")
    assert "quagga" in first and first.replace("quagga", "2nd-longer") == rendered("2nd-longer")


@settings(max_examples=80)
@given(st.data())
def test_junk_in_any_field_of_any_file_is_at_worst_a_finding(shared_bench, data):
    workspace, [name] = shared_bench.workspace, shared_bench.names
    files = [f for f in Fleet(workspace).load(name).files if not f.endswith("kustomization.yaml")]
    path = workspace.root / data.draw(st.sampled_from(sorted(files)))
    original, objects = path.read_text(), objects_in(path)
    *steps, last = data.draw(st.sampled_from([f for f in fields_of(objects) if len(f) > 1]))
    functools.reduce(operator.getitem, steps, objects)[last] = data.draw(JUNK)
    path.write_text(dump_all(objects))
    try:
        findings = Checker(Fleet(workspace), own_blueprint()).check([name]).report.findings
    finally:
        path.write_text(original)
    assert all(Path(each.file).is_file() and each.line >= 1 for each in findings)


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    return Bench.create(tmp_path_factory.mktemp("junk") / "fleet", 1)
