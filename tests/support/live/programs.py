"""The live suite's programs. They are found or built first, since its own network is loopback."""

import ctypes
import fcntl
import functools
import hashlib
import json
import os
import shutil
import socket
import struct
import tempfile
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.workspace import cache_dir
from support.harness.programs import need

PINNED = (
    *("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm", "kustomize", "tofu"),
    *("terraform", "terraform-provider-hcloud", "provider-http", "crossplane", "go"),
)
PROVIDER_SOURCE = Path(__file__).parent / "provider"
_CLONE_NEWNET, _SET_INTERFACE_FLAGS, _UP = 0x40000000, 0x8914, 1


def hetzner_provider():
    """provider-hetzner if it is on PATH, or else our stand-in, which takes minutes to compile."""
    if real := shutil.which("provider-hetzner"):
        return Path(real)
    sources = sorted(PROVIDER_SOURCE.iterdir())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    program = cache_dir() / "programs" / f"stand-in-provider-{digest}" / "provider-hetzner"
    if not program.exists():
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(PROVIDER_SOURCE, scratch, dirs_exist_ok=True)
            tools.compile_go(need("go"), Path(scratch), ".", program, quickly=True)
    return program


@functools.cache
def crossplane_manifests():
    """The folder of Crossplane's own CRDs and webhooks, in the module that it is compiled from."""
    pin = tools.PROGRAMS["crossplane"]
    module = f"{pin.source.module}@v{pin.version}"
    found = tools.run("go", "mod", "download", "-json", module, cwd=Path(tempfile.gettempdir()))
    return Path(json.loads(found.stdout)["Dir"]) / "cluster"


def prepare():
    """Fetch what can be fetched. A test that lacks a program says so itself."""
    if all([tools.find(name) for name in PINNED]):  # noqa: C419
        hetzner_provider()
        crossplane_manifests()


def isolate():
    """Move this process, and all that it starts, to a network that has only loopback.

    Crossplane listens on every interface and has no flag against that. Without the privilege this
    does nothing, and `is_isolated` says so.
    """
    if os.uname().sysname == "Linux" and ctypes.CDLL(None).unshare(_CLONE_NEWNET) == 0:
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        os.environ["BP_LIVE_NETWORK"] = "loopback"


def is_isolated():
    return os.environ.get("BP_LIVE_NETWORK") == "loopback"
