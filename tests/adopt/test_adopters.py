"""A fleet's own family is adopted beside ours, with the adopters that the manual shows."""

import dataclasses
import shutil
from pathlib import Path

import pytest

from bp_crossplane.adopt import Adopter, PartAdopter, TerraformProvider
from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace
from support import REPO
from support.adopt.states import HCLOUD, SOUTH, Item, hcloud, stored
from support.harness.manual import blocks

(ADOPTERS,) = blocks("docs/reference/extending/adopters.md", "python")
ZONE_ID = "zones/Z0 ß/example.org"
ZONE = Item(
    "dns_zone",
    "main",
    {"id": ZONE_ID, "domain": "example.org", "name_servers": ["b.example", "a.example"]},
    provider="registry.example/someone/dns",
)
RECORD = ZONE.but(
    type="dns_record", attributes={"zone_id": ZONE_ID, "host": "www", "address": "192.0.2.1"}
)


@pytest.fixture
def sources(site):
    folder = site.root / "platform/crossplane"
    shutil.copytree(Path(__file__).with_name("dns_family"), folder)
    (folder / "families/dns/adopt.py").write_text(ADOPTERS)
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def adopt(site, *items, **options):
    return site.adopt(stored(*items), blueprint=load_blueprint(Workspace(site.root)), **options)


def test_one_state_of_two_providers_goes_from_observe_to_manage(site, sources):
    state = stored(ZONE, RECORD, hcloud("server.web", 7))

    result = site.bp(state=state)

    assert "3 adopted (2 new claims)" in result.stdout, result.stdout + result.stderr
    assert site.parameters(ZONE_ID) == {
        "domain": "example.org",
        "nameServers": ["b.example", "a.example"],
        "records": {"www": "192.0.2.1"},
    }
    assert "No file changes." in site.bp(state=state).stdout
    assert "still holds a part of DnsZone" in site.bp("--take-over", state=stored(RECORD)).stderr
    result = site.bp("--take-over", "--only", "example.org", state=stored())
    assert result.returncode == 0, result.stderr
    assert [claim["spec"]["management"] for claim in site.claims] == ["Manage", "Observe"]


def test_a_new_part_joins_its_claim_and_another_sovereign_gets_neither(site, sources):
    adopt(site, ZONE, RECORD)
    mail = RECORD.but(name="mail", attributes=RECORD.attributes | {"host": "mail"})

    assert adopt(site, ZONE, RECORD, mail)["dns_record.mail"].startswith("adopted: part of")
    assert site.parameters(ZONE_ID)["records"].keys() == {"www", "mail"}
    assert "already claimed by" in adopt(site, ZONE, cluster=SOUTH)["dns_zone.main"]


def test_one_file_adds_a_kind_to_an_installed_family(site, sources):
    shutil.rmtree(sources / "families/dns")
    edit(sources / "compositions/xrd-dns-zone.yaml", 'family = "dns"', 'family = "hetzner"')
    added = sources / "families/hetzner/adopt/zones.py"
    added.parent.mkdir(parents=True)
    added.write_text(f"{ADOPTERS}ADOPTERS = [ZONE]\n")
    edit(sources / "functions/dns-zone.py", '"Create", "Update"', "")
    edit(sources / "functions/dns-zone.py", '["*"]', '["Observe", "Delete"]')

    adopt(site, ZONE.but(provider=HCLOUD), hcloud("server.web", 7))

    assert [claim["kind"] for claim in site.claims] == ["HetznerServer", "DnsZone"]


MISTAKES = {
    "reorders a list that is no set": (
        "families/dns/adopt.py",
        'values.texts("name_servers")',
        'sorted(values.texts("name_servers"))',
        "would change nameServers of zone",
    ),
    "writes at Observe": (
        "functions/dns-zone.py",
        '["Observe"]',
        '["Observe", "Update"]',
        "would allow Update on zone",
    ),
    "deletes at Manage": (
        "functions/dns-zone.py",
        '["Observe", "Create", "Update"]',
        '["*"]',
        "would allow Delete on zone",
    ),
    "loses the ID": (
        "functions/dns-zone.py",
        "{EXTERNAL_NAME: zone_id}",
        "{}",
        "would create zone",
    ),
}


@pytest.mark.parametrize(("file", "old", "new", "reason"), MISTAKES.values(), ids=MISTAKES)
def test_the_proof_holds_a_familys_own_code_to_account(site, sources, file, old, new, reason):
    edit(sources / file, old, new)

    assert adopt(site, ZONE) == {"dns_zone.main": f"refused: its claim {reason}"}


