"""Changes that reach sovereigns through the chart or the bundle."""

import pytest

from bp_crossplane.errors import InputError
from support import REPO
from support.blueprint.shipped import hetzner_claim as claim
from support.plan.repository import (
    VERSION,
    WEST,
    changes_of,
    example,
    fields_of,
    hazards_of,
    next_version,
    outline,
    text_of,
)

FUNCTIONS = "platform/crossplane/functions"
VOLUME_XRD = "platform/crossplane/compositions/xrd-hetzner-volume.yaml"
EAST = "east.example.net"


def label_everything(repo):
    repo.replace(
        f"{FUNCTIONS}/shared/hetzner.py",
        "shorthands = {\n",
        'shorthands = {\n            "managed-by": "crossplane",\n',
    )


def rename_key(repo, name="firewall"):
    repo.replace(f"{FUNCTIONS}/hetzner-{name}.py", f'(xr, "{name}", ', '(xr, "main", ')


@pytest.fixture
def owner(repo):
    """A fleet with its own blueprint, and one firewall."""
    repo.own_blueprint().claims(claim("Firewall"))
    repo.commit()
    return repo


def test_a_composition_shows_on_every_claim_that_it_moves_and_equal_changes_are_grouped(owner):
    names = [f"s{number:02}.example.net" for number in range(25)]
    for name in names:
        owner.add(name).claims(claim("Firewall", f"fw-{name[:3]}"), on=name)
    owner.commit()
    label_everything(owner)
    owner.release(next_version("patch"))
    plan = owner.plan()
    moved = [change for change in changes_of(plan) if change.claim]
    assert len({change.claim for change in moved}) == 26
    assert {change.fields[0].field for change in moved} == {"labels.managed-by"}
    text = text_of(plan)
    assert text.count("labels.managed-by") == 1 and "26 sovereigns alike" in text
    assert len(text.splitlines()) < 20
    assert plan.exit_code == 0


def test_a_changed_blueprint_needs_a_higher_version_whatever_is_allowed(owner):
    label_everything(owner)
    plan = owner.plan(allow_destroy=True)
    assert (plan.exit_code, hazards_of(plan)) == (3, ["version"])
    assert next_version("patch") in plan.hazards[0].safe_way[0]
    assert outline(plan) == ["changed a firewall"]


def test_a_fleets_own_offering_is_released_with_chart_version(repo):
    offering = "platform/crossplane/offerings/valkey.yaml"
    repo.write(offering, (REPO / offering).read_text())
    repo.enable("offerings")
    repo.claims(*example("offering"))
    repo.commit()
    repo.replace(offering, "wait: true", "wait: false")
    assert hazards_of(repo.plan()) == ["version"]

    repo.replace(
        "bootstrap.toml", '# chart-version = "1.0.0"', f'chart-version = "{next_version("patch")}"'
    )
    plan = repo.plan()
    assert [(c.action, c.kind) for c in changes_of(plan)] == [
        ("changed", "Chart"),
        ("changed", "Release"),
    ]
    assert plan.exit_code == 0


def test_a_pinned_version_is_found_in_a_bootstrap_that_windows_saved(repo):
    text = (repo.root / "bootstrap.toml").read_text()
    repo.inputs(f'"^{VERSION}"', '"7.0.0"')
    for version in ("7.0.0", "7.0.1"):
        saved = f'chart-version = "{version}"\n{text}'
        (repo.root / "bootstrap.toml").write_text(saved, encoding="utf-8-sig", newline="\r\n")
        repo.commit()
    repo.inputs('"7.0.0"', '"7.0.1"')
    assert ("version", "7.0.0", "7.0.1") in fields_of(repo.plan())


def test_a_changed_pin_and_a_changed_default_value_show(owner):
    family = "platform/crossplane/families/hetzner/family.yaml"
    owner.replace(family, "provider-hetzner:v", "provider-hetzner:v9")
    owner.replace(family, "name: hcloud-credentials", "name: hcloud")
    plan = owner.plan()
    (pin,) = plan.blueprint[0].fields
    assert "provider-hetzner:v9" in pin.new
    assert fields_of(plan) == [
        ("hetzner.providerConfig.secretRef.name", "hcloud-credentials", "hcloud")
    ]


def test_a_source_that_is_not_in_the_chart_needs_no_version(owner):
    owner.replace("platform/crossplane/kinds/hetzner.yaml", "# The fields", "# All the fields")
    assert text_of(owner.plan()).endswith("no changes.")


def test_a_renamed_key_destroys_and_gives_referrers_a_new_id(owner):
    owner.claims(claim("Firewall"), claim("Server", "web", firewallRefs=[{"name": "a"}]))
    owner.commit()
    rename_key(owner)
    owner.release(next_version("patch"))
    plan = owner.plan()
    assert outline(plan) == [
        "changed Chart",
        "destroyed a firewall",
        "created a main",
        "changed web server",
    ]
    assert fields_of(plan)[-1][2] == "(new ID of HetznerFirewall default/a)"
    assert (plan.exit_code, hazards_of(plan)) == (3, ["destroy", "outage"])
    assert "a renamed key" in plan.hazards[0].why


def test_a_function_that_fails_on_what_exists_is_refused(owner):
    owner.claims(claim("Server"))
    owner.commit()
    rename_key(owner, "server")
    fragile = '    assert "server" not in xr.observed\n    server = Parent('
    owner.replace(f"{FUNCTIONS}/hetzner-server.py", "    server = Parent(", fragile)
    owner.release(next_version("patch"))
    plan = owner.plan()
    assert "destroyed a server" in outline(plan)
    assert (plan.exit_code, hazards_of(plan)) == (3, ["destroy", "refused"])


