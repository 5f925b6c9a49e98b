"""An API server that has the chart's offerings and the broker's role, but no Crossplane."""

import contextlib
import os
from pathlib import Path

import pytest

from bp_crossplane.blueprint import load_blueprint, template_chart, write_chart
from bp_crossplane.kube import derive_crds, load_crds
from bp_crossplane.manifests import dump, parse_documents
from support import REPO
from support.blueprint.offerings import FOLDER, SYN, write_offering, write_vshn_services
from support.broker.platform import LOGIN, Broker, Offer, Order
from support.harness.programs import need

NAMESPACE = "service-broker"
ACCOUNT = f"system:serviceaccount:{NAMESPACE}:broker"
# The one Secret outside its namespace that the broker may read.
OLD_SECRET = {"namespace": "old-connections", "name": "made-for-vshn"}
VALUES = {"offerings": {"enabled": True, "broker": {"enabled": True}}}
LEDGER_SECRET = {"host": "ledger.example.net", "port": "8443", "token": "t0ken-of-the-ledger"}
USER = ("syn.tools/v1alpha1", "CompositeMariaDBUserInstance")


def _offers(api_version, kind, prefix, service, **plans):
    return (
        Offer(api_version, kind, f"{prefix}{service}", f"{prefix}{number}", name.replace("_", "-"))
        for name, number in plans.items()
    )


_OLD, _MARIADB = "syn.tools/v1alpha1", "3b8e6a10-94d7-4c2f-a5b1-7f02c9e8d30"
SINGLE, TRIPLE = _offers(
    *("syn.tools/v1", "CompositeLedgerInstance", "6e2b9c40-3f71-4a58-b0d6-91c7e5a2f80", 1),
    single=2,
    triple=3,
)
REDIS, PREMIUM_REDIS, LARGE_REDIS = _offers(
    *(_OLD, "CompositeRedisInstance", "7d1f3c52-0a64-4b8e-9c27-5e90b1d4a60", 1),
    small_standard=2,
    small_premium=3,
    large_standard=4,
)
(SERVER,) = _offers(_OLD, "CompositeMariaDBInstance", _MARIADB, 1, small=2)
(DATABASE,) = _offers(_OLD, "CompositeMariaDBDatabaseInstance", _MARIADB, 3, default=4)


def write_services(root):
    write_vshn_services(root)
    write_offering(root, (REPO / FOLDER / "valkey.yaml").read_bytes(), "valkey.yaml")
    return write_offering(root, (REPO / "tests/broker/ledger.yaml").read_bytes(), "ledger.yaml")


def settings_of(objects):
    """The environment that the chart's Deployment gives, but for the address."""
    (deployment,) = (obj for obj in objects if obj["kind"] == "Deployment")
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    return {it["name"]: it["value"] for it in container["env"] if "LISTEN" not in it["name"]}


def brokers_kubeconfig(api, folder):
    """Log in as the chart's ServiceAccount, once the API server has taken in its roles."""

    def may(**attributes):
        spec = {"user": ACCOUNT, "resourceAttributes": attributes}
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview"}
        return api.create(review | {"metadata": {}, "spec": spec})["status"]["allowed"]

    api.wait(
        "the broker's roles",
        lambda: (
            may(verb="list", group="apiextensions.crossplane.io", resource="compositions")
            and may(verb="get", resource="secrets", namespace=NAMESPACE)
        ),
    )
    path = f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/broker/token"
    token = api.request("POST", path, {"spec": {"expirationSeconds": 86400}}).object["status"]
    (config,) = parse_documents(api.kubeconfig.read_text(), "kubeconfig")
    users = [{"name": "test", "user": {"token": token["token"]}}]
    (folder / "kubeconfig").write_text(dump(config.data | {"users": users}))
    return folder / "kubeconfig"


