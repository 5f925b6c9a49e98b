"""One release, and what real Helm, Flux and cosign find in the registry afterwards."""

import base64
import json
import os
import shutil

import pytest

from bp_crossplane.blueprint import load_packages
from bp_crossplane.fleet import Fleet, bundle_files
from bp_crossplane.workspace import Workspace
from support import REPO
from support.fleet.folders import add_sandbox_api
from support.release.publishing import BOTH_PROOFS, BUNDLE, CHART, OFFLINE, SOVEREIGN, XRD
from support.release.registry import digest_of


@pytest.fixture(scope="module")
def published(new_publisher):
    publisher = new_publisher()
    publisher.result = publisher.publish()
    assert publisher.result.returncode == 0, publisher.result.stderr
    publisher.archive = publisher.root / "dist/bp-crossplane-1.0.0.tgz"
    return publisher


@pytest.fixture
def second_checkout(published, new_publisher):
    """The same sources in another folder, for the same place in the registry."""
    before = published.writes()
    yield new_publisher(path=published.path)
    assert published.writes() == before


def test_the_digests_are_printed(published):
    assert published.result.stdout.splitlines() == [
        f"oci://{published.address(name)}:1.0.0@"
        + published.registry.digest(published.repository(name), "1.0.0")
        for name in (CHART, BUNDLE)
    ]
    assert published.tags() == [["1.0.0"], ["1.0.0"]]


def test_the_versions_tags_are_the_last_writes(published):
    tags = [f"/v2/{published.repository(name)}/manifests/1.0.0" for name in (CHART, BUNDLE)]
    paths = [path for _, path in published.writes()]
    assert paths[-2:] == tags and not set(tags) & set(paths[:-2])


def test_a_sovereign_names_the_url_and_the_layer_that_were_pushed(published):
    sovereign = Fleet(Workspace(published.root)).load(SOVEREIGN)
    spec = sovereign.rendered("OCIRepository", CHART).data["spec"]
    repository = spec["url"].removeprefix(f"oci://{published.registry.host}/")
    [layer] = published.registry.manifest(repository, "1.0.0")["layers"]
    assert layer["mediaType"] == spec["layerSelector"]["mediaType"]
    assert layer["digest"] == digest_of(published.archive.read_bytes())

    published.run("helm", "pull", spec["url"], "--version", spec["ref"]["semver"], "--plain-http")
    assert (published.root / published.archive.name).read_bytes() == published.archive.read_bytes()


def test_the_bundle_holds_the_shared_files_and_nothing_of_a_sovereign(published, tmp_path):
    url = f"oci://{published.address(BUNDLE)}:1.0.0"
    published.run("flux", "pull", "artifact", url, "--output", tmp_path, "--insecure-registry")
    files = {path.name: path.read_text() for path in tmp_path.rglob("*")}
    assert files == bundle_files()
    assert not any(SOVEREIGN in text or published.path in text for text in files.values())


@pytest.mark.parametrize("name", [CHART, BUNDLE])
def test_each_is_signed_and_has_an_sbom_of_the_pins(published, name):
    flags = (
        "--key",
        published.key.with_suffix(".pub"),
        *OFFLINE,
        f"{published.address(name)}:1.0.0",
    )
    assert published.proofs(name) == BOTH_PROOFS
    envelope = json.loads(published.run("cosign", "verify-attestation", "--type=spdxjson", *flags))
    sbom = json.loads(base64.b64decode(envelope["payload"]))["predicate"]
    pins = load_packages(Workspace(REPO))
    packages = pins["functions"] | pins["providers"]
    assert {each["name"]: each["versionInfo"] for each in sbom["packages"]} == {
        CHART: "1.0.0",
        name: "1.0.0",
        "crossplane": pins["crossplane"]["version"],
        "flux": pins["flux"]["version"],
        "flux-operator": pins["fluxOperator"]["version"],
        **{package: pin["package"].rpartition(":")[2] for package, pin in packages.items()},
    }
    for pin in packages.values():
        assert "repository_url={}&tag={}".format(*pin["package"].split(":")) in json.dumps(sbom)
    identifiers = [each["SPDXID"] for each in sbom["packages"]]
    assert [each["relatedSpdxElement"] for each in sbom["relationships"]] == identifiers


def test_a_fleets_first_api_follows_as_a_patch_in_both_artifacts(publisher, tmp_path):
    publisher.edit("bootstrap.toml", "format-version", "layer-sources = true\nformat-version")
    publisher.seed()
    add_sandbox_api(publisher.root)
    publisher.set_version("1.0.1")
    result = publisher.publish()
    assert result.returncode == 0, result.stderr

    chart = (f"oci://{publisher.address(CHART)}", "--version=1.0.1", "--plain-http")
    installed = publisher.run("helm", "template", *chart, "--set=localHost.enabled=true")
    assert "kind: XSandbox" in installed and "kind: XHetznerServer" in installed
    url = f"oci://{publisher.address(BUNDLE)}:1.0.1"
    publisher.run("flux", "pull", "artifact", url, "--output", tmp_path, "--insecure-registry")
    assert "kind: Sandbox," in (tmp_path / "resourceset.yaml").read_text()


