"""Tasks that do, on request, everything that the frame must cope with."""

import json
import time
from pathlib import Path

from invoke.exceptions import Exit

from bp_crossplane.cli import options, output
from bp_crossplane.cli.frame import command
from bp_crossplane.errors import InputError, ToolError


@command(help={"state": "100% a file."}, positional=["source"], iterable=["file"])
def show_arguments(ctx, source, state, file=(), dry_run=False, size=1, format="text"):
    """Print the arguments."""
    options.choice("--format", format, ["text", "json"])
    output.result(json.dumps([source, state, file, dry_run, size]))


@command(positional=["way"])
def fail(ctx, way):
    from bp_crossplane.manifests import Finding, FindingsError

    raise {
        "input": InputError("größe is wrong"),
        "tool": ToolError("helm broke"),
        "findings": FindingsError([Finding("a.yaml", 3, "error", "schema", "no such field")]),
        "disk": OSError(28, "No space left on device", "dist/chart.tgz"),
        "bug": KeyError("oops"),
        "unsafe": Exit(code=3),
    }[way]


@command()
def flood(ctx):
    for _ in range(2000):
        output.result("x" * 1000)
    raise Exit(code=3)


@command()
def hang(ctx):
    try:
        Path("started").touch()
        time.sleep(100)
    finally:
        Path("cleaned-up").touch()


@command()
def decorate(ctx):
    with output.progress() as show:
        show("working")
    output.result(output.paint("done ✓", "green"))


@command()
def show_crds(ctx, crds=None):
    output.result(" ".join(map(str, options.crds_folders(crds))))
