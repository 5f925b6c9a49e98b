"""Like servers from one claim. Each is a composite of its own, and so is each placement group."""

import hashlib

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import CONDITION, EXTERNAL_NAME, Composite, Json, Observed, present, run
from shared.hetzner_children import MADE_FROM, Children
from shared.hetzner_pools import POOL_LABEL, Member, members
from shared.hetzner_secrets import secret_content
from shared.managed import has_answered, is_healthy
from shared.references import References

SERVER, PLACEMENT_GROUP = "XHetznerServer", "XHetznerPlacementGroup"
# A member keeps these from its creation, and is outdated once a new one would get others.
TEMPLATE = ("image", "region", "sshKeyNames", "sshKeyIds", "publicNet", "userData", "userDataFrom")
KEPT = (*TEMPLATE, "networkId", "placementGroupId")
PASSED_ON = ("role", "sovereignFQDN", "keepDisk", "backups", "deleteProtection")
# The member's parameter that each becomes, the claim's kind, and the field that it publishes.
SINGLE_REFERENCES = {
    "networkRef": ("networkId", "HetznerNetwork", "networkId"),
    "imageRef": ("image", "HetznerSnapshot", "snapshotId"),
}


def chosen(fields: Json, *names: str) -> Json:
    """Copy those of the named fields that are set."""
    return present({name: fields.get(name) for name in names})


def level_of(xr: Composite) -> str:
    """Return the level in force. Taking adopted members off the list does not raise it."""
    is_adopted = chosen(xr.parameters, "adoptedMembers", "adoptedPlacementGroups") or any(
        EXTERNAL_NAME in each.annotations for each in (xr.itself, *xr.observed.values())
    )
    return str(xr.spec.get("management") or ("Observe" if is_adopted else "Own"))


def ids_of(xr: Composite, stem: str, kind: str) -> list[str] | None:
    """Join `<stem>Ids` and the IDs of `<stem>Refs`; None while a reference is open."""
    refs = xr.parameters.get(f"{stem}Refs", [])
    referred = References(xr, None).resolve_all(kind, refs, f"{stem}Id")
    return None if referred is None else sorted({*xr.parameters.get(f"{stem}Ids", []), *referred})


def user_data_digest(xr: Composite) -> str | None:
    """Tell one content of the user data's Secret from another, and nothing more of it."""
    source = xr.parameters.get("userDataFrom")
    content = secret_content(xr, source["secretKeyRef"]) if source else b""
    salt = xr.itself.metadata.get("uid", "").encode()
    return hashlib.sha256(salt + content).hexdigest()[:12] if content else None


def type_of(child: Observed) -> str:
    """Return the type that a member has been told to have or, if it only observes, that it has."""
    drift = child.status.get("drift", []) if child.spec["management"] == "Observe" else []
    live = [entry["live"] for entry in drift if entry["field"] == "serverType"]
    return str(live[0] if live else child.spec["parameters"]["serverType"])


def cannot_be_made(child: Observed) -> bool:
    """Tell whether a member has no server, and not just because it has had no time."""
    is_stuck = child.condition(CONDITION).get("reason") != "Waiting"
    return bool(child.status.get("notCreated")) and is_stuck and has_answered(child)


