"""A package's exports, each imported when it is first used, so that a task loads what it needs."""

import ast
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any


def on_demand(package: str, moved: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """Make the `__getattr__` of a package whose imports stand under `if TYPE_CHECKING`.

    Those imports say in which module each name is. `moved` adds names that only callers outside
    bp may use.
    """
    module = sys.modules[package]
    homes = dict(moved or {})
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and node.module:
            homes |= {alias.name: node.module for alias in node.names}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return vars(module).setdefault(name, getattr(importlib.import_module(homes[name]), name))

    return find
