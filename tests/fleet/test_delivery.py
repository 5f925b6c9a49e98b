"""The delivery graph: what applies each object, from which files, and with which switches."""

import functools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.fleet.checker import Checker
from bp_crossplane.fleet.delivery import Applier, Delivered, uninstalls
from bp_crossplane.manifests import Document, dump, dump_all
from bp_crossplane.workspace import write_files
from bp_crossplane.workspace.git import run_git
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import (
    INPUTS,
    JUNK,
    NORTH,
    FleetFolder,
    fields_of,
    flux_kustomization,
    places,
)

CIPHER = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"
SOPS = {"sops": {"mac": CIPHER}}
CLAIMS = "infrastructure/claims.yaml"


def server(name="web", **parameters):
    usual = {"name": name, "serverType": "cx33", "image": "debian-12", "region": "fsn1"}
    return {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": "HetznerServer",
        "metadata": {"name": name, "namespace": "infrastructure"},
        "spec": {"parameters": usual | parameters},
    }


def core(kind, name, namespace="flux-system", **fields):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | fields


def findings_of(fleet):
    report = Checker(fleet.fleet(), own_blueprint()).check([NORTH]).report
    return [(file.rpartition("/")[2], *rest) for file, _, *rest in places(report.findings)]


def chain(sovereign, name):
    """The names of the appliers above an object, nearest first."""
    [applier] = [it.applier for key, it in sovereign.delivered.items() if key.name == name]
    names = []
    while applier:
        names.append(applier.identity.name)
        applier = applier.parent
    return names


def test_claims_are_followed_and_judged_through_every_applier(north):
    team = flux_kustomization("team-<< inputs.team >>", "./teams/<< inputs.team >>")
    teams = {
        "apiVersion": "fluxcd.controlplane.io/v1",
        "kind": "ResourceSet",
        "metadata": {"name": "teams", "namespace": "flux-system"},
        "spec": {"inputs": [{"team": "a"}], "resources": [team]},
    }
    app = core("Secret", "demo", stringData={"a": "b"})
    north.write("own.yaml", [flux_kustomization("own", "./own")])
    north.write(CLAIMS, [server()])
    files = {"own/teams.yaml": [teams], "teams/a/claims.yaml": [server("t1", region=3), app]}
    write_files({north.root / path: dump_all(objects) for path, objects in files.items()})

    sovereign = north.load()
    assert chain(sovereign, "web") == ["bp-crossplane-claims", "bp-crossplane", "flux-system"]
    assert chain(sovereign, "t1") == ["team-a", "teams", "own", "flux-system"]
    assert sovereign.scanned == {"own", "teams/a"} and files.keys() <= sovereign.files
    assert findings_of(north) == [("claims.yaml", "error", "schema")]


@pytest.mark.parametrize(
    ("source", "gap"),
    [
        ({"url": "ssh://git@github.com/example/fleet", "ref": {"branch": "main"}}, None),
        ({"url": "https://github.com/example/fleet", "ref": {"tag": "v1"}}, "repository or ref"),
        (
            {"url": "https://github.com/example/apps", "ref": {"branch": "main"}},
            "repository or ref",
        ),
        (None, "is not in Git"),
    ],
)
def test_only_a_source_of_this_repository_and_ref_is_followed(north, source, gap):
    second = core("GitRepository", "second", spec=source)
    second["apiVersion"] = "source.toolkit.fluxcd.io/v1"
    own = flux_kustomization("own", "./own", sourceRef={"kind": "GitRepository", "name": "second"})
    north.write("own.yaml", [own, *([second] if source else [])])
    write_files({north.root / "own/a.yaml": dump(server())})
    sovereign = north.load()
    gaps = [each for applier in sovereign.appliers.values() for each in applier.gaps]
    assert len(sovereign.elsewhere) == (gap is None) and sovereign.warnings == []
    assert [gap in each for each in gaps] == [True] * (gap is not None)


def test_a_fleet_in_a_subfolder_reaches_the_rest_of_its_repository(tmp_path):
    run_git(tmp_path, "init", "--quiet")
    fleet = FleetFolder(tmp_path / "platform").add()
    fleet.write("own.yaml", [flux_kustomization("own", "./teams", namePrefix="a-")])
    claims = {"teams/a.yaml": server("one"), "teams/b.yaml": server("two")}
    write_files({tmp_path / path: dump(claim) for path, claim in claims.items()})
    (tmp_path / ".sourceignore").write_text("/teams/b.yaml\n")
    sovereign = fleet.load()
    [claim] = sovereign.elsewhere
    assert (claim.file, claim.data["metadata"]["name"]) == ("../teams/a.yaml", "a-one")
    assert sovereign.scanned == {"../teams"} and sovereign.findings + sovereign.warnings == []


