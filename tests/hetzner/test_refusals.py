"""What `bp validate` says that Hetzner would refuse.

Each entry of refusals/ is the claims of one cluster, one to a line, as `Kind name: parameters`.
Beside the parameters, `id` adopts, and `management` and `project` go to the spec. With `xN`, a line
stands for N claims, whose `#` is their number. `# error: RULE words` or `# warning: RULE words`
marks each line that must have one finding with those words, and no other line may have any.
"""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.blueprint import EXTERNAL_NAME, Report, admit_objects
from bp_crossplane.fleet.rules import ClaimScope
from bp_crossplane.fleet.rules.families import apply_claim_rules
from bp_crossplane.fleet.rules.unique import clashes
from bp_crossplane.manifests import Document, dump_all, parse_documents, read_documents
from bp_crossplane.simulate import check_claims
from support import REPO
from support.blueprint.shipped import own_blueprint

CASES = {
    f"{path.stem}: {name}": text
    for path in sorted(Path(__file__).with_name("refusals").glob("*.yaml"))
    for name, text in read_documents(path)[0].data.items()
}
LINE = re.compile(r"(\w+) (\S+?)(?: x(\d+))?: (.*?)(?: # (error|warning): (\S+) (.*))?")
MACHINE = {"serverType": "cx23", "image": "debian-13"}
USUAL = {
    "Network": {"ipRange": "10.0.0.0/16", "networkZone": "eu-central"},
    "Server": MACHINE | {"region": "fsn1"},
    "ServerPool": MACHINE | {"regions": ["fsn1"], "count": 2},
    "LoadBalancer": {"type": "lb11", "region": "fsn1"},
    "Volume": {"size": 10, "region": "fsn1"},
    "FloatingIP": {"type": "ipv4", "region": "fsn1"},
}


def claim(kind, name, text):
    (document,) = parse_documents(f"given: {{{text}}}", "parameters")
    given = document.data["given"]
    metadata = {"name": name, "namespace": "infrastructure"}
    if "id" in given:
        metadata["annotations"] = {EXTERNAL_NAME: str(given.pop("id"))}
    if kind == "Object":
        return given | {"metadata": metadata | {"namespace": None}}
    spec = {"providerConfigRef": {"name": given.pop("project", "default-hcloud")}}
    spec |= {"management": given.pop("management")} if "management" in given else {}
    spec["parameters"] = {"name": name} | USUAL.get(kind, {}) | given
    header = {"apiVersion": "compose.openova.io/v1alpha1", "kind": f"Hetzner{kind}"}
    return header | {"metadata": metadata, "spec": spec}


def findings_of(documents, *, simulate=False):
    blueprint, report = own_blueprint(), Report()
    admitted, values = admit_objects(blueprint, documents, report), blueprint.values()
    composed = {}
    if simulate:
        composed = check_claims(
            blueprint, admitted, values, report, dangling="error", shortcut=True
        )
    findings, unique = apply_claim_rules(ClaimScope(blueprint, documents, admitted, composed, None))
    return [*report.findings, *findings, *clashes(unique)]


@pytest.mark.parametrize("name", CASES)
def test_exactly_the_marked_claims_have_a_finding(name):
    documents, expected = [], {}
    for line in re.sub(r"\n +", " ", CASES[name]).splitlines():
        kind, own, count, text, *mark = LINE.fullmatch(line).groups()
        for number in map(str, range(1, int(count or 1) + 1)):
            obj = claim(kind, own.replace("#", number), text.replace("#", number))
            documents.append(Document(line, obj))
        expected |= {line: mark} if mark[0] else {}
    found = findings_of(documents, simulate="simulated" in name)
    assert sorted(each.file for each in found) == sorted(expected), [it.message for it in found]
    for each in found:
        severity, rule, words = expected[each.file]
        assert (each.severity, each.rule) == (severity, rule) and words in each.message


def test_a_finding_is_on_the_line_of_its_field():
    text = dump_all(
        [
            claim("Network", "net", "subnetIpRange: 10.0.0.0/24"),
            claim("Server", "a", "networkRef: {name: net}, aliasIps: [10.0.0.9, 10.0.0.255]"),
        ]
    )
    (finding,) = findings_of(parse_documents(text, "claims.yaml"))
    assert text.splitlines()[finding.line - 1].endswith("10.0.0.255")


def test_the_manual_lists_every_rule():
    manual = (REPO / "docs/reference/bp/rules.md").read_text()
    rules = set(re.findall(r"# (?:error|warning): (\S+)", "".join(CASES.values())))
    assert {rule for rule in rules if f"`{rule}`" not in manual} == set()


@pytest.fixture(scope="module")
def selectors():
    return own_blueprint().families["hetzner"].module("label_selectors")


@pytest.mark.parametrize(
    ("selector", "fits"),
    [
        ("env", True),
        ("!env", False),
        ("!tier", True),
        ("env=prod, a.b/c==", True),
        ("env!=prod", False),
        ("tier!=web", True),
        ("env in (dev, prod),!tier", True),
        ("env notin (dev,prod)", False),
        ("tier notin (web)", True),
        ("env=prod,tier", False),
    ],
)
def test_a_label_selector(selectors, selector, fits):
    assert selectors.parse(selector)
    assert selectors.selects(selector, {"env": "prod", "a.b/c": ""}) == fits


@given(st.text(alphabet="ain=!,() "))
def test_any_text_is_a_selector_or_selects_nothing(selectors, text):
    assert selectors.parse(text) or not selectors.selects(text, {})
