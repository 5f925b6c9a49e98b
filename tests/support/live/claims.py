"""Claims that the live scenarios share."""

import copy

from support.blueprint.shipped import ANYWHERE, hetzner_claim

SSH = {"direction": "in", "protocol": "tcp", "port": "22", "sourceIps": ANYWHERE}
HTTP = {"protocol": "tcp", "listenPort": 80, "destinationPort": 8080}
HTTPS = {"protocol": "tcp", "listenPort": 443, "destinationPort": 8443}
IN_NETWORK = {"networkRef": {"name": "net"}}

NETWORK = hetzner_claim("Network", "net", networkZone="eu-central", subnetIpRange="10.0.1.0/24")
FIREWALL = hetzner_claim("Firewall", "wall", rules=[SSH])
KEY = hetzner_claim("SSHKey", "key")
LONE_SERVER = hetzner_claim("Server", "web")
SERVER = hetzner_claim("Server", "web", firewallRefs=[{"name": "wall"}], **IN_NETWORK)
LONE_VOLUME = hetzner_claim("Volume", "data")
VOLUME = hetzner_claim("Volume", "data", serverRef={"name": "web"})
LONE_BALANCER = hetzner_claim("LoadBalancer", "lb", services=[HTTP, HTTPS])
BALANCER = hetzner_claim(
    "LoadBalancer", "lb", services=[HTTP], targetServerRefs=[{"name": "web"}], **IN_NETWORK
)
ONE_OF_EACH = (NETWORK, FIREWALL, KEY, SERVER, VOLUME, BALANCER)


def edited(claim, *, management=None, adopts=None, **parameters):
    """A claim with these parameters laid over its own; None removes one."""
    claim = copy.deepcopy(claim)
    merged = claim["spec"]["parameters"] | parameters
    claim["spec"]["parameters"] = {name: it for name, it in merged.items() if it is not None}
    if management:
        claim["spec"]["management"] = management
    if adopts:
        claim["metadata"]["annotations"] = {"crossplane.io/external-name": str(adopts["id"])}
    return claim


def server_by_hand(hetzner, name="web", **fields):
    """What LONE_SERVER describes, as something else made it."""
    settings = {"server_type": "cx33", "image": "ubuntu-24.04", "location": "fsn1"}
    return hetzner.by_hand("server", name, "create", **settings | fields)
