"""The families' own Python, imported so that two revisions of a blueprint can run side by side.

Each revision is a package that is named after its content. A family imports its own modules
relatively, and the scripts' helpers of its revision as `shared`.
"""

import builtins
import hashlib
import importlib
import re
import sys
import traceback
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from bp_crossplane.blueprint.scripts.running import compiled
from bp_crossplane.manifests import Finding, FindingsError
from bp_crossplane.workspace import Workspace


class Modules:
    """Finds and loads one revision's modules, which go by paths such as `shared/core.py`."""

    def __init__(self, workspace: Workspace, files: Mapping[str, Path]) -> None:
        # Read now, since a revision from Git is only on disk for a while.
        self._sources = {name: (str(it), workspace.read_text(it)) for name, it in files.items()}
        self._shown = {str(path): workspace.display(path) for path in files.values()}
        self._folders = {"", *(name[: it.end()] for name in files for it in re.finditer("/", name))}
        digest = hashlib.sha256(repr(self._sources).encode()).hexdigest()
        self._root = f"_blueprint_{digest[:16]}"

    def load(self, name: str) -> ModuleType | None:
        """Import a module by its dotted name. None if there is no such file or folder."""
        if self.find_spec(f"{self._root}.{name}") is None:
            return None
        if not any(getattr(finder, "_root", None) == self._root for finder in sys.meta_path):
            sys.meta_path.insert(0, self)
        try:
            return importlib.import_module(f"{self._root}.{name}")
        except Exception as error:
            raise self.fault(error) or error from None

    def fault(self, error: Exception) -> FindingsError | None:
        """Return an exception as a finding on the last line of these modules that it passed."""
        places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        for file, line in reversed(places):
            if file in self._shown:
                what = f"{type(error).__name__}: {error}".replace(f"{self._root}.", "")
                message = f"this code raised {what}; mend it"
                finding = Finding(self._shown[file], line or 1, "error", "family", message)
                return FindingsError([finding])
        return None

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        root, *steps = fullname.split(".")
        if root != self._root:
            return None
        folder = "".join(f"{step}/" for step in steps)
        module = f"{'/'.join(steps)}.py"
        # A workspace's rules.py replaces an installed rules/, as it would an installed rules.py.
        is_package = module not in self._sources and folder in self._folders
        file = f"{folder}__init__.py" if is_package else module
        if not is_package and file not in self._sources:
            return None
        loader: Any = self
        return ModuleSpec(fullname, loader, loader_state=file, is_package=is_package)

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python."""

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (source := self._sources.get(module.__spec__.loader_state)):
            path, text = source
            own_builtins = vars(builtins) | {"__import__": self._import}
            vars(module).update(__file__=path, __builtins__=own_builtins)
            exec(compiled(text, path, "exec"), vars(module))

    def _import(
        self, name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and name.partition(".")[0] == "shared":
            scope, level = {"__package__": self._root}, 1
        return __import__(name, scope, local, names, level)
