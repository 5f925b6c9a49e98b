"""A real kube-apiserver and its etcd, on free loopback ports. No controller runs unasked."""

import base64
import contextlib
import dataclasses
import http.client
import json
import os
import secrets
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest

from bp_crossplane.kube import load_crds
from bp_crossplane.manifests import dump
from support.harness.ports import free_ports
from support.harness.programs import need

DEADLINE = 120


@dataclasses.dataclass(frozen=True)
class Reply:
    """The server's verdict. It is true if the request was accepted."""

    status: int
    body: dict

    @property
    def ok(self):
        return self.status < 300

    @property
    def message(self):
        return "" if self.ok else self.body.get("message", "")

    @property
    def object(self):
        """The body of a reply that has to be a success."""
        assert self.ok, f"the API server answered {self.status}: {self.message}"
        return self.body

    def __bool__(self):
        return self.ok


class ApiServer:
    """`with ApiServer() as server:` gives an empty cluster.

    `create`, `apply`, `patch_status` and `load_crds` fail the test if the server refuses; the
    `dry_run_*` methods return a Reply. Writes are strict. An object with no namespace is in
    `default`. For five seconds after a CRD is loaded, the server delays each create of its kind
    by two; it does not delay an apply.
    """

    def __init__(self, *, watch_cache=False):
        """The cache costs a third of a start, and pays only where controllers keep watching."""
        self._watch_cache = watch_cache
        self._token = secrets.token_hex(16)
        self._cleanup = contextlib.ExitStack()
        self._connection = None
        self._last_request = 0
        self._resources = {}
        self._disguise = {}

    def __enter__(self):
        programs = need("etcd"), need("kube-apiserver")
        with contextlib.ExitStack() as until_started:
            until_started.push(self._cleanup)
            self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
            self.kubeconfig = self.folder / "kubeconfig"
            self._start(*programs)
            until_started.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def request(self, method, path, body=None, *, content_type="application/json", **query):
        # The server closes a connection that has been idle for 90 seconds.
        if time.monotonic() - self._last_request > 30:
            self._disconnect()
        self._last_request = time.monotonic()
        if self._connection is None:
            context = ssl.create_default_context(cafile=self.folder / "certs/apiserver.crt")
            self._connection = http.client.HTTPSConnection(
                "127.0.0.1", self.port, context=context, timeout=DEADLINE
            )
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        headers |= self._disguise
        content = (
            None if body is None else dump(body) if "yaml" in content_type else json.dumps(body)
        )
        try:
            url = f"{path}?{urlencode(query)}"
            self._connection.request(method, url, content and content.encode(), headers)
            response = self._connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException):
            self._disconnect()
            raise
        return Reply(response.status, json.loads(text) if text[:1] == "{" else {"message": text})

    def create(self, obj):
        return self._post(obj).object

    def apply(self, obj, *, manager="tests"):
        """Server-side apply, with force."""
        return self._apply(obj, fieldManager=manager).object

    def dry_run_create(self, obj):
        return self._post(obj, dryRun="All")

    def dry_run_apply(self, obj, *, manager="tests"):
        return self._apply(obj, fieldManager=manager, dryRun="All")

    def dry_run_update(self, obj):
        """Replace the stored object of the same name."""
        path = self._path_of(obj)
        version = self.request("GET", path).object["metadata"]["resourceVersion"]
        versioned = obj | {"metadata": obj["metadata"] | {"resourceVersion": version}}
        return self.request("PUT", path, versioned, fieldValidation="Strict", dryRun="All")

    def patch(self, obj, change):
        merge = "application/merge-patch+json"
        return self.request("PATCH", self._path_of(obj), change, content_type=merge)

    def patch_status(self, obj, status):
        return self.request(
            "PATCH",
            f"{self._path_of(obj)}/status",
            {"status": status},
            content_type="application/merge-patch+json",
            fieldValidation="Strict",
        ).object

    def get(self, api_version, kind, name, namespace="default"):
        """The object, or None."""
        reply = self.request("GET", self._path(api_version, kind, namespace, name))
        return None if reply.status == 404 else reply.object

    def list(self, api_version, kind, namespace=None, **query):
        """The objects of a kind, by default in all namespaces."""
        path = self._path(api_version, kind, namespace)
        items = self.request("GET", path, **query).object["items"]
        return [{"apiVersion": api_version, "kind": kind} | item for item in items]

    def delete(self, obj, **query):
        return self.request("DELETE", self._path_of(obj), **query)

    @contextlib.contextmanager
    def impersonating(self, user):
        """Make the block's requests under another name, with every right."""
        self._disguise = {"Impersonate-User": user, "Impersonate-Group": "system:masters"}
        try:
            yield
        finally:
            self._disguise = {}

    def kubeconfig_of(self, user):
        """A kubeconfig for a controller that admission has to know by its name."""
        path = self.folder / f"kubeconfig-{user.rpartition(':')[2]}"
        self._write_kubeconfig(path, {"as": user, "as-groups": ["system:masters"]})
        return path

    def ensure_namespace(self, name):
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})

    def load_crds(self, crds):
        """Create or replace CRDs, and wait until each of their kinds is served."""
        crds = list(map(_without_empty_webhook, crds))
        for crd in crds:
            reply = self._post(crd)
            if reply.status == 409:
                self.apply(crd)
            else:
                assert reply.ok, f"{crd['metadata']['name']}: {reply.message}"
        for spec in (crd["spec"] for crd in crds):
            for version in (version["name"] for version in spec["versions"] if version["served"]):
                served = f"{spec['group']}/{version}", spec["names"]["kind"]
                self.wait(f"{served} to be served", lambda served=served: self.serves(*served))

    def serves(self, api_version, kind):
        """Whether discovery lists the kind now."""
        listing = self.request("GET", _prefix(api_version))
        self._resources.pop((api_version, kind), None)
        for resource in listing.body.get("resources", ()):
            if "/" not in resource["name"]:
                self._resources[api_version, resource["kind"]] = resource
        return (api_version, kind) in self._resources

    def kubectl(self, *args, stdin=None, check=True):
        """Run kubectl against this server; returns a CompletedProcess with text output."""
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'cache'}"]
        result = subprocess.run(
            [need("kubectl"), *flags, *map(str, args)],
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE,
            check=False,
        )
        assert not (check and result.returncode), result.stderr
        return result

    def _post(self, obj, **query):
        if not self._knows(obj["apiVersion"], obj["kind"]):
            return _not_served(obj)
        path = self._path(obj["apiVersion"], obj["kind"], _namespace(obj))
        return self.request("POST", path, obj, fieldValidation="Strict", **query)

    def _apply(self, obj, **query):
        if not self._knows(obj["apiVersion"], obj["kind"]):
            return _not_served(obj)
        query |= {"force": "true", "fieldValidation": "Strict"}
        content_type = "application/apply-patch+yaml"
        return self.request("PATCH", self._path_of(obj), obj, content_type=content_type, **query)

    def _knows(self, api_version, kind):
        return (api_version, kind) in self._resources or self.serves(api_version, kind)

    def _path_of(self, obj):
        return self._path(obj["apiVersion"], obj["kind"], _namespace(obj), obj["metadata"]["name"])

    def _path(self, api_version, kind, namespace, name=None):
        assert self._knows(api_version, kind), f"{api_version} {kind} is not served"
        resource = self._resources[api_version, kind]
        steps = ["namespaces", namespace] if namespace and resource["namespaced"] else []
        steps += [resource["name"], name] if name else [resource["name"]]
        return "/".join([_prefix(api_version), *(quote(step, safe="") for step in steps)])

    def _start(self, etcd, kube_apiserver):
        client, peer, self.port = free_ports(3)
        store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        (self.folder / "sa.key").write_text(_signing_key())
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        self._processes = {}
        self.spawn(
            etcd,
            "--data-dir=etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        self.wait("etcd to listen", lambda: _is_listening(client))
        self.spawn(
            kube_apiserver,
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            "--enable-priority-and-fairness=false",
            f"--watch-cache={self._watch_cache}".lower(),
            "--cert-dir=certs",
            "--authorization-mode=RBAC",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=https://localhost",
            "--service-account-key-file=sa.key",
            "--service-account-signing-key-file=sa.key",
        )
        self._cleanup.callback(self._disconnect)
        self.wait("the API server to be ready", self._is_ready)
        self._write_kubeconfig(self.kubeconfig, {})

    def spawn(self, program, *flags, **env):
        """Start a controller of this cluster. It logs to the folder, and ends with the server."""
        with (self.folder / f"{program.name}.log").open("ab") as log:
            self._processes[program] = subprocess.Popen(
                [program, *flags],
                cwd=self.folder,
                # Go programs spend less time with one thread, and when they collect less garbage.
                env={"KUBECONFIG": self.kubeconfig, "GOGC": "300", "GOMAXPROCS": "1", **env},
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._cleanup.callback(self.kill, program)

    def is_running(self, program):
        return program in self._processes

    def kill(self, program):
        """End a controller and its children, as a pod that is killed."""
        if process := self._processes.pop(program, None):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _is_ready(self):
        try:
            ready = self.request("GET", "/readyz")
            return ready and self.request("GET", "/api/v1/namespaces/default")
        except (OSError, http.client.HTTPException):
            return False

    def wait(self, what, condition):
        asked = time.monotonic()
        deadline = asked + DEADLINE
        while not condition():
            self.check_processes()
            assert time.monotonic() < deadline, f"waited {DEADLINE} s for {what}"
            # A costly question must not starve the controllers that it is waiting for.
            time.sleep(min(0.05 + 3 * (time.monotonic() - asked), 3))
            asked = time.monotonic()

    def check_processes(self):
        for program, process in list(self._processes.items()):
            log = self.folder / f"{program.name}.log"
            has_crashed = process.poll() is not None and program in self._processes
            assert not has_crashed, f"{program.name} ended:\n{log.read_text()[-3000:]}"

    def _disconnect(self):
        if self._connection:
            self._connection.close()
        self._connection = None

    def _write_kubeconfig(self, path, user):
        cluster = {
            "server": f"https://127.0.0.1:{self.port}",
            "certificate-authority": str(self.folder / "certs/apiserver.crt"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self._token} | user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        path.touch(mode=0o600)
        path.write_text(dump(config))


def _without_empty_webhook(crd):
    """A package's CRD may name a conversion webhook, and leave its address to Crossplane."""
    conversion = crd["spec"].get("conversion", {})
    client = conversion.get("webhook", {}).get("clientConfig") or {}
    has_address = client.get("url") or client.get("service", {}).get("name")
    if conversion.get("strategy") != "Webhook" or has_address:
        return crd
    return crd | {"spec": crd["spec"] | {"conversion": {"strategy": "None"}}}


def _prefix(api_version):
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def _namespace(obj):
    metadata = obj.get("metadata")
    namespace = metadata.get("namespace") if isinstance(metadata, dict) else None
    return namespace if namespace and isinstance(namespace, str) else "default"


def _not_served(obj):
    return Reply(404, {"message": f"{obj['apiVersion']} {obj['kind']} is not served"})


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _signing_key():
    """A fresh P-256 key: any 31 random bytes, between the fixed parts of its DER form."""
    der = bytes.fromhex(f"3031020101042001{secrets.token_hex(31)}a00a06082a8648ce3d030107")
    label = "EC PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{base64.b64encode(der).decode()}\n-----END {label}-----\n"


@pytest.fixture(scope="session")
def bare_apiserver():
    """The session's shared server, for tests that bring their own CRDs and need no real ones."""
    with ApiServer() as server:
        yield server


@pytest.fixture(scope="session")
def apiserver(crds_dir, bare_apiserver):
    """The session's shared server, with every CRD of BP_CRDS. Use names of your own in it."""
    bare_apiserver.load_crds(load_crds(crds_dir))
    return bare_apiserver
