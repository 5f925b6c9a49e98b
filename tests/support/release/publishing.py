"""A small fleet that publishes to a loopback registry."""

import contextlib
import json
import os
import shlex
import shutil
import socket
import uuid

import pytest

from bp_crossplane.cli.frame import collect_tasks
from bp_crossplane.fleet import add_cluster, init_fleet
from bp_crossplane.workspace import Workspace
from support import REPO
from support.harness.cli import bp, run
from support.harness.programs import need

CHART, BUNDLE = "bp-crossplane", "bp-crossplane-bundle"
SOVEREIGN = "north.example.net"
XRD = "platform/crossplane/compositions/xrd-hetzner-ssh-key.yaml"
KEY_PASSWORD = "the key's password"
OFFLINE = ("--insecure-ignore-tlog", "--allow-http-registry")
BOTH_PROOFS = ["https://sigstore.dev/cosign/sign/v1", "https://spdx.dev/Document"]

PROGRAMS = ("oras", "cosign", "helm", "flux")
_WRAPPER = """\
#!/bin/sh
echo "{name} $*" >> {calls}
real={real}
{before}
"$real" "$@" || exit
{after}
"""
# Stands in for Sigstore: the real cosign gets a key in the place of each keyless flag.
_WITH_A_KEY = """\
case "$1" in sign | attest | verify*)
    for word; do
        shift
        if [ -n "$skip" ]; then skip=; continue; fi
        case "$word" in --oidc-* | --certificate-*) skip=1 ;; *) set -- "$@" "$word" ;; esac
    done
    case "$1" in
    verify*) set -- "$@" --key {public} --insecure-ignore-tlog ;;
    *) set -- "$@" --key {private} --signing-config services.json --trusted-root root.json ;;
    esac
esac
"""


def flags_of(name):
    task = collect_tasks().tasks[name]
    return {f"--{each.replace('_', '-')}" for each in task.argspec(task.body).parameters}


def flags_among(words):
    return {word for word in words if word.startswith("-")}


def steps_of(result):
    """What a run announced: pairs such as ("sign", "bp-crossplane")."""
    lines = (line.split() for line in result.stderr.splitlines())
    return [
        (words[0], BUNDLE if BUNDLE in words[1] else CHART) for words in lines if len(words) == 2
    ]


