"""An instance's life over HTTP, on a real API server and under the chart's role."""

import json

import pytest

from bp_crossplane.blueprint import broker_catalog
from bp_crossplane.broker.dispatch import failure
from bp_crossplane.cluster import failures
from support.blueprint.offerings import SYN
from support.broker.platform import Order, Reply
from support.broker.shop import (
    DATABASE,
    LARGE_REDIS,
    NAMESPACE,
    PREMIUM_REDIS,
    REDIS,
    SERVER,
    SINGLE,
    TRIPLE,
)

BUSY, NEEDS_ASYNC = (422, "ConcurrencyError"), (422, "AsyncRequired")


def test_the_catalog_from_the_cluster_is_that_from_the_sources(shop, broker):
    assert broker.request("GET", "/v2/catalog") == Reply(200, broker_catalog(shop.blueprint))


def test_a_provision_from_its_first_request_to_its_last_repeat(shop, broker):
    order, asked = Order(broker, SINGLE), {"parameters": {"audit": {"level": "low"}}}
    assert order.provision(query={}, **asked).error == NEEDS_ASYNC
    assert (shop.get(order), order.poll().status) == (None, 404)

    accepted = order.provision(**asked, context={"platform": "ours"}, unknown_field=1)
    made = shop.get(order)
    assert accepted.status == 202
    assert made["spec"] == {
        "compositionRef": {"name": SINGLE.plan_id},
        "compositionUpdatePolicy": "Automatic",
        "parameters": {"audit": {"level": "low"}, "days": 7},
        "writeConnectionSecretToRef": {
            "namespace": NAMESPACE,
            "name": f"compositeledgerinstance.{order.id}",
        },
    }
    assert {key: it for key, it in made["metadata"]["labels"].items() if it} == {
        SYN + "id": SINGLE.service_id,
        SYN + "name": "ledger",
        SYN + "plan": "single",
        SYN + "cluster": "east",
        SYN + "instance": order.id,
        SYN + "principal": "marketplace",
    }
    request = json.loads(made["metadata"]["annotations"]["broker.syn.tools/request"])
    assert request["context"] == {"platform": "ours"}
    with shop.unchanged(order):
        assert order.provision(**asked) == accepted
        assert order.poll(accepted).state == "in progress"
        assert order.poll(accepted).headers["Retry-After"]
        assert order.fetch().status == 404
        assert order.update(parameters={"days": 1}).error == order.bind("early").error == BUSY

    shop.report(made)
    assert order.poll(accepted).state == order.poll().state == "succeeded"
    with shop.unchanged(order):
        assert order.provision(**asked) == order.provision(query={}, **asked) == Reply(200, {})
        assert order.provision(parameters=made["spec"]["parameters"]).status == 200
        assert order.fetch() == Reply(200, order.ids | {"parameters": made["spec"]["parameters"]})
        others = [
            order.provision(),
            order.provision(parameters={"unknown": 1}),
            order.provision(**asked, space_guid="another"),
            order.but(offer=TRIPLE).provision(**asked),
            order.but(offer=REDIS).provision(),
        ]
    assert [reply.status for reply in others] == [409] * 5


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"parameters": {"dayz": 1}}, 'unknown field "spec.parameters.dayz"'),
        ({"parameters": {"days": 0}}, "greater than or equal to 1"),
        ({"parameters": {"days": "7"}}, "must be of type integer"),
        ({"parameters": []}, "parameters must be an object"),
        ({"plan_id": REDIS.plan_id}, "no plan of ledger"),
        ({"service_id": "nothing"}, "no service"),
        ({"service_id": 1}, "service_id must be text"),
        ({"plan_id": "", "space_guid": None}, "lacks plan_id and space_guid"),
    ],
)
def test_a_bad_provision_is_refused_and_leaves_nothing(shop, broker, fields, words):
    order = Order(broker, SINGLE)
    with shop.unchanged(order):
        refused = order.provision(**fields)
    assert refused.status == 400 and words in refused.body["description"]


@pytest.mark.parametrize(
    ("verdict", "state"),
    [
        ({"reason": "Waiting"}, "in progress"),
        ({"reason": "ProviderError"}, "in progress"),
        ({"reason": "Unavailable"}, "in progress"),
        ({"reason": "ReconcileError"}, "in progress"),
        ({"reason": "ReleaseFailed", "age": 1}, "in progress"),
        ({"reason": "Available", "age": 1}, "in progress"),
        ({"reason": "Available", "plan": "triple"}, "in progress"),
        ({"reason": "ReleaseFailed"}, "failed"),
        ({"reason": "InvalidParameters"}, "failed"),
    ],
)
def test_only_a_final_verdict_on_the_present_spec_ends_a_provision(shop, broker, verdict, state):
    order = Order(broker, SINGLE)
    accepted = order.provision()
    shop.report(shop.get(order), **verdict)
    assert order.poll(accepted).state == state


