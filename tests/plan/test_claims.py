"""What an edit to claims does to their composed resources."""

import copy
import json
import re

import pytest

from bp_crossplane.cli.commands.plan import FORMATS
from bp_crossplane.cli.plan_report import format_plan
from bp_crossplane.manifests import dump_all
from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import changes_of, example, fields_of, hazards_of, outline, text_of

HTTP = {"protocol": "tcp", "listenPort": 80, "destinationPort": 31080}
HTTPS = {"protocol": "tcp", "listenPort": 443, "destinationPort": 31443}


def network(name="net", **more):
    return claim("Network", name, networkZone="eu-central", subnetIpRange="10.0.1.0/24", **more)


def test_a_new_claim_creates_every_part_even_those_that_wait_for_their_parent(repo):
    balancer = claim("LoadBalancer", "lb", networkRef={"name": "net"}, services=[HTTP])
    plan = repo.goes([], [network(), balancer])
    assert outline(plan) == [
        "created net network",
        "created net subnet-10.0.1.0/24",
        "created lb load-balancer",
        "created lb network-(ID of HetznerNetwork default/net)",
        "created lb service-80",
    ]
    assert plan.exit_code == 0


def test_a_claim_that_adopts_is_adopted_and_its_witness_is_not_shown(repo):
    plan = repo.goes([], [network(adopts="41"), claim("Server", adopts="42", management="Own")])
    assert outline(plan) == [
        "adopted net network",
        "adopted net subnet-10.0.1.0/24",
        "affected a HetznerServer",
        "adopted a server",
    ]
    assert [change.id for change in changes_of(plan)] == ["41", None, None, "42"]
    assert "status.drift" in changes_of(plan)[2].notes[0]
    assert plan.exit_code == 0


@pytest.mark.parametrize("adopts", [None, "42"])
def test_a_changed_field_has_its_old_and_new_value_and_no_policy_shows(repo, adopts):
    def volume(size):
        return claim("Volume", size=size, management="Own", adopts=adopts)

    plan = repo.goes([volume(20)], [volume(50)])
    assert (outline(plan), fields_of(plan)) == (["changed a volume"], [("size", 20, 50)])
    assert plan.exit_code == 0


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        ({"serverType": "cx33"}, {"serverType": "cx43"}, "powers the server off"),
        ({"backups": True}, {"backups": False}, "backups are erased"),
        ({"adopts": "42"}, {"adopts": "42", "backups": False}, "backups are erased"),
    ],
)
def test_an_outage_is_unsafe_until_it_is_allowed(repo, before, after, why):
    old, new = (claim("Server", management="Manage", **each) for each in (before, after))
    plan = repo.goes([old], [new])
    assert (plan.exit_code, hazards_of(plan)) == (3, ["outage"])
    assert why in plan.hazards[0].why
    assert repo.plan(allow_destroy=True).exit_code == 0


@pytest.mark.parametrize("names", [(None, "a-x1"), ("a-x1", "a-x2"), ("a-x1", None)])
def test_binding_a_claim_to_another_composite_is_unknown(repo, names):
    old, new = claim("Volume"), claim("Volume")
    for each, name in zip((old, new), names, strict=True):
        ref = {"apiVersion": each["apiVersion"], "kind": "XHetznerVolume", "name": name}
        each["spec"] |= {"resourceRef": ref} if name else {}
    plan = repo.goes([old], [new])
    assert (plan.exit_code, hazards_of(plan)) == (3, ["unknown"])
    assert "spec.resourceRef" in plan.hazards[0].why


def test_removing_the_external_name_changes_nothing_since_crossplane_restores_it(repo):
    plan = repo.goes([claim("Server", adopts="1")], [claim("Server")])
    assert (outline(plan), plan.exit_code) == ([], 0)


