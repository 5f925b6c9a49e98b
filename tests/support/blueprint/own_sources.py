"""Sources that a fleet adds: the files that a page of the manual shows, or a test's own."""

import re

from bp_crossplane.workspace import LAYER_KEY, Workspace
from support import REPO


def files_of(page):
    """The text of each file that a page shows below its path."""
    return dict(re.findall(r"(?ms)^`(\S+)`:\n\n```\w+\n(.*?)^```", (REPO / page).read_text()))


def write_sources(root, files, *, layered=None):
    """Write files into a workspace. `layered` writes a bootstrap.toml, with or without the key."""
    if layered is not None:
        key = f"{LAYER_KEY} = true\n" if layered else ""
        files = {"bootstrap.toml": f"format-version = 1\n{key}"} | files
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return Workspace(root)
