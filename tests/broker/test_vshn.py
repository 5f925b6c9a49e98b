"""What VSHN's broker left on a cluster, written here as its source writes it."""

import uuid

import pytest

from support.blueprint.offerings import SYN
from support.broker.platform import Order, Reply
from support.broker.shop import DATABASE, NAMESPACE, OLD_SECRET, PREMIUM_REDIS, REDIS, SERVER, USER


@pytest.fixture(scope="module", autouse=True, params=["ours", "written for VSHN's broker"])
def xrds(request, shop, broker):
    """XRDs of the second sort say nothing of credentials, bindings or parents."""
    ours = [it for it in shop.objects if it["kind"] == "CompositeResourceDefinition"]
    old = [it for it in ours if it["metadata"]["labels"].get(SYN + "name", "").count("-k8s")]
    silent = dict.fromkeys(SYN + name for name in ("credentials", "binding", "parent-service"))
    for xrd in old if request.param != "ours" else ():
        assert shop.api.patch(xrd, {"metadata": {"annotations": silent}})
    broker.request("GET", "/v2/catalog")
    yield
    for xrd in old:
        shop.api.apply(xrd)
    broker.request("GET", "/v2/catalog")


def left_by_vshn(shop, order, secret, parameters=None, **labels):
    offer = order.offer
    own = {"instance": order.id, "principal": "x", "id": offer.service_id, "plan": offer.plan}
    own |= {"cluster": "services", "sla": offer.plan.partition("-")[2]} | labels
    spec = {"compositionRef": {"name": offer.plan_id}, "parameters": parameters or {}}
    made = shop.api.create(
        {"apiVersion": offer.api_version, "kind": offer.kind}
        | {"metadata": {"name": order.id, "labels": {SYN + key: own[key] for key in own}}}
        | {"spec": spec | {"writeConnectionSecretToRef": OLD_SECRET}}
    )
    shop.report(made, "Waiting" if secret is None else "Available", secret=secret)
    return order


def test_a_redis_and_its_unrecorded_bindings_keep_working(shop, broker):
    secret = {"endpoint": "192.0.2.5", "port": "6379", "sentinelPort": "26379", "password": "pw"}
    order = left_by_vshn(shop, Order(broker, REDIS), secret, {"tls": True})
    metrics = f"http://{order.id}.services.metrics.example.net"
    granted = {
        "host": "192.0.2.5",
        "port": 6379,
        "password": "pw",
        "ca.crt": "",
        "master": f"redis://{order.id}",
        "servers": [{"host": "192.0.2.5", "port": 6379}],
        "sentinels": [{"host": "192.0.2.5", "port": 26379}],
        "metricsEndpoints": [metrics, *(f"{metrics}/redis/{node}" for node in range(3))],
    }
    with shop.unchanged(order):
        assert order.poll().state == order.poll(binding="old").state == "succeeded"
        assert order.fetch() == Reply(200, order.ids | {"parameters": {"tls": True}})
        assert order.provision(parameters={"tls": ["ticked"]}).status == 200
        assert order.provision(parameters={"tls": []}).status == 409
        assert order.fetch("old").body["credentials"] == granted

    assert [order.unbind("old").status for _ in range(2)] == [200, 410]
    assert (order.fetch("old").status, order.fetch("older").status) == (404, 200)
    assert order.bind("old") == Reply(201, {"credentials": granted})

    accepted = order.update(plan_id=PREMIUM_REDIS.plan_id)
    shop.report(shop.get(order))
    assert order.poll(accepted).state == "succeeded"
    assert order.fetch().body["parameters"] == {"tls": True}
    assert order.fetch("older").status == 200
    assert order.deprovision().status == 202


def test_a_provision_that_was_under_way_is_seen_through(shop, broker):
    order = left_by_vshn(shop, Order(broker, REDIS), None)
    assert (order.poll().state, order.provision().status) == ("in progress", 202)
    assert order.bind("b").error == (422, "ConcurrencyError")
    shop.report(shop.get(order))
    assert order.poll().state == "succeeded"


def test_a_database_and_its_user_keep_working(shop, broker):
    secret = {"endpoint": "192.0.2.7", "port": "3306", "password": "pw"}
    server = left_by_vshn(shop, Order(broker, SERVER), secret)
    within = {"parent_reference": server.id}
    database = left_by_vshn(shop, Order(broker, DATABASE), secret, within, parent=server.id)
    binding, labels = str(uuid.uuid4()), {SYN + "instance": database.id, SYN + "parent": server.id}
    password = {"namespace": NAMESPACE, "name": f"{binding}-password", "labels": labels}
    shop.write_secret(password, {"password": "pw"})
    spec = {"compositionRef": {"name": "mariadb-user"}, "parameters": within}
    user = shop.api.create(
        {"apiVersion": USER[0], "kind": USER[1], "metadata": {"name": binding, "labels": labels}}
        | {"spec": spec | {"writeConnectionSecretToRef": OLD_SECRET}}
    )
    shop.report(user)

    place, metrics = f"192.0.2.7:3306/{database.id}", f"http://{server.id}.services"
    uri = f"mysql://{binding}:pw@{place}?reconnect=true"
    granted = {
        "host": "192.0.2.7",
        "hostname": "192.0.2.7",
        "port": 3306,
        "name": database.id,
        "database": database.id,
        "username": binding,
        "password": "pw",
        "uri": uri,
        "database_uri": uri,
        "jdbcUrl": f"jdbc:mysql://{place}?user={binding}&password=pw",
        "jdbcUrlMariaDb": f"jdbc:mariadb://{place}?user={binding}&password=pw",
        "metricsEndpoints": [
            f"{metrics}.metrics.example.net{path}"
            for path in ("", "/mariadb/0", "/mariadb/1", "/mariadb/2")
        ],
    }
    assert database.fetch(binding).body["credentials"] == granted
    assert database.bind(binding) == Reply(200, {"credentials": granted})
    assert server.bind("b").error == (422, "BindingNotSupported")
    assert server.deprovision().error == database.deprovision().error == (422, "InUseError")

    accepted = database.unbind(binding)
    shop.collect(shop.api.get(*USER, binding))
    assert database.poll(accepted, binding).status == 410
    assert password["name"] not in shop.secrets()