def test_switching_backups_on_and_joining_a_network_interrupt_nothing(repo):
    old = claim("Server", backups=False, networkId="7")
    new = claim("Server", backups=True, networkId="7", additionalNetworks=[{"networkId": "8"}])
    plan = repo.goes([old], [new])
    assert ("backups", False, True) in fields_of(plan) and "8" in text_of(plan).split("\n", 1)[1]
    assert plan.exit_code == 0
    assert repo.goes([new], [claim("Server", backups=True, networkId="7")]).exit_code == 3


@pytest.mark.parametrize(
    ("old", "new", "line", "why"),
    [
        (claim("Server"), claim("Server", region="hel1"), "region: hel1", "parameters.region"),
        (claim("Volume", size=50), claim("Volume", size=20), "size: 20", "can only grow"),
        (claim("Server", adopts="1"), claim("Server", adopts="2"), "external-name", "reverts"),
    ],
)
def test_what_the_cluster_would_refuse_cannot_be_allowed(repo, old, new, line, why):
    plan = repo.goes([old], [new], allow_destroy=True)
    (change,) = changes_of(plan)
    assert (change.action, plan.exit_code, hazards_of(plan)) == ("refused", 3, ["refused"])
    assert why in change.hazards[0].why and change.hazards[0].safe_way
    file, _, number = change.source.rpartition(":")
    assert line in (repo.root / file).read_text().splitlines()[int(number) - 1]


def test_an_edit_that_the_composition_would_not_apply_is_refused(repo):
    old, new = (claim("Server", networkId="7", privateIp=f"10.0.1.{n}") for n in (2, 3))
    plan = repo.goes([old], [new], allow_destroy=True)
    assert (plan.exit_code, hazards_of(plan)) == (3, ["refused"])


def test_reformatting_reordering_and_moving_are_no_change(repo):
    claims = example("sovereign")
    repo.claims(*claims)
    repo.commit()

    def turned(value):
        if isinstance(value, dict):
            return {name: turned(value[name]) for name in reversed(value)}
        return [turned(item) for item in reversed(value)] if isinstance(value, list) else value

    folder = repo.infrastructure()
    (folder / "claims.yaml").unlink()
    repo.write(folder / "more/one.json", json.dumps(turned(claims[0]), indent=8))
    repo.write(folder / "rest.yaml", "# The others.\n" + dump_all(turned(claims[1:])))
    repo.lists(folder, "rest.yaml", "more/one.json", "namespace.yaml")
    assert text_of(repo.plan()).endswith("\nPlan: no changes.")


def test_stating_the_default_is_no_change(repo):
    assert outline(repo.goes([claim("Server")], [claim("Server", management="Own")])) == []


def test_an_edit_at_observe_has_no_effect_and_warns_of_the_day_when_it_has(repo):
    old = [claim("Server", adopts="1"), claim("LoadBalancer", "lb", adopts="2", services=[HTTP])]
    new = [
        claim("Server", adopts="1", serverType="cx43"),
        claim("LoadBalancer", "lb", adopts="2", services=[HTTPS]),
    ]
    plan = repo.goes(old, new)
    assert outline(plan) == [
        "no-effect a server",
        "no-effect lb service-80",
        "no-effect lb service-443",
    ]
    assert fields_of(plan) == [("serverType", "cx33", "cx43")]
    assert "powers the server off" in changes_of(plan)[0].notes[-1]
    assert plan.exit_code == 0


def test_raising_the_level_says_what_git_cannot_know(repo):
    plan = repo.goes(
        [claim("Server", adopts="1")], [claim("Server", adopts="1", management="Manage")]
    )
    assert fields_of(plan) == [("management", "Observe", "Manage")]
    (note,) = changes_of(plan)[0].notes
    assert "edits made at Observe" in note and "a resize powers the server off" in note
    assert plan.exit_code == 0


def test_raising_the_level_applies_an_edit_of_the_same_commit(repo):
    raised = claim("Server", adopts="1", management="Own", serverType="cx43")
    assert hazards_of(repo.goes([claim("Server", adopts="1")], [raised])) == ["outage"]


