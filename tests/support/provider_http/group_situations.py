"""What can happen to a busbar group. Each runs on the model and on the real provider-http."""

import json

from support.provider_http.claims import play
from support.provider_http.gateway import ADMIN_TOKEN, BUDGET, Gateway, busbar_claim

GROUP = busbar_claim("Group", "llm")
WRITTEN = {"enabled": True, "limits": [{"budget": 3000, "per": "month"}]}
FOREIGN = {"limits": [{"requests": 5, "per": "day"}]}
SITUATIONS = []


def situation(function):
    SITUATIONS.append(function)
    return function


def name_of(member):
    return json.loads(member.sent("group")["payload"]["body"])["name"]


def meets_a_foreign_group(site, gateway, written=FOREIGN):
    """Apply the claim while the gateway is down, and give the gateway a group of its name."""
    gateway.is_down = True
    group = site.apply(GROUP)
    gateway.groups[name_of(group)] = written
    return group


@situation
def a_group_is_made_changed_and_deleted(site, gateway):
    group = site.ready(GROUP)
    name = group.status["groupId"]
    assert gateway.groups == {name: WRITTEN} and list(group.objects) == ["group"]
    site.ready(busbar_claim("Group", "llm", limits=[BUDGET | {"amount": 9}], enabled=False))
    site.goes_on()
    assert gateway.groups == {name: {"enabled": False, "limits": [{"budget": 9, "per": "month"}]}}
    site.remove(group)
    assert gateway.calls == ["POST 201", "PUT 200", "DELETE 204"]


@situation
def every_kind_of_limit_is_written_once_and_exactly(site, gateway):
    gateway.groups["org"] = FOREIGN
    limits = [
        {"metric": "tokens", "amount": 2**53 - 1, "per": "total"},
        {"metric": "concurrent", "amount": 4},
        BUDGET | {"pool": "frontier", "downgradeTo": "nullable"},
    ]
    claim = busbar_claim("Group", "null", limits=limits, childLimits=[BUDGET], parent="org")
    group = site.ready(claim)
    site.goes_on()
    assert gateway.calls == ["POST 201"]
    assert gateway.groups[group.status["groupId"]] == {
        "parent": "org",
        "enabled": True,
        "limits": [
            {"tokens": 2**53 - 1, "per": "total"},
            {"concurrent": 4},
            {"budget": 3000, "per": "month", "pool": "frontier"}
            | {"on_exhaust": "downgrade", "downgrade_to": "nullable"},
        ],
        "child_default": {"limits": WRITTEN["limits"]},
    }


@situation
def a_key_is_asked_for_only_once_its_group_has_its_caps(site, gateway):
    key = site.apply(busbar_claim("VirtualKey", group=None, groupRef={"name": "llm"}))
    group = site.apply(GROUP)
    site.until(lambda: key.objects)
    assert gateway.groups[key.sent("key")["group"]] == WRITTEN
    assert key.sent("key")["group"] == group.status["groupId"]


@situation
def a_child_waits_for_its_parent_and_keeps_it(site, gateway):
    child = site.apply(busbar_claim("Group", "child", limits=None, parentRef={"name": "llm"}))
    assert (child.reason, child.objects) == ("WaitingForReference", {})
    parent = site.apply(GROUP)
    site.reaches(child, "Available")
    site.delete(parent)
    site.until(lambda: "DELETE 409" in gateway.calls)
    assert gateway.groups[name_of(child)]["parent"] == name_of(parent)
    site.remove(child)
    site.until(lambda: site.is_gone(parent))
    assert gateway.groups == {}


@situation
def one_name_in_two_namespaces_gives_two_groups(site, gateway):
    groups = [
        site.apply(busbar_claim("Group", "a-b"), f"{site.namespace}"),
        site.apply(busbar_claim("Group", "a-b"), f"{site.namespace}-a"),
        site.apply(busbar_claim("Group", "b"), f"{site.namespace}-a"),
    ]
    site.until(lambda: all(group.rendered.ready for group in groups))
    assert len(gateway.groups) == 3 and gateway.calls == ["POST 201"] * 3


@situation
def a_foreign_group_survives_an_outage_the_claim_and_its_deletion(site, gateway):
    group = site.reaches(meets_a_foreign_group(site, gateway), "ProviderError", "EOF")
    gateway.is_down = False
    site.goes_on()
    site.reaches(group, "Conflict", "that this claim did not make")
    assert "groupId" not in group.status
    site.remove(group)
    assert gateway.calls == [] and list(gateway.groups.values()) == [FOREIGN]


