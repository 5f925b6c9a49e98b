"""Bindings that share the instance's credentials, and those that are composites of their own."""

import base64
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.blueprint.offerings import SYN
from support.broker.platform import Offer, Reply
from support.broker.shop import DATABASE, LEDGER_SECRET, NAMESPACE, SERVER, TRIPLE, USER

BUSY = (422, "ConcurrencyError")
VALKEY = Offer(
    *("syn.tools/v1", "CompositeValkeyInstance", "1839ed13-f256-4a06-910e-d618136d1d3d"),
    *("f18b860a-5b2d-4ef9-8d5d-c45f608ab8e7", "small"),
)


@pytest.fixture
def database(shop, broker):
    server = shop.provisioned(broker, SERVER, {"endpoint": "192.0.2.7", "port": "3306"})
    return shop.provisioned(broker, DATABASE, {}, parameters={"parent_reference": server.id})


def test_a_binding_from_bind_to_unbind(shop, broker):
    order, app = shop.provisioned(broker), {"bind_resource": {"app_guid": "shop"}}
    url = f"https://ledger.example.net:8443/{order.id}"
    granted = {"credentials": {"url": url, "port": 8443, "token": LEDGER_SECRET["token"]}}
    with shop.unchanged(order):
        assert order.fetch("A/1").status == order.poll(binding="A/1").status == 404
        assert order.but(offer=TRIPLE).bind("A/1").status == 400

    assert order.bind("A/1", **app) == Reply(201, granted)
    with shop.unchanged(order):
        assert order.bind("A/1", query={}, **app) == Reply(200, granted)
        assert order.bind("A/1").status == 409
        assert order.bind("A/1", **app, parameters={"a": 1}).status == 409
        assert order.fetch("A/1") == Reply(200, granted | {"parameters": {}})
        assert order.poll(binding="A/1").state == "succeeded"
        assert order.fetch("a/1").status == 404

    shop.report(shop.get(order), "ProviderError")
    assert order.unbind("A/1") == Reply(200, {})
    assert (order.unbind("A/1").status, order.fetch("A/1").status) == (410, 404)


def test_without_a_shape_the_credentials_are_the_whole_secret_once_it_is_complete(shop, broker):
    secret = {"endpoint": "10.0.0.1", "port": "6379", "username": "default"}
    order = shop.provisioned(broker, VALKEY, secret)
    with shop.unchanged(order):
        assert order.bind("b").error == BUSY
    secret["password"] = "${instance.id} é"
    shop.report(shop.get(order), secret=secret)
    assert order.bind("b") == Reply(201, {"credentials": secret})


def test_the_next_instance_of_an_id_has_none_of_the_bindings(shop, broker):
    order = shop.provisioned(broker)
    order.bind("b")
    order.deprovision()
    shop.collect(shop.get(order))
    order.provision()
    shop.report(shop.get(order))
    assert (order.fetch().status, order.fetch("b").status) == (200, 404)


def test_a_service_that_is_not_bindable_says_so(shop, broker):
    assert shop.provisioned(broker, SERVER).bind("b").error == (422, "BindingNotSupported")


def test_a_composed_binding_from_bind_to_unbind(shop, database):
    binding, parent = str(uuid.uuid4()), shop.get(database)["metadata"]["labels"][SYN + "parent"]
    accepted = database.bind(binding)
    user = shop.api.get(*USER, binding)
    assert accepted == Reply(202, {"operation": "create"}) == database.bind(binding)
    assert user["spec"]["compositionRef"] == {"name": "mariadb-user"}
    assert user["spec"]["parameters"] == {"parent_reference": parent}
    assert user["metadata"]["labels"][SYN + "instance"] == database.id
    assert database.poll(accepted, binding).state == "in progress"
    assert database.fetch(binding).status == 404
    assert database.bind(binding, app_guid="another").status == 409

    shop.report(user)
    assert database.poll(accepted, binding).state == "succeeded"
    secret = shop.api.get("v1", "Secret", f"{binding}-password", NAMESPACE)
    password = base64.b64decode(secret["data"]["password"]).decode()
    granted = database.fetch(binding).body["credentials"]
    assert len(password) >= 32
    uri = f"mysql://{binding}:{password}@192.0.2.7:3306/{database.id}?reconnect=true"
    assert (granted["uri"], granted["port"]) == (uri, 3306)
    assert granted["metricsEndpoints"][0] == f"http://{parent}.services.metrics.example.net"
    assert database.bind(binding) == Reply(200, {"credentials": granted})
    assert database.deprovision().error == (422, "InUseError")

    accepted = database.unbind(binding)
    assert accepted.status == 202 and database.unbind(binding) == accepted
    assert database.poll(accepted, binding).state == "in progress"
    assert database.bind(binding).error == BUSY
    assert f"{binding}-password" in shop.secrets(), "the provider needs it to remove the user"
    shop.collect(shop.api.get(*USER, binding))
    assert database.poll(accepted, binding).status == 410
    assert f"{binding}-password" not in shop.secrets()
    assert (database.unbind(binding).status, database.deprovision().status) == (410, 202)


def test_for_a_platform_that_cannot_poll_the_broker_waits(shop, database):
    binding = str(uuid.uuid4())

    def user():
        return shop.api.get(*USER, binding)

    with ThreadPoolExecutor(1) as platform:
        bound = platform.submit(database.bind, binding, query={})
        shop.api.wait("the user", user)
        shop.report(user())
        assert bound.result().status == 201
        assert bound.result().body["credentials"]["username"] == binding

        unbound = platform.submit(database.unbind, binding, query={})
        shop.api.wait("its deletion", lambda: "deletionTimestamp" in user()["metadata"])
        shop.collect(user())
        assert unbound.result() == Reply(200, {})
    assert f"{binding}-password" not in shop.secrets()


def test_a_binding_takes_nothing_of_another(shop, broker, database):
    other = shop.provisioned(broker, DATABASE, {}, parameters=database.fetch().body["parameters"])
    binding, strangers = str(uuid.uuid4()), str(uuid.uuid4())
    database.bind(binding)
    shop.write_secret({"namespace": NAMESPACE, "name": f"{strangers}-password"}, {"password": "x"})
    with shop.unchanged(other):
        for taken in (binding, strangers):
            replies = other.bind(taken), other.fetch(taken), other.unbind(taken)
            assert [reply.status for reply in replies] == [409, 404, 410]
    assert "deletionTimestamp" not in shop.api.get(*USER, binding)["metadata"]
