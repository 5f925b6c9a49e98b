"""The claims and all that they compose, before a real API server with the real CRDs."""

import itertools
import json

import pytest

from support.blueprint.shipped import admit
from support.clouds.claims import BY_KIND, KINDS, example, unprotected
from support.clouds.upjet import Cloud

NAMES = (f"claim-{number}" for number in itertools.count())
NETWORK = BY_KIND["AzureDatabase"]["spec"]["parameters"]["network"]
[ADMINISTRATOR] = BY_KIND["AzureDatabase"]["spec"]["parameters"]["administrators"]

# A kind, what is laid over its example, and the field that is refused.
WRONG = [
    ("AWSBucket", {"name": "Upper"}, "name"),
    ("AWSBucket", {"name": "a..b"}, "name"),
    ("AWSBucket", {"name": "192.0.2.1"}, "name"),
    ("AWSBucket", {"region": "cn-north-1"}, "region"),
    ("AWSBucket", {"tags": {"aws:owner": "a"}}, "tags"),
    ("AWSBucket", {"tags": {"a": "${file(x)}"}}, "tags"),
    ("AWSBucket", {"forceDestroy": True}, "forceDestroy"),
    ("AWSDatabase", {"version": 17}, "version"),
    ("AWSDatabase", {"name": "a--b"}, "name"),
    ("AWSDatabase", {"storageGB": 19}, "storageGB"),
    ("AWSReaderRole", {"accountId": "123"}, "accountId"),
    ("AWSReaderRole", {"resourcePrefix": "*"}, "resourcePrefix"),
    ("AWSReaderRole", {"description": "${base64decode(a)}"}, "description"),
    ("AWSReaderRole", {"description": "a → b"}, "description"),
    ("AzureResourceGroup", {"tags": {"a/b": "c"}}, "tags"),
    ("AzureResourceGroup", {"tags": {"a": "${upper(b)}"}}, "tags"),
    ("AzureBucket", {"name": "with-hyphen"}, "name"),
    ("AzureDatabase", {"administrators": []}, "administrators"),
    ("AzureDatabase", {"storageGB": 33}, "storageGB"),
    ("AzureDatabase", {"network": NETWORK | {"subnetPrefix": "10.61.0.0/24"}}, "subnetPrefix"),
    ("AzureDatabase", {"network": NETWORK | {"subnetPrefix": "10.60.0.0/29"}}, "subnetPrefix"),
    ("AzureDatabase", {"network": NETWORK | {"dnsZone": "example.net"}}, "dnsZone"),
    ("GCPBucket", {"softDeleteDays": 3}, "softDeleteDays"),
    ("GCPBucket", {"labels": {"Team": "a"}}, "labels"),
    ("GCPBucket", {"project": "123456789012"}, "project"),
    ("GCPDatabase", {"iamUsers": ["a@acme-prod.iam.gserviceaccount.com"]}, "iamUsers"),
    ("GCPReader", {"name": "a" * 31}, "name"),
    ("GCPReader", {"impersonators": ["allUsers"]}, "impersonators"),
]
# Each is a valid claim, which an existing one cannot become.
FIXED = [
    *((kind, {"name": "another"}, "name") for kind in KINDS),
    ("AWSBucket", {"region": "us-east-1"}, "region"),
    ("AWSDatabase", {"username": "other"}, "username"),
    ("AWSDatabase", {"version": "16.9"}, "version"),
    ("AzureBucket", {"replication": "ZRS"}, "replication"),
    ("AzureBucket", {"container": "other"}, "container"),
    ("AzureBucket", {"resourceGroupRef": {"name": "other"}}, "resourceGroupRef"),
    ("AzureDatabase", {"administrators": [ADMINISTRATOR | {"name": "other"}]}, "name"),
    ("AzureDatabase", {"network": NETWORK | {"name": "other"}}, "name"),
    ("GCPDatabase", {"version": "16"}, "version"),
    ("GCPDatabase", {"privateRange": None}, "privateRange"),
    ("GCPDatabase", {"diskType": "PD_SSD"}, "diskType"),
]
# Every parameter that the examples leave out, with text that is odd but allowed.
FULL = {
    "AWSBucket": {"versioning": False, "tags": {"Größe: a/b": "ü +=@", "empty": ""}},
    "AWSDatabase": {
        "version": "18.1",
        "storageGB": 40,
        "multiAZ": True,
        "finalSnapshot": False,
        "subnetGroup": "private",
        "securityGroupIds": ["sg-0123abcd"],
    },
    "AWSReaderRole": {"description": "Für ${HOME} {{ x }}"},
    "AzureResourceGroup": {"tags": {"a b": "${HOME}"}},
    "AzureBucket": {"replication": "GRS", "softDeleteDays": 30},
    "AzureDatabase": {
        "storageGB": 64,
        "administrators": [
            {"objectId": "3" * 8 + "-3333" * 4 + "3" * 8, "name": "a", "type": "Group"}
        ],
    },
    "GCPBucket": {"softDeleteDays": 0, "labels": {"größe": ""}},
    "GCPDatabase": {"databases": ["other"], "iamUsers": None, "availabilityType": "REGIONAL"},
    "GCPReader": {
        "displayName": "ü",
        "databaseAccess": False,
        "impersonators": ["group:a@example.net"],
    },
}


