"""The `bp` program: runs one task, and reads no tasks.py or Invoke configuration of the user's."""

import sys
from collections.abc import Mapping

from invoke.config import Config

from bp_crossplane.cli import completion, output
from bp_crossplane.cli.failures import EXIT_CODES, reporting_failures
from bp_crossplane.cli.frame import Command, Context, collect_tasks
from bp_crossplane.cli.options import choice, suggest
from bp_crossplane.cli.parsing import DEBUG_HELP, TaskParser
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import version

_HELP = """\
usage: bp TASK [FLAG]...

Build, check, preview and publish a Crossplane blueprint for a fleet of clusters.

tasks:
{tasks}

options:
  -h, --help                       Show this help; `bp TASK --help` shows a task's.
  --version                        Show the version of bp.
  --debug                          {debug}
  --print-completion-script SHELL  Print the completion script for bash, zsh or fish.

exit codes:
{codes}
"""


def main() -> None:
    with reporting_failures():
        _dispatch(sys.argv[1:], dict(collect_tasks().tasks))


def _dispatch(words: list[str], tasks: Mapping[str, Command]) -> None:
    match words:
        case ["--debug", *rest]:
            _dispatch(rest, tasks)
        case ["--help" | "-h" | "help", name] if name != "--debug":
            _dispatch([name, "--help"], tasks)
        case [] | ["--help" | "-h" | "help", *_]:
            output.result(_describe(tasks))
        case ["--version", *_]:
            output.result(f"bp {version()}")
        case ["--print-completion-script", *shell]:
            output.result(completion.SCRIPTS[choice(words[0], " ".join(shell), completion.SCRIPTS)])
        case ["--complete", *typed]:
            for candidate in completion.candidates(typed, tasks):
                output.result(candidate)
        case [name, *rest] if name in tasks:
            arguments = TaskParser(name, tasks[name]).read(rest)
            tasks[name](Context(Config(lazy=True)), **arguments)
        case [flag, *_] if flag.startswith("-"):
            raise InputError(f"bp has no flag {flag}; a task's flags go after it, see `bp --help`")
        case [name, *_]:
            advice = suggest(name, tasks) or "`bp --help` lists the tasks"
            raise InputError(f"there is no task {name!r}; {advice}")


def _describe(tasks: Mapping[str, Command]) -> str:
    width = max(map(len, tasks))
    lines = [
        f"  {name:{width}}  " + (task.__doc__ or "").strip().partition("\n")[0]
        for name, task in sorted(tasks.items())
    ]
    codes = "\n".join(f"  {code:<3}  {meaning}" for code, meaning in EXIT_CODES.items())
    return _HELP.format(tasks="\n".join(lines), codes=codes, debug=DEBUG_HELP)
