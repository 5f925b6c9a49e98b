"""Logins, headers, limits, the log and the metrics."""

import base64
import contextlib
import http.client
import json
import re
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from bp_crossplane.broker.dispatch import failure
from bp_crossplane.broker.logins import Logins
from bp_crossplane.broker.settings import read_settings
from bp_crossplane.errors import BpError
from support.broker.platform import BASIC, DEADLINE, HEADERS, PASSWORD, USERNAME, Order
from support.broker.shop import LEDGER_SECRET, REDIS, SINGLE

KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))


def basic(text):
    return "Basic " + base64.b64encode(text.encode()).decode()


def bearer(key=KEY, algorithm="ES256", **claims):
    return "Bearer " + jwt.encode({"sub": "ana@example.net"} | claims, key, algorithm)


def pem_of(key):
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def logins(key_life=300, **env):
    return Logins(read_settings({"OSB_NAMESPACE": "broker"} | env).login, key_life)


def counted(broker, name):
    text = broker.request("GET", "/metrics", headers={}).body
    return int((re.findall(rf"(?m)^{re.escape(name)} (\d+)$", text) or [0])[0])


def test_nothing_but_health_and_metrics_is_served_without_the_login(broker):
    failed = counted(broker, "osb_failed_authentication_attempts_total")
    wrong = ["", "Basic", "Basic !", "Basic é", "Digest x", bearer(), basic(USERNAME)]
    wrong += [basic(f"{USERNAME}:{PASSWORD}x"), basic(f"other:{PASSWORD}"), basic(":")]
    binding = "/v2/service_instances/a/service_bindings/b"
    calls = [("GET", "/v2/catalog", each) for each in wrong]
    for path in ("/v2/service_instances/a", binding):
        calls += [(method, path, "") for method in ("GET", "PUT", "DELETE")]
        calls.append(("GET", f"{path}/last_operation", ""))
    calls.append(("PATCH", "/v2/service_instances/a", ""))
    for method, path, header in calls:
        reply = broker.request(method, path, headers=HEADERS | {"Authorization": header})
        assert reply.status == 401 and reply.headers["WWW-Authenticate"].startswith("Basic ")
    assert broker.request("GET", "/healthz", headers={}).status == 200
    assert counted(broker, "osb_failed_authentication_attempts_total") == failed + len(calls)


def test_requests_are_counted_by_operation_and_status(broker):
    name = 'osb_total_broker_api_requests_total{operation="instances.fetch",code="404"}'
    before = counted(broker, name)
    Order(broker, SINGLE).fetch()
    assert counted(broker, name) == before + 1


