"""Reading kind tables."""

import pytest

from bp_crossplane.blueprint.tables import KINDS, load_tables
from bp_crossplane.manifests import FindingsError
from bp_crossplane.workspace import Workspace
from support.own_apis import write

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
    text = f"{{apiVersion: {SERVER[0]}, kind: Snapshot, forProvider: {{name: string}}}}"
    table = tables_with(tmp_path, text)[SERVER[0], "Snapshot"]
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