def patch_sync(fleet, kind, path, value):
    patch = {"target": {"kind": kind}, "patch": dump([{"op": "add", "path": path, "value": value}])}
    line = dump(patch).replace("\n", "\n        ")
    fleet.replace("flux-instance.yaml", "    patches:\n", f"    patches:\n      - {line}\n")


def test_an_encrypted_object_needs_an_applier_that_decrypts(north):
    secret = core("Secret", "token", data={"a": CIPHER}) | SOPS
    north.write(CLAIMS, [server(userData=CIPHER) | SOPS])
    north.write("secret.yaml", [secret])
    assert findings_of(north) == [("secret.yaml", "error", "decryption")]
    patch_sync(north, "Kustomization", "/spec/decryption", {"provider": "sops"})
    assert findings_of(north) == []


def test_an_encrypted_value_that_its_schema_refuses_is_left_to_the_cluster(north):
    north.write(CLAIMS, [server(serverType=CIPHER) | SOPS])
    assert set(findings_of(north)) == {("claims.yaml", "warning", "incomplete")}


def hide_by_link(fleet):
    fleet.path(CLAIMS).rename(fleet.root / "claims.yaml")
    fleet.path(CLAIMS).symlink_to("../../../claims.yaml")


def hide_by_link_checked_out_as_a_file(fleet):
    blob = run_git(fleet.root, "hash-object", "-w", "--stdin", stdin=b"x").stdout.strip()
    entry = f"120000,{blob},clusters/{NORTH}/{CLAIMS}"
    run_git(fleet.root, "update-index", "--add", "--cacheinfo", entry)


HIDINGS = {
    "link": hide_by_link,
    "no symlinks": hide_by_link_checked_out_as_a_file,
    "gitignore": lambda fleet: (fleet.root / ".gitignore").write_text("claims.*\n"),
    "sourceignore": lambda fleet: fleet.path(".sourceignore").write_text("/infrastructure/c*\n"),
    "spec.ignore": lambda fleet: patch_sync(fleet, "GitRepository", "/spec/ignore", "claims.yaml"),
}


@pytest.mark.parametrize("hide", HIDINGS.values(), ids=HIDINGS)
def test_a_listed_file_that_the_artifact_lacks_is_an_error(north, hide):
    run_git(north.root, "init", "--quiet")
    north.write(CLAIMS, [server()])
    assert north.load().findings == []
    hide(north)
    assert places(north.load().findings) == [(f"clusters/{NORTH}/{CLAIMS}", 1, "error", "artifact")]


def test_a_folder_that_the_checkout_has_only_in_part_is_a_gap(north):
    run_git(north.root, "init", "--quiet")
    north.write("own.yaml", [flux_kustomization("own", "./own")])
    write_files({north.root / f"own/{name}.yaml": dump(server(name)) for name in "ab"})
    run_git(north.root, "add", "own")
    assert len(north.load().elsewhere) == 2 and north.load().warnings == []
    run_git(north.root, "update-index", "--skip-worktree", "own/b.yaml")
    (north.root / "own/b.yaml").unlink()
    assert "sparse-checkout" in list(north.load().appliers.values())[-1].gaps[0]


def test_a_submodule_counts_only_if_the_source_recurses(north):
    run_git(north.root, "init", "--quiet")
    run_git(north.root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},own")
    north.write("own.yaml", [flux_kustomization("own", "./own")])
    write_files({north.root / "own/a.yaml": dump(server())})
    assert north.load().elsewhere == []
    patch_sync(north, "GitRepository", "/spec/recurseSubmodules", True)
    assert len(north.load().elsewhere) == 1


def test_the_file_of_a_plugins_patch_is_known_whatever_it_is_called(north):
    north.write(CLAIMS, [server()])
    plugin = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}}
    north.write("infrastructure/plugin", [plugin | {"path": "a=b"}], listed=False)
    north.write("infrastructure/a=b", [server(serverType="cx43")], listed=False)
    north.replace(
        "infrastructure/kustomization.yaml", "resources:", "transformers: [plugin]\nresources:"
    )
    sovereign = north.load()
    assert f"clusters/{NORTH}/infrastructure/a=b" in sovereign.files
    assert "cx43" in repr(sovereign.infrastructure)


