"""Plans, held against what the stand-in for the provider then does over a claim's whole life."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.blueprint.shipped import hetzner_claim
from support.harness.programs import need
from support.hetzner.cluster import Cluster
from support.plan.repository import FleetRepository, changes_of

PORTS = (80, 443, 6443)
STATES = st.fixed_dictionaries(
    {
        "management": st.sampled_from(["Observe", "Manage", "Own"]),
        "type": st.sampled_from(["lb11", "lb21"]),
        "ports": st.sets(st.sampled_from(PORTS)),
    }
)


@pytest.fixture(scope="module")
def shared_repo(tmp_path_factory):
    need("git")
    return FleetRepository(tmp_path_factory.mktemp("lives")).start()


def balancer(state, adopts):
    services = [
        {"protocol": "tcp", "listenPort": port, "destinationPort": 8080} for port in state["ports"]
    ]
    return hetzner_claim(
        "LoadBalancer",
        adopts=adopts,
        management=state["management"],
        type=state["type"],
        services=services or None,
    )


def keys_of(writes, verb):
    return {
        "load-balancer" if kind == "LoadBalancer" else f"service-{name.rpartition('_')[2]}"
        for what, kind, name, *_ in writes
        if what == verb
    }


@settings(max_examples=25)
@given(st.sampled_from([None, "7"]), st.lists(STATES, min_size=2, max_size=3))
def test_no_write_comes_unannounced_and_no_destruction_is_made_up(shared_repo, adopts, states):
    cluster = Cluster()
    cluster.hetzner.has("LoadBalancer", "7", name="a", loadBalancerType="lb11", location="fsn1")
    if adopts is None:
        cluster.hetzner.resources.clear()
        states[0] |= {"management": "Own"}
    claims = [balancer(state, adopts) for state in states]
    cluster.settle(claims[0])
    for old, new in zip(claims, [*claims[1:], None], strict=True):
        changes = changes_of(shared_repo.goes([old], [new] if new else []))
        writes = cluster.hetzner.writes = []
        cluster.settle(new) if new else cluster.delete(old)

        def planned(action, changes=changes):
            return {change.name for change in changes if change.action == action}

        destroyed, deleted = planned("destroyed"), keys_of(writes, "delete")
        was_observed = old["spec"]["management"] == "Observe"
        if new and was_observed:
            # Git cannot know what was there, or which edits were still waiting.
            assert deleted <= destroyed
            assert not writes or any("status.drift" in n for each in changes for n in each.notes)
            continue
        assert keys_of(writes, "create") <= planned("created")
        assert keys_of(writes, "update") == planned("changed") - {""}
        # The stand-in does not count the services that go with their load balancer.
        assert deleted == destroyed or ("load-balancer" in deleted and deleted <= destroyed)
