"""The real provider-http, on an API server of its own so that it sees no other test's Requests."""

import threading
import time
from urllib.parse import urlsplit

import pytest

from bp_crossplane.blueprint import staged_chart, template_chart
from bp_crossplane.kube import load_crds
from support.blueprint.shipped import own_blueprint
from support.harness.programs import need
from support.kube.apiserver import ApiServer
from support.provider_http.claims import SECRETS

GROUP = "http.crossplane.io"
REQUESTS = f"/apis/{GROUP}/v1alpha2/requests"
PENDING, SUCCEEDED = (f"crossplane.io/external-create-{it}" for it in ("pending", "succeeded"))
LONG_AGO = "2000-01-01T00:00:00Z"
# The provider has no flag for its metrics, which would otherwise be served on every interface.
NO_METRICS = b"metrics/server.DefaultBindAddress=0"


def usages_crd(group, version):
    """A provider notes who uses a ProviderConfig in this kind, whose CRD BP_CRDS may lack."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"providerconfigusages.{group}"},
        "spec": {
            "group": group,
            "scope": "Cluster",
            "names": {"kind": "ProviderConfigUsage", "plural": "providerconfigusages"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


def quiet_http_provider():
    """The program, if it serves no metrics."""
    program = need("provider-http")
    if NO_METRICS not in program.read_bytes():
        pytest.skip(
            f"needs a provider-http that `./bp tools --install` has built; {program} is not"
        )
    return program


class RealProvider:
    """What ModelProvider offers, for many threads at once."""

    patience = 240

    def __init__(self, server):
        self._server, self._lock = server, threading.Lock()
        self._seen = {}

    def apply(self, resource):
        assert (
            urlsplit(resource["spec"]["forProvider"]["payload"]["baseUrl"]).hostname == "127.0.0.1"
        )
        with self._lock:
            self._server.apply(resource)

    def get(self, name):
        reply = self._call("GET", name)
        return None if reply.status == 404 else reply.object

    def delete(self, name):
        assert self._call("DELETE", name)

    def lose_status(self, name):
        assert self._patch(f"{name}/status", {"status": None})

    def abandon(self, name):
        self._patch(name, {"spec": {"managementPolicies": ["Observe"], "deletionPolicy": "Orphan"}})
        self._call("DELETE", name)
        self._patch(name, {"metadata": {"finalizers": None}})

    def turn(self, names):
        """Wait a little, and skip the provider's back-off and its 30 s of grace after a create."""
        time.sleep(0.5)
        for request in filter(None, map(self.get, names)):
            metadata = request["metadata"]
            marks, version = metadata.get("annotations", {}), metadata["resourceVersion"]
            name = metadata["name"]
            last_version, since = self._seen.get(name, (None, 0))
            if version != last_version:
                self._seen[name] = version, (since := time.monotonic())
            # A write in the middle of a reconcile would make it fail, so leave a busy one alone.
            if time.monotonic() - since < 1.4:
                continue
            change = {"nudged": version}
            if LONG_AGO < marks.get(PENDING, "") <= marks.get(SUCCEEDED, ""):
                change |= {PENDING: LONG_AGO, SUCCEEDED: LONG_AGO}
            self._patch(name, {"metadata": {"annotations": change, "resourceVersion": version}})

    def _patch(self, name, change):
        return self._call("PATCH", name, change, content_type="application/merge-patch+json")

    def _call(self, method, name, body=None, **options):
        with self._lock:
            return self._server.request(method, f"{REQUESTS}/{name}", body, **options)


@pytest.fixture(scope="module")
def real_http_provider(crds_dir):
    program = quiet_http_provider()
    need("helm")
    with staged_chart(own_blueprint()) as chart:
        configs = template_chart(chart, "configs", own_blueprint().values_with_everything)
    with ApiServer(watch_cache=True) as server:
        crds = [crd for crd in load_crds(crds_dir) if crd["spec"]["group"] == GROUP]
        wanted = [crd for crd in crds if crd["spec"]["names"]["kind"] != "ProviderConfigUsage"]
        server.load_crds([*wanted, usages_crd(GROUP, "v1alpha1")])
        for config in configs:
            if config["apiVersion"].startswith(GROUP):
                server.apply(config)
        for name, data in SECRETS.items():
            server.create(
                {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}}
                | {"stringData": data}
            )
        server.spawn(program, "--poll=1s", "--max-reconcile-rate=100", GOMAXPROCS="2")
        yield RealProvider(server)
