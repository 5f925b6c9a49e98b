"""Module calls that hold adopted resources, and whether each can be forgotten whole.

OpenTofu refuses a `removed` block while its `resource` block exists, and in a downloaded module
that block cannot be deleted. So the call has to go, which destroys all in it that is not forgotten.
"""

import dataclasses
import shlex
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator

from bp_crossplane.adopt.state import Instance, without_keys
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import did_you_mean


@dataclasses.dataclass(frozen=True)
class ModuleCall:
    """A `module` block, or one instance of it if another has to stay."""

    address: str
    # Everything in it, except data sources.
    instances: list[Instance]
    # Those of them that get no claim.
    unadopted: list[Instance]
    # Those of them that should have a claim, and so keep the call from being forgotten.
    blockers: list[Instance]
    # With the call go its `provider` blocks, and without those OpenTofu cannot even forget.
    has_providers: bool

    @property
    def is_forgotten_whole(self) -> bool:
        """Whether it has to be named itself, since naming what was adopted leaves some of it."""
        return bool(self.unadopted) and not self.blockers

    @property
    def is_one_instance(self) -> bool:
        return self.address != without_keys(self.address)

    @property
    def command(self) -> str:
        return state_rm(self.address)


def state_rm(address: str) -> str:
    return f"tofu state rm {shlex.quote(address)}"


def module_calls(
    instances: Iterable[Instance],
    adopted: Container[Instance],
    blockers: Container[Instance],
    keep: Collection[str],
) -> Iterator[ModuleCall]:
    """Find the outermost calls that hold anything adopted. Those in `keep` count as the root."""
    by_block: dict[str, dict[str, list[Instance]]] = defaultdict(lambda: defaultdict(list))
    known: set[str] = set()
    for instance in instances:
        blocks = {without_keys(address): address for address in instance.modules}
        known |= blocks.keys()
        if outermost := next((each for each in blocks if not _is_kept(each, keep)), None):
            by_block[outermost][blocks[outermost]].append(instance)
    if unknown := sorted(set(keep) - known):
        fix = did_you_mean(unknown[0], known, "give its address, such as module.cluster")
        raise InputError(f"--keep-module names {unknown[0]!r}, which the state lacks; {fix}")

    def call(address: str, held: list[Instance]) -> ModuleCall:
        managed = [each for each in held if not each.is_data]
        return ModuleCall(
            address,
            managed,
            unadopted=[each for each in managed if each not in adopted],
            blockers=[each for each in managed if each in blockers],
            has_providers=any(f"{each.alias}.".startswith(f"{address}.") for each in held),
        )

    for block, by_address in by_block.items():
        calls = [call(address, held) for address, held in by_address.items()]
        ours = [each for each in calls if len(each.unadopted) < len(each.instances)]
        if len(ours) == len(calls) and not any(each.blockers for each in calls):
            yield call(block, [each for held in by_address.values() for each in held])
        else:
            yield from ours


def _is_kept(block: str, keep: Collection[str]) -> bool:
    """A call can stay only if those around it do."""
    return any(f"{each}.".startswith(f"{block}.") for each in keep)
