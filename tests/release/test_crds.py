"""`bp crds`, always with a mirror: packages that are built here and served on loopback."""

import gzip
import io
import shutil
import tarfile
import uuid

import pytest

from bp_crossplane.blueprint import load_blueprint, staged_chart, template_chart
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.kube import load_crds
from bp_crossplane.manifests import dump, dump_all
from bp_crossplane.release.images import read_image
from bp_crossplane.release.pins import read_pins
from bp_crossplane.release.registry import connect
from bp_crossplane.workspace import Workspace, write_files
from support import REPO
from support.clouds.claims import CLOUDS
from support.harness.cli import bp
from support.harness.ports import free_port
from support.harness.programs import need
from support.hetzner.crds import missing_crds
from support.release.registry import Registry

PINS = {pin.name: pin for pin in read_pins(Workspace(REPO)) if pin.reference}
PINS_FILE = "platform/crossplane/packages.yaml"
BASE = {"io.crossplane.xpkg": "base"}


class Mirror:
    """A path in a registry, and ways to put images under it."""

    def __init__(self, registry):
        self.registry, self.path = registry, f"mirror/{uuid.uuid4().hex}"
        self.address = f"{registry.host}/{self.path}"

    def layer(self, name, files, annotations=None):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, text in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(text.encode())
                tar.addfile(member, io.BytesIO(text.encode()))
        return self.blob(name, gzip.compress(archive.getvalue(), 1)) | {"annotations": annotations}

    def blob(self, name, content, media_type="application/vnd.oci.image.layer.v1.tar+gzip"):
        return self.registry.put_blob(self._repository(name), media_type, content)

    def image(self, name, *layers, architecture=None):
        """Tags an image as the pin says, or with an architecture returns an entry for an index."""
        config = self.blob(name, b"{}", "application/vnd.oci.image.config.v1+json")
        tag = None if architecture else PINS[name].reference.tag
        manifest = {"config": config, "layers": layers}
        entry = self.registry.put_manifest(self._repository(name), manifest, tag)
        return entry | {"platform": {"os": "linux", "architecture": architecture}}

    def index(self, name, *entries):
        tag = PINS[name].reference.tag
        self.registry.put_manifest(self._repository(name), {"manifests": entries}, tag)

    def package(self, name, crds, kind=None):
        """As `crossplane xpkg` builds one: a runtime, then the base layer, for each platform."""
        meta = {"apiVersion": "meta.pkg.crossplane.io/v1", "kind": kind or PINS[name].package_kind}
        runtime = self.layer(name, {"usr/local/bin/provider": "binary"})
        base = self.layer(name, {"package.yaml": dump_all([meta, *crds])}, BASE)
        if name == "provider-busbar":  # built for amd64 only
            self.image(name, runtime, base)
        else:
            platforms = ("arm64", "amd64")
            self.index(name, *(self.image(name, runtime, base, architecture=a) for a in platforms))

    def fill(self, crds, clouds=False):
        for name, pin in PINS.items():
            if pin.package_kind and (clouds or not pin.activates_no_more):
                self.package(name, crds[name])
        files = {f"./crds/{crd['metadata']['name']}.yaml": dump(crd) for crd in crds["crossplane"]}
        layers = [self.layer("crossplane", each) for each in ({"bin/crossplane": ""}, files)]
        self.index("crossplane", self.image("crossplane", *layers, architecture="amd64"))
        files = {
            "flux-operator/install.yaml": dump_all([{"kind": "Namespace"}, *crds["flux-operator"]]),
            "flux/v2.2.0/source-controller.yaml": dump(crds["provider-http"][0]),
        }
        self.image("flux-operator", self.layer("flux-operator", files))
        return self

    def reference(self, name):
        return PINS[name].reference.mirrored(self.address)

    def _repository(self, name):
        return self.reference(name).repository.partition("/")[2]


@pytest.fixture(autouse=True)
def programs():
    need("oras"), need("flux")


@pytest.fixture(scope="module")
def real(crds_dirs, real_crds):
    """Each pin's CRDs. Those of a cloud's packages may lie in one folder for them all."""

    def of(name, pin):
        if folder := next((it / name for it in crds_dirs if (it / name).is_dir()), None):
            return load_crds(folder)
        config = f"providerconfigs.{name.removeprefix('provider-family-')}.upbound.io"
        wanted = (*pin.activate, config)
        return [crd for crd in real_crds("upbound.io") if crd["metadata"]["name"] in wanted]

    found = {name: of(name, pin) for name, pin in PINS.items()}
    found["provider-hetzner"] += missing_crds(found["provider-hetzner"])
    return found


@pytest.fixture(scope="module")
def mirror(registry, real):
    return Mirror(registry).fill(real)


