"""Tells whether a program on PATH can stand in for the pinned one."""

import hashlib
import mmap
import re
from contextlib import suppress
from pathlib import Path

from bp_crossplane.errors import ToolError
from bp_crossplane.tools.pins import GoPackage, Program
from bp_crossplane.tools.process import execute
from bp_crossplane.workspace import cache_dir, write_file

_VERSION = re.compile(rb"\d+\.\d+(?:\.\d+)?")


def fits(program: Program, version: str | None) -> bool:
    if version is None:
        return False
    found, pinned = _major_minor(version), _major_minor(program.version)
    return found >= pinned if program.newer_fits else found == pinned


def identity_of(program: Program, path: Path) -> str | None:
    """A text that changes with the binary at `path`. None if that file may start another."""
    try:
        real = path.resolve()
        with real.open("rb") as file:
            is_script = file.read(2) == b"#!"
        status = real.stat()
    except OSError:
        return None
    if is_script or real.name != path.name:
        # A version manager's shim: the same file starts different versions in different folders.
        return None
    return repr((program.name, str(real), status.st_size, status.st_ctime_ns))


def version_of(program: Program, path: Path) -> str | None:
    """The version of the file at `path`, if it tells. A binary is asked once, until it changes."""
    if (identity := identity_of(program, path)) is None:
        return _ask(program, path)
    memo = cache_dir() / "versions" / hashlib.sha256(identity.encode()).hexdigest()[:32]
    with suppress(OSError):
        if remembered := _VERSION.fullmatch(memo.read_bytes()):
            return remembered[0].decode()
    version = _ask(program, path)
    if version:
        with suppress(OSError):  # a read-only cache only makes bp slower
            write_file(memo, version)
    return version


def _ask(program: Program, path: Path) -> str | None:
    if isinstance(program.source, GoPackage) and (built := _built_version(program.source, path)):
        return built
    if not program.version_args:
        return None
    try:
        # Terraform would otherwise ask its makers for a newer version.
        quiet = {"CHECKPOINT_DISABLE": "1"}
        answer = execute([path, *program.version_args], env=quiet, timeout=30)
    except ToolError:
        return None
    match = _VERSION.search(answer.stdout_bytes)
    return match[0].decode() if match else None


def _built_version(package: GoPackage, path: Path) -> str | None:
    """The module version that Go recorded. After `go install`, many programs know no other."""
    marker = f"path\t{package.import_path}\nmod\t{package.module}\tv".encode()
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as binary:
            start = binary.find(marker)
            if start < 0:
                return None
            start += len(marker)
            match = _VERSION.match(binary[start : start + 32])
    except (OSError, ValueError):
        return None
    return match[0].decode() if match else None


def _major_minor(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2])