class Pool:
    """What a pool's claim asks for, with its references resolved. Members keep the last values."""

    def __init__(self, xr: Composite) -> None:
        self.xr, self.level, parameters = xr, level_of(xr), xr.parameters
        self.children = Children(xr, SERVER, PLACEMENT_GROUP)
        self.members = members(parameters)
        self.adopted = {each["name"]: each for each in parameters.get("adoptedMembers", [])}
        self.labels = parameters.get("labels", {}) | {POOL_LABEL: parameters["name"]}
        self.firewalls = ids_of(xr, "firewall", "HetznerFirewall")
        keys = ids_of(xr, "sshKey", "HetznerSSHKey")
        referred = {
            parameter: References(xr, None).resolve(kind, parameters[ref]["name"], published)
            for ref, (parameter, kind, published) in SINGLE_REFERENCES.items()
            if ref in parameters
        }
        self.is_resolved = None not in (self.firewalls, keys, *referred.values())
        self.template = chosen(parameters, *KEPT) | referred | {"sshKeyIds": keys or None}
        self.user_data = user_data_digest(xr)
        self.resizing = self._next_to_resize()

    def compose_groups(self) -> dict[str, str | None]:
        """Ask for the placement groups that members have or need. Returns their IDs by name."""
        xr, ids = self.xr, {}
        adopted = {it["name"]: it["id"] for it in xr.parameters.get("adoptedPlacementGroups", [])}
        for member in self.members:
            name, key = member.group, f"placement-group-{member.group}"
            group = xr.observed.get(key)
            is_needed = member.name not in self.adopted and self.level != "Observe"
            if name not in ids and (group or is_needed or name in adopted):
                stated = chosen(xr.parameters, "sovereignFQDN") | {
                    "name": name,
                    "labels": self.labels,
                }
                marks = present({EXTERNAL_NAME: adopted.get(name)})
                self.children.add(key, PLACEMENT_GROUP, self.level, stated, marks)
                ids[name] = group.status.get("placementGroupId") if group else None
        return ids

    def compose_member(self, member: Member, group_id: str | None) -> Json:
        """Ask for a member if it is there or can be made. Returns its entry for the status."""
        key = member.name
        child, adopted = self.xr.observed.get(key), self.adopted.get(key, {})
        as_new = present(self.template | {"region": member.region, "placementGroupId": group_id})
        if child:
            kept = chosen(child.spec["parameters"], *KEPT)
        elif self.is_resolved and adopted:
            kept = as_new | chosen(adopted, "image", "region") | {"placementGroupId": None}
        elif self.is_resolved and group_id and self.level != "Observe":
            kept = as_new
        else:
            self._report_missing(key)
            return {"name": key, "ready": False}

        made_from = child.annotations.get(MADE_FROM) if child else None
        is_outdated = self.is_resolved and chosen(kept, *TEMPLATE) != chosen(as_new, *TEMPLATE)
        # One that has no server is started afresh, or a misspelt image could never be corrected.
        if not (child and is_outdated and cannot_be_made(child) and self.level != "Observe"):
            is_unread = not adopted and (child is None or child.status.get("notCreated"))
            marks = {
                EXTERNAL_NAME: adopted.get("id"),
                MADE_FROM: self.user_data if is_unread else None,
            }
            stated = present(kept | self._changeable(key, child) | {"name": key})
            self.children.add(key, SERVER, self._level_of(child, adopted), stated, present(marks))

        is_outdated |= bool(made_from and self.user_data and made_from != self.user_data)
        entry = chosen(child.status if child else {}, "serverId", "publicIPv4", "privateIPv4")
        entry |= chosen(kept, "region", "image")
        return entry | {"name": key, "ready": is_healthy(child), "outdated": is_outdated}

    def _changeable(self, key: str, child: Observed | None) -> Json:
        """Return what an existing member follows the claim in."""
        fields = chosen(self.xr.parameters, "serverType", *PASSED_ON)
        fields |= {"labels": self.labels, "firewallIds": self.firewalls or None}
        if child and self.firewalls is None:
            fields |= chosen(child.spec["parameters"], "firewallIds")
        has_to_wait = self.level != "Observe" and key != self.resizing
        if child and has_to_wait and not child.status.get("notCreated"):
            fields["serverType"] = type_of(child)
        return fields

    def _level_of(self, child: Observed | None, adopted: Json) -> str:
        """Keep a member observing until its live type is known, or all might be resized at once."""
        if child is None:
            return "Observe" if adopted else self.level
        has_reported = has_answered(child) and chosen(
            child.status, "serverId", "drift", "notCreated"
        )
        return self.level if has_reported or child.spec["management"] != "Observe" else "Observe"

    def _next_to_resize(self) -> str | None:
        """Choose the member to give the new type: one that differs, while all others are Ready."""
        xr, wanted = self.xr, self.xr.parameters["serverType"]
        there = {it.name: xr.observed[it.name] for it in self.members if it.name in xr.observed}
        behind = [key for key, child in there.items() if type_of(child) != wanted]
        down = [key for key, child in there.items() if not is_healthy(child)]
        if behind and self.level != "Observe":
            blocked = f" It goes on once these are Ready: {', '.join(down)}." if down else ""
            xr.not_ready("WaitingForResize", f"Members left to resize: {len(behind)}.{blocked}")
        return next((key for key in behind if {*down} <= {key}), None)

    def _report_missing(self, name: str) -> None:
        if self.level == "Observe" and name not in self.adopted:
            self.xr.not_ready(
                "NothingToObserve",
                f"management is Observe, so {name} is not made. List it in adoptedMembers, "
                "lower count, or raise management.",
            )
        else:
            self.xr.not_ready("Waiting", f"{name} is waiting for what it refers to.")


def compose_pool(xr: Composite) -> None:
    """Ask for the placement groups, then for the members, and remove what is left over."""
    if EXTERNAL_NAME in xr.itself.annotations:
        message = "A pool has no external name. Write the claim anew, with adoptedMembers."
        xr.not_ready("InvalidExternalName", message)
    pool = Pool(xr)
    groups = pool.compose_groups()
    entries = [pool.compose_member(it, groups.get(it.group)) for it in pool.members]
    # Switching the protection off reaches a member whose removal is waiting for just that.
    pool.children.finish(pool.level, {SERVER: chosen(xr.parameters, "deleteProtection")})
    outdated = sum(each.get("outdated", False) for each in entries)
    xr.status |= {
        "management": pool.level,
        "labelSelector": f"{POOL_LABEL}={xr.parameters['name']}",
        "members": entries,
        "readyMembers": sum(each["ready"] for each in entries),
        "outdatedMembers": outdated,
        "placementGroups": [present({"name": name, "id": it}) for name, it in groups.items()],
    }
    xr.summary = f"Members: {len(entries)} Ready, {outdated} outdated."


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_pool)
