"""shared.core on real messages."""

import sys

import pytest
from crossplane.function import response
from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from bp_crossplane.blueprint import load_script
from support.blueprint.shipped import own_blueprint

REF = {"apiVersion": "a.example/v1", "kind": "A", "name": "a", "namespace": "n"}


def call(build, required=None, **metadata):
    (composition,) = own_blueprint().apis[0].compositions.values()
    core = load_script(composition.data["spec"]["pipeline"][0]["input"]["script"]).modules
    request = fnv1.RunFunctionRequest()
    spec = {"claimRef": REF, "resourceRefs": [], "parameters": {"size": 1}}
    request.observed.composite.resource.update({"metadata": metadata, "spec": spec})
    for key, objects in (required or {}).items():
        for obj in objects:
            request.required_resources[key].items.add().resource.update(obj)
    answer = response.to(request)
    core["shared.core"].run(request, answer, build)
    return answer


def test_objects_can_be_fetched_by_their_labels():
    found = []

    def build(xr):
        found[:] = [each.spec for each in xr.fetch_all("v1", "B", {"x": "y"})]

    ((key, selector),) = call(build).requirements.resources.items()
    assert (selector.kind, dict(selector.match_labels.labels), found) == ("B", {"x": "y"}, [])
    call(build, {key: [{"spec": {"n": 1}}, {"spec": {"n": 2}}]})
    assert found == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize(("reason", "seconds"), [("WaitingForReference", 10), ("NotFound", 60)])
def test_a_composite_that_waits_is_called_again_sooner(reason, seconds):
    assert call(lambda xr: xr.not_ready(reason, "Why.")).meta.ttl.seconds == seconds


@pytest.mark.parametrize(("size", "said"), [(1, "7"), (2, "unknown")])
def test_a_ready_verdict_names_the_claims_generation_only_if_it_saw_that_spec(size, said):
    spec = {"parameters": {"size": size}, "resourceRef": {"name": "a-1"}}
    claim = {"metadata": {"generation": 7}, "spec": spec}
    (verdict,) = call(lambda xr: None, {"A/n/a": [claim]}, generation=3).conditions
    assert verdict.message.endswith(f". [claim generation {said}]")


def test_a_script_that_exits_fails_its_call_and_not_the_process():
    (result,) = call(lambda xr: sys.exit(0)).results
    assert result.severity == fnv1.SEVERITY_FATAL and "SystemExit" in result.message
