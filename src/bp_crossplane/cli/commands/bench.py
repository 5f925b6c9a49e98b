"""The task that measures how bp copes with a large fleet."""

import runpy

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import installed_source


@command(
    help={
        "sovereigns": "How many sovereigns the fleet has, with 10 claims each (default: 1000).",
        "sample": "On how many of them the usual loop is timed (default: 40).",
    },
    clone_only=True,
)
def bench(ctx: Context, sovereigns: int = 1000, sample: int = 40) -> None:
    """Time validation of a made-up fleet against a loop of kustomize, Helm and kubeconform."""
    if min(sovereigns, sample) < 1:
        raise InputError("--sovereigns and --sample must be at least 1")
    runpy.run_path(str(installed_source("scripts/benchmark.py")))["measure"](sovereigns, sample)
