"""`bp publish --broker-image`, on a made-up base in a registry on loopback."""

import gzip
import io
import json
import os
import sys
import tarfile

import pytest

from bp_crossplane.blueprint import broker_catalog, template_chart
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.release import broker_image
from bp_crossplane.release.broker_image import BrokerImage
from bp_crossplane.release.history import packaged_chart
from bp_crossplane.release.registry import Manifest, connect
from bp_crossplane.release.wheels import LIBRARIES, MACHINES, locked_versions, wheels_for
from support import REPO
from support.blueprint.offerings import write_offering
from support.broker.platform import Broker, Reply
from support.broker.shop import VALUES
from support.release.publishing import BOTH_PROOFS, CHART
from support.release.registry import digest_of

IMAGE = "bp-crossplane-broker"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
HERE = next(name for name, machine in MACHINES.items() if machine == os.uname().machine)


def push_base(registry, repository, architectures, entry_point=f"/usr/bin/python{PYTHON}", text=""):
    with io.BytesIO() as buffer:
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            archive.addfile(tarfile.TarInfo(f"etc/made-up{text}"))
        layer = buffer.getvalue()
    entries = []
    for architecture in architectures:
        platform = {"os": "linux", "architecture": architecture}
        config = platform | {
            "config": {"Entrypoint": [entry_point], "Env": ["LANG=C.UTF-8"], "Cmd": ["-i"]},
            "rootfs": {"type": "layers", "diff_ids": [digest_of(layer)]},
        }
        blobs = [
            registry.put_blob(repository, f"application/vnd.oci.image.{kind}", content)
            for kind, content in (
                ("config.v1+json", json.dumps(config).encode()),
                ("layer.v1.tar+gzip", gzip.compress(layer, mtime=0)),
            )
        ]
        image = registry.put_manifest(repository, {"config": blobs[0], "layers": blobs[1:]})
        entries.append(image | {"platform": platform})
    registry.put_manifest(repository, {"manifests": entries}, "latest")
    return f"{registry.host}/{repository}:latest"


@pytest.fixture(scope="module")
def published(new_publisher):
    wheels_for(PYTHON, HERE)  # now, since the publisher can reach nothing but the registry
    publisher = new_publisher()
    write_offering(publisher.root, (REPO / "tests/broker/ledger.yaml").read_bytes())
    base = push_base(publisher.registry, publisher.repository("base"), [HERE, "s390x"])
    result = publisher.publish("--broker-image", "--broker-base", base)
    assert result.returncode == 0, result.stderr
    return publisher


def test_the_images_files_serve_the_catalog(published, shop, tmp_path):
    registry, repository = published.registry, published.repository(IMAGE)
    (entry,) = registry.manifest(repository, "1.0.0")["manifests"]
    manifest = registry.manifest(repository, entry["digest"])
    config = json.loads(registry.blob(repository, manifest["config"]["digest"]))
    layers = [gzip.decompress(registry.blob(repository, it["digest"])) for it in manifest["layers"]]
    assert config["rootfs"]["diff_ids"] == [digest_of(layer) for layer in layers]
    for layer in layers:
        with tarfile.open(fileobj=io.BytesIO(layer)) as archive:
            archive.extractall(tmp_path, filter="data")
    assert (tmp_path / "etc/made-up").exists()
    settings = config["config"]
    env = dict(each.split("=", 1) for each in settings["Env"])
    assert (env["LANG"], env["OSB_HTTP_LISTEN_ADDR"]) == ("C.UTF-8", ":8080")
    assert (settings["User"], settings.get("Cmd")) == ("65532:65532", None)

    # With -S, this Python has nothing but its standard library, as the base's has.
    command = [sys.executable, "-S", *settings["Entrypoint"][1:]]
    paths = {"PYTHONPATH": f"{tmp_path}{env['PYTHONPATH']}", "PYTHONDONTWRITEBYTECODE": "1"}
    with Broker(tmp_path, shop.env | paths, command) as broker:
        assert broker.request("GET", "/v2/catalog") == Reply(200, broker_catalog(shop.blueprint))
        broker.process.terminate()
        assert broker.process.wait(120) == 0


def test_the_image_is_signed_and_the_signed_chart_runs_it_by_digest(published, tmp_path):
    registry = published.registry
    assert published.proofs(IMAGE) == published.proofs(CHART) == BOTH_PROOFS
    (layer,) = registry.manifest(published.repository(CHART), "1.0.0")["layers"]
    chart = tmp_path / "chart.tgz"
    chart.write_bytes(registry.blob(published.repository(CHART), layer["digest"]))

    objects = template_chart(chart, "configs", VALUES)
    (deployment,) = (obj for obj in objects if obj["kind"] == "Deployment")
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    digest = registry.digest(published.repository(IMAGE), "1.0.0")
    assert container["image"] == f"{published.address(IMAGE)}:1.0.0@{digest}"
    assert not any(digest in text for text in packaged_chart(chart).values()), "for bp plan"


def test_the_next_release_may_not_drop_the_image(published):
    published.set_version("1.0.1")
    refused = published.publish()
    assert refused.returncode == 3 and "add --broker-image" in refused.stderr
    assert published.tags() == [["1.0.0"], ["1.0.0"]]


def test_each_architecture_gets_its_wheels_and_a_version_keeps_its_base(registry, monkeypatch):
    monkeypatch.setattr(broker_image, "_libraries", lambda *wanted: {"-".join(wanted): b""})
    base = Reference.parse(push_base(registry, "bases/moving", MACHINES, "/bin/python3.13"))
    with connect(registry.host, plain_http=True) as client:
        first = BrokerImage.build(client, base)
        client.push(f"{registry.host}/bases/built", first.manifest, first.blobs)
        pushed = Manifest(digest_of(first.manifest), json.loads(first.manifest))
        push_base(registry, "bases/moving", MACHINES, "/bin/python3.13", "-again")
        assert BrokerImage.build(client, base, pushed).manifest == first.manifest
        changes = BrokerImage.build(client, base).changes_in(
            client, Reference(f"{registry.host}/bases/built"), pushed
        )
    assert changes == ["the image for amd64", "the image for arm64"]
    for entry in pushed.data["manifests"]:
        libraries = json.loads(first.content[entry["digest"]])["layers"][1]
        name = f"opt/broker/3.13-{entry['platform']['architecture']}"
        assert name.encode() in gzip.decompress(first.content[libraries["digest"]])


@pytest.mark.parametrize(
    ("architectures", "entry_point", "words"),
    [
        (["s390x"], "/usr/bin/python3.13", "no image for Linux on amd64 or arm64"),
        (["amd64"], "/bin/sh", "does not tell its version of Python"),
    ],
)
def test_a_base_that_cannot_run_the_broker_is_refused(registry, architectures, entry_point, words):
    base = Reference.parse(push_base(registry, "bases/unfit", architectures, entry_point))
    with connect(None, plain_http=True) as client, pytest.raises(InputError, match=words):
        BrokerImage.build(client, base)


def test_every_library_is_locked():
    assert sorted(locked_versions()) == sorted(LIBRARIES)
