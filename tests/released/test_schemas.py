"""Every claim and every set of chart values that version 0.1.0 accepted still means the same."""

import copy
import json
import re
import sys

import pytest

from support import REPO
from support.harness.cli import run

RULES = "x-kubernetes-validations"
PRINT_SCHEMAS = """
import json, pathlib
from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.workspace import Workspace

blueprint = load_blueprint(Workspace(pathlib.Path.cwd()))
schemas = {f"{api.claim_kind}.{api.group}": api.schema for api in blueprint.apis}
print(json.dumps([schemas | {"values": blueprint.values_schema}, blueprint.default_values]))
"""
# These pass whenever a field is there that was required then.
WERE_REQUIRED = ["has(self.image) || has(self.imageRef)"]
# The released comparison judges, so that no change to today's can excuse a break.
PRINT_BREAKS = """
import json, sys
from bp_crossplane.plan.compatibility import _schema_breaks

new_rules = []
found = [": ".join(each) for each in _schema_breaks(*json.load(sys.stdin), "", new_rules)]
print(json.dumps(found + [f"{path}: a rule or pattern is new" for path in new_rules]))
"""


def printed(root, script, given=None):
    env = {"PYTHONPATH": root / "src"}
    result = run(sys.executable, "-P", "-c", script, cwd=root, env=env, stdin=json.dumps(given))
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def inlined(node, root):
    """A JSON Schema with each $ref replaced by its definition."""
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return inlined(root["definitions"][node["$ref"].rpartition("/")[2]], root)
    return {name: inlined(item, root) for name, item in node.items()}


def without_rules_on_new_fields(node, old_text):
    """A rule that passes whenever a new field is absent cannot refuse an old claim."""
    if not isinstance(node, dict):
        return node
    kept = {name: without_rules_on_new_fields(item, old_text) for name, item in node.items()}
    for rule in node.get(RULES, []):
        absences = re.findall(r"(?:^|\|\| )!has\([\w.]+\.(\w+)\)(?= \|\||$)", rule["rule"])
        if any(f'"{name}"' not in old_text for name in absences) or rule["rule"] in WERE_REQUIRED:
            kept[RULES] = [each for each in kept[RULES] if each is not rule]
    return kept


def breaks(release, old, new):
    pair = [{"properties": {k: inlined(v, v) for k, v in each.items()}} for each in (old, new)]
    return printed(release, PRINT_BREAKS, pair)


@pytest.fixture(scope="module")
def then(release):
    return printed(release, PRINT_SCHEMAS)


@pytest.fixture(scope="module")
def now():
    return printed(REPO, PRINT_SCHEMAS)


def test_no_claim_field_or_chart_value_is_removed_or_tightened(release, then, now):
    # A registry's host now needs a dot, as Crossplane always demanded, and each family states for
    # itself that it needs cluster.name. tests/chart holds both against the real programs.
    overrides = then[0]["values"]["properties"]["packages"]["properties"]["overrides"]["properties"]
    reworded = ["", ".packages.mirror", *(f".packages.overrides.{name}" for name in overrides)]
    expected = [f"values{path}: a rule or pattern is new" for path in reworded]
    # The enum of load balancer types became a pattern that has them all.
    widened = (
        "HetznerLoadBalancer.compose.openova.io.spec.parameters.type: a rule or pattern is new"
    )
    schemas = {
        name: without_rules_on_new_fields(now[0][name], json.dumps(old))
        for name, old in then[0].items()
    }
    assert breaks(release, then[0], schemas) == [widened, *expected]


def test_every_chart_value_keeps_its_default(then, now):
    def changed(old, new, path):
        if isinstance(old, dict) and isinstance(new, dict):
            return [each for k in old for each in changed(old[k], new.get(k), f"{path}.{k}")]
        return [] if old == new else [path]

    assert changed(then[1], now[1], "") == []


def test_a_lost_field_and_a_lost_value_are_noticed(release, then):
    worse = copy.deepcopy(then[0])
    del worse["HetznerVolume.compose.openova.io"]["properties"]["spec"]["properties"]["management"]
    del worse["values"]["properties"]["hetzner"]["properties"]["enabled"]

    assert breaks(release, then[0], worse) == [
        "HetznerVolume.compose.openova.io.spec.management: the field is removed",
        "values.hetzner.enabled: the field is removed",
    ]