def test_an_outcome_never_changes(shop, broker):
    healthy, broken = shop.provisioned(broker), Order(broker, SINGLE)
    accepted = broken.provision()
    for order in (healthy, broken):
        shop.report(shop.get(order), "ReleaseFailed")
    assert (healthy.poll().state, healthy.fetch().status) == ("succeeded", 200)
    assert broken.poll().body == {"state": "failed", "description": "Because of ReleaseFailed."}

    shop.report(shop.get(broken))
    assert (broken.poll(accepted).state, broken.fetch().status) == ("failed", 404)
    assert broken.update(parameters={"days": 1}).error == broken.bind("b").error == (422, None)
    assert broken.deprovision().status == 202


def test_an_update_merges_parameters_changes_the_plan_and_keeps_the_cluster(shop, broker):
    old = {"days": 3, "passphrase": "kept", "audit": {"level": "low", "contact": "ops"}}
    order = shop.provisioned(broker, parameters=old)
    change = {"plan_id": TRIPLE.plan_id, "parameters": {"days": None, "audit": {"level": "high"}}}
    with shop.unchanged(order):
        assert order.update() == order.update(query={}, **order.ids) == Reply(200, {})
        assert order.update(parameters={"days": 3}).status == 200
        assert order.update(query={}, **change).error == NEEDS_ASYNC
        assert order.update(parameters={"dayz": 1}).status == 400
        assert order.update(plan_id=REDIS.plan_id).status == 400
        assert order.but(offer=REDIS).update().status == order.but(id="no").update().status == 400
        newer = {"version": "2.0.0"}
        assert order.update(maintenance_info=newer).error == (422, "MaintenanceInfoConflict")

    accepted = order.update(**change)
    assert accepted.status == 202
    with shop.unchanged(order):
        assert order.update(**change) == accepted
        assert order.poll(accepted).state == order.poll().state == "in progress"
        assert order.update(parameters={"days": 1}).error == order.fetch().error == BUSY

    changed = shop.get(order)
    assert [changed["metadata"]["labels"][SYN + it] for it in ("plan", "cluster")] == [
        "triple",
        "east",
    ]
    shop.report(changed)
    assert order.poll(accepted).state == "succeeded"
    new = {"days": 7, "passphrase": "kept", "audit": {"level": "high", "contact": "ops"}}
    assert order.fetch().body == order.but(offer=TRIPLE).ids | {"parameters": new}


def test_a_failed_update_is_undone_and_never_blamed_on_the_provision(shop, broker):
    order = shop.provisioned(broker, parameters={"days": 3})
    before = shop.get(order)
    change = {"plan_id": TRIPLE.plan_id, "parameters": {"days": 9, "passphrase": "new"}}
    accepted = order.update(**change)
    shop.report(shop.get(order), "ReleaseFailed")

    assert order.poll(accepted).body == {
        "state": "failed",
        "description": "Because of ReleaseFailed. The update is undone.",
        "instance_usable": True,
        "update_repeatable": True,
    }
    after = shop.get(order)
    assert after["spec"] == before["spec"]
    assert after["metadata"]["labels"] == before["metadata"]["labels"]
    assert order.poll(Reply(202, {"operation": "create"})).state == "succeeded"
    again = order.update(**change)
    assert (order.poll(again).state, order.poll(accepted).state) == ("in progress", "failed")
    assert order.poll(Reply(202, {"operation": "never"})).status == 400


def test_an_update_that_the_xrd_will_not_have_undone_still_ends(shop, broker):
    order = shop.provisioned(broker, parameters={"pages": 1})
    accepted = order.update(parameters={"pages": 2})
    hasty = shop.inventory(OSB_UPDATE_TIMEOUT="1ns")
    hasty.settled(hasty.find(order.id, SINGLE.service_id))
    assert order.poll(accepted).state == "in progress"
    shop.report(shop.get(order), "ReleaseFailed")
    assert order.poll(accepted).body["description"] == "Because of ReleaseFailed."
    assert order.update(parameters={"pages": 3}).status == 202


def test_time_alone_fails_an_update_but_never_a_provision(shop, broker):
    new, old = Order(broker, SINGLE), shop.provisioned(broker)
    new.provision()
    old.update(plan_id=TRIPLE.plan_id)
    hasty = shop.inventory(OSB_UPDATE_TIMEOUT="1ns")
    for order in (new, old):
        hasty.settled(hasty.find(order.id, SINGLE.service_id))
    assert (new.poll().state, old.poll().state) == ("in progress", "failed")
    assert old.fetch().body["plan_id"] == SINGLE.plan_id


