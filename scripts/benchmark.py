"""A made-up fleet, and the clock on bp and on the usual loop of kustomize, Helm and kubeconform."""

import base64
import contextlib
import dataclasses
import functools
import gc
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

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
from bp_crossplane.blueprint.scripts.running import Script
from bp_crossplane.cli.output import count, progress, result
from bp_crossplane.fleet import checker, kustomize
from bp_crossplane.fleet.bootstrap import BOOTSTRAP
from bp_crossplane.fleet.checker import Checker
from bp_crossplane.fleet.scaffold import Defaults, cluster_entry, init_fleet, sovereign_files
from bp_crossplane.fleet.sovereign import CLAIMS_NAMESPACE, Fleet, Sovereign
from bp_crossplane.fleet.workers import worker_count
from bp_crossplane.manifests import Json, dump, dump_all
from bp_crossplane.tools.process import execute
from bp_crossplane.workspace import Workspace

CLAIMS_FILE = "claims.yaml"
BASE = "clusters/_base"

_REPEATS = 9
_LOCATIONS = ("fsn1", "nbg1", "hel1")
_SERVER_TYPES = ("cx23", "cx33", "cx43", "cpx22", "cax21", "ccx13")
_SCHEMAS = "{{.Group}}_{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
# Each part of a profile is the time in one function, without that in the others.
_PARTS: dict[str, tuple[object, str]] = {
    "reading files, the bundle, postBuild": (Fleet, "load"),
    "kustomize": (kustomize, "run_kustomize"),
    "admission": (checker, "admit_objects"),
    "the Compositions' scripts": (Script, "call"),
    "the simulator around them": (checker, "check_claims"),
}
_THE_REST = "rules and schemas"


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
    def create(cls, folder: Path, size: int, *, overlays: bool = False) -> "Bench":
        """With `overlays`, each sovereign patches one base, and fills its variables in."""
        folder.mkdir()
        workspace = Workspace(folder)
        init_fleet(workspace, git_url="https://github.com/example/fleet.git")
        defaults = Defaults.of(workspace)
        names = [f"s{number:04}.example.net" for number in range(size)]
        for number, name in enumerate(names):
            files = sovereign_files(defaults, name, "crossplane", "hetzner")
            claims = Sovereign(name).infrastructure_folder
            if overlays:
                _overlay_base(files, name, number)
            else:
                files[f"{claims}/kustomization.yaml"] += f"  - {CLAIMS_FILE}\n"
                files[f"{claims}/{CLAIMS_FILE}"] = dump_all(_claims(name, number))
            for path, text in files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text, encoding="utf-8")
        entries = "".join(cluster_entry(name, "crossplane") for name in names)
        (folder / BOOTSTRAP).write_text(defaults.bootstrap.text + entries, encoding="utf-8")
        return cls(workspace, names)

    def time_bp(self, *arguments: str, cache: bool = True) -> Timing:
        """Run bp in a new process, which must succeed."""
        start = _clocks()
        command = [sys.executable, "-P", "-m", "bp_crossplane", *arguments]
        env = {"BP_CRDS": "", "BP_NO_CACHE": "" if cache else "1"}
        execute(command, cwd=self.workspace.root, env=env, timeout=None)
        return _since(start)

    def median_time(self, runs: int, *arguments: str) -> Timing:
        timings = sorted((self.time_bp(*arguments) for _ in range(runs)), key=lambda it: it.wall)
        return timings[runs // 2]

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

    def profile(self, sample: int) -> dict[str, float]:
        """Check some sovereigns in this process, and return each one's seconds of CPU by part."""
        names, spent = self.names[:sample], dict.fromkeys([*_PARTS, _THE_REST], 0.0)
        check = Checker(Fleet(self.workspace), load_blueprint(self.workspace)).check
        check(self.names[-10:])  # which loads the scripts and compiles the rules
        under_way, last = [_THE_REST], _own_cpu()

        def charge() -> None:
            nonlocal last
            before, last = last, _own_cpu()
            spent[under_way[-1]] += (last - before) / len(names)

        def clocked(part: str, function: Callable[..., object]) -> Callable[..., object]:
            def call(*args: object, **options: object) -> object:
                charge()
                under_way.append(part)
                try:
                    return function(*args, **options)
                finally:
                    charge()
                    under_way.pop()

            return call

        with contextlib.ExitStack() as patches:
            for part, (owner, name) in _PARTS.items():
                timed = clocked(part, getattr(owner, name))
                patches.enter_context(mock.patch.object(owner, name, timed))
            gc.disable()  # as good as a worker's rare collections
            patches.callback(gc.enable)
            check(names)
        charge()
        return spent

    def time_loop(self, scratch: Path, sample: int, *, with_kubeconform: bool = False) -> Timing:
        """Run the usual loop on the first sovereigns, and scale its time to all of them."""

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
            done = list(pool.map(check, self.names[:sample]))
        spent, scale = _since(start), len(self.names) / len(done)
        return Timing(spent.wall * scale, spent.cpu * scale)


def measure(sovereigns: int, sample: int) -> None:
    """Run `./bp bench`."""
    tenth, patched = max(sovereigns // 10, 1), max(sovereigns * 3 // 10, 1)
    has_kubeconform = bool(tools.find("kubeconform"))
    with tempfile.TemporaryDirectory(prefix="bp-bench-") as name, progress() as show:
        scratch, rows = Path(name), list[str]()

        def timed(what: str, run: Callable[..., Timing], *args: object, **how: bool) -> float:
            show(f"Timing {what}")
            timing = run(*args, **how)
            rows.append(f"  {what:58}{timing.wall:7.2f} s{timing.cpu:8.2f} s of CPU")
            return timing.wall

        show("Writing the fleets")
        one = Bench.create(scratch / "one", 1)
        small = Bench.create(scratch / "small", tenth)
        large = Bench.create(scratch / "large", sovereigns)
        overlaid = Bench.create(scratch / "overlaid", patched, overlays=True)
        _prepare_loop(load_blueprint(large.workspace), scratch)
        one.time_bp("validate")  # which fills the cache

        many, first = count(sovereigns, "sovereign"), ("validate", "--cluster", one.names[0])
        some = f"{count(patched, 'sovereign')} with overlays"
        # A run of under a second is too uneven to stand alone.
        typical = functools.partial(one.median_time, min(sample, _REPEATS))
        start = timed("bp --version", typical, "--version")
        timed("bp validate --cluster, with no cache", one.time_bp, *first, cache=False)
        alone = timed("bp validate --cluster, alone", typical, *first)
        among = timed(f"bp validate --cluster, among {many}", large.time_bp, *first)
        part = timed(f"bp validate, {count(tenth, 'sovereign')}", small.time_bp, "validate")
        whole = timed(f"bp validate, {many}", large.time_bp, "validate")
        megabytes, processes = largest_process_megabytes(), worker_count() + 1
        built = timed(f"bp validate, {some}", overlaid.time_bp, "validate")
        planned = timed(f"bp plan, one claim among {many}", large.time_plan)
        show("Profiling")
        plain, overlay = large.profile(sample), overlaid.profile(sample)
        loop = timed(f"the loop, {many}", large.time_loop, scratch, sample)
        if has_kubeconform:
            label = f"the loop into kubeconform, {many}"
            timed(label, large.time_loop, scratch, sample, with_kubeconform=True)
        built_loop = timed(f"the loop, {some}", overlaid.time_loop, scratch, sample)

    result(f"The loop is kustomize build and helm template, two at a time, scaled from {sample}.")
    result("\n".join(rows))
    result(
        f"Speed: {loop / whole:.1f} times the loop's without kubeconform, "
        f"and {built_loop / built:.1f} times with overlays."
    )
    result(
        f"Growth: {sovereigns / tenth:.1f} times the sovereigns take "
        f"{whole / part:.1f} times as long."
    )
    result(
        f"One sovereign: {alone / start:.1f} times as long as bp --version, "
        f"and {among / alone:.2f} times as long in the fleet as alone."
    )
    result(f"Plan: one changed claim takes {planned / whole:.0%} of a validation's time.")
    result(
        f"Memory: at most {megabytes * processes:.0f} MB, as {processes} processes of which the "
        f"largest reached {megabytes:.0f} MB."
    )
    result(f"{'Milliseconds of CPU for each sovereign':60}{'plain':>9}{'overlays':>10}")
    for name in plain:
        result(f"  {name:58}{plain[name] * 1000:9.1f}{overlay[name] * 1000:10.1f}")


def _prepare_loop(blueprint: Blueprint, scratch: Path) -> None:
    """Give the loop its programs, chart and schemas before the clock starts."""
    for name in ("kustomize", "helm"):
        tools.require(name)
    write_chart(blueprint, scratch / CHART_NAME)
    for kind in blueprint.kinds:
        group, version = kind.api_version.partition("/")[0], kind.api_version.split("/")[-1]
        schema = scratch / f"{group}_{kind.kind.lower()}_{version}.json"
        schema.write_text(json.dumps(kind.json_schema()), encoding="utf-8")


def largest_process_megabytes() -> float:
    """The peak resident memory of the largest process that has ended so far."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak / (10**6 if sys.platform == "darwin" else 10**6 / 1024)


def _clocks() -> Timing:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(time.perf_counter(), usage.ru_utime + usage.ru_stime)


def _own_cpu() -> float:
    return time.process_time() + _clocks().cpu


def _since(start: Timing) -> Timing:
    now = _clocks()
    return Timing(now.wall - start.wall, now.cpu - start.cpu)


def _overlay_base(files: dict[str, str], fqdn: str, number: int) -> None:
    """Give a sovereign the base's claims, under its own names and with a volume of its own size."""
    folder = Sovereign(fqdn).infrastructure_folder
    base = _claims("${STEM}.example.net", 0)
    for claim in base:
        claim["metadata"].pop("annotations", None)
    files[f"{BASE}/{CLAIMS_FILE}"] = dump_all(base)
    files[f"{BASE}/kustomization.yaml"] = dump({"resources": [CLAIMS_FILE]})
    change = {"op": "replace", "path": "/spec/parameters/size", "value": 10 + number}
    patch = {"target": {"kind": "HetznerVolume"}, "patch": dump([change])}
    files[f"{folder}/kustomization.yaml"] += f"  - ../../../{BASE}\n" + dump({"patches": [patch]})
    inputs = f"{folder}/resource-plane/crossplane/inputs.yaml"
    variables = f"    postBuild:\n      substitute: {{STEM: {fqdn.partition('.')[0]}}}\n"
    files[inputs] = files[inputs].replace("    values:\n", f"{variables}    values:\n", 1)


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
    blob = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + number.to_bytes(32)).decode()
    key = f"ssh-ed25519 {blob} operator@{fqdn}"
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
