"""What the XRDs admit, offline and on a real API server."""

import pytest

from support.blueprint.shipped import admit
from support.kube.verdicts import assert_server_blames, blamed
from support.provider_http.gateway import BUDGET, busbar_claim

REF = {"name": "llm"}
DATE = "2999-01-01T00:00:00Z"
FREE = {"group": None, "unlimited": True}


def limit(**fields):
    return {"limits": [{name: it for name, it in (BUDGET | fields).items() if it is not None}]}


# For each kind: the parameters, and the field at fault if there is one.
NEW = {
    "VirtualKey": [
        ({"group": None, "groupRef": REF}, None),
        ({"group": "user:ada@example.org", "parent": "org", "unlimited": False}, None),
        (FREE, None),
        ({"group": None}, "groupRef"),
        ({"group": None, "unlimited": False}, "groupRef"),
        ({"unlimited": True}, "unlimited"),
        ({"groupRef": REF}, "group"),
        ({"group": ""}, "group"),
        (FREE | {"parent": "org"}, "parent"),
        ({"allowedPools": []}, "allowedPools"),
        ({"allowedPools": [""]}, "allowedPools[0]"),
        ({"name": "n" * 257}, "name"),
        *(({"expiresIn": it}, None) for it in ("3650d", "87600h", "5256000m", "315360000s")),
        *(
            ({"expiresIn": it}, "expiresIn")
            for it in ("3651d", "87601h", "5256001m", "315360001s", "0d", "1w", "1h30m", "d")
        ),
        ({"expiresAt": "2999-01-01T00:00:00+02:00"}, None),
        ({"expiresAt": "2999-02-30T00:00:00Z"}, "expiresAt"),
        ({"expiresAt": "2999-01-01"}, "expiresAt"),
        ({"expiresIn": "1d", "expiresAt": DATE}, "expiresAt"),
        ({"labels": {f"_{n}": "v" * 256 for n in range(16)}}, None),
        ({"labels": {f"_{n}": "v" for n in range(17)}}, "labels"),
        *(({"labels": {it: "v"}}, "labels") for it in ("1a", "a-b", "a" * 65, "model", "key")),
        ({"labels": {"a": "v" * 257}}, "labels.a"),
        ({"maxBudgetCents": 1}, "maxBudgetCents"),
    ],
    "Group": [
        (limit(metric="concurrent", per=None), None),
        (limit(pool="frontier", downgradeTo="fast"), None),
        ({"limits": None, "parent": "org"}, None),
        ({"limits": None}, "limits"),
        ({"limits": []}, "limits"),
        ({"parent": "org", "parentRef": REF}, "parentRef"),
        ({"parent": "{{a:b:c}}"}, "parent"),
        (limit(pool="{{a:b:c}}"), "limits[0].pool"),
        (limit(per=None), "limits[0].per"),
        (limit(per="week"), "limits[0].per"),
        (limit(amount=0), "limits[0].amount"),
        (limit(amount=2**53), "limits[0].amount"),
        (limit(metric="concurrent"), "limits[0].metric"),
        (limit(metric="concurrent", per=None, pool="fast"), "limits[0].metric"),
        (limit(downgradeTo="fast"), "limits[0].downgradeTo"),
        (limit(metric="tokens", pool="a", downgradeTo="b"), "limits[0].downgradeTo"),
        (limit(pool="a", downgradeTo="a"), "limits[0].downgradeTo"),
        ({"childLimits": limit(per=None)["limits"]}, "childLimits[0].per"),
    ],
    "Hook": [
        ({"kind": "gate", "prompt": "rw", "user": "ro", "onError": "other-hook"}, None),
        ({"at": "response", "priority": 65535, "settings": {"a": [{"b": 1}]}}, None),
        ({"kind": "filter"}, "kind"),
        ({"plugin": None}, "plugin"),
        ({"prompt": "rw"}, "prompt"),
        ({"prompt": False}, "prompt"),
        ({"user": "rw"}, "user"),
        ({"timeoutMs": 0}, "timeoutMs"),
        ({"priority": 65536}, "priority"),
        ({"onError": "cheapest"}, "onError"),
        ({"onEmpty": "nothing"}, "onEmpty"),
        ({"at": "completion"}, "at"),
        ({"kind": "gate", "at": "request"}, "at"),
        ({"settings": "{}"}, "settings"),
        ({"settings": {f"k{n}": n for n in range(257)}}, "settings"),
    ],
    "Config": [
        ({"document": {"config": {"a": {"b": []}}, "providers": {"c": {}}}}, None),
        ({"document": "config: {}"}, "document"),
        ({"document": {"providers": {}}}, "document.config"),
        ({"document": {"config": {}}}, "document.config"),
        ({"document": {"config": {"a": 1}, "pools": {}}}, "document.pools"),
    ],
}
MINTED = {
    "name": ("a", "b"),
    "parent": ("a", "b"),
    "allowedPools": (["a"], ["a", "b"]),
    "expiresIn": ("1d", "2d"),
    "expiresAt": (DATE, "2998-01-01T00:00:00Z"),
    "labels": ({"a": "1"}, {"a": "2"}),
    "issueAwsCredential": (True, False),
}
CHANGES = {
    "VirtualKey": [
        ({}, {"enabled": False, "group": "other"}, None),
        ({}, FREE, None),
        ({"allowedPools": ["a", "b"]}, {"allowedPools": ["b", "a"]}, None),
        *(
            ({field: old}, {field: new}, field)
            for field, (first, second) in MINTED.items()
            for old, new in [(first, second), (first, None), (None, first)]
        ),
    ],
    "Group": [({}, limit(amount=1) | {"parent": "org"}, None)],
    "Hook": [
        ({}, {"plugin": "other", "prompt": "no", "timeoutMs": 50}, None),
        ({}, {"kind": "gate"}, "kind"),
        ({}, {"prompt": "ro"}, "prompt"),
        ({"user": "ro"}, {}, "user"),
    ],
}
CASES = [(None, busbar_claim(kind, **new), field) for kind in NEW for new, field in NEW[kind]] + [
    (busbar_claim(kind, **old), busbar_claim(kind, **new), field)
    for kind in CHANGES
    for old, new, field in CHANGES[kind]
]


@pytest.mark.parametrize(
    ("old", "new", "field"), CASES, ids=[f"{new['kind']}-{field}" for _, new, field in CASES]
)
def test_a_claim_is_refused_for_its_mistake_alone(old, new, field):
    assert blamed(new, old) == {field} - {None}


def test_the_api_server_agrees(claims_apiserver):
    for old, new, field in CASES:
        assert_server_blames(claims_apiserver, new, old, field)


def test_a_key_claim_must_name_its_secret_and_a_composite_need_not(claims_apiserver):
    claim = busbar_claim("VirtualKey")
    del claim["spec"]["writeConnectionSecretToRef"]
    assert blamed(claim) == {"spec.writeConnectionSecretToRef"}
    assert_server_blames(claims_apiserver, claim, None, "spec.writeConnectionSecretToRef")
    composite = claim | {"kind": "XBusbarVirtualKey", "metadata": {"name": "a"}}
    assert not admit(composite).violations and claims_apiserver.dry_run_create(composite)
