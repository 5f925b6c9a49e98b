"""Fleets in temporary folders."""

import json

import pytest
from cel_expr_python import cel
from hypothesis import strategies as st

from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.fleet import Fleet, add_cluster, init_fleet, list_resource
from bp_crossplane.fleet.health_checks import CLAIM_IS_READY
from bp_crossplane.manifests import dump_all
from bp_crossplane.workspace import Workspace, write_files
from support import REPO
from support.harness.cli import bp

NORTH = "north.example.net"
SELECTOR = "infrastructure/resource-plane/kustomization.yaml"
INPUTS = "infrastructure/resource-plane/crossplane/inputs.yaml"


class FleetFolder:
    """A fleet without placeholders. Paths are from a sovereign's folder."""

    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.workspace = Workspace(root)
        self.root = self.workspace.root
        init_fleet(self.workspace, git_url="https://github.com/example/fleet.git")

    def add(self, name=NORTH, plane="crossplane", cloud="hetzner"):
        add_cluster(self.workspace, name, plane, cloud)
        return self

    def path(self, file, name=NORTH):
        return self.root / "clusters" / name / file

    def write(self, file, content, name=NORTH, *, listed=True):
        """Write text, bytes or a list of objects, and list the file in its kustomization."""
        path = self.path(file, name)
        write_files({path: dump_all(content) if isinstance(content, list) else content})
        if listed:
            write_files(list_resource(self.workspace, path.parent, path.name))
        return path

    def replace(self, file, old, new, name=NORTH):
        path = self.path(file, name)
        assert old in path.read_text(), f"{path} lacks {old!r}"
        path.write_text(path.read_text().replace(old, new, 1))

    def load(self, name=NORTH):
        return self.fleet().load(name)

    def fleet(self):
        return Fleet(self.workspace, prefix="")

    def blueprint(self):
        return load_blueprint(self.workspace)

    def validate(self, *flags):
        """The JSON report of the real command."""
        return report_of(bp("validate", "--format", "json", *flags, cwd=self.root))


def add_sandbox_api(root):
    """Give a fleet an API of its own: LocalHostEnvironment a second time, as Sandbox."""
    for path in (REPO / "platform/crossplane").glob("[cf]*/*local-host.*"):
        copy = root / str(path.relative_to(REPO)).replace("local-host", "sandbox")
        write_files({copy: path.read_text().replace("LocalHostEnvironment", "Sandbox")})


def flux_kustomization(name, path, **spec):
    """A user's own Flux Kustomization of the fleet's repository."""
    source = {"kind": "GitRepository", "name": "flux-system"}
    return {
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"interval": "1m", "prune": True, "path": path, "sourceRef": source} | spec,
    }


def report_of(result):
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["valid"] else 1), result.stderr
    return report


def is_healthy(obj, expression=CLAIM_IS_READY):
    """Evaluate a health check as Flux does. An error keeps it waiting, as false does."""
    variables = dict.fromkeys(("metadata", "spec", "status"), cel.Type.DYN)
    data = {key: obj[key] for key in variables if key in obj}
    return cel.NewEnv(variables=variables).compile(expression).eval(data=data).value() is True


def places(findings):
    """The file, line, severity and rule of each finding, whether an object or JSON."""
    found = [each if isinstance(each, dict) else each.to_json() for each in findings]
    return sorted((each["file"], each["line"], each["severity"], each["rule"]) for each in found)


JUNK = st.sampled_from([None, 1, "", "text", [], [1], [{}], {}, {"name": 1}, True])


def fields_of(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields_of(item, (*path, step))


@pytest.fixture
def north(tmp_path):
    """A fleet of one Hetzner sovereign."""
    return FleetFolder(tmp_path / "fleet").add()