class Shop:
    """Its methods do by hand what Crossplane and the garbage collector would."""

    def __init__(self, api, crds_dir, folder):
        need("helm")
        self.api, self.folder, self.chart = api, folder, folder / "chart"
        self.blueprint = load_blueprint(write_services(folder / "fleet"))
        write_chart(self.blueprint, self.chart)
        old = {"existingSecrets": {OLD_SECRET["namespace"]: [OLD_SECRET["name"]]}}
        broker = {"enabled": True} | old
        values = {"hetzner": {"enabled": False}, "offerings": {"enabled": True, "broker": broker}}
        self.objects = [
            obj
            for stage in ("apis", "configs")
            for obj in template_chart(self.chart, stage, values)
            if not obj["apiVersion"].startswith(("pkg.", "helm.")) and "Policy" not in obj["kind"]
        ]
        xrds = [obj for obj in self.objects if obj["kind"] == "CompositeResourceDefinition"]
        kinds = ("CompositeResourceDefinition", "Composition")
        crossplanes = [it for it in load_crds(crds_dir) if it["spec"]["names"]["kind"] in kinds]
        api.load_crds([*crossplanes, *(crd for xrd in xrds for crd in derive_crds(xrd))])
        api.ensure_namespace(OLD_SECRET["namespace"])
        for obj in self.objects:
            api.apply(obj)
        self.env = settings_of(self.objects) | {"KUBECONFIG": brokers_kubeconfig(api, folder)}

    def broker(self, **env):
        return Broker(self.folder, self.env | env)

    def inventory(self, **env):
        """The broker's insides, in this process."""
        from bp_crossplane.broker.inventory import Inventory
        from bp_crossplane.broker.settings import read_settings
        from bp_crossplane.cluster import connect

        settings = read_settings({name: str(it) for name, it in (self.env | LOGIN | env).items()})
        return Inventory(connect(str(self.env["KUBECONFIG"])), settings)

    def get(self, order):
        return self.api.get(order.offer.api_version, order.offer.kind, order.id)

    def report(self, obj, reason="Available", *, secret=None, age=0, plan=None):
        """Give a verdict on the generation that is `age` before the present one."""
        metadata = obj["metadata"]
        stamp = {"lastTransitionTime": "2026-01-01T00:00:00Z", "reason": reason}
        seen = stamp | {"observedGeneration": metadata["generation"] - age}
        verdict = str(reason == "Available")
        conditions = [
            {"type": "Synced", "status": str(reason != "ReconcileError")} | seen,
            {"type": "Ready", "status": verdict} | seen,
            {"type": "Fulfilled", "status": verdict, "message": f"Because of {reason}."} | stamp,
        ]
        plan = plan or metadata["labels"].get(SYN + "plan", "binding")
        self.api.patch_status(obj, {"conditions": conditions, "plan": plan})
        if secret is not None:
            self.write_secret(obj["spec"]["writeConnectionSecretToRef"], secret)

    def write_secret(self, metadata, data):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
        self.api.delete(secret)
        self.api.create(secret | {"stringData": data})

    def collect(self, obj):
        """End a deletion in the foreground."""
        assert obj["metadata"]["finalizers"] == ["foregroundDeletion"]
        assert self.api.patch(obj, {"metadata": {"finalizers": None}})

    def provisioned(self, broker, offer=SINGLE, secret=LEDGER_SECRET, **fields):
        order = Order(broker, offer)
        accepted = order.provision(**fields)
        assert accepted.status == 202, accepted
        self.report(self.get(order), secret=secret)
        assert order.poll(accepted).state == "succeeded"
        return order

    def secrets(self):
        return {it["metadata"]["name"] for it in self.api.list("v1", "Secret", NAMESPACE)}

    @contextlib.contextmanager
    def unchanged(self, order):
        """The block may write neither to the instance nor a Secret."""
        before = self.get(order), self.secrets()
        yield
        assert (self.get(order), self.secrets()) == before


@pytest.fixture(scope="session")
def shop(bare_apiserver, crds_dir, tmp_path_factory):
    return Shop(bare_apiserver, crds_dir, tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="session")
def broker(shop):
    """`bp broker` with the chart's settings and under its role."""
    with shop.broker(ENABLE_METRICS="true", METRICS_DOMAIN="metrics.example.net") as running:
        yield running


@pytest.fixture(scope="session")
def specs_dir():
    folder = os.environ.get("BP_SPECS")
    if not folder:
        pytest.skip(
            "needs the API's description: save openapi.yaml of openservicebrokerapi/servicebroker "
            "v2.17 as osb-openapi.yaml, and set BP_SPECS to its folder"
        )
    return Path(folder)
