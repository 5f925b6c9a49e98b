"""Writes that a full disk, Ctrl-C or a second run cannot leave half done."""

import errno
import fcntl
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

STAGED = ".bp-*.tmp"

_held_locks: set[tuple[int, Path]] = set()


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Waits until no one else holds the folder, then holds it. A holder may enter again.

    The lock is on the folder itself, so it leaves no file and ends with the process.
    """
    holder = (threading.get_ident(), folder.resolve())
    if holder in _held_locks:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.stderr.write(f"Waiting for another bp that is writing to {folder}\n")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        _held_locks.add(holder)
        yield
    finally:
        _held_locks.discard(holder)
        os.close(descriptor)


def write_file(path: Path, content: str | bytes) -> bool:
    """Writes one file as `write_files` does, and tells whether it changed."""
    return bool(write_files({path: content}))


def write_files(contents: Mapping[Path, str | bytes]) -> list[Path]:
    """Writes all of the files or none, and returns those that changed.

    Text is UTF-8. Missing folders are made, a file keeps its mode, a link is written through, and
    a file that already has the content is not touched.
    """
    moves: dict[Path, tuple[Path, Path]] = {}
    with ExitStack() as undo:
        for path, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            target = path.resolve()
            if target.is_file() and target.read_bytes() == data:
                continue
            try:
                moves[path] = (_stage(target, data, undo), target)
            except OSError as error:  # name the user's file, not our temporary one
                raise OSError(error.errno, error.strerror, str(path)) from error
        with _uninterrupted():
            for staged, target in moves.values():
                staged.replace(target)
            undo.pop_all()
    return list(moves)


@contextmanager
def replace_folder(path: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `path` if the block succeeds."""
    target = path.resolve()
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
    staged, previous = _temporary_sibling(target), _temporary_sibling(target)
    with ExitStack() as undo:
        _make_folder(target.parent, undo)
        undo.callback(shutil.rmtree, staged, ignore_errors=True)
        try:
            staged.mkdir()
            yield staged
        except OSError as error:
            if error.errno is None or not Path(error.filename or staged).is_relative_to(staged):
                raise
            raise OSError(error.errno, error.strerror, str(path)) from error
        with _uninterrupted():
            if target.exists():
                target.rename(previous)
                undo.callback(previous.rename, target)
            staged.rename(target)
            undo.pop_all()
            shutil.rmtree(previous, ignore_errors=True)


def remove_leftovers(root: Path, paths: Iterable[Path]) -> None:
    """Removes what a killed writer had staged, and the folders that it made for that."""
    for path in paths:
        with suppress(OSError):
            path.unlink()
            for folder in path.relative_to(root).parents[:-1]:
                (root / folder).rmdir()


def _stage(target: Path, data: bytes, undo: ExitStack) -> Path:
    if target.exists() and not target.is_file():  # renaming would replace a device or a pipe
        raise OSError(errno.EINVAL, "Not a regular file")
    _make_folder(target.parent, undo)
    staged = _temporary_sibling(target)
    undo.callback(staged.unlink, missing_ok=True)
    with staged.open("xb") as file:
        if target.exists():
            shutil.copymode(target, staged)
        file.write(data)
    return staged


def _temporary_sibling(path: Path) -> Path:
    return path.with_name(STAGED.replace("*", os.urandom(6).hex()))


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Puts off Ctrl-C and termination until a series of renames is complete."""
    if threading.current_thread() is not threading.main_thread():  # signals only raise there
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _frame: received.append(caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
