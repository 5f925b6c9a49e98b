"""Runs the real command line."""

import os
import signal
import subprocess
import sys
import time

from support.harness.fork_server import ForkServer

BP = (sys.executable, "-P", "-m", "bp_crossplane")
TIMEOUT = 600

_OUR_FORKS = ForkServer()


def environment(changes=None):
    """The environment of a command under test. A value of None removes the variable.

    BP_CRDS is left out, so that a test means the same with and without it; pass it to opt in.
    """
    merged = {**os.environ, "BP_CRDS": None, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(*command, cwd, stdin=None, env=None, timeout=TIMEOUT):
    """Runs a command to its end. The result has `returncode`, and `stdout` and `stderr` as text."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        input=_as_bytes(stdin),
        env=environment(env),
        capture_output=True,
        timeout=timeout,
        check=False,
    )
    return _with_text(result)


def bp(*args, cwd, stdin=None, env=None, forks=_OUR_FORKS):
    """Runs `bp` in a process of its own. `run(*BP, ...)` also gives it a new interpreter."""
    env = forks.variables | (env or {})
    if not forks.suits(merged := environment(env)):
        return run(forks.python, *BP[1:], *args, cwd=cwd, stdin=stdin, env=env)
    words, given = [str(word) for word in args], _as_bytes(stdin)
    return _with_text(forks.run(words, cwd=cwd, stdin=given, env=merged, timeout=TIMEOUT))


def _as_bytes(stdin):
    return stdin.encode() if isinstance(stdin, str) else stdin or b""


def _with_text(result):
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    return result


def start(*command, cwd, env=None):
    """Starts a command as a terminal would, for tests that interrupt it or run two at once."""
    return subprocess.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env=environment(env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        # A test run in the background inherits, and would pass on, a deaf ear for Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )


def press_ctrl_c(process, once):
    """Interrupts a started command once a condition holds, and returns its stderr."""
    deadline = time.monotonic() + 120
    try:
        while not once():
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline, "the command never got that far"
            time.sleep(0.02)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
    return process.communicate(timeout=120)[1]
