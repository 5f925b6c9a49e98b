"""Names that version 0.1.0 exported from this package, and the modules above it that have them."""

_MOVED = """CONDITION RESOURCE_KEY CompositionError Lookup Rendered Requirement composite_for
    is_placeholder_id reconcile""".split()  # noqa: SIM905
_REPLACED = """Identity Placeholders Preview Provider admit_documents check_files compose_claims
    describe identity_of live_through obliging_provider placeholder_id""".split()  # noqa: SIM905

HOMES = {
    **dict.fromkeys(_MOVED, "bp_crossplane.simulate"),
    **dict.fromkeys(_REPLACED, "bp_crossplane.simulate.released"),
}
