"""Help, version and completion of the real tasks."""

import shlex
import shutil
import sys

import pytest

from bp_crossplane.cli.frame import collect_tasks
from bp_crossplane.workspace import version
from support import REPO
from support.harness.cli import BP, bp, run

TASKS = sorted(collect_tasks().tasks)


def test_bp_and_invoke_list_the_same_tasks(tmp_path):
    overview = bp(cwd=tmp_path).stdout
    listed = overview.partition("tasks:\n")[2].partition("\n\n")[0].splitlines()

    assert overview == bp("--help", cwd=tmp_path).stdout
    assert [line.split()[0] for line in listed] == TASKS
    assert run(sys.executable, "-m", "invoke", "--complete", cwd=REPO).stdout.split() == TASKS


@pytest.mark.parametrize("name", TASKS)
def test_every_task_explains_itself_and_its_flags(tmp_path, name):
    task = collect_tasks().tasks[name]
    parameters = task.argspec(task.body).parameters
    task.get_arguments()  # which must leave the help for the next reader

    result = bp(name, "--help", cwd=tmp_path)

    assert result.returncode == 0
    assert result.stdout.startswith(f"usage: bp {name}")
    assert task.__doc__.splitlines()[0] in result.stdout
    explained = {flag.replace("-", "_") for flag in task.help}
    assert explained == set(parameters)
    for flag, placeholder in task.placeholders.items():
        assert f"-{flag} {placeholder}" in result.stdout


def test_version(tmp_path):
    assert bp("--version", cwd=tmp_path).stdout == f"bp {version()}\n"


def test_starting_loads_no_heavy_library(tmp_path):
    result = bp("--help", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})

    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "invoke" in loaded
    assert not loaded & {"cel_expr_python", "grpc", "jinja2", "jsonschema_rs", "rattler"}


def test_the_users_invoke_files_are_never_loaded(tmp_path):
    for name in ("tasks.py", "invoke.py", ".invoke.py"):
        (tmp_path / name).write_text("raise SystemExit('loaded')")
    (tmp_path / "invoke.yaml").write_text("{ broken")

    result = bp("tools", "--path", "git", cwd=tmp_path, env={"HOME": tmp_path})

    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("bp too", "tools"),
        ("bp --ver", "--version"),
        ("bp --debug tools --in", "--install"),
        ("bp tools --path ", ""),
        ("bp --print-completion-script ", "bash fish zsh"),
    ],
)
def test_bash_completes_tasks_and_flags(tmp_path, line, offered):
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    words = line.split(" ")
    session = f"""
        bp() {{ {shlex.join(BP)} "$@"; }}
        eval "$(bp --print-completion-script bash)"
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _bp bp {shlex.quote(words[-1])}
        echo "${{COMPREPLY[*]}}"
    """

    assert run("bash", "-c", session, cwd=tmp_path).stdout == offered + "\n"
