"""`bp adopt --from-cluster`, short of a real cluster, which tests/live/test_recovery.py has."""

import copy
import re

import pytest

from bp_crossplane.adopt.additions import PATCH_FILE
from bp_crossplane.adopt.recovery import load_running, plan_recovery
from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.cli.plan_report import format_plan
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import dump, dump_all
from bp_crossplane.plan import make_plan
from bp_crossplane.workspace import write_files
from support import REPO
from support.blueprint.shipped import admit, objects_in, own_blueprint
from support.clouds.claims import BY_KIND, KINDS
from support.clouds.upjet import Cloud
from support.fleet.folders import INPUTS, NORTH, FleetFolder, add_sandbox_api
from support.harness.cli import bp
from support.hetzner.cluster import example_life
from support.plan.repository import FleetRepository

SOUTH = "south.example.net"
CLAIMS, LISTING = "infrastructure/claims.yaml", "infrastructure/kustomization.yaml"
GROUP = """\
apiVersion: compose.openova.io/v1alpha1
kind: HetznerPlacementGroup
metadata:
  name: spread # as agreed
  namespace: infrastructure
spec:
  parameters: {name: spread}
"""
POOL = {
    "apiVersion": "compose.openova.io/v1alpha1",
    "kind": "HetznerServerPool",
    "metadata": {"name": "web", "namespace": "infrastructure"},
    "spec": {
        "parameters": {"name": "web", "count": 2, "serverType": "cx33"}
        | {"image": "ubuntu-24.04", "regions": ["fsn1"]}
    },
}


@pytest.fixture
def folder(tmp_path):
    return FleetFolder(tmp_path / "fleet").add()


def delivered(folder, name=NORTH):
    found = [each.document.data for each in folder.load(name).delivered.values()]
    return [obj for obj in found if "openova" in obj["apiVersion"]]


def running(claim, **status):
    return admit(claim).object | {"status": {"management": "Own"} | status}


def groups(folder):
    """Each placement group of Git as it runs, with the IDs 71, 72 and so on."""
    return [running(it, placementGroupId=str(n)) for n, it in enumerate(delivered(folder), 71)]


def recover(folder, live, blueprint=None):
    fleet = folder.fleet()
    recovery = plan_recovery(fleet, blueprint or own_blueprint(), load_running(fleet, NORTH), live)
    write_files(recovery.files)
    return recovery


def ids_and_levels(folder, name=NORTH):
    return [
        (it["metadata"].get("annotations", {}).get(EXTERNAL_NAME), it["spec"].get("management"))
        for it in delivered(folder, name)
    ]


def share(folder, text, settings=""):
    """Give two sovereigns one base."""
    base = folder.root / "clusters/_base"
    write_files(
        {base / "claims.yaml": text, base / "kustomization.yaml": "resources: [claims.yaml]"}
    )
    folder.add(SOUTH)
    for name in (NORTH, SOUTH):
        folder.replace(LISTING, "resources:", f"{settings}resources:\n  - ../../_base", name)
    return base / "claims.yaml"


def test_a_whole_cluster_comes_back_with_no_write_and_its_commit_is_planned_as_safe(folder):
    text = (REPO / "examples/cluster.yaml").read_text()
    folder.write(CLAIMS, re.sub(r"count: \d+", "count: 2", text))
    repository = FleetRepository(folder.root)
    repository.commit()
    cluster = example_life(delivered(folder))
    cluster.hetzner.writes.clear()
    members = [it for it in cluster.members.values() if not it.claim["kind"].startswith("X")]

    recovery = recover(folder, [it.claim | {"status": it.status} for it in members])

    assert (len(recovery.recorded), recovery.gaps, recovery.refusals) == (len(members), [], [])
    plan = make_plan(folder.workspace, "HEAD")
    assert plan.exit_code == 0, format_plan(plan, "text")
    for _ in ("the running cluster", "an empty one"):
        cluster.settle(*delivered(folder))
        outcomes = {(it.rendered.ready, it.status["management"]) for it in cluster.members.values()}
        assert (outcomes, cluster.hetzner.writes) == ({(True, "Own")}, [])
        cluster.members.clear()


