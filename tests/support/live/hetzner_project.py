"""One Hetzner Cloud project on loopback. It keeps state, logs writes and can be told to fail.

Written from Hetzner's API reference. Known differences: an action takes effect at once, though it
is `running` until it is polled; nothing is ever locked; there is no rate limit but a told one; and
of Hetzner's refusals it has only those here and in the modules of ACTIONS.
"""

import copy
import itertools
import re
from urllib.parse import parse_qs, urlsplit

from support.harness.web_service import WebService
from support.live import hetzner_actions, hetzner_firewalls, hetzner_load_balancers
from support.live.hetzner_actions import CATALOGUE, Refusal, location, refuse_if

TOKEN = "t" * 64
KINDS = (
    *("network", "firewall", "ssh_key", "server", "volume", "load_balancer"),
    *("placement_group", "floating_ip", "certificate", "image"),
)
ACTIONS = vars(hetzner_actions) | vars(hetzner_firewalls) | vars(hetzner_load_balancers)
ERROR_CODES = {401: "unauthorized", 429: "rate_limit_exceeded", 503: "unavailable"}
ONE_PAGE = {"meta": {"pagination": {"page": 1, "last_page": 1}}}
# Past 32 bits, as real IDs are, and never the same in two projects.
_IDS = itertools.count(4_300_000_001)


class HetznerProject(WebService):
    def __init__(self):
        super().__init__()
        self.resources = {kind: {} for kind in KINDS}
        # Each accepted write as "server web change_type", and each refused one likewise.
        self.changes, self.refusals = [], []
        self.requests = self.failures = 0
        self._faults = []

    @property
    def credentials(self):
        """The hcloud plugin's settings."""
        endpoints = {"endpoint": self.url, "endpoint_hetzner": self.url}
        return endpoints | {"token": TOKEN, "poll_interval": "20ms", "poll_function": "constant"}

    def named(self, kind, name):
        """The stored resource, which a test may change as a person would; None if there is none."""
        return next((it for it in self.resources[kind].values() if it["name"] == name), None)

    def names(self):
        with self._lock:
            found = [(kind, it) for kind in KINDS for it in self.resources[kind].values()]
        return {f"{kind} {it['name']}" for kind, it in found}

    def by_hand(self, kind, name, verb, /, **body):
        """Create, delete or act on a resource as a person would. This is not logged."""
        with self._lock:
            self._write(kind, self.named(kind, name), verb, {"name": name} | body)
            return self.named(kind, name)

    def fail(self, status, matching="", times=float("inf")):
        """Answer so to each request whose "METHOD path" has this pattern, until `recover`."""
        self._faults.append({"status": status, "matching": matching, "times": times})

    def recover(self):
        self._faults.clear()

    def take_changes(self):
        with self._lock:
            changes, self.changes = self.changes, []
        return changes

    def get(self, kind, resource_id):
        found = self.resources[kind].get(int(resource_id))
        refuse_if(not found, 404, "not_found", f"{kind} with ID '{resource_id}' not found")
        return found

    def answer(self, method, path, body, headers):
        self.requests += 1
        try:
            self._inject_fault(f"{method} {path}", headers)
            url = urlsplit(path)
            plural, *rest = url.path.strip("/").split("/")
            if method == "GET":
                return 200, self._read(plural.removesuffix("s"), rest, parse_qs(url.query))
            return 200, self._logged_write(method, plural.removesuffix("s"), rest, body)
        except Refusal as refusal:
            status, code, message = refusal.args
            return status, {"error": {"code": code, "message": message}}

    def _inject_fault(self, request, headers):
        is_stranger = headers["Authorization"] != f"Bearer {TOKEN}"
        refuse_if(is_stranger, 401, ERROR_CODES[401], "unable to authenticate")
        for fault in self._faults:
            if fault["times"] and re.search(fault["matching"], request):
                fault["times"] -= 1
                self.failures += 1
                raise Refusal(fault["status"], ERROR_CODES[fault["status"]], "try again later")

    def _read(self, kind, rest, query):
        if kind == "action":
            return {"actions": [_action(int(it), "success") for it in query["id"]]} | ONE_PAGE
        if rest:
            return {kind: self._view(kind, self.get(kind, rest[0]))}
        everything = (*CATALOGUE.get(kind, ()), *self.resources.get(kind, {}).values())
        found = [self._view(kind, it) for it in everything]
        for name in query.keys() & {"name", "type"}:
            found = [it for it in found if it[name] in query[name]]
        return {f"{kind}s": found} | ONE_PAGE

    def _logged_write(self, method, kind, rest, body):
        resource = self.get(kind, rest[0]) if rest else None
        verb = rest[2] if rest[1:] else {"POST": "create", "PUT": "update"}.get(method, "delete")
        if verb == "create_image":
            kind, verb, resource, body = "image", "create", None, body | {"server": resource["id"]}
        # An image is stored under its description, though Hetzner gives it no name.
        if kind == "image" and "description" in body:
            body["name"] = body.pop("description")
        entry = f"{kind} {(resource or body)['name']} {verb}"
        try:
            resource = self._write(kind, resource, verb, body)
        except Refusal:
            self.refusals.append(entry)
            raise
        self.changes.append(entry)
        action = _action(next(_IDS), "running")
        actions = {"action": action, "actions": [action], "next_actions": []}
        return {kind: self._view(kind, resource)} | actions

    def _write(self, kind, resource, verb, body):
        if verb in ("create", "update") and kind != "image":
            namesake = self.named(kind, body.get("name"))
            is_taken = namesake and namesake is not resource
            refuse_if(is_taken, 409, "uniqueness_error", "name is already used")
        if verb == "create":
            protection = {"delete": False, "rebuild": False}
            resource = {"id": next(_IDS), "name": body["name"], "protection": protection}
            resource["labels"] = body.get("labels") or {}
            if "location" in body:
                resource["location"] = location(body["location"])
        if verb == "delete":
            refuse_if(resource["protection"]["delete"], 423, "protected", f"{kind} is protected")
        if verb == "update":
            resource.update({name: value for name, value in body.items() if value is not None})
        elif verb == "change_protection":
            resource["protection"] |= body
        else:
            ACTIONS[f"{kind}_{verb}"](self, resource, body)
        if verb == "create":
            self.resources[kind][resource["id"]] = resource
        if verb == "delete":
            del self.resources[kind][resource["id"]]
        return resource

    def _view(self, kind, resource):
        view = copy.deepcopy(resource)
        if kind == "firewall":
            view["applied_to"] = hetzner_firewalls.applied_to(self, resource)
        if kind == "image" and resource["type"] != "system":
            view |= {"name": None, "description": resource["name"]}
        if kind == "placement_group":
            view["servers"] = hetzner_actions.servers_in(self, resource)
        if kind == "server":
            ids = hetzner_firewalls.firewalls_of(self, resource)
            view["public_net"]["firewalls"] = [{"id": each, "status": "applied"} for each in ids]
        return view


def _action(action_id, status):
    return {"id": action_id, "status": status, "progress": 100 * (status == "success")}
