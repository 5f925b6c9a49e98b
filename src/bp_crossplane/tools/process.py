"""Starts processes: from argument lists, never through a shell, and never left running."""

import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bp_crossplane.errors import ToolError

DEFAULT_TIMEOUT = 300.0


@dataclass(frozen=True)
class Result:
    """What a finished program left."""

    returncode: int
    stdout_bytes: bytes
    stderr: str
    program: str = field(default="a program", compare=False)

    @property
    def stdout(self) -> str:
        """The output as data, of which no byte may be lost or guessed."""
        try:
            return self.stdout_bytes.decode()
        except UnicodeDecodeError as error:
            line = self.stdout_bytes.count(b"\n", 0, error.start) + 1
            raise ToolError(
                f"line {line} of what {self.program} printed is not UTF-8; "
                "save the files that it read as UTF-8"
            ) from None


def execute(
    command: Sequence[str | Path],
    *,
    stdin: bytes | str | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Result:
    """Runs a command to its end and collects its output."""
    try:
        finished = subprocess.run(
            command,
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            capture_output=True,
            cwd=cwd,
            env={**os.environ, **env} if env else None,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"`{_show(command)}` was stopped after {timeout:g} s") from None
    except OSError as error:
        raise _cannot_start(command, error) from None
    # Only people read stderr, and an escape shows them the very byte.
    stderr = finished.stderr.decode(errors="backslashreplace")
    result = Result(finished.returncode, finished.stdout, stderr, Path(command[0]).name)
    if check and result.returncode != 0:
        # Never stdout: it may hold rendered secrets.
        lines = [f"`{_show(command)}` {_ending(result.returncode)}"]
        raise ToolError("\n  ".join([*lines, *result.stderr.strip().splitlines()]))
    return result


def run_attached(*command: str | Path, cwd: Path | None = None) -> int:
    """Runs a command that writes straight to the user's terminal, and returns its exit code."""
    try:
        process = subprocess.Popen(command, cwd=cwd)
    except OSError as error:
        raise _cannot_start(command, error) from None
    with process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            _let_finish(process)
            raise


def _let_finish(process: subprocess.Popen[bytes]) -> None:
    """Gives an interrupted program time to stop what it started, such as a test's servers."""
    try:
        try:
            process.wait(timeout=3)  # a terminal's Ctrl-C has reached it too
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            process.wait(timeout=20)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        process.kill()


def _cannot_start(command: Sequence[str | Path], error: OSError) -> ToolError:
    return ToolError(f"cannot start `{_show(command)}`: {error.filename}: {error.strerror}")


def _ending(returncode: int) -> str:
    if returncode < 0:
        return f"was ended by signal {-returncode}"
    return f"failed with exit code {returncode}"


def _show(command: Sequence[str | Path]) -> str:
    return shlex.join([Path(command[0]).name, *map(str, command[1:])])
