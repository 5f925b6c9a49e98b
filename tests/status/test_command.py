"""`bp status` on a fleet: contexts, time limits, exit codes, and what it prints."""

import json
import re
import signal
import threading

import pytest

from bp_crossplane.blueprint.advice import read_advice
from bp_crossplane.blueprint.family_checks import check_family
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import FindingsError
from bp_crossplane.status import Survey
from support import REPO
from support.blueprint.shipped import hetzner_claim, own_blueprint
from support.fleet.folders import NORTH
from support.harness.cli import BP, bp, start
from support.harness.manual import blocks
from support.harness.web_service import WebService
from support.status import flux
from support.status.running import Running, write_kubeconfig

EAST, SOUTH = "east.example.net", "south.example.net"
MANUAL = REPO / "docs/reference/bp/status.md"
WEB = hetzner_claim("Server", "web")


def status(running, *flags):
    return bp("status", *flags, cwd=running.folder.root, env={"KUBECONFIG": running.kubeconfig})


def test_the_manuals_report_is_what_a_fleet_prints(running, north, tmp_path):
    running.add(WEB, hetzner_claim("Server", "db"))
    running.objects["HetznerServer", "db"]["status"]["drift"] = [
        {"field": "serverType", "claimed": "cx33", "live": "cx43"}
    ]
    running.script_says(
        "web",
        "ProviderError",
        "The provider reports for server: unable to authenticate (unauthorized).",
    )
    running.provider_says("web", "unauthorized")
    running.flux_says(flux.claims_fail(running.objects["HetznerServer", "web"]))
    with Running(north.add(EAST), EAST) as east:
        east.add(WEB)
        write_kubeconfig(tmp_path / "kubeconfig", {NORTH: running.url, EAST: east.url})
        text = status(running)
        healthy = status(running, "--cluster", EAST)
        north.add(SOUTH)
        as_json = status(running, "--format", "json")

    assert (text.returncode, text.stderr) == (3, "")
    assert text.stdout == blocks("docs/guides/troubleshooting.md", "text")[0]
    assert (healthy.returncode, len(healthy.stdout.splitlines())) == (0, 2)
    assert as_json.returncode == 2
    report = json.loads(as_json.stdout)
    assert [it["state"] for it in report["sovereigns"]] == ["healthy", "unhealthy", "unreachable"]
    _, broken, unknown = report["sovereigns"]
    assert f"no context '{SOUTH}'" in unknown["error"]
    assert broken["causes"][0]["claim"] == {
        "kind": "HetznerServer",
        "namespace": "infrastructure",
        "name": "web",
        "file": f"clusters/{NORTH}/infrastructure/claims.yaml",
        "line": 4,
    }
    keys = {*report, *broken, *broken["causes"][0], *broken["drift"][0]}
    assert keys <= set(re.findall(r"`(\w+)`", MANUAL.read_text()))


def test_a_sovereign_that_never_answers_hides_no_other(running, north, tmp_path):
    release = threading.Event()

    class Silent(WebService):
        def answer(self, *_):
            release.wait()
            return 500, {}

    with Silent() as silent:
        servers = {EAST: silent.url, NORTH: running.url}
        kubeconfig = write_kubeconfig(tmp_path / "both", servers)
        north.add(EAST)
        try:
            (alone,) = Survey(north.workspace, [EAST], kubeconfig=kubeconfig, seconds=0.1).take()
            # East answers only once north has been asked, which one after the other would never be.
            running.before_next("/apis?", release.set)
            east, other = Survey(north.workspace, kubeconfig=kubeconfig, seconds=300).take()
        finally:
            release.set()

    assert "no full answer in 0.1 s" in alone.error
    assert "answers 500" in east.error
    assert other.state == "healthy"


