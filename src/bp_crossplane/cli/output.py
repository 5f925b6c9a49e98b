"""Results go to stdout; notes, progress and errors go to stderr."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, TextIO

Colour = Literal["bold", "dim", "red", "green", "yellow", "cyan"]

_CODES: dict[Colour, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_ERASE_LINE = "\r\x1b[K"


def result(text: str) -> None:
    """Prints to stdout, ending the line if the text does not."""
    _write(sys.stdout, text if text.endswith("\n") else text + "\n")


def note(text: str) -> None:
    """Prints a line to stderr."""
    _write(sys.stderr, text if text.endswith("\n") else text + "\n")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows one changing line, on a terminal only, until the block ends."""
    if not _is_terminal(sys.stderr):
        yield lambda _text: None
        return
    width = shutil.get_terminal_size().columns - 1
    try:
        yield lambda text: _write(sys.stderr, _ERASE_LINE + text[:width])
    finally:
        _write(sys.stderr, _ERASE_LINE)


def use_colour() -> bool:
    """Whether results may be coloured."""
    return _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def paint(text: str, colour: Colour) -> str:
    """Colours a part of a result, where that is wanted."""
    return f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if use_colour() else text


def section(heading: str, items: Iterable[str], colour: Colour = "bold") -> Iterator[str]:
    """The lines of a heading and its items, or none if there are no items."""
    if lines := [f"  {item}" for item in items]:
        yield from (paint(heading, colour), *lines, "")


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 claim", "2,000 claims"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def use_utf8() -> None:
    """Makes output the same in every locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:  # the caller closed it: `bp build >&-`
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
        # When the reader has left, as `head` does, the task goes on and keeps its exit code.
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise OSError(error.errno, error.strerror, "standard output") from error
