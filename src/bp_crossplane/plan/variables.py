"""Changes to postBuild variables whose values Git does not show, such as those in a Secret.

An object that uses one reads `${NAME}` in both revisions, so comparing the two finds nothing.
"""

from collections.abc import Iterator

from bp_crossplane.fleet import Sovereign
from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.fleet.substitution import variable_sources
from bp_crossplane.manifests import Identity, field, some
from bp_crossplane.plan.model import Change, Hazard, object_name, place_of
from bp_crossplane.plan.revisions import SovereignAtRevision


def hidden_edits(before: SovereignAtRevision, after: SovereignAtRevision) -> Iterator[Change]:
    """Report each guarded object that may get another value for a hidden variable."""
    for key, new in after.sovereign.delivered.items():
        old = before.sovereign.delivered.get(key)
        changed = [
            name
            for name in new.unknown_variables
            if old and _origin(before.sovereign, old, name) != _origin(after.sovereign, new, name)
        ]
        if changed and _is_guarded(after, new):
            hazard = Hazard.unknown(f"it may get another {some(changed)}, which Git does not show")
            name, source = object_name(Identity.of(new.document.data)), place_of(new.document)
            yield Change("affected", key.kind, name, hazards=(hazard,), source=source)


def _origin(sovereign: Sovereign, found: Delivered, name: str) -> list[object]:
    """Return what decides a variable: each source that Git lacks, and each value that it has."""
    origin: list[object] = []
    for wanted in variable_sources(found.applier.document):
        if source := sovereign.delivered.get(wanted):
            values = (field(source.document.data, it, name) for it in ("data", "stringData"))
            origin += (each for each in values if each is not None)
        else:
            origin.append(wanted)
    return origin


def _is_guarded(side: SovereignAtRevision, found: Delivered) -> bool:
    """Tell whether an object is a claim, decides what becomes of claims, or may be renamed."""
    data = found.document.data
    return bool(
        side.blueprint.api_of(data)
        or (side.delivery and side.delivery.role_of(data))
        or "${" in str(found.identity)
    )
