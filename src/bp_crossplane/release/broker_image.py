"""The broker's image, assembled without Docker: a base with Python, the libraries, and our code.

Nothing in it depends on the clock, the checkout or this machine's architecture.
"""

import dataclasses
import gzip
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar, Self

import bp_crossplane
from bp_crossplane.blueprint import CHART_NAME
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import Json
from bp_crossplane.release.artifacts import EPOCH, encode
from bp_crossplane.release.pins import Pin
from bp_crossplane.release.registry import INDEX, MANIFEST, Client, Manifest, descriptor, digest_of
from bp_crossplane.release.wheels import MACHINES, locked_versions, wheels_for

DEFAULT_BASE = "gcr.io/distroless/python3-debian13:nonroot"
# All of bp that the broker imports.
SOURCES = ("__init__.py", "errors.py", "credentials.py", "catalog/", "cluster/", "broker/")
# The asynchronous client, which is 39 of the libraries' 102 MB.
_UNUSED = "kubernetes/aio/"
_ROOT = "opt/broker"
_BASE_DIGEST = "org.opencontainers.image.base.digest"
_CONFIG = "application/vnd.oci.image.config.v1+json"
_LAYER = "application/vnd.oci.image.layer.v1.tar+gzip"
_DOCKER_LAYER = "application/vnd.docker.image.rootfs.diff.tar.gzip"
_ENVIRONMENT = {
    "PYTHONPATH": f"/{_ROOT}",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OSB_HTTP_LISTEN_ADDR": ":8080",
}


@dataclasses.dataclass(frozen=True)
class BrokerImage:
    """An index, with an image for each of amd64 and arm64 that the base has."""

    name: ClassVar[str] = f"{CHART_NAME}-broker"

    base: Reference
    manifest: bytes
    # All that the index refers to, by digest.
    content: Mapping[str, bytes] = dataclasses.field(repr=False)

    @classmethod
    def build(cls, client: Client, base: Reference, published: Manifest | None = None) -> Self:
        """A version that is published keeps its base, wherever the base's tag has moved since."""
        recorded = (published and published.data.get("annotations")) or {}
        base = dataclasses.replace(base, digest=base.digest or recorded.get(_BASE_DIGEST, ""))
        top = client.manifest(base)
        if top is None:
            raise InputError(f"the registry does not have {base}; give another --broker-base")
        base = dataclasses.replace(base, digest=top.digest)
        content: dict[str, bytes] = {}
        entries = [
            entry
            for digest in _linux_images(top)
            if (entry := _image(base, client.pull(base.at(digest)), digest, content))
        ]
        if not entries:
            raise InputError(f"{base} has no image for Linux on {' or '.join(MACHINES)}")
        index = {"schemaVersion": 2, "mediaType": INDEX, "manifests": entries}
        return cls(base, encode(index | {"annotations": {_BASE_DIGEST: top.digest}}), content)

    @property
    def blobs(self) -> tuple[bytes, ...]:
        return tuple(self.content.values())

    @property
    def pins(self) -> list[Pin]:
        """What it holds, for its SBOM."""
        versions = locked_versions().items()
        libraries = [Pin(name, version, None, "", "", 0) for name, version in versions]
        return [Pin("base", self.base.tag or self.base.digest, self.base, "", "", 0), *libraries]

    def changes_in(self, client: Client, reference: Reference, manifest: Manifest) -> list[str]:
        """Compare the configs. They name the layers unpacked, which gzip may pack differently."""
        ours = _configs(json.loads(self.manifest), self.content)
        theirs = _configs(manifest.data, client.pull(reference.at(manifest.digest)))
        names = ours.keys() | theirs.keys()
        return sorted(f"the image for {it}" for it in names if ours.get(it) != theirs.get(it))

    def changes_when_pulled(self, client: Client, reference: Reference) -> list[str]:
        manifest = client.manifest(reference)
        return self.changes_in(client, reference, manifest) if manifest else ["its index"]


