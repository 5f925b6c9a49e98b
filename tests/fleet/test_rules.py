"""Every rule, on one fleet that has a sovereign for each entry of mistakes/.

An entry changes a sovereign that was just added, with its `plane` and `cloud`: `claims` is a file
in infrastructure/, `add` writes and lists other files, `write` only writes, and `replace` and
`inputs` swap one text for another. `@Kind` stands for the first two lines of a claim. A comment
`# error: RULE` or `# warning: RULE` marks each line that must have a finding, and no other may.
"""

import re
from pathlib import Path

import pytest

from bp_crossplane.manifests import read_documents
from support import REPO
from support.fleet.folders import INPUTS, FleetFolder, places

CASES = {
    name: case
    for path in sorted(Path(__file__).with_name("mistakes").glob("*.yaml"))
    for name, case in read_documents(path)[0].data.items()
}
MARK = re.compile(r"# (error|warning): ([\w-]+)")


def spelt_out(text):
    return re.sub(r"(?m)^@", "apiVersion: compose.openova.io/v1alpha1\nkind: ", text)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    fleet = FleetFolder(tmp_path_factory.mktemp("mistakes"))
    for name, case in CASES.items():
        fleet.add(name, case.get("plane", "crossplane"), case.get("cloud", "hetzner"))
        if "inputs" in case:
            fleet.replace(INPUTS, *case["inputs"], name)
        for file, (old, new) in case.get("replace", {}).items():
            fleet.replace(file, old, new, name)
        for file, text in case.get("write", {}).items():
            fleet.write(file, spelt_out(text), name, listed=False)
        claims = {"infrastructure/claims.yaml": case["claims"]} if "claims" in case else {}
        for file, text in (claims | case.get("add", {})).items():
            fleet.write(file, spelt_out(text), name)
    return fleet


@pytest.fixture(scope="module")
def findings(fleet):
    return [each for each in fleet.validate()["findings"] if each["rule"] != "unchecked"]


def marked(fleet, name):
    return sorted(
        (str(path.relative_to(fleet.root)), number, *mark.groups())
        for path in fleet.path("", name).rglob("*.y*ml")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (mark := MARK.search(line))
    )


@pytest.mark.parametrize("name", CASES)
def test_a_sovereign_has_exactly_the_marked_findings(fleet, findings, name):
    own = [each for each in findings if each["file"].startswith(f"clusters/{name}/")]
    messages = "\n".join(each["message"] for each in own)
    assert sorted(set(places(own))) == marked(fleet, name), messages
    assert CASES[name].get("says", "") in messages


def test_nothing_else_is_reported_and_no_secret_is_shown(findings):
    assert [each for each in findings if each["file"].split("/")[1:2] == ["_bundle"]] == []
    assert [each for each in findings if not each["file"].startswith("clusters/")] == []
    assert not re.search("hunter2|aHVudGVy", repr(findings))


def test_one_sovereign_is_still_held_against_the_others(fleet):
    names = ("id-across-1-first", "pool-2-second")
    report = fleet.validate("--cluster", names[0], "--cluster", names[1])
    assert report["checked"]["sovereign"] == 2
    assert places(report["findings"]) == [
        (f"clusters/{names[0]}/infrastructure/claims.yaml", 3, "error", "duplicate-id"),
        *marked(fleet, names[1]),
    ]


@pytest.mark.parametrize("name", ["two-busbar-configs", "addresses"])
def test_rules_between_claims_hold_for_a_file_alone(fleet, name):
    report = fleet.validate("--file", f"clusters/{name}/infrastructure/claims.yaml")
    assert places(report["findings"]) == marked(fleet, name)


def test_the_manual_lists_every_rule_that_has_a_fixture():
    manual = (REPO / "docs/reference/bp/rules.md").read_text()
    rules = {rule for _, rule in MARK.findall(repr(CASES))}
    assert {rule for rule in rules if f"`{rule}`" not in manual} == set()
