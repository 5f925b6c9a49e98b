"""init, add-cluster and bootstrap.toml."""

import re
import subprocess

import pytest

from bp_crossplane.errors import InputError
from bp_crossplane.fleet import (
    Fleet,
    add_cluster,
    bundle_files,
    init_fleet,
    read_bootstrap,
    signer_identity,
    update_bundle,
)
from bp_crossplane.manifests import FindingsError
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import NORTH, places, report_of
from support.harness.cli import bp
from support.harness.programs import need

WORKFLOW = "https://github.com/Acme/my.fleet/.github/workflows/blueprint-release.yaml"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_origin(folder, url):
    for arguments in (["init", "-q"], ["remote", "add", "origin", url]):
        subprocess.run([need("git"), *arguments], cwd=folder, check=True)


def test_without_an_origin_a_fleet_is_valid_and_warns_of_its_placeholders(tmp_path):
    assert "registry is a placeholder" in bp("init", cwd=tmp_path).stderr
    added = bp("add-cluster", NORTH, cwd=tmp_path / "clusters")
    assert f"{NORTH}/flux-instance.yaml\n" in added.stdout
    report = report_of(bp("validate", "--strict", "--format=json", cwd=tmp_path))
    assert report["valid"]
    assert [
        (file.rpartition("/")[2], n, rule) for file, n, _, rule in places(report["findings"])
    ] == [
        *(("bootstrap.toml", line, "placeholder") for line in (5, 7, 9)),
        ("flux-instance.yaml", 15, "placeholder"),
        ("inputs.yaml", 18, "placeholder"),
    ]


@pytest.mark.parametrize(
    ("origin", "git_url"),
    [
        ("git@github.com:Acme/my.fleet.git", "ssh://git@github.com/Acme/my.fleet.git"),
        ("ssh://git@github.com:22/Acme/my.fleet", "ssh://git@github.com:22/Acme/my.fleet"),
        ("https://me:t0ken@github.com/Acme/my.fleet/", "https://github.com/Acme/my.fleet"),
        ("https://t0ken@github.com/Acme/my.fleet.git", "https://github.com/Acme/my.fleet.git"),
    ],
)
def test_a_github_origin_gives_every_setting_and_no_token(tmp_path, origin, git_url):
    with_origin(tmp_path, origin)
    (tmp_path / "platform").mkdir()
    workspace = Workspace(tmp_path / "platform")
    init_fleet(workspace)
    add_cluster(workspace, NORTH)
    sovereign = Fleet(workspace).load(NORTH)
    sync = sovereign.objects[0].data["spec"]["sync"]
    assert (sync["url"], sync["path"]) == (git_url, f"platform/clusters/{NORTH}")
    assert ("pullSecret" in sync) == git_url.startswith("ssh")
    chart = sovereign.rendered("OCIRepository", "bp-crossplane").data["spec"]
    assert chart["url"] == "oci://ghcr.io/acme/bp-crossplane"
    assert chart["verify"]["matchOIDCIdentity"][0]["subject"] == signer_identity("Acme/my.fleet")
    assert not any(b"t0ken" in content for content in snapshot(workspace.root).values())


@pytest.mark.parametrize(
    ("origin", "left"), [("git@git.example.net:a/b.git", [5, 9]), ("/srv/fleet", [5, 7, 9])]
)
def test_another_origin_leaves_what_it_cannot_tell(tmp_path, origin, left):
    with_origin(tmp_path, origin)
    init_fleet(Workspace(tmp_path))
    assert [each.line for each in read_bootstrap(Workspace(tmp_path)).placeholders()] == left


def test_the_signer_is_one_workflow_on_main():
    pattern = signer_identity("Acme/my.fleet")
    exact = f"{WORKFLOW}@refs/heads/main"
    others = [f"{exact}-2", f"x{exact}", f"{WORKFLOW}@refs/tags/main", exact.replace("y.f", "y-f")]
    assert re.search(pattern, exact) and not any(re.search(pattern, each) for each in others)


def test_flags_outrank_the_origin_and_a_key_can_be_the_signer(tmp_path):
    with_origin(tmp_path, "git@github.com:Acme/fleet.git")
    flags = ("--registry", "oci://registry.example.net:5000/a/", "--signer", "secret:cosign")
    assert bp("init", *flags, cwd=tmp_path).returncode == 0
    add_cluster(Workspace(tmp_path), NORTH)
    chart = Fleet(Workspace(tmp_path)).load(NORTH).rendered("OCIRepository", "bp-crossplane").data
    assert chart["spec"]["url"] == "oci://registry.example.net:5000/a/bp-crossplane"
    assert chart["spec"]["verify"] == {"provider": "cosign", "secretRef": {"name": "cosign"}}


@pytest.mark.parametrize("flag", [{"registry": "ghcr.io/a"}, {"signer": ".*"}, {"git_url": "a b"}])
def test_a_bad_flag_writes_nothing(tmp_path, flag):
    with pytest.raises(InputError, match="is not usable; write"):
        init_fleet(Workspace(tmp_path), **flag)
    assert snapshot(tmp_path) == {}


