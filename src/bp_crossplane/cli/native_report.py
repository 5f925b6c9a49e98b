"""What `bp adopt --native` prints."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from bp_crossplane.cli.output import Colour, count, paint, section

if TYPE_CHECKING:
    from bp_crossplane.adopt.native import NativeAdoption
    from bp_crossplane.manifests import Document

_HEADINGS: dict[str, tuple[str, Colour]] = {
    "adopted": ("Adopted, at Observe:", "green"),
    "claimed": ("Already claimed:", "cyan"),
    "left": ("Left with the operator:", "yellow"),
    "refused": ("Refused, and not written:", "red"),
}


def native_lines(adoption: "NativeAdoption") -> Iterator[str]:
    for verdict, (heading, colour) in _HEADINGS.items():
        entries = (each for each in adoption.entries if each.verdict == verdict)
        lines = (f"{_name(each.document)}: {each.detail}" for each in entries)
        yield from section(heading, lines, colour)
    if notes := [note for each in adoption.proven for note in each.notes]:
        yield from ("Raising the claims will:", *(f"  {note}" for note in notes), "")

    start = "Once nothing is refused, make" if adoption.refused else "Make"
    yield paint(f"{start} these commits in order. Plan each, and let Flux apply it:", "bold")
    for number, commit in enumerate(adoption.commits, 1):
        yield f"  {number}. {commit.text}"
        for file, objects in groupby(commit.objects, lambda each: each.file):
            yield from (f"     In {file}:", *(f"       {_name(each)}" for each in objects))
    totals = Counter(entry.verdict for entry in adoption.entries)
    yield (
        f"\n{count(len(adoption.entries), 'object')}: {totals['adopted']:,} adopted, "
        f"{totals['claimed']:,} already claimed, {totals['left']:,} left, "
        f"{totals['refused']:,} refused. Parity holds for {count(len(adoption.proven), 'claim')}."
    )


def _name(document: "Document") -> str:
    from bp_crossplane.manifests import Identity

    return str(Identity.of(document.data))
