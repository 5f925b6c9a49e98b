"""A load balancer with its network attachment, services and targets."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, present, run
from shared.drift import difference
from shared.hetzner import LOAD_BALANCER_API, Parent, hetzner_kind, referred_id
from shared.parts import Parts

LOAD_BALANCER = hetzner_kind(LOAD_BALANCER_API, "LoadBalancer")
ATTACHMENT = hetzner_kind(LOAD_BALANCER_API, "NetworkAttachment")
SERVICE = hetzner_kind(LOAD_BALANCER_API, "LoadBalancerService")
TARGET = hetzner_kind(LOAD_BALANCER_API, "LoadBalancerTarget")
# Hetzner's own defaults. The provider wants every one of them once there is a health check.
HEALTH_CHECK = {"protocol": "tcp", "interval": 15, "timeout": 10, "retries": 3}


def block(holder: Json, name: str) -> Json:
    """Read a nested block, which the provider writes as a list of one, without unset fields."""
    fields = (holder.get(name) or [{}])[0]
    return {field: value for field, value in fields.items() if value not in (None, "", [])}


def health_check(service: Json, live: Json) -> list[Json] | None:
    """Lay the stated health check over the live one."""
    stated, current = service.get("healthCheck", {}), block(live, "healthCheck")
    if not stated and not current:
        return None
    # Hetzner would go on checking the old port, and then find every target unhealthy.
    if current.get("port") in (None, live.get("destinationPort")):
        current["port"] = service["destinationPort"]
    check = HEALTH_CHECK | current | stated
    http = block(current, "http") | stated.get("http", {})
    check["http"] = [http] if http and check["protocol"] != "tcp" else None
    return [present(check)]


def certificates_of(balancer: Parent, service: Json) -> list[int] | None:
    """List a service's certificates, or None while a reference is open."""
    http = service.get("http", {})
    refs = http.get("certificateRefs", [])
    referred = balancer.references.resolve_all("HetznerCertificate", refs, "certificateId")
    if referred is None:
        return None
    return [int(text) for text in dict.fromkeys([*http.get("certificateIds", []), *referred])]


def http_settings(service: Json, certificates: list[int], live: Json) -> list[Json] | None:
    """Lay the stated HTTP settings over the live ones."""
    http = service.get("http", {})
    stated = {name: it for name, it in http.items() if not name.startswith("certificate")}
    settings = block(live, "http") | stated | present({"certificates": certificates or None})
    if not settings.get("cookieLifetime"):
        settings.pop("cookieLifetime", None)
    return [settings] if settings and service["protocol"] != "tcp" else None


def compose_service(
    parts: Parts, balancer_id: str, service: Json, certificates: list[int] | None
) -> None:
    """Ask for one service. This kind alone takes the load balancer's ID as a string."""
    key = f"service-{service['listenPort']}"
    if certificates is None:
        parts.leave_undecided(key)
        return
    stated = {
        "protocol": service["protocol"],
        "destinationPort": service["destinationPort"],
        "proxyprotocol": service["proxyProtocol"],
        "healthCheck": health_check(service, parts.settings(key)),
        "http": http_settings(service, certificates, parts.settings(key)),
    }
    identity = {"loadBalancerId": balancer_id, "listenPort": service["listenPort"]}
    parts.add(key, SERVICE, identity, stated)


def compose_attachment(xr: Composite, parts: Parts, balancer_id: str, network_id: str) -> Json:
    """Ask for the place in the private network, and return what Hetzner has of it."""
    key = f"network-{network_id}"
    # Omitted, this would switch a disabled public interface back on.
    public = xr.parameters.get("publicInterface", parts.settings(key).get("enablePublicInterface"))
    parts.add(
        key,
        ATTACHMENT,
        {"loadBalancerId": int(balancer_id), "networkId": int(network_id)},
        {"ip": xr.parameters.get("privateIp"), "enablePublicInterface": public},
    )
    return parts.live(key)


