"""Bundles a function's file with the helpers that it imports, and the loader that runs them."""

import base64
import dataclasses
import difflib
import functools
import importlib.util
import itertools
import json
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path

from bp_crossplane.blueprint.places import FUNCTIONS
from bp_crossplane.blueprint.scripts.running import SETTINGS_LINE, load_script
from bp_crossplane.blueprint.scripts.sources import Import, Source, parse
from bp_crossplane.blueprint.tables import FOR_PROVIDER, Table
from bp_crossplane.manifests import Finding, FindingsError, Json, Severity, did_you_mean, read_text
from bp_crossplane.workspace import Workspace

# All that function-python's image offers beside the standard library.
_SDK = ("crossplane", "google")
_PACKED = "shared/bp-packed.py"
_LAST_LINES = """BUNDLED_MODULES = load(SOURCES, CONSTANTS)
compose = BUNDLED_MODULES["__script__"].compose
"""
# What would end the quotes, leave a YAML block, or be rewritten by the chart or by Helm.
_UNSAFE = re.compile(
    r"""'(?=''|\Z)|S(?=ETTINGS_JSON = "\{\}")|\#(?= include )|<(?=no value>)|[^\n -~]"""
)


@dataclasses.dataclass(frozen=True)
class Bundle:
    """One script, but for the constants that differ between the Compositions that hold it."""

    # The script's text for each file, in order, by the name under which a chart may store it.
    sections: dict[str, str]
    constants: dict[str, str]
    warnings: tuple[Finding, ...]
    # For some constants, the text that a section holds and that each script's own is cut from.
    models: dict[str, str] = dataclasses.field(default_factory=dict)

    @property
    def helpers(self) -> dict[str, str]:
        """The sections that other scripts may have too."""
        return {name: text for name, text in self.sections.items() if "-main-" not in name}

    def packed(self) -> "Bundle":
        """Return it compressed, for a script that very many Compositions hold.

        Helm compresses a release with a window of 32 KiB, so a shorter script is nearly free the
        second time. Unlike zlib, bzip2 gives the same bytes on every machine.
        """
        if _PACKED in self.sections:
            return self
        text = _compressed("".join(self.sections.values()))
        return dataclasses.replace(self, sections={_PACKED: text})

    def with_model(self, name: str, constant: str, model: str) -> "Bundle":
        """Return it packed, for a long constant that is much like `model` in each script.

        The model is compressed and stored once, and each script states only how it differs. That
        keeps a script within Helm's window, past which every copy is paid for in full.
        """
        section = _compressed(f'MODELS["{constant}"] = {_quoted(model)}\n')
        sections = self.packed().sections | {
            f"shared/bp-model-{name}.py": "MODELS = {}\n" + section
        }
        return dataclasses.replace(self, sections=sections, models={constant: model})

    def text(self, **constants: str) -> str:
        """Return the script. A module that sets one of the constants to "{}" gets its value."""
        lines = [f'{SETTINGS_LINE}\nCONSTANTS = {{"SETTINGS_JSON": SETTINGS_JSON}}\n']
        derived = []
        for name, value in (self.constants | constants).items():
            if name in self.models:
                pieces = "".join(f"{it},\n" for it in _pieces(name, self.models[name], value))
                derived.append(f'CONSTANTS["{name}"] = "".join([\n{pieces}])\n')
            else:
                lines.append(f'CONSTANTS["{name}"] = {_quoted(value + chr(10))}\n')
        return "".join([*lines, "SOURCES = {}\n", *self.sections.values(), *derived, _LAST_LINES])


