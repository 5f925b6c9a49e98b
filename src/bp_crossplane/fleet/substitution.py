"""What a Flux Kustomization's postBuild makes of an object.

Imitates kustomize-controller 1.8, which substitutes in the object's YAML text and reads that again,
so a value can change its type. `${NAME}`, a default and `$$` are done in process, and the real
`flux envsubst` does every other form. Known difference: a ConfigMap or Secret that is not in Git is
taken to override no variable that Git shows.
"""

import dataclasses
import functools
import json
import re
from collections.abc import Callable

import yaml

from bp_crossplane import tools
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    field,
    mappings_at,
    namespace_of,
    parse_documents,
    text_at,
)
from bp_crossplane.tools.process import execute

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_SIMPLE = re.compile(rf"\$\$|\$\{{({_NAME})(?:(?::=|:-|=)([^$}}\n]*))?\}}")
_USE = re.compile(rf"\$\$|\$\{{#?({_NAME})(:?[-=])?")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"


@dataclasses.dataclass
class Variables:
    """A Kustomization's variables, as far as Git shows them. A secret's value is None."""

    values: dict[str, str | None]
    # Whether the cluster may hold more.
    is_open: bool = False

    @classmethod
    def of(cls, kustomization: Document, find: Callable[[Identity], Json | None]) -> "Variables":
        found = cls({})
        for wanted in variable_sources(kustomization):
            source = find(wanted)
            found.is_open |= source is None
            for section in ("data", "stringData"):
                found._take(field(source, section), is_secret=wanted.kind == "Secret")
        found._take(field(kustomization.data, "spec", "postBuild", "substitute"), is_secret=False)
        for name in found.values:
            if not re.fullmatch(_NAME, name):
                message = f"Flux refuses the variable {name!r}; use letters, digits and _ alone"
                path = ("spec", "postBuild")
                raise FindingsError([kustomization.finding(path, "substitution", message)])
        return found

    def _take(self, entries: object, *, is_secret: bool) -> None:
        for name, value in entries.items() if isinstance(entries, dict) else ():
            is_known = isinstance(value, str) and not is_secret and not value.startswith("ENC[")
            self.values[name] = value.replace("\n", "") if is_known else None

    def apply(self, document: Document) -> tuple[Document, list[str], list[str]]:
        """Return the result, the variables that Git does not show, and those that are not set.

        Each of the first stays as `${NAME}`.
        """
        data = document.data
        marks = (text_at(data, "metadata", each, _SWITCH) for each in ("labels", "annotations"))
        is_active = (self.values or self.is_open) and "disabled" not in marks
        if not is_active or "$" not in (as_json := json.dumps(data)):
            return document, [], []
        text = _as_yaml(as_json)
        uses = [(name, default) for name, default in _USE.findall(text) if name]
        absent = None if self.is_open else ""
        unknown = sorted({name for name, _ in uses if self.values.get(name, absent) is None})
        unset = sorted({name for name, default in uses if name not in self.values and not default})
        try:
            [result] = parse_documents(self._substitute(text, unknown), document.file)
        except (FindingsError, ValueError):
            message = (
                f"Flux cannot substitute variables in {Identity.of(data)}; write $$ for a $ that "
                f"is to stay, keep each value valid YAML, or annotate it with {_SWITCH}: disabled"
            )
            raise FindingsError([document.finding((), "substitution", message)]) from None
        unset = [name for name in unset if name not in unknown]
        return dataclasses.replace(document, data=result.data), unknown, unset

    def _substitute(self, text: str, unknown: list[str]) -> str:
        values = {name: value for name, value in self.values.items() if value is not None}
        values |= {name: f"${{{name}}}" for name in unknown}
        if "${" not in _SIMPLE.sub("", text):
            return _SIMPLE.sub(lambda it: values.get(it[1]) or it[2] or "" if it[1] else "$", text)
        # Through env, so that none of this machine's variables is substituted.
        settings = [f"{name}={value}" for name, value in values.items()]
        command = ["env", "-i", *settings, str(tools.require("flux")), "envsubst"]
        result = execute(command, stdin=text, check=False)
        return "" if result.returncode else result.stdout


# The objects of a shared base are the same in every sovereign, until they are substituted.
@functools.lru_cache(maxsize=256)
def _as_yaml(as_json: str) -> str:
    return yaml.dump(json.loads(as_json), Dumper=yaml.CSafeDumper, allow_unicode=True, width=2**30)


def variable_sources(kustomization: Document) -> list[Identity]:
    """The ConfigMaps and Secrets that a Kustomization takes variables from, weakest first."""
    data = kustomization.data
    return [
        Identity("", text_at(each, "kind"), namespace_of(data), text_at(each, "name"))
        for each in mappings_at(data, "spec", "postBuild", "substituteFrom")
    ]
