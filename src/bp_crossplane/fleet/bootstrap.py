"""bootstrap.toml: what a fleet's sovereigns have in common, and a record of each one's plane."""

import dataclasses
import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, get_args

from bp_crossplane.blueprint.semver import is_version
from bp_crossplane.fleet.references import REGISTRY, REGISTRY_FORM
from bp_crossplane.manifests import Finding, FindingsError, Severity, did_you_mean, read_text
from bp_crossplane.manifests.events import ODD_SPACES, odd_space
from bp_crossplane.workspace import Workspace
from bp_crossplane.workspace.layout import LAYER_KEY

Plane = Literal["crossplane", "native"]

BOOTSTRAP = "bootstrap.toml"
FORMAT_VERSION = 1
PLANES: tuple[Plane, ...] = get_args(Plane)
PLACEHOLDER = "CHANGE-ME"
PLACEHOLDERS = {
    "registry": f"oci://{PLACEHOLDER}.invalid/blueprints",
    "git-url": f"https://{PLACEHOLDER}.invalid/fleet.git",
    "signer": f"^{PLACEHOLDER}$",
}
KEY_SIGNER = "secret:"

_FORMS = {
    "registry": (REGISTRY, REGISTRY_FORM),
    "git-url": (
        r"https?://[^\s/@]+/\S+|ssh://([^\s/@:]+@)?[^\s/@]+/\S+",
        "https://HOST/PATH or ssh://git@HOST/PATH, with no password",
    ),
    "signer": (
        rf"\^[^\n]+\$|{KEY_SIGNER}[a-z0-9]([-a-z0-9.]*[a-z0-9])?",
        f"a regular expression from ^ to $, or {KEY_SIGNER}NAME for a Secret of public keys",
    ),
}
_KEYS = ("format-version", *_FORMS, "chart-version", LAYER_KEY, "clusters")
_KEY = re.compile(r"""\s*("[^"\n]*"|'[^'\n]*'|[\w-]+)\s*\.?""")


def setting_problem(key: str, value: object) -> str | None:
    """Say what is wrong with a registry, Git URL or signer. The value may hold a password."""
    pattern, form = _FORMS[key]
    if isinstance(value, str) and re.fullmatch(pattern, value):
        return None
    return f"{key} is not usable; write {form}"


@dataclasses.dataclass(frozen=True)
class Bootstrap:
    """A well-formed bootstrap.toml. A setting that it leaves out is a placeholder."""

    file: str
    text: str = dataclasses.field(repr=False)
    data: dict[str, Any] = dataclasses.field(repr=False)

    def setting(self, key: str) -> str:
        """Return `registry`, `git-url` or `signer`."""
        return str(self.data.get(key, PLACEHOLDERS[key]))

    @property
    def registry(self) -> str:
        return self.setting("registry")

    @property
    def chart_version(self) -> str | None:
        version: str | None = self.data.get("chart-version")
        return version

    @cached_property
    def planes(self) -> dict[str, Plane]:
        """The recorded plane of each sovereign. It never selects anything."""
        clusters = self.data.get("clusters", {})
        return {name: entry.get("resource-plane", "native") for name, entry in clusters.items()}

    @property
    def contexts(self) -> dict[str, str]:
        """The kubeconfig context of each sovereign that states one."""
        clusters = self.data.get("clusters", {})
        return {name: entry["context"] for name, entry in clusters.items() if "context" in entry}

    def placeholders(self, severity: Severity = "warning") -> list[Finding]:
        """One finding for each setting that is still to be filled in."""
        return [
            self.finding(
                (key,), "placeholder", f"{key} is a placeholder; write {_FORMS[key][1]}", severity
            )
            for key in PLACEHOLDERS
            if PLACEHOLDER in self.data.get(key, "")
        ]

    def finding(
        self, path: tuple[str, ...], rule: str, message: str, severity: Severity = "error"
    ) -> Finding:
        """A finding on the line of the deepest part of the path that was written."""
        prefixes = (path[:length] for length in range(len(path), 0, -1))
        line = next((self._lines[each] for each in prefixes if each in self._lines), 1)
        return Finding(self.file, line, severity, rule, message)

    @cached_property
    def _lines(self) -> dict[tuple[str, ...], int]:
        # tomllib keeps no positions.
        lines: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        for number, line in enumerate(self.text.split("\n"), 1):
            rest, keys = line.strip().lstrip("["), []
            while match := _KEY.match(rest):
                keys.append(match[1].strip("\"'"))
                rest = rest[match.end() :]
            if rest.startswith("]"):
                path = table = tuple(keys)
            else:
                path = (*table, *keys) if rest.startswith("=") else ()
            for length in range(len(path)):
                lines.setdefault(path[: length + 1], number)
        return lines


