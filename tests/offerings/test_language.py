"""Field paths, formats and transforms.

oracle/answers.jsonl was recorded by oracle/main.go from Go 1.26, crossplane-runtime v2.3.3 and
apimachinery v0.35.1, which do this work for function-patch-and-transform. That function itself has
not been run: the expected values in TRANSFORMED come from reading its source.
"""

import copy
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint.offerings.language import load_language, offering_script
from bp_crossplane.workspace import Workspace
from support import REPO

LANGUAGE = load_language(offering_script(Workspace(REPO)))
RECORDED = Path(__file__).with_name("oracle") / "answers.jsonl"
ANSWERS = [json.loads(line) for line in RECORDED.read_bytes().splitlines()]


def string(kind=None, **settings):
    return {"type": "string", "string": settings | ({"type": kind} if kind else {})}


def convert(target, how="none"):
    return {"type": "convert", "convert": {"toType": target, "format": how}}


def math(kind=None, **settings):
    return {"type": "math", "math": settings | ({"type": kind} if kind else {})}


def patched(path, destination, value, options):
    policy = {} if options is None else {"mergeOptions": options}
    patch = LANGUAGE.Patch({"fromFieldPath": "any", "toFieldPath": path, "policy": policy})
    patch.apply(lambda _: value, destination)
    return destination


def our_answer(ask, first, *rest):
    match ask:
        case "parse":
            return list(LANGUAGE.parse_path(first))
        case "read":
            return LANGUAGE.read_path(rest[0], LANGUAGE.parse_path(first))
        case "write":
            return patched(first, *rest)
        case "sprintf":
            return LANGUAGE.sprintf(first, list(rest))
        case "quantity":
            return LANGUAGE.transformed(first, [convert("float64", ask)])
    how = string("Convert", convert=ask) if ask.startswith("To") else convert(ask)
    return LANGUAGE.transformed(first, [how])


@pytest.mark.parametrize("ask", sorted({line["ask"] for line in ANSWERS}))
def test_we_answer_as_go_does(ask):
    for line in (line for line in ANSWERS if line["ask"] == ask):
        try:
            ours = our_answer(ask, *copy.deepcopy(line["given"]))
        except LANGUAGE.AbsentError:
            ours = "absent"
        except LANGUAGE.PatchError:
            ours = "error"
        # Where Go writes a complaint into the text, we fail.
        assert ours == ("error" if ask == "sprintf" and "%!" in line["is"] else line["is"]), line


def match(**fallback):
    patterns = [
        {"literal": "eu", "result": {"zone": 1}},
        {"type": "regexp", "regexp": "u-[0-9]", "result": 2},
        {"type": "literal", "literal": "eu-1", "result": 3},
    ]
    return {"type": "match", "match": {"patterns": patterns} | fallback}


FAILS = object()
TRANSFORMED = [
    (8, [math(multiply=1024), string(fmt="%dMi")], "8192Mi"),
    (1.5, [math("Multiply", multiply=3)], 4.5),
    (2**52, [math(multiply=4)], FAILS),
    ("8", [math(multiply=2)], FAILS),
    (True, [math(multiply=2)], FAILS),
    (1, [math("ClampMin", clampMin=3)], 3),
    (9, [math("ClampMax", clampMax=3)], 3),
    (3.5, [math("ClampMax", clampMax=3)], 3.5),
    ("s", [{"type": "map", "map": {"s": {"cpu": 1}}}], {"cpu": 1}),
    (1, [{"type": "map", "map": {"1": "a"}}], FAILS),
    ("eu", [match()], {"zone": 1}),
    ("eu-1", [match()], 2),
    ("EU", [match()], None),
    ("EU", [match(fallbackValue=[0])], [0]),
    ("EU", [match(fallbackTo="Input")], "EU"),
    (1, [match(fallbackTo="Input")], FAILS),
    ("v1v", [string("TrimPrefix", trim="v")], "1v"),
    (100, [string("TrimSuffix", trim="0")], "10"),
    ("eu-12-a", [string("Regexp", regexp={"match": r"-(\d+)"})], "-12"),
    ("eu-12-a", [string("Regexp", regexp={"match": r"-(\d+)", "group": 1})], "12"),
    ("eu-٣", [string("Regexp", regexp={"match": r"\d"})], FAILS),
    (["a", 1, True], [string("Join", join={"separator": ", "})], "a, 1, true"),
    ("a", [string("Join", join={"separator": ","})], FAILS),
    ("a.b.c", [string("Replace", replace={"search": ".", "replace": "-"})], "a-b-c"),
    ("ü", [string("Convert", convert="ToBase64")], "w7w="),
    ("w7\nw=", [string("Convert", convert="FromBase64")], "ü"),
    ("w7w", [string("Convert", convert="FromBase64")], FAILS),
    ("abc", [string("Convert", convert="ToSha1"), string(fmt="%.8s")], "a9993e36"),
    ("abc", [string("Convert", convert="ToSha256"), string(fmt="%.8s")], "ba7816bf"),
    ("abc", [string("Convert", convert="ToSha512"), string(fmt="%.8s")], "ddaf35a1"),
    ("Wikipedia", [string("Convert", convert="ToAdler32")], "300286872"),
    (4123456789, [convert("float64"), convert("string")], "4123456789"),
    (0.00001, [convert("string")], "0.00001"),
    (-2.9, [convert("int")], -2),
    (2, [convert("bool")], False),
    (True, [convert("int64")], 1),
    ("2Gi", [convert("float64", "quantity"), convert("int64")], 2147483648),
    ('{"a": [1]}', [convert("object", "json")], {"a": [1]}),
    ("[NaN]", [convert("array", "json")], FAILS),
    ("[1]", [convert("object", "json")], FAILS),
    ({"a": 1}, [convert("string")], FAILS),
]


