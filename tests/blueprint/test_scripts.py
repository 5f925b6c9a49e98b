"""Bundled scripts, run as function-python runs them: afresh, in a module that nothing imports."""

import inspect
import json
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.blueprint import load_script
from bp_crossplane.blueprint.scripts import Scripts
from bp_crossplane.blueprint.scripts.running import SETTINGS_LINE
from bp_crossplane.manifests import FindingsError, dump
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import own_blueprint

RUNS = "from shared.core import run\n{}\ndef compose(req, rsp):\n    run(req, rsp, build)\n"


def bundle(folder, main, **helpers):
    (folder / "bootstrap.toml").write_text("layer-sources = true\n")
    files = {"mine": main} | {f"shared/{k.replace('_in_', '/')}": v for k, v in helpers.items()}
    for name, text in files.items():
        path = folder / f"platform/crossplane/functions/{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Scripts(Workspace(folder), own_blueprint().tables).bundle("mine")


def compose_of(text):
    module = types.ModuleType("script")
    exec(text, vars(module))
    assert not hasattr(module, "operate")
    return module.compose


def result(folder, head, expression, **helpers):
    made = bundle(folder, f"{head}\ndef compose(req, rsp):\n    return {expression}\n", **helpers)
    return compose_of(made.text())(None, None)


@pytest.mark.parametrize(
    ("head", "expression", "expected"),
    [
        (
            "from shared.hetzner import as_id\nfrom crossplane.function import resource as re",
            "as_id('12')",
            "12",
        ),
        (
            "from shared import core\nGROUP, VERSION = 'mine', 1",
            "core.GROUP, GROUP",
            ("compose.openova.io", "mine"),
        ),
        ("import shared.hetzner\noverlay = 1", "shared.hetzner.as_id('x'), overlay", (None, 1)),
        ("from shared.core import present as kept", "kept({'a': None})", {}),
        ("import shared.core as core", "core.CONDITION", "Fulfilled"),
        ("from shared.core import *", "CONDITION", "Fulfilled"),
        ("from shared.toy.sizes import SMALL", "SMALL", 1),
        ("from shared.toy import LARGE, sizes", "LARGE, sizes.SMALL", (2, 1)),
        ("import dataclasses\n@dataclasses.dataclass\nclass A:\n    a: int", "A(1).a", 1),
    ],
)
def test_a_script_and_its_helpers_keep_their_own_names(tmp_path, head, expression, expected):
    toy = {
        "toy_in_sizes": "SMALL = 1",
        "toy_in___init__": "from shared.toy.sizes import SMALL\nLARGE = SMALL + 1",
    }
    assert result(tmp_path, head, expression, **toy) == expected


def test_what_a_script_prints_stays_out_of_the_results(tmp_path, capsys):
    result(tmp_path, "print('loaded')", "print('called', end='')")
    assert capsys.readouterr() == ("", "loaded\ncalled")


def test_two_scripts_share_no_module(tmp_path):
    known = set(sys.modules)
    for _ in range(2):
        assert result(tmp_path, "from shared.a import A", "A.append(1) or A", a="A = []") == [1]
    assert not [name for name in sys.modules.keys() - known if name.startswith("shared")]


def test_a_name_that_was_never_imported_still_works_with_a_warning(tmp_path):
    made = bundle(tmp_path, "from shared.core import run\ndef compose(a, b):\n    return GROUP\n")
    (warning,) = made.warnings
    assert (warning.line, warning.severity) == (3, "warning")
    assert "from shared.core import GROUP" in warning.message
    assert compose_of(made.text())(None, None) == "compose.openova.io"
    assert not [warning for api in own_blueprint().apis for warning in api.warnings]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("from shared.core import presnt", "shared.core has no presnt; did you mean present?"),
        ("from shared import nonesuch", "shared has no nonesuch"),
        ("import shared.nonesuch", "there is no helper shared/nonesuch.py"),
        ("import yaml", "function-python cannot import yaml"),
        ("from . import core", "function-python cannot import ."),
        ("return 1", "mend it"),
        ("a = (", "mend it"),
    ],
)
def test_what_could_not_run_is_refused_at_its_line(tmp_path, line, words):
    with pytest.raises(FindingsError) as caught:
        bundle(tmp_path, f"compose = print\n{line}\n")
    (finding,) = caught.value.findings
    assert finding.line == 2 and finding.file.endswith("mine.py") and words in finding.message