def test_the_context_is_the_flag_then_the_setting_then_the_name(running, north, tmp_path):
    kubeconfig = write_kubeconfig(tmp_path / "other", {"admin@north": running.url})

    def ask(**flags):
        return Survey(north.workspace, kubeconfig=kubeconfig, seconds=300, **flags).take()[0]

    assert "has no context" in ask().error and not running.paths
    assert ask(context="admin@north").state == "healthy"
    settings = north.root / "bootstrap.toml"
    settings.write_text(settings.read_text() + 'context = "admin@north"\n')
    assert blocks(MANUAL, "toml")[0] in settings.read_text()
    assert ask().state == "healthy"
    assert "has no context 'x'" in ask(context="x").error
    write_kubeconfig(tmp_path / "other", {"x": running.url})
    assert ask(context="x").state == "healthy"

    settings.write_text(settings.read_text().replace('"admin@north"', "7"))
    with pytest.raises(FindingsError, match="context is not a name"):
        ask()


@pytest.mark.parametrize("plane", ["crossplane", "native"])
def test_another_sovereigns_cluster_is_refused(running, north, plane):
    north.add(EAST, plane)
    flags = {"context": NORTH, "kubeconfig": running.kubeconfig, "seconds": 300}

    (east,) = Survey(north.workspace, [EAST], **flags).take()

    assert f"leads to the sovereign {NORTH}" in east.error
    with pytest.raises(InputError, match="--context leads to one cluster"):
        Survey(north.workspace, **flags).take()


def test_a_native_sovereign_has_only_its_sync(running, north, tmp_path):
    with Running(north.add(EAST, "native"), EAST) as east:
        kubeconfig = write_kubeconfig(tmp_path / "east", {EAST: east.url})
        (found,) = Survey(north.workspace, [EAST], kubeconfig=kubeconfig, seconds=300).take()
    assert (found.state, found.applied_commit, found.claims) == ("healthy", flux.COMMIT, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--cluster", "nort.example.net"], f"did you mean {NORTH}"),
        (["--timeout", "0"], "--timeout cannot be 0"),
        (["--format", "yaml"], "--format cannot be"),
    ],
)
def test_a_wrong_call_asks_no_cluster(running, flags, words):
    result = status(running, *flags)
    assert (result.returncode, result.stdout, running.paths) == (1, "", [])
    assert words in result.stderr


def test_watching_prints_each_change_until_it_is_interrupted(running):
    flags = ("--watch", "--interval=1", "--timeout=300", "--format=json")
    env = {"KUBECONFIG": running.kubeconfig}
    with start(*BP, "status", *flags, cwd=running.folder.root, env=env) as process:
        try:
            first = json.loads(process.stdout.readline())
            running.before_next("/apis?", lambda: running.flux_says(flux.BAD_SIGNATURE))
            second = json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGINT)

    assert first["healthy"]
    assert second["sovereigns"][0]["causes"][0]["reason"] == "VerificationError"
    assert process.returncode == 130


def test_each_reason_with_advice_is_one_that_a_script_gives():
    scripts = "".join(it.read_text() for it in REPO.glob("platform/crossplane/functions/**/*.py"))
    for family in own_blueprint().families.values():
        reasons = [reason for entry in read_advice(family) for reason in entry.reasons]
        assert reasons, family.name
        assert [each for each in reasons if f'"{each}"' not in scripts] == []


def test_a_fleets_own_advice_is_read_and_checked(north):
    path = north.root / "platform/crossplane/families/hetzner/advice.yaml"
    path.parent.mkdir(parents=True)
    path.write_text(blocks("docs/reference/extending/families.md", "yaml")[0])
    blueprint = north.blueprint()
    family = blueprint.families["hetzner"]
    assert [entry.cause for entry in read_advice(family)] == ["credentials", "claim"]

    path.write_text(path.read_text().replace("containing", "contains"))
    (finding,) = check_family(blueprint, family)
    assert finding.file.endswith("hetzner/advice.yaml") and finding.line == 3
    assert "did you mean containing?" in finding.message
