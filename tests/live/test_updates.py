"""An update writes what was asked for and nothing else, and Ready means working."""

import json

from support.fleet.folders import is_healthy
from support.live.claims import IN_NETWORK, KEY, LONE_SERVER, NETWORK, edited, server_by_hand

PROGRESS = "compose.openova.io/progress"


def an_hour_passes(sovereign, claim, key):
    sovereign.until(lambda: list(sovereign.composed(claim)) == [key])
    obj = sovereign.composed(claim)[key]
    progress = json.loads(obj["metadata"]["annotations"].get(PROGRESS, "{}"))
    aged = json.dumps(progress | {"probedAt": "2000-01-01T00:00:00Z"})
    assert sovereign.api.patch(obj, {"metadata": {"annotations": {PROGRESS: aged}}})


def test_a_label_that_was_removed_by_hand_comes_back_only_if_it_is_claimed(sovereign, hetzner):
    live = server_by_hand(hetzner, labels={"team": "blue", "serving": "yes", "rack": "7"})
    server = edited(LONE_SERVER, adopts=live, management="Manage", labels={"team": "blue"})
    sovereign.settle(server)
    del live["labels"]["serving"]
    sovereign.poll()

    server = edited(server, labels={"team": "green"})
    assert sovereign.settle(server) == ["server web update"]
    assert live["labels"] == {"team": "green", "rack": "7"}

    del live["labels"]["team"]
    an_hour_passes(sovereign, server, "server")
    sovereign.until(lambda: hetzner.changes)
    assert sovereign.settle() == ["server web update"]
    assert live["labels"] == {"team": "green", "rack": "7"}


def test_a_change_by_hand_that_the_provider_has_not_seen_survives_an_update(sovereign, hetzner):
    sovereign.settle(edited(LONE_SERVER, labels={"team": "blue", "old": "yes"}))
    live = hetzner.by_hand("server", "web", "enable_backup")
    live["labels"]["rack"] = "7"

    assert sovereign.settle(edited(LONE_SERVER, labels={"team": "blue"})) == ["server web update"]
    assert live["labels"] == {"team": "blue", "rack": "7"}


def test_a_refused_resize_is_not_repeated_and_a_server_that_is_off_is_not_ready(sovereign, hetzner):
    server = edited(LONE_SERVER, serverType="cx43")
    sovereign.settle(server)

    sovereign.apply(edited(server, serverType="cx33"))

    sovereign.until(lambda: hetzner.refusals)
    sovereign.says(server, "ResizeRefused", "the disk of the new type is too small")
    hetzner.by_hand("server", "web", "poweron")
    sovereign.poll()
    sovereign.stays(lambda: hetzner.changes == ["server web poweroff"], seconds=12)

    hetzner.by_hand("server", "web", "poweroff")
    sovereign.apply(server)
    sovereign.nudge()
    sovereign.says(server, "ServerOff")
    hetzner.by_hand("server", "web", "poweron")
    sovereign.nudge()
    assert sovereign.settle() == ["server web poweroff"]


def test_a_running_server_joins_a_network_in_one_write(sovereign):
    sovereign.settle(NETWORK, LONE_SERVER)

    assert sovereign.settle(edited(LONE_SERVER, **IN_NETWORK)) == ["server web attach_to_network"]


def test_flux_does_not_take_an_old_verdict_for_that_of_an_edit(sovereign):
    sovereign.settle(KEY)
    sovereign.until(lambda: is_healthy(sovereign.get(KEY)))
    sovereign.plane.stop_function()

    sovereign.apply(edited(KEY, labels={"team": "blue"}))

    sovereign.stays(lambda: not is_healthy(sovereign.get(KEY)), seconds=6)
    sovereign.plane.start_function()
    sovereign.until(lambda: is_healthy(sovereign.get(KEY)))
    assert sovereign.hetzner.changes == ["ssh_key key update"]
