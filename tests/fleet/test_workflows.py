"""`bp init --workflows`. tests/cli/test_installed.py runs the workflows' commands."""

import json
import re
from pathlib import Path

import jsonschema_rs
import pytest
import yaml

from bp_crossplane.errors import InputError
from bp_crossplane.fleet import RELEASE_WORKFLOW, add_cluster, init_fleet, read_bootstrap
from bp_crossplane.fleet import workflows as workflows_module
from bp_crossplane.fleet.editor import update_schemas
from bp_crossplane.fleet.own_revision import Revision
from bp_crossplane.fleet.workflows import CHECK_WORKFLOW, add_workflows
from bp_crossplane.manifests import parse_documents
from bp_crossplane.workspace import Workspace, write_files
from support import REPO
from support.blueprint.shipped import objects_in, own_blueprint
from support.fleet.folders import INPUTS, NORTH, add_sandbox_api
from support.harness.cli import bp, run
from support.harness.manual import PAGES, blocks
from support.harness.programs import need

ORIGIN = "git@github.com:Acme/fleet.git"
FOLDER = "my fleet: é"
VALKEY = REPO / "platform/crossplane/offerings/valkey.yaml"


def git(folder, *words):
    result = run(need("git"), *words, cwd=folder)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new repository, whose fleet is in a folder of its own."""
    top = tmp_path_factory.mktemp("repository")
    git(top, "init")
    git(top, "remote", "add", "origin", ORIGIN)
    (top / FOLDER).mkdir()
    result = bp("init", "--workflows", cwd=top / FOLDER)
    assert result.returncode == 0, result.stderr
    return top


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    """Start a fleet with these settings, and add its workflows."""
    monkeypatch.setattr(workflows_module, "load_blueprint", lambda _: own_blueprint())

    def start(folder=tmp_path, **settings):
        init_fleet(Workspace(folder), **settings)
        return "\n".join(add_workflows(Workspace(folder)).notes)

    return start


def faults(top, file, obj):
    """Judge an object by each schema that the editor's settings give to a file of the fleet."""
    schemas = json.loads((top / ".vscode/settings.json").read_text())["yaml.schemas"]
    expressions = {
        path: "|".join(globs).replace("**/", "(.+/)?").replace("*", "[^/]*")
        for path, globs in schemas.items()
    }
    chosen = [path for path, it in expressions.items() if re.fullmatch(it, f"{FOLDER}/{file}")]
    assert chosen
    validators = [jsonschema_rs.validator_for(json.loads((top / it).read_text())) for it in chosen]
    return [error.message for each in validators for it in obj for error in each.iter_errors(it)]


def objects(text):
    return [each.data for each in parse_documents(text, "text")]


