"""The two things that a release consists of: the chart and the bundle, as OCI artifacts.

Helm and Flux pack the layers and pull them back. But `helm push` and `flux push artifact` can only
push to a tag, and Helm's is the version's, which must appear last. So the manifests are written
here, to be pushed by digest. They imitate those of Helm 4.2 and Flux 2.8. Known differences: the
chart's manifest states its media type, and has no annotation but title, version, description and
a fixed time; the bundle's has the version as its revision, and no source. So a digest depends on
the content alone, not on a commit, a checkout or the clock.
"""

import abc
import dataclasses
import gzip
import json
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from bp_crossplane import tools
from bp_crossplane.blueprint import CHART_NAME
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import Json
from bp_crossplane.release.images import archive_entries
from bp_crossplane.release.registry import MANIFEST, Client, Manifest, descriptor, digest_of

EPOCH = "1970-01-01T00:00:00Z"
_GO_ZERO_TIME = "0001-01-01T00:00:00Z"


@dataclasses.dataclass(frozen=True)
class Artifact(abc.ABC):
    """One archive, with what a registry needs to hold it."""

    name: ClassVar[str]
    config_type: ClassVar[str]
    layer_type: ClassVar[str]

    layer: bytes = dataclasses.field(repr=False)
    config: bytes
    # By the last part of their keys, which all begin with org.opencontainers.image.
    annotations: Mapping[str, str]

    @cached_property
    def manifest(self) -> bytes:
        annotations = {"created": EPOCH, **self.annotations}
        return encode(
            {
                "schemaVersion": 2,
                "mediaType": MANIFEST,
                "config": descriptor(self.config_type, self.config),
                "layers": [descriptor(self.layer_type, self.layer)],
                "annotations": {f"org.opencontainers.image.{k}": v for k, v in annotations.items()},
            }
        )

    @cached_property
    def files(self) -> dict[str, bytes]:
        with tempfile.NamedTemporaryFile(prefix="bp-layer-") as file:
            Path(file.name).write_bytes(self.layer)
            return unpack(Path(file.name))

    @classmethod
    def files_of(cls, client: Client, reference: Reference, manifest: Manifest) -> dict[str, bytes]:
        """Read a published artifact. One that is not wholly of this kind is an InputError."""
        layers = manifest.data.get("layers") or []
        types = [part.get("mediaType") for part in (manifest.data.get("config") or {}, *layers)]
        if types != [cls.config_type, cls.layer_type]:
            raise InputError(f"it is not a single layer of {cls.layer_type}")
        with client.blob(reference.at(layers[0]["digest"])) as archive:
            return unpack(archive)

    @property
    def blobs(self) -> tuple[bytes, ...]:
        return self.config, self.layer

    def changes_in(self, client: Client, reference: Reference, manifest: Manifest) -> list[str]:
        """Compare it with what is published."""
        return self.differences(self.files_of(client, reference, manifest))

    def changes_when_pulled(self, client: Client, reference: Reference) -> list[str]:
        with tempfile.TemporaryDirectory(dir=client.scratch) as folder:
            return self.differences(self.pull(client, reference, Path(folder)))

    def differences(self, files: Mapping[str, bytes]) -> list[str]:
        """Name the files that differ. Two versions of gzip may pack the same files differently."""
        paths = self.files.keys() | files.keys()
        return sorted(path for path in paths if self.files.get(path) != files.get(path))

    @abc.abstractmethod
    def pull(self, client: Client, reference: Reference, folder: Path) -> dict[str, bytes]:
        """Fetch the files with the program that users have, into an empty folder."""


class Chart(Artifact):
    """The Helm chart."""

    name = CHART_NAME
    config_type = "application/vnd.cncf.helm.config.v1+json"
    layer_type = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

    @classmethod
    def of(cls, archive: bytes, metadata: Json) -> Self:
        """Take a packaged chart and the content of its Chart.yaml."""
        annotations = {"title": metadata["name"], "version": metadata["version"]}
        if description := metadata.get("description"):
            annotations["description"] = description
        return cls(archive, encode(metadata), annotations)

    def pull(self, client: Client, reference: Reference, folder: Path) -> dict[str, bytes]:
        # No cache, and no login of Helm's own: it must see what the other programs see.
        isolated = {
            "HELM_CONTENT_CACHE": str(folder / "cache"),
            "HELM_REGISTRY_CONFIG": str(folder / "no-logins.json"),
        }
        tools.run(
            *("helm", "pull", f"oci://{reference}", "--destination", str(folder)),
            *(["--plain-http"] if client.plain_http else []),
            env={**client.environment, **isolated},
        )
        return unpack(next(folder.glob("*.tgz")))


class Bundle(Artifact):
    """The ResourceSet that installs the chart, as a Flux artifact."""

    name = f"{CHART_NAME}-bundle"
    config_type = "application/vnd.cncf.flux.config.v1+json"
    layer_type = "application/vnd.cncf.flux.content.v1.tar+gzip"

    @classmethod
    def of(cls, files: Mapping[str, str], version: str) -> Self:
        """Have Flux pack these files."""
        with tempfile.TemporaryDirectory(prefix="bp-bundle-") as scratch:
            folder, archive = Path(scratch, "bundle"), Path(scratch, "bundle.tgz")
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode())
            for path in (folder, *folder.rglob("*")):  # Flux stores modes, which follow the umask
                path.chmod(0o755 if path.is_dir() else 0o644)
            tools.run("flux", "build", "artifact", "--path", folder, "--output", archive)
            layer = archive.read_bytes()
        config = {
            "architecture": "",
            "os": "",
            "created": _GO_ZERO_TIME,
            "history": [{"created": _GO_ZERO_TIME}],
            "rootfs": {"type": "layers", "diff_ids": [digest_of(gzip.decompress(layer))]},
            "config": {},
        }
        return cls(layer, encode(config), {"revision": version})

    def pull(self, client: Client, reference: Reference, folder: Path) -> dict[str, bytes]:
        tools.run(
            *("flux", "pull", "artifact", f"oci://{reference}", "--output", str(folder)),
            *(["--insecure-registry"] if client.plain_http else []),
            env=client.environment,
        )
        paths = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def encode(value: Json) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def unpack(archive: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path, content in archive_entries(archive):
        if content is None or path in files:
            raise InputError(f"its {path} is a link, or is there twice")
        files[path] = content
    return files
