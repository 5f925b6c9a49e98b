"""How tasks take arguments, print and fail, under `bp` and under `invoke`."""

import json
import os
import pty
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support import REPO
from support.harness.cli import environment, press_ctrl_c, run, start

SAMPLES = Path(__file__).with_name("sample_tasks")
ADD_SAMPLES = (
    f"from bp_crossplane.cli import commands; commands.__path__.append({str(SAMPLES)!r})\n"
)
BP = (sys.executable, "-c", ADD_SAMPLES + "from bp_crossplane.__main__ import main; main()")
INVOKE = (sys.executable, "-m", "invoke")


@pytest.fixture(params=[BP, INVOKE], ids=["bp", "invoke"])
def program(request, tmp_path):
    (tmp_path / "tasks.py").write_text(ADD_SAMPLES + (REPO / "tasks.py").read_text())
    return request.param


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("a --state -", ["a", "-", [], False, 1]),
        ("- --state=s --file x --file y --dry-run --size 3", ["-", "s", ["x", "y"], True, 3]),
    ],
)
def test_arguments_arrive_typed(program, tmp_path, words, expected):
    result = run(*program, "show-arguments", *words.split(), cwd=tmp_path)

    assert json.loads(result.stdout) == expected


def test_a_required_flag_cannot_be_left_out(program, tmp_path):
    result = run(*program, "show-arguments", "a", cwd=tmp_path)

    assert (result.returncode, result.stdout) == (1, "")
    assert "--state" in result.stderr


@pytest.mark.parametrize(
    ("way", "code", "stderr"),
    [
        ("input", 1, "error: größe is wrong\n"),
        ("tool", 2, "error: helm broke\n"),
        ("findings", 1, "a.yaml:3: error: no such field\n"),
        ("disk", 2, "error: dist/chart.tgz: No space left on device\n"),
        ("unsafe", 3, ""),
    ],
)
def test_a_failure_is_one_message_and_an_exit_code(program, tmp_path, way, code, stderr):
    result = run(*program, "fail", way, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})

    assert (result.returncode, result.stdout, result.stderr) == (code, "", stderr)


@pytest.mark.parametrize("words", ["fail bug", "--debug fail bug", "fail bug --debug"])
def test_a_traceback_needs_debug(program, tmp_path, words):
    result = run(*program, *words.split(), cwd=tmp_path)

    assert result.returncode == 2
    assert "error: bp failed unexpectedly (KeyError: 'oops')" in result.stderr
    assert ("Traceback" in result.stderr) == ("--debug" in words)


def test_ctrl_c_cleans_up_and_says_so(program, tmp_path):
    process = start(*program, "hang", cwd=tmp_path)

    stderr = press_ctrl_c(process, once=(tmp_path / "started").exists)

    assert (process.returncode, stderr) == (130, "Interrupted.\n")
    assert (tmp_path / "cleaned-up").exists()


def test_termination_cleans_up_too(tmp_path):
    with start(*BP, "hang", cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.02)
        process.terminate()

        assert process.stderr.read() == "Interrupted.\n"
    assert (tmp_path / "cleaned-up").exists()


def test_a_closed_pipe_is_quiet_and_hides_no_verdict(program, tmp_path):
    with start(*program, "flood", cwd=tmp_path) as process:
        process.stdout.readline()
        process.stdout.close()

        assert (process.stderr.read(), process.wait()) == ("", 3)


def test_a_closed_stdout_is_quiet_too(tmp_path):
    result = run("sh", "-c", '"$@" >&-', "sh", *BP, "decorate", cwd=tmp_path)

    assert (result.returncode, result.stderr) == (0, "")


def test_output_that_does_not_fit_on_the_disk_is_an_error(tmp_path):
    result = run("sh", "-c", 'ulimit -f 100; "$@" > out', "sh", *BP, "flood", cwd=tmp_path)

    assert (result.returncode, result.stderr) == (2, "error: standard output: File too large\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fial", "there is no task 'fial'; did you mean fail?"),
        ("xyzzy", "there is no task 'xyzzy'; `bp --help` lists the tasks"),
        ("show-arguments a --stat s", "has no flag --stat; did you mean --state?"),
        ("show-arguments a --state s --dry", "has no flag --dry;"),
        ("show-arguments a --state s -w", "unrecognized arguments: -w"),
        ("show-arguments a --state s flood", "unrecognized arguments: flood"),
        ("show-arguments a --state s --file", "--file: expected one argument"),
        ("show-arguments a --state s --size many", "invalid int value: 'many'"),
        ("show-arguments a --state s --format jsno", "cannot be 'jsno'; did you mean json?"),
        ("show-arguments a --state s --format xml", "cannot be 'xml'; use one of: text, json"),
        ("show-arguments --state s", "required: SOURCE"),
        ("--dry flood", "bp has no flag --dry"),
        ("-c tasks flood", "bp has no flag -c"),
        ("show-crds --crds absent", "--crds names absent, which is not a folder"),
    ],
)
def test_a_wrong_call_runs_nothing_and_says_why(tmp_path, words, message):
    result = run(*BP, *words.split(), cwd=tmp_path)

    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_the_crds_flag_wins_over_the_environment(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()

    def crds(*words, **env):
        return run(*BP, "show-crds", *words, cwd=tmp_path, env=env).stdout.strip()

    assert crds() == ""
    assert crds(BP_CRDS="a:b:") == f"{tmp_path / 'a'} {tmp_path / 'b'}"
    assert crds(BP_CRDS="a") == str(tmp_path / "a")
    assert crds("--crds", "b", BP_CRDS="a") == str(tmp_path / "b")


def on_a_terminal(folder, **env):
    screen, terminal = pty.openpty()
    env = environment({"TERM": "xterm", "NO_COLOR": None, **env})
    subprocess.run(
        [*BP, "decorate"], cwd=folder, env=env, stdout=terminal, stderr=terminal, check=True
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that the other side has closed
        while chunk := os.read(screen, 1000):
            shown += chunk
    os.close(screen)
    return shown.decode()


def test_colour_and_progress_are_for_terminals(tmp_path):
    piped = run(*BP, "decorate", cwd=tmp_path)

    assert (piped.stdout, piped.stderr) == ("done ✓\n", "")
    assert on_a_terminal(tmp_path) == "\r\x1b[Kworking\r\x1b[K\x1b[32mdone ✓\x1b[0m\r\n"
    assert on_a_terminal(tmp_path, NO_COLOR="1") == "\r\x1b[Kworking\r\x1b[Kdone ✓\r\n"
