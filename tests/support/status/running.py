"""A healthy sovereign behind a small API server that only reads, for tests to break."""

import copy
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from bp_crossplane.status import Survey
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import NORTH
from support.harness.web_service import WebService
from support.status.flux import flux_objects, package_status, plural_of, said

SERVER_API = "server.hetzner.crossplane.io/v1alpha1"
SECRET = {"namespace": "crossplane-system", "name": "hcloud-credentials", "key": "credentials"}
CLAIMS_FILE = "infrastructure/claims.yaml"


def made(api_version, kind, name, **parts):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}} | parts


def ready():
    return {"conditions": [said(name) for name in ("Synced", "Ready", "Fulfilled")]}


def ref(obj):
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "name": obj["metadata"]["name"]}


def fails(obj, name, reason, message=""):
    kept = [each for each in obj["status"]["conditions"] if each["type"] != name]
    obj["status"]["conditions"] = [*kept, said(name, "False", reason, message)]


class Running(WebService):
    """`objects` has all by kind and name. A claim's composite and resource have its name."""

    def __init__(self, folder, name=NORTH):
        super().__init__()
        self.folder, self.name, self.paths, self.in_git = folder, name, [], []
        self.listed_whole = set()
        self.objects = flux_objects(folder.load(name))
        for kind, package in (("Provider", "provider-hetzner"), ("Function", "function-python")):
            self.put(made("pkg.crossplane.io/v1", kind, package, status=package_status(kind)))
        credentials = {"credentials": {"source": "Secret", "secretRef": SECRET}}
        self.put(
            made(
                "hetzner.crossplane.io/v1beta1",
                "ProviderConfig",
                "default-hcloud",
                spec=credentials,
            )
        )
        for api in own_blueprint().apis:
            spec = api.xrd.data["spec"]
            versions = [{"name": it["name"], "referenceable": True} for it in spec["versions"]]
            status = {"conditions": [said("Established"), said("Offered")]}
            self.put(api.xrd.data | {"spec": spec | {"versions": versions}, "status": status})

    def put(self, obj):
        self.objects[obj["kind"], obj["metadata"]["name"]] = obj
        return obj

    def flux_says(self, faults):
        self.objects |= flux_objects(self.folder.load(self.name), faults)

    def add(self, *claims, in_git=True, in_cluster=True):
        for claim in copy.deepcopy(claims):
            name = claim["metadata"]["name"]
            claim["metadata"]["namespace"] = "infrastructure"
            self.in_git += [copy.deepcopy(claim)] if in_git else []
            if in_cluster:
                spec = {"providerConfigRef": {"name": "default-hcloud"}, "forProvider": {}}
                resource = self.put(made(SERVER_API, "Server", name, spec=spec, status=ready()))
                spec = {"claimRef": ref(claim), "resourceRefs": [ref(resource)]}
                composite = made(claim["apiVersion"], f"X{claim['kind']}", name, spec=spec)
                claim["spec"]["resourceRef"] = ref(self.put(composite | {"status": ready()}))
                claim["metadata"]["generation"] = 1
                self.put(claim | {"status": ready()})
        if self.in_git:
            self.folder.write(CLAIMS_FILE, self.in_git, self.name)

    def script_says(self, name, reason, message, kind="HetznerServer"):
        for each in (kind, f"X{kind}"):
            fails(self.objects[each, name], "Fulfilled", reason, message)
            fails(self.objects[each, name], "Ready", "Creating")

    def provider_says(self, name, message):
        fails(self.objects["Server", name], "Synced", "ReconcileError", message)

    def status(self):
        (status,) = self.survey.take()
        assert not status.error
        return status

    def causes(self):
        """The kind, name and reason of each."""
        return [(*it.subject.identity[1::2], it.reason) for it in self.status().causes]

    def answer(self, method, path, body, headers):
        self.paths.append(path)
        url = urlsplit(path)
        steps = url.path.split("/")[2:]
        objects = [it for it in self.objects.values() if steps[:2] in ([], _group_version(it))]
        if not steps:
            versions = sorted({each["apiVersion"] for each in objects})
            return 200, {"groups": [{"preferredVersion": {"groupVersion": it}} for it in versions]}
        if len(steps) == 2:
            kinds = sorted({each["kind"] for each in objects})
            return 200, {"resources": [{"kind": it, "name": plural_of(it)} for it in kinds]}
        if len(steps) == 3:
            items = [each for each in objects if plural_of(each["kind"]) == steps[2]]
            if "as=PartialObjectMetadataList" in headers["Accept"]:
                items = [{"metadata": each["metadata"]} for each in items]
            self.listed_whole |= {each["kind"] for each in items if "kind" in each}
            query = parse_qs(url.query)
            start = int(query.get("continue", [0])[0])
            end = start + int(query["limit"][0])
            metadata = {"continue": str(end)} if end < len(items) else {}
            return 200, {"items": items[start:end], "metadata": metadata}
        found = (it for it in objects if [plural_of(it["kind"]), ref(it)["name"]] == steps[-2:])
        return next(((200, each) for each in found), (404, {}))


def _group_version(obj):
    return obj["apiVersion"].split("/")


def write_kubeconfig(path, servers):
    """`servers` has each context's address. The first is the current one."""
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": next(iter(servers)),
        "clusters": [{"name": name, "cluster": {"server": url}} for name, url in servers.items()],
        "contexts": [{"name": name, "context": {"cluster": name}} for name in servers],
    }
    path.write_text(json.dumps(config))
    return str(path)


@pytest.fixture
def running(north, tmp_path, monkeypatch):
    monkeypatch.setattr("bp_crossplane.status.survey.load_blueprint", lambda _: own_blueprint())
    with Running(north) as cluster:
        cluster.kubeconfig = write_kubeconfig(tmp_path / "kubeconfig", {NORTH: cluster.url})
        cluster.survey = Survey(north.workspace, kubeconfig=cluster.kubeconfig, seconds=300)
        yield cluster
