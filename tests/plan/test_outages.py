"""Changes that cut traffic, and accepting one type of hazard."""

import pytest

from support.blueprint.shipped import ANYWHERE
from support.blueprint.shipped import hetzner_claim as claim
from support.harness.cli import bp
from support.plan.repository import changes_of, fields_of, hazards_of, text_of


def rule(port, *ranges, direction="in", protocol="tcp"):
    side = "sourceIps" if direction == "in" else "destinationIps"
    return {"direction": direction, "protocol": protocol, "port": port, side: [*ranges] or ANYWHERE}


SSH, DNS = rule("22"), rule("53", direction="out")


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ([SSH], [SSH, rule("443")], None),
        ([rule("80"), rule("81")], [rule("80-90")], None),
        ([rule("80-90")], [rule("80-84"), rule("85-90")], None),
        ([rule("22", "10.0.0.0/8")], [rule("22", "10.0.0.0/9", "10.128.0.0/9")], None),
        ([SSH, DNS], [SSH], None),
        ([SSH, rule("6443")], [SSH], "tcp 6443 from 0.0.0.0/0, ::/0"),
        ([rule("80-90")], [rule("80-84"), rule("86-90")], "tcp 80-90"),
        ([SSH], [rule("22", "0.0.0.0/0")], "tcp 22 from ::/0"),
        ([SSH], [rule("22", protocol="udp")], "tcp 22"),
        ([SSH], [SSH, DNS], "first outbound rule"),
        ([DNS, rule("443", direction="out")], [DNS], "tcp 443 to"),
    ],
)
def test_a_firewall_that_admits_less_is_an_outage(repo, before, after, lost):
    plan = repo.goes([claim("Firewall", rules=before)], [claim("Firewall", rules=after)])
    assert [(it.type, lost in it.why) for it in plan.hazards] == (
        [("outage", True)] if lost else []
    )


def test_a_firewall_taken_off_a_server_is_an_outage_and_only_that_entry_shows(repo):
    both, one = (claim("Server", firewallIds=ids) for ids in (["5", "6"], ["6"]))
    plan = repo.goes([both], [one])
    assert (hazards_of(plan), fields_of(plan)) == (["outage"], [("firewallIds[0]", 5, None)])
    assert repo.goes([one], [both]).exit_code == 0
    assert hazards_of(repo.goes([claim("Server")], [one])) == ["outage"]


@pytest.mark.parametrize("selector", ["role=worker", "role in (worker,spare),!drained"])
def test_a_load_balancer_left_with_no_target_is_an_outage(repo, selector):
    def fleet(*roles):
        servers = [claim("Server", f"s{n}", labels={"role": it}) for n, it in enumerate(roles)]
        return [claim("LoadBalancer", "lb", targetLabelSelectors=[selector]), *servers]

    assert repo.goes(fleet("worker", "worker"), fleet("worker", "edge")).exit_code == 0
    [hit] = (it for it in changes_of(repo.goes(fleet("worker"), fleet("edge"))) if it.hazards)
    assert (hit.kind, hit.hazards[0].type) == ("LoadBalancer", "outage")


def test_switching_the_proxy_protocol_is_an_outage(repo):
    plain = {"protocol": "tcp", "listenPort": 443, "destinationPort": 31443}
    old, new = (
        claim("LoadBalancer", services=[it]) for it in (plain, plain | {"proxyProtocol": True})
    )
    assert hazards_of(repo.goes([old], [new])) == hazards_of(repo.goes([new], [old])) == ["outage"]


def test_accepting_an_outage_accepts_no_deletion(repo):
    repo.goes([claim("Server"), claim("Volume")], [claim("Server", serverType="cx43")])

    def planned(*allowed):
        flags = [word for each in allowed for word in ("--allow", each)]
        return bp("plan", "--base", "HEAD", *flags, cwd=repo.root)

    assert repo.plan(allow=["outage"]).exit_code == repo.plan(allow=["destroy"]).exit_code == 3
    both = planned("outage", "destroy")
    assert (both.returncode, "with --allow destroy --allow outage." in both.stdout) == (0, True)
    assert planned("refused").returncode == 1


def test_a_created_resource_shows_what_is_bought_and_no_secret(repo):
    text = text_of(repo.goes([], [claim("Server", userData="hunter2")]))
    assert 'serverType: "cx33"' in text and "userData: (sensitive)" in text
    assert "hunter2" not in text
