"""How the resources of the hcloud provider become Hetzner claims.

A switch is stated only when it is away from its default. Left out, it follows the live resource,
so a stale state cannot switch backups or protection off.

The read-back imitates an import by provider-hetzner v0.2.0. Known differences: an object is
reported at once, and the state's values stand in for Hetzner's.
"""

import dataclasses
from collections.abc import Collection

from bp_crossplane.adopt import Attributes, TerraformProvider
from bp_crossplane.manifests import Json, Level

from .by_label import find
from .certificates import CERTIFICATE
from .common import SERVER_GROUP, hetzner_adopter
from .firewalls import FIREWALL
from .floating_ips import FLOATING_IP
from .load_balancers import LOAD_BALANCER
from .networks import NETWORK
from .servers import SERVER, adopted_by_pool
from .snapshots import SNAPSHOT
from .volumes import VOLUME


def ssh_key(values: Attributes) -> Json:
    return {"publicKey": values.need_text("public_key").strip()}


SSH_KEY = hetzner_adopter("hcloud_ssh_key", "HetznerSSHKey", f"SSHKey.{SERVER_GROUP}", ssh_key)
PLACEMENT_GROUP = dataclasses.replace(
    hetzner_adopter(
        "hcloud_placement_group",
        "HetznerPlacementGroup",
        f"PlacementGroup.{SERVER_GROUP}",
        lambda _values: {},
    ),
    optional=True,
)


def allowed_policies(_kind: str, level: Level) -> Collection[str]:
    """An Update makes again what has vanished, so a resource at rest must not allow one."""
    return ("Observe", "Delete") if level.may_delete else ("Observe",)


PROVIDER = TerraformProvider(
    "hcloud",
    [
        NETWORK,
        FIREWALL,
        SSH_KEY,
        PLACEMENT_GROUP,
        SERVER,
        SNAPSHOT,
        VOLUME,
        FLOATING_IP,
        CERTIFICATE,
        LOAD_BALANCER,
    ],
    namespaces=("hetznercloud", "terraform-providers", "opentofu", "-"),
    allowed_policies=allowed_policies,
    find=find,
    holders={"HetznerServerPool": adopted_by_pool},
)
