"""One test's claims: a namespace on the shared control plane, with a Hetzner project of its own."""

import copy
import itertools
import json
import os
import time

from bp_crossplane.blueprint import RESOURCE_KEY
from support.live.control_plane import NAMESPACE, PAUSED, condition
from support.provider_http.real import LONG_AGO, PENDING, SUCCEEDED

PATIENCE = int(os.environ.get("BP_LIVE_PATIENCE", "420"))
USAGES = ("protection.crossplane.io/v1beta1", "ClusterUsage")
MANAGED = [
    (f"{group}.hetzner.crossplane.io/v1alpha1", kind)
    for group, kinds in {
        "network": "Network Subnet Route Firewall Certificate ManagedCertificate",
        "server": "Server SSHKey Volume VolumeAttachment NetworkAttachment "
        "PlacementGroup FloatingIP FloatingIPAssignment Snapshot",
        "loadbalancer": "LoadBalancer NetworkAttachment LoadBalancerService LoadBalancerTarget",
    }.items()
    for kind in kinds.split()
] + [("http.crossplane.io/v1alpha2", "Request")]
POOLED = [("compose.openova.io/v1alpha1", it) for it in ("HetznerServer", "HetznerPlacementGroup")]
_NUMBERS = itertools.count()


class Sovereign:
    def __init__(self, plane, hetzner):
        self.plane, self.api, self.hetzner = plane, plane.api, hetzner
        self.namespace = f"sovereign-{next(_NUMBERS)}"
        # Each reason that a claim was seen to give, and each field that it reported as drift.
        self.reasons, self.drift = set(), set()
        self._claims = {}
        self.api.ensure_namespace(self.namespace)
        self.use_credentials(hetzner.credentials)
        secret = {"namespace": NAMESPACE, "name": self.namespace, "key": "credentials"}
        self.api.apply(
            {"apiVersion": "hetzner.crossplane.io/v1beta1", "kind": "ProviderConfig"}
            | {"metadata": {"name": self.namespace}}
            | {"spec": {"credentials": {"source": "Secret", "secretRef": secret}}}
        )

    def use_credentials(self, credentials):
        self.secret(self.namespace, NAMESPACE, credentials=json.dumps(credentials))

    def secret(self, name, namespace=None, **data):
        metadata = {"name": name, "namespace": namespace or self.namespace}
        self.api.apply(
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}
        )

    def apply(self, *claims):
        for claim in copy.deepcopy(claims):
            claim["metadata"]["namespace"] = self.namespace
            if claim["kind"].startswith("Hetzner"):
                claim["spec"]["providerConfigRef"] = {"name": self.namespace}
            self._claims[_identity(claim)] = self.api.apply(claim)

    def settle(self, *claims):
        """Apply claims, wait until every claim is Ready, and return Hetzner's writes."""
        self.apply(*claims)
        self.until(lambda: all(map(self.is_ready, self._claims.values())) and self._is_still())
        return self.hetzner.take_changes()

    def delete(self, *claims):
        """Delete claims at once, as Flux prunes them, without waiting."""
        for claim in claims:
            assert self.api.delete(self._claims.pop(_identity(claim)))

    def remove(self, *claims):
        """Delete claims, wait until they are gone, and return Hetzner's writes."""
        self.delete(*claims)
        return self.gone(*claims)

    def gone(self, *claims):
        def are_gone():
            # A deleted Usage looks for its user only every 30 seconds.
            self.nudge([it for it in self.managed([*MANAGED, USAGES]) if _needs_hurrying(it)])
            return not any(map(self.get, claims))

        self.until(are_gone, every=2)
        return self.hetzner.take_changes()

    def get(self, claim):
        return self.api.get(claim["apiVersion"], *_identity(claim), self.namespace)

    def status(self, claim):
        return self.get(claim).get("status", {})

    def says(self, claim, reason, words=""):
        """Wait until the claim is not Ready for that reason, and return its message."""

        def message():
            stored = self.get(claim)
            said = condition(stored, "Fulfilled")
            fits = said.get("reason") == reason and words in said.get("message", "")
            return fits and condition(stored, "Ready")["status"] == "False" and said["message"]

        return self.until(message)

    def is_left_for(self, claim, server):
        said = condition(self.get(claim), "Fulfilled").get("message", "")
        return f"in place for server {server['id']}" in said

    def is_ready(self, claim):
        """A claim keeps its old verdict for a moment after an edit, so its composite is asked."""
        stored = self.get(claim)
        if condition(stored, "Ready").get("status") != "True":
            return False
        composite = self.composite(claim)
        fields = ("parameters", "management")
        verdict = condition(composite, "Ready")
        return (
            all(composite["spec"].get(name) == stored["spec"].get(name) for name in fields)
            and verdict["status"] == condition(composite, "Synced")["status"] == "True"
            and verdict["observedGeneration"] == composite["metadata"]["generation"]
        )

    def composite(self, claim):
        ref = self.get(claim)["spec"].get("resourceRef")
        return ref and self.api.get(ref["apiVersion"], ref["kind"], ref["name"])

    def composed(self, claim):
        """The claim's composed resources, by key."""
        refs = (self.composite(claim) or {"spec": {}})["spec"].get("resourceRefs", [])
        found = (self.api.get(ref["apiVersion"], ref["kind"], ref["name"]) for ref in refs)
        return {it["metadata"]["annotations"][RESOURCE_KEY]: it for it in found if it}

    def managed(self, kinds=MANAGED):
        selector = f"crossplane.io/claim-namespace={self.namespace}"
        return [it for kind in kinds for it in self.api.list(*kind, labelSelector=selector)]

    def poll(self):
        """Make the provider look at everything, as it does every ten minutes. Returns the cost."""
        before = self.hetzner.requests
        count = self.nudge()
        self.until(lambda: self.hetzner.requests >= before + count and self._is_still())
        return self.hetzner.requests - before

    def nudge(self, objects=None):
        """Have objects reconciled now, by default all managed resources. Returns how many."""
        objects = self.managed() if objects is None else objects
        for obj in objects:
            marks, change = obj["metadata"].get("annotations", {}), {"nudged": str(time.time())}
            # For 30 seconds after a creation, a provider does not believe that a resource is gone.
            if LONG_AGO < marks.get(PENDING, "") <= marks.get(SUCCEEDED, ""):
                change |= {PENDING: LONG_AGO, SUCCEEDED: LONG_AGO}
            self.api.patch(obj, {"metadata": {"annotations": change}})
        return len(objects)

    def stays(self, holds, seconds=15):
        deadline = time.monotonic() + seconds
        self.until(lambda: not holds() or time.monotonic() > deadline)
        assert holds(), self.describe()

    def until(self, reached, every=1):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := reached()):
            self.api.check_processes()
            assert time.monotonic() < deadline, f"it never came about\n{self.describe()}"
            for stored in filter(None, map(self.get, self._claims.values())):
                self.reasons.add(condition(stored, "Fulfilled").get("reason"))
                self.drift.update(it["field"] for it in stored.get("status", {}).get("drift", []))
            time.sleep(every)
        return outcome

    def describe(self):
        lines = [f"writes: {self.hetzner.changes}", f"refused: {self.hetzner.refusals[:10]}"]
        for obj in [*map(self.get, self._claims.values()), *self.managed([*MANAGED, USAGES])]:
            metadata = obj["metadata"]
            name = metadata.get("annotations", {}).get(RESOURCE_KEY, metadata["name"])
            policies = obj["spec"].get("managementPolicies", "")
            lines.append(f"{obj['kind']} {name} {policies} {metadata.get('deletionTimestamp', '')}")
            for it in obj.get("status", {}).get("conditions", []):
                if it["status"] != "True":
                    lines.append(f"    {it['type']} {it['reason']} {it.get('message', '')[:600]!r}")
        return "\n".join(lines)

    def close(self):
        """Pause all that is left, which is quicker than deleting it."""
        selector = f"crossplane.io/claim-namespace={self.namespace}"
        kinds = {(it["apiVersion"], it["kind"]) for it in self._claims.values()}
        for api_version, kind in sorted(kinds | set(POOLED)):
            claims = self.api.list(api_version, kind, self.namespace)
            for obj in [*claims, *self.api.list(api_version, f"X{kind}", labelSelector=selector)]:
                self.api.patch(obj, {"metadata": PAUSED})
        for obj in self.managed():
            self.api.patch(obj, {"metadata": PAUSED})

    def _is_still(self):
        """Whether the provider has seen each spec, and nothing moves for a while."""

        def snapshot():
            # provider-http rewrites a Request's status each time that it looks.
            objects = [it for it in self.managed() if it["kind"] != "Request"]
            seen = [condition(it, "Synced").get("observedGeneration") for it in objects]
            is_seen = seen == [it["metadata"]["generation"] for it in objects]
            versions = [it["metadata"]["resourceVersion"] for it in objects]
            return is_seen and (self.hetzner.requests, versions)

        before = snapshot()
        time.sleep(2 if before else 0)
        return before and snapshot() == before


def _needs_hurrying(obj):
    metadata = obj["metadata"]
    is_new = metadata["annotations"].get(SUCCEEDED, "") > LONG_AGO
    return "deletionTimestamp" in metadata and (is_new or obj["kind"] == USAGES[1])


def _identity(claim):
    return claim["kind"], claim["metadata"]["name"]
