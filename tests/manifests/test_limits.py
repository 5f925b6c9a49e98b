"""Past a limit the refusal is quick, in a process that has little memory and time."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bp_crossplane.manifests import (
    MAX_ALIAS_VALUES,
    MAX_FILE_BYTES,
    MAX_NESTING,
    FindingsError,
    dump,
    parse_documents,
)

READER = """
import pathlib, resource, sys
from bp_crossplane.manifests import FindingsError, read_documents

resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
try:
    read_documents(pathlib.Path(sys.argv[1]))
except FindingsError as error:
    print(error)
"""


def doubling(template):
    return "".join(f"k{n}: &a{n} {template.replace('@', f'*a{n - 1}')}\n" for n in range(1, 60))


TOO_MUCH = {
    "size": (lambda: "#" * (MAX_FILE_BYTES + 1), "16 MiB"),
    "flow nesting": (lambda: "a: " + "[" * 10**6, "100 levels"),
    "block nesting": (lambda: "- " * 10**6, "100 levels"),
    "JSON nesting": (lambda: '{"a":' * 10**6 + "1" + "}" * 10**6, "100 levels"),
    "nesting by alias": (lambda: "k: &a0 1\n" + doubling("[[[@]]]"), "100 levels"),
    "aliases": (lambda: "k: &a0 1\n" + doubling("[@, @]"), "500,000 values"),
    "merges": (lambda: "k: &a0 {}\n" + doubling("{a: {<<: @}, b: {<<: @}}"), "500,000 values"),
    "long text": (lambda: f"k: &a {'x' * 10**6}\nl: [{'*a,' * 10**4}]", "500,000 values"),
    "many documents": (lambda: f"k: &a [{'1,' * 500}]\nl: [{'*a,' * 500}]\n---\n" * 999, "500,000"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_refused_within_the_caps(tmp_path, case):
    build, limit = TOO_MUCH[case]
    path = tmp_path / "big.yaml"
    path.write_text(build())
    command = [sys.executable, "-c", READER, path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    [line] = result.stdout.splitlines()
    assert f"the limit of {limit}" in line


def test_the_deepest_nesting_can_be_read_located_and_written():
    text = "{a: " * MAX_NESTING + "1" + "}" * MAX_NESTING
    [document] = parse_documents(text, "f")
    assert document.line(("a",) * MAX_NESTING) == 1
    assert parse_documents(dump(document.data), "f") == [document]
    with pytest.raises(FindingsError, match="deeper"):
        parse_documents(f"a: {text}", "f")


def test_endless_faults_are_cut_short():
    with pytest.raises(FindingsError) as caught:
        parse_documents("a: 1\n" * 10**5, "f")
    assert len(caught.value.findings) == 1000


def test_the_manual_states_the_limits_and_the_meanings():
    page = (Path(__file__).parents[2] / "docs/reference/bp/files.md").read_text()
    for limit in (f"{MAX_FILE_BYTES >> 20} MiB", f"{MAX_NESTING} levels", f"{MAX_ALIAS_VALUES:,}"):
        assert limit in page
    meanings = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", page, re.MULTILINE)
    assert meanings
    for written, meant in meanings:
        assert dump(parse_documents(f"a: {written}", "f")[0].data["a"]) == f"{meant}\n"
