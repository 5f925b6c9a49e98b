"""The repository's own blueprint, and short ways to write claims for it."""

import dataclasses
import functools

import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, load_blueprint, package_chart, staged_chart
from bp_crossplane.kube import derive_crds
from bp_crossplane.manifests import read_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.harness.programs import need

EXAMPLES = sorted((REPO / "examples").glob("*.yaml"))
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++T a@b"
ANYWHERE = ["0.0.0.0/0", "::/0"]
SMALLEST = {
    "Network": {"ipRange": "10.0.0.0/16"},
    "Firewall": {},
    "SSHKey": {"publicKey": PUBLIC_KEY},
    "Server": {"serverType": "cx33", "image": "ubuntu-24.04", "region": "fsn1"},
    "Snapshot": {"serverId": "7"},
    "Volume": {"size": 20, "region": "fsn1"},
    "LoadBalancer": {"type": "lb11", "region": "fsn1"},
    "PlacementGroup": {},
    "FloatingIP": {"type": "ipv4", "region": "fsn1"},
    "Certificate": {"domainNames": ["a.example.net"]},
    "ServerPool": {"count": 2, "serverType": "cx33", "image": "ubuntu-24.04", "regions": ["fsn1"]},
}


@functools.cache
def own_blueprint():
    return load_blueprint(Workspace(REPO))


def blueprint_with(*kinds):
    """The blueprint with only the APIs of these kinds, which is far less work for Helm."""
    apis = [api for api in own_blueprint().apis if api.kind in kinds]
    assert len(apis) == len(kinds)
    return dataclasses.replace(own_blueprint(), apis=apis)


def objects_in(path):
    return [document.data for document in read_documents(path)]


def hetzner_claim(kind, called="a", /, *, management=None, adopts=None, **parameters):
    """The smallest claim of a kind, with these parameters laid over it; None removes one."""
    merged = {"name": called, **SMALLEST[kind], **parameters}
    claim = {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": f"Hetzner{kind}",
        "metadata": {"name": called, "namespace": "default"},
        "spec": {"parameters": {name: it for name, it in merged.items() if it is not None}},
    }
    if management:
        claim["spec"]["management"] = management
    if adopts is not None:
        claim["metadata"]["annotations"] = {EXTERNAL_NAME: adopts}
    return claim


def admit(obj, old=None):
    return own_blueprint().kinds.get(obj["apiVersion"], obj["kind"]).admit(obj, old)


@pytest.fixture(scope="session")
def claims_apiserver(bare_apiserver):
    """A real API server that serves every claim and composite of the blueprint."""
    apis = own_blueprint().apis
    bare_apiserver.load_crds(crd for api in apis for crd in derive_crds(api.xrd.data))
    return bare_apiserver


@pytest.fixture(scope="session")
def packaged_chart(tmp_path_factory):
    need("helm")
    archive = tmp_path_factory.mktemp("chart") / "bp-crossplane.tgz"
    with staged_chart(own_blueprint()) as folder:
        archive.write_bytes(package_chart(folder))
    return archive
