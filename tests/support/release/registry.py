"""A real OCI registry on loopback: Distribution, or crane's where that is missing."""

import base64
import contextlib
import hashlib
import http.client
import json
import re
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import bcrypt
import pytest

from bp_crossplane import tools
from bp_crossplane.manifests import dump
from support.harness.ports import free_port
from support.harness.programs import need

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
DEADLINE = 120


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Registry:
    """`with Registry() as registry:` gives an empty one. Only Distribution can ask for a login.

    The methods speak HTTP themselves, so they see the registry apart from the programs under test.
    A repository is named without the host.
    """

    def __init__(self, login=None):
        self.login = login
        self._cleanup = contextlib.ExitStack()

    def __enter__(self):
        with contextlib.ExitStack() as until_started:
            until_started.push(self._cleanup)
            self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
            self.host = f"127.0.0.1:{free_port()}"
            self._start()
            until_started.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def request(self, method, path, body=None, **headers):
        """Returns the status, the headers and the body."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if self.login:
            token = base64.b64encode(":".join(self.login).encode()).decode()
            headers["Authorization"] = f"Basic {token}"
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=DEADLINE)) as server:
            server.request(method, path.removeprefix(f"http://{self.host}"), body, headers)
            response = server.getresponse()
            return response.status, response.headers, response.read()

    def tags(self, repository):
        """The tags, without those under which cosign keeps signatures."""
        body = self._get(f"/v2/{repository}/tags/list") or b"{}"
        return sorted(tag for tag in json.loads(body).get("tags") or () if "sha256-" not in tag)

    def manifest(self, repository, reference):
        """The manifest under a tag or a digest, or None."""
        body = self._get(f"/v2/{repository}/manifests/{reference}")
        return body and json.loads(body)

    def digest(self, repository, tag):
        return digest_of(self._get(f"/v2/{repository}/manifests/{tag}"))

    def blob(self, repository, digest):
        return self._get(f"/v2/{repository}/blobs/{digest}")

    def put_blob(self, repository, media_type, content):
        """Uploads a blob and returns its descriptor."""
        location = self.request("POST", f"/v2/{repository}/blobs/uploads/")[1]["Location"]
        url = f"{location}{'&' if '?' in location else '?'}digest={digest_of(content)}"
        status, _, body = self.request("PUT", url, content)
        assert status == 201, body
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

    def put_manifest(self, repository, manifest, tag=None):
        """Uploads a manifest or an index and returns its descriptor."""
        media_type = INDEX if "manifests" in manifest else MANIFEST
        content = json.dumps({"schemaVersion": 2, "mediaType": media_type} | manifest).encode()
        path = f"/v2/{repository}/manifests/{tag or digest_of(content)}"
        status, _, body = self.request("PUT", path, content, Content_Type=media_type)
        assert status == 201, body
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

    def writes(self):
        """The method and path of every request so far that was not a read, from the log."""
        # A server logs after it has answered, so wait for a request of our own to show.
        marker = uuid.uuid4().hex
        self.request("GET", f"/v2/{marker}/tags/list")
        self._wait(lambda: marker in self._log())
        return re.findall(r"\b(PUT|POST|PATCH|DELETE) (/v2/[^\s?]*)", self._log())

    def _get(self, path):
        status, _, body = self.request("GET", path, Accept=f"{MANIFEST}, {INDEX}")
        assert status in (200, 404), body
        return body if status == 200 else None

    def _start(self):
        if self.login or tools.installed("docker-registry"):
            command = [need("docker-registry"), "serve", self._configure()]
        else:
            command = [need("crane"), "registry", "serve", "--address", self.host]
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        self._cleanup.callback(self._process.wait)
        self._cleanup.callback(self._process.kill)
        self._wait(self._answers)

    def _configure(self):
        config = {
            "version": 0.1,
            "log": {"level": "error"},
            "storage": {"filesystem": {"rootdirectory": str(self.folder)}},
            "http": {"addr": self.host},
        }
        if self.login:
            user, password = self.login
            users = self.folder / "htpasswd"
            hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(rounds=4)).decode()
            users.write_text(f"{user}:{hashed}\n")
            config["auth"] = {"htpasswd": {"realm": "tests", "path": str(users)}}
        (self.folder / "config.yaml").write_text(dump(config))
        return self.folder / "config.yaml"

    def _answers(self):
        with contextlib.suppress(OSError):
            return self.request("GET", "/v2/")[0] == 200

    def _log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _wait(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert self._process.poll() is None and time.monotonic() < deadline, self._log()
            time.sleep(0.02)


@pytest.fixture(scope="session")
def registry():
    """The session's shared registry, which asks for no login. Use paths of your own in it."""
    with Registry() as server:
        yield server
