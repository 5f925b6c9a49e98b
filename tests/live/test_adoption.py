"""What OpenTofu made is adopted by `bp adopt` and taken through every level, with no write."""

import pytest

from support.adopt.estates import SHAPES, Estate
from support.adopt.project import ListingProject
from support.blueprint.shipped import objects_in
from support.harness.cli import bp
from support.live.claims import edited
from support.plan.repository import WEST


@pytest.fixture
def hetzner():
    with ListingProject() as project:
        yield project


@pytest.mark.parametrize("shape", SHAPES)
def test_no_level_writes_to_what_opentofu_made(
    shape, sovereign, hetzner, fleet_repository, tmp_path
):
    estate = Estate(shape, hetzner, tmp_path / "tofu")
    adoption = bp("adopt", "--cluster", WEST, "--state", estate.state, cwd=fleet_repository.root)
    assert adoption.returncode == 0, adoption.stdout + adoption.stderr
    claims = objects_in(fleet_repository.infrastructure() / "adoption-claims.yaml")

    assert len(claims) >= 6
    for level in ("Observe", "Manage", "Own"):
        assert sovereign.settle(*(edited(claim, management=level) for claim in claims)) == []
        assert {sovereign.status(claim)["management"] for claim in claims} == {level}
    assert not sovereign.drift and not hetzner.refusals
