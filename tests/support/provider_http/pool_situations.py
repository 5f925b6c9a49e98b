"""What can happen to a pool name. Each runs on the model and on the real provider-http."""

import json

from support.provider_http.claims import play
from support.provider_http.pdm import Pdm, pool_claim

IP, OTHER_IP = "192.0.2.20", "192.0.2.99"
NORTH = pool_claim(loadBalancerIP=IP)
SITUATIONS = []


def situation(function):
    SITUATIONS.append(function)
    return function


def successes(pdm):
    """The writes that changed something. The real provider may repeat one that is refused."""
    return [call for call in pdm.calls if int(call[-3:]) < 300]


def balancer(site, **status):
    metadata = {"name": "ingress", "namespace": site.namespace}
    site.others = [{"kind": "HetznerLoadBalancer", "metadata": metadata, "status": status}]


@situation
def a_name_is_reserved_committed_and_released(site, pdm):
    pdm.give("south", "catalyst-api")
    north = site.ready(NORTH)
    site.goes_on()
    site.reaches(north, "Available")
    assert pdm.dns == {"north": IP}
    assert {name: it for name, it in north.status.items() if name != "conditions"} == {
        "state": "active",
        "owner": f"crossplane:north.example.net:{site.namespace}/north",
        "sovereignFQDN": "north.example.net",
        "loadBalancerIP": IP,
    }
    site.remove(north)
    assert successes(pdm) == ["reserve 201", "commit 200", "release 200"]
    assert list(pdm.rows) == ["south"]


@situation
def a_name_without_an_address_is_reserved_again_until_it_has_one(site, pdm):
    north = site.ready(pool_claim())
    assert north.status["state"] == "reserved"
    assert north.status["expiresAt"] == pdm.rows["north"]["expiresAt"][:19] + "Z"
    pdm.expire("north")
    site.until(lambda: len(successes(pdm)) == 2)
    site.ready(pool_claim(loadBalancerIP=IP, sovereignFQDN="north.example.org"))
    assert successes(pdm) == ["reserve 201", "reserve 201", "commit 200"]
    assert pdm.rows["north"]["sovereignFQDN"] == "north.example.org"
    assert "expiresAt" not in north.status


@situation
def the_address_comes_from_a_load_balancer_claim(site, pdm):
    balancer(site)
    north = site.apply(pool_claim(loadBalancerRef={"name": "ingress"}))
    site.until(lambda: north.status.get("state") == "reserved")
    site.reaches(north, "WaitingForReference")
    balancer(site, ipv4=IP)
    site.reaches(north, "Available")
    site.others = []
    site.reaches(north, "WaitingForReference")
    assert json.loads(north.sent("allocation")["payload"]["body"])["ip"] == IP
    balancer(site, ipv4=OTHER_IP)
    site.reaches(north, "Drift")
    assert successes(pdm) == ["reserve 201", "commit 200"] and pdm.dns == {"north": IP}


def held_by_another(site, pdm, address):
    row = dict(pdm.give("north", "crossplane", address))
    north = site.reaches(site.apply(NORTH), "Conflict")
    assert "Someone else holds north.example.net" in north.message and "state" not in north.status
    site.until(lambda: len(pdm.calls) > 1)
    site.remove(north)
    assert set(pdm.calls) == {"reserve 409"} and pdm.rows == {"north": row}


@situation
def anothers_reservation_is_never_committed_or_released(site, pdm):
    held_by_another(site, pdm, None)


@situation
def anothers_name_is_left_even_if_it_has_our_address(site, pdm):
    held_by_another(site, pdm, IP)


@situation
def of_two_racing_claims_one_wins_and_the_other_follows_it(site, pdm):
    claims = {
        IP: site.apply(NORTH),
        OTHER_IP: site.apply(pool_claim(loadBalancerIP=OTHER_IP), f"{site.namespace}-rival"),
    }
    site.until(lambda: {it.reason for it in claims.values()} == {"Available", "Conflict"})
    winner = claims.pop(pdm.dns["north"])
    assert winner.rendered.ready and successes(pdm) == ["reserve 201", "commit 200"]
    site.remove(winner)
    ((address, loser),) = claims.items()
    site.reaches(loser, "Available")
    assert pdm.dns == {"north": address} and successes(pdm).count("release 200") == 1


@situation
def a_reservation_that_expires_before_the_commit_is_made_again(site, pdm):
    pdm.before_next("commit", lambda: pdm.expire("north"))
    site.ready(NORTH)
    assert "commit 410" in pdm.calls
    assert successes(pdm) == ["reserve 201", "reserve 201", "commit 200"]


@situation
def a_reservation_that_is_swept_before_the_commit_is_made_again(site, pdm):
    pdm.before_next("commit", pdm.rows.clear)
    site.ready(NORTH)
    assert "commit 404" in pdm.calls and pdm.dns == {"north": IP}


@situation
def a_name_that_is_retaken_before_the_commit_is_a_conflict(site, pdm):
    pdm.before_next("commit", lambda: pdm.give("north", "catalyst-api"))
    north = site.apply(NORTH)
    site.until(lambda: "reserve 409" in pdm.calls)
    site.remove(site.reaches(north, "Conflict"))
    assert "commit 403" in pdm.calls and successes(pdm) == ["reserve 201"]