def crds(folder, address, *flags, env=None, clouds=False):
    """Run the task. Most tests spare themselves the clouds' packages, with empty families."""
    for family in () if clouds else CLOUDS:
        write_files({folder / f"platform/crossplane/families/{family}/family.yaml": "values: {}\n"})
    flags = ("--out", "out", "--mirror", address, "--plain-http", *flags)
    return bp("crds", *flags, cwd=folder, env=env)


def by_name(crds):
    return {crd["metadata"]["name"]: crd for crd in crds}


def own_pins(folder, old, new):
    """Gives a workspace pins of its own, and returns the number of the changed line."""
    text = (REPO / PINS_FILE).read_text()
    (folder / PINS_FILE).parent.mkdir(parents=True, exist_ok=True)
    (folder / PINS_FILE).write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def test_the_folder_holds_every_pins_crds_and_serves_as_crds(tmp_path, registry, real):
    # Of a cloud's hundreds of managed kinds, only the activated ones are kept.
    more = {"provider-aws-iam": real["provider-aws-iam"] + real["provider-gcp-compute"]}
    mirror = Mirror(registry).fill(real | more, clouds=True)
    result = crds(tmp_path, mirror.address, clouds=True)
    assert result.returncode == 0, result.stderr
    for name in PINS:
        assert by_name(load_crds(tmp_path / "out" / name)) == by_name(real[name])
        assert f"{mirror.reference(name)}@sha256:" in result.stdout
    flux = {crd["spec"]["names"]["kind"] for crd in load_crds(tmp_path / "out/flux")}
    assert {"OCIRepository", "HelmRelease", "Kustomization"} <= flux

    need("helm")
    built = bp("build", "--crds", "out", cwd=tmp_path)
    assert built.returncode == 0, built.stderr


def test_a_second_run_replaces_only_what_the_first_wrote(tmp_path, mirror):
    out = tmp_path / "out"
    theirs = [out / "notes.txt", out / "crossplane/mine.yaml", out / "other/mine.yaml"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine: true\n")
    assert crds(tmp_path, mirror.address).returncode == 0
    copied = shutil.copytree(out / "provider-helm", out / "saved")

    family = tmp_path / "platform/crossplane/families/offerings/family.yaml"
    family.parent.mkdir(parents=True)
    family.write_text("values: {enabled: false}\n")
    assert crds(tmp_path, mirror.address).returncode == 0
    assert not (out / "provider-helm").exists()
    assert load_crds(copied)
    assert [path.read_text() for path in theirs] == ["mine: true\n"] * 3

    taken = next((out / "flux").iterdir())
    taken.write_text("mine: true\n")
    result = crds(tmp_path, mirror.address)
    assert result.returncode == 1
    assert f"{taken.name} was not written by `bp crds`" in result.stderr
    assert taken.read_text() == "mine: true\n"


def test_the_mirror_means_what_it_means_to_the_chart():
    need("helm")
    blueprint, address = load_blueprint(Workspace(REPO)), "registry.example.net/mirror"
    values = blueprint.values_with_everything | {"packages": {"mirror": address}}
    for family in ("poolAllocation", "busbar", "offerings"):
        values[family] = values[family] | {"enabled": True}
    with staged_chart(blueprint) as chart:
        objects = template_chart(chart, "apis", values)
    assert {
        obj["spec"]["package"] for obj in objects if obj["kind"] in ("Provider", "Function")
    } == {str(pin.reference.mirrored(address)) for pin in PINS.values() if pin.package_kind}


def test_every_wrong_pin_is_named_in_one_run_and_nothing_is_written(tmp_path, registry, real):
    mirror = Mirror(registry).fill(real)
    mirror.package("function-python", real["function-python"], kind="Provider")
    mirror.package("provider-hetzner", real["provider-helm"])
    mirror.image("provider-busbar", mirror.layer("provider-busbar", {"bin/sh": ""}))
    own_pins(tmp_path, str(PINS["provider-http"].reference), "example.net/absent:v9")
    result = crds(tmp_path, mirror.address)

    assert result.returncode == 1
    problems = {
        "function-python": "it is a Provider, not a Function",
        "provider-hetzner": "none of its CRDs is *.hetzner.crossplane.io",
        "provider-http": "the registry does not have it",
        "provider-busbar": "it holds no package.yaml",
    }
    lines = result.stderr.splitlines()
    assert len(lines) == len(problems)
    for name, problem in problems.items():
        (line,) = [each for each in lines if f" as {name}: " in each]
        file = PINS[name].file.rpartition("platform/")[2]
        assert f"platform/{file}:{PINS[name].line}: error: " in line
        assert f"cannot serve as {name}: {problem}" in line
    assert not (tmp_path / "out").exists()


def test_a_pin_that_lacks_a_kind_we_emit_is_wrong(tmp_path, registry, real):
    fewer = [crd for crd in real["provider-hetzner"] if crd["spec"]["names"]["kind"] != "Subnet"]
    result = crds(tmp_path, Mirror(registry).fill(real | {"provider-hetzner": fewer}).address)
    assert result.returncode == 1
    assert "does not serve network.hetzner.crossplane.io/v1alpha1 Subnet" in result.stderr


def test_a_flux_pin_that_bp_cannot_export_is_wrong(tmp_path, mirror):
    line = own_pins(tmp_path, "flux:\n  version: 2.", "flux:\n  version: 1.")
    result = crds(tmp_path, mirror.address)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{PINS_FILE}:{line}: error: the pin is Flux 1.")


def test_an_unreachable_mirror_is_not_a_wrong_pin(tmp_path):
    result = crds(tmp_path, f"127.0.0.1:{free_port()}", clouds=True)
    assert result.returncode == 2
    assert result.stderr.count("connection refused") == len(PINS)


def test_a_mirror_with_a_password(tmp_path, real):
    login = {"BP_REGISTRY_USERNAME": "reader", "BP_REGISTRY_PASSWORD": "open sesame"}
    with Registry(login=tuple(login.values())) as locked:
        address = Mirror(locked).fill(real).address
        refused = crds(tmp_path, address, env=login | {"BP_REGISTRY_PASSWORD": "wrong"})
        assert refused.returncode == 2 and "BP_REGISTRY_PASSWORD" in refused.stderr
        assert crds(tmp_path, address, env=login).returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("xpkg.upbound.io/", "", "provider-http.package gives 'crossplane-contrib/provider-http"),
        ("provider-http:v1.0.14", "provider-http", "it must come to HOST/PATH:TAG"),
        ("  provider-http:", "  ../http:", "needs a name of a-z, 0-9 and hyphens"),
        ("version: 2.3.4", "version: 2.3", "crossplane.version is missing or is not text"),
    ],
)
def test_a_malformed_pin_is_named_by_its_line(tmp_path, old, new, message):
    line = own_pins(tmp_path, old, new)
    with pytest.raises(InputError) as caught:
        read_pins(Workspace(tmp_path))
    [finding] = caught.value.findings
    assert (finding.rule, finding.line) == ("pin", line) and message in finding.message


