"""Two replicas at once, and a broker that is killed between any two of its requests."""

import itertools
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from bp_crossplane.broker import reservations
from bp_crossplane.broker.answers import RefusalError
from bp_crossplane.broker.bindings import Bindings
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.instances import Instances
from bp_crossplane.cluster import ConflictError
from support.broker.platform import ASYNC, Order
from support.broker.shop import DATABASE, NAMESPACE, REDIS, SERVER, SINGLE, TRIPLE, USER


class KilledError(BaseException):
    """No handler of the broker's catches it."""


@pytest.fixture(scope="module")
def replicas(shop, broker):
    with shop.broker() as second:
        yield broker, second


def race(replicas, count, call):
    """Call `call(replica, number)` from many threads at the same moment."""
    start = threading.Barrier(count)

    def run(number):
        start.wait()
        return call(replicas[number % 2], number)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))


def call_of(order, binding="", query=ASYNC, **fields):
    place = {"organization_guid": "acme", "space_guid": "shop"}
    return Call("tests", order.id, binding, query, order.ids | place | fields)


def before_request(inventory, interfere):
    """Call `interfere(method, path, query)` before each request that this broker makes."""
    real = inventory.cluster._request

    def request(method, path, query=None, *args, **options):
        interfere(method, path, query or {})
        return real(method, path, query, *args, **options)

    inventory.cluster._request = request
    return inventory


def dying(shop, writes):
    """A broker that dies after so many writes. What it reads in between changes nothing."""
    done = 0

    def count(method, _path, query):
        nonlocal done
        if done == writes:
            raise KilledError
        done += method != "GET" and "dryRun" not in query

    return before_request(shop.inventory(), count)


def is_killed(operation, call):
    try:
        operation(call)
    except KilledError:
        return True
    return False


def test_fifty_racing_requests_for_one_id_make_one_instance(shop, replicas):
    order = Order(replicas[0], SINGLE)
    replies = race(replicas, 50, lambda replica, _: order.but(broker=replica).provision())
    assert {(reply.status, reply.body.get("operation")) for reply in replies} == {(202, "create")}
    assert shop.get(order)["metadata"]["generation"] == 1
    assert not any(order.id in name for name in shop.secrets())


def test_of_racing_requests_that_differ_only_those_like_the_winner_are_accepted(shop, replicas):
    order, offers = Order(replicas[0], SINGLE), (SINGLE, REDIS, TRIPLE, SERVER, REDIS)
    replies = race(
        replicas, 50, lambda replica, n: order.but(broker=replica, offer=offers[n % 5]).provision()
    )
    (made,) = filter(None, (shop.get(order.but(offer=it)) for it in (SINGLE, REDIS, SERVER)))
    statuses = {True: set(), False: set()}
    for offer, reply in zip(itertools.cycle(offers), replies):
        statuses[offer.plan_id == made["spec"]["compositionRef"]["name"]].add(reply.status)
    assert 202 in statuses[True] <= {202, 422} and statuses[False] <= {409, 422}


def test_of_racing_updates_one_wins(shop, replicas):
    order = shop.provisioned(replicas[0])
    replies = race(
        replicas, 10, lambda it, n: order.but(broker=it).update(parameters={"days": 10 + n})
    )
    days = shop.get(order)["spec"]["parameters"]["days"]
    assert [it.status for it in replies] == [202 if 10 + n == days else 422 for n in range(10)]


def test_of_racing_binds_one_creates(shop, replicas):
    order = shop.provisioned(replicas[0])
    replies = race(replicas, 10, lambda replica, _: order.but(broker=replica).bind("b"))
    assert sorted(reply.status for reply in replies) == [200] * 9 + [201]


def test_a_provision_that_is_killed_anywhere_is_finished_by_its_repeat(shop, broker):
    server = shop.provisioned(broker, SERVER)
    asked = {"parameters": {"parent_reference": server.id}}
    for writes in itertools.count():
        order = Order(broker, DATABASE)
        was_killed = is_killed(Instances(dying(shop, writes)).provision, call_of(order, **asked))
        assert order.provision(**asked).status == order.deprovision().status == 202
        assert not any(order.id in name for name in shop.secrets())
        if not was_killed:
            break
    assert writes == 4, "the reservation, the instance, its parent, and the reservation again"


def test_a_killed_provision_holds_its_id_from_other_services_only_for_a_while(
    shop, broker, monkeypatch
):
    order = Order(broker, SINGLE)
    assert is_killed(Instances(dying(shop, 1)).provision, call_of(order))
    other = order.but(offer=REDIS)
    assert other.provision().error == (422, "ConcurrencyError")
    monkeypatch.setattr(reservations, "SECONDS_HELD", -60)
    assert Instances(shop.inventory()).provision(call_of(other)).status == 202
    assert order.provision().status == 409


@pytest.mark.parametrize("repeats", [True, False], ids=["repeated", "given up"])
def test_a_bind_that_is_killed_anywhere_keeps_one_password_or_none(shop, broker, repeats):
    server = shop.provisioned(broker, SERVER)
    order = shop.provisioned(broker, DATABASE, parameters={"parent_reference": server.id})
    for writes in (1, 2):
        binding = str(uuid.uuid4())
        assert is_killed(Bindings(dying(shop, writes)).bind, call_of(order, binding))
        password = shop.api.get("v1", "Secret", f"{binding}-password", NAMESPACE)
        if repeats:
            assert order.bind(binding).status == 202 and shop.api.get(*USER, binding)
            assert shop.api.get("v1", "Secret", f"{binding}-password", NAMESPACE) == password
            continue
        if order.unbind(binding).status == 202:
            shop.collect(shop.api.get(*USER, binding))
        assert order.unbind(binding).status == 410
        assert password["metadata"]["name"] not in shop.secrets()


def test_a_parent_and_its_new_child_never_cross(shop, broker):
    def once(method_wanted, offer, action):
        pending = [action]

        def interfere(method, path, query):
            is_it = method == method_wanted and offer.kind.lower() in path and "dryRun" not in query
            if is_it and pending:
                assert pending.pop()().status == 202

        return Instances(before_request(shop.inventory(), interfere))

    server, child = shop.provisioned(broker, SERVER), Order(broker, DATABASE)
    asked = {"parameters": {"parent_reference": server.id}}
    with pytest.raises(ConflictError):
        once("DELETE", SERVER, lambda: child.provision(**asked)).deprovision(call_of(server))
    assert server.deprovision().error == (422, "InUseError")

    server, child = shop.provisioned(broker, SERVER), Order(broker, DATABASE)
    asked = {"parameters": {"parent_reference": server.id}}
    with pytest.raises(RefusalError, match="422"):
        once("POST", DATABASE, server.deprovision).provision(call_of(child, **asked))
    assert "deletionTimestamp" in shop.get(child)["metadata"]


def test_a_poll_reads_one_object_however_many_there_are(shop, broker):
    orders = [shop.provisioned(broker), Order(broker, SINGLE)]
    orders[1].provision()
    inventory, requests = shop.inventory(), []
    known = inventory.offerings.all()
    inventory.offerings.all = lambda **_: known  # which is read again by the clock, not by a poll
    before_request(inventory, lambda method, path, _: requests.append((method, path)))
    for order in orders:
        assert Instances(inventory).poll(call_of(order, query={})).status == 200
    folder = "/apis/syn.tools/v1/compositeledgerinstances"
    assert requests == [("GET", f"{folder}/{order.id}") for order in orders]
