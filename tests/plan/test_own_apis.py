"""Plans for the APIs that a fleet repository adds."""

import json
import shutil

import pytest

from support import REPO
from support.blueprint.offerings import LANTERN, write_offering
from support.blueprint.shipped import hetzner_claim, own_blueprint
from support.harness.cli import bp
from support.plan.own_apis import (
    POOL,
    SOURCES,
    add_api,
    add_bucket_api,
    call_another_function,
    own_claim,
)
from support.plan.repository import (
    changes_of,
    fields_of,
    hazards_of,
    next_version,
    outline,
    text_of,
)


def bucket(**parameters):
    return own_claim("Bucket", **parameters)


def pool(**parameters):
    return own_claim("Pool", **parameters)


def release(repo):
    text = (repo.root / "bootstrap.toml").read_text()
    repo.write("bootstrap.toml", f'chart-version = "{next_version("patch")}"\n{text}')


@pytest.mark.parametrize("complaint", ["WaitingForArn", "NoArn", None])
def test_a_resource_that_the_simulation_never_saw_is_not_deleted_safely(repo, complaint):
    add_bucket_api(repo.root)
    before = bucket(replicated=True, complaint=complaint or "")
    plan = repo.goes([before], [bucket(complaint=complaint or "")])
    assert (hazards_of(plan), plan.exit_code) == (["unknown"], 3)
    assert fields_of(plan) == [("replicated", True, None)]
    assert "Safe." not in text_of(plan) and "No composed resource" not in text_of(plan)
    assert repo.plan(allow_destroy=True).exit_code == 0


def test_once_the_table_says_what_is_reported_the_deletion_shows(repo):
    add_bucket_api(repo.root, reports={"arn": "arn:toy:bucket"})
    plan = repo.goes([bucket(replicated=True)], [bucket()])
    assert (outline(plan), hazards_of(plan)) == (["destroyed a replica"], ["destroy"])


def test_only_the_claims_that_a_commit_changes_need_to_be_complete(repo):
    add_bucket_api(repo.root)
    waiting = own_claim("Bucket", "b", replicated=True, complaint="WaitingForArn")
    plan = repo.goes([waiting, bucket()], [waiting, bucket(size=2)])
    assert (outline(plan), plan.exit_code) == (["changed a bucket"], 0)
    assert hazards_of(repo.goes([], [waiting])) == ["unknown"]
    assert hazards_of(repo.goes([waiting], [])) == ["destroy", "unknown"]


def test_a_kind_with_no_table_is_unknown(repo):
    add_bucket_api(repo.root)
    (repo.root / SOURCES / "kinds/toy-bucket.yaml").unlink()
    plan = repo.goes([bucket()], [bucket(size=2)])
    assert hazards_of(plan) == ["unknown"]
    assert "no kind table describes Bucket" in plan.hazards[0].why


def test_a_composition_for_another_function_is_unknown_and_the_others_are_still_planned(repo):
    add_bucket_api(repo.root)
    call_another_function(repo.root, "Bucket")
    repo.goes([bucket()], [bucket(size=2), hetzner_claim("Firewall")])
    result = bp("plan", "--base", "HEAD", "--format", "json", cwd=repo.root)
    unknown, firewall = json.loads(result.stdout)["sovereigns"][0]["changes"]
    assert (result.returncode, firewall["action"]) == (3, "created")
    assert [(it["type"], "function-kcl" in it["why"]) for it in unknown["hazards"]] == [
        ("unknown", True)
    ]


def test_an_edit_to_a_claim_whose_xrd_is_plain_yaml_is_unknown(repo):
    xrd = {
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "CompositeResourceDefinition",
        "metadata": {"name": "xqueues.example.net"},
        "spec": {
            "group": "example.net",
            "names": {"kind": "XQueue", "plural": "xqueues"},
            "claimNames": {"kind": "Queue", "plural": "queues"},
        },
    }
    small, large = (own_claim("Queue", size=n) | {"apiVersion": "example.net/v1"} for n in (1, 2))
    assert hazards_of(repo.goes([xrd, small], [xrd, large])) == ["unknown"]


