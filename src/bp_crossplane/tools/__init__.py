"""Pinned outside programs, and the one place that starts them."""

from bp_crossplane.tools.locate import find, fingerprint, installed, require, run
from bp_crossplane.tools.pins import PROGRAMS
from bp_crossplane.tools.process import Result, run_attached
from bp_crossplane.tools.store import compile_go

__all__ = [
    "PROGRAMS",
    "Result",
    "compile_go",
    "find",
    "fingerprint",
    "installed",
    "require",
    "run",
    "run_attached",
]