@pytest.mark.parametrize("kind", KINDS)
def test_a_claim_on_a_hyperscaler_comes_back_with_no_write(kind, folder):
    folder.write(CLAIMS, [BY_KIND[kind]])
    cloud = Cloud()
    status = cloud.settle(BY_KIND[kind]).status
    cloud.writes.clear()

    recover(folder, [running(BY_KIND[kind], **status)])

    for _ in ("the running cluster", "an empty one"):
        outcome = cloud.settle(*delivered(folder))
        assert (outcome.status, cloud.writes) == (status, [])
        cloud.forget()


def test_only_the_id_and_the_level_are_added_and_a_second_run_changes_nothing(folder):
    path = folder.write(CLAIMS, b"\xef\xbb\xbf" + GROUP.replace("\n", "\r\n").encode())
    live = groups(folder)

    recover(folder, live)

    annotated = f'infrastructure\n  annotations:\n    {EXTERNAL_NAME}: "71"\n'
    text = GROUP.replace("infrastructure\n", annotated) + "  management: Own\n"
    assert path.read_bytes() == b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    again = recover(folder, live)
    assert (again.files, len(again.complete)) == ({}, 1)


def test_a_level_or_a_name_that_a_patch_or_a_variable_gives_stays_theirs(folder):
    by_variable = GROUP.replace("spread", "${GROUP}").replace("{name: ${GROUP}}", "{name: other}")
    path = folder.write(CLAIMS, f"{GROUP}---\n{by_variable}  management: ${{LEVEL}}\n")
    variables = "postBuild: {substitute: {GROUP: zone, LEVEL: Manage}}\n    healthChecks:"
    folder.replace(INPUTS, "healthChecks:", variables)
    patch = dump([{"op": "add", "path": "/spec/management", "value": "Observe"}])
    settings = {"namePrefix": "n-", "patches": [{"target": {"name": "spread"}, "patch": patch}]}
    folder.replace(LISTING, "resources:", f"{dump(settings)}resources:")

    recover(folder, groups(folder))

    assert {level for _, level in ids_and_levels(folder)} == {"Manage", "Observe"}
    assert path.read_text().count(EXTERNAL_NAME) == 2
    assert "management: Own" not in path.read_text()


def test_a_shared_base_stays_as_it_is_and_a_growing_pool_adds_to_its_patch(folder):
    text = f"{GROUP}---\n{dump(POOL)}".replace("  namespace: infrastructure\n", "")
    base = share(folder, text, "namespace: infrastructure\nnameSuffix: -a\n")
    group, pool = delivered(folder)
    members = [{"name": f"web-{n}", "serverId": f"8{n}", "image": "debian-12"} for n in (1, 2)]

    first = recover(folder, [running(pool, members=[members[0], {"name": "web-2"}])])
    assert "web-2 in members has no ID yet" in first.gaps[0]
    recover(folder, [running(pool, members=members), running(group, placementGroupId="71")])

    assert (base.read_text(), ids_and_levels(folder, SOUTH)) == (text, [(None, None)] * 2)
    assert ids_and_levels(folder) == [("71", "Own"), (None, "Own")]
    assert delivered(folder)[1]["spec"]["parameters"]["adoptedMembers"] == [
        {"name": f"web-{n}", "id": f"8{n}", "image": "debian-12"} for n in (1, 2)
    ]
    assert folder.path(LISTING).read_text().count(PATCH_FILE) == 1
    (warning,) = recover(folder, [running(pool, members=members[:1])]).warnings
    assert "no longer has web-2 of adoptedMembers" in warning.message


