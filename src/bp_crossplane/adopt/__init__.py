"""What exists to adoption claims, and the later step that hands them control."""

from bp_crossplane.adopt.adopters import Adopter, Found, Link, PartAdopter, Ref, TerraformProvider
from bp_crossplane.adopt.adoption import Adoption, plan_adoption
from bp_crossplane.adopt.attributes import AttributeFault, Attributes, without_unset
from bp_crossplane.adopt.inventory import SOVEREIGN_LABEL, Inventory, Part, Resource
from bp_crossplane.adopt.sources import Source, read_labelled, read_state
from bp_crossplane.adopt.state import Instance, parse_state
from bp_crossplane.adopt.state_file import MAX_STATE_BYTES, read_state_bytes
from bp_crossplane.adopt.take_over import TakeOver, plan_take_over

__all__ = [
    "MAX_STATE_BYTES",
    "SOVEREIGN_LABEL",
    "Adopter",
    "Adoption",
    "AttributeFault",
    "Attributes",
    "Found",
    "Instance",
    "Inventory",
    "Link",
    "Part",
    "PartAdopter",
    "Ref",
    "Resource",
    "Source",
    "TakeOver",
    "TerraformProvider",
    "parse_state",
    "plan_adoption",
    "plan_take_over",
    "read_labelled",
    "read_state",
    "read_state_bytes",
    "without_unset",
]
