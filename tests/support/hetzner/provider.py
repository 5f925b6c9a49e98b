"""A stand-in for provider-hetzner v0.2.0 and the Hetzner project behind it, traps included.

It is quick, so that many orders of events can be tried; tests/live is the judge of it. Known
differences: every call finishes before the next reconcile, and Hetzner's own rules, but for unique
names, are not enforced.
"""

import copy
import itertools
import json
import re

from bp_crossplane.blueprint import EXTERNAL_NAME

LEGAL_POLICIES = [
    {"Observe", *extra.split()}
    for extra in ["", "Update", "Delete", "Create", "Create Update", "Create Delete"]
] + [{"Observe", "Create", "Update", "Delete"}]
PARENTS = {"Network", "Firewall", "SSHKey", "Server", "Volume", "LoadBalancer"}
PARENTS |= {"PlacementGroup", "FloatingIP", "Certificate", "ManagedCertificate", "Snapshot"}
# The parts that are found by name, and how the name is made.
NAMED = {
    "Subnet": "{networkId}-{ipRange}",
    "Route": "{networkId}-{destination}",
    "VolumeAttachment": "{volumeId}",
    "FloatingIPAssignment": "{floatingIpId}",
}
REPLACES = {
    "Server": ["image", "location"],
    "Network": ["ipRange"],
    "Subnet": ["type", "networkZone", "vswitchId"],
    "Route": ["gateway"],
    "FloatingIP": ["type", "homeLocation"],
    "Certificate": ["certificate"],
    "ManagedCertificate": ["domainNames"],
    "SSHKey": ["publicKey"],
    "Snapshot": ["serverId"],
    "Volume": ["location"],
    "VolumeAttachment": ["serverId"],
    "LoadBalancer": ["location", "networkZone"],
    "NetworkAttachment": ["ip"],
    "LoadBalancerService": ["protocol"],
}
# An import never reads these, so giving one afterwards plans a replacement.
CREATE_ONLY = ["userData", "sshKeys", "privateKeySecretRef"]
NOT_READ = {*CREATE_ONLY, "publicNet", "keepDisk", "format", "automount"}
WIPED_IF_OMITTED = {
    "labels": {},
    "backups": False,
    "deleteProtection": False,
    "rebuildProtection": False,
    "exposeRoutesToVswitch": False,
    "placementGroupId": 0,
    "enablePublicInterface": True,
    "aliasIps": [],
    "description": "",
}
ASSIGNED = {
    "Server": {"status": "running", "ipv4Address": "203.0.113.10", "ipv6Address": "2001:db8::1"},
    "LoadBalancer": {"ipv4": "203.0.113.20", "ipv6": "2001:db8::2"},
    "NetworkAttachment": {"ip": "10.0.1.99"},
    "Volume": {"linuxDevice": "/dev/disk/by-id/scsi-0HC_Volume", "location": "fsn1"},
    "FloatingIP": {"ipAddress": "203.0.113.30"},
    "ManagedCertificate": {"certificate": "issued", "notValidAfter": "2999-01-01T00:00:00Z"},
    "SSHKey": {"fingerprint": "48:b0:b5"},
}
ABSENT = "observe failed: external resource does not exist"
MISSING_TARGET = (
    "The provider returned a resource missing an identifier during ImportResourceState."
)


