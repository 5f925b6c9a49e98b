"""A passing error heals by itself, and where only a person can help the claim says how."""

import pytest

from support.live.claims import (
    FIREWALL,
    HTTP,
    IN_NETWORK,
    KEY,
    LONE_BALANCER,
    LONE_SERVER,
    LONE_VOLUME,
    NETWORK,
    edited,
    server_by_hand,
)
from support.live.control_plane import condition

ONE_PORT = edited(LONE_BALANCER, services=[HTTP])


@pytest.mark.parametrize(
    ("status", "claims"),
    [
        (503, (NETWORK, FIREWALL, KEY, LONE_SERVER, LONE_VOLUME, ONE_PORT)),
        (429, (LONE_SERVER, ONE_PORT)),
    ],
    ids=["503", "429"],
)
def test_an_outage_at_each_stage_of_life_changes_nothing_in_the_end(
    sovereign, hetzner, status, claims
):
    def during_an_outage(action):
        hetzner.fail(status)
        before = hetzner.failures
        action()
        sovereign.until(lambda: hetzner.failures >= before + 3 * len(claims))
        hetzner.recover()

    def count(verb, writes):
        return sum(write.endswith(f" {verb}") for write in writes)

    during_an_outage(lambda: sovereign.apply(*claims))
    assert count("create", sovereign.settle()) == len(claims)

    during_an_outage(sovereign.nudge)
    assert sovereign.settle() == []

    during_an_outage(lambda: sovereign.apply(*(edited(it, labels={"a": "b"}) for it in claims)))
    writes = sovereign.settle()
    assert count("update", writes) == len(writes) == len(claims)

    during_an_outage(lambda: sovereign.delete(*claims))
    sovereign.gone(*claims)
    assert not hetzner.names()


def test_an_error_after_the_resource_was_made_does_not_stall_its_claim(sovereign, hetzner):
    sovereign.settle(NETWORK)
    hetzner.fail(503, "attach_to_network", times=1)
    server = edited(LONE_SERVER, backups=True, **IN_NETWORK)
    assert sorted(sovereign.settle(server)) == [
        "server web attach_to_network",
        "server web create",
        "server web enable_backup",
    ]

    hetzner.fail(503, "GET /actions", times=1)
    assert sovereign.settle(LONE_VOLUME) == ["volume data create"]
    assert hetzner.failures == 2


def test_a_restart_that_loses_a_new_id_is_explained_and_the_advice_works(sovereign, hetzner):
    hetzner.before_next("POST /servers", sovereign.plane.stop_provider)
    sovereign.apply(LONE_SERVER)
    sovereign.until(lambda: not sovereign.plane.is_provider_up)
    sovereign.plane.start_provider()

    sovereign.says(LONE_SERVER, "ProviderError", "its ID in crossplane.io/external-name")

    named = edited(LONE_SERVER, management="Own", adopts=hetzner.named("server", "web"))
    assert sovereign.settle(named) == ["server web create"]
    assert sovereign.remove(named) == ["server web delete"]


def test_a_restart_at_rest_in_an_update_or_in_a_deletion_loses_nothing(sovereign, hetzner):
    def interrupted(request, action):
        hetzner.before_next(request, sovereign.plane.stop_provider)
        action()
        sovereign.until(lambda: not sovereign.plane.is_provider_up)
        sovereign.plane.start_provider()

    sovereign.settle(LONE_SERVER)
    sovereign.plane.restart_provider()
    sovereign.poll()
    assert not hetzner.changes

    interrupted("poweroff", lambda: sovereign.apply(edited(LONE_SERVER, serverType="cx43")))
    assert sovereign.settle() == ["server web poweroff", "server web change_type"]

    interrupted("DELETE", lambda: sovereign.delete(LONE_SERVER))
    assert sovereign.gone(LONE_SERVER) == ["server web delete"]


def test_a_restore_that_loses_the_status_stalls_no_server(sovereign, hetzner):
    server = edited(LONE_SERVER, userData="#!/bin/sh\necho ${HOME}\n")
    sovereign.settle(server)
    sovereign.plane.stop_provider()
    for obj in sovereign.managed():
        sovereign.api.patch_status(obj, None)
    sovereign.plane.start_provider()

    assert sovereign.settle() == []
    assert sovereign.settle(edited(server, backups=True)) == ["server web enable_backup"]


def test_what_a_claim_made_is_made_again_and_what_it_adopted_is_missed(sovereign, hetzner):
    adopted = edited(LONE_SERVER, management="Own", adopts=server_by_hand(hetzner))
    sovereign.settle(adopted, NETWORK)
    hetzner.by_hand("server", "web", "delete")
    hetzner.by_hand("network", "net", "delete")

    sovereign.nudge()

    sovereign.says(adopted, "NotFound")
    sovereign.until(lambda: len(hetzner.changes) == 2)
    assert sovereign.remove(adopted) + sovereign.settle() == [
        "network net create",
        "network net add_subnet",
    ]
    assert sovereign.status(NETWORK)["networkId"] == str(hetzner.named("network", "net")["id"])


def test_a_wrong_token_is_named_in_plain_words(sovereign, hetzner):
    adopted = edited(LONE_SERVER, adopts=server_by_hand(hetzner))
    adopted["metadata"]["name"] = "catalyst-north-example-net-control-plane-1"
    sovereign.use_credentials(hetzner.credentials | {"token": "x" * 64})

    sovereign.apply(adopted)

    assert sovereign.says(adopted, "ProviderError") == (
        "The provider reports for server: unable to authenticate (unauthorized). "
        "Put a valid token in the Secret of the ProviderConfig."
    )
    sovereign.use_credentials(hetzner.credentials)
    assert sovereign.settle() == []
    assert condition(sovereign.get(adopted), "Fulfilled")["reason"] == "Available"
