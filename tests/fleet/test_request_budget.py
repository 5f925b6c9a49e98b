"""Hetzner allows a project 3,600 requests an hour, and polling alone must leave half of them."""

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, Report, admit_objects
from bp_crossplane.fleet.rules import ClaimScope
from bp_crossplane.fleet.rules.families import apply_claim_rules
from bp_crossplane.manifests import Document
from bp_crossplane.simulate import check_claims
from support.blueprint.shipped import own_blueprint


def server(number, project="default-hcloud"):
    parameters = {
        "name": f"s{number}",
        "serverType": "cx23",
        "image": "debian-13",
        "region": "fsn1",
    }
    return {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": "HetznerServer",
        # Adopted and only observed, it is one managed resource.
        "metadata": {"name": f"s{number}", "annotations": {EXTERNAL_NAME: str(number + 1)}},
        "spec": {"parameters": parameters, "providerConfigRef": {"name": project}},
    }


def scope_of(claims, *arguments):
    blueprint, report = own_blueprint(), Report()
    values = blueprint.values({"packages": {"runtimes": {"provider-hetzner": {"args": arguments}}}})
    documents = [Document("claims.yaml", each) for each in claims]
    admitted = admit_objects(blueprint, documents, report)
    composed = check_claims(blueprint, admitted, values, report, dangling="error", shortcut=True)
    assert report.findings == []
    return ClaimScope(blueprint, documents, admitted, composed, values)


def warnings(claims, *arguments):
    findings, _ = apply_claim_rules(scope_of(claims, *arguments))
    assert {(each.rule, each.severity) for each in findings} <= {("request-budget", "warning")}
    return [each.message for each in findings]


@pytest.mark.parametrize(
    ("arguments", "most"),
    [
        ((), 300),
        (("--debug", "--poll=1m"), 30),
        (("--poll", "1m30s"), 45),
        (("--poll-state-metric=1s", "--poll=0.5m"), 15),
    ],
)
def test_the_warning_starts_above_half_of_the_limit(arguments, most):
    servers = [server(number) for number in range(most + 1)]
    assert warnings(servers[:most], *arguments) == []
    assert len(warnings(servers, *arguments)) == 1


def test_each_project_counts_alone_and_the_advised_poll_is_enough():
    servers = [server(n) for n in range(31)] + [server(n, "second") for n in range(31, 61)]
    [message] = warnings(servers, "--poll=1m")
    assert "default-hcloud make about 1,860 of the 3,600" in message and "--poll=2m" in message
    assert warnings(servers, "--poll=2m") == []


def test_labels_and_an_attachment_cost_more():
    servers = [server(number) for number in range(30)]
    servers[0]["spec"]["parameters"]["labels"] = {"team": "a"}
    servers[1]["spec"]["parameters"]["role"] = "edge"
    assert "about 1,802 " in warnings(servers, "--poll=1m")[0]

    volume = server(30) | {"kind": "HetznerVolume", "metadata": {"name": "data"}}
    volume["spec"] = {"parameters": {"name": "data", "size": 10, "serverId": "1"}}
    [outcome] = scope_of([volume]).outcomes
    managed = [each["kind"] for each in outcome.resources.values() if "forProvider" in each["spec"]]
    assert "VolumeAttachment" in managed
    requests = len(managed) + managed.count("VolumeAttachment")
    assert f"about {requests * 3600:,} " in warnings([volume], "--poll=1s")[0]

    address = volume | {"kind": "HetznerFloatingIP"}
    address["spec"] = {
        "parameters": {"name": "a", "type": "ipv4", "region": "fsn1", "serverId": "1"}
    }
    # The address and its assignment, each with its witness.
    assert f"about {(2 + 2 * 2) * 3600:,} " in warnings([address], "--poll=1s")[0]


def test_a_pools_members_count():
    def pool(count):
        parameters = {"name": "s", "count": count, "serverType": "cx23", "image": "debian-13"}
        spec = {"parameters": parameters | {"regions": ["fsn1"]}}
        return server(0) | {"kind": "HetznerServerPool", "metadata": {"name": "s"}, "spec": spec}

    # Each member, and their placement group, is one object and its witness, and has a label.
    assert f"about {2 * (2 * 3600 + 1):,} " in warnings([pool(1)], "--poll=1s")[0]
    assert f"about {3 * (2 * 3600 + 1):,} " in warnings([pool(2)], "--poll=1s")[0]
