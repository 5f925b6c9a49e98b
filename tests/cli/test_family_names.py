"""The check of `./bp lint` that keeps families out of src/."""

import sys

import pytest

from support import REPO
from support.harness.cli import run


def check(root, file, text):
    for family in ("toy-cloud", "aws"):
        (root / "platform/crossplane/families" / family).mkdir(parents=True)
    path = root / "src/package" / file
    path.parent.mkdir(parents=True)
    path.write_text(f"import os\n{text}\n")
    return run(sys.executable, "-P", REPO / "scripts/family_names.py", cwd=root)


@pytest.mark.parametrize(
    "text",
    [
        'values["toyCloud"]',
        "TOY_CLOUD = 1",
        "class XToyCloudBucket: ...",
        "# as Toy Cloud does",
        'kind == "AWSBucket"',
        "def is_aws(): ...",
    ],
)
def test_a_family_is_found_in_any_spelling(tmp_path, text):
    result = check(tmp_path, "a.py", text)

    assert result.returncode == 1
    assert result.stderr.startswith("src/package/a.py:2: names the family ")


def test_a_file_may_not_be_named_after_a_family(tmp_path):
    assert "toy_cloud.py:1: names the family" in check(tmp_path, "toy_cloud.py", "").stderr


@pytest.mark.parametrize(
    ("file", "text"), [("released.py", "toy-cloud"), ("a.py", "draws FLAWS toycloud")]
)
def test_released_aliases_and_longer_words_pass(tmp_path, file, text):
    result = check(tmp_path, file, text)

    assert (result.returncode, result.stderr) == (0, "")
