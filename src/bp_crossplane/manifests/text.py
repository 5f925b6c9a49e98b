"""The one place where a file's bytes become text, and how text is saved over such a file."""

import json
from pathlib import Path
from typing import BinaryIO

from bp_crossplane.manifests.findings import Finding, FindingsError

MAX_FILE_BYTES = 16 * 2**20


def read_text(path: Path, display: str | None = None, *, limit: int = MAX_FILE_BYTES) -> str:
    """Read a file of at most `limit` bytes. Findings call it `display`, by default its path."""
    file = display or str(path)
    return decode(read_bytes(path, file, limit), file, limit=limit)


def read_bytes(path: Path | str, file: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a file for `decode`, which refuses it if it is longer than the limit."""
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            return read_past(limit, stream)
    except OSError as error:
        message = f"cannot read this file ({error.strerror}); check the path and its permissions"
        raise FindingsError([Finding(file, 1, "error", "unreadable", message)]) from error


def read_past(limit: int, stream: BinaryIO) -> bytes:
    """Read a stream to its end, or until it is known to be longer than the limit."""
    # A pipe has no size, and asking for `limit` bytes at once would reserve them all.
    content = bytearray()
    while len(content) <= limit and (block := stream.read(2**16)):
        content += block
    return bytes(content)


def decode(content: bytes, file: str, *, limit: int = MAX_FILE_BYTES) -> str:
    """Decode UTF-8 or UTF-16, with or without a byte order mark."""
    check_size(len(content), file, limit)
    try:
        return normalise(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        message = f"this line is not valid {error.encoding.upper()}; save the file as UTF-8"
        raise FindingsError([Finding(file, line, "error", "encoding", message)]) from error


def normalise(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def check_size(size: int, file: str, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        message = f"the file is larger than the limit of {limit / 2**20:g} MiB; split it"
        raise FindingsError([Finding(file, 1, "error", "limit", message)])


def as_saved(path: Path, text: str) -> str:
    """Give text the line ends and the mark of the file that it replaces. UTF-16 becomes UTF-8."""
    has_mark = path.is_file() and json.detect_encoding(path.read_bytes()) == "utf-8-sig"
    return ("\ufeff" if has_mark else "") + with_line_ends_of(path, text)


def with_line_ends_of(path: Path, text: str) -> str:
    """Give text the line ends of the file that it is to replace."""
    content = path.read_bytes() if path.is_file() else b""
    encoding = json.detect_encoding(content)
    crlf = "\r\n".encode(encoding).removeprefix("".encode(encoding))
    return text.replace("\n", "\r\n") if crlf in content else text
