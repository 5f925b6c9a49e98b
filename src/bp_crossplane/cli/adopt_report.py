"""What `bp adopt` prints: where each resource goes, and what is still to be done in OpenTofu."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bp_crossplane.cli.output import Colour, count, section

if TYPE_CHECKING:
    from bp_crossplane.adopt import Adoption, TakeOver
    from bp_crossplane.adopt.modules import ModuleCall
    from bp_crossplane.adopt.removal import Removal

_UNOWNED = (
    "Left with no owner once its module is forgotten. Keep a copy of the state, which may be\n"
    "the only place that has the cluster's keys and passwords:"
)


def adoption_lines(adoption: "Adoption", removed: str | None, is_state: bool) -> Iterator[str]:
    removal = adoption.removal
    unowned = {each for call in removal.whole_calls for each in call.unadopted}
    groups: dict[str, list[str]] = defaultdict(list)
    for instance, entry in adoption.entries.items():
        group: str = "unowned" if instance in unowned else entry.verdict
        group = "controlled" if instance in adoption.controlled else group
        groups[group].append(f"{instance}: {entry.detail}")
    groups["omitted"] = [f"{each}: {'; '.join(what)}" for each, what in adoption.omitted.items()]
    headings: dict[str, tuple[str, Colour]] = {
        "adopted": ("Adopted, at Observe:", "green"),
        "claimed": ("Already claimed:", "cyan"),
        "omitted": (
            "Not carried over. The resource keeps it, but a copy of its claim lacks it:",
            "cyan",
        ),
        "controlled": ("Left to the controller that manages it:", "yellow"),
        "left": ("Left with OpenTofu:" if is_state else "Left as it is:", "yellow"),
        "unowned": (_UNOWNED, "yellow"),
        "refused": ("Refused, and not written:", "red"),
    }
    for group, (heading, colour) in headings.items():
        yield from section(heading, groups[group], colour)
    blocks = f"the removed blocks in {removed}" if removed else "what --removed FILE writes"
    yield from _resource_steps(adoption, blocks)
    yield from _module_steps(removal, blocks)

    totals = Counter(entry.verdict for entry in adoption.entries.values())
    yield (
        f"{count(len(adoption.entries), 'resource')}: {totals['adopted']:,} adopted "
        f"({count(adoption.new_claims, 'new claim')}), {totals['claimed']:,} already claimed, "
        f"{totals['left']:,} left, {totals['refused']:,} refused."
    )
    if adoption.rendered:
        yield f"Rendered {count(adoption.rendered, 'claim')} at Observe, Manage and Own."


def take_over_lines(step: "TakeOver", level: str) -> Iterator[str]:
    yield from (f"{each}: {each.level} -> {level}" for each in step.raised)
    yield from (f"{each}: stays at {each.level}" for each in step.unchanged)
    for each in step.passed_over:
        yield f"{each}: stays at {each.level}, since it was not adopted from this source"


def _resource_steps(adoption: "Adoption", blocks: str) -> Iterator[str]:
    removal = adoption.removal
    in_whole = {each for call in removal.whole_calls for each in call.instances}
    outside = {each.block for each in adoption.entries if each not in in_whole}
    yield from section(
        f"Once the claims are Ready, delete these resource blocks and apply {blocks}:",
        (block for block in removal.blocks if block in outside),
    )
    yield from section(
        "These share a block with an instance that stays. Once the claims are Ready, run each\n"
        "command, and take that instance out of its count or for_each:",
        removal.commands,
    )


def _module_steps(removal: "Removal", blocks: str) -> Iterator[str]:
    yield from section(
        "Once the claims are Ready, run these commands first. No removed block can forget one\n"
        "instance of a module, or a module that configures its own providers:",
        removal.module_commands,
    )
    yield from section(
        f"Once the claims are Ready, delete these module calls and apply {blocks}.\n"
        "Each module is forgotten whole. If one is yours to edit and stays, use --keep-module:",
        map(_to_delete, removal.whole_calls),
    )
    yield from section(
        "If a module is not yours to edit, delete its call instead. All in these is adopted:",
        (
            _to_delete(call) + (f", after `{call.command}`" * call.has_providers)
            for call in removal.calls
            if not call.unadopted
        ),
    )
    yield from section(
        "Do not delete these module calls, which would destroy what has no claim. If a module is\n"
        "not yours to edit, first deal with what holds it back, and run this again:",
        (
            f"{call.address}: {', '.join(map(str, call.blockers))}"
            for call in removal.calls
            if call.blockers
        ),
        "red",
    )


def _to_delete(call: "ModuleCall") -> str:
    return call.address + (", by taking it out of its count or for_each" * call.is_one_instance)
