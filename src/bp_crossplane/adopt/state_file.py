"""The bytes of a state to its JSON, with a cause and a fix for each file that is something else.

A state holds secrets, so no message here quotes it.
"""

import json
import sys
from pathlib import Path
from typing import Any

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Json, decode
from bp_crossplane.manifests.text import read_past

MAX_STATE_BYTES = 128 * 2**20
STATE_VERSION = 4

_PULL = "pass what `tofu state pull` prints"
_PLAN = f"is a plan, which says what may come and not what exists; {_PULL}"
_PLAN_KEYS = {"planned_values", "resource_changes", "prior_state"}


class StateError(InputError):
    """A file that cannot be read as a state."""

    def __init__(self, file: str, problem: str) -> None:
        super().__init__(f"{file} {problem}")


def read_state_bytes(given: str) -> tuple[bytes, str]:
    """Read a file, or standard input for `-`, and return it with its name for messages."""
    if given == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("--state - reads a pipe; try `tofu state pull | bp adopt --state -`")
        return read_past(MAX_STATE_BYTES, sys.stdin.buffer), "standard input"
    try:
        with Path(given).open("rb") as stream:
            return read_past(MAX_STATE_BYTES, stream), given
    except OSError as error:
        raise StateError(given, f"cannot be read ({error.strerror}); check the path") from error


def parse_json(content: bytes, file: str) -> Json:
    """Return the top object of a state file, or of what `tofu show -json` prints for one."""
    if len(content) > MAX_STATE_BYTES:
        limit = f"{MAX_STATE_BYTES // 2**20} MiB"
        fix = "adopt in batches, from copies thinned with `tofu state rm -state=COPY`"
        raise StateError(file, f"is larger than the limit of {limit} for a state; {fix}")
    if content.startswith(b"PK\x03\x04"):
        raise StateError(file, _PLAN)
    if content.startswith(b"\x1f\x8b"):
        raise StateError(file, "is compressed; unpack it with gunzip")
    top = _load(_decode(content, file), file)
    if problem := _problem(top):
        raise StateError(file, problem)
    return dict(top)


def _decode(content: bytes, file: str) -> str:
    try:
        return decode(content, file, limit=MAX_STATE_BYTES).strip()
    except InputError:
        problem = f"is truncated, or is neither UTF-8 nor UTF-16 text; {_PULL}"
        raise StateError(file, problem) from None


def _load(text: str, file: str) -> Any:
    if not text:
        raise StateError(file, f"is empty; with a remote backend the local file is, so {_PULL}")
    if not text.startswith("{"):
        raise StateError(file, f"is not a JSON object, so it is not a state; {_PULL}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            problem = f"has more text after its JSON, on line {error.lineno}"
        elif "\n" not in (rest := text[error.pos :]) and rest != "}":
            problem = f"is truncated: its JSON breaks off on line {error.lineno}"
        else:
            problem = f"is not valid JSON on line {error.lineno}"
    except RecursionError:
        problem = "nests deeper than the limit, and than any state does"
    except ValueError:
        problem = "has a number longer than the limit, and than any in a state"
    raise StateError(file, f"{problem}; {_PULL}, or use the backup beside it")


def _problem(top: Json) -> str | None:
    version = top.get("version")
    if "encrypted_data" in top or "encryption_version" in top:
        return "is encrypted; decrypt it on the way: `tofu state pull | bp adopt --state - ...`"
    if top.keys() & _PLAN_KEYS:
        return _PLAN
    if "backend" in top and "resources" not in top:
        return f"only says where a remote backend keeps the state; {_PULL}"
    if type(version) is int and version < STATE_VERSION:
        return (
            f"has the old state format version {version}; upgrade it to version {STATE_VERSION} "
            "by running `terraform refresh` with Terraform 0.13"
        )
    if type(version) is int and version > STATE_VERSION:
        return f"has state format version {version}, which is too new; pass `tofu show -json`"
    if version != STATE_VERSION and "format_version" not in top:
        return f"is JSON, but not a state; {_PULL}"
    return None