def test_attributes_that_no_adopter_reads_may_have_any_form(site, sources):
    odd = ZONE.but(attributes=ZONE.attributes | {"labels": ["a"], "name": {"en": "b"}})

    assert adopt(site, odd)["dns_zone.main"].startswith("adopted: DnsZone zone-")


def test_the_kind_table_says_what_an_update_would_reset(site, sources):
    signed = ZONE.but(attributes=ZONE.attributes | {"signed": True})

    assert adopt(site, signed) == {"dns_zone.main": "refused: its claim would lose signed of zone"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("PROVIDER =", "OTHER =", "family dns must set PROVIDER"),
        ('"DnsZone"', '"HetznerServer"', "HetznerServer, but the family's are: DnsZone"),
        ('"Zone.dns.', '"Zones.dns.', "no kind table; did you mean Zone.dns.example.org"),
        ('"dns_record"', '"hcloud_server"', "is the second to adopt hcloud_server"),
        ("[ZONE]", "[RECORD]", "must list only Adopter records"),
        ('return {"domain"', '{"domain"', "dns_zone must give parameters as a dict"),
        ('values.texts("name_servers")', "{1, 2}", "dns_zone must give parameters as a dict"),
        ('need_text("domain")', 'nonesuch("domain")', r"adopt.py:6: .*raised AttributeError"),
    ],
)
def test_a_mistake_in_an_adopter_is_named(site, sources, old, new, message):
    edit(sources / "families/dns/adopt.py", old, new)

    with pytest.raises(InputError, match=message):
        adopt(site, ZONE)


def test_an_api_without_levels_cannot_have_an_adopter(site, sources):
    edit(sources / "compositions/xrd-dns-zone.yaml", "management:", "mode:")

    with pytest.raises(InputError, match=r"adopts DnsZone; give that spec\.management"):
        adopt(site, ZONE)


def test_a_claim_that_writes_by_its_xrds_default_has_two_owners(site, sources):
    edit(sources / "compositions/xrd-dns-zone.yaml", "default: Observe", "default: Own")
    adopt(site, ZONE)
    site.edit("  management: Observe\n", "")

    adopt(site, ZONE)

    assert "is at Own, so it has two owners" in site.last.warnings[0]


def test_a_composite_that_a_claim_composes_is_proved_too(site, sources):
    for name in ("xrd", "composition"):
        text = (sources / f"compositions/{name}-dns-zone.yaml").read_text()
        (sources / f"compositions/{name}-site.yaml").write_text(text.replace("DnsZone", "Site"))
    (sources / "functions/site.py").write_text(SITE_SCRIPT)
    edit(sources / "families/dns/adopt.py", '"DnsZone"', '"Site"')
    signed = ZONE.but(name="signed", attributes=ZONE.attributes | {"id": "z2", "signed": True})

    verdicts = adopt(site, ZONE, RECORD, signed)

    assert verdicts["dns_record.main"].startswith("adopted: part of Site zone-")
    assert verdicts["dns_zone.signed"] == "refused: its claim would lose signed of zone"


SITE_SCRIPT = """
from shared.core import API_VERSION, run

def compose_site(xr):
    spec = {name: xr.spec[name] for name in ("management", "parameters")}
    body = {"kind": "XDnsZone", "metadata": {"annotations": xr.itself.annotations}, "spec": spec}
    ready = "dns" in xr.observed and xr.observed["dns"].is_true("Ready")
    xr.add("dns", {"apiVersion": API_VERSION} | body, ready=ready)

def compose(req, rsp):
    run(req, rsp, compose_site)
"""


def test_a_family_that_is_off_is_left_and_the_others_are_adopted(site, sources):
    edit(sources / "families/dns/family.yaml", "enabled: true", "enabled: false")

    verdicts = adopt(site, ZONE, hcloud("server.web", 7))

    assert verdicts["dns_zone.main"] == "left: north.example.net has the dns family off"
    assert verdicts["hcloud_server.web"].startswith("adopted")


def test_an_alias_that_two_providers_have_needs_the_providers_name(site, sources):
    items = (ZONE, hcloud("server.web", 7))
    with pytest.raises(InputError, match=r"name one of dns\.default, hcloud\.default"):
        adopt(site, *items, configs={"default": "mine"})

    adopt(site, *items, configs={"dns.default": "mine"})

    configs = [claim["spec"].get("providerConfigRef") for claim in site.claims]
    assert configs == [{"name": "mine"}, None]


@pytest.mark.parametrize("record", [Adopter, PartAdopter, TerraformProvider])
def test_the_manual_explains_every_field(record):
    manual = (REPO / "docs/reference/extending/adopters.md").read_text()
    table = manual.partition(f"| `{record.__name__}` |")[2].partition("\n\n")[0]

    assert [f.name for f in dataclasses.fields(record) if f"`{f.name}`" not in table] == []
