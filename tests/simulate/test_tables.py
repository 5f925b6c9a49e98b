"""Reading kind tables."""

import re

import pytest

from bp_crossplane.blueprint.tables import KINDS, load_tables
from bp_crossplane.manifests import FindingsError, read_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.harness.manual import blocks
from support.plan.own_apis import write

SERVER = ("server.hetzner.crossplane.io/v1alpha1", "Server")


def tables_with(root, text):
    write(root, f"{KINDS}/a.yaml", text)
    return load_tables(Workspace(root))


def test_a_table_with_a_later_key_stands_as_it_is_written(tmp_path):
    text = (
        f"{{apiVersion: {SERVER[0]}, kind: Server, reports: {{}}, forProvider: {{name: string}}}}"
    )
    assert list(tables_with(tmp_path, text)[SERVER].for_provider) == ["name"]


def test_an_old_table_of_ones_own_has_the_habits_of_its_provider(tmp_path):
    text = f"{{apiVersion: {SERVER[0]}, kind: PrimaryIP, forProvider: {{name: string}}}}"
    table = tables_with(tmp_path, text)[SERVER[0], "PrimaryIP"]
    assert (table.terraform, table.replacement, table.reports) == (True, "refused", None)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("report: {}", "no key report; did you mean reports?"),
        ("fields: {a: {type: string, resetIfOmited: true}}", "did you mean resetIfOmitted?"),
        ("fields: {a: text}", "fields.a"),
        ("fields: {a: {type: string, change: replace}}", "fields.a.change"),
        ("forProvider: [a]", "forProvider"),
    ],
)
def test_a_mistake_is_named_on_its_line(tmp_path, line, words):
    with pytest.raises(FindingsError) as refusal:
        tables_with(tmp_path, f"apiVersion: v1\nkind: Thing\n{line}\n")
    [finding] = refusal.value.findings
    assert (finding.line, finding.rule) == (3, "kind-table") and words in finding.message


def test_the_manual_has_every_key_and_its_example_is_a_table(tmp_path):
    page = REPO / "docs/reference/extending/kind-tables.md"
    [example] = blocks(page, "yaml")
    assert tables_with(tmp_path, example)["storage.example.net/v1", "Bucket"].reports
    [schema] = read_documents(REPO / "src/bp_crossplane/blueprint/table.schema.yaml")
    keys = schema.data["properties"]
    field_keys = keys["fields"]["additionalProperties"]["else"]["properties"]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| [^|]*", page.read_text())))
    assert {*listed, "apiVersion", "kind"} == {*keys, *field_keys}