def test_lowering_a_whole_sovereign_shows_only_the_levels(repo):
    claims = example("sovereign")
    lowered = [each | {"spec": each["spec"] | {"management": "Observe"}} for each in claims]
    plan = repo.goes(claims, lowered)
    assert [(change.action, change.name) for change in changes_of(plan)] == [("changed", "")] * len(
        claims
    )
    assert {(field, new) for field, _, new in fields_of(plan)} == {("management", "Observe")}

    removal = repo.goes(lowered, [])
    assert {change.action for change in changes_of(removal)} == {"let-go"}
    assert "let-go worker-1 server" in outline(removal)
    assert removal.exit_code == 0


@pytest.mark.parametrize("adopts", [None, "2"])
def test_a_part_that_is_no_longer_listed_is_destroyed_under_manage(repo, adopts):
    def balancer(*services, management="Manage"):
        return claim("LoadBalancer", adopts=adopts, management=management, services=list(services))

    plan = repo.goes([balancer(HTTP, HTTPS)], [balancer(HTTPS)])
    assert (outline(plan), plan.exit_code) == (["destroyed a service-80"], 3)

    repo.claims(balancer(HTTPS, management="Observe"))
    the_safe_way = repo.plan()
    assert outline(the_safe_way) == ["changed a HetznerLoadBalancer", "let-go a service-80"]


def test_a_new_part_of_an_adopted_claim_may_exist_already(repo):
    def balancer(*services):
        return claim("LoadBalancer", adopts="2", management="Manage", services=list(services))

    (change,) = changes_of(repo.goes([balancer(HTTP)], [balancer(HTTP, HTTPS)]))
    assert (change.action, change.name) == ("created", "service-443")
    assert "adopted if so" in change.notes[0]


def test_a_referent_with_another_id_moves_a_claim_whose_file_is_as_it_was(repo):
    server = claim("Server", firewallRefs=[{"name": "fw"}])
    missing = repo.goes([claim("Firewall", "fw", adopts="5"), server], [server])
    assert outline(missing) == ["let-go fw firewall", "affected a HetznerServer"]
    assert "HetznerFirewall fw does not exist" in changes_of(missing)[1].notes[0]

    arrived = repo.goes([server], [claim("Firewall", "fw", adopts="6"), server])
    assert outline(arrived) == [
        "adopted fw firewall",
        "affected a HetznerServer",
        "created a server",
    ]
    # In truth the server exists, and moves from one firewall to the other.
    assert hazards_of(arrived) == ["unknown"]


def test_a_claim_that_names_a_destroyed_resource_by_id_is_affected(repo):
    server = claim("Server", networkId="41")
    plan = repo.goes([network(adopts="41", management="Own"), server], [server])
    assert outline(plan)[-1] == "affected a HetznerServer"
    assert "HetznerNetwork default/net, which is destroyed" in changes_of(plan)[-1].notes[0]


def test_a_claim_whose_referent_is_destroyed_is_affected_once(repo):
    volume = claim("Volume", "data", serverRef={"name": "a"})
    plan = repo.goes([claim("Server"), volume], [volume])
    assert outline(plan) == ["destroyed a server", "affected data HetznerVolume"]
    assert "HetznerServer default/a, which is destroyed" in changes_of(plan)[1].notes[0]


def test_no_made_up_id_or_address_is_shown(repo):
    repo.enable("poolAllocation")
    pool = example("pool-allocation")[1]
    claims = example("sovereign")
    repo.claims(*claims, pool)
    repo.commit()
    renamed = json.loads(json.dumps(claims).replace('[{"name": "main"}]', '[{"name": "core"}]'))
    renamed[1]["metadata"]["name"] = "core"
    pool["spec"]["parameters"]["loadBalancerRef"] = {"name": "ingress"}
    repo.claims(*renamed, pool)
    plan = repo.plan()
    assert (
        "firewallIds[0]",
        "(ID of HetznerFirewall infrastructure/main)",
        "(ID of HetznerFirewall infrastructure/core)",
    ) in fields_of(plan)
    assert ("payload.body.ip", "", "(address of HetznerLoadBalancer infrastructure/ingress)") in (
        fields_of(plan)
    )
    for format in FORMATS:
        assert not re.search(
            r"\b9000\d{12}|\b24\d\.\d+\.|192\.0\.2\.[12]0|255\.254", format_plan(plan, format)
        )


