"""Load balancers, with their network, targets and services."""

import dataclasses

from bp_crossplane.adopt import Attributes, Inventory, Link, PartAdopter, Resource, without_unset
from bp_crossplane.manifests import Json

from .common import (
    LOAD_BALANCER_GROUP,
    hetzner_adopter,
    location,
    network_id,
    network_link,
    read_location_back,
    server_link,
)


def load_balancer(values: Attributes) -> Json:
    region = location(values)
    return {
        "type": values.need_text("load_balancer_type"),
        "region": region,
        "networkZone": None if region else values.need("location", values.text("network_zone")),
        "algorithm": values.block("algorithm").text("type"),
        "deleteProtection": values.flag("delete_protection") or None,
    }


def is_public(values: Attributes) -> bool:
    return values.flag("enable_public_interface") is not False


def add_network(parameters: Json, values: Attributes) -> None:
    entry = {
        "networkId": network_id(values),
        "privateIp": values.text("ip"),
        "publicInterface": None if is_public(values) else False,
    }
    if not parameters.keys() & {"networkId", "networkRef"}:
        parameters |= without_unset(entry)


def target_link(values: Attributes) -> Link:
    match values.text("type"):
        case "label_selector":
            return Link(f"target-labels-{values.need_text('label_selector')}")
        case "ip":
            return Link(f"target-ip-{values.need('ip', values.address('ip'))}")
    return server_link("target-server", values)


def add_target(parameters: Json, values: Attributes) -> None:
    match values.need_text("type"):
        case "label_selector":
            field, target = "targetLabelSelectors", values.need_text("label_selector")
        case "ip":
            field, target = "targetIps", values.need("ip", values.address("ip"))
        case _:
            field, target = "targetServerIds", values.need_id("server_id")
    parameters.setdefault(field, []).append(target)


def listen_port(values: Attributes) -> int:
    return values.need("listen_port", values.number("listen_port"))


def http_of(values: Attributes) -> Attributes:
    """The state may keep HTTP settings for tcp, where Hetzner has none."""
    return Attributes({}) if values.text("protocol") == "tcp" else values.block("http")


def add_service(parameters: Json, values: Attributes) -> None:
    service = {
        "protocol": values.need_text("protocol"),
        "listenPort": listen_port(values),
        "destinationPort": values.need("destination_port", values.number("destination_port")),
        "proxyProtocol": values.flag("proxyprotocol") or None,
        "healthCheck": health_check(values.block("health_check")),
        "http": http_settings(http_of(values)),
    }
    parameters.setdefault("services", []).append(without_unset(service))


def health_check(values: Attributes) -> Json:
    http = http_of(values)
    request = {
        "domain": http.text("domain"),
        "path": http.text("path"),
        "response": http.text("response"),
        "statusCodes": sorted(http.texts("status_codes")),
        "tls": http.flag("tls") or None,
    }
    return without_unset(
        {
            "protocol": values.text("protocol"),
            "port": values.number("port") or None,
            "interval": values.number("interval") or None,
            "timeout": values.number("timeout") or None,
            "retries": values.number("retries"),
            "http": without_unset(request),
        }
    )


def http_settings(values: Attributes) -> Json:
    return without_unset(
        {
            "certificateIds": values.ids("certificates"),
            "redirectHttp": values.flag("redirect_http") or None,
            "stickySessions": values.flag("sticky_sessions") or None,
            "cookieName": values.text("cookie_name"),
            "cookieLifetime": values.number("cookie_lifetime") or None,
        }
    )


def read_service_back(values: Attributes) -> Json:
    def http(holder: Attributes) -> Json:
        return {"http": http_of(holder).values or None}

    checks = [check.values | http(check) for check in values.blocks("health_check")]
    return http(values) | {"health_check": checks}


def complete(_inventory: Inventory, balancers: list[Resource]) -> None:
    for each in balancers:
        with each.refused_if_unreadable():
            complete_targets(each)


def complete_targets(balancer: Resource) -> None:
    """State the route that all targets take. If there is no one such, each keeps its own."""
    routes = set()
    for part in balancer.parts.values():
        if part.adopter is TARGET and part.attributes.text("type") != "ip":
            # The provider does not read this back into a load balancer's own `target` blocks.
            routes.add(part.shown.flag("use_private_ip") if part.instances else None)
            if server := part.attributes.number("server_id"):
                target = {"type": "server", "serverId": server}
                balancer.at_provider.setdefault("target", []).append(target)
    has_network = any(part.adopter is NETWORK_ATTACHMENT for part in balancer.parts.values())
    if routes == {False} or (routes == {True} and has_network):
        balancer.parameters["usePrivateIp"] = routes.pop()
    elif len(routes - {None}) > 1:
        balancer.omitted.append("use_private_ip, in which its targets differ")


NETWORK_ATTACHMENT = PartAdopter(
    "hcloud_load_balancer_network",
    parent="load_balancer_id",
    link=network_link,
    add_to=add_network,
    managed_kind=f"NetworkAttachment.{LOAD_BALANCER_GROUP}",
    read_back=lambda values: {
        "network_id": network_id(values),
        "enable_public_interface": is_public(values),
    },
)
TARGET = PartAdopter(
    "hcloud_load_balancer_target",
    parent="load_balancer_id",
    link=target_link,
    add_to=add_target,
    managed_kind=f"LoadBalancerTarget.{LOAD_BALANCER_GROUP}",
    read_back=lambda values: {"ip": values.address("ip")},
    # Other targets are listed there too, but only by their type.
    inline=lambda parent: [block for block in parent.blocks("target") if block.id("server_id")],
)
SERVICE = PartAdopter(
    "hcloud_load_balancer_service",
    parent="load_balancer_id",
    link=lambda values: Link(f"service-{listen_port(values)}"),
    add_to=add_service,
    managed_kind=f"LoadBalancerService.{LOAD_BALANCER_GROUP}",
    read_back=read_service_back,
)
LOAD_BALANCER = dataclasses.replace(
    hetzner_adopter(
        "hcloud_load_balancer",
        "HetznerLoadBalancer",
        f"LoadBalancer.{LOAD_BALANCER_GROUP}",
        load_balancer,
    ),
    parts=[NETWORK_ATTACHMENT, TARGET, SERVICE],
    read_back=read_location_back,
    complete=complete,
)
