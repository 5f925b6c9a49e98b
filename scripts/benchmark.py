"""A made-up fleet, and the clock on bp and on the usual loop of kustomize, Helm and kubeconform."""

import dataclasses
import json
import resource
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.blueprint import (
    CHART_NAME,
    EXTERNAL_NAME,
    GROUP,
    Blueprint,
    load_blueprint,
    write_chart,
)
from bp_crossplane.blueprint.chart import KUBE_VERSION
from bp_crossplane.cli.output import count, progress, result
from bp_crossplane.fleet.bootstrap import BOOTSTRAP
from bp_crossplane.fleet.scaffold import Defaults, cluster_entry, init_fleet, sovereign_files
from bp_crossplane.fleet.sovereign import CLAIMS_NAMESPACE, Sovereign
from bp_crossplane.fleet.workers import worker_count
from bp_crossplane.manifests import Json, dump_all
from bp_crossplane.tools.process import execute
from bp_crossplane.workspace import Workspace

CLAIMS_FILE = "claims.yaml"

_LOCATIONS = ("fsn1", "nbg1", "hel1")
_SERVER_TYPES = ("cx23", "cx33", "cx43", "cpx22", "cax21", "ccx13")
_SCHEMAS = "{{.Group}}_{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"


@dataclasses.dataclass(frozen=True)
class Timing:
    """Seconds on the wall clock, and of processor time in all the processes started."""

    wall: float
    cpu: float


@dataclasses.dataclass(frozen=True)
class Bench:
    """A fleet in a scratch folder, in which no two claims are alike."""

    workspace: Workspace
    names: list[str]

    @classmethod
    def create(cls, folder: Path, size: int) -> "Bench":
        folder.mkdir()
        workspace = Workspace(folder)
        init_fleet(workspace, git_url="https://github.com/example/fleet.git")
        defaults = Defaults.of(workspace)
        names = [f"s{number:04}.example.net" for number in range(size)]
        for number, name in enumerate(names):
            files = sovereign_files(defaults, name, "crossplane", "hetzner")
            claims = Sovereign(name).infrastructure_folder
            files[f"{claims}/kustomization.yaml"] += f"  - {CLAIMS_FILE}\n"
            files[f"{claims}/{CLAIMS_FILE}"] = dump_all(_claims(name, number))
            for path, text in files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text, encoding="utf-8")
        entries = "".join(cluster_entry(name, "crossplane") for name in names)
        (folder / BOOTSTRAP).write_text(defaults.bootstrap.text + entries, encoding="utf-8")
        return cls(workspace, names)

    def time_bp(self, *arguments: str) -> Timing:
        """Run bp in a new process, which must succeed. It keeps no cache between runs."""
        start = _clocks()
        command = [sys.executable, "-P", "-m", "bp_crossplane", *arguments]
        execute(command, cwd=self.workspace.root, env={"BP_CRDS": ""}, timeout=None)
        return _since(start)

    def time_plan(self) -> Timing:
        """Commit the fleet, grow one volume, and plan that."""
        root = self.workspace.root
        settings = ("user.name=bp", "user.email=bp@example.com", "gc.auto=0")
        options = [word for setting in settings for word in ("-c", setting)]
        alone = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
        for step in (("init",), ("add", "--all"), ("commit", "--quiet", "--message", "Start")):
            tools.run("git", *options, *step, cwd=root, env=alone)
        claims = root / Sovereign(self.names[0]).infrastructure_folder / CLAIMS_FILE
        text = claims.read_text(encoding="utf-8")
        claims.write_text(text.replace(" size: 10\n", " size: 20\n"), encoding="utf-8")
        return self.time_bp("plan", "--base", "HEAD")

    def time_loop(
        self, blueprint: Blueprint, scratch: Path, sample: int, *, with_kubeconform: bool
    ) -> Timing:
        """Run the usual loop on the first sovereigns. Its chart and schemas are made beforehand."""
        write_chart(blueprint, scratch / CHART_NAME)
        for kind in blueprint.kinds:
            group, version = kind.api_version.partition("/")[0], kind.api_version.split("/")[-1]
            schema = scratch / f"{group}_{kind.kind.lower()}_{version}.json"
            schema.write_text(json.dumps(kind.json_schema()), encoding="utf-8")
        for name in ("kustomize", "helm"):
            tools.require(name)

        def check(name: str) -> None:
            folder = self.workspace.root / Sovereign(name).infrastructure_folder
            claims = tools.run("kustomize", "build", folder).stdout
            flags = ("--set", f"cluster.name={name}", "--kube-version", KUBE_VERSION)
            chart = tools.run("helm", "template", scratch / CHART_NAME, *flags).stdout
            if with_kubeconform:
                flags = ("-strict", "-summary", "-schema-location", f"{scratch}/{_SCHEMAS}")
                tools.run("kubeconform", *flags, stdin=f"{claims}{chart}")

        start = _clocks()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(check, self.names[:sample]))
        return _since(start)


