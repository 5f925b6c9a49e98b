"""Finds a Composition that would compose more if a provider reported more than its table says."""

import functools
import re
from collections.abc import Callable, Iterator

from bp_crossplane.blueprint import Blueprint
from bp_crossplane.manifests import Json, field, mappings_at, text_at
from bp_crossplane.simulate.engine import CompositionError, Rendered
from bp_crossplane.simulate.provider import policies_of


def unreported_gaps(
    blueprint: Blueprint,
    composition: Json | None,
    observed: dict[str, Json],
    reconcile: Callable[[dict[str, Json]], Rendered],
) -> Iterator[str]:
    """Reconcile once more, as if each kind without `reports` reported all that the script names."""
    steps = mappings_at(composition, "spec", "pipeline")
    fuller = {}
    for key, resource in observed.items():
        table, live = blueprint.table_of(resource), field(resource, "status", "atProvider")
        if table and table.reports is None and live is not None:
            names = {name for step in steps for name in _names(text_at(step, "input", "script"))}
            extra = dict.fromkeys(names - table.for_provider.keys(), "placeholder")
            fuller[key] = resource | {"status": resource["status"] | {"atProvider": extra | live}}
    if not fuller:
        return
    kinds = " and ".join(sorted({each["kind"] for each in fuller.values()}))
    try:
        resources = reconcile(observed | fuller).resources
    except CompositionError:
        yield f"it reads fields of {kinds} that no kind table reports"
        return
    more = [
        k for k, it in resources.items() if k not in observed and policies_of(it) != {"Observe"}
    ]
    if more:
        yield f"it composes {more[0]} only once {kinds} reports more than its kind table says"


@functools.lru_cache(maxsize=64)
def _names(script: str) -> frozenset[str]:
    return frozenset(re.findall(r"""(?<=["'])\w+""", script))
