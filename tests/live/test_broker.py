"""A service that no code knows of, sold over HTTP with real Crossplane, under the chart's role.

The test plays provider-helm, which has no cluster to install to here.
"""

import pytest

from bp_crossplane.blueprint import STAGES, load_blueprint, staged_chart, template_chart
from bp_crossplane.manifests import dump, read_documents
from support import REPO
from support.blueprint.offerings import SYN, write_offering
from support.broker.platform import Broker, Offer, Order
from support.broker.shop import (
    LEDGER_SECRET,
    NAMESPACE,
    SINGLE,
    TRIPLE,
    VALUES,
    brokers_kubeconfig,
    settings_of,
)
from support.live.control_plane import condition

RELEASE = ("helm.crossplane.io/v1beta1", "Release")
UUID = "0d4f7a93-5c18-4e6b-8a20-b3e19c7d540"
DESK = Offer("syn.tools/v1", "CompositeDeskInstance", f"{UUID}1", f"{UUID}2", "one")


def config_map(*patches):
    base = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "default"}}
    return {"note": {"base": base, "patches": [{"fromFieldPath": "metadata.name"}, *patches]}}


# Each of its bindings is a composite.
DESK_DEFINITION = {
    "uuid": DESK.service_id,
    "description": "A desk, with a key for each binding.",
    "xrd": DESK.kind,
    "credentials": {"desk": "${instance.id}", "key": "${binding.password}"},
    "baseComposition": {"resources": config_map()},
    "binding": {
        "xrd": "CompositeDeskKey",
        "password": True,
        "resources": config_map(
            {"fromFieldPath": "spec.parameters.role", "toFieldPath": "data.role"}
        ),
    },
    "plans": {"one": {"uuid": DESK.plan_id, "description": "One desk."}},
}


@pytest.fixture
def broker(plane, real_crds, tmp_path):
    (ledger,) = read_documents(REPO / "tests/broker/ledger.yaml", "ledger.yaml")
    services = ledger.data["serviceDefinitions"] | {"desk": DESK_DEFINITION}
    workspace = write_offering(tmp_path, dump({"serviceDefinitions": services}))
    with staged_chart(load_blueprint(workspace)) as chart:
        values = VALUES | {"hetzner": {"enabled": False}}
        objects = [obj for stage in STAGES for obj in template_chart(chart, stage, values)]
    api = plane.api
    api.load_crds(it for it in real_crds("helm.crossplane.io") if it["spec"]["scope"] == "Cluster")
    for obj in objects:
        if not obj["apiVersion"].startswith("pkg.") and "Policy" not in obj["kind"]:
            api.apply(obj)
    for xrd in (obj for obj in objects if obj["kind"] == "CompositeResourceDefinition"):
        kind = xrd["spec"]["names"]["kind"]
        api.wait(f"{kind} to be served", lambda kind=kind: api.serves("syn.tools/v1", kind))
    env = settings_of(objects) | {"KUBECONFIG": brokers_kubeconfig(api, tmp_path)}
    with Broker(tmp_path, env) as running:
        yield running


class Helm:
    """provider-helm, for one instance."""

    def __init__(self, sovereign, order):
        self.sovereign, self.api, self.order = sovereign, sovereign.api, order

    def release(self):
        found = self.api.list(*RELEASE, labelSelector=f"{SYN}instance={self.order.id}")
        return found[0] if found else None

    def asked_for(self, **values):
        def fitting():
            release = self.release()
            return release and release["spec"]["forProvider"]["values"] == values and release

        return self.sovereign.until(fitting)

    def finish(self, state, **values):
        release = self.asked_for(**values)
        self.sovereign.secret(**release["spec"]["writeConnectionSecretToRef"], **LEDGER_SECRET)
        assert self.api.patch(release, {"metadata": {"finalizers": ["example.net/uninstall"]}})
        seen = {"observedGeneration": release["metadata"]["generation"], "reason": "Seen"}
        seen["lastTransitionTime"] = "2026-01-01T00:00:00Z"
        conditions = [
            {"type": "Synced", "status": "True"} | seen,
            {"type": "Ready", "status": str(state == "deployed")} | seen,
        ]
        status = {"atProvider": {"state": state}, "failed": int(state == "failed")}
        self.api.patch_status(release, status | {"conditions": conditions})


