"""Writes claims for resources that exist already, and later hands them control.

- A state or a cloud's API (`sources`) is sorted into resources (`inventory`), and each gets a claim
  (`claims`) that is proven to change nothing (`proof`). `adoption` runs those steps.
- `removal` makes OpenTofu forget them, and `take_over` then raises the claims.
- `native` starts from a native operator's objects instead, and `recovery` from running claims.
- `adopters` has the types in which a family describes its kinds.
"""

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
