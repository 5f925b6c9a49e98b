"""Prints, as JSON, what the bp on PYTHONPATH offers to programs and on its command line.

A name maps to its parameters, or to null if it cannot be called.
"""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import sys

import bp_crossplane
import shared
from bp_crossplane.cli.frame import collect_tasks


def parameters(value):
    if not (inspect.isfunction(inspect.unwrap(value)) or inspect.ismethod(value) or is_ours(value)):
        return None
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:  # an exception that keeps the built-in constructor
        return None
    return [[each.name, each.kind.name, each.default is not each.empty] for each in found]


def is_ours(value):
    return inspect.isclass(value) and value.__module__.startswith(("bp_crossplane", "shared"))


def members(path, value):
    yield path, parameters(value)
    if is_ours(value):
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        for name in {*dir(value), *(each.name for each in fields)} - {*dir(tuple), *dir(Exception)}:
            if not name.startswith("_"):
                yield f"{path}.{name}", parameters(getattr(value, name, None))


def exported():
    for found in pkgutil.walk_packages(bp_crossplane.__path__, "bp_crossplane."):
        if found.ispkg:
            package = importlib.import_module(found.name)
            for name in getattr(package, "__all__", ()):
                yield from members(f"{found.name}.{name}", getattr(package, name))


def helpers(*, with_imported):
    for found in pkgutil.walk_packages(shared.__path__, "shared."):
        module = importlib.import_module(found.name)
        source = "\n" + inspect.getsource(module)
        for name, value in vars(module).items():
            starts = (f"\ndef {name}(", f"\nclass {name}", f"\n{name} = ", f"\n{name}: ")
            if not name.startswith("_") and (with_imported or any(s in source for s in starts)):
                yield from members(f"{found.name}.{name}", value)


def arguments(task):
    return [
        {
            "name": each.name,
            "flag": None if each.positional else each.names[0],
            "kind": each.kind.__name__,
            "required": each.name in task.required,
        }
        for each in task.get_arguments()
    ]


if __name__ == "__main__":
    names = dict(exported()) | dict(helpers(with_imported="--with-imported" in sys.argv))
    tasks = {name: arguments(task) for name, task in collect_tasks().tasks.items()}
    json.dump({"root": bp_crossplane.__path__[0], "names": names, "tasks": tasks}, sys.stdout)