@pytest.mark.parametrize(
    "name", [NORTH, "../up", "/abs", "a/b", "..", "", "_bundle", "North", "a..b", "a\n", "a" * 64]
)
def test_a_bad_or_taken_name_changes_nothing(north, name):
    before = snapshot(north.root.parent)
    with pytest.raises(InputError):
        north.add(name)
    assert snapshot(north.root.parent) == before


def test_a_link_cannot_lead_a_write_out_of_the_workspace(north, tmp_path):
    (tmp_path / "outside").mkdir()
    north.path("", "west").symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="outside the workspace"):
        north.add("west")
    assert snapshot(tmp_path / "outside") == {}


def test_init_never_replaces_and_update_replaces_only_the_bundle(north):
    fresh = snapshot(north.root)
    north.replace("../_bundle/resourceset.yaml", "interval: 12h", "interval: 1h")
    again = bp("init", cwd=north.root)
    assert again.returncode == 1 and "bp init --update" in again.stderr
    assert bp("init", "--update", cwd=north.root).stdout == "clusters/_bundle/resourceset.yaml\n"
    assert snapshot(north.root) == fresh
    north.replace("../_bundle/resourceset.yaml", 'revision: "', 'revision: "99')
    assert "upgrade bp" in bp("init", "--update", cwd=north.root).stderr


def test_only_a_new_fleet_layers_its_sources(north):
    assert north.workspace.layers_sources()
    north.replace("../../bootstrap.toml", "layer-sources = true", "")
    update_bundle(north.workspace)
    assert not north.add("west.example.net").workspace.layers_sources()


def test_init_starts_no_fleet_within_a_sovereign(north):
    before = snapshot(north.root)
    with pytest.raises(InputError, match="part of the fleet in"):
        init_fleet(Workspace(north.path("infrastructure")))
    assert snapshot(north.root) == before


def test_a_stray_file_is_no_part_of_the_bundle_that_is_published(north):
    (north.root / "clusters/_bundle/inputs.yaml.orig").write_text(f"name: {NORTH}\n")
    assert list(bundle_files(north.workspace)) == ["kustomization.yaml", "resourceset.yaml"]


def test_only_a_sovereign_that_asks_for_it_has_the_guard(north):
    assert bp("add-cluster", "west", "--guard", cwd=north.root).returncode == 0
    values = [own_blueprint().values(north.load(name).values) for name in (NORTH, "west")]
    assert [each["guard"]["enabled"] for each in values] == [False, True]
    assert own_blueprint().check_values(values[1]) == []


def test_add_cluster_needs_a_fleet(tmp_path):
    with pytest.raises(InputError, match="run `bp init` first"):
        add_cluster(Workspace(tmp_path), NORTH)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("entry", ['[clusters."a.b"] # née', 'clusters = {"a.b" = {}} # née'])
def test_bootstrap_keeps_its_comments_however_it_was_saved(tmp_path, encoding, entry):
    path, workspace = tmp_path / "bootstrap.toml", Workspace(tmp_path)
    path.write_bytes(f"# ours\r\nformat-version = 1\r\n{entry}".encode(encoding))
    add_cluster(workspace, "1.10")
    assert read_bootstrap(workspace).planes == {"a.b": "native", "1.10": "crossplane"}
    assert path.read_bytes().startswith(b"# ours\r\n") and "# née" in path.read_text()
    assert Fleet(workspace).load("1.10").inputs["name"] == "1.10"


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("\nformat-version = 2", 2, "upgrade bp"),
        ("\nregistery = 'oci://a'", 2, "did you mean registry?"),
        ("registry = 'oci://a'\nregistry = 'oci://b'\n", 2, "each key and table once"),
        ("chart-version = 1.2", 1, "in quotes"),
        ("\nchart-version =\u00a0'1.2.0'", 2, "no-break space"),
        ("\nlayer-sources = 'true'", 2, "without quotes"),
        ("\n\n[clusters.north.example.net]\nresource-plane = 'native'", 3, "the name in quotes"),
        ("[clusters.a]\n[clusters.'b.c']\nresource-plane = 'tofu'", 3, '"crossplane" or "native"'),
        ("[clusters.a]\nchart-version = '1.0.0'", 2, "move it above the first table"),
        ("a = " + "[" * 5000, 1, "not valid TOML"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_bootstrap_has_its_line_and_fix(tmp_path, text, line, says):
    (tmp_path / "bootstrap.toml").write_text(text)
    with pytest.raises(FindingsError) as caught:
        read_bootstrap(Workspace(tmp_path))
    [finding] = caught.value.findings
    assert finding.line == line and says in finding.message


def test_add_cluster_finishes_what_a_killed_run_began(tmp_path):
    workspace = Workspace(tmp_path)
    init_fleet(workspace, None, None, None)
    unrecorded = (tmp_path / "bootstrap.toml").read_bytes()
    written = add_cluster(workspace, "east.example.net")
    for path in written[3:]:
        path.unlink()
    (tmp_path / "bootstrap.toml").write_bytes(unrecorded)

    assert add_cluster(workspace, "east.example.net") == written[3:]
    with pytest.raises(InputError, match="exists; edit it"):
        add_cluster(workspace, "east.example.net")