class TestLayout:
    """Each rule that the xpkg specification has for finding package.yaml."""

    NAME = "provider-http"

    @pytest.fixture(autouse=True)
    def empty_mirror(self, registry):
        self.mirror = Mirror(registry)

    def layer(self, text, annotations=None, path="package.yaml"):
        return self.mirror.layer(self.NAME, {path: text}, annotations)

    def read(self, *layers):
        if layers:
            self.mirror.image(self.NAME, *layers)
        with connect(None, plain_http=True) as client:
            return read_image(client, self.mirror.reference(self.NAME), "package.yaml")[1]

    def platforms(self, *names):
        images = (self.mirror.image(self.NAME, self.layer(n), architecture=n) for n in names)
        self.mirror.index(self.NAME, *images)

    def test_the_base_layer_is_the_only_one_read(self):
        unreadable = self.mirror.blob(self.NAME, b"no archive")
        layers = unreadable, self.layer("base", BASE), self.layer("later")
        assert self.read(*layers) == {"package.yaml": b"base"}
        with pytest.raises(InputError, match="not a tar archive"):
            self.read(unreadable)
        with pytest.raises(InputError, match="several base layers"):
            self.read(self.layer("one", BASE), self.layer("two", BASE))

    def test_without_one_the_layers_are_laid_over_each_other(self):
        first, other = self.layer("first"), self.layer("", path="other")
        assert self.read(first, self.layer("last"), other) == {"package.yaml": b"last"}
        assert self.read(first, self.layer("", path=".wh.package.yaml")) == {}
        assert self.read(first, self.layer("", path=".wh..wh..opq")) == {}

    def test_an_index_gives_its_only_image_or_the_one_for_amd64(self):
        self.platforms("arm64", "amd64", "s390x")
        assert self.read() == {"package.yaml": b"amd64"}
        self.platforms("arm64")
        assert self.read() == {"package.yaml": b"arm64"}
        self.platforms("arm64", "s390x")
        with pytest.raises(InputError, match="no image for linux/amd64"):
            self.read()

    def test_a_digest_outranks_the_tag(self):
        pinned = self.mirror.image(self.NAME, self.layer("pinned"))["digest"]
        self.mirror.image(self.NAME, self.layer("moved"))
        reference = Reference.parse(f"{self.mirror.reference(self.NAME)}@{pinned}")
        with connect(None, plain_http=True) as client:
            assert read_image(client, reference, "*") == (pinned, {"package.yaml": b"pinned"})