def wanted_targets(parameters: Json, server_ids: list[str], pools: list[str]) -> dict[str, Json]:
    """Key each target by what it points at."""
    targets: dict[str, Json] = {}
    for server_id in [*parameters.get("targetServerIds", []), *server_ids]:
        targets[f"target-server-{server_id}"] = {"type": "server", "serverId": int(server_id)}
    for selector in [*parameters.get("targetLabelSelectors", []), *pools]:
        targets[f"target-labels-{selector}"] = {"type": "label_selector", "labelSelector": selector}
    for address in parameters.get("targetIps", []):
        targets[f"target-ip-{address}"] = {"type": "ip", "ip": address}
    return targets


def live_server_targets(balancer: Parent) -> set[int]:
    """Return the servers that the load balancer itself lists."""
    listed = balancer.live.get("target") or []
    return {target["serverId"] for target in listed if target.get("serverId")}


def use_private_ip(balancer: Parent, target: Json, settings: Json) -> bool | None:
    """Choose a target's route. Any change removes and re-adds it, so an existing one stays."""
    parameters = balancer.xr.parameters
    if target["type"] == "ip":
        return None
    if "usePrivateIp" in parameters:
        return bool(parameters["usePrivateIp"])
    if "usePrivateIp" in settings or "id" in settings:
        return bool(settings.get("usePrivateIp"))
    if not balancer.made and target.get("serverId") in live_server_targets(balancer):
        return None
    return "networkId" in parameters or "networkRef" in parameters


def compose_targets(
    balancer: Parent, parts: Parts, balancer_id: str, targets: dict[str, Json], *, attached: bool
) -> None:
    """Ask for the targets; for a new private one, once the load balancer is in the network."""
    xr = balancer.xr
    for key, target in targets.items():
        private = use_private_ip(balancer, target, parts.settings(key))
        if private and not attached and balancer.made and key not in xr.observed:
            xr.not_ready("Waiting", "Targets are waiting for the network attachment.")
            continue
        identity = {"loadBalancerId": int(balancer_id)} | target
        parts.add(key, TARGET, identity, {"usePrivateIp": private})
    claimed = {target["serverId"] for target in targets.values() if "serverId" in target}
    if balancer.level == "Observe" and claimed and balancer.live:
        for server_id in sorted(live_server_targets(balancer) - claimed):
            balancer.drift.append(difference("", "absent", "present", f"target-server-{server_id}"))


def compose_load_balancer(xr: Composite) -> None:
    """Ask for the load balancer, then for its parts."""
    parameters = xr.parameters
    balancer = Parent(xr, "load-balancer", LOAD_BALANCER)
    network_id = referred_id(balancer, parameters, "network", "HetznerNetwork")
    refs = parameters.get("targetServerRefs", [])
    server_ids = balancer.references.resolve_all("HetznerServer", refs, "serverId")
    refs = parameters.get("targetPoolRefs", [])
    pools = balancer.references.resolve_all("HetznerServerPool", refs, "labelSelector")
    services = [(it, certificates_of(balancer, it)) for it in parameters.get("services", [])]
    balancer.compose(
        {
            "loadBalancerType": parameters["type"],
            "location": parameters.get("region"),
            "networkZone": parameters.get("networkZone"),
            "algorithm": [{"type": parameters["algorithm"]}] if "algorithm" in parameters else None,
            "deleteProtection": parameters.get("deleteProtection"),
        }
    )

    parts = Parts(balancer, ATTACHMENT, SERVICE, TARGET)
    if network_id is None and "networkRef" in parameters:
        parts.leave_undecided("network-")
    if server_ids is None:
        parts.leave_undecided("target-server-")
    if pools is None:
        parts.leave_undecided("target-labels-")
    if balancer.id:
        attachment = compose_attachment(xr, parts, balancer.id, network_id) if network_id else {}
        for service, certificates in services:
            compose_service(parts, balancer.id, service, certificates)
        targets = wanted_targets(parameters, server_ids or [], pools or [])
        compose_targets(balancer, parts, balancer.id, targets, attached=bool(attachment))
        xr.status["privateIPv4"] = attachment.get("ip")
    xr.status["loadBalancerId"] = balancer.published_id
    if balancer.verified:
        xr.status["ipv4"] = balancer.live.get("ipv4")
        xr.status["ipv6"] = balancer.live.get("ipv6")
    parts.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_load_balancer)
