"""Objects that more than one applier has. The rest of the plan follows only the first copy.

In a cluster each applier writes its own copy in turn, and prunes the object when it drops its copy.
"""

from collections.abc import Iterator

from bp_crossplane.fleet import Sovereign
from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.manifests import Identity, some
from bp_crossplane.plan.model import Change, Hazard, object_name, place_of
from bp_crossplane.plan.objects import is_inert


def contested(before: Sovereign, after: Sovereign) -> Iterator[Change]:
    """Report a further copy that is pruned, and copies that come to differ."""
    had, has = _copies(before), _copies(after)
    for key in had | has:
        old, new = had.get(key, {}), has.get(key, {})
        if max(len(old), len(new)) < 2 or is_inert(key):
            continue
        further = list(old.items())[1:]
        pruned = [it for at, it in further if at not in new and _may_be_pruned(it, after)]
        was, will_be = ([it.document.data.get("spec") for it in at.values()] for at in (old, new))
        if pruned:
            found, why = pruned[0], f"{pruned[0].applier.identity} drops its copy, and may prune it"
        elif was != will_be and any(each != will_be[0] for each in will_be):
            found, why = [*new.values()][-1], f"{some(map(str, new))} apply different copies of it"
        else:
            continue
        name, source = object_name(Identity.of(found.document.data)), place_of(found.document)
        yield Change("affected", key.kind, name, hazards=(Hazard.unknown(why),), source=source)


def _copies(sovereign: Sovereign) -> dict[Identity, dict[Identity, Delivered]]:
    """Return each object's copies by their appliers. The one that the plan follows is first."""
    copies = {key: {it.applier.identity: it} for key, it in sovereign.delivered.items()}
    for applier in sovereign.appliers.values():
        for each in applier.objects:
            copies[each.identity].setdefault(applier.identity, each)
    return copies


def _may_be_pruned(copy: Delivered, after: Sovereign) -> bool:
    old, new = copy.applier, after.appliers.get(copy.applier.identity)
    deletes = (old.prunes or new.prunes) if new else old.deletes_on_removal
    return deletes and not copy.keeps_on_prune
