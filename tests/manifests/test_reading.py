"""Files as people save them, and what is said about those that cannot be read."""

import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.manifests import (
    Document,
    FindingsError,
    decode,
    parse_documents,
    read_documents,
    read_text,
)

CLEAN = "kind: A\nspec:\n  name: é😀\n  text: |\n    one\n    two\n"
DATA = {"kind": "A", "spec": {"name": "é😀", "text": "one\ntwo\n"}}
FORMS = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "UTF-16 with a mark": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16LE": CLEAN.encode("utf-16-le"),
    "UTF-16BE": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "no last line end": CLEAN.rstrip().encode(),
    "empty documents": f"# top\n---\n--- # note\n{CLEAN}...\n---\n\n---".encode(),
    "JSON with tabs": json.dumps(DATA, indent="\t").encode("utf-8-sig"),
    "List": json.dumps({"apiVersion": "v1", "kind": "List", "items": [DATA]}).encode(),
    "flow style": '{kind: A, spec: {name: é😀, text: "one\\ntwo\\n"}} # note'.encode(),
    "merge key": CLEAN.replace("name: é😀", "<<: {name: é😀, text: lost}").encode(),
}


def faults(content):
    with pytest.raises(FindingsError) as caught:
        parse_documents(content, "f.yaml")
    return caught.value.findings


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_object(tmp_path, form):
    path = tmp_path / "mes réclamations.yml"
    path.write_bytes(FORMS[form])
    assert read_documents(path, "shown.yml") == [Document("shown.yml", DATA)]


@pytest.mark.parametrize("content", ["", "# nothing", "---\n---\n", "kind: List\nitems: []"])
def test_a_file_may_hold_nothing(content):
    assert parse_documents(content, "f.yaml") == []


def test_lines_lead_through_lists_aliases_and_merges():
    text = """\
a: 1
---
kind: List
items:
  - base: &base
      port: 80
    rules:
      - first
      - <<: [*base]
        on: 1
      - *base
"""
    document = pickle.loads(pickle.dumps(parse_documents(text, "f.yaml")[1]))
    lines = {
        (): 5,
        ("rules",): 7,
        ("rules", 1, "port"): 6,
        ("rules", 1, "true"): 10,
        ("rules", 2): 11,
        ("rules", 0, "absent", 3): 8,
    }
    assert {path: document.line(path) for path in lines} == lines
    assert str(document.finding(("rules",), "r", "wrong; fix")) == "f.yaml:7: error: wrong; fix"
    assert Document("made", {"a": 1}).line(("a",)) == 1


def test_lines_in_a_json_stream():
    first, second = parse_documents('{"a": 1}\n\n{\n\t"b": [\n\t\t1,\n\t\t2]}\n', "f.json")
    assert (first.line(("a",)), second.line(), second.line(("b", 1))) == (1, 3, 6)


def test_an_alias_is_a_copy():
    data = parse_documents("a: &x {b: [1]}\nc: *x\n", "f.yaml")[0].data
    data["a"]["b"].append(2)
    assert data["c"] == {"b": [1]}


