"""How a function becomes a task, and how the tasks are found."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.parser.argument import Argument
from invoke.tasks import Task

from bp_crossplane.cli import commands
from bp_crossplane.cli.failures import reporting_failures
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import clone_root

__all__ = ["Command", "Context", "collect_tasks", "command"]


class Command(Task[Any]):
    """An Invoke task that fails in the same way under `bp` and under `invoke`."""

    clone_only = False
    placeholders: Mapping[str, str]

    @property
    def required(self) -> list[str]:
        """The parameters that must be given."""
        return [
            name
            for name, parameter in self.argspec(self.body).parameters.items()
            if parameter.default is inspect.Parameter.empty and name not in self.iterable
        ]

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        help = dict(self.help)
        try:
            return super().get_arguments(ignore_unknown_help)
        finally:
            self.help = help  # Invoke uses it up, so a second reader would find none.

    def arg_opts(self, name: str, default: str, taken_names: set[str]) -> dict[str, Any]:
        options = super().arg_opts(name, default, taken_names)
        if name in self.iterable:  # Invoke would take the kind from a default such as ()
            options.update(kind=list, default=[])
        return options

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with reporting_failures():
            for name in self.required:  # Invoke passes None for a flag that was left out
                if name in kwargs and kwargs[name] is None:
                    raise InputError(f"{self.name} needs --{name}".replace("_", "-"))
            return super().__call__(*args, **kwargs)


def command(
    *,
    help: Mapping[str, str] | None = None,
    placeholders: Mapping[str, str] | None = None,
    iterable: Iterable[str] = (),
    positional: Iterable[str] = (),
    name: str | None = None,
    clone_only: bool = False,
) -> Callable[[Callable[..., None]], Command]:
    """Makes a task of `def name(ctx: Context, ...) -> None`. Its docstring is its help.

    Each parameter is a flag, unless `positional` names it, and is required if it has no default.
    A default of False makes a switch, and a number makes a numeric flag. An `iterable` flag may be
    repeated and arrives as a list. `placeholders` says what help calls a flag's value, where the
    flag's own name would not tell.

    A task fails by raising a BpError, or Invoke's `Exit(code=...)` once it has printed its own
    report. It imports what it needs in its body, so that bp starts quickly.
    """

    def decorate(body: Callable[..., None]) -> Command:
        task = Command(
            body,
            name=name,
            help=dict(help or {}),
            iterable=list(iterable),
            positional=list(positional),
            auto_shortflags=False,
        )
        task.clone_only = clone_only
        task.placeholders = {
            flag.replace("_", "-"): it for flag, it in (placeholders or {}).items()
        }
        return task

    return decorate


def collect_tasks() -> Collection:
    """Every task in `commands` that this copy of bp can run."""
    collection = Collection()
    for found in pkgutil.iter_modules(commands.__path__, prefix=f"{commands.__name__}."):
        for task in vars(importlib.import_module(found.name)).values():
            if isinstance(task, Command) and (clone_root() or not task.clone_only):
                collection.add_task(task)
    return collection
