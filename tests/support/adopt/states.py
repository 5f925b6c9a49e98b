"""States as OpenTofu writes them, in both forms, and a fleet to adopt them into."""

import copy
import dataclasses
import json
import shutil

import pytest

from bp_crossplane.adopt import Source, parse_state, plan_adoption, plan_take_over
from bp_crossplane.adopt.sources import state_source
from bp_crossplane.blueprint import EXTERNAL_NAME
from bp_crossplane.fleet import Fleet, add_cluster, init_fleet
from bp_crossplane.workspace import Workspace, write_files
from support import REPO
from support.blueprint.shipped import PUBLIC_KEY, objects_in, own_blueprint
from support.harness.cli import bp

NORTH, SOUTH = "north.example.net", "south.example.net"
SAMPLE = REPO / "tests/adopt/phase0.tfstate"
HCLOUD = "registry.opentofu.org/hetznercloud/hcloud"
USUAL = {
    "network": {"ip_range": "10.0.0.0/16"},
    "network_subnet": {"ip_range": "10.0.1.0/24", "type": "cloud", "network_zone": "eu-central"},
    "server": {"server_type": "cx32", "image": "ubuntu-24.04", "location": "fsn1"},
    "ssh_key": {"public_key": PUBLIC_KEY},
    "volume": {"size": 10, "location": "fsn1"},
    "load_balancer": {"load_balancer_type": "lb11", "location": "fsn1"},
    "load_balancer_service": {"protocol": "tcp", "listen_port": 80, "destination_port": 8080},
    "load_balancer_target": {"type": "server"},
}


@dataclasses.dataclass
class Item:
    """One instance. `sensitive` holds paths, such as ("labels", "token")."""

    type: str
    name: str
    attributes: dict
    key: object = None
    module: str = ""
    mode: str = "managed"
    provider: str = HCLOUD
    alias: str = ""
    tainted: bool = False
    deposed: bool = False
    sensitive: tuple = ()

    def but(self, **changes):
        return dataclasses.replace(self, **changes)


def hcloud(address, resource_id=None, /, **attributes):
    """`hcloud("server.web", 7)` is hcloud_server.web, named web, with all that it needs."""
    kind, name = address.split(".")
    own = {} if resource_id is None else {"id": str(resource_id), "name": name}
    return Item(f"hcloud_{kind}", name, USUAL.get(kind, {}) | own | attributes)


def stored(*items):
    """The form of a state file."""
    resources = {}
    for item in items:
        provider = f'provider["{item.provider}"]' + (f".{item.alias}" if item.alias else "")
        head = {"mode": item.mode, "type": item.type, "name": item.name, "provider": provider}
        head |= {"module": item.module} if item.module else {}
        entry = {
            "index_key": item.key,
            "status": "tainted" if item.tainted else None,
            "deposed": "00c0ffee" if item.deposed else None,
            "attributes": item.attributes,
            "sensitive_attributes": [
                [{"type": "get_attr", "value": first}]
                + [{"type": "index", "value": {"value": step, "type": "string"}} for step in rest]
                for first, *rest in item.sensitive
            ],
        }
        resource = resources.setdefault(json.dumps(head), head | {"instances": []})
        resource["instances"].append({name: it for name, it in entry.items() if it is not None})
    return {"version": 4, "serial": 1, "outputs": {}, "resources": list(resources.values())}


def shown(*items):
    """The form of `tofu show -json`."""
    modules = {}
    for item in items:
        flags = {}
        for first, *rest in item.sensitive:
            flags[first] = {rest[0]: True} if rest else True
        entry = {
            "mode": item.mode,
            "type": item.type,
            "name": item.name,
            "index": item.key,
            "provider_name": item.provider,
            "values": item.attributes,
            "sensitive_values": flags,
            "tainted": item.tainted or None,
            "deposed_key": "00c0ffee" if item.deposed else None,
        }
        modules.setdefault(item.module, []).append(
            {name: it for name, it in entry.items() if it is not None}
        )
    root = {"resources": modules.pop("", [])}
    root["child_modules"] = [{"address": name, "resources": it} for name, it in modules.items()]
    return {"format_version": "1.0", "values": {"root_module": root}}


def sample():
    return json.loads(SAMPLE.read_text())


def instances_of(state):
    return parse_state(json.dumps(state).encode(), "state")


def source_of(state):
    return state if isinstance(state, Source) else state_source(json.dumps(state).encode(), "state")


class Site:
    """A fleet of two sovereigns. Its methods act on the northern one, and write what they plan."""

    def __init__(self, root):
        self.root = root
        self.folder = root / "clusters" / NORTH / "infrastructure"
        self.claims_file = self.folder / "adoption-claims.yaml"

    def plan(self, state, cluster=NORTH, blueprint=None, **options):
        fleet = Fleet(Workspace(self.root))
        blueprint = blueprint or own_blueprint()
        return plan_adoption(fleet, blueprint, cluster, source_of(state), **options)

    def adopt(self, state, **options):
        """Returns `verdict: detail` by address."""
        self.last = self.plan(state, **options)
        write_files(self.last.files)
        return {str(each): ": ".join(entry) for each, entry in self.last.entries.items()}

    def take_over(self, state=None, **options):
        fleet, source = Fleet(Workspace(self.root)), source_of(state or stored())
        step = plan_take_over(fleet, own_blueprint(), NORTH, source, **options)
        write_files(step.files)
        return step

    def bp(self, *args, state=None):
        """Runs `bp adopt`, with the state on standard input if there is one."""
        source = () if state is None else ("--state", "-")
        content = json.dumps(state) if isinstance(state, dict) else state
        return bp("adopt", "--cluster", NORTH, *source, *args, cwd=self.root, stdin=content)

    @property
    def claims(self):
        return copy.deepcopy(objects_in(self.claims_file)) if self.claims_file.exists() else []

    def parameters(self, resource_id):
        (claim,) = (
            each
            for each in self.claims
            if each["metadata"]["annotations"][EXTERNAL_NAME] == str(resource_id)
        )
        return claim["spec"]["parameters"]

    def edit(self, old, new):
        text = self.claims_file.read_text()
        assert old in text
        self.claims_file.write_text(text.replace(old, new))

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def _new_fleet(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("fleet"))
    init_fleet(workspace, None, None, None)
    for name in (NORTH, SOUTH):
        add_cluster(workspace, name, "crossplane", "hetzner")
    return workspace.root


@pytest.fixture
def site(_new_fleet, tmp_path):
    return Site(shutil.copytree(_new_fleet, tmp_path.resolve() / "flotte privée"))
