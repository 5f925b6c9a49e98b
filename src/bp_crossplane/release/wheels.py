"""The broker's libraries for the image's machine, as the wheels that requirements.txt locks."""

import hashlib
import importlib.util
import re
import sys
import tempfile
from pathlib import Path

from bp_crossplane.errors import ToolError
from bp_crossplane.tools.process import execute
from bp_crossplane.workspace import cache_dir, installed_source, write_file

# All that the broker imports. That leaves out aiohttp, which only kubernetes.aio needs.
LIBRARIES = """annotated-types anyio certifi cffi charset-normalizer click cryptography durationpy
    h11 idna kubernetes oauthlib pycparser pydantic pydantic-core pyjwt python-dateutil pyyaml
    requests requests-oauthlib starlette typing-extensions typing-inspection urllib3 uvicorn
    websocket-client""".split()  # noqa: SIM905
# What wheels call the architectures that images name.
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_PLATFORMS = ("manylinux_2_28", "manylinux_2_17", "manylinux2014")
_ENTRY = re.compile(r"(?m)^([a-z0-9-]+)==(\S+).*\n((?: +--hash=.*\n)+)")


def locked_versions() -> dict[str, str]:
    return {entry[1]: entry[2] for entry in _locked()}


def wheels_for(python: str, architecture: str) -> list[Path]:
    """Return the wheels for a version of Python such as 3.13. pip fetches them once."""
    entries = _locked()
    lock = "".join(entry[0] for entry in entries)
    key = hashlib.sha256(lock.encode()).hexdigest()[:16]
    folder = cache_dir() / "wheels" / f"{key}-{python}-{architecture}"

    def sound() -> list[Path]:
        paths = sorted(folder.glob("*.whl"))
        return [path for path in paths if hashlib.sha256(path.read_bytes()).hexdigest() in lock]

    if len(found := sound()) == len(entries):
        return found
    with tempfile.TemporaryDirectory(prefix="bp-wheels-") as scratch:
        _download(lock, python, MACHINES[architecture], Path(scratch))
        for path in Path(scratch).glob("*.whl"):
            write_file(folder / path.name, path.read_bytes())
        return [folder / path.name for path in sorted(Path(scratch).glob("*.whl"))]


def _locked() -> list[re.Match[str]]:
    text = installed_source("requirements.txt").read_text(encoding="utf-8")
    return [entry for entry in _ENTRY.finditer(text) if entry[1] in LIBRARIES]


def _download(lock: str, python: str, machine: str, folder: Path) -> None:
    if importlib.util.find_spec("pip") is None:
        raise ToolError("the broker's image is built with pip; install that beside bp")
    (folder / "lock.txt").write_text(lock, encoding="utf-8")
    execute(
        [
            *(sys.executable, "-P", "-m", "pip", "download", "--quiet", "--no-input"),
            *("--disable-pip-version-check", "--no-deps", "--require-hashes"),
            *("--only-binary=:all:", "--implementation=cp", f"--python-version={python}"),
            *(f"--platform={platform}_{machine}" for platform in _PLATFORMS),
            *("--dest", folder, "--requirement", folder / "lock.txt"),
        ]
    )