class Publisher:
    """A fleet with one API, so that it builds quickly, and a path of its own in a registry."""

    def __init__(self, folder, registry, key, proxy, path=None, signer="secret:cosign"):
        self.registry, self.key, self.proxy = registry, key, proxy
        self.path = path or f"fleet/{uuid.uuid4().hex}"
        self.url = f"oci://{registry.host}/{self.path}"
        self.root, self.bin, self.calls = folder / "fleet", folder / "bin", folder / "calls"
        self.bin.mkdir(parents=True)
        self.calls.touch()
        for name in PROGRAMS:
            (self.bin / name).symlink_to(need(name))

        apis = (REPO / XRD).parent
        others = [path.name for path in apis.glob("*.yaml") if "hetzner-ssh-key" not in path.name]
        shutil.copytree(apis, (self.root / XRD).parent, ignore=shutil.ignore_patterns(*others))
        (self.root / "platform/crossplane/offerings").mkdir()
        init_fleet(Workspace(self.root), self.url, "https://example.net/fleet.git", signer)
        self.edit("bootstrap.toml", "layer-sources = true", "")
        self.set_version("1.0.0")
        add_cluster(Workspace(self.root), SOVEREIGN)

    def wrap(self, name, before="", after=""):
        """Logs each run of a program, between shell lines. `after` runs only on success."""
        paths = {"calls": shlex.quote(str(self.calls)), "real": shlex.quote(str(need(name)))}
        (self.bin / name).unlink()
        (self.bin / name).write_text(
            _WRAPPER.format(name=name, before=before, after=after, **paths)
        )
        (self.bin / name).chmod(0o755)

    def set_version(self, version):
        path = self.root / "bootstrap.toml"
        lines = [line for line in path.read_text().split("\n") if "chart-version" not in line]
        path.write_text("\n".join([f'chart-version = "{version}"', *lines]))

    def edit(self, file, old, new):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new, 1))

    def environment(self, changes=None):
        """No login or identity of the user's, and no way out but a proxy that never answers."""
        proxy = f"http://127.0.0.1:{self.proxy.getsockname()[1]}"
        ours = ("GITHUB_", "ACTIONS_", "BP_REGISTRY_", "COSIGN_", "SIGSTORE_")
        return {
            **{name: None for name in os.environ if name.startswith(ours)},
            **dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), proxy),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
            "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}",
            "DOCKER_CONFIG": self.bin.parent / "docker",
            "COSIGN_PASSWORD": KEY_PASSWORD,
            "TMPDIR": self.bin.parent,
            "BP_NO_INSTALL": "1",
            **(changes or {}),
        }

    def bp(self, *args, env=None):
        return bp(*args, cwd=self.root, env=self.environment(env))

    def publish(self, *flags, env=None):
        return self.bp("publish", "--key", self.key, "--plain-http", *flags, env=env)

    def seed(self):
        """Puts the chart in the registry as an earlier release, without signing it."""
        built = self.bp("build")
        assert built.returncode == 0, built.stderr
        self.run("helm", "push", built.stdout.strip(), self.url, "--plain-http")

    def run(self, name, *args, stdin=None):
        """Runs an outside program as a user would, and expects it to succeed."""
        result = run(need(name), *args, cwd=self.root, stdin=stdin, env=self.environment())
        assert result.returncode == 0, result.stderr
        return result.stdout

    def repository(self, name):
        return f"{self.path}/{name}"

    def address(self, name):
        return f"{self.registry.host}/{self.repository(name)}"

    def tags(self):
        return [self.registry.tags(self.repository(name)) for name in (CHART, BUNDLE)]

    def proofs(self, name):
        """The kinds of valid proof on the tag 1.0.0, as cosign lists them."""
        flags = ("--key", self.key.with_suffix(".pub"), *OFFLINE)
        found = json.loads(self.run("cosign", "verify", *flags, f"{self.address(name)}:1.0.0"))
        return sorted(each["critical"]["type"] for each in found)

    def writes(self):
        return [write for write in self.registry.writes() if self.path in write[1]]


@pytest.fixture(scope="session")
def cosign_key(tmp_path_factory):
    """A private key, with cosign.pub beside it."""
    folder = tmp_path_factory.mktemp("key")
    made = run(
        need("cosign"), "generate-key-pair", cwd=folder, env={"COSIGN_PASSWORD": KEY_PASSWORD}
    )
    assert made.returncode == 0, made.stderr
    return folder / "cosign.key"


@pytest.fixture(scope="module")
def dead_end():
    """A proxy for every host but loopback, which Go never proxies. Nothing may have called it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server
        server.setblocking(False)
        with contextlib.suppress(BlockingIOError), server.accept()[0] as caller:
            pytest.fail(f"a program tried to leave this machine: {caller.recv(200)}")


@pytest.fixture(scope="module")
def new_publisher(tmp_path_factory, registry, cosign_key, dead_end):
    def create(registry=registry, **options):
        folder = tmp_path_factory.mktemp("publisher")
        return Publisher(folder, registry, cosign_key, dead_end, **options)

    return create


@pytest.fixture
def publisher(new_publisher):
    return new_publisher()


@pytest.fixture
def keyless(new_publisher):
    publisher = new_publisher(signer="acme/fleet")
    publisher.run("cosign", "signing-config", "create", "--out", "services.json")
    publisher.run("cosign", "trusted-root", "create", "--out", "root.json")
    public, private = (shlex.quote(str(publisher.key.with_suffix(s))) for s in (".pub", ".key"))
    publisher.wrap("cosign", before=_WITH_A_KEY.format(public=public, private=private))
    return publisher
