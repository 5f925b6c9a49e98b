"""Both engines of `conform`, held against each other and against checking every object."""

import random

import jsonschema_rs
import pytest

from bp_crossplane import tools
from bp_crossplane.errors import ToolError
from bp_crossplane.kube import Kind, Kinds, conform
from support.harness.programs import need


@pytest.fixture(params=["kubeconform", "built-in"])
def engine(request, monkeypatch):
    if request.param == "kubeconform":
        need("kubeconform")
    else:
        monkeypatch.setattr(tools, "find", lambda name: None)
    return request.param


def test_refusals_keep_their_index_and_their_own_values(engine, kinds, gadget):
    objects = [
        gadget({"id": "1", "range": "rules are left to admission"}),
        gadget({"id": 1}),
        gadget({"id": 2}),
        gadget() | {"status": {"idd": "1"}},
        gadget({"id": None}),
        gadget() | {"kind": "Gadgte"},
        {"kind": ["Gadget"]},
    ]
    result = conform(objects, kinds)
    assert result.engine == engine
    assert {index: [v.message for v in found] for index, found in result.violations.items()} == {
        1: ["spec.id (1) is an integer, not a string; quote it"],
        2: ["spec.id (2) is an integer, not a string; quote it"],
        3: ["status.idd is not a known field; did you mean id?"],
        4: [
            (
                "spec.id does not fit the schema of Gadget; "
                "remove it if it is empty, or else correct its value"
            )
        ],
        5: ["no schema for test.example.com/v1 Gadgte; did you mean Gadget?"],
        6: ["the object needs an apiVersion and a kind; add them"],
    }


def test_checking_one_object_of_each_shape_misses_nothing(engine, kinds, gadget, samples):
    chance = random.Random(2)
    objects = [
        gadget(
            {name: chance.choice(samples[name]) for name in chance.sample(sorted(samples), count)},
            name="n" * chance.randint(1, 32),
        )
        for count in [1, 2] * 600
    ]
    [kind] = kinds
    validator = jsonschema_rs.Draft7Validator(kind.json_schema())
    refused = [index for index, obj in enumerate(objects) if not validator.is_valid(obj)]
    assert list(conform(objects, kinds).violations) == refused
    assert 200 < len(refused) < 1000
    # Beyond what admission refuses: nulls, and integers that the server holds to a truncated bound.
    admitted = [objects[index] for index in refused if not kind.admit(objects[index]).violations]
    assert all("None" in repr(obj) or obj["spec"].get("weight") in (0, 2) for obj in admitted)


def test_the_core_group_and_any_text(engine):
    data = {"type": "object", "additionalProperties": {"type": "string", "minLength": 1}}
    kinds = Kinds()
    kinds.add(Kind("v1", "ConfigMap", True, {"type": "object", "properties": {"data": data}}))
    objects = [
        {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": text}}
        for text in ("\n---\n😀\x7f\x85", "")
    ]
    assert list(conform(objects, kinds).violations) == [1]
    assert conform([], kinds).violations == {}


def test_kubeconform_can_be_demanded(monkeypatch, kinds, gadget):
    def absent(name):
        raise ToolError(f"{name} is not installed")

    monkeypatch.setattr(tools, "require", absent)
    with pytest.raises(ToolError, match="kubeconform"):
        conform([gadget()], kinds, demand_kubeconform=True)