def test_every_form_of_the_workflows_passes_actionlint_and_zizmor(repository, set_up, tmp_path):
    assert "BP_REGISTRY_PASSWORD" in set_up(registry="oci://registry.example.net/acme")
    assert "GITHUB_TOKEN" not in (tmp_path / RELEASE_WORKFLOW).read_text()
    names = (CHECK_WORKFLOW, RELEASE_WORKFLOW)
    files = [top / name for top in (repository, tmp_path) for name in names]
    for program, *flags in (
        ("actionlint", "-shellcheck=", "-pyflakes="),
        ("zizmor", "--offline", "--no-config", "--persona=pedantic"),
    ):
        result = run(need(program), *flags, *files, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr


def test_the_release_workflow_is_the_recorded_signer_and_watches_the_fleets_folder(repository):
    workflow = yaml.safe_load((repository / RELEASE_WORKFLOW).read_text())
    push = workflow[True]["push"]  # YAML 1.1 reads the key `on` as true
    (branch,) = push["branches"]
    signer = read_bootstrap(Workspace(repository / FOLDER)).setting("signer")

    assert re.search(
        signer, f"https://github.com/Acme/fleet/{RELEASE_WORKFLOW}@refs/heads/{branch}"
    )
    assert {f"{FOLDER}/bootstrap.toml", f"{FOLDER}/platform/**"} < set(push["paths"])
    assert repository / workflow["defaults"]["run"]["working-directory"] == repository / FOLDER


def test_an_annotation_names_its_file_from_the_top_of_the_repository(repository):
    (repository / FOLDER / "claim.yaml").write_text("kind: [")
    flags = ("--format", "github", "--file", "claim.yaml")

    result = bp("validate", *flags, cwd=repository / FOLDER, env={"GITHUB_WORKSPACE": repository})

    assert result.stdout.startswith("::error file=my fleet%3A é/claim.yaml,line=")


@pytest.mark.parametrize(
    ("signer", "reason"), [("secret:cosign", "is a key"), ("acme/other", "is another workflow")]
)
def test_no_release_workflow_is_written_that_could_not_sign(signer, reason, set_up, tmp_path):
    assert reason in set_up(git_url=ORIGIN, signer=signer)
    assert [path.name for path in tmp_path.glob(".github/workflows/*")] == ["fleet-check.yaml"]


def test_a_signer_on_another_branch_than_the_default_one_is_pointed_out(set_up, tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")

    assert "releases from main, but the default branch is trunk" in set_up(git_url=ORIGIN)


def test_a_folder_that_github_would_read_as_an_expression_is_refused(set_up, tmp_path):
    git(tmp_path, "init")
    (tmp_path / "${{ x }}").mkdir()
    with pytest.raises(InputError, match="a meaning of its own"):
        set_up(tmp_path / "${{ x }}")
    assert not (tmp_path / ".github").exists()


def test_an_existing_fleet_gets_what_it_lacks_and_keeps_every_file(tmp_path):
    init_fleet(Workspace(tmp_path), git_url=ORIGIN)
    theirs = (RELEASE_WORKFLOW, ".vscode/settings.json", ".schemas/inputs.json")
    write_files({tmp_path / name: "// theirs" for name in theirs})
    (tmp_path / ".vscode/extensions.json").symlink_to("nowhere")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    result = bp("init", "--workflows", cwd=tmp_path / "clusters")

    assert result.returncode == 0, result.stderr
    added = [CHECK_WORKFLOW, ".schemas/claims.json", ".schemas/offerings.json"]
    assert result.stdout.split() == [f"../{name}" for name in added]
    assert 'settings.json as it is. Merge this into it:\n{\n  "yaml.schemas"' in result.stderr
    assert {path: path.read_bytes() for path in before} == before
    assert not (tmp_path / ".vscode/nowhere").exists()

    add_sandbox_api(tmp_path)
    assert update_schemas(Workspace(tmp_path)) == [tmp_path / ".schemas/claims.json"]
    assert '"Sandbox"' in (tmp_path / ".schemas/claims.json").read_text()
    again = bp("init", "--workflows", "--signer", "acme/other", cwd=tmp_path)
    assert again.returncode == 1 and "give --workflows alone" in again.stderr


@pytest.mark.parametrize(
    ("remote", "fetched"),
    [
        ("git@github.com:acme/bp.git", "https://github.com/acme/bp.git"),
        ("ssh://git@git.example.net:2222/acme/bp", "https://git.example.net/acme/bp"),
        ("https://ci:t0ken@git.example.net:8443/bp.git", "https://git.example.net:8443/bp.git"),
        ("/srv/git/bp", "https://CHANGE-ME.invalid/bp-crossplane.git"),
        ("https://example.net/${{x}}", "https://CHANGE-ME.invalid/bp-crossplane.git"),
    ],
)
def test_bp_is_fetched_from_where_a_runner_can_reach_it(remote, fetched):
    assert Revision.of(remote, "abc") == Revision(fetched, "abc")


def test_the_editor_accepts_all_that_we_ship(repository):
    add_cluster(Workspace(repository / FOLDER), NORTH)
    manifests = [*REPO.glob("examples/*.yaml"), *REPO.glob("clusters/*/**/*.yaml")]
    manifests += (repository / FOLDER).glob("clusters/**/*.yaml")
    shown = [it for page in PAGES for it in blocks(page, "yaml") if "serviceDefinitions:" in it]
    offerings = [it for text in (VALKEY.read_text(), *shown) for it in objects(text)]

    found = [obj for path in manifests for obj in objects_in(path)]
    assert faults(repository, f"clusters/{NORTH}/{INPUTS}", found) == []
    assert faults(repository, "platform/crossplane/offerings/own.yaml", offerings) == []


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("clusters/local.example.net/infrastructure/hello.yaml", "parameters", "parameter"),
        (f"clusters/{NORTH}/{INPUTS}", "matchOIDCIdentity", "matchIdentity"),
        (f"clusters/{NORTH}/{INPUTS}", "enabled", "enable"),
        (VALKEY.relative_to(REPO), "connectionSecretKeys", "secretKeys"),
        (VALKEY.relative_to(REPO), "toFieldPath", "toPath"),
        (VALKEY.relative_to(REPO), "fmt", "form"),
    ],
)
def test_the_editor_marks_a_misspelt_field(file, right, wrong, repository):
    text = (REPO / file).read_text().replace(f"{right}:", f"{wrong}:")

    assert f"'{wrong}' was unexpected" in "".join(faults(repository, file, objects(text)))


def test_files_that_git_checked_out_with_windows_line_ends_are_still_ours(set_up, tmp_path):
    set_up()
    for path in filter(Path.is_file, tmp_path.glob(".[gsv]*/**/*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    workspace = Workspace(tmp_path)

    assert [note for note in add_workflows(workspace).notes if "Kept" in note] == []
    assert update_schemas(workspace) == []
