"""The Request and the claim's status, for answers that a healthy PDM would not give."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint import reconcile
from support.blueprint.shipped import admit, own_blueprint
from support.kube.verdicts import assert_server_takes
from support.provider_http.claims import composed
from support.provider_http.pdm import pool_claim

CLAIM = pool_claim(loadBalancerIP="192.0.2.20")
TOKEN = "6f1c2d3e-0a1b-4c5d-8e9f-0123456789ab"
ROW = {"subdomain": "north", "createdBy": "crossplane:north.example.net:default/north"}
ACTIVE = ROW | {
    "state": "active",
    "loadBalancerIP": "192.0.2.20",
    "sovereignFQDN": "north.example.net",
}
RESERVED = ROW | {
    "state": "reserved",
    "expiresAt": "2999-01-01T01:00:00.5+01:00",
    "reservationToken": TOKEN,
}


def after(code, body, *, claim=CLAIM, verb="list", error=None, status=None):
    """Reconcile with a Request that calls itself Ready, and has stored this answer."""
    request = composed(claim).resources["allocation"]
    synced = {"status": "False", "message": error} if error else {"status": "True"}
    request["status"] = {
        "conditions": [{"type": "Ready", "status": "True"}, {"type": "Synced"} | synced],
        "requestDetails": {"url": f"{request['spec']['forProvider']['payload']['baseUrl']}/{verb}"},
        "response": {"statusCode": code, "body": body if body == str(body) else json.dumps(body)},
    }
    return composed(claim, {"allocation": request}, status=status)


STATES = {
    "new": ("Waiting", lambda: composed(CLAIM)),
    "listed": ("Available", lambda: after(200, {"allocations": [ACTIVE]})),
    "just committed": ("Available", lambda: after(200, ACTIVE, verb="commit")),
    "not committed yet": ("Waiting", lambda: after(201, RESERVED, verb="reserve")),
    "pre-allocated": ("Available", lambda: after(201, RESERVED, claim=pool_claim())),
    "lapsed": (
        "Waiting",
        lambda: after(200, RESERVED | {"expiresAt": "2001-01-01T00:00:00Z"}, claim=pool_claim()),
    ),
    "another FQDN": ("Drift", lambda: after(200, ACTIVE | {"sovereignFQDN": "x.example.org"})),
    "another's row": ("Conflict", lambda: after(200, ACTIVE | {"createdBy": "crossplane"})),
    "a second commit": ("Refused", lambda: after(409, {"error": "active"}, verb="commit")),
    "a proxy's page": ("Refused", lambda: after(502, "<html>Bad gateway</html>")),
    "an error with the token": ("Refused", lambda: after(500, {"detail": f"row {TOKEN}"})),
    "a stale answer": ("ProviderError", lambda: after(200, ACTIVE, error=f"bad {TOKEN[:20]}")),
    "a remembered 202": (
        "PartialDNSWrite",
        lambda: after(200, ACTIVE, status={"partialDNSWrite": True}),
    ),
}


@pytest.mark.parametrize("state", STATES)
def test_the_claim_is_ready_only_on_pdms_word(state):
    reason, render = STATES[state]
    rendered = render()
    assert (rendered.condition()["reason"], rendered.ready) == (reason, reason == "Available")
    assert TOKEN[:8] not in json.dumps(rendered.composite)
    assert rendered.resources["allocation"]["spec"]["deletionPolicy"] == "Delete"


def test_the_api_server_takes_every_state(apiserver, claims_apiserver):
    for _, render in STATES.values():
        assert_server_takes(apiserver, render())


FIELDS = st.sampled_from([*ACTIVE, *RESERVED, "allocations", "error", "detail", "message"])
ANSWERS = st.recursive(
    st.none() | st.integers(0, 9) | st.sampled_from([*ACTIVE.values(), *RESERVED.values(), ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=5),
    max_leaves=8,
)


@settings(max_examples=60)
@given(st.sampled_from([0, 200, 201, 202, 403, 409, 500]), ANSWERS)
def test_no_answer_drops_or_changes_the_request(code, body):
    spec = composed(CLAIM).resources["allocation"]["spec"]
    assert after(code, body).resources["allocation"]["spec"] == spec


def test_a_composite_with_no_claim_is_an_owner_of_its_own():
    blueprint = own_blueprint()
    bare = admit(CLAIM | {"kind": "XDynadotPoolAllocation", "metadata": {"name": "north"}}).object
    bare["metadata"] |= {"uid": "1", "labels": {}}
    values = blueprint.values_with_everything
    rendered = reconcile(blueprint.api_of(bare), bare, values, lambda _: [])
    assert rendered.composite["status"]["owner"] == "crossplane:sovereign.example:north"