def test_a_composition_that_needs_a_replacement_is_refused_by_the_provider(owner):
    owner.claims(claim("Network"))
    owner.commit()
    owner.replace(f"{FUNCTIONS}/hetzner-network.py", 'parameters["ipRange"]', '"10.0.0.0/8"')
    owner.release(next_version("patch"))
    plan = owner.plan(allow_destroy=True)
    assert (plan.exit_code, hazards_of(plan)) == (3, ["refused"])


def test_a_pinned_sovereign_meets_a_release_only_when_its_pin_moves(owner):
    owner.inputs(f'"^{VERSION}"', f'"{VERSION}"')
    owner.commit()
    rename_key(owner)
    owner.release(newer := next_version("patch"))
    plan = owner.plan()
    assert (outline(plan), plan.exit_code) == (["no-effect Chart"], 0)
    assert f"Moving it to {newer} would be unsafe: destroy (1)." in changes_of(plan)[0].notes

    owner.commit()
    owner.commit()
    owner.inputs(f'"{VERSION}"', f'"{newer}"')
    plan = owner.plan()
    assert ("version", VERSION, newer) in fields_of(plan)
    assert "destroyed a firewall" in outline(plan) and plan.exit_code == 3


def test_a_version_that_git_lacks_is_owned_up_to(repo):
    repo.inputs(f'"^{VERSION}"', '"99.0.0"')
    plan = repo.plan()
    assert ("spec.ref.semver", f"^{VERSION}", "99.0.0") in fields_of(plan)
    assert "Git lacks the chart" in changes_of(plan)[0].notes[0]


def test_a_family_that_is_switched_off_keeps_its_claims_as_they_run(owner):
    owner.inputs("hetzner:\n        enabled: true", "hetzner:\n        enabled: false")
    rename_key(owner)
    owner.release(next_version("patch"))
    plan = owner.plan()
    assert outline(plan) == ["changed Chart", "changed Chart values"]
    assert ("hetzner.enabled", True, False) in fields_of(plan)
    assert "Helm keeps" in changes_of(plan)[1].notes[0]


def test_a_claim_that_holds_its_revision_is_not_moved(owner):
    held = claim("Firewall")
    held["spec"]["compositionUpdatePolicy"] = "Manual"
    owner.claims(held)
    owner.commit()
    rename_key(owner)
    assert outline(owner.plan()) == []


def test_a_change_to_the_bundle_shows_once_for_all_who_have_it(repo):
    repo.add(EAST).add("native.example.net", "native")
    repo.commit()
    repo.replace("clusters/_bundle/resourceset.yaml", "interval: 12h", "interval: 6h")
    plan = repo.plan()
    assert fields_of(plan) == [("spec.interval", "12h", "6h")] * 2
    assert list(plan.sections()) == [(EAST, WEST)]
    assert plan.exit_code == 0


def test_a_bundle_that_is_published_from_here_is_said_to_need_a_version(owner):
    owner.replace("clusters/_bundle/resourceset.yaml", "interval: 12h", "interval: 6h")
    (change,) = owner.plan().blueprint
    assert (change.kind, change.hazards) == ("Bundle", ()) and VERSION in change.notes[0]


def test_a_break_is_named_and_needs_a_version_that_followers_do_not_take(owner):
    owner.replace(VOLUME_XRD, "maximum: 10240", "maximum: 100")
    owner.release(next_version("patch"))
    plan = owner.plan(allow_destroy=True)
    assert list(map(str, plan.breaks)) == [
        "HetznerVolume spec.parameters.size: maximum is tightened from 10240 to 100"
    ]
    assert (plan.exit_code, hazards_of(plan)) == (3, ["version"])
    assert str(plan.breaks[0]) in text_of(plan)

    owner.replace(
        "charts/bp-crossplane/Chart.yaml", next_version("patch"), next_version("breaking")
    )
    plan = owner.plan()
    assert (len(plan.breaks), plan.exit_code) == (1, 0)


def test_a_new_rule_is_tried_on_the_claims_and_examples_of_the_base(owner):
    owner.claims(claim("Volume", size=20))
    owner.write("examples/big.yaml", (owner.infrastructure() / "claims.yaml").read_text())
    owner.replace("examples/big.yaml", "size: 20", "size: 500")
    owner.commit()
    owner.release(next_version("patch"))
    owner.replace(
        VOLUME_XRD, "- rule: self >= oldSelf", "- rule: self < 9000\n    - rule: self >= oldSelf"
    )
    plan = owner.plan()
    assert (plan.breaks, plan.exit_code) == ([], 0)
    assert "tried on: 2; refused: none" in text_of(plan)

    owner.replace(VOLUME_XRD, "self < 9000", "self < 400")
    (found,) = owner.plan().breaks
    assert "HEAD:examples/big.yaml:1" in found.what


def test_a_new_default_reaches_no_stored_claim_but_is_a_break(owner):
    owner.claims(claim("Server"))
    owner.commit()
    xrd = "platform/crossplane/compositions/partials/hetzner-server-fields.yaml"
    head, _, tail = (owner.root / xrd).read_text().partition("\nkeepDisk:")
    owner.write(xrd, f"{head}\nkeepDisk:{tail.replace('default: true', 'default: false', 1)}")
    plan = owner.plan()
    assert {each.what for each in plan.breaks} == {"the default changes from true to false"}
    assert outline(plan) == []


def test_a_base_whose_blueprint_is_broken_says_so(owner):
    owner.replace(f"{FUNCTIONS}/hetzner-firewall.py", "def compose(", "def compose((")
    owner.commit()
    owner.replace(f"{FUNCTIONS}/hetzner-firewall.py", "def compose((", "def compose(")
    with pytest.raises(InputError, match=r"(?s)blueprint of HEAD cannot be read.*\nHEAD:platform/"):
        owner.plan()
