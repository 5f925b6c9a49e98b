"""Claims living in a cluster: our reconcile and the Hetzner stand-in, taking turns."""

import base64
import copy

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, composite_for, reconcile
from support.blueprint.shipped import admit, own_blueprint
from support.hetzner.provider import Hetzner

# Nothing here holds a deletion back for one; tests/live shows that Crossplane does.
USAGE = "ClusterUsage"
WATCHES = "compose.openova.io/watches"


class Member:
    """One claim, its composed objects, and its last reconcile."""

    def __init__(self, claim):
        self.claim, self.objects, self.rendered = claim, {}, None

    @property
    def status(self):
        return self.rendered.composite["status"] if self.rendered else {}

    @property
    def reason(self):
        return self.rendered.condition()["reason"]

    @property
    def message(self):
        return self.rendered.condition()["message"]

    @property
    def resources(self):
        """The objects that stand for a resource: no witness, probe, Usage or composite."""
        return {
            key: obj
            for key, obj in self.objects.items()
            if "forProvider" in obj["spec"] and WATCHES not in obj["metadata"]["annotations"]
        }

    def policies(self, key):
        return self.objects[key]["spec"]["managementPolicies"]

    def sent(self, key):
        return self.objects[key]["spec"]["forProvider"]


class Cluster:
    def __init__(self):
        self.hetzner = Hetzner()
        self.members = {}
        self.others = []
        # Each reconcile: the composite, the observed and required objects, and the outcome.
        self.history = []

    def apply(self, claim):
        """Admit a claim, as an update if it is there. Nothing is reconciled yet."""
        member = self.members.get(_identity(claim))
        admission = admit(claim, member.claim if member else None)
        assert not admission.violations
        member = self.members.setdefault(_identity(claim), Member(admission.object))
        member.claim = admission.object
        return member

    def settle(self, *claims):
        """Apply claims and run until nothing moves. Returns the last one's Member."""
        members = [self.apply(claim) for claim in claims]
        for _ in range(80):
            before = self._snapshot()
            self.compose()
            self.provide()
            if self._snapshot() == before:
                return members[-1] if members else None
        raise AssertionError("the cluster never comes to rest")

    def compose(self):
        for member in list(self.members.values()):
            if _identity(member.claim) in self.members:
                self._compose(member)

    def provide(self, only=lambda key: True):
        for member in self.members.values():
            for key, obj in member.objects.items():
                if only(key) and "forProvider" in obj["spec"]:
                    self.hetzner.reconcile(obj)

    def delete(self, claim):
        """No script runs at deletion: the objects go with the policies that they have."""
        for obj in self.members.pop(_identity(claim)).objects.values():
            self._delete(obj)

    def secret(self, name, namespace="default", **data):
        self.others = [other for other in self.others if other["metadata"]["name"] != name]
        encoded = {
            key: base64.b64encode(it if isinstance(it, bytes) else it.encode()).decode()
            for key, it in data.items()
        }
        metadata = {"name": name, "namespace": namespace}
        self.others.append(
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": encoded}
        )

    def _compose(self, member):
        blueprint = own_blueprint()
        api = blueprint.api_of(member.claim)
        composite = composite_for(api, member.claim)
        known = [it.claim | {"status": it.status} for it in self.members.values()] + self.others
        known += [obj for it in self.members.values() for obj in it.objects.values()]
        required = []

        def lookup(wanted):
            found = copy.deepcopy([it for it in known if wanted.selects(it)])
            required.extend(found)
            return found

        for obj in filter(blueprint.api_of, member.objects.values()):
            if child := self.members[_identity(obj)].rendered:
                seen = {"observedGeneration": child.composite["metadata"]["generation"]}
                status = child.composite["status"]
                obj["status"] = status | {"conditions": [it | seen for it in status["conditions"]]}
        observed = copy.deepcopy(member.objects)
        member.rendered = reconcile(api, composite, blueprint.values(), lookup, observed)
        self.history.append((composite, observed, required, member.rendered))
        for key in sorted(member.objects.keys() - member.rendered.resources.keys()):
            self._delete(member.objects.pop(key))
        for key, resource in member.rendered.resources.items():
            member.objects[key] = _applied(copy.deepcopy(resource), member.objects.get(key))
            if blueprint.api_of(resource):
                child = self.apply({k: v for k, v in member.objects[key].items() if k != "status"})
                child.claim["metadata"]["generation"] = member.objects[key]["metadata"][
                    "generation"
                ]

    def _delete(self, obj):
        if _identity(obj) in self.members:
            self.delete(obj)
        elif obj["kind"] != USAGE:
            self.hetzner.delete(obj)

    def _snapshot(self):
        members = [(it.objects, it.status) for it in self.members.values()]
        return copy.deepcopy(members), len(self.hetzner.writes)


def _identity(obj):
    return obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"]


def _applied(resource, existing):
    """Server-side apply: the status and the provider's own annotation stay."""
    metadata = resource["metadata"]
    if existing is None:
        metadata["generation"] = 1
        return resource
    is_emptied = existing["spec"].get("forProvider") and not resource["spec"]["forProvider"]
    assert not is_emptied, "it would become null, and the API server would refuse the object"
    changed = resource["spec"] != existing["spec"]
    metadata["generation"] = existing["metadata"]["generation"] + changed
    if name := existing["metadata"]["annotations"].get(EXTERNAL_NAME):
        metadata["annotations"].setdefault(EXTERNAL_NAME, name)
    return resource | ({"status": existing["status"]} if "status" in existing else {})


def example_life(claims):
    """Take claims from nothing to Ready, in a project that has what the adopted examples name."""
    cluster = Cluster()
    scripts = dict.fromkeys(["control-plane", "gateway"], "#!")
    cluster.secret("cloud-init", "infrastructure", worker="#!/bin/sh", **scripts)
    has = cluster.hetzner.has
    has("Network", "4711001", name="legacy-net", ipRange="10.8.0.0/16")
    has("Subnet", "4711001-10.8.1.0/24", type="cloud", networkZone="eu-central")
    has(
        "Server",
        "4711002",
        name="legacy-1",
        serverType="cx22",
        image="ubuntu-22.04",
        location="hel1",
    )
    has("NetworkAttachment", "4711002-4711001", ip="10.8.1.2")
    has("LoadBalancer", "4711003", name="legacy-lb", loadBalancerType="lb11", location="hel1")
    cluster.settle(*claims)
    return cluster


@pytest.fixture
def cluster():
    return Cluster()
