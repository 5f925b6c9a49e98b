"""What `bp adopt --from-cluster` prints: where each claim's IDs went, and which have none."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bp_crossplane.cli.output import count, paint

if TYPE_CHECKING:
    from bp_crossplane.adopt.recovery import Recovery


def recovery_lines(recovery: "Recovery") -> Iterator[str]:
    from bp_crossplane.manifests.findings import escape_controls

    if recovery.recorded:
        yield paint("IDs recorded, each claim at the level that it has:", "green")
        yield from (f"  {claim}: {file}" for claim, file in recovery.recorded.items())
        yield ""
    if recovery.gaps:
        yield paint("An empty cluster would not take these back:", "yellow")
        yield from (f"  {escape_controls(gap)}" for gap in recovery.gaps)
        yield ""
    yield (
        f"{count(len(recovery.recorded), 'claim')} recorded, {len(recovery.complete):,} already "
        f"in Git, {len(recovery.refusals):,} refused."
    )
