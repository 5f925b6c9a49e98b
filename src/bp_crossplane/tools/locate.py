"""Finds a pinned program: on PATH, in the cache, or by installing it."""

import os
import shutil
import sys
import textwrap
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from bp_crossplane.errors import ToolError
from bp_crossplane.tools.pins import PROGRAMS, Program, SystemPackage
from bp_crossplane.tools.process import DEFAULT_TIMEOUT, Result, execute
from bp_crossplane.tools.store import Slot
from bp_crossplane.tools.versions import fits, identity_of, version_of


def run(
    name: str,
    *args: str | Path,
    stdin: bytes | str | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Result:
    """Runs a pinned program. `env` adds to the environment; a failure is a ToolError."""
    command = [require(name), *args]
    return execute(command, stdin=stdin, cwd=cwd, env=env, check=check, timeout=timeout)


def installed(name: str) -> Path | None:
    """A fitting program that is already here. Installs nothing."""
    program = PROGRAMS[name]
    for path, version in _on_path(program):
        if fits(program, version):
            return path
    slot = Slot(program)
    return slot.path if slot.is_filled() else None


def require(name: str) -> Path:
    """A program that the task cannot do without, installed if need be."""
    return installed(name) or _install(PROGRAMS[name])


def fingerprint(name: str) -> str | None:
    """What changes whenever a needed program does. None if its file does not tell."""
    return identity_of(PROGRAMS[name], require(name))


def find(name: str) -> Path | None:
    """A program that the task can do without. Installing it is tried once, if that is quick."""
    if path := installed(name):
        return path
    program = PROGRAMS[name]
    if program.large or not program.installable or _installs_forbidden():
        return None
    retry = f"`bp tools --install {name}` tries again"
    if Slot(program).last_failure() is not None:
        _say_once(f"Going on without {program}, which failed to install earlier; {retry}")
        return None
    try:
        return _install(program)
    except ToolError as error:
        _say_once(f"warning: {error}\nGoing on without it; {retry}")
        return None


def _install(program: Program) -> Path:
    absence = _describe_absence(program)
    if isinstance(program.source, SystemPackage):
        raise ToolError(f"{absence}; {program.source.advice}")
    if _installs_forbidden():
        raise ToolError(
            f"{absence}, and BP_NO_INSTALL forbids installing it; put it on PATH or unset that"
        )
    slot = Slot(program)
    duration = ", which takes minutes" if program.large else ""
    try:
        slot.fill(f"{absence}; installing it into bp's cache{duration}", lambda: require("go"))
    except (ToolError, OSError) as error:
        raise ToolError(
            f"cannot install {program}; check the network and the disk, or put it on PATH\n"
            + textwrap.indent(str(error), "  ")
        ) from error
    return slot.path


def _describe_absence(program: Program) -> str:
    wanted = f"{program} or newer" if program.newer_fits else str(program)
    others = [
        f"{path} is {version or 'of no known version'}" for path, version in _on_path(program)
    ]
    return f"{wanted} is not on PATH" + (f" ({others[0]})" if others else "")


def _on_path(program: Program) -> list[tuple[Path, str | None]]:
    return _search(program, os.environ.get("PATH", os.defpath))


@cache
def _search(program: Program, search_path: str) -> list[tuple[Path, str | None]]:
    """What a shell would start under the program's names, with the version of each."""
    names = dict.fromkeys((program.name, program.executable))
    paths = [
        Path(hit).absolute() for name in names if (hit := shutil.which(name, path=search_path))
    ]
    return [(path, version_of(program, path)) for path in paths]


def _installs_forbidden() -> bool:
    return os.environ.get("BP_NO_INSTALL", "") not in {"", "0"}


@cache
def _say_once(message: str) -> None:
    sys.stderr.write(message + "\n")