def read_bootstrap(workspace: Workspace, display: str | None = None) -> Bootstrap | None:
    """Read the workspace's bootstrap.toml, if it has one. Any fault is a FindingsError."""
    path = workspace.root / BOOTSTRAP
    if not path.exists():
        return None
    file = display or workspace.display(path)
    text = read_text(path, file)
    try:
        bootstrap = Bootstrap(file, text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise FindingsError([_syntax_finding(file, text, error)]) from error
    if faults := sorted(_faults(bootstrap)):
        raise FindingsError(faults)
    return bootstrap


def _syntax_finding(file: str, text: str, error: Exception) -> Finding:
    problem, _, place = str(error).partition(" (at ")
    if isinstance(error, RecursionError):
        problem = "values nest too deeply"
    found = re.match(r"line (\d+)", place)
    line = int(found[1]) if found else text.rstrip("\n").count("\n") + 1
    if pasted := re.search(f"[{ODD_SPACES}]", text.split("\n")[line - 1]):
        return Finding(file, line, "error", "syntax", odd_space(pasted[0]))
    fix = "write each key and table once, and put text in quotes"
    return Finding(file, line, "error", "syntax", f"not valid TOML: {problem}; {fix}")


def _faults(bootstrap: Bootstrap) -> Iterator[Finding]:
    data = bootstrap.data
    version = data.get("format-version", FORMAT_VERSION)
    if type(version) is not int or version != FORMAT_VERSION:
        is_newer = type(version) is int and version > FORMAT_VERSION
        fix = "upgrade bp" if is_newer else f"write format-version = {FORMAT_VERSION}"
        message = f"this bp reads format {FORMAT_VERSION}, not {version!r}; {fix}"
        yield bootstrap.finding(("format-version",), "bootstrap", message)
        return
    yield from _unknown_keys(bootstrap, (), data, _KEYS)
    for key in _FORMS.keys() & data.keys():
        if problem := setting_problem(key, data[key]):
            yield bootstrap.finding((key,), "bootstrap", problem)
    if not is_version(data.get("chart-version", "0.0.0")):
        message = 'chart-version is not a version; write one such as "1.2.0", in quotes'
        yield bootstrap.finding(("chart-version",), "bootstrap", message)
    if not isinstance(data.get(LAYER_KEY, False), bool):
        message = f"{LAYER_KEY} is not a switch; write true or false, without quotes"
        yield bootstrap.finding((LAYER_KEY,), "bootstrap", message)

    clusters = data.get("clusters", {})
    form = 'write [clusters."<fqdn>"], with the name in quotes, and resource-plane below it'
    if not isinstance(clusters, dict):
        yield bootstrap.finding(("clusters",), "bootstrap", f"clusters is not a table; {form}")
        return
    for name, entry in clusters.items():
        path = ("clusters", name)
        if not isinstance(entry, dict) or any(isinstance(each, dict) for each in entry.values()):
            yield bootstrap.finding(path, "bootstrap", f"{name} is not a sovereign's table; {form}")
            continue
        yield from _unknown_keys(bootstrap, path, entry, ("resource-plane", "context"))
        if not (isinstance(context := entry.get("context", name), str) and context):
            message = "context is not a name; write that of a kubeconfig context, in quotes"
            yield bootstrap.finding((*path, "context"), "bootstrap", message)
        if (plane := entry.get("resource-plane", "native")) not in PLANES:
            message = f'resource-plane cannot be {plane!r}; write "crossplane" or "native"'
            yield bootstrap.finding((*path, "resource-plane"), "bootstrap", message)


def _unknown_keys(
    bootstrap: Bootstrap, path: tuple[str, ...], table: dict[str, Any], known: tuple[str, ...]
) -> Iterator[Finding]:
    for key in table.keys() - set(known):
        fix = did_you_mean(key, known, f"use only {', '.join(known)}")
        if key in _KEYS and path:
            fix = "move it above the first table"
        yield bootstrap.finding((*path, key), "bootstrap", f"{key} is not a known key; {fix}")