@pytest.mark.parametrize(
    "more",
    [
        "patches: [{patch: '{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}'}]",
        "replacements: [{source: {kind: Secret, fieldPath: stringData.a.x}, targets: [{}]}]",
    ],
)
def test_kustomizes_error_quotes_no_value(north, more):
    north.write(CLAIMS, [core("Secret", "a", stringData={"a": "hunter2"})])
    north.replace("infrastructure/kustomization.yaml", "resources:", f"{more}\nresources:")
    [finding] = north.load().findings
    assert "cannot build" in finding.message and "hunter2" not in finding.message


@pytest.mark.parametrize("is_inline", [False, True])
def test_a_patch_is_held_to_the_limit_on_aliases(north, is_inline):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(7))
    north.write("infrastructure/bomb", bomb, listed=False)
    patches = dump({"patches": [{"patch": bomb} if is_inline else {"path": "bomb"}]})
    north.replace("infrastructure/kustomization.yaml", "resources:", f"{patches}resources:")
    assert [each.rule for each in north.load().findings] == ["limit"]


def with_post_build(fleet, text):
    fleet.replace(INPUTS, "    healthChecks", f"    postBuild: {text}\n    healthChecks")


def parameters_of(fleet):
    return fleet.load().infrastructure[-1].data["spec"]["parameters"]


def test_post_build_substitutes_into_claims_and_without_it_text_stays_text(north):
    north.write(CLAIMS, [server(userData="${NAME} $${NAME} ${SIZE}")])
    assert parameters_of(north)["userData"] == "${NAME} $${NAME} ${SIZE}"
    north.write("vars.yaml", [core("ConfigMap", "vars", data={"NAME": "weak", "SIZE": "s"})])
    with_post_build(
        north, "{substitute: {NAME: a}, substituteFrom: [{kind: ConfigMap, name: vars}]}"
    )
    assert parameters_of(north)["userData"] == "a ${NAME} s"
    assert findings_of(north) == []


@pytest.mark.parametrize(
    ("post_build", "parameters", "expected"),
    [
        ("{substitute: {A: a}}", {"userData": "echo ${HOME}"}, ("warning", "substitution")),
        ("{substitute: {A: a}}", {"userData": "echo ${LIST[@]}"}, ("error", "substitution")),
        ("{substitute: {A: '12'}}", {"image": "${A}"}, ("error", "schema")),
        ("{substituteFrom: [{kind: Secret, name: a}]}", {"userData": "${TOKEN}"}, None),
        (
            "{substituteFrom: [{kind: Secret, name: a}]}",
            {"serverType": "${T}"},
            ("warning", "incomplete"),
        ),
    ],
)
def test_what_substitution_does_to_a_claim_is_judged(north, post_build, parameters, expected):
    north.write(CLAIMS, [server(**parameters)])
    with_post_build(north, post_build)
    assert set(findings_of(north)) == ({("claims.yaml", *expected)} if expected else set())


def test_a_secrets_variable_is_never_substituted(north):
    north.write("vars.yaml", [core("Secret", "vars", stringData={"TOKEN": "hunter2"})])
    north.write(CLAIMS, [server(userData="${TOKEN}")])
    with_post_build(north, "{substituteFrom: [{kind: Secret, name: vars}]}")
    [claim] = [it for key, it in north.load().delivered.items() if key.name == "web"]
    assert claim.unknown_variables == ("TOKEN",) and "hunter2" not in repr(claim.document)


@pytest.mark.parametrize(
    ("name", "namespace", "key", "expected"),
    [
        ("cloud-init", "infrastructure", "worker", None),
        ("unrelated", "infrastructure", "worker", None),
        ("cloud-init", "infrastructure", "wroker", "error"),
        ("cloud-init-8g9bb5889m", "infrastructure", "worker", "error"),
        ("cloud-inti", "infrastructure", "worker", "warning"),
        ("cloud-init", "default", "worker", "warning"),
    ],
)
def test_a_secret_in_git_that_a_claim_names_wrongly_is_found(north, name, namespace, key, expected):
    claim = server(userDataFrom={"secretKeyRef": {"name": "cloud-init", "key": "worker"}})
    north.write(CLAIMS, [claim, core("Secret", name, namespace, data={key: CIPHER}) | SOPS])
    assert findings_of(north) == [("claims.yaml", expected, "secret-reference")] * bool(expected)


def test_a_cluster_that_is_no_sovereign_is_left_alone(north):
    north.write("a.yaml", [flux_kustomization("a", "./a")], "staging", listed=False)
    north.write("kustomization.yaml", "resources: [a.yaml, ../_base]", "staging", listed=False)
    north.write("kustomization.yaml", "resources: []", "_base", listed=False)
    report = north.validate()
    assert (report["findings"], report["checked"]["sovereign"]) == ([], 1)


