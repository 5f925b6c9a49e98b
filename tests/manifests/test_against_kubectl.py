"""Real kubectl judges what YAML means, and whether what we write comes back unchanged."""

import itertools
import json
import os
import random
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.manifests import FindingsError, dump, dump_all, parse_documents
from support.harness.programs import need

HEAD = "apiVersion: test.example.com/v1\nkind: Sample\nmetadata: {name: a}\n"
SCALARS = [
    *("22:22", "1:30:00.5", "no", "No", "NO", "nO", "y", "N", "on", "Off", "True", "tRUE", "~", ""),
    *("null", "Null", "nULL", "010", "08", "0o17", "0O17", "0x1F", "0X1f", "0b11", "-0b11", "0b-1"),
    *("1_000", "_1", "1_", "0_8", "1e3", "1E+3", "1.0", "1.", ".5", "-.5", ".5_0", "._5", "1e999"),
    *("1.2.3", "10.0.0.0/8", "2024-01-31", "2024-01-31T10:00:00Z", "2024-1-1 1:2:3", "=", "<<"),
    *("9007199254740993", "9223372036854775807", "9223372036854775808", "-9223372036854775809"),
    *("123456789012345678901234", "0xFFFFFFFFFFFFFFFFF", "1.5e18", "1234567890123456789.0", "-0.0"),
    *("!!str 010", "!!int '10'", "!!float 1", "!!bool 'no'", "!!null ''", "!!binary aGk=", "! 5"),
    "!!binary /2HigmI=",
    *("!other 5", "!!timestamp 2024-01-31", "!!set {a: ~}", "'it''s'", r'"\x41\u00e9\N\_\e"', "٣"),
]
STRUCTURES = [
    "{yes: a, 010: b, 1.5: c, 22:22: d, '<<': e, 2024-01-31: f}",
    "{a: &a {p: 1, q: 1}, b: &b {p: 2, r: 2}, c: {<<: [*a, *b], q: 3}, d: {p: 4, <<: *a}}",
    "{a: &x 1, b: &x 2, c: *x, &k d: *k}",
    ">\n    folded\n    text\n\n     kept\n",
    "|+\n    kept\n\n",
    "|\n    last, without a line end",
]
PIECES = [*" \t\n\r:#-?,[]{}&*!|>'\"%@`\\=~.0e1_", "---", "...", "{{ x }}", "<< x >>", "${X}", "$$"]
PIECES += ["a", "no", "é", "日本", "😀", "\0", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff"]


def kubectl_reads(text):
    command = [need("kubectl"), "label", "--local", "--filename=-", "--output=json", "read=yes"]
    environment = os.environ | {"KUBECONFIG": os.devnull}
    result = subprocess.run(
        command, input=text.encode(), capture_output=True, env=environment, timeout=60, check=False
    )
    return None if result.returncode else json.loads(result.stdout, parse_int=go_number)["spec"]


def go_number(digits):
    return int(digits) if -(2**63) <= int(digits) < 2**63 else float(digits)


def test_yaml_means_what_it_means_to_kubectl():
    numbers = [
        "".join(each)
        for size in (1, 2, 3, 4)
        for each in itertools.product("018+._exb", repeat=size)
    ]
    written = [*SCALARS, *numbers, *(f"-{number}" for number in numbers), *STRUCTURES]
    text = HEAD + "spec:\n" + "\n".join(f"  - {value}" for value in written)
    ours, theirs = parse_documents(text, "f")[0].data["spec"], kubectl_reads(text)
    assert [
        case
        for case in zip(written, ours, theirs, strict=True)
        if case[1] != case[2] or isinstance(case[1], bool) != isinstance(case[2], bool)
    ] == []


@pytest.mark.parametrize(
    "spec",
    [".inf", ".NaN", "{~: a}", "{[a]: b}", "!!int a", "*a", "{<<: 1}", "1\n--- a: 1", "\n\ta: 1"],
)
def test_what_kubectl_refuses_is_refused(spec):
    assert kubectl_reads(f"{HEAD}spec: {spec}\n") is None
    with pytest.raises(FindingsError):
        parse_documents(f"{HEAD}spec: {spec}\n", "f")


def test_any_text_comes_back_from_kubectl():
    chance = random.Random(3)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(4000)]
    texts += [f"a{text}\n{text}b{end}" for text in texts[:500] for end in ("", "\n")]
    texts += [*SCALARS, *STRUCTURES, ".inf", "+.INF", "k" * 2000]
    spec = [{text: text, "in a list": [text]} for text in texts]
    written = HEAD + dump({"spec": spec})
    assert kubectl_reads(written) == spec
    assert yaml.load(written, yaml.CSafeLoader)["spec"] == spec
    assert parse_documents(written, "f")[0].data["spec"] == spec


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(-1e15, 1e15)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=3))
def test_any_value_is_read_as_it_was_written(objects):
    assert [document.data for document in parse_documents(dump_all(objects), "f")] == objects


def test_the_layout():
    shared = {"z": "10.0.0.0/8", "a": "22"}
    value = {
        "list": [shared, shared, []],
        "script": "#!/bin/sh\n\n\techo \ndone\n",
        "e": "a " * 60 + "b",
    }
    assert dump(value) == (
        'list:\n  - z: 10.0.0.0/8\n    a: "22"\n  - z: 10.0.0.0/8\n    a: "22"\n  - []\n'
        f"script: |\n  #!/bin/sh\n\n  \techo \n  done\ne: {value['e']}\n"
    )
