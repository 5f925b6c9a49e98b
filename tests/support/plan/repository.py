"""A fleet in a real Git repository, for tests that change it and ask for the plan."""

import shutil

import pytest

from bp_crossplane.cli.plan_report import format_plan
from bp_crossplane.fleet import add_cluster, init_fleet
from bp_crossplane.manifests import dump_all
from bp_crossplane.plan import make_plan
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import objects_in, own_blueprint
from support.harness.cli import run
from support.harness.programs import need

WEST = "west.example.net"
VERSION = own_blueprint().version
CHART = "charts/bp-crossplane/Chart.yaml"
_GIT_ALONE = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


class FleetRepository:
    def __init__(self, root, top=None):
        self.root, self.top = root, top or root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch", "main")

    def git(self, *arguments):
        identity = ("-c", "user.name=bp", "-c", "user.email=bp@example.com")
        result = run("git", *identity, *arguments, cwd=self.top, env=_GIT_ALONE)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change the fleet")

    def start(self):
        init_fleet(
            Workspace(self.root),
            "oci://registry.example.net/fleet",
            "https://git.example.net/fleet.git",
            "example/fleet",
        )
        return self.add(WEST)

    def add(self, name, plane="crossplane"):
        add_cluster(Workspace(self.root), name, plane, "hetzner")
        return self

    def own_blueprint(self):
        """Give the repository a copy of the blueprint to change."""
        for folder in ("charts", "platform"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(REPO / folder, self.root / folder, ignore=ignore)
        return self

    def infrastructure(self, name=WEST):
        return self.root / "clusters" / name / "infrastructure"

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def replace(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text, f"{path} lacks {old!r}"
        self.write(path, text.replace(old, new))

    def lists(self, folder, *entries):
        head = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
        self.write(folder / "kustomization.yaml", dump_all([head | {"resources": list(entries)}]))

    def claims(self, *objects, on=WEST):
        """Make these all that the sovereign lists beside its namespace."""
        folder = self.infrastructure(on)
        self.write(folder / "claims.yaml", dump_all(objects))
        self.lists(folder, "namespace.yaml", *(["claims.yaml"] if objects else []))

    def native(self, *objects, on=WEST):
        folder = self.infrastructure(on) / "resource-plane" / "native"
        self.write(folder / "objects.yaml", dump_all(objects))
        self.lists(folder, "objects.yaml")

    def switch(self, plane, on=WEST):
        self.lists(self.infrastructure(on) / "resource-plane", plane)

    def inputs(self, old, new, on=WEST):
        self.replace(self.infrastructure(on) / "resource-plane/crossplane/inputs.yaml", old, new)

    def enable(self, family):
        self.inputs("    values:\n", f"    values:\n      {family}: {{enabled: true}}\n")

    def release(self, version):
        self.replace(CHART, f"version: {VERSION}", f"version: {version}")

    def plan(self, base="HEAD", **options):
        made = make_plan(Workspace(self.root), base, **options)
        print(text_of(made))  # noqa: T201 (pytest shows it when a test fails)
        return made

    def goes(self, before, after, **options):
        """Plan the step from one list of claims to another."""
        self.claims(*before)
        self.commit()
        self.claims(*after)
        return self.plan(**options)


def next_version(part):
    """The blueprint's version after a compatible rise ("patch"), or after a breaking one."""
    major, minor, patch = map(int, VERSION.split("."))
    if part == "patch":
        return f"{major}.{minor}.{patch + 1}"
    return f"{major + 1}.0.0" if major else f"0.{minor + 1}.0"


def example(name):
    return objects_in(REPO / "examples" / f"{name}.yaml")


def text_of(plan):
    return format_plan(plan, "text")


def changes_of(plan):
    assert not plan.failed
    return [change for sovereign in plan.sovereigns for change in sovereign.changes]


def outline(plan):
    """Each change as its action, its claim's name, and its key, name or else kind."""
    return [
        " ".join(
            filter(
                None, (c.action, (c.claim or "").split("/")[-1].split(" ")[-1], c.name or c.kind)
            )
        )
        for c in changes_of(plan)
    ]


def fields_of(plan):
    return [(f.field, f.old, f.new) for change in changes_of(plan) for f in change.fields]


def hazards_of(plan):
    return sorted({hazard.type for hazard in plan.hazards})


@pytest.fixture
def fleet_repository(tmp_path):
    """A committed fleet of one sovereign with no claims."""
    need("git")
    repository = FleetRepository(tmp_path / "fleet").start()
    repository.commit()
    return repository