@pytest.mark.parametrize(
    ("content", "line", "rule", "words"),
    [
        ("x: 0\n---\na: 1\nb: 2\na: 3\n", 5, "duplicate-key", "a is already set on line 3"),
        ('{"a": 1,\n"a": 2}', 2, "duplicate-key", "remove one"),
        ("yes: 1\n'true': 2\n", 2, "duplicate-key", "true is already set"),
        ("a:\n\tb: 1\n", 2, "tab", "indent with spaces"),
        ("a:\n  b: 1\n\tc: 2\n", 3, "tab", "indent with spaces"),
        ("a: |\n\ttext\n", 2, "tab", "indent with spaces"),
        ("a: 1\nb: 'hunter2\nc: 1\n", 2, "syntax", "quote"),
        ("a: 1\nhunter2\nb: 1\n", 2, "syntax", "expected ':'"),
        ("a: 1\nb: {{ hunter2 }}\n", 2, "syntax", "quote it"),
        ("a: .inf\n", 1, "syntax", "quote it"),
        ("a: !!int hunter2\n", 1, "syntax", "remove the tag"),
        ("a: 1\n--- b: 1\n", 2, "syntax", "only a comment may follow"),
        ("é: é\nb: \x07\n", 2, "syntax", "control character"),
        ("a: *hunter2\n", 1, "alias", "define it"),
        ("a: &x [*x]\n", 1, "alias", "no complete anchor"),
        ("a: &x 1\n---\nb: *x\n", 3, "alias", "earlier in the document"),
        ("<<: hunter2\n", 1, "alias", "merges only mappings"),
        ("\n- a\n", 2, "not-an-object", "key: value"),
        ("kind: List\nitems:\n- {}\n- 5\n", 4, "not-an-object", "key: value"),
        ("a: 1\nb: é\n".encode("latin-1"), 2, "encoding", "save the file as UTF-8"),
    ],
)
def test_a_fault_has_its_line_and_its_fix(content, line, rule, words):
    [finding] = faults(content)
    assert (finding.file, finding.line, finding.rule) == ("f.yaml", line, rule)
    assert words in finding.message
    assert "hunter2" not in finding.message


def test_every_fault_is_reported():
    found = faults("a: 1\na: 2\nb: [\n---\nc:\n\td: 1\n---\ne: 1\ne: 1\n")
    assert [finding.line for finding in found] == [2, 3, 6, 9]


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent.yaml", tmp_path):
        with pytest.raises(FindingsError, match="1: error: cannot read this file"):
            read_documents(path)


def test_a_caller_sets_the_size_limit(tmp_path):
    path = tmp_path / "state"
    path.write_bytes(b"12345")
    assert read_text(path, limit=5) == decode(b"12345", "state", limit=5) == "12345"
    with pytest.raises(FindingsError, match="larger than the limit"):
        read_text(path, limit=4)


PIECES = [*"{}[],:-?#&*!|>'\"%\t\n\r\\ ", "a", "1", ": ", "- ", "\n  ", "---", "...", "<<: ", "&a "]
PIECES += [
    "*a",
    "!!binary ",
    "!!str ",
    "kind: List\nitems: ",
    "\x85",
    "\ufeff",
    '"\\ud800"',
    "null",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.binary(max_size=12))
def test_any_content_gives_objects_or_findings(content):
    try:
        lines = [document.line(("a", 0)) for document in parse_documents(content, "f")]
    except FindingsError as error:
        lines = [finding.line for finding in error.findings]
    assert all(line >= 1 for line in lines)


@pytest.mark.parametrize("line_end", ["\r", "\x85", "\u2028"])
def test_documents_that_kubectl_would_not_tell_apart_are_refused(line_end):
    with pytest.raises(FindingsError, match=r"a\.yaml:1: error: .*save the file with LF"):
        parse_documents("a: 1\n---\nb: 2\n".replace("\n", line_end), "a.yaml")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nkind:\u00a0X\nb: 2\n", 2, r"no-break space \(U\+00A0\)"),
        ("a:\n\u00a0\u00a0b: 1\n", 2, "no-break space"),
        ("a:\n  - b: 1\n  -\u00a0c: 2\n    d: 3\n", 3, "no-break space"),
        ("a: 1\n\u200bb: 2\n", 2, "zero width space"),
        ("```yaml\na: 1\n```\n", 1, "code fence"),
        ("a: 1\n```\n", 2, "code fence"),
    ],
)
def test_what_pasting_did_to_a_file_is_named(text, line, cause):
    with pytest.raises(FindingsError, match=f"^f:{line}: error: .*{cause}"):
        parse_documents(text, "f")


def test_such_characters_are_still_text_in_a_value():
    (document,) = parse_documents("a: Note:\u00a0x\nb: |\n  \u00a0c:\u00a0d\n  ```\n", "f")

    assert document.data == {"a": "Note:\u00a0x", "b": "\u00a0c:\u00a0d\n```\n"}
