"""The claims of the three clouds' examples, to start from."""

import copy

from bp_crossplane.blueprint import EXTERNAL_NAME
from support import REPO
from support.blueprint.shipped import objects_in

CLOUDS = ("aws", "azure", "gcp")
EXAMPLES = {cloud: objects_in(REPO / f"examples/{cloud}.yaml") for cloud in CLOUDS}
BY_KIND = {claim["kind"]: claim for claims in EXAMPLES.values() for claim in claims}
KINDS = list(BY_KIND)


def example(kind, /, *, management=None, adopts=False, **parameters):
    """The example's claim of a kind, with these parameters laid over it; None removes one."""
    claim = copy.deepcopy(BY_KIND[kind])
    merged = claim["spec"]["parameters"] | parameters
    claim["spec"]["parameters"] = {name: it for name, it in merged.items() if it is not None}
    if management:
        claim["spec"]["management"] = management
    if adopts:
        name = merged["name"] if adopts is True else adopts
        claim["metadata"]["annotations"] = {EXTERNAL_NAME: name}
    return claim


def unprotected(kind, /, **changes):
    """As `example`, with deletionProtection off where the kind has it."""
    has_protection = kind.endswith("Database") or kind.startswith("Azure")
    return example(kind, **({"deletionProtection": False} if has_protection else {}) | changes)
