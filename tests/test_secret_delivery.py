"""SecretDelivery, step by step. tests/live has it with the real provider."""

import pytest

from bp_crossplane.blueprint import staged_chart, template_chart
from bp_crossplane.fleet import Fleet
from bp_crossplane.fleet.checker import Checker
from bp_crossplane.simulate import policies_of
from bp_crossplane.testing import InputError, settle
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import admit, own_blueprint
from support.harness.programs import need
from support.plan.repository import WEST, hazards_of, outline
from support.secret_delivery import delivery

KUBECONFIG = {"namespace": "default", "name": "workload-kubeconfig", "key": "value"}
FAMILY = {"enabled": True, "providerConfig": {"secretRefs": {"workload": KUBECONFIG}}}


def policies_by_step(outcome):
    steps = [
        {key: " ".join(sorted(policies_of(it))) for key, it in step.rendered.resources.items()}
        for step in outcome.steps
    ]
    return [step for step, last in zip(steps, [None, *steps], strict=False) if step != last]


def test_it_may_change_only_the_secret_that_it_made():
    outcome = settle(delivery("a", "source"))
    assert outcome.rendered.ready and outcome.complete
    assert policies_by_step(outcome) == [
        {"from-source": "Create Observe"},
        {"from-source": "Create Delete Observe Update"},
    ]
    spec = outcome.rendered.resources["from-source"]["spec"]
    assert spec["forProvider"]["manifest"]["metadata"]["uid"] == "given-by-the-cluster"


def test_another_source_is_read_before_the_old_copy_goes():
    outcome = settle(delivery("a", "next"), after=settle(delivery("a", "source")))
    assert policies_by_step(outcome) == [
        {"from-source": "Create Delete Observe Update", "from-next": "Observe"},
        {"from-next": "Observe"},
        {"from-next": "Create Observe"},
        {"from-next": "Create Delete Observe Update"},
    ]
    assert outcome.rendered.ready and outcome.status["source"] == "next"


def test_the_source_is_always_in_the_claims_namespace():
    claim = delivery("a", "source")
    claim["metadata"]["namespace"] = "team"
    (reference,) = settle(claim).resources["from-source"]["spec"]["references"]
    assert reference["patchesFrom"]["namespace"] == "team"
    with pytest.raises(InputError, match="secretName"):
        settle(delivery("a", "crossplane-system/token"))
    bare = settle(claim | {"kind": "XSecretDelivery", "metadata": {"name": "a"}})
    assert (bare.resources, bare.rendered.reason) == ({}, "InvalidWithoutClaim")


@pytest.mark.parametrize("edit", [{"cluster": "b"}, {"target": {"namespace": "b", "name": "a"}}])
def test_the_place_of_the_copy_cannot_change(edit):
    old, new = delivery("a", "source"), delivery("a", "source")
    new["spec"]["parameters"] |= edit
    (violation,) = admit(new, old).violations
    assert "cannot be changed" in violation.message


def test_the_real_crds_accept_each_step_and_the_provider_hides_values(bare_apiserver, real_crds):
    need("helm")
    bare_apiserver.load_crds(real_crds("kubernetes.crossplane.io"))
    runtimes = {"provider-kubernetes": {"args": ["--max-reconcile-rate=5"]}}
    values = {"cluster": {"name": "a.example.net"}, "packages": {"runtimes": runtimes}}
    values |= {"hetzner": {"enabled": False}}
    with staged_chart(own_blueprint()) as chart:
        apis, (config,) = (
            template_chart(chart, stage, values | {"secretDelivery": FAMILY})
            for stage in ("apis", "configs")
        )
    (runtime,) = (each for each in apis if each["kind"] == "DeploymentRuntimeConfig")
    pod = runtime["spec"]["deploymentTemplate"]["spec"]["template"]["spec"]
    assert "--sanitize-secrets" in pod["containers"][0]["args"]
    outcome = settle(delivery("a", "next"), after=settle(delivery("a", "source")))
    for obj in (config, *(it for step in outcome.steps for it in step.rendered.resources.values())):
        assert (reply := bare_apiserver.dry_run_apply(obj)), reply.message


@pytest.fixture
def repo(fleet_repository):
    fleet_repository.inputs("    values:\n", f"    values:\n      secretDelivery: {FAMILY}\n")
    return fleet_repository


def test_validate_finds_an_unknown_cluster_and_a_target_that_two_claims_name(repo):
    twin = delivery("a", "other")
    twin["metadata"]["name"] = "twin"
    repo.claims(delivery("a", "source"), twin, delivery("b", "source", cluster="worklod"))
    report = Checker(Fleet(Workspace(repo.root)), own_blueprint()).check([WEST]).report
    found = {each.rule: each.message for each in report.errors}
    assert found.keys() == {"duplicate-name", "unknown-cluster"}
    assert found["unknown-cluster"].endswith("did you mean workload?")


def test_a_plan_calls_a_new_copy_safe_and_its_removal_a_loss(repo):
    plan = repo.goes([], [delivery("a", "source")])
    assert (outline(plan), plan.exit_code) == (["created a from-source"], 0)
    plan = repo.goes([delivery("a", "source")], [])
    assert (outline(plan), hazards_of(plan)) == (["destroyed a from-source"], ["destroy"])
