"""What `bp adopt --from-cluster` records of a pool, which has no external name."""

from bp_crossplane.adopt.recovery import Ids, differs
from bp_crossplane.manifests import Json, mappings_at

# By parameter: the status list that it comes from, that list's ID, and what else to keep. A member
# keeps its image and region when the pool's change.
_LISTS = {
    "adoptedMembers": ("members", "serverId", ("image", "region")),
    "adoptedPlacementGroups": ("placementGroups", "id", ()),
}


def ids_of(claim: Json, live: Json) -> Ids | None:
    """Return the members and placement groups that a pool in Git does not list yet."""
    if not claim["kind"].endswith("HetznerServerPool"):
        return None
    if "members" not in live.get("status", {}):
        return Ids(pending=["the pool"])
    parameters: Json = {}
    pending, conflicts, obsolete = [], [], []
    for parameter, (reported, id_field, kept) in _LISTS.items():
        listed = {it.get("name"): it for it in mappings_at(claim, "spec", "parameters", parameter)}
        for entry in mappings_at(live, "status", reported):
            name, found = entry["name"], entry.get(id_field)
            if name in listed:
                if differs(written := listed.pop(name).get("id"), found):
                    conflicts.append(
                        f"Git gives {name} the ID {written} and the cluster {found}; "
                        f"correct {parameter}"
                    )
            elif found:
                facts = {key: entry[key] for key in kept if key in entry}
                parameters.setdefault(parameter, []).append({"name": name, "id": found} | facts)
            else:
                pending.append(f"{name} in {reported}")
        obsolete += [f"{name} of {parameter}" for name in listed]
    addition = {"spec": {"parameters": parameters}} if parameters else {}
    return Ids(addition, pending, conflicts, obsolete)
