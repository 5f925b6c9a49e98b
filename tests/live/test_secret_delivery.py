"""SecretDelivery between two API servers, under real Crossplane and provider-kubernetes."""

import base64
import json

import pytest

from bp_crossplane.testing import settle
from support.harness.programs import need
from support.kube.apiserver import ApiServer
from support.live.control_plane import NAMESPACE
from support.provider_http.real import usages_crd
from support.secret_delivery import delivery

NAME = "north.example.net"
GROUP = "kubernetes.crossplane.io"
OBJECT = (f"{GROUP}/v1alpha2", "Object")


@pytest.fixture
def workload(sovereign, chart, real_crds):
    """A second cluster. The provider's webhook has a fixed port, so one test has it all."""
    program, api = need("provider-kubernetes"), sovereign.api
    api.load_crds([*real_crds(GROUP), usages_crd(GROUP, "v1alpha1")])
    with ApiServer() as server:
        config = json.loads(server.kubectl("config", "view", "--flatten", "-o=json").stdout)
        sovereign.secret("workload-kubeconfig", NAMESPACE, value=json.dumps(config))
        ref = {"namespace": NAMESPACE, "name": "workload-kubeconfig", "key": "value"}
        family = {"enabled": True, "providerConfig": {"secretRefs": {"workload": ref}}}
        runtimes = {"provider-kubernetes": {"args": ["--health-probe-bind-addr=0"]}}
        values = {"cluster": {"name": NAME}, "packages": {"runtimes": runtimes}}
        sovereign.plane.install(chart, values | {"secretDelivery": family})
        name = "bp-crossplane-provider-kubernetes"
        runtime = api.get("pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", name)
        pod = runtime["spec"]["deploymentTemplate"]["spec"]["template"]["spec"]
        api.spawn(program, *pod["containers"][0]["args"], TLS_SERVER_CERTS_DIR=api.folder / "certs")
        yield server
        api.kill(program)


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def data_of(cluster, name):
    found = cluster.get("v1", "Secret", name) or {}
    return {key: base64.b64decode(it).decode() for key, it in found.get("data", {}).items()}


def test_a_secret_is_delivered_and_kept_and_no_other_is_touched(sovereign, workload):
    def until(reached):
        """Wait, and have the provider look sooner than its next poll."""

        def is_reached():
            if not (outcome := reached()):
                sovereign.nudge(sovereign.api.list(*OBJECT))
            return outcome

        sovereign.until(is_reached, every=2)

    def says(claim, reason):
        until(lambda: reason in json.dumps(sovereign.status(claim).get("conditions")))

    def holds(name, **data):
        until(lambda: data_of(workload, name) == data)

    kept, taken = delivery("kept", "source"), delivery("taken", "source")
    replaced, stranger = delivery("replaced", "source"), delivery("stranger", "elsewhere")
    sovereign.secret("source", password="first-value", user="shop")
    sovereign.secret("elsewhere", "default", password="of-another-namespace")
    theirs = workload.create(secret("taken", password="theirs"))
    # What the same claim made before the sovereign was rebuilt from Git.
    restored, old_copy = delivery("restored", "source"), secret("restored", password="old")
    restored["metadata"]["namespace"] = sovereign.namespace
    (earlier,) = settle(restored, values={"cluster": {"name": NAME}}).resources.values()
    old_copy["metadata"]["labels"] = earlier["spec"]["forProvider"]["manifest"]["metadata"][
        "labels"
    ]
    workload.create(old_copy)
    sovereign.apply(kept, taken, replaced, stranger, restored)

    until(lambda: sovereign.is_ready(kept) and sovereign.is_ready(replaced))
    assert data_of(workload, "kept") == {"password": "first-value", "user": "shop"}
    holds("restored", password="first-value", user="shop")
    says(taken, "TargetTaken")
    says(stranger, "WaitingForSecret")

    # Drift: an edit that also strips our label, and then a deletion.
    edit = {"stringData": {"password": "by-hand"}, "metadata": {"labels": None}}
    assert workload.patch(secret("kept"), edit)
    holds("kept", password="first-value", user="shop")
    assert workload.delete(secret("kept"))
    holds("kept", password="first-value", user="shop")

    # Someone puts a Secret of their own in the place of a copy, between two polls.
    (its_object,) = sovereign.composed(replaced).values()
    is_paused = {"metadata": {"annotations": {"crossplane.io/paused": "true"}}}
    sovereign.api.patch(its_object, is_paused)
    sovereign.until(lambda: "ReconcilePaused" in json.dumps(sovereign.composed(replaced)))
    assert workload.delete(secret("replaced"))
    successor = workload.create(secret("replaced", password="theirs"))
    sovereign.api.patch(its_object, {"metadata": {"annotations": {"crossplane.io/paused": None}}})
    says(replaced, "TargetTaken")

    # Rotation, which also drops a key, and then another source.
    sovereign.secret("source", password="second-value")
    assert sovereign.api.patch(
        {"apiVersion": "v1", "kind": "Secret"}
        | {"metadata": {"name": "source", "namespace": sovereign.namespace}},
        {"data": {"user": None}},
    )
    holds("kept", password="second-value")
    until(lambda: sovereign.is_ready(kept))
    sovereign.secret("next", token="third-value")
    sovereign.apply(kept := delivery("kept", "next"))
    holds("kept", token="third-value")
    until(lambda: sovereign.is_ready(kept))
    assert len(sovereign.api.list(*OBJECT)) == 5

    # The values lie in an Object's spec, as the security page says, and in no status or log.
    (its_object,) = sovereign.composed(kept).values()
    encoded = base64.b64encode(b"third-value").decode()
    assert its_object["spec"]["forProvider"]["manifest"]["data"] == {"token": encoded}
    shown = json.dumps([its_object["status"], sovereign.get(kept), sovereign.composite(kept)])
    shown += (sovereign.api.folder / "provider-kubernetes.log").read_text()
    assert encoded not in shown and "third-value" not in shown

    until(lambda: sovereign.is_ready(restored))
    sovereign.delete(kept, taken, replaced, stranger, restored)
    until(lambda: not sovereign.api.list(*OBJECT))
    assert workload.list("v1", "Secret", "default") == [successor, theirs]
    sources = sovereign.api.list("v1", "Secret", sovereign.namespace)
    assert [it["metadata"].get("finalizers") for it in sources] == [None, None]