@pytest.mark.parametrize(
    ("version", "status"), [("2.17", 200), ("2.13", 200), ("", 400), ("3.0", 412), ("abc", 412)]
)
def test_the_version_is_checked_and_the_requests_identity_comes_back(broker, version, status):
    headers = {"X-Broker-API-Version": version, "X-Broker-API-Request-Identity": "r-1"}
    reply = broker.request("GET", "/v2/catalog", headers=HEADERS | headers)
    assert (reply.status, reply.headers["X-Broker-API-Request-Identity"]) == (status, "r-1")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "JSON object"),
        (b"[]", "JSON object"),
        (b'{"service_id": "\xff"}', "UTF-8"),
        (b'{"parameters": {"days": NaN}}', "not finite"),
        (b'{"parameters": {"days": 1e999}}', "not finite"),
        (b'{"a": ' + b"9" * 5000 + b"}", "JSON object"),
        (b'{"a": ' + b"[" * 40 + b"]" * 40 + b"}", "nested"),
        (b"[" * 30000, "JSON object"),
    ],
    ids=range(8),
)
def test_a_malformed_body_is_refused(broker, body, words):
    reply = broker.request("PUT", "/v2/service_instances/a", body)
    assert reply.status == 400 and words in reply.body["description"]


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        (("Content-Length", str(10**12)), b""),
        (("Transfer-Encoding", "chunked"), b"fffff\r\n" + b" " * 66_000),
    ],
    ids=["announced", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_arrived(broker, header, sent):
    connection = http.client.HTTPConnection(broker.address, timeout=DEADLINE)
    with contextlib.closing(connection):
        connection.putrequest("PUT", "/v2/service_instances/a")
        for name, value in (*HEADERS.items(), header):
            connection.putheader(name, value)
        connection.endheaders(sent)
        assert connection.getresponse().status == 413


def test_other_paths_and_methods_get_json_too(broker):
    replies = broker.request("GET", "/v2/catalog/"), broker.request("POST", "/v2/catalog")
    assert [(it.status, [*it.body]) for it in replies] == [
        (404, ["description"]),
        (405, ["description"]),
    ]


def test_no_credential_reaches_the_log(shop, broker, caplog):
    order = shop.provisioned(broker, parameters={"passphrase": "an-open-secret"})
    assert order.bind("b").status == 201
    assert (
        "an-open-secret"
        in order.update(parameters={"audit": {"level": "an-open-secret"}}).body["description"]
    )
    assert f"PUT {order.path}/service_bindings/b 201" in broker.log
    hidden = ["an-open-secret", PASSWORD, BASIC.split()[1], LEDGER_SECRET["token"]]
    assert [each for each in hidden if each in broker.log] == []

    try:
        int(PASSWORD)
    except ValueError as error:
        answer = failure(error)
    assert answer.status == 500 and "ValueError" in caplog.text
    assert PASSWORD not in caplog.text + json.dumps(answer.body)


def test_a_bearer_is_served_only_the_listed_services_under_vshns_plan_rules(shop, tmp_path):
    (tmp_path / "keys.pem").write_bytes(pem_of(OTHER_KEY) + pem_of(KEY))
    env = {"OSB_JWT_KEYS_PEM_URL": (tmp_path / "keys.pem").as_uri()}
    env |= {"OSB_SERVICE_IDS": f"{SINGLE.service_id}, unknown", "OSB_PLAN_UPDATE_SIZE_RULES": ""}
    with shop.broker(**env) as broker:
        order, headers = Order(broker, SINGLE), HEADERS | {"Authorization": bearer()}
        body = order.ids | {"organization_guid": "o", "space_guid": "s"}
        accepted = broker.request("PUT", order.path, body, headers, accepts_incomplete="true")
        assert accepted.status == 202
        assert "ana@example.net" in json.dumps(shop.get(order)["metadata"]["annotations"])

        (service,) = broker.request("GET", "/v2/catalog").body["services"]
        assert Order(broker, REDIS).provision().status == 400
        shop.report(shop.get(order))
        refused = order.update(plan_id=service["plans"][1]["id"])
        assert refused.status == 422 and "SIZE_RULES" in refused.body["description"]
        assert "OSB_SERVICE_IDS names unknown" in broker.log


def test_a_token_must_be_signed_current_and_meant_for_this_broker(tmp_path):
    rsa_key = rsa.generate_private_key(65537, 2048)
    keys = [
        jwt.algorithms.RSAAlgorithm.to_jwk(rsa_key.public_key(), as_dict=True),
        jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True),
    ]
    (tmp_path / "keys.json").write_text(json.dumps({"keys": keys}))
    judge = logins(
        OSB_JWT_KEYS_JWK_URL=(tmp_path / "keys.json").as_uri(),
        OSB_USERNAME_CLAIM="email",
        OSB_JWT_ISSUER="us",
        OSB_JWT_AUDIENCE="broker",
    )
    good = {"email": "ana", "iss": "us", "aud": "broker", "exp": time.time() + 3600}
    assert judge.principal(bearer(**good)) == judge.principal(bearer(rsa_key, "PS256", **good))
    assert judge.principal(bearer(**good)) == "ana"
    changes = {"exp": 1, "nbf": time.time() + 3600, "iss": "them", "aud": "other", "email": 7}
    wrong = [bearer(**good | {name: value}) for name, value in changes.items()]
    wrong += [bearer(OTHER_KEY, **good), bearer(None, "none", **good), "Bearer a.b.c", basic(":")]
    wrong += [
        bearer("x" * 32, "HS256", **good),
        bearer(ec.generate_private_key(ec.SECP384R1()), "ES384", **good),
    ]
    assert [judge.principal(header) for header in wrong] == [None] * len(wrong)


def test_rotated_keys_are_followed_and_an_outage_keeps_the_last(tmp_path):
    path = tmp_path / "keys.pem"
    path.write_bytes(pem_of(KEY))
    judge = logins(key_life=0, OSB_JWT_KEYS_PEM_URL=path.as_uri())
    path.write_bytes(pem_of(OTHER_KEY))
    assert not judge.principal(bearer())
    path.unlink()
    assert judge.principal(bearer(OTHER_KEY))


@pytest.mark.parametrize("variable", ["OSB_JWT_KEYS_JWK_URL", "OSB_JWT_KEYS_PEM_URL"])
def test_keys_that_cannot_be_used_stop_the_start(tmp_path, variable):
    (tmp_path / "empty").write_text("[]")
    for url, words in {
        "http://127.0.0.1:1/keys": "must start with https://",
        (tmp_path / "absent").as_uri(): "cannot read",
        (tmp_path / "empty").as_uri(): "no usable public key",
    }.items():
        with pytest.raises(BpError, match=words):
            logins(**{variable: url})
