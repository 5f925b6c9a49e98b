"""Turns whatever ends a task into one message and an exit code."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from invoke.exceptions import Exit

from bp_crossplane.cli import output
from bp_crossplane.errors import BpError, InputError, ToolError

INTERRUPTED = 128 + signal.SIGINT

EXIT_CODES = {
    0: "fine",
    InputError.exit_code: "the input or the call is wrong",
    ToolError.exit_code: "a tool or the environment failed, or a sovereign cannot be reached",
    3: "a plan is unsafe, a release would break an API, or a sovereign is not healthy",
    INTERRUPTED: "interrupted by Ctrl-C or SIGTERM; no file is left half written",
}


@contextmanager
def reporting_failures() -> Iterator[None]:
    """Ends the process if the block fails, with a traceback only under --debug."""
    output.use_utf8()
    if threading.current_thread() is threading.main_thread():
        _clean_up_when_terminated()
    try:
        yield
    except Exit as stop:
        if stop.message:
            output.note(stop.message)
        raise SystemExit(stop.code) from None
    except (Exception, KeyboardInterrupt) as error:
        if "--debug" in sys.argv:  # Invoke keeps this flag to itself, wherever it stands
            output.note(_without_secrets("".join(traceback.format_exception(error))))
        message, code = _describe(error)
        output.note(_without_secrets(message))
        raise SystemExit(code) from None


def _without_secrets(text: str) -> str:
    """Another program's error may quote a URL with its login."""
    from bp_crossplane.manifests.secrets import without_url_secrets

    return without_url_secrets(text)


def _clean_up_when_terminated() -> None:
    """Makes a cancelled CI job end as Ctrl-C does, and its forked workers without a word."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


def _describe(error: BaseException) -> tuple[str, int]:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted.", INTERRUPTED
    if isinstance(error, BpError):
        from bp_crossplane.manifests import FindingsError

        # Findings name their own place and severity.
        prefix = "" if isinstance(error, FindingsError) else "error: "
        return f"{prefix}{error}", error.exit_code
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"error: {place}{error.strerror or error}", ToolError.exit_code
    if isinstance(error, MemoryError):
        return "error: bp ran out of memory", ToolError.exit_code
    message = (
        f"error: bp failed unexpectedly ({type(error).__name__}: {error}); "
        "run it again with --debug, and report the traceback as a bug"
    )
    return message, ToolError.exit_code
