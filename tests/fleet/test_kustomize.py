"""Our short way through plain kustomizations, held against kustomize itself."""

import json
import subprocess
from pathlib import Path

import pytest

from bp_crossplane.fleet import Fleet, list_resource
from bp_crossplane.fleet.kustomize import build, read_unbuilt
from bp_crossplane.manifests import FindingsError, dump, parse_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.fleet.folders import NORTH, places
from support.harness.cli import run
from support.harness.programs import need


def thing(name, spec="{}"):
    return f"apiVersion: example.net/v1\nkind: Thing\nmetadata:\n  name: {name}\nspec: {spec}\n"


def as_json(name):
    return json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})


TWO = f"{thing('a')}---\n{thing('b')}"
PLAIN = {
    "bom and crlf": b"\xef\xbb\xbf" + TWO.replace("\n", "\r\n").encode(),
    "utf-16": thing("a").encode("utf-16"),
    "empty documents": f"---\n# yes\n---\n{TWO}---\n",
    "nothing": "",
    "json": as_json("a"),
    "list": f"apiVersion: v1\nkind: List\nitems:\n  - {as_json('a')}\n  - {as_json('b')}\n",
    "anchors": thing("a", "{first: &it {k: [1]}, second: *it}"),
    "scalars": thing("a", "[010, 22:22, 1e3, 0x1f, 1_000, ~, True, 9007199254740991, 1.10, 'no']"),
    "text": thing("a", '|\n  ---\n  {{ a }} << b >> ${c} $$ "`\n  日本語\n'),
}
READ_DIFFERENTLY = {
    "no": thing("a", "{backups: no}"),
    "on as a key": thing("a", "\n  on: push"),
    "y at the end": thing("a", "y").rstrip(),
    "date": thing("a", "{until: 2030-01-01}"),
    "merge": thing("a", "{base: &base {k: 1}, own: {k: 2, <<: *base}}"),
    "local": TWO.replace(
        "name: b", "name: b\n  annotations: {config.kubernetes.io/local-config: 'true'}"
    ),
}


def real_build(folder):
    command = [need("kustomize"), "build", "--load-restrictor=LoadRestrictionsNone", folder]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return in_order(parse_documents(output, "kustomize"))


def in_order(documents):
    return sorted(json.dumps(each.data, sort_keys=True) for each in documents)


@pytest.mark.parametrize("name", PLAIN | READ_DIFFERENTLY)
def test_a_file_gives_what_kustomize_gives(north, name):
    north.write("infrastructure/é a.yml", (PLAIN | READ_DIFFERENTLY)[name])
    built = build(Fleet(north.workspace).sources, f"clusters/{NORTH}/infrastructure")
    assert (built.findings, built.is_plain) == ([], name in PLAIN)
    assert in_order(built.objects) == real_build(north.path("infrastructure"))


PRUNE = "kustomize.toolkit.fluxcd.io/prune"
ANNOTATE = [{"op": "add", "path": "/metadata/annotations", "value": {PRUNE: "enabled", "a": "b"}}]


