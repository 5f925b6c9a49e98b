"""Deleting one claim takes nothing from a resource that stays.

Hetzner and the provider detach a firewall, network or server from its users and then delete it. No
script runs at deletion, so all is settled beforehand:

- A user composes a ClusterUsage of each resource that Crossplane may delete, which makes that
  deletion wait until the user is gone or has let go.
- A user that would outlive its claim says so in a label, since its Usage would not. What it uses
  is then not deleted at all.
"""

from shared.core import EXTERNAL_NAME, GROUP, Composite, Json, Observed
from shared.hetzner_objects import LOAD_BALANCER_API, NETWORK_API, SERVER_API
from shared.managed import object_name

USAGE_API = "protection.crossplane.io/v1beta1"
# On an object whose resource may go with its claim: the resource's kind and ID.
DELETES = f"{GROUP}/deletes"
GOES, STAYS = "goes", "stays"
# On a firewall that applies itself to servers.
BY_LABEL = {f"{GROUP}/applied-by-label": "true"}
# The fields by which one resource uses another. A certificate's ID does not tell its kind.
USED_BY_FIELD = (
    ("networkId", NETWORK_API, "Network"),
    ("firewallIds", NETWORK_API, "Firewall"),
    ("serverId", SERVER_API, "Server"),
    ("placementGroupId", SERVER_API, "PlacementGroup"),
    ("certificates", NETWORK_API, "Certificate"),
    ("certificates", NETWORK_API, "ManagedCertificate"),
)
USER_KINDS = {
    "server": (SERVER_API, "Server"),
    "load balancer": (LOAD_BALANCER_API, "LoadBalancer"),
}

# An API version, a kind and a Hetzner ID.
Used = tuple[str, str, str]


def used_by(fields: Json) -> set[Used]:
    """Return the resources that a forProvider names."""
    blocks = [*(fields.get("network") or []), *(fields.get("http") or [])]
    used = {each for block in blocks for each in used_by(block)}
    for field, api_version, kind in USED_BY_FIELD:
        if value := fields.get(field):
            ids = value if isinstance(value, list) else [value]
            used |= {(api_version, kind, str(each)) for each in ids}
    return used


def tag(kind: str, resource_id: str) -> str:
    """Name a resource in labels and keys."""
    return f"{kind.lower()}-{resource_id}"


def uses_label(kind: str, resource_id: str) -> str:
    """Name the label in which a user of that resource says whether it goes or stays."""
    return f"uses.{GROUP}/{tag(kind, resource_id)}"


def uses_labels(used: list[Used], *, goes: bool) -> dict[str, str]:
    """Label a user with what it uses, and with whether it goes with its claim."""
    return {uses_label(kind, resource_id): GOES if goes else STAYS for _, kind, resource_id in used}


def users(xr: Composite, kind: str, resource_id: str, fate: str) -> set[str]:
    """Name the claimed users of a resource that have that fate, as in `server 123`."""
    return {
        f"{noun} {user.annotations.get(EXTERNAL_NAME, user.metadata['name'])}"
        for noun, type_meta in USER_KINDS.items()
        for user in xr.fetch_all(*type_meta, {uses_label(kind, resource_id): fate})
    }


def staying_users(xr: Composite, kind: str, resource_id: str, servers: list[int]) -> set[str]:
    """Name a resource's `servers` and claimed users, but for those that go with their claims."""
    going, staying = (users(xr, kind, resource_id, fate) for fate in (GOES, STAYS))
    return ({f"server {each}" for each in servers} - going) | staying


def hold(xr: Composite, user: Observed, used: Used) -> None:
    """Make the deletion of a resource wait for one of its users."""
    api_version, kind, resource_id = used
    for found in xr.fetch_all(api_version, kind, {DELETES: tag(kind, resource_id)})[:1]:
        add_usage(xr, f"uses-{tag(kind, resource_id)}", of=found, by=user)


def add_usage(xr: Composite, key: str, *, of: Observed, by: Observed) -> None:
    """Have one object deleted only after another."""

    def ref(obj: Observed) -> Json:
        type_meta = {"apiVersion": obj.body["apiVersion"], "kind": obj.body["kind"]}
        return type_meta | {"resourceRef": {"name": obj.metadata["name"]}}

    usage = {
        "apiVersion": USAGE_API,
        "kind": "ClusterUsage",
        "metadata": {"name": object_name(xr, key)},
        "spec": {"of": ref(of), "by": ref(by), "replayDeletion": True},
    }
    xr.add(key, usage, ready=True)
