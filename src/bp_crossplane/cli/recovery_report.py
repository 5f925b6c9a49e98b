"""What `bp adopt --from-cluster` prints: where each claim's IDs went, and which have none."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bp_crossplane.cli.output import count, section
from bp_crossplane.manifests import escape_controls

if TYPE_CHECKING:
    from bp_crossplane.adopt.recovery import Recovery


def recovery_lines(recovery: "Recovery") -> Iterator[str]:
    recorded = (f"{claim}: {file}" for claim, file in recovery.recorded.items())
    yield from section("IDs recorded, each claim at the level that it has:", recorded, "green")
    gaps = map(escape_controls, recovery.gaps)
    yield from section("An empty cluster would not take these back:", gaps, "yellow")
    yield (
        f"{count(len(recovery.recorded), 'claim')} recorded, {len(recovery.complete):,} already "
        f"in Git, {len(recovery.refusals):,} refused."
    )
