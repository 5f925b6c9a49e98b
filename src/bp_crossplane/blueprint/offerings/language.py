"""The patch language. The build runs the script's own helpers, so the two cannot disagree."""

import types
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

from bp_crossplane.blueprint.scripts import Bundle, load_script
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import FieldPath, Json


class Patch(Protocol):
    """What the build reads of a patch."""

    is_to_composite: bool
    sources: list[str]
    target: str


class Language(Protocol):
    """The names that the build takes from the helpers of functions/offering.py.

    Its functions fail with a ValueError that says why.
    """

    CONVERSIONS: Mapping[tuple[str, str], object]
    MAX_EXACT: int
    MERGE_POLICIES: Mapping[str, object]
    OPERATIONS: Mapping[str, Mapping[str, tuple[str, object]]]
    PATCH_TYPES: Mapping[str, tuple[bool, bool]]
    STRING_CONVERSIONS: Mapping[str, object]
    TRANSFORMS: Mapping[str, object]
    WILDCARD: str
    Patch: Callable[[Json], Patch]
    expand_path: Callable[[Any, FieldPath], list[FieldPath]]
    operation_of: Callable[[str, Json], str]
    parse_boolean: Callable[[str], bool]
    parse_path: Callable[[str], FieldPath]
    plan_format: Callable[[str, int], list[int]]
    write_path: Callable[[Any, FieldPath, Any], None]


def load_language(bundle: Bundle) -> Language:
    try:
        modules = load_script(bundle.text()).modules
    except Exception as error:
        raise InputError(f"functions/offering.py or a helper raises {error!r}; mend it") from error
    helpers = [vars(module) for name, module in modules.items() if name.startswith("shared.")]
    names = {name: value for helper in helpers for name, value in helper.items()}
    return cast(Language, types.SimpleNamespace(**names))
