"""How to tell what the controllers in a cluster made or manage. A claim would fight them."""

import ipaddress
import re

from bp_crossplane.adopt import Attributes
from bp_crossplane.manifests import text_at

CLOUD_CONTROLLER = "Hetzner's cloud controller"
CSI_DRIVER = "Hetzner's CSI driver"
AUTOSCALER = "the cluster autoscaler"
FAILOVER = "a failover tool in the cluster"
PACKER = "Packer, as an image that a module finds by its labels"

# Older versions of the CSI driver set no label, but name a volume after its claim's UID.
_PERSISTENT_VOLUME = re.compile(r"pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# The pod ranges that the cloud controller and k3s default to.
_USUAL_POD_RANGES = ("10.244.0.0/16", "10.42.0.0/16")


def controller_of(claim_kind: str, values: Attributes) -> str | None:
    def label(key: str) -> str:
        return text_at(values.values, "labels", key)

    # It also labels a load balancer that it did not make, and from then on sets its name, type,
    # algorithm, network, services and targets, and deletes it with its Service.
    if label("hcloud-ccm/service-uid"):
        return CLOUD_CONTROLLER
    if claim_kind == "HetznerServer" and label("hcloud/node-group"):
        return AUTOSCALER
    if claim_kind == "HetznerVolume" and (
        label("managed-by") == "csi-driver"
        or _PERSISTENT_VOLUME.fullmatch(text_at(values.values, "name"))
    ):
        return CSI_DRIVER
    return None


def is_pod_range(destination: str, network_range: str) -> bool:
    """Guess whether a route to a server is the cloud controller's, since a route has no labels."""
    wanted = ipaddress.IPv4Network(destination)
    ranges = map(ipaddress.IPv4Network, (network_range, *_USUAL_POD_RANGES))
    return any(wanted.subnet_of(each) for each in ranges)


def is_node_image(values: Attributes) -> bool:
    """Tell a snapshot by the labels that kube-hetzner and the Talos modules have Packer set."""
    labels = values.labels()
    is_suse = "yes" in (labels.get("microos-snapshot"), labels.get("leapmicro-snapshot"))
    return is_suse or labels.get("os") == "talos"


def is_control_plane(values: Attributes) -> bool:
    """The Talos modules label so both the nodes and the address that Talos moves between them."""
    return text_at(values.values, "labels", "role") == "control-plane"
