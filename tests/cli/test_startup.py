"""Once the cache is filled, checking one sovereign loads and starts only what it needs."""

import json
import sys

from benchmark import Bench
from support.harness.cli import run
from support.harness.programs import need

WATCHED_BP = """
import atexit, json, os, sys
from bp_crossplane.__main__ import main

started = []
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and started.append(str(args[0])))
names = lambda: [os.path.basename(each) for each in started]
atexit.register(lambda: print(json.dumps([[*sys.modules], names()])))
main()
"""
SLOW_TO_IMPORT = {
    *("grpc", "hcloud", "jinja2", "kubernetes", "multiprocessing", "pathspec", "pydantic"),
    *("tomlkit", "bp_crossplane.blueprint.assembly", "bp_crossplane.blueprint.source_checks"),
}


def test_a_changed_claim_costs_no_work_on_the_blueprint(tmp_path):
    programs = ":".join(str(need(name).parent) for name in ("helm", "kubeconform"))
    # A cache of its own, which no other test can fill up and empty.
    env = {"BP_CACHE_DIR": tmp_path / "cache", "BP_NO_CACHE": None, "PATH": programs}
    fleet = Bench.create(tmp_path / "fleet", 1)
    [claims] = fleet.workspace.root.glob("clusters/*/infrastructure/claims.yaml")

    def validate():
        words = ("-P", "-c", WATCHED_BP, "validate", "--cluster", *fleet.names)
        result = run(sys.executable, *words, cwd=fleet.workspace.root, env=env)
        *report, seen = result.stdout.splitlines()
        return "\n".join(report), *json.loads(seen)

    report, modules, started = validate()
    assert "0 errors" in report and "jinja2" in modules and "helm" in started

    claims.write_text(claims.read_text().replace(" size: 10\n", " size: 1\n"))
    report, modules, started = validate()

    assert "1 error" in report
    assert SLOW_TO_IMPORT.intersection(modules) == set()
    assert started == ["kubeconform"]
