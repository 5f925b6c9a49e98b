"""Whether a composed resource's status can be believed, and whether a Release has failed for good.

Follows provider-helm v1.4.0, with its default poll interval and timeout of ten minutes each.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from shared.core import Json, Observed

_CROSSPLANE_MANAGER = "apiextensions.crossplane.io/composed"
_INSTALL_TIMES = [f"crossplane.io/external-create-{it}" for it in ("pending", "failed")]
_TIME_FOR_LAST_TRY = timedelta(minutes=12)


def is_applied(desired: Json, existing: Observed) -> bool:
    """Tell whether the resource already has the spec that this run asks for."""
    spec = desired.get("spec") or {}
    return _holds(existing.spec, spec) and _names_all(spec, _last_applied(existing))


def has_given_up(release: Observed) -> bool:
    """Tell whether provider-helm leaves a failed Release, which it calls Synced, as it is."""
    state = (release.status.get("atProvider") or {}).get("state")
    limit = release.spec.get("rollbackLimit")
    if limit is None:
        return state == "failed"
    is_broken = state in ("failed", "pending-install", "pending-upgrade")
    is_used_up = release.status.get("failed", 0) >= limit
    return is_broken and is_used_up and not (limit and _may_install_again(release))


def _may_install_again(release: Observed) -> bool:
    """The provider tries once more after its last rollback, and its status does not show that."""
    times = [release.annotations[key] for key in _INSTALL_TIMES if key in release.annotations]
    now = datetime.now(UTC)
    return any(now - datetime.fromisoformat(time) < _TIME_FOR_LAST_TRY for time in times)


def _holds(actual: Any, wanted: Any) -> bool:
    """Compare, but allow for the fields that the API server, the provider or a person has added."""
    if isinstance(wanted, dict) and isinstance(actual, dict | None):
        return all(_holds((actual or {}).get(name), each) for name, each in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list | None):
        return len(actual or []) == len(wanted) and all(map(_holds, actual or [], wanted))
    return wanted is None or bool(actual == wanted)


def _last_applied(existing: Observed) -> Json:
    """Return the fields of the spec that Crossplane has set, so that a removal can be seen."""
    for entry in existing.metadata.get("managedFields") or []:
        if entry.get("manager", "").startswith(_CROSSPLANE_MANAGER):
            return _field_names(entry["fieldsV1"].get("f:spec", {}))
    # Nothing has managed the fields of a simulated Release, and only we write its values.
    values = (existing.spec.get("forProvider") or {}).get("values")
    return {"forProvider": {"values": values}} if values else {}


def _field_names(fields: Json) -> Json:
    return {key[2:]: _field_names(inner) for key, inner in fields.items() if key.startswith("f:")}


def _names_all(wanted: Any, fields: Any) -> bool:
    if not isinstance(fields, dict) or not fields:
        return True
    return isinstance(wanted, dict) and all(
        name in wanted and _names_all(wanted[name], inner) for name, inner in fields.items()
    )
