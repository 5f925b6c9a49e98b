"""Our reconcile against Crossplane's own, which runs the scripts that Helm rendered."""

import json
import subprocess

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from bp_crossplane.blueprint import (
    CONDITION,
    RESOURCE_KEY,
    Placeholders,
    composite_for,
    live_through,
    template_chart,
)
from bp_crossplane.simulate import composition_for
from support import REPO
from support.blueprint.function_server import function_server
from support.blueprint.shipped import EXAMPLES, admit, objects_in, own_blueprint
from support.harness.programs import need
from support.hetzner.cluster import example_life

STRUCT = ".google.protobuf.Struct"
# The fields that we use of the protocol of `crossplane internal render`: number, type, repeated.
MESSAGES = {
    "Function": {"name": (1, None, False), "address": (2, None, False)},
    "Input": {
        "composite": (1, STRUCT, False),
        "composition": (2, STRUCT, False),
        "functions": (3, "Function", True),
        "observed": (4, STRUCT, True),
        "required": (5, STRUCT, True),
        "definition": (8, STRUCT, False),
    },
    "Output": {
        "composite": (1, STRUCT, False),
        "composed": (2, STRUCT, True),
        "deleted": (3, STRUCT, True),
    },
    "Request": {"input": (2, "Input", False)},
    "Response": {"output": (2, "Output", False)},
}


def protocol():
    file = descriptor_pb2.FileDescriptorProto(
        name="bp-render.proto",
        package="render",
        syntax="proto3",
        dependency=["google/protobuf/struct.proto"],
    )
    kinds = descriptor_pb2.FieldDescriptorProto
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for field, (number, type_name, repeated) in fields.items():
            message.field.add(
                name=field,
                number=number,
                type=kinds.TYPE_MESSAGE if type_name else kinds.TYPE_STRING,
                type_name=type_name,
                label=kinds.LABEL_REPEATED if repeated else kinds.LABEL_OPTIONAL,
            )
    added = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return [
        message_factory.GetMessageClass(added.message_types_by_name[it])
        for it in ("Request", "Response")
    ]


@pytest.fixture(scope="module")
def crossplane_render(packaged_chart):
    program = need("crossplane")
    request_type, response_type = protocol()
    blueprint = own_blueprint()
    chart = template_chart(packaged_chart, "apis", blueprint.values_with_everything)
    shipped = {(obj["kind"], obj["metadata"]["name"]): obj for obj in chart}

    def render(composite, observed, required):
        api = blueprint.api_of(composite)
        given = {
            "composite": composite,
            "composition": shipped[
                "Composition", composition_for(api, composite)["metadata"]["name"]
            ],
            "definition": shipped["CompositeResourceDefinition", api.xrd.data["metadata"]["name"]],
            "functions": [{"name": "function-python", "address": address}],
            "observed": list(observed.values()),
            "required": required,
        }
        request = json_format.ParseDict({"input": given}, request_type()).SerializeToString()
        command = [program, "internal", "render"]
        done = subprocess.run(command, input=request, capture_output=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return json_format.MessageToDict(response_type.FromString(done.stdout))["output"]

    with function_server() as address:
        yield render


def by_key(resources):
    return {obj["metadata"]["annotations"][RESOURCE_KEY]: obj for obj in resources}


def comparable(obj):
    kept = ("name", "namespace", "labels", "annotations")
    return obj | {"metadata": {name: obj["metadata"].get(name) for name in kept}}


def verdicts(status):
    conditions = {each["type"]: each for each in status["conditions"]}
    ours = {name: conditions[CONDITION][name] for name in ("status", "reason", "message")}
    machinery = ("conditions", "claimConditionTypes", "connectionDetails")
    fields = {name: value for name, value in status.items() if name not in machinery}
    return conditions["Ready"]["status"], conditions["Synced"]["status"], ours, fields


def assert_same(render, composite, observed, required, ours):
    theirs = render(composite, observed, required)
    composed = {key: comparable(obj) for key, obj in by_key(theirs.get("composed", [])).items()}
    assert composed == {key: comparable(obj) for key, obj in ours.resources.items()}
    assert by_key(theirs.get("deleted", [])).keys() == observed.keys() - ours.resources.keys()
    assert verdicts(theirs["composite"]["status"]) == verdicts(ours.composite["status"])
    assert theirs["composite"]["status"]["claimConditionTypes"] == [CONDITION, "DeletionDestroys"]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_each_example_renders_alike_at_each_step(crossplane_render, path):
    blueprint = own_blueprint()
    one_of_each_kind = {it["kind"]: it for it in objects_in(path) if blueprint.api_of(it)}
    for claim in one_of_each_kind.values():
        api = blueprint.api_of(claim)
        composite, observed = composite_for(api, admit(claim).object), {}
        lookup = Placeholders(blueprint, composite, {})
        for ours, after in live_through(api, composite, blueprint.values_with_everything, lookup):
            required = [obj for wanted in ours.requirements for obj in lookup(wanted)]
            assert_same(crossplane_render, composite, observed, required, ours)
            composite, observed = ours.composite, after


def test_an_adopted_estate_renders_alike_while_it_changes_and_loses_parts(crossplane_render):
    claims = objects_in(REPO / "examples/adopted.yaml")
    cluster = example_life(claims)
    del claims[-1]["spec"]["parameters"]["services"]
    cluster.settle(*claims)

    steps = {json.dumps(step[:3], sort_keys=True): step for step in cluster.history}
    assert any(observed.keys() - ours.resources.keys() for _, observed, _, ours in steps.values())
    for step in steps.values():
        assert_same(crossplane_render, *step)
