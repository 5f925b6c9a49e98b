"""What the adopters of all Hetzner kinds share."""

from collections.abc import Callable

from bp_crossplane.adopt import SOVEREIGN_LABEL, Adopter, Attributes, Link, Ref
from bp_crossplane.manifests import Json

from .controllers import controller_of

NETWORK_GROUP = "network.hetzner.crossplane.io"
SERVER_GROUP = "server.hetzner.crossplane.io"
LOAD_BALANCER_GROUP = "loadbalancer.hetzner.crossplane.io"

_ROLE_LABEL = "catalyst.openova.io/role"
_ROLES = ("control-plane", "worker", "edge")
_RESERVED_LABELS = "hetzner.cloud/"


def hetzner_adopter(
    terraform_type: str, claim_kind: str, managed_kind: str, fields: Callable[[Attributes], Json]
) -> Adopter:
    """Adopt a kind that has a numeric ID and labels, and a name unless `fields` gives one."""

    def parameters(values: Attributes) -> Json:
        labels = {k: v for k, v in values.labels().items() if not k.startswith(_RESERVED_LABELS)}
        has_role = claim_kind == "HetznerServer" and labels.get(_ROLE_LABEL) in _ROLES
        own = fields(values)
        return {
            "name": None if "name" in own else values.need_text("name"),
            "sovereignFQDN": labels.pop(SOVEREIGN_LABEL) if labels.get(SOVEREIGN_LABEL) else None,
            "role": labels.pop(_ROLE_LABEL) if has_role else None,
            **own,
            "labels": labels,
        }

    return Adopter(
        terraform_type,
        claim_kind,
        managed_kind,
        parameters,
        read_id=Attributes.id,
        controller=lambda values: controller_of(claim_kind, values),
    )


def location(values: Attributes) -> str | None:
    """Read the location, which older versions give only as the start of `datacenter`."""
    if "location" in values.hidden:
        return None
    return values.text("location") or (values.text("datacenter") or "").partition("-")[0] or None


def read_location_back(values: Attributes) -> Json:
    return {"location": location(values)}


def network_id(values: Attributes) -> str:
    """Read an attachment's network, which may be named only as `<network>-<subnet>`."""
    subnet = Attributes({"subnet_id": (values.text("subnet_id") or "").partition("-")[0]})
    return values.need("network_id", values.id("network_id") or subnet.id("subnet_id"))


def network_link(values: Attributes) -> Link:
    return Link(f"network-{network_id(values)}", Ref("HetznerNetwork", network_id(values)))


def add_server(parameters: Json, values: Attributes) -> None:
    parameters.setdefault("serverId", values.need_id("server_id"))


def server_link(prefix: str, values: Attributes) -> Link:
    server = values.need_id("server_id")
    return Link(f"{prefix}-{server}", Ref("HetznerServer", server))
