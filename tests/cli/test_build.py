import json
import os
import re
import shutil
import tarfile

import jsonschema_rs
import pytest

from support import REPO
from support.blueprint.shipped import hetzner_claim
from support.harness.cli import bp
from support.harness.programs import need

KEY_XRD = "platform/crossplane/compositions/xrd-hetzner-ssh-key.yaml"
SERVER_SCRIPT = "platform/crossplane/functions/hetzner-server.py"


@pytest.fixture(autouse=True)
def helm():
    need("helm")


def copy_sources(folder):
    for source in ("charts", "platform"):
        shutil.copytree(
            REPO / source, folder / source, ignore=shutil.ignore_patterns("__pycache__")
        )
    return folder


def test_the_same_sources_give_the_same_bytes(tmp_path):
    empty, other = tmp_path / "empty", copy_sources(tmp_path / "é ö")
    empty.mkdir()
    for path in other.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        path.chmod(0o600)
        os.utime(path, (1, 1))

    first = bp("build", cwd=empty)
    elsewhere = {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "BP_NO_CACHE": "1"}
    second = bp("build", cwd=other, env=elsewhere)

    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    archive = first.stdout.strip()
    assert (empty / archive).read_bytes() == (other / archive).read_bytes()
    with tarfile.open(empty / archive) as packed:
        staged = {
            str(it.relative_to(empty / "dist"))
            for it in (empty / "dist/bp-crossplane").rglob("*")
            if it.is_file()
        }
        assert set(packed.getnames()) == staged
    schema = json.loads(
        (empty / "dist/schemas/compose.openova.io/hetznerserver_v1alpha1.json").read_text()
    )
    assert jsonschema_rs.is_valid(schema, hetzner_claim("Server"))
    assert not jsonschema_rs.is_valid(schema, hetzner_claim("Server", backup=True))


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (KEY_XRD, "maxLength: 8192", "maxLength: @{ longest }@", "longest"),
        (KEY_XRD, "[*fixed]", "[{rule: self.beginsWith('a')}]", "beginsWith"),
        (KEY_XRD, "  maxLength: 8192", "\tmaxLength: 8192", "tab"),
        (SERVER_SCRIPT, "from shared.core", "import yaml; from shared.core", "cannot import yaml"),
        (SERVER_SCRIPT, "import Composite,", "import Composit,", "did you mean Composite?"),
        (SERVER_SCRIPT, "def compose(", "def com pose(", "mend it"),
        (SERVER_SCRIPT, "SERVER = ", "SERVER = 1 / 0 * ", "ZeroDivision"),
    ],
    ids=["no name", "bad CEL", "bad YAML", "no module", "no helper", "bad Python", "fails to load"],
)
def test_a_fault_in_a_source_is_reported_at_its_line(tmp_path, file, old, new, words):
    path = copy_sources(tmp_path) / file
    text = path.read_text()
    line = text[: text.index(old)].count("\n") + 1
    path.write_text(text.replace(old, new, 1))

    result = bp("build", cwd=tmp_path)

    assert result.returncode == 1
    assert result.stderr.startswith(f"{file}:{line}: error: ")
    assert words in result.stderr
    assert not (tmp_path / "dist").exists()


def test_a_field_that_the_provider_lacks_is_found_in_what_a_script_emits(tmp_path):
    path = copy_sources(tmp_path) / SERVER_SCRIPT
    path.write_text(path.read_text().replace('"location": parameters', '"locaton": parameters'))
    (tmp_path / "claim.json").write_text(json.dumps(hetzner_claim("Server")))

    result = bp("validate", "--file", "claim.json", cwd=tmp_path)

    assert result.returncode == 1
    assert result.stdout.startswith(
        "claim.json:1: error: the Server server of HetznerServer default/a"
    )
    assert "locaton" in result.stdout


def test_a_first_build_of_the_clone_says_one_line_about_placeholders(tmp_path):
    shutil.copytree(REPO / "clusters", tmp_path / "clusters")
    shutil.copy(REPO / "bootstrap.toml", tmp_path)
    settings = tmp_path / "bootstrap.toml"
    # So that this holds in a fork too, which has set its own.
    settings.write_text(re.sub(r"(?m)^signer = .*", 'signer = "^CHANGE-ME$"', settings.read_text()))

    built = bp("build", cwd=tmp_path)

    summary, reminder = built.stderr.splitlines()[-2:]
    assert (built.returncode, "warning:" in built.stderr) == (0, False)
    assert summary.endswith("0 errors, 0 warnings.")
    assert re.fullmatch(r"Replace the placeholders in \d files? before you deploy; .*", reminder)
