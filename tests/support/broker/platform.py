"""The broker as a process on loopback, and the calls that a platform makes to it."""

import base64
import contextlib
import dataclasses
import http.client
import json
import re
import subprocess
import time
import uuid
from urllib.parse import quote, urlencode

from support.harness.cli import BP, environment

DEADLINE = 120
USERNAME, PASSWORD = "marketplace", "correct horse: battery"
BASIC = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
HEADERS = {"Authorization": BASIC, "X-Broker-API-Version": "2.17"}
LOGIN = {"OSB_USERNAME": USERNAME, "OSB_PASSWORD": PASSWORD}
ASYNC = {"accepts_incomplete": "true"}


@dataclasses.dataclass(frozen=True)
class Reply:
    status: int
    body: dict | str
    headers: dict = dataclasses.field(default=None, compare=False, repr=False)

    @property
    def error(self):
        return self.status, self.body.get("error")

    @property
    def state(self):
        return self.body["state"] if self.status == 200 else self.status


class Broker:
    """`with Broker(folder, env):` runs `bp broker`, or another command, on a free port."""

    def __init__(self, folder, env, command=(*BP, "broker")):
        self._log = folder / f"broker-{uuid.uuid4().hex}.log"
        self._command = command
        self._env = environment(LOGIN | {"OSB_HTTP_LISTEN_ADDR": "127.0.0.1:0"} | env)

    def __enter__(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self._log.parent, env=self._env, stdout=log, stderr=log
            )
        with contextlib.ExitStack() as until_started:
            until_started.push(self)
            deadline = time.monotonic() + DEADLINE
            while not (found := re.search(r" at http://(127\.0\.0\.1:\d+)\n", self.log)):
                assert self.process.poll() is None and time.monotonic() < deadline, self.log
                time.sleep(0.05)
            until_started.pop_all()
        self.address = found[1]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    def request(self, method, path, body=None, headers=HEADERS, **query):
        content = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection(self.address, timeout=DEADLINE)
        with contextlib.closing(connection):
            connection.request(method, f"{path}?{urlencode(query)}", content, headers)
            response = connection.getresponse()
            text = response.read().decode()
        is_json = response.headers["Content-Type"] == "application/json"
        return Reply(response.status, json.loads(text) if is_json else text, response.headers)


@dataclasses.dataclass(frozen=True)
class Order:
    """An instance as a platform knows it. `offer` is a service and one of its plans."""

    broker: Broker
    offer: "Offer"
    id: str = dataclasses.field(default_factory=lambda: str(uuid.uuid4()))

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    @property
    def path(self):
        return f"/v2/service_instances/{quote(self.id, safe='')}"

    @property
    def ids(self):
        return {"service_id": self.offer.service_id, "plan_id": self.offer.plan_id}

    def provision(self, query=ASYNC, **fields):
        body = self.ids | {"organization_guid": "acme", "space_guid": "shop"} | fields
        return self.broker.request("PUT", self.path, body, **query)

    def update(self, query=ASYNC, **fields):
        body = {"service_id": self.offer.service_id} | fields
        return self.broker.request("PATCH", self.path, body, **query)

    def deprovision(self, query=ASYNC):
        return self.broker.request("DELETE", self.path, **self.ids, **query)

    def bind(self, binding, query=ASYNC, **fields):
        return self.broker.request("PUT", self._path(binding), self.ids | fields, **query)

    def unbind(self, binding, query=ASYNC):
        return self.broker.request("DELETE", self._path(binding), **self.ids, **query)

    def fetch(self, binding=None):
        return self.broker.request("GET", self._path(binding))

    def poll(self, accepted=None, binding=None):
        """Ask after the operation of a 202, or after the latest."""
        query = self.ids | (accepted.body if accepted else {})
        return self.broker.request("GET", f"{self._path(binding)}/last_operation", **query)

    def _path(self, binding):
        return f"{self.path}/service_bindings/{quote(binding, safe='')}" if binding else self.path


@dataclasses.dataclass(frozen=True)
class Offer:
    api_version: str
    kind: str
    service_id: str
    plan_id: str
    plan: str