def test_the_manifests_are_those_that_helm_and_flux_write(published, new_publisher):
    theirs = new_publisher()
    theirs.run("helm", "push", published.archive, theirs.url, "--plain-http")
    theirs.run(
        *("flux", "push", "artifact", f"{theirs.url}/{BUNDLE}:1.0.0", "--path=clusters/_bundle"),
        *("--source=none", "--revision=1.0.0", "--reproducible", "--insecure-registry"),
    )

    def stored(publisher, name):
        repository = publisher.repository(name)
        manifest = publisher.registry.manifest(repository, "1.0.0")
        config = json.loads(publisher.registry.blob(repository, manifest["config"]["digest"]))
        annotations = {
            key: value
            for key, value in manifest["annotations"].items()
            if not key.endswith((".created", ".source"))
        }
        return manifest["layers"], manifest["config"]["mediaType"], config, annotations

    for name in (CHART, BUNDLE):
        assert stored(published, name) == stored(theirs, name)


def test_the_same_content_again_is_a_quiet_success(published, second_checkout):
    result = second_checkout.publish()
    assert (result.returncode, result.stdout) == (0, published.result.stdout)
    assert result.stderr.splitlines()[-1].startswith("Already published")
    assert "Nothing to do" in second_checkout.publish("--dry-run").stdout


def test_a_dry_run_writes_nothing_and_foresees_the_digests_anywhere(published, publisher):
    for path in publisher.root.rglob("*.yaml"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        path.chmod(0o664)
        os.utime(path, (1, 1))
    files = sorted(publisher.root.rglob("*"))
    umask = os.umask(0o077)
    try:
        result = publisher.bp("publish", "--dry-run", "--plain-http", env={"TZ": "Asia/Tokyo"})
    finally:
        os.umask(umask)

    chart, bundle = published.result.stdout.replace(published.path, publisher.path).split()
    assert result.stdout.splitlines() == [
        *(f"would {step} {url}" for url in (chart, bundle) for step in ("push", "sign", "attest")),
        *(f"would tag {url}" for url in (chart, bundle)),
    ], result.stderr
    assert publisher.writes() == []
    assert sorted(publisher.root.rglob("*")) == files


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (XRD, "MD5 fingerprint", "fingerprint"),
        ("clusters/_bundle/resourceset.yaml", "interval: 12h", "interval: 6h"),
    ],
)
def test_other_content_under_a_published_version_is_refused(second_checkout, file, old, new):
    second_checkout.edit(file, old, new)
    result = second_checkout.publish()
    assert (result.returncode, result.stdout) == (1, "")
    assert "1.0.0 is already published with other content" in result.stderr
    assert f"{file.rpartition('/')[2]})" in result.stderr


def test_kubeconform_can_be_demanded(publisher, tmp_path):
    without_it = {"PATH": publisher.bin, "BP_CACHE_DIR": tmp_path}
    result = publisher.publish("--demand-kubeconform", env=without_it)
    assert result.returncode == 2 and result.stderr.startswith("error: kubeconform ")
    assert publisher.writes() == []


def test_a_blueprint_that_does_not_validate_is_not_published(publisher):
    publisher.edit(XRD, "pattern: ^(ssh-", "pattern: ^((ssh-")
    result = publisher.publish()
    assert result.returncode == 1 and result.stderr.startswith(f"{XRD}:")
    assert publisher.writes() == []


@pytest.mark.parametrize(
    ("flags", "environment", "message"),
    [
        (["--registry", "oci://me:hunter2@127.0.0.1:1/a"], {}, "--registry takes no credentials"),
        (["--registry", "oci://127.0.0.1:1/Fleet"], {}, "so write oci://127.0.0.1:1/fleet"),
        (["--registry", "http://127.0.0.1:1/a"], {}, "add --plain-http"),
        (["--registry", "oci://127.0.0.1:1/a:1.0.0"], {}, "and no tag"),
        ([], {"COSIGN_PASSWORD": "hunter2"}, "with its password in COSIGN_PASSWORD"),
        ([], {"BP_REGISTRY_PASSWORD": "hunter2"}, "BP_REGISTRY_USERNAME is empty"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_built(publisher, flags, environment, message):
    result = publisher.publish(*flags, env=environment)
    assert result.returncode == 1 and message in result.stderr
    assert "hunter2" not in result.stderr
    assert not (publisher.root / "dist").exists()


def test_the_registry_comes_from_the_flag_or_else_from_a_filled_in_bootstrap(publisher):
    publisher.edit("bootstrap.toml", publisher.url, "oci://CHANGE-ME.invalid/blueprints")
    line = (publisher.root / "bootstrap.toml").read_text().split("registry =")[0].count("\n") + 1
    result = publisher.publish()
    assert result.returncode == 1
    assert result.stderr.startswith(f"bootstrap.toml:{line}: error: registry is a placeholder")

    (publisher.root / "bootstrap.toml").unlink()
    shutil.rmtree(publisher.root / "clusters")
    assert "there is no bootstrap.toml to name the registry" in publisher.publish().stderr
    result = publisher.publish("--dry-run", "--registry", f"{publisher.url}/")
    assert result.stdout.startswith(f"would push {publisher.url}/{CHART}:"), result.stderr
