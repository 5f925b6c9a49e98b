"""What we send, planned by the Terraform provider that provider-hetzner runs inside.

The test plays Upjet's part: it writes `forProvider` as configuration and reads state as
`atProvider`. Only plans are made, against a read-only API on loopback.
"""

import json
import re

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, composite_for, reconcile
from support import REPO
from support.adopt.tofu import Tofu
from support.blueprint.shipped import ANYWHERE, admit, hetzner_claim, objects_in, own_blueprint
from support.harness.programs import need
from support.hetzner.cluster import example_life
from support.hetzner.read_only_api import SERVER_ID, hetzner_api

SERVER = str(SERVER_ID)
RULES = [
    {
        "direction": "in",
        "protocol": "tcp",
        "port": "22",
        "sourceIps": ANYWHERE[::-1],
        "description": "${X}",
    },
    {"direction": "in", "protocol": "icmp", "sourceIps": ANYWHERE},
]
SERVICES = [
    {"protocol": "tcp", "listenPort": 80, "destinationPort": 8080},
    {
        "protocol": "https",
        "listenPort": 443,
        "destinationPort": 8080,
        "http": {"stickySessions": True},
    },
]
ESTATE = {
    "Server": (
        SERVER,
        {"networkId": "5", "firewallIds": ["3"], "userData": "a", "sshKeyName": "b"},
    ),
    "Network": ("5", {"networkZone": "eu-central", "subnetIpRange": "10.0.1.0/24"}),
    "Firewall": ("3", {"rules": RULES}),
    "SSHKey": ("4", {}),
    "Volume": ("8", {"serverId": SERVER, "format": "ext4", "automount": True}),
    "LoadBalancer": ("7", {"networkId": "5", "targetServerIds": [SERVER], "services": SERVICES}),
}
HEALTHY = [{"type": name, "status": "True"} for name in ("Ready", "Synced")]


def respell(value, spell):
    if isinstance(value, dict):
        return {
            spell(name): it if name == "labels" else respell(it, spell)
            for name, it in value.items()
            if it is not None
        }
    return [respell(item, spell) for item in value] if isinstance(value, list) else value


