"""What a family brings to a fleet: its cloud, its pin, its rules and its unique values."""

import pytest

from bp_crossplane.blueprint import Report
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import add_cluster, check_claim_files
from bp_crossplane.release.pins import read_pins
from support import REPO
from support.fleet.folders import places
from support.harness.manual import blocks

FAMILY = """\
cloud: {name: toy}
providers:
  provider-toy: {package: registry.example.net/toy/provider-toy:v1.0.0, activate: ["*.toy.io"]}
"""
[RULES] = blocks("docs/reference/extending/families.md", "python")


def add_family(fleet, **files):
    folder = fleet.root / "platform/crossplane/families/toy"
    folder.mkdir(parents=True)
    (folder / "family.yaml").write_text(FAMILY)
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)


def test_a_fleets_own_family_is_a_cloud_with_a_pin(north):
    add_family(north)
    values = north.add("west", cloud="toy").load("west").values
    assert [key for key, each in values.items() if each.get("enabled")] == ["toy"]
    assert north.validate("--cluster", "west")["findings"] == []
    [pin] = [each for each in read_pins(north.workspace) if each.name == "provider-toy"]
    assert (pin.version, pin.activate, pin.line) == ("v1.0.0", ("*.toy.io",), 3)
    assert pin.file.endswith("families/toy/family.yaml")
    with pytest.raises(InputError, match="did you mean toy"):
        add_cluster(north.workspace, "east", cloud="toi")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (RULES, ("second.yaml", 3, "error", "environments")),
        (RULES.replace("claim.document", "claim.dokument"), ("rules.py", 10, "error", "family")),
        ("\nRULES = (", ("rules.py", 2, "error", "family")),
        ("RULES = 3", ("family.yaml", 1, "error", "family")),
    ],
    ids=["sound", "raises", "no Python", "no functions"],
)
def test_a_familys_rules_run_and_a_fault_in_them_is_a_finding(north, code, expected):
    add_family(north, rules=code)
    first, second = REPO / "examples/local-host.yaml", north.root / "second.yaml"
    second.write_text(first.read_text().replace("hello", "second"))
    report = Report()
    check_claim_files(north.workspace, north.blueprint(), [first, second], report)
    assert [(file.rpartition("/")[2], *rest) for file, *rest in places(report.findings)] == [
        expected
    ]
