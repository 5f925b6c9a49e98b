"""A script written for version 0.1.0 gets the same exit codes, and the JSON that it reads."""

import json
import shutil

import pytest

from support.harness.cli import bp
from support.harness.first_release import released_bp, within
from support.harness.programs import need

NORTH = "north.example.net"
LATER_WARNINGS = ("bundle-outdated", "flux")
MISTAKE = """\
apiVersion: compose.openova.io/v1alpha1
kind: HetznerVolume
metadata: {name: data, namespace: default}
spec: {parameters: {name: data, sise: 10}}
"""


@pytest.fixture(scope="module")
def fleet(release, tmp_path_factory):
    """That version's sample fleet, with an offering of the user's own and a mistaken claim."""
    need("helm")
    root = tmp_path_factory.mktemp("samples")
    for folder in ("clusters", "examples", "platform/crossplane/offerings"):
        shutil.copytree(release / folder, root / folder)
    shutil.copy(release / "bootstrap.toml", root)
    shutil.copy(release / "tests/offerings/lantern.yaml", root / "platform/crossplane/offerings")
    (root / "mistake.yaml").write_text(MISTAKE)
    return root


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("catalog", 0),
        (f"validate --cluster {NORTH} --format json", 0),
        ("validate mistake.yaml --format json", 1),
        ("validate --cluster absent.example.net", 1),
        ("validate --format nonsense", 1),
        ("validate --no-such-flag", 1),
        ("no-such-task", 1),
        ("render absent.yaml", 1),
        ("plan --base absent", 1),
        (f"add-cluster {NORTH}", 1),
        (f"adopt --cluster {NORTH}", 1),
        (f"adopt --cluster {NORTH} --state mistake.yaml", 1),
    ],
)
def test_a_command_ends_as_it_did(fleet, release, line, code):
    then, now = (each(*line.split(), cwd=fleet) for each in (released_bp(release), bp))

    assert (then.returncode, now.returncode) == (code, code), then.stderr + now.stderr
    if then.stdout:
        old, new = read_by_a_script(then.stdout), read_by_a_script(now.stdout)
        assert within(new, old) == old


def read_by_a_script(output):
    """More may be checked now, a message may be reworded, and a warning may be new."""
    document = json.loads(output)
    if "findings" not in document:
        return document
    findings = [
        each | {"message": bool(each["message"])}
        for each in document["findings"]
        if each["rule"] not in LATER_WARNINGS or each["severity"] != "warning"
    ]
    counts = {name: count > 0 for name, count in document["checked"].items()}
    return document | {"findings": findings, "checked": counts}
