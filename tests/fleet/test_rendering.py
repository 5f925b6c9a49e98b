"""Our rendering of the bundle, held against Flux Operator's own, and our ranges against Helm's."""

import contextlib
import itertools
import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint.semver import allows
from bp_crossplane.fleet import Fleet
from bp_crossplane.fleet.resourceset import render_resourceset
from bp_crossplane.manifests import Document, FindingsError, dump, parse_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.fleet.folders import NORTH, places
from support.harness.programs import need

AWKWARD = [
    *("---", "a\n---\nb\n", "ends twice\n\n", " lead", "{{ .a }}", "<< inputs.name >>", "${X} $$"),
    *(
        "\"'`\\",
        "日本語 🙂",
        "no",
        "1.10",
        "010",
        "22:22",
        "2030-01-01",
        "null",
        "",
        "a: b # c",
        "{}",
    ),
]


def operators_own(folder, bundle, provider):
    for name, obj in (("bundle", bundle), ("provider", provider)):
        (folder / f"{name}.yaml").write_text(dump(obj))
    flags = ["-f", "bundle.yaml", "--inputs-from-provider", "provider.yaml"]
    command = [need("flux-operator"), "build", "rset", *flags]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    sections = (each.partition("\n") for each in re.split(r"(?m)^# step: ", result.stdout)[1:])
    return [(name, [o.data for o in parse_documents(text, name)]) for name, _, text in sections]


def ours(bundle, provider):
    steps = render_resourceset(Document("bundle", bundle), Document("provider", provider))
    return [(name, [each.data for each in objects]) for name, objects in steps.items()]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"values": {}, "signer": {"secretRef": {"name": "keys"}}, "pullSecrets": [{"name": "a"}]},
        {"healthChecks": [{"apiVersion": "a/v1", "kind": "A", "current": it} for it in AWKWARD]},
        {"values": {"numbers": [4123456789, 0.5, 2**53 - 1], "texts": AWKWARD, "z": "last\n\n"}},
        {"crossplaneValues": {"texts": AWKWARD, "id": 4123456789}, "path": "".join(AWKWARD)},
        {"registryTLS": {"certSecretRef": {"name": "no"}}, "crossplaneRepository": {"url": "1.10"}},
        {"registryTLS": {}, "crossplaneRepository": {}},
        {"postBuild": {"substitute": {f"V{n}": text for n, text in enumerate(AWKWARD)}}},
        {"name": "1.10", "version": ">=1.2 <2 || 3.x", "registry": 'a"b\\'},
    ],
    ids=lambda changes: "-".join(changes) or "as-it-is",
)
def test_the_bundle_renders_as_flux_operator_renders_it(tmp_path, changes):
    sovereign = Fleet(Workspace(REPO)).load(NORTH)
    spec = {"type": "Static", "defaultValues": sovereign.inputs | changes}
    bundle, provider = sovereign.bundle.data, sovereign.input_provider.data | {"spec": spec}
    assert ours(bundle, provider) == operators_own(tmp_path, bundle, provider)


def test_common_metadata_plain_resources_and_disabled_objects_render_alike(tmp_path):
    sovereign = Fleet(Workspace(REPO)).load(NORTH)
    off = {"fluxcd.controlplane.io/reconcile": "disabled"}
    resources = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
        for metadata in ({"name": "a", "labels": {"k": "own"}}, {"name": "b", "annotations": off})
    ]
    spec = sovereign.bundle.data["spec"] | {
        "commonMetadata": {"labels": {"k": "common"}, "annotations": {"a": "b"}},
        "steps": [{"name": "only", "resources": resources}],
    }
    bundle, provider = sovereign.bundle.data | {"spec": spec}, sovereign.input_provider.data
    assert ours(bundle, provider) == operators_own(tmp_path, bundle, provider)


