"""A family of a fleet's own, in the chart."""

import re

import pytest

from bp_crossplane.blueprint import (
    Report,
    assembly,
    chart_files,
    check_blueprint,
    load_blueprint,
    staged_chart,
    template_chart,
)
from bp_crossplane.blueprint.stage_checks import stage_faults
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import FindingsError, parse_documents
from support.blueprint.own_sources import files_of, write_sources
from support.blueprint.shipped import own_blueprint
from support.harness.programs import need

TOY = files_of("docs/guides/adding-a-family.md")
FAMILY = "platform/crossplane/families/toy/family.yaml"
CONFIG = "platform/crossplane/families/toy/templates/config.yaml"
XRD = "platform/crossplane/compositions/xrd-toy-bucket.yaml"
SCRIPT = "platform/crossplane/functions/toy-bucket.py"
TABLE = "platform/crossplane/kinds/toy.yaml"
UNREFERENCEABLE = """
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xtoys.toy.example.org, labels: {catalyst.openova.io/composition-family: toy}}
spec:
  group: toy.example.org
  names: {kind: XToy, plural: xtoys}
  versions: [{name: v1, served: true, referenceable: false}]
"""


def findings_of(workspace):
    need("helm")
    try:
        # The installed APIs would be nine tenths of the work.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(assembly, "_API_FILE", re.compile(r"\w+-(toy-.*)\.ya?ml"))
            blueprint, report = assembly.assemble(workspace), Report()
    except FindingsError as error:
        return error.findings
    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)
    report.finish(blueprint)
    return report.findings


def toy(folder, file=FAMILY, old="", new=""):
    assert old in TOY[file]
    return write_sources(folder, TOY | {file: TOY[file].replace(old, new, 1)}, layered=True)


def line_of(file, text):
    return TOY[file][: TOY[file].index(text)].count("\n") + 1


def test_it_is_in_the_chart_only_while_it_is_on(tmp_path):
    need("helm")
    blueprint = load_blueprint(toy(tmp_path))

    def added(stage):
        off = template_chart(chart, stage, {})
        on = template_chart(chart, stage, {"toy": {"enabled": True}, "packages": moved})
        assert "toy" not in str(off)
        return {obj["kind"]: obj for obj in on if obj not in off}

    moved = {"overrides": {"provider-toy": "own.example/toy:v2"}}
    with staged_chart(blueprint) as chart:
        apis, configs = added("apis"), added("configs")
        with pytest.raises(InputError, match="region"):
            template_chart(chart, "apis", {"toy": {"region": "moon"}})

    assert len(apis) == 4 and apis["Provider"]["spec"] == {"package": "own.example/toy:v2"}
    assert apis["CompositeResourceDefinition"]["spec"]["group"] == "platform.example.org"
    assert configs["ProviderConfig"]["spec"]["credentials"]["secretRef"]["key"] == "token"
    assert blueprint.has_own_templates and not own_blueprint().has_own_templates
    assert "  # Where buckets go.\n  region: north-1\n" in chart_files(blueprint)["values.yaml"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{}", {}),
        ("values: {size: 1}", {"size": 1}),
        ("values:\n    enabled: false\n\n# Why.\n    size: 1", {"size": 1}),
        ("label: &a toy\nvalues:\n  enabled: false\n  size: *a\n", {"size": "toy"}),
        ("values:\r\n  enabled: false\r\n  size: |\r\n    a\r\n", {"size": "a\n"}),
        ('{"values": {"enabled": false, "size": "{{ x }}"}}', {"size": "{{ x }}"}),
    ],
)
def test_its_values_reach_the_chart_however_they_are_written(tmp_path, text, expected):
    blueprint = load_blueprint(write_sources(tmp_path, {FAMILY: text}))

    (staged,) = parse_documents(chart_files(blueprint)["values.yaml"], "values")

    assert staged.data == own_blueprint().default_values | {"toy": {"enabled": False} | expected}
    assert blueprint.check_values(blueprint.values({"toy": {"enabled": True}})) == []
    assert len(blueprint.check_values(blueprint.values({"toy": {"sise": 1}}))) == 1


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("valuesSchema:", "valueSchema:", "did you mean valuesSchema?"),
        ("region: north-1", "region: moon", "toy.region"),
        ("package: registry.example.net/", "package: ", "a host with a dot"),
        ("provider-toy:", "provider-hetzner:", "write `provider-hetzner: {}` to share it"),
        ("provider-toy:", "provider-x: {}\n  provider-toy:", "nothing pins provider-x"),
        ("valuesSchema:\n", "valuesSchema:\n  $ref: '#/definitions/x'\n", "not a usable JSON"),
        ("name: toy", "name: hetzner", "has the cloud hetzner too"),
        ("cloud:", "label: hetzner\ncloud:", "has the label hetzner too"),
    ],
)
def test_a_mistake_in_its_file_is_reported_at_its_line(tmp_path, old, new, words):
    with pytest.raises(FindingsError) as caught:
        load_blueprint(toy(tmp_path, FAMILY, old, new))

    (finding,) = caught.value.findings
    assert (finding.file.endswith(FAMILY), finding.line) == (True, line_of(FAMILY, old))
    assert words in finding.message