def snake(name):
    return re.sub("(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def type_of(obj):
    if obj["kind"] == "NetworkAttachment":
        return (
            "hcloud_server_network"
            if obj["apiVersion"].startswith("server")
            else "hcloud_load_balancer_network"
        )
    return {"Subnet": "hcloud_network_subnet", "SSHKey": "hcloud_ssh_key"}.get(
        obj["kind"], f"hcloud_{snake(obj['kind'])}"
    )


def import_id(obj):
    form = {
        "hcloud_server_network": "{serverId}-{networkId}",
        "hcloud_load_balancer_network": "{loadBalancerId}-{networkId}",
        "hcloud_load_balancer_service": "{loadBalancerId}__{listenPort}",
        "hcloud_load_balancer_target": "{loadBalancerId}__server__{serverId}",
    }.get(type_of(obj))
    return (
        form.format(**obj["spec"]["forProvider"])
        if form
        else obj["metadata"]["annotations"][EXTERNAL_NAME]
    )


@pytest.fixture
def tofu(tmp_path):
    """Runs a command on a configuration that holds these objects, by name."""
    program = Tofu(tmp_path / "tofu", need("terraform-provider-hcloud").parent)

    def run(objects, *words, **more):
        resources = {}
        for name, obj in objects.items():
            resources.setdefault(type_of(obj), {})[name] = respell(
                obj["spec"]["forProvider"], snake
            )
        configuration = {
            "terraform": {"required_providers": {"hcloud": {"source": "hetznercloud/hcloud"}}},
            "provider": {
                "hcloud": {"token": "x" * 64, "endpoint": endpoint, "endpoint_hetzner": endpoint}
            },
            "resource": resources,
        }
        (program.folder / "main.tf.json").write_text(json.dumps(configuration | more))
        return program(*words, "-no-color")

    with hetzner_api() as endpoint:
        yield run


def plan(tofu, objects, **more):
    tofu(objects, "plan", "-out=plan", **more)
    shown = json.loads(tofu(objects, "show", "-json", "plan", **more).splitlines()[0])
    return {each["name"]: each["change"] for each in shown["resource_changes"]}


def plan_after_import(tofu, objects):
    blocks = [
        {"to": f"{type_of(obj)}.{name}", "id": import_id(obj)} for name, obj in objects.items()
    ]
    return plan(tofu, objects, **{"import": blocks})


def changed(change):
    """The attributes that a plan would send; those that never reach Hetzner are left out."""
    assert change["actions"] in (["no-op"], ["update"]), change
    local = {
        "keep_disk",
        "allow_deprecated_images",
        "ignore_remote_firewall_ids",
        "shutdown_before_deletion",
    }
    before, after = change["before"], change["after"]
    return {
        name for name in after.keys() - local if (before[name] or None) != (after[name] or None)
    }


def estate(observed, **changes):
    """Reconcile each adopted claim at Manage; returns the outcomes and all objects by name."""
    outcomes = []
    for kind, (resource_id, parameters) in ESTATE.items():
        extra = changes.get(kind, {})
        claim = hetzner_claim(kind, adopts=resource_id, management="Manage", **parameters | extra)
        api = own_blueprint().api_of(claim)
        composite = composite_for(api, admit(claim).object)
        own = {key: obj for (owner, key), obj in observed.items() if owner == kind}
        outcomes.append(
            (kind, reconcile(api, composite, own_blueprint().values(), lambda _: [], own))
        )
    objects = {
        (kind, key): obj
        for kind, it in outcomes
        for key, obj in it.resources.items()
        if "-probe-" not in key
    }
    return [it for _, it in outcomes], objects


def named(objects):
    return {re.sub(r"\W", "_", " ".join(key)): obj for key, obj in objects.items()}


def test_an_adopted_estate_plans_only_what_its_claims_change(tofu):
    _, probes = estate({})
    imported = plan_after_import(tofu, named(probes))
    for name, obj in named(probes).items():
        obj["status"] = {
            "atProvider": respell(imported[name]["before"], camel),
            "conditions": HEALTHY,
        }

    outcomes, at_rest = estate(probes)
    assert [it.condition()["message"] for it in outcomes if not it.ready] == []
    assert {
        name: changed(it)
        for name, it in plan_after_import(tofu, named(at_rest)).items()
        if changed(it)
    } == {}

    label = {"labels": {"tier": "web"}}
    edits = dict.fromkeys(ESTATE, label)
    edits["Server"] = label | {"serverType": "cx43", "aliasIps": ["10.0.1.3"]}
    edits["LoadBalancer"] = label | {"services": [it | {"proxyProtocol": True} for it in SERVICES]}
    _, edited = estate(probes, **edits)
    assert {
        name: changed(it)
        for name, it in plan_after_import(tofu, named(edited)).items()
        if changed(it)
    } == {
        "Server_server": {"labels", "server_type"},
        "Server_network_5": {"alias_ips"},
        "Network_network": {"labels"},
        "Firewall_firewall": {"labels"},
        "SSHKey_ssh_key": {"labels"},
        "Volume_volume": {"labels"},
        "LoadBalancer_load_balancer": {"labels"},
        "LoadBalancer_service_80": {"proxyprotocol"},
        "LoadBalancer_service_443": {"proxyprotocol"},
    }


def test_all_that_the_examples_may_write_passes_the_providers_own_validation(tofu):
    claims = [
        it for name in ("sovereign", "adopted") for it in objects_in(REPO / f"examples/{name}.yaml")
    ]
    writable = {
        json.dumps(obj["spec"], sort_keys=True): obj
        for *_, rendered in example_life(claims).history
        for obj in rendered.resources.values()
        if {"Create", "Update"} & {*obj["spec"].get("managementPolicies", [])}
    }
    assert len({type_of(obj) for obj in writable.values()}) == 12
    assert "Success" in tofu(
        {f"r{index}": obj for index, obj in enumerate(writable.values())}, "validate"
    )
