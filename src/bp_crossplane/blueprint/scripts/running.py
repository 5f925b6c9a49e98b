"""A Composition's script, loaded in this process. Calls share nothing that differs between them."""

import functools
import json
from collections.abc import Callable
from typing import Any

# The chart rewrites this line with a sovereign's values.
SETTINGS_LINE = 'SETTINGS_JSON = "{}"'


class Script:
    """A script that the build bundled, or one that is written out in its Composition."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._names = _execute(text)
        self._is_bundle = "BUNDLE_ENTRY" in self._names
        # Whether all that `compose` does is to call shared.core.run, so that `call` can stand in.
        self.takes_exchange = bool(self._names.get("BUNDLE_ENTRY"))
        self._compose_for = functools.lru_cache(maxsize=16)(self._with_settings)

    @property
    def modules(self) -> dict[str, Any]:
        """A bundle's modules, by name."""
        return dict(self._names["MODULES"])

    def call(self, exchange: Any) -> None:
        """Answer a shared.core.Exchange, which brings its own settings."""
        modules = self._names["MODULES"]
        build = getattr(modules["__script__"], self._names["BUNDLE_ENTRY"])
        modules["shared.core"].answer(exchange, build)

    def compose_for(self, settings_json: str) -> Callable[[Any, Any], Any]:
        """Return the `compose` that function-python finds on a sovereign with these settings."""
        compose: Callable[[Any, Any], Any] = self._compose_for(settings_json)
        return compose

    def _with_settings(self, settings_json: str) -> Any:
        names = self._names
        if self._is_bundle:
            constants = names["CONSTANTS"] | {"SETTINGS_JSON": settings_json}
            return names["load"](names["SOURCES"], constants)["__script__"].compose
        if SETTINGS_LINE in self._text:
            line = f"SETTINGS_JSON = {json.dumps(settings_json)}"
            names = _execute(self._text.replace(SETTINGS_LINE, line))
        return names["compose"]


@functools.lru_cache(maxsize=256)
def load_script(text: str) -> Script:
    """Run a script's top level, once. What that raises is passed on."""
    return Script(text)


def _execute(text: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "script"}
    exec(compile(text, "<script>", "exec"), names)
    return names
