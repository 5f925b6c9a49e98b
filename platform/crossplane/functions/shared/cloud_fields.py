"""A cloud resource's fields by their paths, such as `settings.tier`, and how to compare them."""

import re
from typing import Any

from shared.core import Json


def value_at(fields: Json, path: str) -> Any:
    """Return the value at a path, or None."""
    value: Any = fields
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def flatten(fields: Json, prefix: str = "") -> Json:
    """Name each value by its path. A list is one value, and None is no value."""
    flat: Json = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.")
        elif value is not None:
            flat[prefix + name] = value
    return flat


def nest(flat: Json) -> Json:
    """Undo `flatten`."""
    fields: Json = {}
    for path, value in flat.items():
        *blocks, name = path.split(".")
        holder = fields
        for block in blocks:
            holder = holder.setdefault(block, {})
        holder[name] = value
    return fields


def is_set(value: Any) -> bool:
    """Tell a setting from Terraform's empty values. False is one, since the default may be true."""
    return value is False or bool(value)


def agrees(claimed: Any, live: Any) -> bool:
    """Tell whether a live value has all that is claimed. Lists are sets, and must match whole."""
    if isinstance(claimed, dict):
        return all(agrees(value, (live or {}).get(name)) for name, value in claimed.items())
    if isinstance(claimed, list):
        return len(claimed) == len(live or []) and all(
            any(agrees(entry, other) for other in live) for entry in claimed
        )
    return bool(claimed == live or not (claimed or live))


def names_the_same(claimed: Any, live: Any) -> bool:
    """Compare a place, an ID or a link, which clouds read back in a spelling of their own."""
    if not (isinstance(claimed, str) and isinstance(live, str)):
        return agrees(claimed, live)
    ours, theirs = (f"/{text}".lower().replace(" ", "") for text in (claimed, live))
    return theirs.endswith(ours) or ours.endswith(theirs)


def is_reached(claimed: int, live: int | None) -> bool:
    """Compare a size, which the cloud may have grown by itself and can never shrink."""
    return (live or 0) >= claimed


def is_downgrade(claimed: str, live: str | None) -> bool:
    """Tell whether a version is lower than the live one, in as many numbers as it states."""
    ours, theirs = ([int(it) for it in re.findall(r"\d+", text or "")] for text in (claimed, live))
    return ours < theirs[: len(ours)]


def including(claimed: list[Any], live: list[Any] | None, key: str | None = None) -> list[Any]:
    """Add to a list that others write too. With `key`, an entry replaces its namesake."""
    ours = [entry[key] if key else entry for entry in claimed]
    return [*(it for it in live or [] if (it.get(key) if key else it) not in ours), *claimed]
