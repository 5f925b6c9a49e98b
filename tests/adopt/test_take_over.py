"""Raising claims: only once OpenTofu has let go, and with no other character changed."""

import json

import pytest

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import FindingsError, dump
from support.adopt.states import hcloud, sample, shown, stored
from support.blueprint.shipped import hetzner_claim, objects_in

SERVER, BALANCER = hcloud("server.web", 7), hcloud("load_balancer.main", 1)
TARGET = hcloud("load_balancer_target.web", load_balancer_id=1, server_id=7)


def levels(site):
    return [claim["spec"]["management"] for claim in site.claims]


def test_claims_are_raised_and_never_lowered(site):
    site.adopt(stored(SERVER, BALANCER))
    before = site.claims_file.read_text()
    site.take_over()
    assert site.claims_file.read_text() == before.replace("Observe", "Manage")
    site.take_over(level="Own", only=["web-7"])
    assert levels(site) == ["Own", "Manage"]
    assert site.take_over().files == {}


@pytest.mark.parametrize(
    "held",
    [SERVER, SERVER.but(tainted=True), SERVER.but(deposed=True), SERVER.but(name="moved"), TARGET],
    ids=["as it was", "tainted", "deposed", "at another address", "a part"],
)
def test_nothing_is_raised_while_the_state_holds_any_of_it(site, held):
    site.adopt(stored(SERVER, BALANCER, TARGET))
    with pytest.raises(
        FindingsError, match=rf"yaml:\d+: error: the state still holds .*{held.type}"
    ):
        site.take_over(stored(held))
    assert levels(site) == ["Observe", "Observe"]


def test_what_the_picked_claims_do_not_stand_for_is_no_obstacle(site):
    site.adopt(stored(SERVER, BALANCER))
    site.take_over(stored(SERVER, TARGET, BALANCER.but(mode="data")), only=["main"])
    assert levels(site) == ["Observe", "Manage"]


def of(lineage, *items):
    return stored(*items) | {"lineage": lineage}


@pytest.mark.parametrize(
    ("state", "message"),
    [(of("south"), "this one has south"), (shown(), "names none"), (stored(), "names none")],
)
def test_only_the_state_that_was_adopted_can_raise_its_claims(site, state, message):
    site.adopt(of("north", SERVER))
    with pytest.raises(FindingsError, match=f"web-7 is from .* the lineage north, .*{message}"):
        site.take_over(state, level="Own")
    assert levels(site) == ["Observe"]
    assert site.take_over(of("north"), level="Own").warnings == []
    assert levels(site) == ["Own"]


def test_each_state_of_a_sovereign_raises_its_own_claims(site):
    site.adopt(of("servers", SERVER))
    site.adopt(of("edge", BALANCER))
    with pytest.raises(FindingsError, match="lineage servers"):
        site.take_over(of("edge"), only=["web", "main"])
    assert [each.name for each in site.take_over(of("edge")).passed_over] == ["web-7"]
    assert levels(site) == ["Observe", "Manage"]
    site.take_over(of("servers"))
    assert levels(site) == ["Manage", "Manage"]


def test_claims_that_record_no_lineage_are_raised_with_a_warning(site):
    site.adopt(shown(SERVER))
    site.adopt(of("north", SERVER, BALANCER))
    with pytest.raises(FindingsError, match="main-1 is from"):
        site.take_over(of("south"))
    (warning,) = site.take_over(of("north")).warnings
    assert "raised on trust" in warning
    assert levels(site) == ["Manage", "Manage"]


@pytest.mark.parametrize("lineage", [7, "a\nb", "x" * 257])
def test_a_lineage_that_no_annotation_should_hold_is_refused(site, lineage):
    with pytest.raises(InputError, match="damaged: a field `lineage`"):
        site.plan(of(lineage, SERVER))


def test_only_must_name_one_claim(site):
    with pytest.raises(InputError, match="no adopted claims; run this without --take-over"):
        site.take_over()
    site.adopt(stored(SERVER, hcloud("volume.web", 2)))
    with pytest.raises(InputError, match="no adopted claim; did you mean web-7"):
        site.take_over(only=["webb-7"])
    with pytest.raises(InputError, match="one of HetznerServer/web-7, HetznerVolume/web-2"):
        site.take_over(only=["web"])
    site.take_over(only=["HetznerVolume/web-2"])
    assert levels(site) == ["Observe", "Manage"]


def test_a_claim_that_would_not_be_admitted_is_not_raised(site):
    site.adopt(sample())
    site.edit("lb11", "lb1")
    with pytest.raises(FindingsError, match=r"spec\.parameters\.type"):
        site.take_over(sample() | {"resources": []})


HEAD = """\
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFirewall
metadata: {name: f, annotations: {crossplane.io/external-name: "5"}}  # défense 🛡
"""
CLAIM = hetzner_claim("Firewall", adopts="5", management="Observe")
OWN = dump(hetzner_claim("Firewall", "new", management="Observe"))
NAMED = "parameters: {name: f}"
# In each, «old→new» marks all that may change.
STYLES = {
    "comments": f"{HEAD}spec:\n    # Observe\n    management:  «Observe→Manage» # x\n    {NAMED}",
    "quotes": f"{HEAD}spec: {{'management': '«Observe→Manage»', {NAMED}}}\n---\n",
    "left out": f"{HEAD}spec:\n   {NAMED} # last\n«→   management: Manage\n»# end\n",
    "left out, flow": f'{HEAD}spec: {{{NAMED}«→, "management": "Manage"» }}\n',
    "left empty": f"{HEAD}spec:\n  management:«→ Manage»\n  {NAMED}\n",
    "literal": f"{HEAD}spec:\n  parameters:\n    name: |-\n      f\n«→  management: Manage\n»",
    "merged": f"{HEAD}spec:\n  <<: {{management: Observe}}\n  {NAMED}\n«→  management: Manage\n»",
    "beside a claim that is not adopted": (
        f"{OWN}--- # next\n{HEAD}spec:\n  management: «Observe→Manage»\n  {NAMED}\n"
    ),
    "windows": f"\ufeff{HEAD}spec:\n  {NAMED}\n«→  management: Manage\n»".replace("\n", "\r\n"),
    "json": json.dumps(CLAIM, indent="\t").replace("Observe", "«Observe→Manage»"),
    "a list": dump({"apiVersion": "v1", "kind": "List", "items": [CLAIM]}).replace(
        "Observe", "«Observe→Manage»"
    ),
}


@pytest.mark.parametrize("marked", STYLES.values(), ids=STYLES)
def test_a_claim_is_edited_in_the_file_and_the_style_that_people_gave_it(site, marked):
    start, rest = marked.split("«")
    change, end = rest.split("»")
    old, new = change.split("→")
    path = site.folder / "team" / "firewalls.yml"
    path.parent.mkdir()
    path.write_bytes((start + old + end).encode())
    site.take_over()
    assert path.read_bytes().decode() == start + new + end


def test_an_anchor_cannot_carry_the_edit_to_a_claim_that_was_not_picked(site):
    items = [
        hetzner_claim("Firewall", name, adopts=at, management=name) for at, name in ("1a", "2b")
    ]
    text = dump({"apiVersion": "v1", "kind": "List", "items": items})
    text = text.replace("management: a", "management: &level Observe")
    site.claims_file.write_text(text.replace("management: b", "management: *level"))
    with pytest.raises(FindingsError, match="without changing something else"):
        site.take_over(only=["a"])
    site.take_over(only=["b"])
    assert [each["spec"]["management"] for each in objects_in(site.claims_file)] == [
        "Observe",
        "Manage",
    ]
