"""A stand-in for the admin API of busbar 1.5, and claims for it.

Known differences: it serves only groups, and the reading and removal of hooks; it does not look
for cycles; and it answers 429 only when told to.
"""

from support.harness.web_service import WebService

ADMIN_TOKEN = "the-admin-token"
BUDGET = {"metric": "budget", "amount": 3000, "per": "month"}
SMALLEST = {
    "Group": {"limits": [BUDGET]},
    "VirtualKey": {"group": "research"},
    "Hook": {"kind": "tap", "plugin": "audit"},
    "Config": {"document": {"config": {"listen": "0.0.0.0:8080"}}},
}
METRICS = {"requests", "tokens", "budget", "concurrent"}


def busbar_claim(kind, called="a", /, *, adopts=None, **parameters):
    """The smallest claim of a kind, with these parameters laid over it; None removes one."""
    merged = SMALLEST[kind] | parameters
    claim = {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": f"Busbar{kind}",
        "metadata": {"name": called, "namespace": "default"},
        "spec": {"parameters": {name: it for name, it in merged.items() if it is not None}},
    }
    if kind == "VirtualKey":
        claim["spec"]["writeConnectionSecretToRef"] = {"name": called}
    if adopts is not None:
        claim["metadata"]["annotations"] = {"crossplane.io/external-name": adopts}
    return claim


def _error(status, message):
    return status, {"error": {"code": "error", "message": message}}


def _read(limit):
    (metric,) = METRICS & limit.keys()
    rest = {name: value for name, value in limit.items() if name != metric}
    assert rest.keys() <= {"per", "pool", "on_exhaust", "downgrade_to"}
    assert isinstance(limit[metric], int)
    assert ("per" in rest) == (metric != "concurrent")
    assert ("downgrade_to" in rest) == (rest.get("on_exhaust") == "downgrade")
    return {"metric": metric, "amount": limit[metric]} | rest


class Gateway(WebService):
    def __init__(self):
        super().__init__()
        self.groups, self.hooks = {}, {}
        self.pools = {"fast", "nullable", "frontier"}
        self.groups_with_keys = set()
        self.token = ADMIN_TOKEN
        self.is_throttling = False

    @property
    def values(self):
        secret = {"namespace": "default", "name": "gateway", "key": "token"}
        return {"busbar": {"adminUrl": self.url, "tokenSecretRef": secret}}

    @property
    def calls(self):
        """The writes, as in `POST 201`."""
        return [f"{method} {status}" for method, _, status in self.writes]

    def answer(self, method, path, body, headers):
        if headers["x-admin-token"] != self.token:
            return _error(401, "missing or invalid admin credential")
        if method != "GET" and self.is_throttling:
            return _error(429, "too many writes")
        collection, _, name = path.removeprefix("/api/v1/admin/").partition("/")
        entries = {"groups": self.groups, "hooks": self.hooks}[collection]
        if method == "POST":
            assert body.keys() == {"name", "config"}
            return self._store(body["name"], body["config"])
        if name not in entries:
            return _error(404, f"{name} not found")
        if method == "PUT":
            assert body.keys() == {"config"}
            return self._store(name, body["config"])
        if method == "GET":
            return 200, self._view(name) if collection == "groups" else entries[name]
        parents = {group.get("parent") for group in self.groups.values()}
        if name in self.groups_with_keys | parents:
            return _error(409, "the group is in use")
        del entries[name]
        return 204, None

    def _store(self, name, config):
        assert config.keys() <= {"parent", "enabled", "limits", "child_default"}
        if "parent" in config and config["parent"] not in self.groups:
            return _error(400, f"no parent {config['parent']}")
        if unknown := {each.get("pool", "fast") for each in config["limits"]} - self.pools:
            return _error(400, f"no pool {unknown.pop()}")
        status = 200 if name in self.groups else 201
        self.groups[name] = config
        return status, self._view(name)

    def _view(self, name):
        config = self.groups[name]
        view = {"name": name, "enabled": True} | config
        view["limits"] = [_read(limit) for limit in config["limits"]]
        if "child_default" in config:
            view["child_default"] = [_read(limit) for limit in config["child_default"]["limits"]]
        return view


def reported(resource, error=None, external_name=None, **live):
    """One of provider-busbar's objects as it stands once the provider has read `live`."""
    synced = {"status": "False", "message": error} if error else {"status": "True"}
    conditions = [{"type": "Ready", "status": "True"}, {"type": "Synced"} | synced]
    metadata = resource["metadata"]
    marks = {"crossplane.io/external-name": external_name} if external_name else {}
    return resource | {
        "metadata": metadata | {"annotations": metadata["annotations"] | marks},
        "status": {
            "atProvider": {name: it for name, it in live.items() if it is not None},
            "conditions": conditions,
        },
    }