class Hetzner:
    def __init__(self):
        self.resources = {}
        self.writes = []
        # By kind: Hetzner's answer to every update of it.
        self.refusals = {}
        self._states, self._last_writes = {}, {}
        self._ids = itertools.count(2**53 - 1000)
        self._addresses = (f"10.0.1.{host}" for host in itertools.count(100))

    def has(self, kind, resource_id, **fields):
        """Put a resource there, as OpenTofu or a person would."""
        self.resources[kind, resource_id] = ASSIGNED.get(kind, {}) | fields
        return self.resources[kind, resource_id]

    def of_kind(self, kind):
        return [fields for (each, _), fields in self.resources.items() if each == kind]

    def reconcile(self, obj):
        policies = set(obj["spec"]["managementPolicies"])
        assert policies in LEGAL_POLICIES, policies
        name = obj["metadata"]["name"]
        assert name[0].isalpha() and "." not in name, "not a Terraform name"
        error = self._apply(obj) if policies & {"Create", "Update"} else self._import(obj)
        synced = {"type": "Synced", "status": "False" if error else "True"}
        synced["observedGeneration"] = obj["metadata"]["generation"]
        status = obj.setdefault("status", {})
        ready = [{"type": "Ready", "status": "True"}] if "atProvider" in status else []
        last_write = self._last_writes.get(name, [])
        status["conditions"] = [synced | ({"message": error} if error else {}), *ready, *last_write]

    def restart(self):
        """Lose every Terraform workspace."""
        self._states.clear()

    def delete(self, obj):
        policies, key = obj["spec"]["managementPolicies"], self._key(obj)
        if "Delete" not in policies:
            assert obj["spec"]["deletionPolicy"] == "Orphan"
            return
        assert obj["kind"] != "LoadBalancerTarget" or "Create" in policies, "this never ends"
        # Upjet seeds no state for an object that is being deleted, and so finds nothing.
        is_lost = obj["metadata"]["name"] not in self._states and {"Create", "Update"} & {*policies}
        if key in self.resources and not is_lost:
            assert not self.resources[key].get("deleteProtection"), "this never ends"
            del self.resources[key]
            self.writes.append(("delete", *key))
            for part in [each for each in self.resources if _is_part_of(each, key)]:
                del self.resources[part]

    def _key(self, obj):
        kind, fields = obj["kind"], obj["spec"]["forProvider"]
        if kind in PARENTS or kind in NAMED:
            return kind, obj["metadata"]["annotations"].get(EXTERNAL_NAME)
        if kind == "NetworkAttachment":
            return (
                kind,
                f"{fields.get('serverId') or fields['loadBalancerId']}-{fields['networkId']}",
            )
        if kind == "LoadBalancerService":
            return kind, f"{fields['loadBalancerId']}__{fields['listenPort']}"
        target = fields.get("serverId") or fields.get("labelSelector") or fields["ip"]
        return kind, f"{fields['loadBalancerId']}__{fields['type']}__{target}"

    def _import(self, obj):
        key = self._key(obj)
        self._states[obj["metadata"]["name"]] = {}
        if key in self.resources:
            self._report(obj, key, hidden={"network"})
            return None
        if obj["kind"] == "LoadBalancerTarget":
            return MISSING_TARGET
        return ABSENT if obj["spec"]["managementPolicies"] == ["Observe"] else None

    def _apply(self, obj):
        key, kind = self._key(obj), obj["kind"]
        text = json.dumps(obj["spec"]["forProvider"])
        if "${" in text.replace("$${", "") or "%{" in text.replace("%%{", ""):
            return "plan failed: Invalid reference"
        wanted = json.loads(text.replace("$${", "${").replace("%%{", "%{"))
        create_only = {name: wanted[name] for name in CREATE_ONLY if name in wanted}
        if key not in self.resources:
            if "name" in wanted and wanted["name"] in [it["name"] for it in self.of_kind(kind)]:
                return "create failed: uniqueness_error"
            key = self._create(obj, key, wanted)
            self._states[obj["metadata"]["name"]] = create_only
        live = self.resources[key]
        state = self._states.setdefault(obj["metadata"]["name"], create_only)
        changed = [
            it for it in REPLACES.get(kind, []) if wanted.get(it, live.get(it)) != live.get(it)
        ]
        # The status is from before the update, which runs in the background.
        self._report(obj, key)
        if changed or state != create_only or ("image" in live and "image" not in wanted):
            return "plan failed: Instance cannot be destroyed"
        if "Update" in obj["spec"]["managementPolicies"]:
            refusal = self.refusals.get(kind)
            verdict = {"status": "False", "message": refusal} if refusal else {"status": "True"}
            self._last_writes[obj["metadata"]["name"]] = [{"type": "LastAsyncOperation"} | verdict]
            self.writes.append(("refused", *key)) if refusal else self._update(key, wanted)
        return None

    def _create(self, obj, key, wanted):
        kind = obj["kind"]
        if kind in PARENTS:
            key = kind, str(next(self._ids))
        elif kind in NAMED:
            key = kind, NAMED[kind].format(**wanted)
        obj["metadata"]["annotations"][EXTERNAL_NAME] = key[1]
        live = self.has(*key, **copy.deepcopy(wanted))
        self.writes.append(("create", *key))
        for entry in live.get("network", []):
            self._attach(key[1], entry)
        if kind == "Volume" and "serverId" in wanted:
            self.has("VolumeAttachment", key[1], volumeId=int(key[1]), serverId=wanted["serverId"])
        if kind == "LoadBalancerService" and "healthCheck" not in wanted:
            check = {"protocol": "tcp", "interval": 15, "timeout": 10, "retries": 3, "http": []}
            live["healthCheck"] = [check | {"port": wanted["destinationPort"]}]
        return key

    def _attach(self, server_id, entry):
        entry.setdefault("ip", next(self._addresses))
        self.has("NetworkAttachment", f"{server_id}-{entry['networkId']}", **entry)

    def _update(self, key, wanted):
        live = self.resources[key]
        wiped = {name: value for name, value in WIPED_IF_OMITTED.items() if name in live}
        changes = {
            name: value
            for name, value in (wiped | wanted).items()
            if name not in NOT_READ and _blanks_dropped(value) != _blanks_dropped(live.get(name))
        }
        if changes:
            live.update(changes)
            self.writes.append(("update", *key, *sorted(changes)))

    def _report(self, obj, key, hidden=()):
        before = obj.setdefault("status", {}).get("atProvider", {})
        live = copy.deepcopy(self.resources[key])
        seen = {name: it for name, it in live.items() if name not in {*NOT_READ, *hidden}}
        if labels := before.get("labels", {}) | live.get("labels", {}):
            seen["labels"] = labels
        obj["status"]["atProvider"] = seen | {"id": key[1]}


def _is_part_of(part, parent):
    return (
        parent[0] in PARENTS
        and part[0] not in PARENTS
        and re.split("-|__", part[1])[0] == parent[1]
    )


def _blanks_dropped(value):
    """Terraform takes null, "", 0, false and an empty block for the same thing."""
    if isinstance(value, dict):
        return {name: kept for name, it in value.items() if (kept := _blanks_dropped(it))} or None
    if isinstance(value, list):
        return [_blanks_dropped(item) for item in value] or None
    return value or None