class Scripts:
    """The scripts of a workspace. `tables` has the facts that they can read from shared.kinds."""

    def __init__(
        self, workspace: Workspace, tables: Mapping[tuple[str, str], Table] | None = None
    ) -> None:
        self._workspace, self._tables = workspace, tables or {}
        self.files = workspace.files(FUNCTIONS)
        self._parse = functools.cache(self._read)
        self._imported_by = functools.cache(self._all_helpers)

    def bundle(self, name: str, pack: str | None = None) -> Bundle:
        """Bundle functions/<name>.py. Comments are left out, as Helm has 1 MiB for all.

        The helper `pack`, with all that it imports, is compressed as `Bundle.packed` would.
        """
        main = f"{name}.py"
        if main not in self.files:
            problem = "a Composition needs this script"
            raise self._workspace.missing(f"{FUNCTIONS}/{main}", "script", problem)
        sources: dict[str, Source] = {}
        warnings = tuple(self._add(main, sources, ()))
        if "compose" not in sources[main].bound:
            raise self._fault(main, 1, "the script has no compose(req, rsp); define it")
        sections = {
            _stored_name(file): f"SOURCES[{file!r}] = {_quoted(source.terse)}\n"
            for file, source in sources.items()
        }
        if f"shared/{pack}.py" in sources and importlib.util.find_spec("_bz2"):
            imported: dict[str, Source] = {}
            tuple(self._add(f"shared/{pack}.py", imported, ()))
            code = "".join(sections.pop(_stored_name(file)) for file in sorted(imported))
            sections = {f"shared/bp-packed-{pack}.py": _compressed(code)} | sections
        loader = parse(read_text(Path(__file__).with_name("loader.py"))).terse
        sections["shared/bp-loader.py"] = re.sub(r"(?m)^\n", "", loader)
        constants = {"FACTS_JSON": self._facts(sources)} if "shared/kinds.py" in sources else {}
        return Bundle(sections, constants, warnings)

    def faults_in_loading(self, script: str) -> Iterator[Finding]:
        """Run a script's top level, and report what one of our files raises there."""
        try:
            load_script(script)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            for at in [each for each in frames if each.filename in self.files][-1:]:
                message = f"loading the script raises {error!r}; mend it"
                yield self._finding(at.filename, at.lineno or 1, message)

    def _add(
        self, file: str, sources: dict[str, Source], importers: tuple[str, ...]
    ) -> Iterator[Finding]:
        """Add a file to `sources`, after all that it imports."""
        if file in importers:
            raise self._fault(file, 1, "this helper imports itself through another; untangle them")
        if file in sources:
            return
        source = self._parse(file)
        for helper in self._imported_by(file):
            if not (helper.endswith("/__init__.py") and helper in (*importers, file)):
                yield from self._add(helper, sources, (*importers, file))
        # The first release joined all files in one module, so a script may rely on a helper's name.
        borrowed = []
        for name in sorted(source.unbound):
            message = f"{name} is not defined; {did_you_mean(name, source.bound, 'import it')}"
            if owner := next((it for it in sources if name in sources[it].bound), None):
                borrowed.append(line := f"from {_module(owner)} import {name}")
                message = f"{name} is used but not imported; import it, or add `{line}`"
            if not source.has_star:
                yield self._finding(file, source.unbound[name], message, "warning")
        sources[file] = parse(f"{'; '.join(borrowed)}\n{source.text}") if borrowed else source

    def _all_helpers(self, file: str) -> list[str]:
        return [it for node in self._parse(file).imports for it in self._helpers(file, node)]

    def _helpers(self, file: str, node: Import) -> Iterator[str]:
        """Yield the helpers that an import runs, and refuse what the cluster cannot import."""
        line, modules, names = node
        for module in modules:
            top = module.partition(".")[0]
            if top == "shared":
                yield from self._files_of(file, line, module, names)
            elif top == "__future__" or (top not in sys.stdlib_module_names and top not in _SDK):
                fix = "use only the standard library, the SDK and the helpers in `shared`"
                message = f"function-python cannot import {module}; {fix}"
                raise self._fault(file, line, message)

    def _files_of(self, file: str, line: int, module: str, names: list[str]) -> Iterator[str]:
        path = module.replace(".", "/")
        own = next((it for it in (f"{path}/__init__.py", f"{path}.py") if it in self.files), None)
        inner = {it.removeprefix(f"{path}/") for it in self.files if it.startswith(f"{path}/")}
        if not (own or inner):
            advice = self._workspace.advice_on_missing(f"{FUNCTIONS}/{path}.py", "add it")
            raise self._fault(file, line, f"there is no helper {path}.py; {advice}")
        for package in itertools.accumulate(module.split(".")[:-1], "{}/{}".format):
            yield from {f"{package}/__init__.py"} & self.files.keys()
        yield from filter(None, [own])
        source = self._parse(own) if own else parse("")
        submodules = {it.partition("/")[0].removesuffix(".py") for it in inner}
        known = source.bound | submodules
        for name in names:
            if name in submodules:
                yield from self._files_of(file, line, f"{module}.{name}", [])
            elif name not in (*source.bound, "*") and not source.has_star:
                fix = did_you_mean(name, known, "import it from where it is defined")
                raise self._fault(file, line, f"{module} has no {name}; {fix}")

    def _facts(self, sources: dict[str, Source]) -> str:
        """State the facts of each kind that the script names."""
        named = {constant for source in sources.values() for constant in source.constants}
        facts = {
            f"{v} {kind}": _facts_of(it) for (v, kind), it in self._tables.items() if kind in named
        }
        return json.dumps(facts, sort_keys=True)

    def _read(self, file: str) -> Source:
        try:
            return parse(self._workspace.read_text(self.files[file]))
        except (SyntaxError, ValueError) as error:
            line, problem = getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise self._fault(file, line or 1, f"{problem}; mend it") from error

    def _finding(self, file: str, line: int, message: str, level: Severity = "error") -> Finding:
        return Finding(self._workspace.display(self.files[file]), line, level, "script", message)

    def _fault(self, file: str, line: int, message: str) -> FindingsError:
        return self._workspace.fault(self.files[file], "script", message, line)


