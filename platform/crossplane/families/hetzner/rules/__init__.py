"""What Hetzner would refuse and Git alone shows. docs/reference/bp/rules.md lists each rule."""

from collections.abc import Iterator

from bp_crossplane.fleet.rules import ClaimScope, UniqueValue
from bp_crossplane.manifests import Finding

from . import addresses, load_balancers, names, networks, servers
from .budget import requests_within_budget
from .estate import Estate

_SUBJECTS = (addresses, networks, servers, load_balancers, names)


def refusals(scope: ClaimScope) -> list[Finding]:
    """Apply the rules of each subject. What all of a pool's members have is said once."""
    estate = Estate(scope)
    found = (each for subject in _SUBJECTS for rule in subject.RULES for each in rule(estate))
    return list(dict.fromkeys(found))


RULES = (refusals, requests_within_budget)


def unique_values(scope: ClaimScope) -> Iterator[UniqueValue]:
    estate = Estate(scope)
    yield from addresses.unique_addresses(estate)
    yield from names.unique_values(estate)
