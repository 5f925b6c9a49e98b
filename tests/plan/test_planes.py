"""Switching a sovereign's plane, and adding and removing a sovereign."""

import shutil

import pytest

from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import changes_of, fields_of, hazards_of, outline

NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ack"}}


def bucket(annotations=None):
    metadata = {"name": "logs", "namespace": "ack", "annotations": annotations or {}}
    return {"apiVersion": "s3.services.k8s.aws/v1alpha1", "kind": "Bucket", "metadata": metadata}


def go_to_crossplane(repo, claims, native=()):
    repo.switch("native")
    if native:
        repo.native(*native)
    repo.commit()
    repo.switch("crossplane")
    repo.claims(*claims)
    return repo.plan()


def test_going_to_crossplane_with_every_claim_at_observe_is_safe(repo):
    plan = go_to_crossplane(repo, [claim("Server", adopts="1")], [NAMESPACE])
    assert outline(plan) == [
        "changed Sovereign",
        "removed ack",
        "created infrastructure",
        "adopted a server",
    ]
    assert (fields_of(plan), plan.exit_code) == ([("resource-plane", "native", "crossplane")], 0)


@pytest.mark.parametrize("how", [{}, {"adopts": "1", "management": "Manage"}])
def test_going_to_crossplane_with_a_claim_that_writes_is_unsafe(repo, how):
    plan = go_to_crossplane(repo, [claim("Server", **how)])
    (hazard,) = plan.hazards
    assert (plan.exit_code, hazard.type) == (3, "plane")
    assert "HetznerServer default/a would not come in at Observe" in hazard.why
    assert [step.split()[0] for step in hazard.safe_way] == ["Switch", "Once"]


@pytest.mark.parametrize(
    "native",
    [
        [bucket()],
        # Its namespace takes it along.
        [NAMESPACE, bucket({"kustomize.toolkit.fluxcd.io/prune": "disabled"})],
    ],
)
def test_going_to_crossplane_must_not_prune_a_cloud_resource(repo, native):
    plan = go_to_crossplane(repo, [], native)
    assert "destroyed ack/logs" in outline(plan)
    assert (plan.exit_code, hazards_of(plan)) == (3, ["destroy", "plane"])
    assert "mark Bucket ack/logs" in plan.hazards[0].safe_way[0]
    assert "services.k8s.aws/deletion-policy: retain" in plan.hazards[1].safe_way[0]


def test_going_to_native_takes_three_commits_each_of_which_is_safe(repo):
    repo.claims(claim("Server"))
    repo.commit()
    repo.switch("native")
    plan = repo.plan()
    assert (outline(plan), plan.exit_code) == (["changed Sovereign", "let-go a server"], 3)
    assert [step.split()[0] for step in plan.hazards[0].safe_way] == ["Lower", "Remove", "Switch"]

    repo.switch("crossplane")
    for step in (
        lambda: repo.claims(claim("Server", management="Observe")),
        repo.claims,
        lambda: repo.switch("native"),
    ):
        step()
        assert repo.plan().exit_code == 0
        repo.commit()


@pytest.mark.parametrize(
    ("how", "action", "steps"), [({}, "destroyed", 3), ({"adopts": "1"}, "let-go", 2)]
)
def test_removing_the_claims_in_the_commit_that_switches_is_unsafe(repo, how, action, steps):
    repo.claims(claim("Server", **how))
    repo.commit()
    repo.claims()
    repo.switch("native")
    plan = repo.plan()
    assert (outline(plan), plan.exit_code) == (["changed Sovereign", f"{action} a server"], 3)
    assert len(plan.hazards[0].safe_way) == steps


def test_claims_on_a_native_plane_have_no_effect(repo):
    repo.switch("native")
    assert outline(repo.goes([], [claim("Server")])) == ["no-effect Sovereign"]


def test_removing_a_sovereign_is_judged_by_what_it_still_has(repo):
    for name, plane in (("empty.example.net", "crossplane"), ("native.example.net", "native")):
        repo.add(name, plane)
    repo.native(bucket(), on="native.example.net")
    repo.claims(claim("Server"))
    repo.commit()
    for folder in repo.root.glob("clusters/*.example.net"):
        shutil.rmtree(folder)
        (folder / "infrastructure").mkdir(parents=True)
    plan = repo.plan()
    empty, native, west = (each.changes[0].hazards for each in plan.sovereigns)
    assert empty == ()
    assert "Bucket ack/logs" in native[0].why
    assert west[0].safe_way[-1] == "Remove the sovereign." and len(west[0].safe_way) == 3
    assert (plan.exit_code, repo.plan(allow_destroy=True).exit_code) == (3, 0)


def test_a_new_sovereign_is_no_switch(repo):
    repo.add("east.example.net").claims(claim("Server"), on="east.example.net")
    plan = repo.plan()
    assert outline(plan) == ["created Sovereign", "created infrastructure", "created a server"]
    assert (plan.exit_code, changes_of(plan)[0].hazards) == (0, ())
