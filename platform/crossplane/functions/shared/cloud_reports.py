"""What a claim on AWS, Azure or GCP says of its resources: why it is not Ready, and its drift."""

from shared.cloud_resource import FOUND, LOST, MADE, TAKEN, Tracked
from shared.core import EXTERNAL_NAME, Composite, Json
from shared.drift import difference
from shared.managed import is_absent, is_healthy, provider_error


def report(
    xr: Composite, tracked: Tracked, allowed: list[str], *, adopts: bool, level: str
) -> bool:
    """Tell whether a resource is ready, and if it is not, say why on the claim."""
    # At Observe a part that does not exist is drift, like any other difference.
    if level == "Observe" and _is_missing_part(tracked):
        return True
    problem = _lasting_problem(xr, tracked, allowed, adopts=adopts) or _delay(tracked, allowed)
    if problem:
        xr.not_ready(*problem)
    return not problem


def report_drift(xr: Composite, resources: list[Tracked]) -> None:
    """Publish each difference between the claim and the resources that are its own."""
    drift: list[Json] = []
    for each in resources:
        if _is_missing_part(each):
            drift.append({"field": each.key, "claimed": "present", "live": "absent"})
        for path in each.differences if each.origin not in (TAKEN, LOST) else ():
            drift.append(difference(path, *each.contrast(path)) | {"field": f"{each.key}.{path}"})
    if drift:
        xr.status["drift"] = drift
        names = ", ".join(entry["field"] for entry in drift)
        xr.summary = f"Observed only. The cloud differs from the claim in: {names}."


def _is_missing_part(tracked: Tracked) -> bool:
    role = tracked.role
    return tracked.is_absent and not role.has_own_name and (role.is_restored or not tracked.origin)


def _title(tracked: Tracked) -> str:
    return f"{tracked.asked.type_meta[1]} {tracked.asked.name or tracked.key}"


def _lasting_problem(
    xr: Composite, tracked: Tracked, allowed: list[str], *, adopts: bool
) -> tuple[str, str] | None:
    """Find what only a person can mend."""
    title = _title(tracked)
    is_gone = tracked.is_absent or is_absent(tracked.witness)
    if tracked.origin in (TAKEN, LOST) and not tracked.is_absent:
        return "NameTaken", (
            f"{title} exists, and this claim is not known to have made it, so nothing is written. "
            f"Choose another name in a new claim, or adopt it with the annotation {EXTERNAL_NAME}: "
            f"{xr.parameters['name']}."
        )
    if is_gone and (tracked.origin == LOST or _was_seen(tracked)):
        return "ResourceGone", (
            f"{title} no longer exists, and is not created again, since it would come back empty. "
            "Restore it and adopt it, or delete the claim and create it again."
        )
    if is_gone and adopts and tracked.role.has_own_name and "Create" not in allowed:
        return "NotFound", (
            f"{title} was not found, and a claim that adopts never creates it. Check the name, "
            "the place and the ProviderConfig."
        )
    if tracked.mismatched:
        clauses = [
            "{0} {2!r}, not {1!r}".format(path, *tracked.contrast(path))
            for path in tracked.mismatched
        ]
        return "IdentityMismatch", (
            f"{title} has {', and '.join(clauses)}. That cannot change in place, so it is only "
            "observed. Write the claim as the resource is."
        )
    return None


def _was_seen(tracked: Tracked) -> bool:
    return tracked.origin in (MADE, FOUND) and not tracked.role.is_restored


def _delay(tracked: Tracked, allowed: list[str]) -> tuple[str, str] | None:
    """Find what the provider has yet to do, or fails at."""
    title, observed = _title(tracked), tracked.observed
    if tracked.is_verified and is_healthy(observed) and "Update" not in allowed:
        return None
    if not tracked.is_absent and (error := provider_error(observed)):
        return "ProviderError", f"{title}: {error}"
    if "Update" in allowed:
        return "Waiting", f"Updating {title}: {', '.join(tracked.pending()) or 'nearly done'}."
    if "Create" in allowed and not tracked.live:
        return "Waiting", f"Creating {title}."
    return "Waiting", f"Waiting for {title}."