def delivered(applier_kind, marks, **spec):
    applier = flux_kustomization("a", "./a", **spec)
    if applier_kind == "ResourceSet":
        applier |= {"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSet"}
    obj = {"metadata": {"labels": marks}}
    return Delivered(Document("", obj), Applier(Document("", applier)))


KUSTOMIZE, OPERATOR = "kustomize.toolkit.fluxcd.io", "fluxcd.controlplane.io"


@pytest.mark.parametrize(
    ("kind", "marks", "expected"),
    [
        ("Kustomization", {f"{KUSTOMIZE}/prune": "Disabled"}, {"keeps_on_prune"}),
        ("Kustomization", {f"{OPERATOR}/prune": "disabled"}, set()),
        ("ResourceSet", {f"{KUSTOMIZE}/prune": "disabled"}, set()),
        ("ResourceSet", {f"{OPERATOR}/prune": "disabled"}, {"keeps_on_prune"}),
        (
            "Kustomization",
            {f"{KUSTOMIZE}/ssa": "Ignore", f"{KUSTOMIZE}/prune": "disabled"},
            {"is_skipped"},
        ),
        ("Kustomization", {f"{KUSTOMIZE}/ssa": "IfNotPresent"}, {"is_create_only"}),
        ("Kustomization", {f"{KUSTOMIZE}/force": "enabled"}, {"is_forced"}),
    ],
)
def test_each_controller_reads_only_its_own_marks(kind, marks, expected):
    found = delivered(kind, marks)
    names = ("keeps_on_prune", "is_skipped", "is_create_only", "is_forced")
    assert {name for name in names if getattr(found, name)} == expected


@pytest.mark.parametrize(
    ("spec", "deletes"),
    [
        ({}, True),
        ({"prune": False}, False),
        ({"prune": False, "deletionPolicy": "WaitForTermination"}, True),
        ({"deletionPolicy": "Orphan"}, False),
        ({"suspend": True}, False),
    ],
)
def test_what_deleting_a_kustomization_does(spec, deletes):
    assert delivered("Kustomization", {}, **spec).applier.deletes_on_removal == deletes


def test_a_release_is_uninstalled_only_if_its_target_really_moves():
    def release(**spec):
        return {"metadata": {"name": "db", "namespace": "apps"}, "spec": spec}

    assert uninstalls(release(), release(releaseName="db", storageNamespace="apps")) == []
    moved = uninstalls(release(), release(targetNamespace="data"))
    assert moved == ["releaseName", "targetNamespace"]


def test_a_forced_claim_is_warned_of(north):
    claim = server()
    claim["metadata"]["annotations"] = {f"{KUSTOMIZE}/force": "enabled"}
    north.write(CLAIMS, [claim])
    assert findings_of(north) == [("claims.yaml", "warning", "removal")]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    fleet = FleetFolder(tmp_path_factory.mktemp("junk") / "fleet").add()
    write_files({fleet.root / "own/claims.yaml": dump(server(userData="${A}"))})
    return fleet


@settings(max_examples=60)
@given(st.data())
def test_junk_in_an_applier_or_its_source_is_at_worst_a_finding(shared, data):
    post_build = {"substitute": {"A": "a"}, "substituteFrom": [{"kind": "ConfigMap", "name": "v"}]}
    more = {"components": [], "ignoreMissingComponents": True, "commonMetadata": {"labels": {}}}
    own = flux_kustomization("own", "./own", postBuild=post_build, **more)
    source = core("GitRepository", "flux-system", spec={"ignore": "", "ref": {"branch": "main"}})
    operator_spec = {"inputs": [{"a": "b"}], "inputsFrom": [], "resources": [core("A", "a")]}
    objects = [
        own,
        source | {"apiVersion": "source.toolkit.fluxcd.io/v1"},
        core("ResourceSet", "set", spec=operator_spec) | {"apiVersion": f"{OPERATOR}/v1"},
        core("ConfigMap", "v", data={"B": "b"}),
    ]
    *steps, last = data.draw(st.sampled_from([it for it in fields_of(objects) if len(it) > 1]))
    functools.reduce(operator.getitem, steps, objects)[last] = data.draw(JUNK)
    shared.write("own.yaml", objects)
    findings = Checker(shared.fleet(), own_blueprint()).check([NORTH]).report.findings
    assert all((shared.root / each.file).exists() and each.line >= 1 for each in findings)
