"""Names that version 0.1.0 exported from this package, and that now live above it."""

import importlib
from typing import Any

_MOVED = """CONDITION RESOURCE_KEY CompositionError Lookup Rendered Requirement composite_for
    is_placeholder_id reconcile""".split()  # noqa: SIM905
_REPLACED = """Identity Placeholders Preview Provider admit_documents check_files compose_claims
    describe identity_of live_through obliging_provider placeholder_id""".split()  # noqa: SIM905
NAMES = _MOVED + _REPLACED


def __getattr__(name: str) -> Any:
    if name not in NAMES:
        raise AttributeError(f"module 'bp_crossplane.blueprint' has no attribute {name!r}")
    module = "bp_crossplane.simulate" if name in _MOVED else "bp_crossplane.simulate.released"
    return getattr(importlib.import_module(module), name)
