"""A model of provider-http v1.0.14's loop, whose jq is run by the real gojq.

The same situations run through the real provider. Known differences: there is no grace period after
a create and no back-off; headers are taken literally; Secrets are filled in only in headers; and
only the top level of `payload` and `response` is searched for JSON.
"""

import copy
import functools
import http.client
import json
import re
import subprocess
from urllib.parse import urlsplit

from support.harness.programs import need


class ReconcileError(Exception):
    """What the provider would report as Synced=False."""


class ModelProvider:
    """Holds Requests, and reconciles each once a turn."""

    patience = 30

    def __init__(self, secrets):
        self._gojq, self._secrets = need("gojq"), secrets
        self._objects = {}

    def apply(self, resource):
        old = self._objects.get(resource["metadata"]["name"], {"metadata": {}, "status": {}})
        new = copy.deepcopy(resource) | {"status": old["status"]}
        changed = new["spec"] != old.get("spec")
        new["metadata"]["generation"] = old["metadata"].get("generation", 0) + changed
        self._objects[resource["metadata"]["name"]] = new

    def get(self, name):
        return copy.deepcopy(self._objects.get(name))

    def delete(self, name):
        self._objects[name]["metadata"]["deletionTimestamp"] = "2000-01-01T00:00:00Z"

    def lose_status(self, name):
        self._objects[name]["status"] = {}

    def abandon(self, name):
        self._objects.pop(name, None)

    def turn(self, names):
        for request in [self._objects[name] for name in names if name in self._objects]:
            try:
                self._reconcile(request)
                _set_condition(request, "Synced", "True")
            except ReconcileError as error:
                _set_condition(request, "Synced", "False", str(error))

    def _reconcile(self, request):
        allowed = request["spec"]["managementPolicies"]
        is_deleted = "deletionTimestamp" in request["metadata"]
        if is_deleted and "Delete" not in allowed:
            return self.abandon(request["metadata"]["name"])
        exists, is_current = self._observe(request)
        if not exists and allowed == ["Observe"]:
            raise ReconcileError("observe failed: external resource does not exist")
        if is_deleted and not exists:
            self.abandon(request["metadata"]["name"])
        elif is_deleted:
            self._act(request, "REMOVE")
        elif not exists and "Create" in allowed:
            _set_condition(request, "Ready", "False")
            self._act(request, "CREATE")
        elif not is_current and "Update" in allowed:
            self._act(request, "UPDATE")
        return None

    def _observe(self, request):
        status, fields = request["status"], request["spec"]["forProvider"]
        code = status.get("response", {}).get("statusCode", 0)
        was_refused = code >= 400 and status["requestDetails"]["method"] == "POST"
        is_new = not code or was_refused
        try:
            call = self._prepare(request, "OBSERVE")
        except ReconcileError:
            if is_new:
                return False, False
            raise
        answer = _send(call)
        if is_new and not 200 <= answer.get("statusCode", 0) < 300:
            return False, False
        if self._jq(fields["isRemovedCheck"]["logic"], fields, answer):
            return False, False
        is_current = self._jq(fields["expectedResponseCheck"]["logic"], fields, answer)
        _set_condition(request, "Ready", "True")
        self._store(request, call, answer)
        return True, is_current

    def _act(self, request, action):
        call = self._prepare(request, action)
        self._store(request, call, _send(call))

    def _prepare(self, request, action):
        """Render from the stored answer; if that fails or says null, from the cached one."""
        fields, status = request["spec"]["forProvider"], request["status"]
        (mapping,) = [each for each in fields["mappings"] if each["action"] == action]
        return self._render_cleanly(mapping, fields, status.get("response", {})) or self._render(
            mapping, fields, status.get("cache", {}).get("response", {})
        )

    def _render_cleanly(self, mapping, fields, answer):
        try:
            call = self._render(mapping, fields, answer)
        except ReconcileError:
            return None
        return None if "null" in repr(call) else call

    def _render(self, mapping, fields, answer):
        body = self._jq(mapping["body"], fields, answer) if "body" in mapping else ""
        return {
            "method": mapping["method"],
            "url": self._jq(mapping["url"], fields, answer),
            "body": body if isinstance(body, str) else json.dumps(body),
            "headers": {name: self._fill(it[0]) for name, it in fields["headers"].items()},
        }

    def _fill(self, text):
        if not (match := re.fullmatch(r"\{\{([^:]+):([^:]+):([^:]+)\}\}", text)):
            return text
        if match[1] not in self._secrets:
            raise ReconcileError(f'Secret "{match[1]}" not found')
        return self._secrets[match[1]][match[3]]

    def _store(self, request, call, answer):
        if not answer:
            raise ReconcileError(f"{call['method']} {call['url']}: EOF")
        fields, status = request["spec"]["forProvider"], request["status"]
        # An empty body leaves the one before it standing.
        status["response"] = status.get("response", {}) | answer
        status["requestDetails"] = {name: call[name] for name in ("method", "url", "body")}
        if answer["statusCode"] < 300 and all(
            self._render_cleanly(mapping, fields, answer) for mapping in fields["mappings"]
        ):
            status["cache"] = {"response": answer}

    def _jq(self, program, fields, answer):
        """Return the first result."""
        context = {"payload": _parsed(fields["payload"]), "response": _parsed(answer)}
        run = _run_gojq.__wrapped__ if re.search(r"\bnow\b", program) else _run_gojq
        result = run(self._gojq, " ".join(program.split()), json.dumps(fields | context))
        if not result.stdout:
            raise ReconcileError(f"{program} jq error: {result.stderr.removeprefix('gojq: ')}")
        return json.loads(result.stdout.splitlines()[0])


@functools.cache
def _run_gojq(gojq, program, given):
    command = [gojq, "--compact-output", program]
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)


def _parsed(fields):
    is_object = str(fields.get("body")).startswith("{")
    return fields | {"body": json.loads(fields["body"])} if is_object else fields


def _send(call):
    """Return the answer, which is empty if none came."""
    url = urlsplit(call["url"])
    assert url.hostname == "127.0.0.1"
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
    try:
        connection.request(call["method"], url.path, call["body"].encode(), call["headers"])
        response = connection.getresponse()
        body = response.read().decode()
    except OSError:
        return {}
    finally:
        connection.close()
    return {"statusCode": response.status} | ({"body": body} if body else {})


def _set_condition(request, name, status, message=""):
    others = [each for each in request["status"].get("conditions", []) if each["type"] != name]
    condition = {"type": name, "status": status, "message": message}
    generation = {"observedGeneration": request["metadata"]["generation"]}
    request["status"]["conditions"] = [*others, condition | generation]
