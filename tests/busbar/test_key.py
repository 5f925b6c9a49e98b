"""BusbarVirtualKey, against what provider-busbar's source says that it reports."""

import json
import time

import pytest

from support import REPO
from support.harness.cli import bp
from support.kube.verdicts import assert_server_takes
from support.provider_http.claims import composed
from support.provider_http.gateway import busbar_claim, reported

ID = "vk_0123456789abcdef"
FUTURE, PAST = 32472144000, 1000000000
ABSENT = "observe failed: external resource does not exist"
DETAILS = {"attribute.token": b"bbk_token", "attribute.aws_secret_access_key": b"aws-secret"}
LIVE = {"id": ID, "name": "default/a", "group": "research", "enabled": True, "state": "active"}
BY_REF = {"group": None, "groupRef": {"name": "llm"}}


def key(**parameters):
    return busbar_claim("VirtualKey", **parameters)


def group(**status):
    metadata = {"name": "llm", "namespace": "default"}
    return [{"kind": "BusbarGroup", "metadata": metadata, "status": status}]


def seen(claim, *, then=None, details=DETAILS, first_with=(), **live):
    """Reconcile `then`, or else the claim again, once the provider has reported the claim's key."""
    resource = composed(claim, others=first_with).resources["key"]
    if "annotations" not in claim["metadata"]:
        live = {"expiresAt": FUTURE} | live
    observed = {"key": reported(resource, external_name=ID, **LIVE | live)}
    return composed(then or claim, observed, details={"key": details})


def spec(rendered):
    return rendered.resources["key"]["spec"]


STATES = {
    "new": ("Waiting", lambda: composed(key(labels={"a": "${b}"}, expiresIn="1d", parent="org"))),
    "active": ("Available", lambda: seen(key())),
    "unlimited": ("Available", lambda: seen(key(group=None, unlimited=True), group=None)),
    "pausing": ("Waiting", lambda: seen(key(enabled=False))),
    "paused": ("Available", lambda: seen(key(enabled=False), enabled=False, state="disabled")),
    "paused by another": ("Waiting", lambda: seen(key(), enabled=False, state="disabled")),
    "unbound by another": ("Waiting", lambda: seen(key(), group=None)),
    "expired": ("Expired", lambda: seen(key(), expiresAt=PAST)),
    "expired by the default": ("Expired", lambda: seen(key(), expiresAt=None, createdAt=PAST)),
    "refused": ("ProviderError", lambda: seen(key(), error="POST returned 400: no such group")),
    "without its token": ("WaitingForSecret", lambda: seen(key(), details={})),
    "without its AWS pair": ("WaitingForSecret", lambda: seen(key(issueAwsCredential=True))),
    "annotated too late": ("ExternalNameIgnored", lambda: seen(key(), then=key(adopts="vk_1"))),
    "adopting": ("Waiting", lambda: composed(key(adopts=ID))),
    "adopted": ("Available", lambda: seen(key(adopts=ID), details={})),
    "adopted and pausing": ("Waiting", lambda: seen(key(adopts=ID, enabled=False))),
    "adopted and expired": (
        "Expired",
        lambda: seen(key(adopts=ID, expiresIn="1d"), createdAt=PAST),
    ),
    "adopted and revoked": ("NotFound", lambda: seen(key(adopts=ID), error=ABSENT)),
    "adopted by mistake": ("Mismatch", lambda: seen(key(adopts=ID), name="theirs")),
    "adopted with all pools": ("Mismatch", lambda: seen(key(adopts=ID, allowedPools=["fast"]))),
}


@pytest.mark.parametrize("state", STATES)
def test_the_claim_says_how_the_key_stands(state):
    reason, render = STATES[state]
    rendered = render()
    assert (rendered.condition()["reason"], rendered.ready) == (reason, reason == "Available")
    assert list(rendered.resources) == ["key"]
    assert "bbk_token" not in json.dumps([rendered.composite, rendered.resources])


def test_the_api_server_takes_every_state(apiserver, claims_apiserver):
    for _, render in STATES.values():
        assert_server_takes(apiserver, render())