@pytest.mark.parametrize(
    "fields",
    [
        {"patches": [{"target": {"name": ".*"}, "patch": dump(ANNOTATE)}]},
        {"namespace": "b", "namePrefix": "c-", "configMapGenerator": [{"name": "d"}]},
        {"commonAnnotations": {PRUNE: "enabled"}},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_the_bundles_patch_gives_an_overlay_what_kustomize_gives(north, fields):
    folder = north.write("infrastructure/things.yaml", TWO).parent
    own = {"resources": ["namespace.yaml", "things.yaml"]} | fields
    spec = north.load().steps["claims"][0].data["spec"]
    (folder / "kustomization.yaml").write_text(dump(own))

    built = build(Fleet(north.workspace).sources, f"clusters/{NORTH}/infrastructure", spec)

    patches = [*own.get("patches", ()), *spec["patches"]]
    (folder / "kustomization.yaml").write_text(dump(own | {"patches": patches}))
    assert in_order(built.objects) == real_build(folder)


@pytest.mark.parametrize("name", Fleet(Workspace(REPO)).names)
def test_the_repositorys_sovereigns_give_what_kustomize_gives(name):
    sovereign = Fleet(Workspace(REPO)).load(name)
    assert in_order(sovereign.objects) == real_build(REPO / sovereign.folder)
    assert in_order(sovereign.infrastructure) == real_build(REPO / sovereign.infrastructure_folder)


def test_a_utf16_file_that_kustomize_would_cut_short_is_refused(north):
    north.write("infrastructure/a.yaml", TWO.encode("utf-16"))
    assert len(real_build(north.path("infrastructure"))) == 2
    file = f"clusters/{NORTH}/infrastructure/a.yaml"
    assert places(north.load().findings) == [(file, 7, "error", "encoding")]


def test_a_patched_bundle_is_rendered_and_every_file_of_it_is_known(north):
    plane = "infrastructure/resource-plane/crossplane"
    patch = "- {op: replace, path: /spec/steps/3/name, value: patched}"
    north.write(f"{plane}/rename.yaml", patch, listed=False)
    patches = "patches: [{path: rename.yaml, target: {kind: ResourceSet}}]\nresources:"
    north.replace(f"{plane}/kustomization.yaml", "resources:", patches)
    sovereign = north.load()
    assert list(sovereign.steps) == ["crossplane", "apis", "configs", "patched"]
    assert sovereign.bundle.file == "clusters/_bundle/resourceset.yaml"
    assert {f"clusters/{NORTH}/{plane}/rename.yaml", sovereign.bundle.file} <= sovereign.files


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "resources:\n  - b.yaml\n"),
        ("namespace: a # why", "namespace: a # why\nresources:\n  - b.yaml\n"),
        ("resources: [] # none\n", "resources: # none\n  - b.yaml\n"),
        ("resources:\nnamespace: a\n", "resources:\n  - b.yaml\nnamespace: a\n"),
        ("resources: [é.yaml] # one\n", 'resources: [é.yaml, "b.yaml"] # one\n'),
        ('{"resources": []}\n', '{"resources": ["b.yaml"]}\n'),
        (
            "# top\r\nresources:\r\n- a # first\r\n# next\r\nnamespace: a\r\n---\r\n",
            "# top\r\nresources:\r\n- a # first\r\n- b.yaml\r\n# next\r\nnamespace: a\r\n---\r\n",
        ),
        ("\ufeffresources:\n- a\n", "\ufeffresources:\n- a\n- b.yaml\n"),
        ("resources: [./b.yaml]", None),
    ],
)
def test_listing_a_file_keeps_all_else(tmp_path, before, after):
    path = tmp_path / "kustomization.yml"
    path.write_bytes(before.encode())
    changed = list_resource(Workspace(tmp_path), tmp_path, "b.yaml")
    assert changed == ({path: after} if after else {})


def test_a_list_that_is_shared_by_an_alias_is_left_to_its_author(tmp_path):
    (tmp_path / "kustomization.yaml").write_text("components: &all [a]\nresources: *all\n")
    with pytest.raises(FindingsError, match=r"add b\.yaml to its resources yourself"):
        list_resource(Workspace(tmp_path), tmp_path, "b.yaml")


def test_a_listed_link_that_leads_nowhere_is_called_one(tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: [a.yaml]\n")
    (tmp_path / "a.yaml").symlink_to("gone.yaml")
    [finding] = read_unbuilt(Fleet(Workspace(tmp_path)).sources, ".").findings
    assert finding.message.startswith("a.yaml is a link that leads to no file")


@pytest.mark.parametrize("name", ["kustomization.yaml", "a.yaml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_is_refused_exactly_if_kustomize_refuses_it(tmp_path, name, encoding):
    files = {
        "kustomization.yaml": "resources: [a.yaml]\n",
        "a.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n",
    }
    for each, text in files.items():
        (tmp_path / each).write_text(text, encoding if each == name else "utf-8")
    is_refused = run(need("kustomize"), "build", cwd=tmp_path).returncode != 0
    findings = read_unbuilt(Fleet(Workspace(tmp_path), "").sources, ".").findings
    assert [(Path(f.file).name, f.rule) for f in findings] == [(name, "encoding")] * is_refused


def test_a_line_of_an_env_file_that_kustomize_refuses_is_not_repeated(tmp_path):
    need("kustomize")
    (tmp_path / "kustomization.yaml").write_text("secretGenerator: [{name: a, envs: [a.env]}]\n")
    (tmp_path / "a.env").write_text("PASSWORD=hunter2é\n", "latin-1")
    [finding] = build(Fleet(Workspace(tmp_path)).sources, ".").findings
    assert finding.message.endswith("[a.env]: a line is not UTF-8; save the file as UTF-8")