def test_sensitive_values_show_only_as_changed(repo):
    def objects(word):
        metadata = {"name": "s", "namespace": "default"}
        return [
            claim("Server", userData=f"password {word}"),
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a": word}},
            {
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": metadata | {"annotations": {"licence": word, "tag": f"v{len(word)}"}},
                "data": {
                    "init": f"#cloud-config\n{word}",
                    "url": f"https://u:{word}@example.net",
                    "flags": f"--verbose --db-password {word}",
                    "hook": f"https://example.net/?token={word}",
                    "header": f"Authorization: Bearer {word}",
                },
            },
        ]

    plan = repo.goes(objects("hunter2"), objects("tr0ub4dor"))
    fields = [field for change in changes_of(plan) for field in change.fields]
    assert {field.field for field in fields} == {
        "userData",
        "stringData.a",
        "data.init",
        "data.url",
        "data.flags",
        "data.hook",
        "data.header",
        "metadata.annotations.licence",
        "metadata.annotations.tag",
    }
    assert [field.field for field in fields if not field.sensitive] == ["metadata.annotations.tag"]
    for format in FORMATS:
        assert not re.search("hunter2|tr0ub4dor", format_plan(plan, format))


def test_a_switch_and_a_reference_to_a_secret_are_not_hidden(repo):
    ref = "{namespace: a, name: b, key: c}"
    given = f"secretDelivery: {{enabled: true, providerConfig: {{secretRefs: {{w: {ref}}}}}}}"
    repo.inputs("    values:\n", f"    values:\n      {given}\n")
    assert {new for _, _, new in fields_of(repo.plan())} == {True, "a", "b", "c"}


def test_the_other_families_are_judged_by_their_policies(repo):
    for family in ("poolAllocation", "busbar", "offerings", "localHost"):
        repo.enable(family)
    claims = [*example("busbar"), example("pool-allocation")[0]]
    claims += [*example("local-host"), *example("offering")]
    added = repo.goes([], claims)
    assert (added.exit_code, len(outline(added))) == (0, 7)
    assert [each for each in outline(added) if not each.startswith("created")] == [
        "adopted legacy key"
    ]

    removed = repo.goes(claims, [])
    assert outline(removed) == [
        each.replace("created", "destroyed").replace("adopted", "let-go") for each in outline(added)
    ]

    edited = copy.deepcopy(claims)
    edited[0]["spec"]["parameters"]["limits"][0]["amount"] = 70000
    edited[1]["spec"]["parameters"]["enabled"] = False
    plan = repo.goes(claims, edited)
    assert outline(plan) == ["changed llm group", "changed indexer key"]
    assert ("payload.body.config.limits[0].budget", 50000, 70000) in fields_of(plan)
    assert hazards_of(plan) == ["outage"]

    edited[0]["spec"]["parameters"]["enabled"] = False
    repo.claims(*edited)
    assert [len(change.hazards) for change in changes_of(repo.plan())] == [1, 1]


def test_claims_on_a_service_are_fully_simulated_from_their_creation_to_their_removal(repo):
    for family in ("poolAllocation", "busbar"):
        repo.enable(family)
    claims = [*example("pool-allocation"), *example("busbar")]
    assert hazards_of(repo.goes([], claims)) == []

    edited = copy.deepcopy(claims)
    group = next(each for each in edited if each["kind"] == "BusbarGroup")
    edited[1]["spec"]["parameters"]["loadBalancerIP"] = "192.0.2.21"
    group["spec"]["parameters"]["limits"][0]["amount"] += 1
    plan = repo.goes(claims, edited)
    assert ({each.action for each in changes_of(plan)}, plan.exit_code) == ({"changed"}, 0)
    assert hazards_of(repo.goes(claims, [])) == ["destroy"]
