"""Edits that lead Flux to files which the plan has not read."""

import pytest

from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import WEST, hazards_of, text_of

INSTANCE = f"clusters/{WEST}/flux-instance.yaml"
INPUTS = f"clusters/{WEST}/infrastructure/resource-plane/crossplane/inputs.yaml"
BUNDLE = "clusters/_bundle/resourceset.yaml"


def plan_of(repo, file, old, new):
    repo.claims(claim("Volume"))
    repo.commit()
    repo.replace(file, old, new)
    return repo.plan()


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        (INPUTS, "name: flux-system}", "name: other}", "another source"),
        (INPUTS, "path: ./", "path: ./staging/", "does not exist"),
        (INPUTS, "path: ./", 'path: "" # ', "cannot see all that it applies"),
        (INSTANCE, "path: clusters/", "path: old-clusters/", "another folder"),
        (INSTANCE, "heads/main", "heads/old", "another repository or ref"),
        (INSTANCE, "/fleet.git", "/other.git", "another repository or ref"),
        (BUNDLE, "prune: true", "prune: true\n          targetNamespace: a", "another namespace"),
    ],
)
def test_leading_flux_elsewhere_is_unsafe(repo, file, old, new, says):
    plan = plan_of(repo, file, old, new)
    assert plan.exit_code == 3 and "destroy" in hazards_of(plan)
    assert says in text_of(plan)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (INPUTS, "name: flux-system}", "name: flux-system, namespace: flux-system}"),
        (INPUTS, "path: ./", "path: "),
        (INSTANCE, "https://git.example.net/fleet.git", "ssh://git@git.example.net:22/fleet"),
    ],
)
def test_another_spelling_of_the_same_place_is_safe(repo, file, old, new):
    plan = plan_of(repo, file, old, new)
    assert plan.sovereigns and plan.exit_code == 0


def test_coming_back_from_a_folder_that_cannot_be_read_is_unknown(repo):
    repo.replace(INPUTS, "path: ./", "path: ./staging/")
    assert hazards_of(plan_of(repo, INPUTS, "path: ./staging/", "path: ./")) == ["unknown"]


def test_a_switch_of_planes_does_not_hide_it(repo):
    repo.switch("native")
    repo.commit()
    repo.switch("crossplane")
    repo.replace(INSTANCE, "path: clusters/", "path: old-clusters/")
    assert hazards_of(repo.plan()) == ["destroy", "unknown"]