TRICKY = ["'''", "'", '"', "\\", "\n", " ", "\t", "\x0c", "\x85", "é😀", "<no value>", "# include "]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from([*TRICKY, SETTINGS_LINE])).map("".join))
def test_any_text_survives_and_nothing_in_it_is_the_charts_to_rewrite(tmp_path_factory, text):
    literal = text.replace("\\", "\\\\").replace('"""', '\\"""') + "."
    main = f'A = "{{}}"\ndef compose(req, rsp):\n    return """{literal}""", A\n'
    script = bundle(tmp_path_factory.mktemp("text"), main).text(A=text)

    assert compose_of(script)(None, None) == (f"{text}.", f"{text}\n")
    assert script.count(SETTINGS_LINE) == 1
    assert "<no value>" not in script and "# include " not in script
    assert dump({"script": script}).startswith("script: |\n")


def test_a_script_loses_only_what_does_not_run(tmp_path):
    kept = 'def compose(req, rsp):\n    return """a\n\n# b\n"""\nclass Empty:\n    """Body."""\n'
    script = bundle(tmp_path, f'"""Title.\n\nMore.\n"""\n\n# Why.\n{kept}').text()
    assert "Title" not in script and "Why" not in script
    assert compose_of(script)(None, None) == "a\n\n# b\n"
    assert compose_of(script).__code__.co_firstlineno == 7


def test_a_docstring_that_shares_its_line_takes_no_code_with_it(tmp_path):
    assert result(tmp_path, 'def one(): "One."; return 1\r# Why.\rTWO = 2', "one(), TWO") == (1, 2)


def test_a_packed_script_is_the_same_script(tmp_path):
    made = bundle(tmp_path, RUNS.format("build = print\nA = '{}'")).packed()
    script = load_script(made.text(A="é"))
    assert "def run" not in made.text()
    assert script.takes_exchange and script.modules["__script__"].A == "é\n"
    assert compose_of(made.text()).__name__ == script.compose_for("{}").__name__ == "compose"


def test_an_async_script_is_still_awaited(tmp_path):
    made = bundle(tmp_path, "async def compose(req, rsp):\n    pass\n")
    assert inspect.iscoroutinefunction(compose_of(made.text()))


def test_a_script_reads_the_tables_of_the_kinds_that_it_names(tmp_path):
    head = "from shared.kinds import facts\nAPI = 'server.hetzner.crossplane.io/v1alpha1'"
    assert result(tmp_path, head, "facts(API, 'SSHKey').fixed") == ("publicKey",)
    with pytest.raises(LookupError, match="no table of Server"):
        result(tmp_path, head, "facts(API, 'server'.title())")


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (RUNS.format("build = print"), True),
        (RUNS.format("build = print").replace("rsp):", 'rsp):\n    "Why."'), True),
        (RUNS.format("build = print").replace("run(req, rsp", "run(rsp, req"), False),
        (RUNS.format("build = print").replace("rsp):", "*, rsp):"), False),
        (RUNS.format("build = print").replace("def ", "async def "), False),
        (RUNS.format("build = print\nrun = print"), False),
        (RUNS.format("build = print") + "    rsp.meta.ttl.seconds = 5\n", False),
        (RUNS.format("build = print") + "compose = print\n", False),
        (RUNS.format("from shared.core import SETTINGS_JSON as build"), False),
        (RUNS.format("").replace("build", "lambda xr: req.context"), False),
    ],
)
def test_only_a_script_that_leaves_the_messages_to_core_takes_the_shortcut(
    tmp_path, main, expected
):
    assert load_script(bundle(tmp_path, main).text()).takes_exchange == expected


def test_all_of_our_scripts_take_the_shortcut():
    for api in own_blueprint().apis:
        for composition in api.compositions.values():
            (step,) = composition.data["spec"]["pipeline"]
            assert load_script(step["input"]["script"]).takes_exchange, api.name


@pytest.mark.parametrize("is_bundled", [True, False])
def test_calls_that_overlap_each_keep_their_settings(tmp_path, is_bundled):
    text = f"{SETTINGS_LINE}\ndef compose(req, rsp):\n    req()\n    return SETTINGS_JSON\n"
    script = load_script(bundle(tmp_path, text).text() if is_bundled else text)
    first, second = json.dumps({"a": 'x"\\'}), json.dumps({"a": 2})

    with ThreadPoolExecutor() as pool:
        inner = []
        other = pool.submit(script.compose_for, second)
        outer = script.compose_for(first)(lambda: inner.append(other.result()(list, None)), None)

    assert (outer, inner) == (first, [second])
