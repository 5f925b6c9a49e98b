"""`bp adopt --label`, through Hetzner's library. test_estates.py holds it against a state."""

import time

import pytest

from bp_crossplane.adopt import read_labelled
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.fleet import Fleet, add_cluster
from bp_crossplane.manifests import FindingsError, dump_all
from bp_crossplane.workspace import Workspace
from support.adopt.states import NORTH, hcloud, stored
from support.blueprint.shipped import PUBLIC_KEY, hetzner_claim, own_blueprint
from support.harness.cli import bp
from support.harness.manual import commands
from support.live.claims import server_by_hand
from support.live.hetzner_project import TOKEN

OURS = {"labels": {"team": "blue"}}


@pytest.fixture
def project(listing_project):
    listing_project.by_hand("ssh_key", "ours", "create", public_key=PUBLIC_KEY, **OURS)
    listing_project.by_hand("ssh_key", "theirs", "create", public_key=PUBLIC_KEY)
    yield listing_project
    assert listing_project.writes == []


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def read(site, selector="team=blue", cluster=NORTH):
    return read_labelled(own_blueprint(), Fleet(Workspace(site.root)).load(cluster), selector)


def test_the_manual_adopts_and_takes_over_with_no_state(site, project):
    project.named("ssh_key", "ours")["labels"] = {"cluster": "north"}
    calls = [words for words in commands("docs/guides/adoption.md", "bp") if "--label" in words]
    first, second = (bp(*words, cwd=site.root, env=project.environment) for words in calls)
    assert (first.returncode, first.stderr) == (0, "")
    assert "  hcloud_ssh_key ours: HetznerSSHKey ours-" in first.stdout
    assert "tofu" not in first.stdout.lower()
    assert (second.returncode, second.stderr) == (0, "")
    assert [claim["spec"]["management"] for claim in site.claims] == ["Manage"]
    site.adopt(read(site, "cluster=north"))
    assert site.last.warnings == [] and site.last.files == {}


def test_every_page_is_read_through_a_rate_limit(site, project, waits):
    for number in range(120):
        project.by_hand("placement_group", f"g{number}", "create", type="spread", **OURS)
    project.fail(429, "placement_groups.*page=2", times=3)
    assert len({each.address for each in read(site).instances}) == 121
    assert len(waits) == project.failures == 3


@pytest.mark.parametrize(
    ("status", "message"),
    [(429, "using up the project's requests"), (503, "try again later"), (401, "HCLOUD_TOKEN")],
)
def test_a_list_that_fails_stops_the_run(site, project, waits, status, message):
    project.fail(status, "load_balancers")
    with pytest.raises(ToolError, match=f"would not list the load_balancers: .*{message}"):
        read(site)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {"hello": 1}), "does not answer as Hetzner's API does"),
        ((200, ["servers"]), "does not answer as Hetzner's API does"),
        ((200, {"servers": [], "meta": {"pagination": {"next_page": 1}}}), "same page"),
        ((403, {"error": {"code": "forbidden", "message": f"no {TOKEN}"}}), r"no \*\*\*"),
        ((404, None), "check HCLOUD_ENDPOINT"),
    ],
)
def test_an_endpoint_that_is_something_else_is_named(site, project, answer, message):
    project.answer = lambda *_: answer
    with pytest.raises(ToolError, match=message):
        read(site)


def test_an_endpoint_that_hangs_up_is_named(site, project):
    project.is_down = True
    with pytest.raises(ToolError, match=r"cannot reach Hetzner's API at 127\.0\.0\.1"):
        read(site)


@pytest.mark.parametrize(
    ("selector", "environment", "message"),
    [
        (" ", {}, "takes a label selector"),
        ("team in (", {}, "Hetzner refuses the selector"),
        ("team=red", {}, "no resource has labels that match 'team=red'"),
        ("team", {"HCLOUD_TOKEN": ""}, "needs the project's API token"),
        ("team", {"HCLOUD_TOKEN": "SECRET\nSECRET"}, "needs the project's API token"),
        ("team", {"HCLOUD_ENDPOINT": "http://me:SECRET@127.0.0.1"}, "must be a plain URL"),
    ],
)
def test_a_wrong_call_says_what_to_do(site, project, monkeypatch, selector, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message) as raised:
        read(site, selector)
    assert "SECRET" not in str(raised.value)


def test_a_sovereign_on_no_such_cloud_asks_nothing_of_hetzner(site, project):
    add_cluster(Workspace(site.root), "other.example.net", "crossplane", "local-host")
    with pytest.raises(InputError, match="no family on that can find resources by label"):
        read(site, cluster="other.example.net")
    assert project.requests == 0


def test_what_does_not_match_still_has_its_say(site, project):
    by_hand = project.by_hand
    direct = by_hand("firewall", "direct", "create")
    selector = {"type": "label_selector", "label_selector": {"selector": "team"}}
    by_hand("firewall", "by-label", "create", apply_to=[selector])
    web = server_by_hand(project, firewalls=[{"firewall": direct["id"]}], **OURS)
    burst = server_by_hand(project, "burst", labels={"hcloud/node-group": "a"})
    balancer = by_hand("load_balancer", "lb", "create", load_balancer_type="lb11", **OURS)
    for each in (web, burst):
        by_hand("load_balancer", "lb", "add_target", type="server", server={"id": each["id"]})

    verdicts = site.adopt(read(site))

    assert verdicts["hcloud_server burst"] == "left: managed by the cluster autoscaler"
    assert site.parameters(balancer["id"])["targetServerIds"] == [str(web["id"])]
    assert "firewallIds" not in site.parameters(web["id"])


def test_what_a_claim_has_made_is_not_adopted_a_second_time(site, project):
    web = server_by_hand(project, **OURS)
    server_by_hand(project, "pool-1", labels={"team": "blue", "compose.openova.io/pool": "pool"})
    project.by_hand("image", "web", "create", type="snapshot", server=web["id"], **OURS)
    claims = [hetzner_claim(kind, "web") for kind in ("Server", "Snapshot")]
    (site.folder / "web.yaml").write_text(dump_all(claims))
    elsewhere = site.plan(read(site), configs={"default": "another-project"})

    verdicts = site.adopt(read(site))

    assert verdicts["hcloud_server web"].startswith("left: already claimed by HetznerServer web in")
    assert verdicts["hcloud_server pool-1"] == "left: managed by the HetznerServerPool pool"
    assert (site.last.new_claims, elsewhere.new_claims) == (1, 3)


def test_a_selector_raises_only_what_it_matches_and_nothing_from_a_state(site, project):
    site.adopt(read(site))
    site.adopt(stored(hcloud("server.web", 7)))
    held = server_by_hand(project, "held", **OURS)
    site.adopt(stored(hcloud("server.held", held["id"])) | {"lineage": "north"})
    with pytest.raises(FindingsError, match="is from the state with the lineage north"):
        site.take_over(read(site), only=["held"])
    site.take_over(read(site))
    assert [claim["spec"]["management"] for claim in site.claims] == [
        "Manage",
        "Observe",
        "Observe",
    ]
