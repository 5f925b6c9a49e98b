"""The task that measures how bp copes with a large fleet."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import count, progress, result
from bp_crossplane.errors import InputError

if TYPE_CHECKING:
    from bp_crossplane.fleet.bench import Timing


@command(
    help={
        "sovereigns": "How many sovereigns the fleet has, with 10 claims each (default: 1000).",
        "sample": "On how many of them the usual loop is timed (default: 40).",
    },
    clone_only=True,
)
def bench(ctx: Context, sovereigns: int = 1000, sample: int = 40) -> None:
    """Time validation of a made-up fleet against a loop of kustomize, Helm and kubeconform."""
    from bp_crossplane import tools
    from bp_crossplane.blueprint import load_blueprint
    from bp_crossplane.fleet.bench import Bench, largest_process_megabytes
    from bp_crossplane.fleet.workers import worker_count

    if min(sovereigns, sample) < 1:
        raise InputError("--sovereigns and --sample must be at least 1")
    sample, tenth = min(sample, sovereigns), max(sovereigns // 10, 1)
    has_kubeconform = bool(tools.find("kubeconform"))
    tools.require("helm")
    with tempfile.TemporaryDirectory(prefix="bp-bench-") as name, progress() as show:
        scratch = Path(name)
        show("Writing the fleets")
        one = Bench.create(scratch / "one", 1)
        small = Bench.create(scratch / "small", tenth)
        large = Bench.create(scratch / "large", sovereigns)

        show("Timing bp validate")
        part, whole = small.time_bp("validate"), large.time_bp("validate")
        megabytes, processes = largest_process_megabytes(), worker_count() + 1
        show("Timing bp validate --cluster")
        alone, among = (
            each.time_bp("validate", "--cluster", one.names[0]) for each in (one, large)
        )
        show("Timing the loop")
        blueprint = load_blueprint(large.workspace)
        loop = large.time_loop(blueprint, scratch, sample, with_kubeconform=has_kubeconform)
        show("Timing bp plan")
        planned = large.time_plan()

    estimate = loop.wall * sovereigns / sample
    steps = "into kubeconform" if has_kubeconform else "without kubeconform, which is missing"
    result(f"The loop: kustomize build and helm template {steps}, two at a time.")
    result(_row("loop", sample, loop))
    result(_row("bp validate", tenth, part))
    result(_row("bp validate", sovereigns, whole))
    result(_row("bp validate --cluster, among", 1, alone))
    result(_row("bp validate --cluster, among", sovereigns, among))
    result(_row("bp plan, one claim among", sovereigns, planned))
    result(
        f"Speed: {estimate / whole.wall:.1f} times the loop's, which takes "
        f"{loop.wall / sample * 1000:.0f} ms a sovereign and so {estimate:.0f} s for the fleet."
    )
    result(
        f"Growth: {sovereigns / tenth:.1f} times the sovereigns take "
        f"{whole.wall / part.wall:.1f} times as long."
    )
    result(f"One sovereign: {among.wall / alone.wall:.2f} times as long in the fleet as alone.")
    result(f"Plan: one changed claim takes {planned.wall / whole.wall:.0%} of a validation's time.")
    result(
        f"Memory: at most {megabytes * processes:.0f} MB, as {processes} processes of which the "
        f"largest reached {megabytes:.0f} MB."
    )


def _row(what: str, sovereigns: int, timing: "Timing") -> str:
    label = f"{what} {count(sovereigns, 'sovereign')}"
    return f"  {label:46}{timing.wall:7.2f} s{timing.cpu:8.2f} s of CPU"