def test_a_new_key_is_asked_for_in_full():
    claim = key(
        allowedPools=["b", "a"],
        expiresAt="2999-01-01T02:00:00+02:00",
        labels={"team": "${file(x)}"},
        issueAwsCredential=True,
    )
    resource = composed(claim).resources["key"]
    assert "crossplane.io/external-name" not in resource["metadata"]["annotations"]
    assert resource["spec"] == {
        "managementPolicies": ["Observe", "Create", "Update", "Delete"],
        "deletionPolicy": "Delete",
        "providerConfigRef": {"name": "default-busbar"},
        "writeConnectionSecretToRef": {
            "namespace": "crossplane-system",
            "name": resource["metadata"]["name"],
        },
        "forProvider": {
            "name": "default/a",
            "group": "research",
            "allowedPools": ["a", "b"],
            "expiresAt": FUTURE,
            "labels": {"team": "$${file(x)}"},
            "issueAwsCredential": True,
            "enabled": True,
        },
    }


def test_the_secret_has_plain_names_and_the_aws_pair_only_when_asked():
    plain = {
        "token": b"bbk_token",
        "endpoint": b"http://busbar.busbar-system.svc.cluster.local:8080",
    }
    assert seen(key()).connection_details == plain
    assert seen(key(issueAwsCredential=True), awsAccessKeyId="AK").connection_details == plain | {
        "awsAccessKeyId": b"AK",
        "awsSecretAccessKey": b"aws-secret",
    }


def test_the_status_follows_the_clock():
    soon = int(time.time()) + 3600
    assert seen(key(), expiresAt=soon).composite["status"]["state"] == "active"
    status = seen(key(), expiresAt=PAST).composite["status"]
    assert {name: it for name, it in status.items() if name != "conditions"} == {
        "keyId": ID,
        "state": "expired",
        "group": "research",
        "expiresAt": "2001-09-09T01:46:40Z",
    }


def test_a_preview_does_not_follow_the_clock(tmp_path):
    outputs = []
    for year in ("2001", "2999"):
        (tmp_path / "key.yaml").write_text(json.dumps(key(expiresAt=f"{year}-01-01T00:00:00Z")))
        result = bp("render", "--settled", tmp_path / "key.yaml", cwd=REPO)
        assert result.returncode == 0, result.stderr
        outputs.append([line for line in result.stdout.splitlines() if "expiresAt" not in line])
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("others", [[], group()], ids=["missing", "not on the gateway yet"])
def test_no_key_is_minted_before_its_group(others):
    rendered = composed(key(**BY_REF), others=others)
    assert (rendered.resources, rendered.condition()["reason"]) == ({}, "WaitingForReference")


def test_a_key_never_loses_its_caps_to_a_missing_group():
    lost = seen(key(**BY_REF), first_with=group(groupId="default.llm-1"))
    assert (spec(lost)["forProvider"]["group"], lost.ready) == ("default.llm-1", False)
    moving = seen(key(), then=key(**BY_REF))
    assert (spec(moving)["forProvider"]["group"], moving.ready) == ("research", False)


@pytest.mark.parametrize("name", ["", "research", "vk_1/../groups"])
def test_an_external_name_that_is_no_id_mints_nothing(name):
    rendered = composed(key(adopts=name))
    assert (rendered.resources, rendered.condition()["reason"]) == ({}, "InvalidExternalName")


def test_an_adopted_key_is_written_only_while_it_is_verified_and_differs():
    pause = key(adopts=ID, enabled=False, allowedPools=["a", "b"], expiresIn="1d", parent="org")
    live = {"allowedPools": ["b", "a"], "labels": {"kept": "1"}}
    writing = spec(seen(pause, **live))
    assert writing["managementPolicies"] == ["Observe", "Update"]
    # Any other fixed field would have Terraform plan a replacement.
    assert writing["forProvider"] == live | {
        "name": "default/a",
        "group": "research",
        "enabled": False,
    }
    for rendered in (
        composed(pause),
        seen(pause, **live, enabled=False),
        seen(pause, **live, name="theirs"),
        seen(pause, **live, error=ABSENT),
        seen(key(adopts=ID), then=key()),
    ):
        assert spec(rendered)["managementPolicies"] == ["Observe"]
        assert spec(rendered)["deletionPolicy"] == "Orphan"
        assert rendered.resources["key"]["metadata"]["annotations"].items() >= {
            ("crossplane.io/external-name", ID)
        }
