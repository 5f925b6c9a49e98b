"""What the tables in kinds/ say of a managed kind's fields."""

import json
from typing import NamedTuple

# The build fills this with each kind whose name is a string in the script or in its helpers.
FACTS_JSON = "{}"


class Facts(NamedTuple):
    """Paths below spec.forProvider, such as `rule[].sourceIps`."""

    # Changing one would replace the resource.
    fixed: tuple[str, ...]
    # An update that leaves one out wipes it.
    reset_if_omitted: tuple[str, ...]
    # Lists whose order means nothing.
    sets: tuple[str, ...]
    # The field with the resource's name.
    name_field: str = "name"


def facts(api_version: str, kind: str) -> Facts:
    """Return the facts of a kind."""
    known = json.loads(FACTS_JSON).get(f"{api_version} {kind}")
    if known is None:
        raise LookupError(f"kinds/ has no table of {kind} in {api_version}")
    fixed, reset, sets = (tuple(known[name]) for name in ("fixed", "reset_if_omitted", "sets"))
    return Facts(fixed, reset, sets, known["name_field"])
