"""Reads and writes OCI registries, through oras."""

import dataclasses
import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.errors import ToolError
from bp_crossplane.fleet.references import Reference, host_of
from bp_crossplane.manifests import Json
from bp_crossplane.release.credentials import PASSWORD, USERNAME, login_environment

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"

_REFUSED = re.compile(r"unauthorized|denied|forbidden|credential|status code 40[13]", re.IGNORECASE)
_NO_TLS = "HTTP response to HTTPS client"


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def descriptor(media_type: str, content: bytes) -> Json:
    return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}


@dataclasses.dataclass(frozen=True)
class Manifest:
    """An image manifest or an index."""

    digest: str
    data: Json


@dataclasses.dataclass(frozen=True)
class Client:
    """A way to reach registries. Only a registry's own "not found" counts as absence."""

    plain_http: bool
    environment: Mapping[str, str] = dataclasses.field(repr=False)
    # For files that last as long as the client.
    scratch: Path

    def manifest(self, reference: Reference) -> Manifest | None:
        """Fetch a manifest, or return None if the registry says that it has none by that name."""
        name = reference.at(reference.digest) if reference.digest else reference
        result = self._oras("manifest", "fetch", str(name), "--output", "-")
        if result.returncode and result.stderr.rstrip().endswith(f" {name}: not found"):
            return None
        _check(result, "read", name.repository)
        try:
            return Manifest(digest_of(result.stdout_bytes), dict(json.loads(result.stdout)))
        except (ValueError, TypeError):
            raise ToolError(f"{name} is not a manifest; is {name.host} a registry?") from None

    @contextmanager
    def blob(self, reference: Reference) -> Iterator[Path]:
        """Download a blob, checked against its digest, into a file that lasts for the block."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            path = Path(folder, "blob")
            result = self._oras("blob", "fetch", str(reference), "--output", path)
            _check(result, "read", reference.repository)
            yield path

    def pull(self, reference: Reference) -> dict[str, bytes]:
        """Download a manifest and all that it refers to, each checked against its digest."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            result = self._oras(
                "cp", str(reference), "--to-oci-layout", folder, http_flag="--from-plain-http"
            )
            _check(result, "read", reference.repository)
            paths = Path(folder).glob("blobs/sha256/*")
            return {f"sha256:{path.name}": path.read_bytes() for path in paths}

    def tags(self, repository: str) -> list[str]:
        """List a repository's tags. One that does not exist yet has none."""
        result = self._oras("repo", "tags", repository)
        if result.returncode and "Error response from registry: name unknown" in result.stderr:
            return []
        _check(result, "read", repository)
        return result.stdout.split()

    def push(self, repository: str, manifest: bytes, blobs: Iterable[bytes]) -> None:
        """Upload a manifest or an index, and all that it refers to, under no tag."""
        digest = digest_of(manifest)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            _write_layout(Path(folder), manifest, blobs)
            result = self._oras(
                *("cp", "--from-oci-layout", f"{folder}@{digest}", f"{repository}@{digest}"),
                http_flag="--to-plain-http",
            )
        _check(result, "push to", repository)

    def tag(self, reference: Reference, tag: str) -> None:
        _check(self._oras("tag", str(reference), tag), "tag in", reference.repository)

    def _oras(self, *args: str | Path, http_flag: str = "--plain-http") -> tools.Result:
        flags = [http_flag] if self.plain_http else []
        return tools.run("oras", *args, *flags, env=self.environment, check=False)


@contextmanager
def connect(location: str | None, *, plain_http: bool) -> Iterator[Client]:
    """Yield a client. Credentials from the environment go to the host of `location` only."""
    with (
        login_environment(location and host_of(location)) as environment,
        tempfile.TemporaryDirectory(prefix="bp-registry-") as scratch,
    ):
        yield Client(plain_http, environment, Path(scratch))


def _write_layout(folder: Path, manifest: bytes, blobs: Iterable[bytes]) -> None:
    """Write an OCI image layout that holds one manifest or one index."""
    store = folder / "blobs/sha256"
    store.mkdir(parents=True)
    for content in (manifest, *blobs):
        (store / digest_of(content).removeprefix("sha256:")).write_bytes(content)
    media_type = json.loads(manifest).get("mediaType", MANIFEST)
    index = {"schemaVersion": 2, "manifests": [descriptor(media_type, manifest)]}
    (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")
    (folder / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}', encoding="utf-8")


def _check(result: tools.Result, action: str, repository: str) -> None:
    if not result.returncode:
        return
    reason = (result.stderr.strip() or f"oras ended with code {result.returncode}").splitlines()[0]
    advice = "check the address and the network, then run this again"
    if _NO_TLS in reason:
        advice = "add --plain-http if this registry is meant to have no TLS"
    elif _REFUSED.search(reason):
        advice = f"check the name, and log in with `oras login`, or {USERNAME} and {PASSWORD}"
    raise ToolError(f"cannot {action} {repository} ({reason.removeprefix('Error: ')}); {advice}")