def _facts_of(table: Table) -> Json:
    fields = {
        path.removeprefix(FOR_PROVIDER): field
        for path, field in table.fields.items()
        if path.startswith(FOR_PROVIDER)
    }
    return {
        "fixed": [p for p, it in fields.items() if it.change == "replacement" and it.to is None],
        "reset_if_omitted": [p for p, it in fields.items() if it.reset_if_omitted],
        "sets": [p for p, it in fields.items() if it.list_type == "set"],
        "name_field": table.name_field,
    }


def _module(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _stored_name(file: str) -> str:
    """No module's name has a hyphen, so these names cannot clash."""
    name = file.removeprefix("shared/").replace("/", ".") if "/" in file else f"bp-main-{file}"
    return f"shared/{name}"


def _pieces(name: str, model: str, text: str) -> Iterator[str]:
    """Spell a text as Python expressions: slices of its model, and literals for the rest."""
    old, new = (re.split(r'(?<=, )(?=")', each) for each in (model, text))
    offsets = [0, *itertools.accumulate(map(len, old))]
    for action, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if action == "equal":
            yield f'MODELS["{name}"][{offsets[start]}:{offsets[end]}]'
        elif action != "delete":
            yield _quoted("".join(new[first:last]))


@functools.lru_cache(maxsize=256)
def _compressed(code: str) -> str:
    import bz2  # Not every Python is built with it.

    data = base64.b64encode(bz2.compress(code.encode())).decode()
    lines = _quoted(textwrap.fill(data, 1000) + "\n")
    return f"import base64, bz2\nexec(bz2.decompress(base64.b64decode({lines})))\n"


@functools.lru_cache(maxsize=256)
def _quoted(text: str) -> str:
    """Write lines as a Python string that still reads as those lines."""

    def escape(found: re.Match[str]) -> str:
        return f"\\x{code:02x}" if (code := ord(found[0])) < 256 else f"\\U{code:08x}"

    return "'''\\\n" + _UNSAFE.sub(escape, text.replace("\\", "\\\\")) + "'''"
