"""The commands, values and settings of the broker's guide and reference."""

import json
import re
import runpy
import shutil

import pytest

from bp_crossplane.manifests import parse_documents
from support import REPO
from support.broker.platform import LOGIN
from support.harness.cli import run
from support.harness.manual import blocks, commands
from support.release.publishing import flags_of

GUIDE, PAGE = "docs/guides/broker.md", "docs/reference/platform/broker.md"
TEXT = (REPO / GUIDE).read_text() + (REPO / PAGE).read_text()


def test_its_requests_provision_the_example(broker, tmp_path):
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    (script,) = (block for block in blocks(GUIDE, "sh") if "curl" in block)
    script = script.replace("127.0.0.1:8080", broker.address).replace('"$@";', '"$@" && echo;')
    script = script.replace("/sessions", "/from-the-manual")  # other tests use the example's name
    done = run("bash", "-ec", script, cwd=tmp_path, env=LOGIN | {"no_proxy": "*"})
    assert done.returncode == 0, done.stdout + done.stderr
    catalog, accepted, polled = map(json.loads, done.stdout.splitlines())
    assert catalog["services"] and accepted["operation"] and polled["state"] == "in progress"


def test_its_values_are_the_charts(shop):
    for block in blocks(GUIDE, "yaml") + blocks(PAGE, "yaml"):
        (values,) = parse_documents(block, PAGE)
        assert shop.blueprint.check_values(shop.blueprint.values(values.data)) == []
    broker = shop.blueprint.default_values["offerings"]["broker"]
    assert [name for name in broker if f"`{name}`" not in TEXT] == []
    _namespace, login, listing = commands(GUIDE, "kubectl") + commands(PAGE, "kubectl")
    assert {broker["namespace"], broker["loginSecret"]} <= {*login}
    assert shop.api.kubectl(*listing).returncode == 0


def test_every_setting_and_flag_is_there():
    source = (REPO / "src/bp_crossplane/broker/settings.py").read_text()
    names = {*re.findall(r'"((?:OSB|ENABLE|METRICS)_[A-Z_]+)"', source), *flags_of("broker")}
    assert len(names) > 20 and [name for name in names if name not in TEXT] == []


def test_the_measurement_runs(shop, broker):
    measure = runpy.run_path(str(REPO / "tests/broker/measure.py"))["measure"]
    assert [size for size, *_ in measure(shop, broker, [1, 3], requests=10)] == [1, 3]