@pytest.fixture(scope="module")
def server(claims_apiserver, real_crds):
    crds = real_crds("aws.upbound.io", "azure.upbound.io", "gcp.upbound.io")
    claims_apiserver.load_crds(crds)
    return claims_apiserver


def named(claim, name):
    return claim | {"metadata": claim["metadata"] | {"name": name}}


def test_bp_and_the_server_refuse_each_mistake_at_its_field(claims_apiserver):
    for kind, parameters, field in WRONG:
        claim = example(kind, **parameters)
        assert [it for it in admit(claim).violations if field in it.path], parameters
        assert field in claims_apiserver.dry_run_apply(claim).message, parameters


def test_bp_and_the_server_refuse_each_edit_that_would_replace_or_shrink(claims_apiserver):
    grown = [(kind, {"storageGB": 64}, {}, "storageGB") for kind in KINDS if "Database" in kind]
    for kind, before, after, field in [*((kind, {}, *rest) for kind, *rest in FIXED), *grown]:
        name = next(NAMES)
        old, new = (named(example(kind, **it), name) for it in (before, after))
        claims_apiserver.apply(old)
        assert admit(new).violations == []
        assert [it for it in admit(new, admit(old).object).violations if field in it.path], after
        assert field in claims_apiserver.dry_run_update(new).message, after


def anything(schema):
    """A value with every field that a schema has."""
    if "properties" in schema:
        return {name: anything(each) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [anything(schema["items"])]
    return {"string": "x", "number": 1, "boolean": False, "object": {"x": "x"}}[schema["type"]]


def under(filler, live):
    if isinstance(filler, dict) and isinstance(live, dict):
        return filler | {name: under(filler.get(name), value) for name, value in live.items()}
    return live


def test_every_resource_and_status_is_accepted_at_each_step_of_a_life(server, real_crds):
    reports = {
        (f"{crd['spec']['group']}/{version['name']}", crd["spec"]["names"]["kind"]): status
        for crd in real_crds("upbound.io")
        for version in crd["spec"]["versions"]
        if (status := version["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"])
    }
    for kind in KINDS:
        cloud = Cloud()
        cloud.settle(example(kind))
        # The provider reports every field that it can, so all that a script sends back is judged.
        for place, live in cloud.world.items():
            cloud.world[place] = under(anything(reports[place[:2]]["atProvider"]), live)
        for level in ("Observe", "Manage", "Own"):
            claim = unprotected(kind, management=level, **FULL[kind])
            assert (reply := server.dry_run_apply(claim)).ok, reply.message
            cloud.settle(claim)
        assert "update" in dict(cloud.writes)

        objects = (obj for step in cloud.steps for obj in step.rendered.resources.values())
        for obj in {json.dumps(obj, sort_keys=True): obj for obj in objects}.values():
            assert (reply := server.dry_run_apply(obj)).ok, reply.message
        composite = cloud.outcome.rendered.composite
        stored = server.apply(composite | {"metadata": {"name": "status-check"}, "status": {}})
        statuses = (step.rendered.composite["status"] | {"conditions": []} for step in cloud.steps)
        for status in {json.dumps(each): each for each in statuses}.values():
            assert server.patch_status(stored, status)["status"].items() >= status.items()