@pytest.mark.parametrize(
    "line",
    [
        "path: << inputs.path >>",
        "path: << inputs.path | upper | quote >>",
        'path: "<< inputs.path | quote >>"',
        "path: ./<< inputs.path | quote >>",
        "path: a # << inputs.path | quote >>",
        "<<- if inputs.path >>",
        "<<: {path: a}",
        "path: << .inputs.path | quote >>",
        '<< inputs.values | toYaml | trimSuffix "\\n" | trimPrefix "{}" | nindent 4 >>',
    ],
)
def test_any_other_construct_is_refused_on_its_line(north, line):
    file, known = "../_bundle/resourceset.yaml", "path: << inputs.path | quote >>"
    number = north.path(file).read_text().partition(known)[0].count("\n") + 1
    north.replace(file, known, line)
    place = ("clusters/_bundle/resourceset.yaml", number, "error", "bundle")
    assert places(north.load().findings) == [place]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("name: sovereign", "selector: {matchLabels: {a: b}}", "would prune the bundle"),
        ("  wait: true", "  inputs: [{}]", "cannot render a bundle with spec.inputs"),
        ("  name: bp-crossplane-configs", "  name: crossplane", "is here twice"),
        ("        kind: HelmRepository\n", "", "needs apiVersion, kind and a name"),
    ],
)
def test_what_the_operator_would_do_silently_is_refused(north, old, new, says):
    north.replace("../_bundle/resourceset.yaml", old, new)
    [finding] = north.load().findings
    assert finding.rule == "bundle" and says in finding.message


PIECES = [
    *(
        "<<",
        ">>",
        " ",
        "\n",
        "  ",
        "- ",
        "k: ",
        "[",
        "]",
        "{",
        "}",
        '"',
        "#",
        "|",
        "---",
        "&a ",
        "*a",
    ),
    *("<< inputs.a | quote >>", "<< inputs.m | toJson >>", "bp-hole-0", "[bp-hole-9]"),
    '<< inputs.m | toYaml | trimSuffix "\\n" | trimPrefix "{}" | nindent 0 >>',
    '<< inputs.a | toYaml | trimSuffix "\\n" | trimPrefix "[]" | nindent 2 >>',
    *("apiVersion: v1\nkind: A\n", "metadata: {name: a}\n", "metadata: "),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_any_template_renders_or_is_refused_and_leaves_no_action(pieces):
    bundle = {"spec": {"steps": [{"name": "a", "resourcesTemplate": "".join(pieces)}]}}
    with contextlib.suppress(FindingsError):
        steps = ours(bundle, {"spec": {"defaultValues": {"a": "text", "m": {"x": 1}}}})
        assert "<<" not in repr(steps)


def test_ranges_hold_what_helms_library_says_they_hold(tmp_path):
    bounds = [
        "0",
        "0.0",
        "0.0.3",
        "0.1",
        "0.1.0",
        "1",
        "1.x",
        "1.2",
        "1.2.x",
        "v1.2.3",
        "1.2.3-rc.2",
    ]
    signs = ["", "=", ">", ">=", "<", "<= ", "~", "^"]
    ranges = [sign + bound for sign, bound in itertools.product(signs, bounds)]
    ranges += ["*", "!=1.2.3", ">=0.1, <1.2", ">=0.1.0-0 <2.0.0", "0.1.x || ^1.2", "0.1 - 1.2"]
    versions = ["0.0.3", "0.0.4", "0.1.0", "0.1.7", "0.2.0", "1.0.0", "1.2.0", "1.2.3", "1.2.4+b"]
    versions += ["1.3.0", "2.0.0", "1.2.3-rc.1", "1.2.3-rc.10"]
    pairs = list(itertools.product(ranges, versions))
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: a, version: 1.0.0}")
    (tmp_path / "values.yaml").write_text(json.dumps({"pairs": pairs}))
    (tmp_path / "templates/a.yaml").write_text(
        "held: [{{ range .Values.pairs }}{{ semverCompare (first .) (last .) }}, {{ end }}]"
    )
    output = subprocess.run([need("helm"), "template", tmp_path], capture_output=True, check=True)
    held = parse_documents(output.stdout, "helm")[0].data["held"]
    assert [pair for pair, it in zip(pairs, held, strict=True) if allows(*pair) != it] == []
