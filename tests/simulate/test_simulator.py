"""References, composed composites, and whether an outcome is complete."""

import pytest

from bp_crossplane.blueprint import Report, admit_objects, load_blueprint
from bp_crossplane.manifests import Document, FindingsError, parse_documents
from bp_crossplane.simulate import (
    CompositionError,
    Preview,
    Requirement,
    Simulator,
    check_claims,
    is_placeholder_id,
)
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import EXAMPLES, hetzner_claim, objects_in, own_blueprint
from support.plan.own_apis import (
    POOL,
    SOURCES,
    add_api,
    add_bucket_api,
    call_another_function,
    own_claim,
    write,
)
from support.provider_http.gateway import busbar_claim

RESTLESS = """
seen = xr.observed.get("count")
data = {"n": str(int(seen.body["data"]["n"]) + 1 if seen else 0)}
metadata = {"name": "count", "namespace": "default"}
xr.add("count", {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}, ready=True)
"""  # noqa: E501
# Crossplane first calls a script with nothing found, and gives up if that fails.
IMPATIENT = 'xr.status["id"] = xr.fetch_claim("HetznerNetwork", "net").status["networkId"]'
RECURSIVE = 'xr.add("self", {"apiVersion": API_VERSION, "kind": "XNest", "spec": {}}, ready=True)'


def admitted(blueprint, *objects):
    report = Report()
    found = admit_objects(blueprint, [Document("claims.yaml", each) for each in objects], report)
    assert not report.findings
    return found


def outcomes(blueprint, *objects):
    claims = admitted(blueprint, *objects).claims
    simulator = Simulator(blueprint, claims)
    return [simulator.outcome(each) for each in claims]


def checked(blueprint, *objects):
    report, values = Report(), blueprint.values_with_everything
    check_claims(blueprint, admitted(blueprint, *objects), values, report, dangling="error")
    return report


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    write(root, "bootstrap.toml", "layer-sources = true\n")
    add_bucket_api(root)
    for kind, body in {
        "Pool": POOL,
        "Restless": RESTLESS,
        "Nest": RECURSIVE,
        "Impatient": IMPATIENT,
        "Kcl": "pass",
    }.items():
        add_api(root, kind, body)
    call_another_function(root, "Kcl")
    return load_blueprint(Workspace(root))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_is_complete_and_turns_ready(example):
    found = outcomes(own_blueprint(), *objects_in(example))
    assert found
    assert [(str(it.claim), it.all_gaps) for it in found if not it.complete] == []
    assert [str(it.claim) for it in found if not it.rendered.ready] == []


def test_a_claim_publishes_its_id_in_its_id_field_alone():
    wanted = Requirement("compose.openova.io/v1alpha1", "HetznerVolume", "a", "default")
    [made_up] = Simulator(own_blueprint()).look_up(wanted, {})
    assert is_placeholder_id(made_up["status"]["volumeId"]) and "serverId" not in made_up["status"]

    volume = hetzner_claim("Volume", serverId="5")
    simulator = Simulator(own_blueprint(), admitted(own_blueprint(), volume).claims)
    [status] = (each["status"] for each in simulator.look_up(wanted, {}))
    assert (status["volumeId"], status["serverId"]) == (made_up["status"]["volumeId"], "5")


def test_claims_are_found_by_their_labels():
    red, plain = hetzner_claim("Firewall", "red"), hetzner_claim("Firewall", "plain")
    red["metadata"]["labels"] = {"team": "red"}
    simulator = Simulator(own_blueprint(), admitted(own_blueprint(), red, plain).claims)
    wanted = Requirement(red["apiVersion"], red["kind"], None, "default", (("team", "red"),))
    assert [each["metadata"]["name"] for each in simulator.look_up(wanted, {})] == ["red"]


@pytest.mark.parametrize("length", [2, 400])
def test_a_ring_of_references_ends(length):
    groups = [
        own_claim("BusbarGroup", f"g{n}", parentRef={"name": f"g{(n + 1) % length}"})
        for n in range(length)
    ]
    assert all(each.is_stable for each in outcomes(own_blueprint(), *groups))


def test_a_claim_that_never_comes_to_rest_is_not_complete_and_fails_validation(own):
    [outcome] = outcomes(own, own_claim("Restless"))
    assert (outcome.complete, outcome.is_stable) == (False, False)
    [finding] = checked(own, own_claim("Restless")).errors
    assert "never comes to rest" in finding.message