def test_the_size_and_the_sla_change_one_at_a_time(shop, broker):
    order = shop.provisioned(broker, PREMIUM_REDIS)
    with shop.unchanged(order):
        refused = order.update(plan_id=LARGE_REDIS.plan_id)
    assert refused.status == 422 and "at once" in refused.body["description"]
    assert order.update(plan_id=REDIS.plan_id).status == 202
    assert shop.get(order)["metadata"]["labels"][SYN + "sla"] == "standard"


def test_a_deprovision_is_over_only_when_all_is_gone(shop, broker):
    order = Order(broker, SINGLE)
    provision = order.provision()
    with shop.unchanged(order):
        assert order.deprovision(query={}).error == NEEDS_ASYNC
        assert order.but(offer=REDIS).deprovision().status == 400
        assert broker.request("DELETE", order.path, accepts_incomplete="true").status == 400

    accepted = order.deprovision()
    assert accepted.status == 202 and order.deprovision() == accepted
    assert order.poll(accepted).state == order.poll().state == "in progress"
    assert order.poll(provision).state == "failed"
    assert order.provision().error == order.update().error == BUSY

    shop.collect(shop.get(order))
    assert order.poll(accepted).status == order.deprovision().status == 410
    assert order.poll(provision).status == order.fetch().status == 404
    assert order.provision().status == 202


def test_a_child_needs_its_parent_and_holds_it(shop, broker):
    server, ledger = shop.provisioned(broker, SERVER), shop.provisioned(broker)
    for wrong in ({}, {"parent_reference": "absent"}, {"parent_reference": ledger.id}):
        assert Order(broker, DATABASE).provision(parameters=wrong).status == 400
    database = shop.provisioned(broker, DATABASE, parameters={"parent_reference": server.id})
    assert shop.get(database)["metadata"]["labels"][SYN + "parent"] == server.id
    assert database.update(parameters={"parent_reference": ledger.id}).status == 422
    assert server.deprovision().error == (422, "InUseError")

    database.deprovision()
    shop.collect(shop.get(database))
    assert server.deprovision().status == 202
    assert database.provision(parameters={"parent_reference": server.id}).status == 400


def test_a_parent_whose_id_is_no_name_can_have_children(shop, broker):
    server, child = Order(broker, SERVER, "Main/Server"), Order(broker, DATABASE)
    asked = {"parameters": {"parent_reference": server.id}}
    replies = server.provision(), child.provision(**asked), child.provision(**asked)
    assert [reply.status for reply in replies] == [202] * 3
    name = shop.get(child)["spec"]["parameters"]["parent_reference"]
    assert shop.get(server.but(id=name)) and server.deprovision().error == (422, "InUseError")


def test_a_refusal_by_a_policy_of_the_cluster_is_passed_on():
    said = 'things "a" is forbidden: ValidatingAdmissionPolicy denied request: ask first'
    answer = failure(failures.failure("DELETE /a", 403, json.dumps({"message": said}).encode()))
    assert (answer.status, answer.body) == (422, {"description": said})


def test_an_instance_that_no_broker_made_is_left_alone(shop, broker):
    order = Order(broker, SINGLE)
    written = shop.api.create(
        {"apiVersion": SINGLE.api_version, "kind": SINGLE.kind, "metadata": {"name": order.id}}
        | {"spec": {"compositionRef": {"name": SINGLE.plan_id}}}
    )
    assert shop.api.patch(written, {"metadata": {"labels": {SYN + "plan": "single"}}})
    with shop.unchanged(order):
        replies = [
            *(order.provision(), order.update(plan_id=TRIPLE.plan_id), order.deprovision()),
            *(order.fetch(), order.poll(), order.bind("b"), order.fetch("b"), order.unbind("b")),
        ]
    assert [reply.status for reply in replies] == [409, 400, 410, 404, 404, 400, 404, 410]


def test_an_id_may_hold_any_character(shop, broker):
    twin = shop.provisioned(broker)
    ids = [twin.id.upper(), f"{twin.id}?a=b", f"{twin.id}/last_operation", "..", "%2F é 😀\n"]
    ids += ["x" * 60, "y" * 2000, "a.b"]
    for days, identifier in enumerate(ids, 100):
        assert Order(broker, SINGLE, identifier).provision(parameters={"days": days}).status == 202
    stored = shop.api.list(SINGLE.api_version, SINGLE.kind)
    made = [it for it in stored if it["spec"]["parameters"]["days"] >= 100]
    for obj in made:
        assert len(obj["metadata"]["name"]) <= 40
        assert Order(broker, SINGLE, obj["metadata"]["name"]).deprovision().status == 410
        shop.report(obj)
    fetched = [Order(broker, SINGLE, each).fetch().body["parameters"]["days"] for each in ids]
    assert fetched == [*range(100, 100 + len(ids))]