def outcome(sovereign, order, accepted, binding=None):
    assert accepted.status == 202, accepted

    def ended():
        state = order.poll(accepted, binding).state
        return state != "in progress" and state

    return sovereign.until(ended)


def wait_for_garbage_collector(sovereign):
    """It looks for new kinds only every 30 seconds, and shows that it has by removing an orphan."""
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": "never", "uid": f"{UUID}0"}
    spec = {"forProvider": {"chart": {"name": "a"}, "namespace": "a"}}
    metadata = {"name": "zz-orphan", "ownerReferences": [owner]}
    sovereign.api.create(
        {"apiVersion": RELEASE[0], "kind": RELEASE[1], "metadata": metadata, "spec": spec}
    )
    sovereign.until(lambda: not sovereign.api.get(*RELEASE, "zz-orphan"))


def test_unknown_services_are_provisioned_bound_changed_and_removed(sovereign, broker):
    api, order, desk = sovereign.api, Order(broker, SINGLE), Order(broker, DESK)
    helm = Helm(sovereign, order)

    def is_judged():
        stored = api.get(SINGLE.api_version, SINGLE.kind, order.id)
        return (
            condition(stored, "Ready").get("observedGeneration") == stored["metadata"]["generation"]
        )

    accepted = order.provision(parameters={"days": 30}, context={"platform": "ours"})
    assert outcome(sovereign, desk, desk.provision()) == "succeeded"
    release = helm.asked_for(days=30, replicas=1)
    assert not any("broker.syn.tools" in key for key in release["metadata"]["annotations"])
    assert order.poll(accepted).state == "in progress"
    helm.finish("deployed", days=30, replicas=1)
    assert outcome(sovereign, order, accepted) == "succeeded"

    bound = sovereign.until(lambda: (reply := order.bind("app")).status != 422 and reply)
    url = f"https://ledger.example.net:8443/{order.id}"
    assert bound.body == {
        "credentials": {"url": url, "port": 8443, "token": LEDGER_SECRET["token"]}
    }
    accepted = desk.bind("desk-key", parameters={"role": "reader"})
    assert outcome(sovereign, desk, accepted, "desk-key") == "succeeded"
    assert api.get("v1", "ConfigMap", "desk-key")["data"] == {"role": "reader"}
    assert desk.fetch("desk-key").body["credentials"]["desk"] == desk.id

    accepted = order.update(plan_id=TRIPLE.plan_id)
    release = helm.asked_for(days=30, replicas=3)
    sovereign.until(is_judged)
    assert order.poll(accepted).state == "in progress", "the old Release's verdict does not count"
    assert release["spec"]["providerConfigRef"]["name"] == "east"
    helm.finish("deployed", days=30, replicas=3)
    assert outcome(sovereign, order, accepted) == "succeeded"
    order = order.but(offer=TRIPLE)

    accepted = order.update(parameters={"days": 1})
    helm.finish("failed", days=1, replicas=3)
    assert outcome(sovereign, order, accepted) == "failed"
    helm.finish("deployed", days=30, replicas=3)
    assert order.fetch().body == order.ids | {"parameters": {"days": 30}}

    wait_for_garbage_collector(sovereign)
    assert outcome(sovereign, desk, desk.unbind("desk-key"), "desk-key") == 410
    assert outcome(sovereign, desk, desk.deprovision()) == 410
    accepted = order.deprovision()
    sovereign.until(lambda: "deletionTimestamp" in helm.release()["metadata"])
    assert order.poll(accepted).state == "in progress", "Helm has not uninstalled it yet"
    assert api.patch(helm.release(), {"metadata": {"finalizers": None}})
    assert outcome(sovereign, order, accepted) == 410
    sovereign.until(lambda: not (helm.release() or api.list("v1", "Secret", NAMESPACE)))
    assert " ERROR " not in broker.log