def test_validation_warns_of_a_claim_that_waits_for_what_no_table_reports(own):
    waiting = own_claim("Bucket", replicated=True, complaint="WaitingForArn")
    [finding] = checked(own, waiting).findings
    assert (finding.severity, finding.rule) == ("warning", "incomplete")
    assert "The bucket has no ARN yet" in finding.message
    assert not checked(own, own_claim("Bucket")).findings


def test_a_composition_for_another_function_is_counted_and_is_no_fault(own):
    [plain] = parse_documents(
        "{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: mine}}",
        "",
    )
    firewall = hetzner_claim("Firewall")
    firewall["spec"]["compositionRef"] = {"name": "mine"}
    report = checked(own, own_claim("Kcl"), firewall, plain.data)
    assert (report.findings, report.checked["unsimulated claim"]) == ([], 2)
    preview = Preview(own, admitted(own, own_claim("Kcl")).claims)
    assert "kind: XKcl" in preview.stream() and "function-kcl" in next(preview.gaps())


def test_validation_and_rendering_follow_composed_composites(own):
    pool = own_claim("Pool", firewalled=True)
    report = checked(own, pool)
    assert not report.findings
    assert {"XHetznerServer", "Server", "Firewall"} <= {it.obj["kind"] for it in report.emitted}

    def kinds(**options):
        stream = Preview(own, admitted(own, pool).claims, **options).stream()
        return [each.data["kind"] for each in parse_documents(stream, "")]

    assert kinds() == ["XPool", "XHetznerServer", "XHetznerServer", "XHetznerFirewall"]
    assert {"Server", "Firewall"} <= set(kinds(settled=True))


def test_a_change_that_rolls_through_a_pool_runs_each_member_only_for_its_turn():
    blueprint = own_blueprint()

    def most_steps(count):
        outcome = None
        for size in ("cx23", "cx33"):
            pool = hetzner_claim("ServerPool", count=count, serverType=size)
            [claim] = admitted(blueprint, pool).claims.values()
            outcome = Simulator(blueprint).settle(claim, outcome)
        members = [it for it in outcome.children.values() if "server" in it.resources]
        types = [it.resources["server"]["status"]["atProvider"]["serverType"] for it in members]
        assert outcome.complete and types == ["cx33"] * count
        return max(len(each.steps) for each in members)

    assert most_steps(12) == most_steps(3)


@pytest.mark.parametrize("shortcut", [True, False])
def test_a_script_that_cannot_wait_for_what_it_fetches_fails(own, shortcut):
    [claim] = admitted(own, own_claim("Impatient")).claims.values()
    with pytest.raises(CompositionError, match="AttributeError"):
        Simulator(own, shortcut=shortcut).settle(claim)


def test_a_composed_composite_that_its_xrd_refuses_is_an_error(own):
    [finding] = checked(own, own_claim("Pool", serverType="Not A Type")).errors
    assert "node-0" in finding.message and "serverType" in finding.message


def test_a_composite_that_composes_itself_is_stopped(own):
    [claim] = admitted(own, own_claim("Nest")).claims.values()
    with pytest.raises(CompositionError, match="nest more than"):
        Simulator(own).settle(claim)


def test_a_fault_in_a_familys_answers_is_a_finding_on_its_line(tmp_path):
    write(tmp_path, "bootstrap.toml", "layer-sources = true\n")
    add_bucket_api(tmp_path)
    write(tmp_path, f"{SOURCES}/families/toy/answers.py", "def answer(*_):\n    return 1 / 0\n")
    with pytest.raises(FindingsError, match=r"answers\.py:2: error: .*ZeroDivisionError"):
        outcomes(load_blueprint(Workspace(tmp_path)), own_claim("Bucket"))


@pytest.mark.parametrize("length", [2, 3, 200])
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_chain_of_references_may_be_long_but_may_not_close(length, is_closed):
    def group(number):
        has_parent = is_closed or number + 1 < length
        parent = {"name": f"g{(number + 1) % length}"} if has_parent else None
        return busbar_claim("Group", f"g{number}", parentRef=parent)

    report = checked(own_blueprint(), *map(group, range(length)))

    assert ["leads back to it" in each.message for each in report.findings] == [True] * is_closed