@situation
def a_foreign_group_with_the_same_caps_is_not_ours_either(site, gateway):
    group = meets_a_foreign_group(site, gateway, WRITTEN)
    gateway.is_down = False
    site.reaches(group, "Conflict")
    gateway.groups.clear()
    site.reaches(group, "Available")
    assert gateway.calls == ["POST 201"]


@situation
def a_refused_token_is_not_taken_for_absence(site, gateway):
    gateway.token = "another"
    group = site.reaches(site.apply(GROUP), "Refused")
    site.goes_on()
    site.reaches(group, "Refused", "Status 401 from the gateway: missing or invalid admin")
    assert group.policies("group") == ["Observe"] and gateway.calls == []


@situation
def a_missing_token_secret_is_named(site, gateway):
    site.values["busbar"]["tokenSecretRef"]["name"] = "lost"
    site.reaches(site.apply(GROUP), "ProviderError", '"lost" not found')
    assert gateway.reads == 0


@situation
def a_group_is_taken_over_when_the_claim_says_so(site, gateway):
    group = meets_a_foreign_group(site, gateway)
    gateway.is_down = False
    site.reaches(group, "Conflict")
    site.ready(busbar_claim("Group", "llm", takeOver=True))
    assert gateway.calls == ["PUT 200"] and list(gateway.groups.values()) == [WRITTEN]


@situation
def drift_is_undone_and_a_lost_group_made_again(site, gateway):
    name = site.ready(GROUP).status["groupId"]
    gateway.groups[name] = WRITTEN | {"child_default": FOREIGN}
    site.until(lambda: gateway.groups == {name: WRITTEN})
    gateway.groups.clear()
    site.until(lambda: gateway.groups == {name: WRITTEN})


@situation
def a_refused_change_shows_and_leaves_the_group_usable(site, gateway):
    group = site.ready(GROUP)
    site.apply(busbar_claim("Group", "llm", limits=[BUDGET | {"pool": "typo"}]))
    assert not group.rendered.ready
    site.reaches(group, "Refused")
    assert group.message == "Status 400 from the gateway: no pool typo."
    assert gateway.groups == {group.status["groupId"]: WRITTEN}


@situation
def a_throttled_create_is_tried_again(site, gateway):
    gateway.is_throttling = True
    group = site.reaches(site.apply(GROUP), "Refused")
    assert "429" in group.message and "groupId" not in group.status
    gateway.is_throttling = False
    site.reaches(group, "Available")


@situation
def a_restore_or_a_renamed_cluster_keeps_the_group(site, gateway):
    group = site.ready(GROUP)
    name = group.status["groupId"]
    site.values |= {"cluster": {"name": "renamed.example.net"}}
    site.restore(group)
    site.reaches(group, "Available")
    assert group.status["groupId"] == name and gateway.calls == ["POST 201"]


@situation
def another_gateways_group_is_left_until_it_is_taken_over(site, gateway):
    group = site.ready(GROUP)
    with Gateway() as other:
        other.groups[name_of(group)] = FOREIGN
        site.values = other.values
        site.reaches(group, "ServiceMoved")
        site.until(lambda: other.reads > 1)
        assert other.calls == []
        site.ready(busbar_claim("Group", "llm", takeOver=True))
        assert list(other.groups.values()) == [WRITTEN]
        site.remove(group)


@situation
def deletion_waits_for_the_gateway_and_for_the_last_key(site, gateway):
    group = site.ready(GROUP)
    gateway.groups_with_keys.add(group.status["groupId"])
    site.goes_on()
    gateway.is_down = True
    site.reaches(group, "ProviderError", "no answer")
    site.delete(group)
    gateway.is_down = False
    site.until(lambda: "DELETE 409" in gateway.calls)
    assert not site.is_gone(group)
    gateway.groups_with_keys.clear()
    site.until(lambda: site.is_gone(group))
    assert gateway.groups == {}


@situation
def a_hook_is_unregistered_when_its_claim_goes(site, gateway):
    hook = site.apply(busbar_claim("Hook"))
    site.goes_on()
    gateway.hooks = {name: {"name": name} for name in (hook.status["hookName"], "another")}
    site.goes_on()
    site.remove(hook)
    assert list(gateway.hooks) == ["another"] and gateway.calls == ["DELETE 204"]


def play_on(provider, situation):
    for rendered in play(situation, provider, Gateway).history:
        assert ADMIN_TOKEN not in json.dumps([rendered.composite, rendered.resources])