def measure(sovereigns: int, sample: int) -> None:
    """Run `./bp bench`."""
    sample, tenth = min(sample, sovereigns), max(sovereigns // 10, 1)
    has_kubeconform = bool(tools.find("kubeconform"))
    tools.require("helm")
    with tempfile.TemporaryDirectory(prefix="bp-bench-") as name, progress() as show:
        scratch = Path(name)
        show("Writing the fleets")
        one = Bench.create(scratch / "one", 1)
        small = Bench.create(scratch / "small", tenth)
        large = Bench.create(scratch / "large", sovereigns)

        show("Timing bp validate")
        part, whole = small.time_bp("validate"), large.time_bp("validate")
        megabytes, processes = largest_process_megabytes(), worker_count() + 1
        show("Timing bp validate --cluster")
        alone, among = (
            each.time_bp("validate", "--cluster", one.names[0]) for each in (one, large)
        )
        show("Timing the loop")
        blueprint = load_blueprint(large.workspace)
        loop = large.time_loop(blueprint, scratch, sample, with_kubeconform=has_kubeconform)
        show("Timing bp plan")
        planned = large.time_plan()

    estimate = loop.wall * sovereigns / sample
    steps = "into kubeconform" if has_kubeconform else "without kubeconform, which is missing"
    result(f"The loop: kustomize build and helm template {steps}, two at a time.")
    result(_row("loop", sample, loop))
    result(_row("bp validate", tenth, part))
    result(_row("bp validate", sovereigns, whole))
    result(_row("bp validate --cluster, among", 1, alone))
    result(_row("bp validate --cluster, among", sovereigns, among))
    result(_row("bp plan, one claim among", sovereigns, planned))
    result(
        f"Speed: {estimate / whole.wall:.1f} times the loop's, which takes "
        f"{loop.wall / sample * 1000:.0f} ms a sovereign and so {estimate:.0f} s for the fleet."
    )
    result(
        f"Growth: {sovereigns / tenth:.1f} times the sovereigns take "
        f"{whole.wall / part.wall:.1f} times as long."
    )
    result(f"One sovereign: {among.wall / alone.wall:.2f} times as long in the fleet as alone.")
    result(f"Plan: one changed claim takes {planned.wall / whole.wall:.0%} of a validation's time.")
    result(
        f"Memory: at most {megabytes * processes:.0f} MB, as {processes} processes of which the "
        f"largest reached {megabytes:.0f} MB."
    )


def _row(what: str, sovereigns: int, timing: Timing) -> str:
    label = f"{what} {count(sovereigns, 'sovereign')}"
    return f"  {label:46}{timing.wall:7.2f} s{timing.cpu:8.2f} s of CPU"


def largest_process_megabytes() -> float:
    """The peak resident memory of the largest process that has ended so far."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak / (10**6 if sys.platform == "darwin" else 10**6 / 1024)


def _clocks() -> Timing:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(time.perf_counter(), usage.ru_utime + usage.ru_stime)


def _since(start: Timing) -> Timing:
    now = _clocks()
    return Timing(now.wall - start.wall, now.cpu - start.cpu)


def _claims(fqdn: str, number: int) -> list[Json]:
    """A network, a firewall, a key, five servers, a volume and a load balancer; some adopted."""
    stem, net = fqdn.partition(".")[0], f"10.{number % 250}.{number // 250 % 250}"
    region = _LOCATIONS[number % len(_LOCATIONS)]

    def claim(kind: str, name: str, adopts: int = 0, **parameters: object) -> Json:
        metadata: Json = {"name": f"{stem}-{name}", "namespace": CLAIMS_NAMESPACE}
        if adopts:
            metadata["annotations"] = {EXTERNAL_NAME: str(50_000_000 + number * 10 + adopts)}
        own = {"name": f"{stem}-{name}", "sovereignFQDN": fqdn}
        return {
            "apiVersion": f"{GROUP}/v1alpha1",
            "kind": f"Hetzner{kind}",
            "metadata": metadata,
            "spec": {"management": "Manage" if adopts else "Own", "parameters": own | parameters},
        }

    def ref(name: str) -> Json:
        return {"name": f"{stem}-{name}"}

    def server(index: int) -> Json:
        return claim(
            "Server",
            f"node-{index}",
            adopts=2 if index == 0 else 0,
            role="worker" if index else "control-plane",
            serverType=_SERVER_TYPES[(number + index) % len(_SERVER_TYPES)],
            image="ubuntu-24.04",
            region=region,
            networkRef=ref("net"),
            privateIp=f"{net}.{index + 2}",
            firewallRefs=[ref("fw")],
            sshKeyRefs=[ref("key")],
        )

    office = [f"198.18.{number // 250 % 250}.{number % 250}/32"]
    rules = [
        {"direction": "in", "protocol": "tcp", "port": "443", "sourceIps": ["0.0.0.0/0", "::/0"]},
        {"direction": "in", "protocol": "tcp", "port": "22", "sourceIps": office},
    ]
    ranges = {"ipRange": f"10.{number % 250}.0.0/16", "subnetIpRange": f"{net}.0/24"}
    key = f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{number:043} operator@{fqdn}"
    service = {"protocol": "tcp", "listenPort": 443, "destinationPort": 30_000 + number % 2000}
    return [
        claim("Network", "net", 1, networkZone="eu-central", **ranges),
        claim("Firewall", "fw", rules=rules),
        claim("SSHKey", "key", publicKey=key),
        *map(server, range(5)),
        claim("Volume", "data", size=10 + number % 1000, serverRef=ref("node-1")),
        claim(
            "LoadBalancer",
            "lb",
            type="lb11",
            region=region,
            networkRef=ref("net"),
            targetServerRefs=[ref("node-0")],
            services=[service],
        ),
    ]