@situation
def a_partial_dns_write_shows_until_the_name_is_made_anew(site, pdm):
    pdm.dns_fails = True
    north = site.reaches(site.apply(NORTH), "PartialDNSWrite")
    site.goes_on()
    site.restore(north)
    site.until(lambda: north.status.get("state") == "active")
    assert (north.reason, north.status["partialDNSWrite"]) == ("PartialDNSWrite", True)
    assert successes(pdm) == ["reserve 201", "commit 202"]
    assert not any(rendered.ready for rendered in site.history)
    pdm.dns_fails = False
    pdm.rows.clear()
    site.reaches(north, "Available")
    assert pdm.dns == {"north": IP} and "partialDNSWrite" not in north.status


@situation
def a_partial_dns_write_shows_though_no_reconcile_saw_the_answer(site, pdm):
    pdm.dns_fails = True
    north = site.apply(NORTH)
    name = north.objects["allocation"]["metadata"]["name"]
    members, site.members = site.members, {}
    site.until(lambda: "commit 202" in pdm.calls)
    site.goes_on()
    site.until(lambda: site.provider.get(name)["status"]["response"]["statusCode"] == 200)
    site.members = members
    site.reaches(north, "PartialDNSWrite")


@situation
def a_status_lost_after_the_reserve_or_the_commit_heals(site, pdm):
    north = site.ready(pool_claim())
    site.restore(north)
    site.ready(NORTH)
    site.restore(north)
    site.reaches(north, "Available")
    assert successes(pdm) == ["reserve 201", "commit 200"]


@situation
def a_cluster_rebuilt_from_git_finds_its_row(site, pdm):
    pdm.give("north", f"crossplane:north.example.net:{site.namespace}/north", IP)
    site.ready(NORTH)
    assert pdm.calls == []


@situation
def another_address_is_drift_and_is_left(site, pdm):
    north = site.ready(NORTH)
    pdm.rows["north"]["loadBalancerIP"] = OTHER_IP
    site.goes_on()
    site.reaches(
        north, "Drift", f"at {OTHER_IP} for north.example.net, but the claim asks for {IP}"
    )
    assert successes(pdm) == ["reserve 201", "commit 200"]


@situation
def a_name_that_another_released_is_taken_again_unless_it_is_retaken(site, pdm):
    north = site.ready(NORTH)
    pdm.rows.clear()
    site.until(lambda: successes(pdm) == ["reserve 201", "commit 200"] * 2)
    site.reaches(north, "Available")
    row = pdm.give("north", "catalyst-api", OTHER_IP)
    site.remove(site.reaches(north, "Conflict"))
    assert pdm.rows == {"north": row}


@situation
def an_outage_shows_and_holds_up_the_deletion(site, pdm):
    north = site.ready(NORTH)
    site.goes_on()
    pdm.is_down = True
    site.reaches(north, "ProviderError", "The call to PDM failed: no answer.")
    site.delete(north)
    reads = pdm.reads
    site.until(lambda: pdm.reads > reads + 1)
    assert not site.is_gone(north)
    pdm.is_down = False
    site.until(lambda: site.is_gone(north))
    assert successes(pdm) == ["reserve 201", "commit 200", "release 200"]


@situation
def a_pool_that_pdm_does_not_manage_shows_its_words(site, pdm):
    north = site.apply(pool_claim(poolDomain="example.org"))
    site.reaches(north, "Refused", "Status 422 from PDM: unsupported-pool")


@situation
def names_with_null_in_them_work(site, pdm):
    claims = [
        site.apply(pool_claim(name, loadBalancerIP=IP, createdBy="null"))
        for name in ("nullarbor", "null")
    ]
    site.until(lambda: all(claim.rendered.ready for claim in claims))
    assert pdm.dns == {"nullarbor": IP, "null": IP}
    for claim in claims:
        site.remove(claim)
    assert pdm.rows == {}


@situation
def renaming_the_cluster_keeps_the_row(site, pdm):
    north = site.ready(NORTH)
    site.values |= {"cluster": {"name": "renamed.example.net"}}
    site.goes_on()
    site.reaches(north, "Available")
    assert ":north.example.net:" in north.status["owner"]
    site.remove(north)
    assert successes(pdm) == ["reserve 201", "commit 200", "release 200"]


@situation
def a_new_url_is_written_to_only_once_the_row_is_found_there(site, pdm):
    north = site.ready(NORTH)
    with Pdm() as moved:
        site.values = moved.values
        site.reaches(north, "ServiceMoved")
        site.until(lambda: moved.reads > 1)
        assert north.policies("allocation") == ["Observe"] and moved.calls == []
        moved.rows = pdm.rows
        site.reaches(north, "Available")
        site.remove(north)
        assert moved.calls == ["release 200"]


def play_on(provider, situation):
    site = play(situation, provider, Pdm)
    for rendered in site.history:
        assert list(rendered.resources) == ["allocation"]
        shown = json.dumps([rendered.composite, rendered.resources])
        assert not any(token in shown for token in site.service.tokens)