def _configs(index: Json, content: Mapping[str, bytes]) -> dict[str, str]:
    """Return each config's digest by its architecture, if the layers are what the config says."""
    configs = {}
    for entry in index.get("manifests") or []:
        manifest = json.loads(content[entry["digest"]])
        config = json.loads(content[manifest["config"]["digest"]])
        layers = [content[layer["digest"]] for layer in manifest["layers"]]
        named = config.get("rootfs", {}).get("diff_ids", [])
        if len(layers) == len(named) and all(
            digest_of(gzip.decompress(layer)) == name
            for layer, name in zip(layers, named, strict=True)
            if layer.startswith(b"\x1f\x8b")  # only a base's may be packed otherwise
        ):
            configs[config["architecture"]] = manifest["config"]["digest"]
    return configs


def _linux_images(top: Manifest) -> Iterator[str]:
    if "manifests" not in top.data:
        yield top.digest
    for entry in top.data.get("manifests") or []:
        if _is_supported(entry.get("platform") or {}):
            yield entry["digest"]


def _is_supported(platform: Json) -> bool:
    return platform.get("os") == "linux" and platform.get("architecture") in MACHINES


def _image(
    base: Reference, pulled: Mapping[str, bytes], digest: str, content: dict[str, bytes]
) -> Json | None:
    """Put our layers on one image of the base. Adds to `content`, and returns the index's entry."""

    def stored(media_type: str, blob: bytes) -> Json:
        content[digest_of(blob)] = blob
        return descriptor(media_type, blob)

    manifest = json.loads(pulled[digest])
    config = json.loads(pulled[manifest["config"]["digest"]])
    if not _is_supported(config):
        return None
    settings = config.get("config") or {}
    program = (settings.get("Entrypoint") or [""])[0]
    python = re.search(r"python(3\.[0-9]+)$", program)
    if python is None:
        raise InputError(
            f"the entry point of {base} does not tell its version of Python; give a "
            "--broker-base with one such as /usr/bin/python3.13"
        )
    archives = [_tar(_libraries(python[1], config["architecture"])), _tar(_own_code())]
    layers = [
        *(
            stored(
                _LAYER if it["mediaType"] == _DOCKER_LAYER else it["mediaType"],
                pulled[it["digest"]],
            )
            for it in manifest["layers"]
        ),
        *(stored(_LAYER, gzip.compress(archive, 6, mtime=0)) for archive in archives),
    ]
    inherited = dict(entry.partition("=")[::2] for entry in settings.get("Env") or [])
    platform = {key: config[key] for key in ("os", "architecture", "variant") if key in config}
    own = platform | {
        "created": EPOCH,
        "config": {
            "Entrypoint": [program, "-P", "-m", "bp_crossplane.broker"],
            "Env": [f"{name}={value}" for name, value in (inherited | _ENVIRONMENT).items()],
            "ExposedPorts": {"8080/tcp": {}},
            # A number, since Kubernetes cannot tell from a name that it is not root.
            "User": "65532:65532",
        },
        "rootfs": {
            "type": "layers",
            "diff_ids": [*config["rootfs"]["diff_ids"], *map(digest_of, archives)],
        },
    }
    image = {"schemaVersion": 2, "mediaType": MANIFEST, "layers": layers}
    image["config"] = stored(_CONFIG, encode(own))
    return stored(MANIFEST, encode(image)) | {"platform": platform}


def _libraries(python: str, architecture: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in wheels_for(python, architecture):
        with zipfile.ZipFile(path) as wheel:
            names = (it for it in wheel.namelist() if it[-1] != "/" and not it.startswith(_UNUSED))
            files |= {name: wheel.read(name) for name in names}
    return files


def _own_code() -> dict[str, bytes]:
    package = Path(bp_crossplane.__file__).parent
    paths = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    chosen = (name for name in paths if name.startswith(SOURCES))
    return {f"{package.name}/{name}": paths[name].read_bytes() for name in chosen}


def _tar(files: Mapping[str, bytes]) -> bytes:
    """Pack files below the root, in order, as root's own and from 1970."""
    placed = {f"{_ROOT}/{name}": content for name, content in files.items()}
    folders = {name[: slash.start()] for name in placed for slash in re.finditer("/", name)}
    with io.BytesIO() as buffer:
        with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name in sorted(folders | placed.keys()):
                member = tarfile.TarInfo(name)
                if name in folders:
                    member.type, member.mode = tarfile.DIRTYPE, 0o755
                member.size = len(placed.get(name, b""))
                archive.addfile(member, io.BytesIO(placed.get(name, b"")))
        return buffer.getvalue()
