"""The guards on switching a sovereign's plane and on removing a sovereign."""

from collections.abc import Mapping, Sequence

from bp_crossplane.manifests import Identity, Level, some
from bp_crossplane.plan.model import Change, Hazard, HazardType


def entering_crossplane(
    levels: Mapping[Identity, Level | None], native: Sequence[Change]
) -> tuple[Hazard, ...]:
    """Judge a switch to crossplane by its claims' levels and by what the native plane loses."""
    writing = [str(identity) for identity, level in levels.items() if level != Level.OBSERVE]
    reasons, steps = _native_losses(native)
    if writing:
        reasons.append(f"{some(writing)} would not come in at Observe")
    if not reasons:
        return ()
    steps.append(
        "Switch to crossplane, with only claims that adopt their resource at management: Observe."
    )
    if writing:
        steps.append("Once status.drift is empty, raise management, and add the other claims.")
    return (Hazard(HazardType.PLANE, "; ".join(reasons), tuple(steps)),)


def leaving_crossplane(
    levels: Mapping[Identity, Level | None], last_step: str
) -> tuple[Hazard, ...]:
    """Judge a switch to native, or a removal, by the claims that the base still has."""
    if not levels:
        return ()
    steps = []
    if high := [str(each) for each, level in levels.items() if level and level.may_update]:
        steps.append(f"Lower {some(high)} to management: Observe, and let that be applied.")
    owners = [str(each) for each, level in levels.items() if level is None]
    loss = f" That deletes what was made for {some(owners)}." if owners else ""
    steps += [f"Remove the claims, and let Flux prune them.{loss}", last_step]
    why = (
        f"the base still has {some(map(str, levels))}, which would stay in the cluster but "
        "no longer follow Git"
    )
    return (Hazard(HazardType.PLANE, why, tuple(steps)),)


def leaving_native(native: Sequence[Change], last_step: str) -> tuple[Hazard, ...]:
    """Judge the removal of a native sovereign by what pruning its objects would destroy."""
    reasons, steps = _native_losses(native)
    return (Hazard(HazardType.PLANE, reasons[0], (*steps, last_step)),) if reasons else ()


def _native_losses(native: Sequence[Change]) -> tuple[list[str], list[str]]:
    losses = [change for change in native if change.action == "destroyed"]
    if not losses:
        return [], []
    names = some(f"{change.kind} {change.name}" for change in losses)
    step = f"Change nothing else, and mark {names} so that deletion leaves the cloud resource."
    return [f"pruning {names} would take the cloud resource along"], [step]
