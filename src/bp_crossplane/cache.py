"""The user's cache, and results that are kept there by the content that they were made from.

A result's key is the hash of its arguments, bp's own files, Python's version and the libraries'.
So nothing kept can go stale, and an entry that is missing or damaged only costs time.
"""

import functools
import hashlib
import marshal
import os
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

from bp_crossplane.errors import ToolError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_KEPT_BYTES = 128 * 2**20
# A small file takes a whole block, so this also bounds their number.
_LEAST_ENTRY_BYTES = 16 * 2**10
_PACKAGE = Path(__file__).resolve().parent
_STARTED = time.time()
_CHECKSUM_BYTES = 4
_allowance: dict[Path, int] = {}


def cache_dir() -> Path:
    """The user's cache for bp. It may not exist yet, and is safe to delete."""
    if chosen := os.environ.get("BP_CACHE_DIR"):
        return Path(chosen).absolute()
    return _usual_cache_dir(os.environ.get("XDG_CACHE_HOME", ""), os.environ.get("HOME"))


@functools.cache
def _usual_cache_dir(cache_home: str, _home: str | None) -> Path:
    base = Path(cache_home)
    if not base.is_absolute():  # unset, or relative, which the XDG specification says to ignore
        try:
            base = Path.home() / ".cache"
        except RuntimeError:
            raise ToolError("there is no home folder for the cache; set BP_CACHE_DIR") from None
    return base / "bp-crossplane"


def kept(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the results of a function that depends on its arguments alone, across runs.

    Arguments and results are plain data or code objects, and each caller gets a copy of its own.
    An exception is not kept.
    """
    name = f"{function.__module__}.{function.__qualname__}"

    @functools.wraps(function)
    def recall(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return recalled((name, args, kwargs), lambda: function(*args, **kwargs))

    return recall


def recalled(
    inputs: object, compute: Callable[[], Result], keep_if: Callable[[], bool] = lambda: True
) -> Result:
    """As `kept`, for work whose `inputs` the caller spells out: all that the result depends on.

    `keep_if` is asked after the work. It can refuse a result, as when a file changed meanwhile.
    """
    if os.environ.get("BP_NO_CACHE", "") not in {"", "0"}:
        return compute()
    try:
        # Version 2 writes equal values alike, whichever of their parts are one object.
        key = hashlib.sha256(_own_digest() + marshal.dumps(inputs, 2)).hexdigest()  # type: ignore[arg-type]
        entry = cache_dir() / f"results/{key}"
    except (ValueError, OSError, ToolError):
        return compute()
    with suppress(OSError):
        stored = entry.read_bytes()
        if stored[:_CHECKSUM_BYTES] == _checksum(key, content := stored[_CHECKSUM_BYTES:]):
            result: Result = marshal.loads(content)
            with suppress(OSError):
                os.utime(entry)  # for `_make_room`
            return result
    result = compute()
    with suppress(OSError, ValueError):
        content = marshal.dumps(result)  # type: ignore[arg-type]
        if keep_if():
            _store(entry, _checksum(key, content) + content)
    return result


def file_digest(path: Path | str) -> bytes | None:
    """The hash of a file's content, or None if it cannot be read."""
    digest = hashlib.sha256()
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            while block := os.read(descriptor, 2**16):
                digest.update(block)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    return digest.digest()


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


def _store(entry: Path, content: bytes) -> None:
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Measuring the folder is slow, so a run does that first, and again when it has added much.
    if (allowed := _allowance.get(entry.parent, 0)) <= 0:
        _make_room(entry.parent)
        allowed = MAX_KEPT_BYTES // 16
    _allowance[entry.parent] = allowed - max(len(content), _LEAST_ENTRY_BYTES)
    descriptor, staged = tempfile.mkstemp(dir=entry.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(staged).replace(entry)
    except BaseException:
        Path(staged).unlink(missing_ok=True)
        raise


def _make_room(folder: Path) -> None:
    """If the folder is over its limit, remove the entries that were used longest ago."""
    entries = []
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):  # another run is doing the same
            status = entry.stat()
            entries.append((status.st_mtime, max(status.st_size, _LEAST_ENTRY_BYTES), entry.path))
    size = sum(size for _, size, _ in entries)
    if size > MAX_KEPT_BYTES:
        for _, freed, path in sorted(entries):
            Path(path).unlink(missing_ok=True)
            if (size := size - freed) <= MAX_KEPT_BYTES // 2:
                return


@functools.cache
def _own_digest() -> bytes:
    """Identify this bp, its Python and its libraries. `data` has sources, which are inputs."""
    digest = hashlib.sha256(f"{sys.version} {sys.flags.optimize}".encode())
    for folder, below, files in os.walk(_PACKAGE):
        below[:] = sorted({*below} - {"__pycache__", "data"})
        for file in sorted(files):
            path = f"{folder}/{file}"
            # If it is newer than this run, the run may have imported an earlier text.
            is_settled = os.stat(path).st_mtime <= _STARTED  # noqa: PTH116
            digest.update(file.encode() + ((is_settled and file_digest(path)) or os.urandom(32)))
    for library in (it for place in sys.path for it in sorted(Path(place).glob("*.dist-info"))):
        digest.update(library.name.encode())
    return digest.digest()