@pytest.mark.parametrize("name", ["packages", "My_Cloud"])
def test_a_name_that_cannot_be_a_value_is_refused(tmp_path, name):
    with pytest.raises(FindingsError, match="cannot name a family"):
        load_blueprint(write_sources(tmp_path, {FAMILY.replace("toy", name): "{}"}))


@pytest.mark.parametrize(
    ("old", "new", "severity", "words"),
    [
        ('eq .Values.stage "configs"', "true", "error", "has ProviderConfig default twice"),
        ('  {{- include "bp.metadata" . | nindent 2 }}\n', "", "warning", "Helm would delete"),
        ("nindent 2 }}\n{{- end", "nindnt 2 }}\n{{- end", "error", '"nindnt" not defined'),
    ],
)
def test_a_mistake_in_its_template_is_reported_there(tmp_path, old, new, severity, words):
    need("helm")
    workspace, report = toy(tmp_path, CONFIG, old, new), Report()
    blueprint = load_blueprint(workspace)

    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)

    assert {(it.file.endswith(CONFIG), it.severity) for it in report.findings} == {(True, severity)}
    assert words in report.findings[0].message
    assert report.findings[0].line == (line_of(CONFIG, old) if "defined" in words else 1)


@pytest.mark.parametrize(
    ("file", "old", "new", "severity", "words"),
    [
        (FAMILY, " field: spec.parameters.", " field: spec.parameter.", "error", "parameters?"),
        (FAMILY, "{spec.parameters.name}", "{spec.parameters.nme}", "error", "mean name?"),
        (FAMILY, "nameField: spec.", "nameField: spc.", "error", "did you mean spec?"),
        (FAMILY, "scope: fleet", "kinds: [ToyBuckt]", "error", "did you mean ToyBucket?"),
        (FAMILY, "scope: fleet", "exceptKinds: [ToyBuckt]", "error", "did you mean ToyBucket?"),
        (FAMILY, "externalNames: fleet", "removalsHeldBy: {ToyBucket: spec.x}", "error", "spec.x"),
        (
            FAMILY,
            "externalNames: fleet",
            "idFields: {ToyBucket: id}",
            "error",
            "status.id",
        ),
        (FAMILY, "*.toy.example", "*.toy.exampl", "warning", "activates no kind"),
        (FAMILY, "    region: {enum", "    regoin: {enum", "error", "did you mean region?"),
        (FAMILY, "{enum: [north", "{enums: [north", "error", "did you mean enum?"),
        (FAMILY, "  properties:", "  propertys:", "error", "did you mean properties?"),
        (CONFIG, '"configs"', '"config"', "error", "no stage config; did you mean configs?"),
        (CONFIG, ".Values.stage", ".Values.stge", "error", "no value stge; write stage"),
        (TABLE, "forProvider:", 'id: "{nme}"\nforProvider:', "error", "did you mean name?"),
        (TABLE, "forProvider:", 'id: "{name"\nforProvider:', "error", "brace that is no slot"),
        (TABLE, "fields:", 'id: "{spec.credentials}"\nfields:', "error", "no single value"),
        (TABLE, "type: number", "type: int", "error", '"integer", "boolean", "object", "list"'),
        (XRD, "type: integer", "type: int", "error", "integer"),
        (XRD, "size: {type", "size: integer #", "error", "is a string"),
        (XRD, "minimum: 1", "minimun: 1", "warning", "did you mean minimum?"),
        (SCRIPT, "def compose(", "raise SystemExit\ndef compose(", "error", "sys.exit()"),
        (SCRIPT, "is_healthy(obs", "is_helthy(obs", "warning", "did you mean is_healthy?"),
    ],
)
def test_a_slip_that_would_pass_silently_is_reported_at_its_line(
    tmp_path, file, old, new, severity, words
):
    (finding,) = findings_of(toy(tmp_path, file, old, new))

    assert finding.file.endswith(file) and words in finding.message
    assert (finding.line, finding.severity) == (line_of(file, old), severity)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('id_field = "bucketId"', 'id_field = "bucketID"', "did you mean bucketId?"),
        ('@% set kind = "ToyBucket" %@', "", "'kind' is undefined"),
        ("block status", "block stauts", "there is no block status; add it"),
    ],
)
def test_what_a_partial_is_given_wrong_is_blamed_on_the_file_that_extends_it(
    tmp_path, old, new, words
):
    (finding,) = findings_of(toy(tmp_path, XRD, old, new))
    assert finding.file.endswith(XRD) and words in finding.message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("/templates/", "/template/", "did you mean templates?"),
        ("/adopt.py", "/rule.py", "did you mean rules.py?"),
        ("toy-bucket.yaml", "toy-bucket.yml", "each named *.yaml"),
        ("/kinds/", "/kind/", "or add it to a table in platform/crossplane/kinds"),
    ],
)
def test_a_misnamed_file_is_not_passed_over(tmp_path, old, new, words):
    files = {name.replace(old, new): text for name, text in TOY.items()}
    findings = findings_of(write_sources(tmp_path, files, layered=True))
    assert [it for it in findings if words in it.message]


