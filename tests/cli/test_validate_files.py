import json

from bp_crossplane.manifests import dump_all
from support import REPO
from support.blueprint.shipped import EXAMPLES, hetzner_claim
from support.harness.cli import bp

MISTAKES = """\
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServr
metadata: {name: a}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerVolume
metadata: {name: b}
spec:
  parameters:
    name: b
    size: 5
    region: fsn1
    deleteProtecton: true
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerVolume
metadata:
  name: c
  annotations:
    crossplane.io/external-name: my-volume
spec:
  parameters:
    name: c
    size: 10
    serverRef:
      name: elsewhere
---
apiVersion: compose.openova.io/v1
kind: HetznerFirewall
metadata: {name: d}
---
apiVersion: example.net/v1
kind: Widget
metadata: {name: e}
"""


def findings(result):
    return [
        (it["file"], it["line"], it["severity"], it["rule"])
        for it in json.loads(result.stdout)["findings"]
    ]


def test_the_examples_are_valid():
    result = bp("validate", *(word for path in EXAMPLES for word in ("--file", path)), cwd=REPO)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith(": 0 errors, 0 warnings.\n")


def test_every_finding_comes_in_one_run_with_its_place(tmp_path):
    (tmp_path / "a.yaml").write_text(MISTAKES)
    (tmp_path / "b.yaml").write_text("a: 1\na: 2\n")
    words = ("validate", "--file", "a.yaml", "--file", "b.yaml")

    result = bp(*words, "--format", "json", cwd=tmp_path)

    assert result.returncode == 1
    assert findings(result) == [
        ("a.yaml", 2, "error", "unknown-kind"),
        ("a.yaml", 11, "error", "schema"),
        ("a.yaml", 13, "error", "unknown-field"),
        ("a.yaml", 20, "error", "external-name"),
        ("a.yaml", 26, "warning", "reference"),
        ("a.yaml", 28, "error", "unknown-kind"),
        ("a.yaml", 32, "warning", "unchecked"),
        ("b.yaml", 2, "error", "duplicate-key"),
    ]
    text = bp(*words, cwd=tmp_path).stdout
    assert "did you mean HetznerServer?" in text and "did you mean deleteProtection?" in text
    assert text.splitlines()[-1].startswith("Checked 2 claims")


def test_without_kubeconform_the_summary_names_the_built_in_validator(tmp_path):
    (tmp_path / "a.yaml").write_text(dump_all([hetzner_claim("Server", networkRef={"name": "x"})]))
    bare = {"PATH": tmp_path, "BP_CACHE_DIR": tmp_path / "cache", "BP_NO_INSTALL": "1"}

    result = bp("validate", "--file", "a.yaml", cwd=tmp_path, env=bare)

    assert result.returncode == 0
    assert result.stdout.endswith("with the built-in validator: 0 errors, 1 warning.\n")


def test_a_missing_file_is_the_callers_mistake(tmp_path):
    result = bp("validate", "--file", "nowhere.yaml", cwd=tmp_path)
    assert result.returncode == 1
    assert "nowhere.yaml" in result.stdout + result.stderr