def test_an_edit_that_a_patch_would_undo_goes_into_a_later_patch(folder):
    path = folder.write(CLAIMS, GROUP)
    patch = dump([{"op": "add", "path": "/metadata/annotations", "value": {"team": "a"}}])
    settings = {"patches": [{"target": {"name": "spread"}, "patch": patch}]}
    folder.replace(LISTING, "resources:", f"{dump(settings)}resources:")

    assert recover(folder, groups(folder)).refusals == []

    assert (path.read_text(), ids_and_levels(folder)) == (GROUP, [("71", "Own")])


def test_what_cannot_be_written_for_one_sovereign_is_refused_with_its_fields(folder):
    folder.write(CLAIMS, GROUP)
    folder.add(SOUTH).path(LISTING, SOUTH).write_text(f"resources: [../../{NORTH}/infrastructure]")

    recovery = recover(folder, groups(folder))

    (refusal,) = recovery.refusals
    assert f"{SOUTH} uses claims.yaml too" in refusal.message
    assert f'{{"{EXTERNAL_NAME}": "71"}}' in refusal.message
    assert recovery.files == {}


def test_an_encrypted_claim_is_refused_and_the_others_are_recorded(folder):
    folder.write(CLAIMS, GROUP)
    encrypted = GROUP.replace("spread", "secret") + "sops: {version: 3.9.0}\n"
    path = folder.write("infrastructure/secret.yaml", encrypted)

    recovery = recover(folder, groups(folder))

    assert ["SOPS has encrypted it" in each.message for each in recovery.refusals] == [True]
    assert (path.read_text(), ids_and_levels(folder)) == (encrypted, [("71", "Own"), (None, None)])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("# as agreed", f'\n  annotations: {{{EXTERNAL_NAME}: "5"}}', "5 and the cluster 71"),
        ("{name: spread}", "{name: renamed}", "name is renamed in Git and spread in the cluster"),
        ("spec:", "spec:\n  providerConfigRef: {name: other}", "is other in Git and default-"),
    ],
)
def test_a_claim_that_stands_for_something_else_in_git_is_refused(old, new, words, folder):
    folder.write(CLAIMS, GROUP)
    live = groups(folder)
    folder.replace(CLAIMS, old, new)

    recovery = recover(folder, live)

    assert ([words in each.message for each in recovery.refusals], recovery.files) == ([True], {})


def test_what_an_empty_cluster_would_not_take_back_is_named(folder):
    names = ("new", "going", "absent", "stray")
    folder.write(CLAIMS, "---\n".join(GROUP.replace("spread", name) for name in names))
    new, going, _, stray = copy.deepcopy(groups(folder))
    del new["status"]
    going["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    key = next(it for it in objects_in(REPO / "examples/busbar.yaml") if "Key" in it["kind"])
    folder.path(CLAIMS).write_text(dump_all([*delivered(folder)[:3], key]))

    recovery = recover(folder, [new, going, stray])

    assert recovery.files == {}
    assert [gap.partition(": ")[2] for gap in recovery.gaps] == [
        "its resource has no ID yet",
        "it is being deleted",
        "its family has no externalNames to adopt it by",
        "the cluster does not have it",
        "it runs, but Git does not have it",
    ]
    with pytest.raises(InputError, match="none of the claims"):
        recover(folder, [])


def test_an_api_of_the_fleets_own_needs_only_its_familys_facts(folder):
    add_sandbox_api(folder.root)
    file = "platform/crossplane/families/local-host/family.yaml"
    facts = "externalNames: sovereign\nidFields: {Sandbox: namespace}\n"
    write_files({folder.root / file: (REPO / file).read_text() + facts})
    claim = objects_in(REPO / "examples/local-host.yaml")[0] | {"kind": "Sandbox"}
    folder.write(CLAIMS, [claim])

    recover(folder, [claim | {"status": {"namespace": 12}}], folder.blueprint())

    assert ids_and_levels(folder) == [("12", None)]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--from-cluster", "--take-over"), "keeps each claim's level"),
        (("--native", "--context", "north"), "need --from-cluster"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(flags, words, folder):
    result = bp("adopt", "--cluster", NORTH, *flags, cwd=folder.root)

    assert result.returncode == 1 and words in result.stderr
