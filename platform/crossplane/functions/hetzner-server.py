"""A server and its place in private networks.

A new server lists its networks itself, so that they are there when cloud-init runs. An import does
not read that list, so a server that exists has an attachment for each.
"""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, present, run
from shared.drift import difference, mirror
from shared.hetzner import NETWORK_API, SERVER_API, Parent, hetzner_kind, referred_id
from shared.hetzner_objects import reported
from shared.hetzner_secrets import secret_text
from shared.hetzner_usages import BY_LABEL, used_by
from shared.parts import Parts

SERVER = hetzner_kind(SERVER_API, "Server")
ATTACHMENT = hetzner_kind(SERVER_API, "NetworkAttachment")
CREATE_ONLY = ("image", "userData", "sshKeys", "publicNet")
SECONDS_BETWEEN_STATUS_CHECKS = 30


def read_user_data(xr: Composite) -> str | None:
    """Return the cloud-init text, or None while its Secret cannot be used."""
    if "userDataFrom" not in xr.parameters:
        return str(xr.parameters.get("userData", ""))
    return secret_text(xr, "userDataFrom", invalid="InvalidUserData")


def public_net(stated: Json) -> Json:
    """Spell `publicNet` as the provider does."""
    return {
        name.removesuffix("Id"): int(value) if name.endswith("Id") else value
        for name, value in stated.items()
    }


def create_only_fields(server: Parent) -> Json | None:
    """Return what only creation reads, or None while some of it is missing."""
    if server.adopted:
        return {}
    if not server.is_new:
        # The creation has begun with these.
        return mirror(server.sent, CREATE_ONLY)
    parameters = server.xr.parameters
    refs = parameters.get("sshKeyRefs", [])
    referred = server.references.resolve_all("HetznerSSHKey", refs, "sshKeyId")
    user_data = read_user_data(server.xr)
    image = parameters.get("image") or server.references.resolve(
        "HetznerSnapshot", parameters["imageRef"]["name"], "snapshotId"
    )
    if referred is None or user_data is None or image is None:
        return None
    first = [parameters["sshKeyName"]] if "sshKeyName" in parameters else []
    keys = [*first, *parameters.get("sshKeyNames", []), *parameters.get("sshKeyIds", []), *referred]
    return {
        "image": image,
        "userData": user_data or None,
        "sshKeys": list(dict.fromkeys(keys)) or None,
        "publicNet": [public_net(parameters["publicNet"])] if "publicNet" in parameters else None,
    }


def wanted_networks(server: Parent) -> list[Json] | None:
    """List the networks, the primary one first, or None while a reference is open."""
    parameters = server.xr.parameters
    holders = parameters.get("additionalNetworks", [])
    if "networkId" in parameters or "networkRef" in parameters:
        holders = [parameters, *holders]
    ids = [referred_id(server, holder, "network", "HetznerNetwork") for holder in holders]
    if None in ids:
        return None
    if len(set(ids)) < len(ids):
        server.xr.not_ready("InvalidNetworks", "Two entries name one network; remove one.")
        return None
    return [
        present(
            {
                "networkId": int(network_id or 0),
                "ip": holder.get("privateIp"),
                "aliasIps": holder.get("aliasIps"),
            }
        )
        for network_id, holder in zip(ids, holders, strict=True)
    ]


def wanted_firewalls(server: Parent) -> list[int] | None:
    """List the firewalls' IDs, or None while a reference is open."""
    parameters = server.xr.parameters
    refs = parameters.get("firewallRefs", [])
    referred = server.references.resolve_all("HetznerFirewall", refs, "firewallId")
    if referred is None:
        return None
    return sorted({int(text) for text in [*parameters.get("firewallIds", []), *referred]})


def firewalls_by_label(server: Parent, wanted: list[int]) -> list[int]:
    """List the further firewalls that the server has through their claims' label selectors."""
    further = {*(server.live.get("firewallIds") or [])} - {*wanted}
    found = server.xr.fetch_all(NETWORK_API, "Firewall", BY_LABEL) if further else []
    selecting = {
        int(live["id"])
        for live in map(reported, found)
        if live and server.id not in [str(it.get("server")) for it in live.get("applyTo") or []]
    }
    return sorted(further & selecting)


