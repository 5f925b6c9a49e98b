"""Reads files out of container images, Crossplane packages and Flux artifacts.

Imitates how Crossplane 2.3 reads a package, by its xpkg specification. Known differences: a layer
must be a tar archive, plain or compressed with gzip, and links are not followed.
"""

import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from bp_crossplane.errors import InputError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import MAX_FILE_BYTES, Json
from bp_crossplane.release.registry import Client, Manifest

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"


def read_image(client: Client, reference: Reference, pattern: str) -> tuple[str, dict[str, bytes]]:
    """Return the digest of a reference, and the files in it whose paths match a pattern."""
    top = manifest = _fetch(client, reference)
    while "manifests" in manifest.data:
        manifest = _fetch(client, reference.at(_choose_platform(manifest.data["manifests"] or [])))
    layers = manifest.data.get("layers") or []
    base = [each for each in layers if _annotation(each, "io.crossplane.xpkg") == "base"]
    if len(base) > 1:
        raise InputError("it has several base layers, which Crossplane refuses")
    files: dict[str, bytes] = {}
    for layer in base or layers:
        with client.blob(reference.at(layer["digest"])) as archive:
            files = _apply_layer(files, archive, pattern)
    return top.digest, files


def archive_entries(archive: Path, pattern: str = "*") -> Iterator[tuple[str, bytes | None]]:
    """Yield every path but the folders, with its content if it is a file that matches."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isdir():
                    continue
                path = posixpath.normpath(member.name).lstrip("/")
                if not (member.isfile() and fnmatchcase(path, pattern)):
                    yield path, None
                elif member.size > MAX_FILE_BYTES:
                    raise InputError(f"its {path} is larger than {MAX_FILE_BYTES // 2**20} MiB")
                elif stream := tar.extractfile(member):
                    yield path, stream.read()
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError("its content is not a tar archive, plain or with gzip") from None


def _fetch(client: Client, reference: Reference) -> Manifest:
    if manifest := client.manifest(reference):
        return manifest
    raise InputError("the registry does not have it")


def _annotation(layer: Json, key: str) -> str | None:
    return dict(layer.get("annotations") or {}).get(key)


def _choose_platform(manifests: list[Json]) -> str:
    """Take the only manifest of an index, else linux/amd64, whatever machine this is."""
    for entry in manifests:
        platform = entry.get("platform") or {}
        is_default = (platform.get("os"), platform.get("architecture")) == ("linux", "amd64")
        if is_default or len(manifests) == 1:
            return str(entry["digest"])
    raise InputError("it has no image for linux/amd64, which is the one that Crossplane reads")


def _apply_layer(below: dict[str, bytes], archive: Path, pattern: str) -> dict[str, bytes]:
    added: dict[str, bytes] = {}
    for path, content in archive_entries(archive, pattern):
        folder, name = posixpath.split(path)
        gone = folder if name == _OPAQUE else posixpath.join(folder, name.removeprefix(_WHITEOUT))
        prefix = posixpath.join(gone, "")
        below = {old: data for old, data in below.items() if not f"{old}/".startswith(prefix)}
        if content is not None and not name.startswith(_WHITEOUT):
            added[path] = content
    return below | added
