"""The guides that edit a sovereign, followed in a new fleet. Other topics test their own."""

import pytest

from bp_crossplane.blueprint.values import overlay
from bp_crossplane.manifests import dump_all, parse_documents
from support.blueprint.shipped import objects_in
from support.harness.cli import bp
from support.harness.manual import blocks, commands
from support.harness.programs import need
from support.plan.repository import example

EAST = "east.example.net"


@pytest.fixture
def fleet(fleet_repository):
    need("helm")
    return fleet_repository


def shown(guide):
    texts = blocks(f"docs/guides/{guide}.md", "yaml")
    return [document.data for text in texts for document in parse_documents(text, guide)]


def calls(guide):
    return commands(f"docs/guides/{guide}.md", "bp")


def passes(fleet, *words):
    result = bp(*words, cwd=fleet.root)
    printed = result.stdout + result.stderr
    assert result.returncode == 0 and "warning:" not in printed, printed
    return printed


def set_values(fleet, values):
    path = fleet.infrastructure() / "resource-plane/crossplane/inputs.yaml"
    [inputs] = objects_in(path)
    path.write_text(dump_all([overlay(inputs, {"spec": {"defaultValues": {"values": values}}})]))


def test_the_whole_cluster_is_valid_in_a_new_sovereign(fleet):
    add, validate, render = calls("hetzner")
    passes(fleet, *add)
    fleet.write(render[1], dump_all(example("cluster")))
    fleet.lists(fleet.infrastructure(EAST), "namespace.yaml", "cluster.yaml")

    assert f"{len(example('cluster'))} claims" in passes(fleet, *validate)
    assert "kind: XHetznerServerPool" in passes(fleet, *render)
    *_, name, gateway, control_plane, worker = commands("docs/guides/hetzner.md", "kubectl")[0]
    stored = [{"name": name, "key": it.split("=")[1]} for it in (gateway, control_plane, worker)]
    sources = [claim["spec"]["parameters"].get("userDataFrom") for claim in example("cluster")]
    assert [source["secretKeyRef"] for source in sources if source] == stored


def test_a_delivery_and_a_key_are_valid_with_the_values_that_their_guides_name(fleet):
    values, delivery = shown("secret-delivery")
    gateway, namespace, *keys = shown("busbar")
    set_values(fleet, values | gateway)
    fleet.claims(delivery, namespace, *keys)

    [validate] = calls("secret-delivery")
    assert "3 claims" in passes(fleet, *validate)


def test_a_guarded_claim_is_destroyed_only_after_its_annotation(fleet):
    annotated, guard = shown("deleting")
    set_values(fleet, guard)
    plain = annotated | {"metadata": {"name": "scratch", "namespace": "infrastructure"}}
    kept = plain | {"spec": plain["spec"] | {"management": "Observe"}}

    def hazards(*commits):
        for claim in commits:
            fleet.claims(claim)
            fleet.commit()
        fleet.claims()
        return {hazard.type for hazard in fleet.plan().hazards}

    assert "refused" in hazards(plain)
    assert hazards(annotated) == {"destroy"}
    assert hazards(plain, kept) == set()


def test_an_upgrade_to_the_same_version_changes_nothing(fleet):
    for words in calls("upgrading"):
        passes(fleet, *words)
    assert fleet.git("status", "--short") == ""
