"""Reads a task's arguments for `bp`.

Invoke's own parser takes a stray word for a second task, a misspelt flag for a positional value,
and a repeatable flag without its value for nothing at all. So `bp` hands the same definitions to
argparse.
"""

import argparse
import inspect
from typing import Any, NamedTuple, NoReturn

from invoke.parser.argument import Argument

from bp_crossplane.cli import output
from bp_crossplane.cli.frame import Command
from bp_crossplane.cli.options import suggest
from bp_crossplane.errors import InputError

DEBUG_HELP = "Show the traceback of an error."


class Described(NamedTuple):
    """One argument, as the reference lists it."""

    usage: str
    help: str
    required: bool


class TaskParser(argparse.ArgumentParser):
    """The command line of one task."""

    def __init__(self, name: str, task: Command) -> None:
        super().__init__(
            prog=f"bp {name}",
            description=inspect.cleandoc(task.__doc__ or ""),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            add_help=False,
        )
        self._placeholders = task.placeholders
        self.flags = ["--debug", "--help"]
        self.described: list[Described] = []
        for argument in task.get_arguments():
            self._add(argument, required=argument.name in task.required)
        self.add_argument("--debug", action="store_true", help=DEBUG_HELP)
        self.add_argument("-h", "--help", action="help", help="Show this help.")

    def read(self, words: list[str]) -> dict[str, Any]:
        """The task's keyword arguments."""
        # Checked first: a misspelt flag also makes a required one look missing.
        for word in words[: words.index("--")] if "--" in words else words:
            flag = word.partition("=")[0]
            if flag.startswith("--") and " " not in flag and flag not in self.flags:
                advice = suggest(flag, self.flags) or f"see `{self.prog} --help`"
                raise InputError(f"{self.prog} has no flag {flag}; {advice}")
        values = vars(self.parse_args(words))
        del values["debug"]
        return values

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")

    def print_help(self, file: object = None) -> None:
        output.result(self.format_help())

    def _add(self, argument: Argument, *, required: bool) -> None:
        name = argument.names[0]
        options: dict[str, Any] = {
            "help": (argument.help or "").replace("%", "%%"),
            "default": argument.default,
        }
        if argument.takes_value:
            options["metavar"] = self._placeholders.get(name, name.upper())
            options["type"] = str if argument.kind is list else argument.kind
        if argument.positional:
            repeat = "*" if argument.kind is list else None if required else "?"
            self.add_argument(str(argument.name), nargs=repeat, **options)
            self.described.append(Described(options["metavar"], argument.help or "", required))
            return

        flag = f"-{name}" if len(name) == 1 else f"--{name}"
        if argument.takes_value:
            options["action"] = "append" if argument.kind is list else "store"
        elif argument.default:
            flag, options["action"] = f"--no-{name}", "store_false"
        else:
            options["action"] = "store_true"
        self.flags.append(flag)
        self.add_argument(flag, dest=argument.name, required=required, **options)
        usage = f"{flag} {options.get('metavar', '')}".rstrip()
        self.described.append(Described(usage, argument.help or "", required))
