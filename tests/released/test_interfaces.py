"""All that was written against version 0.1.0 still imports, can be called, and parses."""

import json
import os
import sys
from pathlib import Path

import pytest

from bp_crossplane.cli.frame import collect_tasks
from bp_crossplane.cli.parsing import TaskParser
from support import REPO
from support.harness.cli import run

BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
VALUES = {"str": (["a"], "a"), "int": (["3"], 3), "list": (["a"], ["a"]), "bool": ([], True)}


def described(root, *flags):
    paths = os.pathsep.join(str(root / each) for each in ("src", "platform/crossplane/functions"))
    script = Path(__file__).with_name("describe.py")
    result = run(sys.executable, "-P", script, *flags, cwd=root, env={"PYTHONPATH": paths})
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    assert Path(found["root"]).resolve().is_relative_to(root.resolve())
    return found


@pytest.fixture(scope="module")
def then(release):
    return described(release)


def breaks(old, new):
    """How a call that fitted the old parameters could miss the new ones."""
    if new is None:
        return ["cannot be called"]
    now = {name: (place, kind, optional) for place, (name, kind, optional) in enumerate(new)}
    found = []
    for place, (name, kind, optional) in enumerate(old):
        if name not in now:
            found.append(f"lost {name}")
        elif kind in BY_POSITION and now[name][:2] != (place, kind):
            found.append(f"moved {name}")
        elif optional and not now[name][2]:
            found.append(f"requires {name}")
    known = {name for name, _, _ in old}
    added = [name for name, kind, optional in new if not optional and not kind.startswith("VAR")]
    return found + [f"requires {name}" for name in added if name not in known]


def test_every_exported_name_and_shared_helper_still_takes_the_same_calls(then):
    now = described(REPO, "--with-imported")["names"]

    faults = [f"{name} is gone" for name in then["names"] if name not in now]
    for name, old in then["names"].items():
        if old is not None and name in now:
            faults += (f"{name} {how}" for how in breaks(old, now[name]))

    assert {"bp_crossplane.blueprint.live_through", "shared.core.Composite.add"} <= {*then["names"]}
    assert not faults, "\n".join(sorted(faults))


A, B = (["a", "POSITIONAL_OR_KEYWORD", False], ["b", "POSITIONAL_OR_KEYWORD", True])


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ([A, B, ["c", "KEYWORD_ONLY", True]], []),
        ([A], ["lost b"]),
        ([A, ["b", "KEYWORD_ONLY", True]], ["moved b"]),
        ([A, [*B[:2], False]], ["requires b"]),
        ([A, B, ["c", "KEYWORD_ONLY", False]], ["requires c"]),
        (None, ["cannot be called"]),
    ],
)
def test_a_signature_that_would_break_a_call_is_noticed(new, expected):
    assert breaks([A, B], new) == expected


@pytest.mark.parametrize("only_required", [False, True])
def test_every_task_still_takes_its_flags(then, only_required):
    tasks = collect_tasks().tasks
    assert "adopt" in then["tasks"]
    assert then["tasks"].keys() <= tasks.keys()
    for name, arguments in then["tasks"].items():
        words, expected = [], {}
        for argument in arguments:
            if argument["required"] or not only_required:
                flag = argument["flag"]
                value, expected[argument["name"]] = VALUES[argument["kind"]]
                words += [f"{'-' * min(len(flag), 2)}{flag}", *value] if flag else value

        assert TaskParser(name, tasks[name]).read(words).items() >= expected.items(), name