@pytest.mark.parametrize(
    ("action", "is_wrong"),
    [
        ('if ne "api" $.Values.stage', True),
        ('if and true\n  (eq .root.Values.stage "apis" `Configs`)', True),
        ('if .Values.stage | eq "config"', True),
        ('if has .Values.stage (list "apis" "config")', True),
        ('$now := .Values.stage }}{{ if eq $now "config"', True),
        ('if and (eq .Values.stage "apis") (eq .Values.toy.stage "beta")', False),
        ('/* eq .Values.stage "config" */', False),
        ('printf "%s-%s" .Values.stage "x"', False),
    ],
)
def test_a_stage_is_checked_however_it_is_compared(action, is_wrong):
    text = f'# eq .Values.stage "text"\n{{{{- {action} }}}}'
    lines = [line for line, _ in stage_faults(text, ["stage", "toy"])]
    assert lines == [text.count("\n") + 1] * is_wrong


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("platform/crossplane/packages.yaml", "providers: [a]", "providers"),
        ("charts/bp-crossplane/Chart.yaml", "name: a", '"version" is a required'),
        ("charts/bp-crossplane/values.yaml", "toy: true", "toy must be a map"),
        ("charts/bp-crossplane/values.schema.json", '{"type": "objet"}', "not a usable JSON"),
        (FAMILY, "cloud:\n  name:\u00a0toy\n", "no-break space"),
        (XRD, "@{ 1 / 0 }@", "division by zero"),
        (XRD, UNREFERENCEABLE, "make one referenceable"),
    ],
)
def test_a_source_that_nothing_can_be_built_from_is_named(tmp_path, file, text, words):
    [finding] = findings_of(write_sources(tmp_path, TOY | {file: text}, layered=True))

    assert finding.file.endswith(file) and words in finding.message


def test_a_value_may_have_a_schema_and_no_default(tmp_path):
    optional = "    regions: {type: array, x-note: 1}\n    region: {enum"
    assert findings_of(toy(tmp_path, FAMILY, "    region: {enum", optional)) == []


def test_one_layer_has_one_table_for_a_kind(tmp_path):
    second = TABLE.replace("toy.yaml", "zoo.yaml")
    again = "# Again.\napiVersion: storage.toy.example.org/v1\nkind: Bucket\n"
    (finding,) = findings_of(write_sources(tmp_path, TOY | {second: again}, layered=True))
    assert (finding.file.endswith(second), finding.line) == (True, 3)
    assert f"{TABLE}:{line_of(TABLE, 'kind: Bucket')}; merge" in finding.message


def test_a_workspaces_rules_replace_an_installed_package_of_them(tmp_path):
    files = {"platform/crossplane/families/hetzner/rules.py": "RULES = []"}
    blueprint = load_blueprint(write_sources(tmp_path, files, layered=True))
    assert blueprint.families["hetzner"].module("rules").RULES == []


def test_an_api_may_report_nothing(tmp_path):
    lines = [line for line in TOY[XRD].splitlines(keepends=True) if "bucketId" not in line]
    assert findings_of(toy(tmp_path, XRD, TOY[XRD], "".join(lines))) == []