def wanted_placement_group(server: Parent) -> int | None:
    """Return the placement group's ID, 0 for none, or None while its object has no ID."""
    parameters = server.xr.parameters
    if "placementGroupRef" in parameters:
        found = referred_id(server, parameters, "placementGroup", "HetznerPlacementGroup")
        return int(found) if found else None
    name = parameters.get("placementGroupName")
    if not name:
        return int(parameters.get("placementGroupId", 0))
    group = server.xr.fetch(SERVER_API, "PlacementGroup", name)
    published = (group.status.get("atProvider") or {}).get("id") if group else None
    found = server.references.settle("PlacementGroup", name, group, published)
    return int(found) if found else None


def type_to_send(server: Parent) -> str:
    """Return the claimed type, or the live one if Hetzner has refused the resize.

    Each attempt powers the server off, so a refused one is not repeated.
    """
    claimed: str = server.xr.parameters["serverType"]
    live: str = server.live.get("serverType", "")
    error = server.updates.refusal("serverType", claimed, is_pending=live != claimed)
    if not (error and live):
        return claimed
    server.drift.append(difference("serverType", claimed, live))
    server.xr.not_ready(
        "ResizeRefused",
        f"The resize to {claimed} failed, and is not tried again: {error} Set serverType back to "
        f"{live}, or to another type.",
    )
    return live


def report_power(server: Parent) -> None:
    """Keep a server that is not running from being Ready."""
    status = server.live.get("status") or "running"
    if status == "off":
        message = "The server is off. The provider cannot power it on: do that at Hetzner."
        server.xr.not_ready("ServerOff", message)
    elif status != "running":
        server.probe_every = SECONDS_BETWEEN_STATUS_CHECKS
        server.xr.not_ready("Waiting", f"The server is {status}.")


def stated_image(server: Parent) -> str | None:
    """Return the image, unless Hetzner's answer could not be compared with it."""
    image: str | None = server.xr.parameters.get("image")
    if image is None:
        return None
    live = server.live.get("image") or ""
    # A deleted snapshot reads back as nothing, and an official image always by its name.
    incomparable = not live or (image.isdigit() and not live.isdigit())
    return None if server.live and incomparable else image


def compose_main(server: Parent, networks: list[Json] | None) -> None:
    """Ask for the server itself, but for a new one only when all that it needs is known."""
    parameters = server.xr.parameters
    firewalls, group = wanted_firewalls(server), wanted_placement_group(server)
    create_only = create_only_fields(server)
    if create_only is None or (server.is_new and None in (networks, firewalls, group)):
        server.withhold()
        return
    unread = create_only | {"keepDisk": parameters["keepDisk"]}
    if not server.adopted:
        unread["network"] = server.sent.get("network") if networks is None else networks or None
        if firewalls is None:
            unread["firewallIds"] = server.sent.get("firewallIds")
    # The stated firewalls are the exact set, and Hetzner refuses to detach one of these.
    by_label = firewalls_by_label(server, firewalls or [])
    stated = {
        "serverType": type_to_send(server),
        "image": stated_image(server),
        "location": parameters["region"],
        "backups": parameters.get("backups"),
        # Hetzner wants the two protections equal.
        "deleteProtection": parameters.get("deleteProtection"),
        "rebuildProtection": parameters.get("deleteProtection"),
        "firewallIds": sorted(firewalls + by_label) if firewalls else None,
        "placementGroupId": group or None,
    }
    report_power(server)
    server.compose(stated, unread=unread)
    # A firewall is in use until it is detached. With none stated, the claim detaches none.
    in_use = by_label if firewalls == [] else server.live.get("firewallIds")
    server.used |= used_by({"firewallIds": in_use})


def compose_server(xr: Composite) -> None:
    """Ask for the server and, once it exists, for its network attachments."""
    server = Parent(xr, "server", SERVER)
    networks = wanted_networks(server)
    compose_main(server, networks)

    parts = Parts(server, ATTACHMENT)
    if networks is None:
        parts.leave_undecided("network-")
    addresses = []
    for entry in networks or []:
        key = f"network-{entry['networkId']}"
        if server.id:
            identity = {"serverId": int(server.id), "networkId": entry["networkId"]}
            parts.add(
                key,
                ATTACHMENT,
                identity,
                {"ip": entry.get("ip"), "aliasIps": entry.get("aliasIps")},
            )
        addresses.append(parts.live(key).get("ip"))

    # A load balancer can only target a private address that exists.
    xr.status["serverId"] = server.published_id if all(addresses) else None
    xr.status["privateIPv4"] = addresses[0] if addresses else None
    xr.status["publicIPv4"] = server.live.get("ipv4Address") or None
    xr.status["publicIPv6"] = server.live.get("ipv6Address") or None
    xr.status["notCreated"] = (server.made and server.id is None) or None
    xr.status["leavesResource"] = server.would_be_left or None
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_server)
