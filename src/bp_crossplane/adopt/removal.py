"""OpenTofu's half of the hand-off: how to make it forget exactly what was adopted."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from bp_crossplane.adopt.modules import ModuleCall, state_rm
from bp_crossplane.adopt.state import Instance, without_keys
from bp_crossplane.errors import InputError

HEADER = "# Makes OpenTofu forget what Crossplane has adopted. Nothing here destroys anything.\n"
_BLOCK = """
removed {{
  from = {}

  lifecycle {{
    destroy = false
  }}
}}
"""
_COMMANDS = """
# A removed block cannot name one instance, and these blocks have others that stay. Run each
# command, and take that instance out of its count or for_each, or OpenTofu makes it again.
"""
_MODULE = """
# Delete this module's call too. If the module is yours and stays, delete this block instead, and
# give `bp adopt` --keep-module from now on."""
_MODULE_COMMANDS = """
# No removed block can forget these modules. Run each command, then delete the module's call, or
# take that instance out of its count or for_each.
"""
_COMMENT = re.compile(r"(?:#|//)[^\n]*|/\*.*?\*/", re.DOTALL)
_FROM = re.compile(r"\bremoved\s*\{(?:[^{}]|\{[^{}]*\})*?\bfrom\s*=\s*([^\s}]+)")


@dataclasses.dataclass(frozen=True)
class Removal:
    """The resource blocks to forget whole, and the instances to forget one by one."""

    blocks: list[str]
    instances: list[str]
    # Blocks and module calls in which something stays, which no `removed` block may name.
    kept: frozenset[str]
    calls: Sequence[ModuleCall] = ()

    @property
    def commands(self) -> list[str]:
        return [state_rm(address) for address in self.instances]

    @property
    def whole_calls(self) -> list[ModuleCall]:
        return [call for call in self.calls if call.is_forgotten_whole]

    @property
    def module_commands(self) -> list[str]:
        """Forget the calls that a `removed` block cannot."""
        calls = (each for each in self.whole_calls if each.is_one_instance or each.has_providers)
        return [call.command for call in calls]


def removal_of(
    instances: Iterable[Instance], adopted: Container[Instance], calls: Sequence[ModuleCall] = ()
) -> Removal:
    """Group a state's instances by their resource block."""
    by_block: dict[str, list[Instance]] = defaultdict(list)
    for instance in instances:
        by_block[instance.block].append(instance)
    kept = {block for block, all_ in by_block.items() if any(i not in adopted for i in all_)}
    in_whole = {each for call in calls if call.is_forgotten_whole for each in call.instances}
    in_kept = [each for block in sorted(kept) for each in by_block[block] if each not in in_whole]
    staying = [each for each in in_kept if each not in adopted and not each.is_data]
    return Removal(
        blocks=sorted(by_block.keys() - kept),
        instances=[each.address for each in in_kept if each in adopted],
        kept=frozenset(kept | {without_keys(at) for each in staying for at in each.modules}),
        calls=calls,
    )


def with_removal(text: str, removal: Removal, file: str) -> str:
    """Return the text of the `--removed` file with all that it lacks added at its end."""
    named = set(_FROM.findall(_COMMENT.sub("", text)))
    if stale := sorted(named & removal.kept):
        raise InputError(
            f"{file} would make OpenTofu forget all of {', '.join(stale)}, where not every "
            "instance is adopted; delete that removed block and run this again"
        )
    lines = set(text.split("\n"))
    blocks = "".join(_BLOCK.format(block) for block in removal.blocks if block not in named)
    # A module's block comes on top of its resources' own, which then serve if the call stays.
    for call in removal.whole_calls:
        if not call.is_one_instance and call.address not in named:
            blocks += _MODULE + _BLOCK.format(call.address)
    commands = ""
    for heading, all_ in (_COMMANDS, removal.commands), (_MODULE_COMMANDS, removal.module_commands):
        if new := [f"# {each}\n" for each in all_ if f"# {each}" not in lines]:
            commands += heading + "".join(new)
    if text and not blocks and not commands:
        return text
    head = text.removesuffix("\n") + "\n" if text.strip() else HEADER
    return head + blocks + commands
