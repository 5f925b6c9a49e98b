import re
import shlex

from bp_crossplane.tools import PROGRAMS
from support import REPO
from support.harness.cli import bp
from support.harness.programs import need

MANUAL = (REPO / "docs/reference/bp/tools.md").read_text()


def test_the_manual_lists_every_pin():
    rows = re.findall(r"^\| `([a-z0-9-]+)` \| ([\d.]+) \|", MANUAL, re.MULTILINE)

    assert dict(rows) == {name: program.version for name, program in PROGRAMS.items()}


def test_the_manuals_commands_show_where_helm_is(tmp_path):
    helm = need("helm")
    commands = re.findall(r"^bp (tools.*)", MANUAL, re.MULTILINE)

    assert commands
    for command in commands:
        assert str(helm) in bp(*shlex.split(command, comments=True), cwd=tmp_path).stdout
