"""Claims that the first release's chart made go on running under today's."""

from support.live.claims import FIREWALL, KEY, ONE_OF_EACH, SERVER, edited


def test_an_upgrade_writes_nothing_and_keeps_every_object(
    sovereign, hetzner, released_chart, chart
):
    def objects():
        return {it["metadata"]["uid"] for it in sovereign.managed()}

    sovereign.plane.install(released_chart)
    server = edited(
        SERVER, userData="echo ${HOME}", sshKeyRefs=[{"name": "key"}], labels={"a": "b"}
    )
    found = hetzner.by_hand("firewall", "found", "create")
    adopted = edited(FIREWALL, name="found", rules=None, management="Own", adopts=found)
    adopted["metadata"]["name"] = "found"
    sovereign.settle(*(it for it in ONE_OF_EACH if it is not SERVER), server, adopted)
    before = objects()
    assert "Create" in sovereign.composed(KEY)["ssh-key"]["spec"]["managementPolicies"]

    sovereign.plane.install(chart)

    sovereign.until(
        lambda: not any("Create" in it["spec"]["managementPolicies"] for it in sovereign.managed())
    )
    assert sovereign.settle() == []
    assert before <= objects()
    assert sovereign.settle(edited(server, labels=None)) == ["server web update"]
    assert hetzner.named("server", "web")["labels"] == {}
