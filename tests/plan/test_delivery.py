"""Plans that follow what Flux delivers, and which of its marks have reached the cluster."""

import pytest

from bp_crossplane.manifests import dump_all
from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import WEST, changes_of, fields_of, hazards_of, outline

FLUX = "kustomize.toolkit.fluxcd.io"
SOURCES = "source.toolkit.fluxcd.io"
OPERATOR = "fluxcd.controlplane.io/v1"
BUNDLE = "clusters/_bundle/resourceset.yaml"
ALLOW_DELETE = "compose.openova.io/allow-delete"


def marked(obj, marks):
    metadata = obj["metadata"]
    return obj | {"metadata": metadata | {"annotations": metadata.get("annotations", {}) | marks}}


def flux_object(api_version, kind, name, **spec):
    metadata = {"name": name, "namespace": "flux-system"}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def team(**spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    usual = {"interval": "1m", "prune": True, "path": "./teams/a", "sourceRef": source}
    return flux_object(f"{FLUX}/v1", "Kustomization", "team", **usual | spec)


def release(**spec):
    chart = {"interval": "1m", "chartRef": {"kind": "OCIRepository", "name": "db"}}
    return flux_object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", **chart | spec)


def source(branch):
    fields = {"interval": "1m", "url": "https://git.example.net/b.git", "ref": {"branch": branch}}
    return flux_object(f"{SOURCES}/v1", "GitRepository", "other", **fields)


def commits(repo, *states):
    """Commit all but the last list of claims, and plan that one."""
    for state in states[:-2]:
        repo.claims(*state)
        repo.commit()
    return repo.goes(*states[-2:])


@pytest.fixture
def teams(repo):
    """A Flux Kustomization of the user's applies a volume and an app from teams/a."""
    repo.write("teams/a/volume.yaml", dump_all([claim("Volume")]))
    repo.write("teams/a/app.yaml", dump_all([release(values={"replicas": 1})]))
    repo.claims(team())
    repo.commit()
    return repo


def test_a_claim_under_a_kustomization_of_ones_own_is_planned(teams):
    teams.write("teams/a/volume.yaml", dump_all([claim("Volume", size=30)]))
    assert fields_of(teams.plan()) == [("size", 20, 30)]
    (teams.root / "teams/a/volume.yaml").unlink()
    assert outline(teams.plan()) == ["destroyed a volume"]


def test_ordinary_work_is_safe_and_an_uninstall_is_not(teams):
    teams.write("README.md", "Hello\n")
    assert outline(teams.plan()) == []
    teams.write("teams/a/app.yaml", dump_all([release(values={"replicas": 2})]))
    teams.claims(team(interval="5m"), claim("Server", "worker"))
    assert teams.plan().exit_code == 0
    teams.write("teams/a/app.yaml", dump_all([release(targetNamespace="data")]))
    assert hazards_of(teams.plan()) == ["destroy"]


@pytest.mark.parametrize(
    ("spec", "fate"), [({}, "destroyed"), ({"deletionPolicy": "Orphan"}, "let-go")]
)
def test_removing_that_kustomization_follows_its_deletion_policy(teams, spec, fate):
    assert f"{fate} a volume" in outline(teams.goes([team(**spec)], []))


def test_a_claim_that_moves_to_another_kustomization_may_be_pruned_on_the_way(teams):
    (teams.root / "teams/a/volume.yaml").unlink()
    teams.claims(team(), claim("Volume"))
    assert outline(teams.plan()) == ["destroyed a volume"]


def test_what_cannot_be_followed_is_unknown_once_it_changes(repo):
    away = team(sourceRef={"kind": "GitRepository", "name": "other"})
    base = [away, source("main")]
    assert repo.goes(base, [*base, claim("Volume")]).exit_code == 0
    for changed in (
        [away, source("old")],
        [team(**away["spec"] | {"path": "./b"}), source("main")],
    ):
        assert hazards_of(repo.goes(base, changed)) == ["unknown"]


def test_a_patch_that_leads_the_sync_away_is_unknown(repo):
    patch = '[{"op": "add", "path": "/spec/targetNamespace", "value": "a"}]'
    entry = f"      - {{target: {{kind: Kustomization}}, patch: '{patch}'}}\n"
    repo.replace(f"clusters/{WEST}/flux-instance.yaml", "    patches:\n", f"    patches:\n{entry}")
    assert "unknown" in hazards_of(repo.plan())


def test_only_listed_fields_of_the_bundles_objects_are_harmless(repo):
    repo.replace(BUNDLE, "interval: 30m", "interval: 20m")
    assert repo.plan().exit_code == 0
    repo.replace(BUNDLE, "version: 2.3.4", "version: 2.2.0")
    assert hazards_of(repo.plan()) == ["unknown"]


def test_another_token_for_existing_claims_is_unknown(repo):
    def secret(token):
        metadata = {"name": "hcloud-credentials", "namespace": "crossplane-system"}
        return {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": metadata,
            "stringData": {"a": token},
        }

    assert repo.goes([secret("1")], [secret("2")]).exit_code == 0
    volume = claim("Volume")
    assert hazards_of(repo.goes([secret("1"), volume], [secret("2"), volume])) == ["unknown"]
    repo.claims(secret("1"), volume)
    repo.inputs(
        "      hetzner:\n", "      hetzner:\n        providerConfig: {secretRef: {name: b}}\n"
    )
    assert hazards_of(repo.plan()) == ["unknown"]


def test_a_claim_is_let_go_where_its_kustomization_does_not_prune(repo):
    repo.replace(BUNDLE, "prune: true", "prune: false")
    assert outline(repo.goes([claim("Volume")], [])) == ["let-go a volume"]


def test_a_forced_edit_to_an_object_that_may_hold_data_is_unknown(repo):
    def edit(api_version, kind, **spec):
        old, new = (flux_object(api_version, kind, "a", storageClassName=it) for it in "ab")
        repo.write("teams/a/a.yaml", dump_all([old]))
        repo.claims(team(**spec))
        repo.commit()
        repo.write("teams/a/a.yaml", dump_all([new]))
        return hazards_of(repo.plan())

    assert edit("v1", "PersistentVolumeClaim", force=True) == ["unknown"]
    assert edit("v1", "PersistentVolumeClaim") == edit("batch/v1", "Job", force=True) == []


def test_a_forced_edit_that_is_refused_deletes_the_claim(repo):
    old, new = (marked(claim("Server", image=it), {f"{FLUX}/force": "enabled"}) for it in "ab")
    assert hazards_of(repo.goes([old], [new])) == ["destroy"]


@pytest.mark.parametrize(
    "mark",
    [
        {f"{FLUX}/ssa": "IfNotPresent"},
        {f"{FLUX}/ssa": "Ignore"},
        {f"{FLUX}/reconcile": "disabled"},
        {"crossplane.io/paused": "true"},
    ],
    ids=str,
)
def test_a_claim_that_is_held_back_keeps_what_last_reached_it(repo, mark):
    own, lowered = claim("Server"), marked(claim("Server", management="Observe"), mark)
    assert outline(repo.goes([own], [lowered])) == ["no-effect a HetznerServer"]
    assert outline(repo.goes([lowered], [])) == ["destroyed a server"]
    resized = claim("Server", serverType="cx43")
    assert hazards_of(commits(repo, [own], [marked(resized, mark)], [resized])) == ["outage"]


def test_edits_made_at_observe_count_when_the_level_is_raised(repo):
    def server(management, **parameters):
        return [claim("Server", adopts="42", management=management, **parameters)]

    bigger = {"serverType": "cx43"}
    raised = commits(repo, server("Observe"), server("Observe", **bigger), server("Own", **bigger))
    assert (hazards_of(raised), fields_of(raised)[-1]) == (
        ["outage"],
        ("serverType", "cx33", "cx43"),
    )
    again = commits(
        repo, server("Own", **bigger), server("Observe", **bigger), server("Own", **bigger)
    )
    assert again.exit_code == 0


def test_they_count_for_a_pool_that_observes_by_default(repo):
    def pool(**changes):
        return [
            claim("ServerPool", count=1, adoptedMembers=[{"name": "a-1", "id": "7"}], **changes)
        ]

    bigger = {"serverType": "cx43"}
    raised = commits(repo, pool(), pool(**bigger), pool(management="Manage", **bigger))
    assert hazards_of(raised) == ["outage"]
    assert ("serverType", "cx33", "cx43") in fields_of(raised)


def test_a_shallow_clone_cannot_tell_what_was_edited_at_observe(repo):
    observed = [claim("Server", adopts="42")]
    commits(repo, observed, observed, [claim("Server", adopts="42", management="Manage")])
    (repo.root / ".git/shallow").write_text(repo.git("rev-parse", "HEAD"))
    assert hazards_of(repo.plan()) == ["unknown"]


def test_the_guard_takes_two_commits_and_lets_a_part_go(repo):
    repo.enable("guard")
    volume = claim("Volume")
    [refused] = changes_of(repo.goes([volume], [], allow_destroy=True))
    assert [each.type for each in refused.hazards] == ["destroy", "refused"]
    assert ALLOW_DELETE in refused.hazards[1].safe_way[0]
    allowed = marked(volume, {ALLOW_DELETE: "true"})
    assert repo.goes([volume], [allowed]).exit_code == 0
    assert hazards_of(repo.goes([allowed], [])) == ["destroy"]
    assert hazards_of(repo.goes([claim("Volume", serverId="5")], [volume])) == ["destroy"]
    repo.claims(claim("Volume", serverId="5"))
    repo.inputs("guard: {enabled: true}", "guard: {enabled: false}")
    assert hazards_of(repo.plan()) == ["unknown"]


def test_a_claim_whose_values_git_does_not_show_is_unknown_once_it_changes(repo):
    def sealed(text):
        return claim("Volume", size=f"ENC[AES256_GCM,data:{text},type:int]") | {
            "sops": {"mac": "a"}
        }

    assert repo.goes([sealed("a")], [sealed("a"), claim("Firewall")]).exit_code == 0
    for before in ([], [sealed("b")], [claim("Volume")]):
        assert hazards_of(repo.goes(before, [sealed("a")])) == ["unknown"]
    assert hazards_of(repo.goes([sealed("a")], [])) == ["destroy"]


def test_another_value_for_a_hidden_variable_is_unknown_where_a_claim_uses_it(repo):
    def state(source="vars", **values):
        metadata = {"name": "vars", "namespace": "flux-system"}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
        taking = team(postBuild={"substituteFrom": [{"kind": "Secret", "name": source}]})
        return [taking, secret | {"stringData": {"NODES": "3", "LOGIN": "a"} | values}]

    users = [claim("ServerPool", count="${NODES}"), release(values={"login": "${LOGIN}"})]
    repo.write("teams/a/all.yaml", dump_all(users))
    assert repo.goes(state(), state(LOGIN="b")).exit_code == 0
    for after in (state(NODES="1"), state("outside-git")):
        repo.claims(*after)
        (hazard,) = repo.plan().hazards
        assert hazard.type == "unknown"
        assert hazard.why == "it may get another NODES, which Git does not show"


def test_a_source_that_gives_a_release_another_chart_uninstalls_it(repo):
    def state(url):
        return [release(), flux_object(f"{SOURCES}/v1", "OCIRepository", "db", url=url)]

    assert repo.goes(state("oci://a.example/db"), state("oci://b.example/db")).exit_code == 0
    repo.claims(*state("oci://a.example/other"))
    assert hazards_of(repo.plan()) == ["destroy"]


def test_a_label_that_a_resourceset_selects_its_inputs_by_is_unknown(repo):
    def state(label):
        provider = flux_object(OPERATOR, "ResourceSetInputProvider", "a", type="GitHubBranch")
        provider["metadata"]["labels"] = {"for": label}
        wanted = {"kind": provider["kind"], "selector": {"matchLabels": {"for": "volumes"}}}
        volumes = {"inputsFrom": [wanted], "resources": [claim("Volume")]}
        return [provider, flux_object(OPERATOR, "ResourceSet", "volumes", **volumes)]

    assert hazards_of(repo.goes(state("volumes"), state("others"))) == ["unknown"]


def test_a_second_copy_of_a_claim_is_unknown_when_it_differs_or_is_pruned(repo):
    def team_has(*objects):
        repo.write("teams/a/all.yaml", dump_all([release(), *objects]))

    team_has()
    repo.claims(claim("ServerPool"), team())
    repo.commit()
    team_has(claim("ServerPool", count=1))
    assert hazards_of(repo.plan()) == ["unknown"]
    team_has(claim("ServerPool"))
    assert repo.plan().exit_code == 0
    repo.commit()
    team_has()
    (hazard,) = repo.plan().hazards
    assert hazard.why == "Kustomization flux-system/team drops its copy, and may prune it"


def test_a_claim_that_loses_its_namespace_is_not_the_same_claim_to_flux(repo):
    plan = repo.goes([claim("Volume")], [claim("Volume") | {"metadata": {"name": "a"}}])
    assert [each.rule for each in plan.failed[0].findings] == ["namespace"]
