"""Schemathesis makes requests from the API's own description, and holds the replies against it."""

import os
from collections import Counter

import pytest
import requests
import schemathesis
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from support.broker.platform import ASYNC, BASIC, HEADERS, Order
from support.broker.shop import DATABASE, REDIS, SERVER, SINGLE, TRIPLE, USER

EXAMPLES = int(os.environ.get("BP_BROKER_EXAMPLES", "10"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
INSTANCE = "/v2/service_instances/{instance_id}"
BINDING = INSTANCE + "/service_bindings/{binding_id}"


@pytest.fixture(scope="module")
def api(specs_dir, broker):
    description = yaml.safe_load((specs_dir / "osb-openapi.yaml").read_text(encoding="utf-8"))
    description["servers"] = [{"url": f"http://{broker.address}"}]
    # The specification's text has these answers, and its OpenAPI file leaves them out.
    error = description["paths"][INSTANCE]["put"]["responses"]["400"]
    for operations in description["paths"].values():
        for operation in operations.values():
            general = dict.fromkeys(("400", "401", "412"), error)
            operation["responses"] = general | operation["responses"]
    description["paths"][INSTANCE]["get"]["responses"]["422"] = error
    loaded = schemathesis.openapi.from_dict(description)
    loaded.config.update(base_url=f"http://{broker.address}")
    return loaded


@pytest.fixture(scope="module")
def send():
    with requests.Session() as session:
        session.trust_env = False

        def checked(case):
            response = case.call(session=session, headers={"Authorization": BASIC}, timeout=120)
            case.validate_response(response, checks=CHECKS)
            return response.status_code

        yield checked


def test_no_generated_request_gets_a_reply_outside_the_specification(shop, broker, api, send):
    secret = {"endpoint": "192.0.2.5", "port": "1", "sentinelPort": "2", "password": "pw"}
    known, seen = shop.provisioned(broker, REDIS, secret), Counter()

    def aim(case):
        """No generator guesses a UUID, so half of the requests are led past those checks."""
        case.headers = {**(case.headers or {}), **HEADERS}
        case.query = {**(case.query or {}), **known.ids, **ASYNC}
        if isinstance(case.body, dict):
            case.body = case.body | known.ids
        if case.path != INSTANCE or case.method in ("GET", "PATCH"):
            case.path_parameters = {**(case.path_parameters or {}), "instance_id": known.id}

    operations = [result.ok() for result in api.get_all_operations()]
    # Any text is a valid ID, so an invalid request has to be given its path.
    path = {"instance_id": "invalid", "binding_id": "invalid"}
    strategies = [operation.as_strategy() for operation in operations] + [
        operation.as_strategy(schemathesis.GenerationMode.NEGATIVE, path_parameters=path)
        for operation in operations
        if operation.body
    ]
    for strategy in strategies:

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=[*HealthCheck]
        )
        @given(strategy, st.booleans())
        def run(case, is_aimed):
            if is_aimed:
                aim(case)
            seen[send(case)] += 1

        run()
    assert len(operations) == 10 and {200, 400, 404, 412} <= seen.keys(), seen


def test_every_answer_of_a_whole_life_is_in_the_specification(shop, broker, api, send):
    def ask(method, path, order, body=None, binding="b", **query):
        place = {"organization_guid": "o", "space_guid": "s"}
        case = api[path][method].Case(
            path_parameters={"instance_id": order.id, "binding_id": f"{binding}-{order.id}"},
            headers={"X-Broker-API-Version": "2.17"},
            query=order.ids | ASYNC | query,
            **({} if body is None else {"body": order.ids | place | body}),
        )
        return send(case)

    def reads(order, path=INSTANCE, **query):
        return [ask("GET", path, order), ask("GET", f"{path}/last_operation", order, **query)]

    order, change = Order(broker, SINGLE), {"plan_id": TRIPLE.plan_id}
    assert [ask("PUT", INSTANCE, order, {}), *reads(order)] == [202, 404, 200]
    shop.report(shop.get(order), secret={"host": "h", "port": "1", "token": "t"})
    assert [ask("PUT", INSTANCE, order, it) for it in ({}, change)] == [200, 409]
    bodies = {}, {}, {"app_guid": "a"}
    assert [ask("PUT", BINDING, order, it) for it in bodies] == [201, 200, 409]
    assert reads(order) == reads(order, BINDING) == [200, 200]
    assert [ask("DELETE", BINDING, order) for _ in range(2)] == [200, 410]
    assert [ask("PATCH", INSTANCE, order, it) for it in ({}, change, {})] == [200, 202, 422]
    assert reads(order) == [422, 200]
    shop.report(shop.get(order), "ReleaseFailed")
    assert [*reads(order), ask("DELETE", INSTANCE, order)] == [200, 200, 202]
    shop.collect(shop.get(order))
    assert reads(order, operation="delete") == [404, 410]

    server = shop.provisioned(broker, SERVER)
    order = shop.provisioned(broker, DATABASE, parameters={"parent_reference": server.id})
    assert [ask("PUT", BINDING, order, {}), *reads(order, BINDING)] == [202, 404, 200]
    assert ask("DELETE", BINDING, order) == 202
    shop.collect(shop.api.get(*USER, f"b-{order.id}"))
    assert reads(order, BINDING, operation="delete") == [404, 410]