class TestAPoolOfServers:
    @pytest.fixture(autouse=True)
    def _pool(self, repo):
        add_api(repo.root, "Pool", POOL)

    def test_a_resize_is_the_outage_that_it_is_for_a_server_claim(self, repo):
        plan = repo.goes(
            [hetzner_claim("Server", "alone"), pool()],
            [hetzner_claim("Server", "alone", serverType="cx43"), pool(serverType="cx43")],
        )
        assert outline(plan) == [
            "changed alone server",
            "changed a node-0/server",
            "changed a node-1/server",
        ]
        assert len({(change.fields, change.hazards) for change in changes_of(plan)}) == 1
        assert (hazards_of(plan), plan.exit_code) == (["outage"], 3)

    def test_growing_is_safe_and_shrinking_destroys(self, repo):
        grown = repo.goes([pool()], [pool(count=3)])
        assert (outline(grown), grown.exit_code) == (["created a node-2/server"], 0)
        shrunk = repo.goes([pool()], [pool(count=1)])
        assert (outline(shrunk), hazards_of(shrunk)) == (["destroyed a node-1/server"], ["destroy"])

    def test_removal_follows_the_level_of_each_server(self, repo):
        assert outline(repo.goes([pool(count=1)], [])) == ["destroyed a node-0/server"]
        observed = repo.goes([pool(count=1, management="Observe")], [])
        assert (outline(observed), observed.exit_code) == (["let-go a node-0/server"], 0)

    def test_what_the_servers_xrd_forbids_is_refused(self, repo):
        plan = repo.goes([pool()], [pool(region="nbg1")], allow_destroy=True)
        assert (hazards_of(plan), plan.exit_code) == (["refused"], 3)
        assert "node-0" in plan.hazards[0].why and "region" in plan.hazards[0].why

    def test_its_composites_refer_to_each_other(self, repo):
        plan = repo.goes([pool(count=1)], [pool(count=1, firewalled=True)])
        assert outline(plan) == ["changed a node-0/server", "created a wall/firewall"]
        assert ("firewallIds", None, ["(ID of XHetznerFirewall a-wall)"]) in fields_of(plan)
        assert ["first firewall" in each.why for each in plan.hazards] == [True]

    def test_a_change_to_the_servers_script_reaches_it(self, repo):
        repo.claims(pool(count=1))
        repo.commit()
        script = f"{SOURCES}/functions/hetzner-server.py"
        shutil.copy(REPO / script, repo.root / script)
        repo.replace(script, '"serverType": ', '"serverType": "cx53" or ')
        release(repo)
        assert hazards_of(repo.plan()) == ["outage"]


@pytest.mark.parametrize(
    "add", [add_bucket_api, lambda root: write_offering(root, LANTERN)], ids=["api", "offering"]
)
def test_a_first_api_or_offering_breaks_nothing_and_needs_only_a_patch_version(repo, add):
    add(repo.root)
    unreleased = repo.plan()
    assert (unreleased.breaks, hazards_of(unreleased)) == ([], ["version"])
    assert next_version("patch") in unreleased.hazards[0].safe_way[0]
    release(repo)
    assert repo.plan().exit_code == 0


def test_no_longer_layering_the_sources_is_a_break(repo):
    write_offering(repo.root, LANTERN)
    repo.commit()
    repo.replace("bootstrap.toml", "layer-sources = true", "layer-sources = false")
    ours = {api.composite_kind for api in own_blueprint().apis if api.family == "offerings"}
    assert {each.kind for each in repo.plan().breaks} == ours


@pytest.mark.parametrize(
    "found",
    [
        'xr.fetch_claim("HetznerFirewall", "a")',
        'next(iter(xr.fetch_all(API_VERSION, "HetznerFirewall", {"team": "red"})), None)',
    ],
    ids=["by name", "by label"],
)
def test_a_claim_that_reads_another_moves_with_it(repo, found):
    script = f"""
    wall = {found}
    if wall and wall.metadata.get("labels") == {{"team": "red"}}:
        xr.add("home", {{"apiVersion": "v1", "kind": "Namespace"}}, ready=True)
    """
    add_api(repo.root, "Reader", script)
    red, plain = hetzner_claim("Firewall"), hetzner_claim("Firewall")
    red["metadata"]["labels"] = {"team": "red"}
    plan = repo.goes([own_claim("Reader"), red], [own_claim("Reader"), plain])
    assert "destroyed a home" in outline(plan)
