"""Gives each of a script's files a module of its own. Every script holds this text."""

import builtins
import functools
import sys
from types import ModuleType
from typing import Any

compiled = functools.cache(compile)


def log(*values: Any, **options: Any) -> None:
    """A script's `print`, which must not get into the YAML or JSON that `bp` writes."""
    options.setdefault("file", sys.stderr)
    builtins.print(*values, **options)  # noqa: T201


def load(sources: dict[str, str], constants: dict[str, str]) -> dict[str, Any]:
    """Run the last file, and return the modules by name. None gets into sys.modules.

    A module that sets one of the constants to "{}" is given its value.
    """
    modules: dict[str, Any] = {}

    def module(name: str, file: str = "") -> Any:
        if name not in modules:
            package, _, last = name.rpartition(".")
            parent = module(package) if package else None
            own = vars(modules.setdefault(name, ModuleType(name)))
            own["__builtins__"] = vars(builtins) | {"__import__": find, "print": log}
            path = name.replace(".", "/")
            for each in {file, f"{path}.py", f"{path}/__init__.py"} & sources.keys():
                exec(compiled(sources[each], each, "exec"), own)
            own |= {key: text for key, text in constants.items() if own.get(key) == "{}"}
            if parent:
                setattr(parent, last, modules[name])
        return modules[name]

    def find(name: str, outer: Any = None, inner: Any = None, names: Any = (), up: int = 0) -> Any:
        if name.partition(".")[0] != "shared":
            return __import__(name, outer, inner, names, up)
        found = module(name)
        for each in names or ():
            if each != "*" and not hasattr(found, each):
                module(f"{name}.{each}")
        return found if names else modules["shared"]

    module("__script__", [*sources][-1])
    return modules
