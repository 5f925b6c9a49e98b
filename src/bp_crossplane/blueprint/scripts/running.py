"""A Composition's script, loaded in this process. Calls share nothing that differs between them."""

import base64
import functools
import inspect
import json
import re
from types import CodeType
from typing import Any

from bp_crossplane.cache import kept

# The chart rewrites this line with a sovereign's values.
SETTINGS_LINE = 'SETTINGS_JSON = "{}"'
# Code that a bundle holds compressed. Put in its place, it is compiled once and not on each load.
_COMPRESSED = re.compile(
    r"\nexec\(bz2\.decompress\(base64\.b64decode\('''\\\n([A-Za-z0-9+/=\n]*)'''\)\)\)"
)
# The bytecode of a `compose` that only passes its arguments on, without and with a docstring.
_ONLY_RUNS = {
    compile(f"def compose(a, b): {it}run(a, b, build)", "", "exec").co_consts[0].co_code
    for it in ("", "'Docstring'; ")
}


class Script:
    """A script that the build bundled, or one that is written out in its Composition."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._names = _execute(text)
        # A bundle's modules, by name.
        self.modules: dict[str, Any] = self._names.get("BUNDLED_MODULES", {})
        self._build = self._what_it_runs() if "shared.core" in self.modules else None
        # Whether all that `compose` does is to call shared.core.run, so that `call` can stand in.
        self.takes_exchange = self._build is not None
        # The `compose` that function-python finds on a sovereign with these settings.
        self.compose_for = functools.lru_cache(maxsize=16)(self._with_settings)

    def call(self, exchange: Any) -> None:
        """Answer a shared.core.Exchange, which brings its own settings."""
        self.modules["shared.core"].answer(exchange, self._build)

    def _what_it_runs(self) -> Any:
        compose, core = self._names["compose"], self.modules["shared.core"]
        # An exchange brings its settings to shared.core, and to no other module.
        readers = [file for file, text in self._names["SOURCES"].items() if "SETTINGS_JSON" in text]
        if readers != ["shared/core.py"] or not hasattr(core, "Exchange"):
            return None
        code = compose.__code__ if inspect.isfunction(compose) else None
        if not code or code.co_argcount != 2 or code.co_code not in _ONLY_RUNS:
            return None
        run, build = map(compose.__globals__.get, code.co_names)
        return build if run is core.run else None

    def _with_settings(self, settings_json: str) -> Any:
        names = self._names
        if self.modules:
            constants = names["CONSTANTS"] | {"SETTINGS_JSON": settings_json}
            return names["load"](names["SOURCES"], constants)["__script__"].compose
        line = f"SETTINGS_JSON = {json.dumps(settings_json)}"
        return _execute(self._text.replace(SETTINGS_LINE, line))["compose"]


@functools.lru_cache(maxsize=256)
def load_script(text: str) -> Script:
    """Run a script's top level, once. What that raises is passed on."""
    return Script(text)


@functools.lru_cache(maxsize=1024)
def compiled(text: str, file: str, mode: str) -> CodeType:
    """As `compile`. What is kept serves any folder, since each plan reads its base in a new one."""
    name = file.rpartition("/")[2]
    try:
        code = _compiled(text, name, mode)
    except SyntaxError as error:
        error.filename = file
        raise
    return code if name == file else _renamed(code, file)


@kept
def _compiled(text: str, name: str, mode: str) -> CodeType:
    code: CodeType = compile(text, name, mode)
    return code


@kept
def _decompressed(lines: str) -> str:
    import bz2  # Not every Python is built with it.

    return bz2.decompress(base64.b64decode(lines)).decode()


def _renamed(code: CodeType, file: str) -> CodeType:
    inner = (_renamed(it, file) if isinstance(it, CodeType) else it for it in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(inner))


def _execute(text: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "script"}
    if "\nBUNDLED_MODULES = load(" in text:
        names["compile"] = compiled  # for its loader
        text = _COMPRESSED.sub(lambda found: "\n" + _decompressed(found[1]), text)
    try:
        exec(compiled(text, "<script>", "exec"), names)
    except SystemExit as error:  # It would end bp, perhaps with the code for success.
        raise RuntimeError("sys.exit() was called").with_traceback(error.__traceback__) from None
    return names
