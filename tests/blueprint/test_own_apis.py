"""The pages on adding an API and a family, followed in a new fleet with bp from a wheel."""

import json
import shutil
import sysconfig
import venv

import pytest
from hatchling.builders.wheel import WheelBuilder

from bp_crossplane.blueprint import template_chart
from support import REPO
from support.blueprint.own_sources import files_of, write_sources
from support.blueprint.shipped import own_blueprint
from support.harness.cli import bp, run
from support.harness.fork_server import ForkServer
from support.harness.manual import commands
from support.harness.programs import need
from support.plan.repository import FleetRepository

API_PAGE, FAMILY_PAGE = "docs/guides/adding-an-api.md", "docs/guides/adding-a-family.md"
NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
WEST, TOY = "west.example.net", "toy.example.net"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The bp of an environment with the wheel. It borrows its libraries from this one."""
    root = tmp_path_factory.mktemp("installed")
    venv.create(root, symlinks=True)
    site_packages = next(root.glob("lib/python*/site-packages"))
    (site_packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    # All that pip would do. tests/cli/test_installed.py has the real pip do it.
    (wheel,) = WheelBuilder(str(REPO)).build(directory=str(root), versions=["standard"])
    shutil.unpack_archive(wheel, site_packages, "zip")
    return ForkServer(root / "bin/python")


class Fleet(FleetRepository):
    def __init__(self, root, installed):
        super().__init__(root)
        self.installed = installed

    def bp(self, *words, code=0):
        result = bp(*words, cwd=self.root, forks=self.installed)
        assert result.returncode == code, result.stdout + result.stderr
        return result.stdout + result.stderr

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1))

    def state(self, name, provider, kind, /, **attributes):
        resource = {
            "mode": "managed",
            "type": kind,
            "name": "main",
            "provider": f'provider["registry.opentofu.org/{provider}"]',
            "instances": [{"schema_version": 0, "attributes": attributes}],
        }
        (self.root / name).write_text(json.dumps({"version": 4, "resources": [resource]}))

    def release(self):
        """Raise only the patch version, as the manual says, and return the plan."""
        self.bp("init", "--update")
        major, minor, patch = own_blueprint().version.split(".")
        version = f'chart-version = "{major}.{minor}.{int(patch) + 1}"'
        self.edit("bootstrap.toml", "layer-sources", f"{version}\nlayer-sources")
        return self.bp("plan", "--base", "HEAD")

    def built_apis(self, values):
        objects = template_chart(self.root / "dist/bp-crossplane", "apis", values)
        return {it["spec"]["names"]["kind"] for it in objects if "names" in it.get("spec", {})}


@pytest.fixture(scope="module")
def started(installed, tmp_path_factory):
    need("helm")
    need("kustomize")
    fleet = Fleet(tmp_path_factory.mktemp("started"), installed)
    settings = ("--registry", "oci://registry.example.net/fleet", "--signer", "example/fleet")
    fleet.bp("init", *settings, "--git-url", "https://git.example.net/fleet.git")
    fleet.bp("add-cluster", WEST)
    fleet.commit()
    return fleet.root


@pytest.fixture
def fleet(installed, started, tmp_path):
    return Fleet(shutil.copytree(started, tmp_path / "fleet"), installed)


def test_a_hetzner_kind_is_added_beside_ours_and_adopted(fleet):
    files = files_of(API_PAGE)
    sources = [name for name in files if not name.startswith(("examples/", "tests/"))]
    assert len(sources) == 5 and all(name.startswith("platform/crossplane/") for name in sources)
    write_sources(fleet.root, files)

    printed = "".join(fleet.bp(*words) for words in commands(API_PAGE, "bp"))
    assert "type: spread" in printed and "warning:" not in printed
    page = fleet.root / "docs/reference/hetzner-spread-group.md"
    assert "`placementGroupId`" in page.read_text()
    tested = run(fleet.installed.python, "-m", "pytest", "-q", cwd=fleet.root, env=NO_PLUGINS)
    assert "2 passed" in tested.stdout, tested.stdout

    assert "break" not in fleet.release()
    group = {"id": "4711", "name": "spread", "type": "spread", "labels": {"a": "b"}, "servers": []}
    fleet.state("west.tfstate", "hetznercloud/hcloud", "hcloud_placement_group", **group)
    assert "1 adopted" in fleet.bp("adopt", "--cluster", WEST, "--state", "west.tfstate")
    claims = (fleet.infrastructure() / "adoption-claims.yaml").read_text()
    assert "kind: HetznerSpreadGroup" in claims and '"4711"' in claims

    assert "warning:" not in fleet.bp("build")
    ours = {api.composite_kind for api in own_blueprint().apis}
    everything = own_blueprint().values_with_everything
    assert fleet.built_apis(everything) == ours | {"XHetznerSpreadGroup"}


def test_a_cloud_goes_through_build_validate_plan_and_adopt(fleet):
    write_sources(fleet.root, files_of(FAMILY_PAGE))
    assert "break" not in fleet.release()
    fleet.state(
        "toy.tfstate", "example/toy", "toy_bucket", id="b-1", name="logs", size=10, region="north-1"
    )

    printed = "".join(fleet.bp(*words) for words in commands(FAMILY_PAGE, "bp"))

    assert "1 adopted" in printed and "warning:" not in printed
    assert "`toy.enabled`" in (fleet.root / "docs/reference/toy-bucket.md").read_text()
    assert fleet.built_apis({"toy": {"enabled": True}}) - fleet.built_apis({}) == {"XToyBucket"}

    claims = f"clusters/{TOY}/infrastructure/adoption-claims.yaml"
    fleet.commit()
    fleet.edit(claims, "management: Observe", "management: Own")
    fleet.commit()
    fleet.edit(claims, "size: 10", "size: 20")
    assert "read-only while it is resized" in fleet.bp("plan", "--base", "HEAD", code=3)
    fleet.edit(claims, "size: 20", "size: 0")
    assert "spec.parameters.size" in fleet.bp("validate", code=1)


def test_a_first_offering_breaks_nothing(fleet):
    lantern = (REPO / "tests/offerings/lantern.yaml").read_text()
    write_sources(fleet.root, {"platform/crossplane/offerings/lantern.yaml": lantern})

    assert "break" not in fleet.release()
    assert len(json.loads(fleet.bp("catalog"))["services"]) == 2


def test_a_first_cloud_is_published_with_its_pin_under_the_next_patch(publisher):
    publisher.edit("bootstrap.toml", "chart-version", "layer-sources = true\nchart-version")
    publisher.seed()
    write_sources(publisher.root, files_of(FAMILY_PAGE))
    publisher.set_version("1.0.1")

    result = publisher.publish()

    assert result.returncode == 0 and "break" not in result.stderr, result.stderr
    flags = ("--version", "1.0.1", "--plain-http", "--kube-version", "1.34.0")
    chart = f"{publisher.url}/bp-crossplane"
    pulled = publisher.run("helm", "template", chart, *flags, "--set", "toy.enabled=true")
    assert "kind: XToyBucket" in pulled and "toy/provider-toy:v1.0.0" in pulled


def test_the_reference_replaces_and_removes_only_its_own_pages(fleet):
    folder = fleet.root / "docs/reference"
    write_sources(folder, {"README.md": "Mine.\n", "notes.md": "Mine.\n"})
    assert "README.md was not written by bp" in fleet.bp("reference", code=1)
    (folder / "README.md").unlink()

    fleet.bp("reference")
    (folder / "README.md").rename(folder / "gone.md")
    fleet.bp("reference")

    assert not (folder / "gone.md").exists()
    assert (folder / "notes.md").read_text() == "Mine.\n"
