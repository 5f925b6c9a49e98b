"""Which servers a pool's claim stands for. It depends on the claim alone, so Git can tell."""

import itertools
from typing import NamedTuple

from shared.core import GROUP, Json

POOL_LABEL = f"{GROUP}/pool"
SERVERS_IN_A_GROUP = 10


class Member(NamedTuple):
    """A server of a pool, with the location and the placement group that it is made in."""

    name: str
    region: str
    group: str


def members(parameters: Json) -> list[Member]:
    """List a pool's members: the lowest numbers that are not retired."""
    pool, regions = parameters["name"], parameters["regions"]
    retired = set(parameters.get("retiredMembers", []))
    numbers = (each for each in itertools.count(1) if f"{pool}-{each}" not in retired)
    return [
        Member(
            f"{pool}-{number}",
            regions[(number - 1) % len(regions)],
            f"{pool}-{(number - 1) // SERVERS_IN_A_GROUP + 1}",
        )
        for number in itertools.islice(numbers, parameters["count"])
    ]
