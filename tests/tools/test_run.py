import os

import pytest

from bp_crossplane import tools
from bp_crossplane.errors import ToolError


@pytest.fixture
def fake_oras(tmp_path, monkeypatch):
    """Puts a shell script with the given body on PATH as a fitting oras."""

    def make(body):
        script = tmp_path / "oras"
        script.write_text(f'#!/bin/sh\n[ "$1" = version ] && exec echo 1.2.3\n{body}\n')
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return make


def test_arguments_reach_the_program_untouched(fake_oras):
    fake_oras("printf '%s\\n' \"$@\"")
    words = ["two words", "$HOME", "`id`", "*", "a;b", "größe"]

    assert tools.run("oras", *words).stdout.splitlines() == words


def test_input_folder_and_environment_are_passed_on(fake_oras, tmp_path, monkeypatch):
    fake_oras('cat; echo "$KEPT $ADDED $(pwd -P)" >&2')
    monkeypatch.setenv("KEPT", "kept")

    result = tools.run("oras", stdin=b"\xff\x00", cwd=tmp_path, env={"ADDED": "added"})

    assert (result.stdout_bytes, result.stderr) == (b"\xff\x00", f"kept added {tmp_path}\n")


def test_a_failure_shows_the_command_and_its_stderr_but_not_its_output(fake_oras):
    fake_oras("echo secret; echo 'no such tag' >&2; exit 7")

    with pytest.raises(ToolError) as failure:
        tools.run("oras", "pull", "a b")

    assert str(failure.value) == "`oras pull 'a b'` failed with exit code 7\n  no such tag"
    assert tools.run("oras", check=False).returncode == 7


def test_output_that_is_not_utf8_is_refused_and_a_message_shows_its_bytes(fake_oras):
    fake_oras("printf 'a\\nb\\351'; printf 'b\\351' >&2")

    result = tools.run("oras")

    assert result.stderr == "b\\xe9"
    with pytest.raises(ToolError, match="line 2 of what oras printed is not UTF-8"):
        _ = result.stdout


def test_a_program_that_hangs_is_stopped(fake_oras):
    fake_oras("exec sleep 60")

    with pytest.raises(ToolError, match=r"`oras pull` was stopped after 0\.2 s"):
        tools.run("oras", "pull", timeout=0.2)


def test_a_missing_folder_is_named(fake_oras, tmp_path):
    fake_oras("true")

    with pytest.raises(ToolError, match=r"cannot start `oras`: .*gone: No such file"):
        tools.run("oras", cwd=tmp_path / "gone")
