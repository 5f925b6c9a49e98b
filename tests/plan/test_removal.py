"""The loud and the quiet ways to destroy something."""

import pytest

from bp_crossplane.manifests import dump_all
from support.blueprint.shipped import hetzner_claim as claim
from support.harness.programs import need
from support.plan.repository import changes_of, example, outline

NOT_PRUNED = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}


def with_metadata(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | metadata}


def placement_group(**spec):
    return {
        "apiVersion": "server.hetzner.crossplane.io/v1alpha1",
        "kind": "PlacementGroup",
        "metadata": {"name": "spread"},
        "spec": {"forProvider": {"name": "spread", "type": "spread"}, **spec},
    }


@pytest.mark.parametrize(
    ("how", "action"),
    [
        ({}, "destroyed"),
        ({"management": "Manage"}, "let-go"),
        ({"deleteProtection": True}, "let-go"),
        ({"adopts": "1"}, "let-go"),
        ({"adopts": "1", "management": "Own"}, "destroyed"),
    ],
)
def test_a_removed_claim_takes_its_resource_and_its_parts_only_if_it_owns_them(repo, how, action):
    network = claim("Network", networkZone="eu-central", subnetIpRange="10.0.1.0/24", **how)
    plan = repo.goes([network], [])
    assert outline(plan) == [f"{action} a network", f"{action} a subnet-10.0.1.0/24"]
    assert plan.exit_code == (3 if action == "destroyed" else 0)


def test_destruction_gives_the_safe_way_and_can_be_allowed(repo):
    plan = repo.goes([claim("Server")], [])
    (hazard,) = plan.hazards
    assert "Own in the base" in hazard.why
    assert "lower its management" in hazard.safe_way[0] and "Remove" in hazard.safe_way[1]
    assert (
        changes_of(plan)[0].source == "HEAD:clusters/west.example.net/infrastructure/claims.yaml:1"
    )
    assert repo.plan(allow_destroy=True).exit_code == 0


@pytest.mark.parametrize(
    ("metadata", "why"), [({"name": "b"}, "renamed"), ({"namespace": "other"}, "another namespace")]
)
def test_a_claim_under_another_name_is_another_claim(repo, metadata, why):
    plan = repo.goes([claim("Server")], [with_metadata(claim("Server"), **metadata)])
    assert [change.action for change in changes_of(plan)] == ["destroyed", "created"]
    assert plan.exit_code == 3
    assert why in plan.hazards[0].why and "external-name" in plan.hazards[0].safe_way[1]


def test_a_namespace_that_a_kustomization_sets_counts_too(repo):
    need("kustomize")
    repo.claims(claim("Server"))
    repo.commit()
    repo.replace(
        repo.infrastructure() / "kustomization.yaml", "resources:", "namespace: x\nresources:"
    )
    assert "another namespace" in repo.plan().hazards[0].why


def test_the_safe_way_to_rename_is_safe_for_referrers_too(repo):
    def claims(name, **how):
        firewall = with_metadata(claim("Firewall", **how), name=name)
        return [firewall, claim("Server", firewallRefs=[{"name": name}])]

    plan = repo.goes(claims("old", management="Observe"), claims("new", adopts="41"))
    assert outline(plan) == [
        "let-go old firewall",
        "adopted new firewall",
        "no-effect a HetznerServer",
    ]
    assert plan.exit_code == 0


def test_a_renamed_claim_that_does_not_adopt_asks_for_a_second_resource(repo):
    server = claim("Server", management="Manage")
    plan = repo.goes([server], [with_metadata(server, name="b")])
    assert outline(plan) == ["let-go a server", "affected b HetznerServer", "created b server"]
    assert [(it.type, "a second" in it.why) for it in plan.hazards] == [("outage", True)]


def test_a_file_that_its_kustomization_drops_is_destroyed(repo):
    repo.claims(claim("Server"))
    repo.commit()
    repo.lists(repo.infrastructure(), "namespace.yaml")
    plan = repo.plan()
    assert (outline(plan), plan.exit_code) == (["destroyed a server"], 3)
    assert "no kustomization lists" in plan.hazards[0].why and "claims.yaml" in plan.hazards[0].why


def test_lowering_management_in_the_commit_that_removes_the_claim_comes_too_late(repo):
    repo.claims(claim("Server"))
    repo.commit()
    repo.claims(claim("Server", management="Observe"))
    repo.lists(repo.infrastructure(), "namespace.yaml")
    plan = repo.plan()
    assert (outline(plan), plan.exit_code) == (["destroyed a server"], 3)
    assert "a lower management in the same commit never reaches it" in plan.hazards[0].why


def test_two_commits_that_merge_as_one_are_judged_as_one(repo):
    repo.goes([claim("Server")], [claim("Server", management="Observe")])
    repo.commit()
    repo.claims()
    assert (repo.plan("HEAD").exit_code, repo.plan("HEAD~1").exit_code) == (0, 3)


def test_a_hook_goes_with_the_request_that_unregisters_it(repo):
    repo.inputs("    values:\n", "    values:\n      busbar: {enabled: true, experimental: true}\n")
    assert outline(repo.goes(example("busbar-experimental"), [])) == [
        "destroyed audit registration",
        "destroyed audit hook",
        "let-go main config",
    ]


def test_a_claim_that_flux_does_not_prune_lives_on_for_its_referrers(repo):
    firewall = with_metadata(claim("Firewall", "fw"), annotations=NOT_PRUNED)
    server = claim("Server", firewallRefs=[{"name": "fw"}])
    plan = repo.goes([firewall, server], [server])
    assert (outline(plan), plan.exit_code) == (["let-go fw firewall"], 0)


def test_a_namespace_is_kept_among_the_claims_and_pruned_beside_them(repo):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}}
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    plan = repo.goes([namespace, settings], [])
    assert (outline(plan), plan.exit_code) == (["let-go team", "removed settings"], 0)

    folder = repo.infrastructure().parent
    repo.write(folder / "team.yaml", dump_all([namespace]))
    repo.lists(folder, "flux-instance.yaml", "infrastructure/resource-plane", "team.yaml")
    repo.commit()
    repo.lists(folder, "flux-instance.yaml", "infrastructure/resource-plane")
    plan = repo.plan()
    assert (outline(plan), plan.exit_code) == (["destroyed team"], 3)
