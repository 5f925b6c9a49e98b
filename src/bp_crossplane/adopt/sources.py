"""Where the resources to adopt are read from: a state, or a cloud's own API."""

import dataclasses
from collections.abc import Callable

from bp_crossplane.adopt.adopters import Found, TerraformProvider
from bp_crossplane.adopt.attributes import Attributes
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.state import Instance, instances_in, lineage_of, printable
from bp_crossplane.adopt.state_file import parse_json, read_state_bytes
from bp_crossplane.blueprint import Blueprint
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Sovereign


@dataclasses.dataclass(frozen=True)
class Source:
    """Resources in the form that a state gives them."""

    instances: list[Instance]
    # OpenTofu's name for a state and all its later versions. `tofu show -json` does not give it.
    lineage: str = ""
    # Whether OpenTofu holds the resources, and so has to forget them.
    is_state: bool = True

    @classmethod
    def of(cls, given: "Source | list[Instance]") -> "Source":
        return given if isinstance(given, Source) else cls(given)


def state_source(content: bytes, file: str) -> Source:
    top = parse_json(content, file)
    return Source(instances_in(top, file), lineage_of(top, file))


def read_state(given: str) -> Source:
    """Read a state file, or standard input for `-`."""
    return state_source(*read_state_bytes(given))


def read_labelled(
    blueprint: Blueprint,
    sovereign: Sovereign,
    selector: str,
    progress: Callable[[str], None] = lambda _text: None,
) -> Source:
    """Ask the clouds of a sovereign's families for all that a label selector matches."""
    if not selector.strip():
        raise InputError("--label takes a label selector, such as cluster=north")
    registry, values = Registry(blueprint), blueprint.values(sovereign.values)
    providers = {kind.provider for kind in registry.kinds.values() if kind.api.is_enabled(values)}
    finders = {each: each.find for each in providers if each.find}
    if not finders:
        raise InputError(
            f"{sovereign.name} has no family on that can find resources by label; "
            "name another sovereign, or use --state"
        )
    instances = []
    with registry.locating_faults():
        for provider, find in finders.items():
            for found in find(selector):
                instances.append(_instance(provider, found))
                progress(f"Reading: {len(instances):,} resources")
    if not instances:
        raise InputError(
            f"no resource has labels that match {selector!r}; check the selector, and that the "
            "token is of the right project"
        )
    return Source(sorted(instances, key=lambda each: each.address), is_state=False)


def _instance(provider: TerraformProvider, found: Found) -> Instance:
    values = Attributes(found.attributes)
    return Instance(
        address=printable(found.title),
        block="",
        type=found.terraform_type,
        is_data=False,
        provider=provider.name,
        alias="",
        tainted=False,
        deposed=False,
        attributes=values,
        shown=values,
        controller=found.controller,
    )
