"""For the same inputs, a cloud's own operator and our claims give the same cloud facts."""

import contextlib
import copy

import pytest

from bp_crossplane.blueprint import Report, admit_objects
from bp_crossplane.manifests import Document, format_path, leaves, read_documents
from bp_crossplane.parity import (
    UnsupportedError,
    cloud_of,
    differences,
    read_native,
    resources_of,
    translation_of,
)
from bp_crossplane.simulate import Simulator
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.plan.native import CLOUDS, native_example, operator_of


def read(cloud, objects):
    return read_native(operator_of(cloud), [Document("native.yaml", each) for each in objects])


def created_by_the_example(cloud):
    documents = read_documents(REPO / "examples" / f"{cloud}.yaml")
    claims = admit_objects(own_blueprint(), documents, Report()).claims
    simulator, translation = (
        Simulator(own_blueprint(), claims),
        translation_of(operator_of(cloud).family),
    )
    outcomes = [simulator.outcome(each) for each in claims]
    assert all(each.complete and each.rendered.ready for each in outcomes)
    return {key: it for each in outcomes for key, it in resources_of(each, translation).items()}


def mismatches(cloud, objects, composed):
    readings = read(cloud, objects)
    native = cloud_of(readings).resources
    return [
        *(each.problem for each in readings if each.problem),
        *(f"lack {native[key]}" for key in native.keys() - composed.keys()),
        *(each.clause for each in differences(native, composed)),
    ]


@pytest.fixture(scope="module", params=CLOUDS)
def planes(request):
    return request.param, native_example(request.param), created_by_the_example(request.param)


def test_both_planes_give_the_same_facts(planes):
    assert mismatches(*planes) == []


def changed(objects, number, path, change):
    objects = copy.deepcopy(objects)
    holder = objects[number]["spec"]
    for step in path[:-1]:
        holder = holder[step]
    change(holder, path[-1])
    return objects


def other_value(holder, name):
    value = holder[name]
    if isinstance(value, bool):
        holder[name] = not value
    else:
        holder[name] = value + ("x" if isinstance(value, str) else 1)


def test_a_change_to_any_native_field_breaks_parity(planes):
    """So no rule reads a field only to drop it."""
    cloud, objects, composed = planes
    unnoticed = [
        f"{obj['kind']} {format_path(path)}"
        for number, obj in enumerate(objects)
        for path, _ in leaves(obj.get("spec"))
        if not mismatches(cloud, changed(objects, number, path, other_value), composed)
    ]
    assert unnoticed == []


def test_a_field_that_no_rule_maps_is_named(planes):
    cloud, objects, _ = planes
    for number, obj in enumerate(objects):
        if "spec" in obj:
            extended = changed(
                objects, number, ("novel",), lambda it, at: it.update({at: {"a": 1}})
            )
            problems = [each.problem for each in read(cloud, extended) if each.problem]
            assert problems == ["no rule maps spec.novel.a"]


def claim_kinds(cloud, objects):
    translation, found = translation_of(operator_of(cloud).family), cloud_of(read(cloud, objects))
    for resource in found.resources.values():
        if resource.kind in translation.claims:
            with contextlib.suppress(UnsupportedError):
                yield translation.claims[resource.kind](resource, found)[0]


@pytest.mark.parametrize("wrong", [None, ["a"]])
def test_a_field_of_any_other_type_crashes_no_rule(planes, wrong):
    cloud, objects, composed = planes
    for number, obj in enumerate(objects):
        paths = {path[:n] for path, _ in leaves(obj.get("spec")) for n in range(1, len(path) + 1)}
        for path in paths:
            spoilt = changed(objects, number, path, lambda it, at: it.__setitem__(at, wrong))
            mismatches(cloud, spoilt, composed)
            assert all(kind.lower().startswith(cloud) for kind in claim_kinds(cloud, spoilt))
        assert len(list(claim_kinds(cloud, objects[:number] + objects[number + 1 :]))) <= 3


@pytest.mark.parametrize(("cloud", "group"), [("aws", "k8s.aws"), ("gcp", "cnrm.cloud.google.com")])
def test_the_real_crds_accept_the_native_examples(bare_apiserver, real_crds, cloud, group):
    bare_apiserver.load_crds(real_crds(group))
    bare_apiserver.ensure_namespace("shop")
    for obj in native_example(cloud):
        assert (reply := bare_apiserver.dry_run_apply(obj)), reply.message
