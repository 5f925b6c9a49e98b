"""APIs that a fleet adds: to its blueprint, or as plain YAML among a sovereign's files."""

import functools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint import Report
from bp_crossplane.fleet import check_claim_files, update_bundle
from bp_crossplane.fleet.plain_xrds import admit_plain_claims
from bp_crossplane.manifests import Document, parse_documents
from bp_crossplane.release.build import build
from bp_crossplane.workspace import write_files
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import (
    INPUTS,
    JUNK,
    NORTH,
    FleetFolder,
    add_sandbox_api,
    fields_of,
    places,
)
from support.plan.own_apis import POOL, add_api, call_another_function, own_claim

XRD = """\
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xnotes.compose.openova.io}
spec:
  group: compose.openova.io
  names: {kind: XNote, plural: xnotes}
  claimNames: {kind: Note, plural: notes}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                lines: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}
"""
NOTE = """\
apiVersion: compose.openova.io/v1
kind: Note
metadata: {name: a, namespace: infrastructure}
spec: {lines: 3}
"""


def rules_of(findings):
    found = [(file.rpartition("/")[2], line, rule) for file, line, _, rule in places(findings)]
    return [each for each in found if each[2] != "unchecked"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("lines: 3", "lines: 30", [("note.yaml", 4, "cel")]),
        ("lines: 3", "line: 3", [("note.yaml", 4, "unknown-field")]),
        ("/v1\nkind: Note", "/v2\nkind: Note", [("note.yaml", 1, "unknown-kind")]),
        ("self < 10", "self <", [("note.yaml", 2, "unknown-kind"), ("xrd.yaml", 4, "xrd")]),
        (", plural: notes", "", [("note.yaml", 2, "unknown-kind"), ("xrd.yaml", 4, "xrd")]),
    ],
)
def test_a_plain_xrd_judges_its_claims(north, old, new, expected):
    files = {north.root / "xrd.yaml": XRD, north.root / "note.yaml": NOTE}
    write_files({path: text.replace(old, new) for path, text in files.items()})
    report = Report()
    check_claim_files(north.workspace, own_blueprint(), files, report)
    assert rules_of(report.findings) == expected


def test_a_plain_xrd_serves_only_its_sovereign_and_its_claims_count_as_not_simulated(north):
    north.write("infrastructure/xrd.yaml", XRD)
    north.write("infrastructure/note.yaml", NOTE)
    north.add("west").write("infrastructure/other.yaml", NOTE, "west")
    report = north.validate()
    assert report["checked"]["unsimulated claim"] == 1
    assert rules_of(report["findings"]) == [
        ("note.yaml", 2, "health-check"),
        ("other.yaml", 2, "unknown-kind"),
    ]
    [advice] = [each["message"] for each in report["findings"] if each["rule"] == "health-check"]
    north.replace(INPUTS, "healthChecks: []", f"healthChecks: [{advice.partition('.yaml: ')[2]}]")
    assert rules_of(north.validate("--cluster", NORTH)["findings"]) == []


@settings(max_examples=300)
@given(st.data())
def test_junk_in_a_plain_xrd_is_at_worst_a_finding(data):
    [xrd, note] = parse_documents(f"{XRD}---\n{NOTE}", "file")
    *steps, last = data.draw(st.sampled_from([path for path in fields_of(xrd.data) if path]))
    functools.reduce(operator.getitem, steps, xrd.data)[last] = data.draw(JUNK)
    documents = [Document("file", xrd.data), note]
    claims, others = admit_plain_claims(own_blueprint(), documents, Report())
    assert len(claims + others) == 2


@pytest.fixture
def with_own_api(tmp_path):
    fleet = FleetFolder(tmp_path / "fleet").add(cloud="local-host")
    add_sandbox_api(fleet.root)
    claim = (REPO / "examples/local-host.yaml").read_text()
    fleet.write("infrastructure/sandbox.yaml", claim.replace("LocalHostEnvironment", "Sandbox"))
    return fleet


def checked_kinds(fleet, name=NORTH):
    return [each["kind"] for each in fleet.load(name).claims_step.data["spec"]["healthCheckExprs"]]


def test_an_api_of_the_fleets_own_gets_a_health_check_in_the_bundle(with_own_api):
    fleet, shipped = with_own_api, checked_kinds(with_own_api)
    built = build(fleet.workspace, write=False)
    assert rules_of(built.report.findings) == [("sandbox.yaml", 3, "health-check")]
    assert "bp init --update" in built.report.findings[0].message

    [changed] = update_bundle(fleet.workspace)
    assert changed.read_text() == built.bundle["resourceset.yaml"]
    assert sorted(checked_kinds(fleet)) == sorted([*shipped, "Sandbox"])
    assert fleet.validate("--cluster", NORTH)["findings"] == []


def test_a_kind_that_a_stored_sovereign_checks_itself_is_not_checked_twice(with_own_api):
    own = "{apiVersion: compose.openova.io/v1alpha1, kind: Sandbox, current: has(status.namespace)}"
    with_own_api.replace(INPUTS, "healthChecks: []", f"healthChecks: [{own}]")
    assert update_bundle(with_own_api.workspace) == []
    assert checked_kinds(with_own_api).count("Sandbox") == 1


def test_with_a_template_of_the_fleets_own_helm_judges_each_sovereign(north):
    picky = '{{ if hasPrefix "west" .Values.cluster.name }}{{ fail "not there" }}{{ end }}'
    write_files({north.root / "charts/bp-crossplane/templates/picky.yaml": picky})
    report = north.add("west.example.net").validate()
    found = {(each["file"].split("/")[1], each["rule"]) for each in report["findings"]}
    assert found == {("west.example.net", "values")}


def test_a_composition_for_another_function_is_built_and_counted_as_not_simulated(with_own_api):
    call_another_function(with_own_api.root, "Sandbox")
    report = build(with_own_api.workspace, write=False).report
    assert (report.checked["claim"], report.checked["unsimulated claim"]) == (1, 1)


def test_a_familys_rules_see_the_composites_that_a_pool_composes(north):
    add_api(north.root, "Pool", POOL)
    server = own_claim("HetznerServer", serverType="cx33", region="fsn1", image="debian-13")
    server["spec"]["parameters"]["name"] = "a-7"
    north.write("infrastructure/claims.yaml", [server, own_claim("Pool", count=15)])
    runtime = "      packages: {runtimes: {provider-hetzner: {args: [--poll=30s]}}}\n"
    north.replace(INPUTS, "    values:\n", f"    values:\n{runtime}")
    found = {it["rule"]: it["message"] for it in north.validate("--cluster", NORTH)["findings"]}
    assert found.keys() == {"duplicate-name", "request-budget", "health-check"}
    assert "name a-7" in found["duplicate-name"]