@pytest.mark.parametrize(("value", "transforms", "expected"), TRANSFORMED)
def test_transforms(value, transforms, expected):
    if expected is FAILS:
        with pytest.raises(LANGUAGE.PatchError):
            LANGUAGE.transformed(value, transforms)
    else:
        assert repr(LANGUAGE.transformed(value, transforms)) == repr(expected)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("Replace", {"a": 2, "l": [2]}),
        ("MergeObjects", {"a": 1, "b": 1, "l": [1]}),
        ("MergeObjectsAppendArrays", {"a": 1, "b": 1, "l": [1, 2]}),
        ("ForceMergeObjects", {"a": 2, "b": 1, "l": [2]}),
        ("ForceMergeObjectsAppendArrays", {"a": 2, "b": 1, "l": [1, 2]}),
    ],
)
def test_merge_policies(policy, expected):
    destination = {"x": {"a": 1, "b": 1, "l": [1]}}
    patch = LANGUAGE.Patch({"fromFieldPath": "x", "policy": {"toFieldPath": policy}})
    patch.apply(lambda _: {"a": 2, "l": [2]}, destination)
    assert destination == {"x": expected}


PATH_LIKE = st.lists(st.sampled_from([*".[]'\"*0a\n٣", "[0]", "[9999999999]", ".b"])).map("".join)
NAMES = st.text(min_size=1).filter(lambda name: not re.search(r"[\[\]'\"]|^[0-9]+$", name))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e308, 1e308) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=400)
@given(PATH_LIKE | st.text())
def test_any_text_is_refused_or_names_a_place_that_can_be_written_and_read(path):
    holder = {}
    try:
        steps = LANGUAGE.parse_path(path)
        LANGUAGE.write_path(holder, steps, "value")
    except LANGUAGE.PatchError:
        return
    assert LANGUAGE.read_path(holder, steps) == "value"


@given(st.lists(NAMES | st.integers(0, 2**32 - 1), min_size=1))
def test_any_steps_survive_being_written_in_brackets(steps):
    assert LANGUAGE.parse_path("".join(f"[{step}]" for step in steps)) == tuple(steps)


def test_long_paths_neither_hang_nor_overflow():
    assert LANGUAGE.parse_path(f"a[{'9' * 5000}]") == ("a", "9" * 5000)
    assert len(LANGUAGE.parse_path("a" + "[0]" * 100_000)) == 100_001
    with pytest.raises(LANGUAGE.PatchError, match="character 2"):
        LANGUAGE.parse_path("a[" + "0" * 1_000_000)


@settings(max_examples=300)
@given(
    VALUES,
    st.lists(st.sampled_from([each for case in TRANSFORMED for each in case[1]]), max_size=3),
)
def test_any_value_gives_json_or_a_patch_error(value, transforms):
    try:
        result = LANGUAGE.transformed(value, transforms)
    except LANGUAGE.PatchError:
        return
    assert json.loads(json.dumps(result, allow_nan=False)) == result
