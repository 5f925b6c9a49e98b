"""Fails if src/ names a family, which must need nothing that a user's own family lacks.

Run it in the root of the repository, as `./bp lint` does.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Aliases of the names that version 0.1.0 exported.
ALIASES = "released.py"
# A feature of bp itself, whose family only holds its switch and its providers.
FEATURES = {"offerings"}
# The pin of an outside program has to give that program's name.
PINNED_PLUGIN = re.compile(r'"terraform-provider-[a-z]+"')


def spellings(name: str) -> re.Pattern[str]:
    """Match my-cloud, my_cloud, my cloud and myCloud in any name, but not inside a longer word."""
    words = r"(?:[-_ ]|(?=[A-Z]))".join(f"(?i:{re.escape(word)})" for word in name.split("-"))
    return re.compile(rf"(?:(?<![a-zA-Z])|(?=[A-Z][a-z])){words}(?![a-z])")


def mentions(root: Path) -> Iterator[str]:
    """Yield a message for each line, and each file's path, that names a family."""
    folders = {folder.name for folder in root.glob("platform/crossplane/families/*/")}
    patterns = {name: spellings(name) for name in sorted(folders - FEATURES)}
    for path in sorted((root / "src").rglob("*")):
        if not path.is_file() or path.name == ALIASES or "__pycache__" in path.parts:
            continue
        file = path.relative_to(root).as_posix()
        for number, line in [(1, file), *enumerate(path.read_text("utf-8").split("\n"), 1)]:
            for name, pattern in patterns.items():
                if pattern.search(PINNED_PLUGIN.sub("", line) if path.name == "pins.py" else line):
                    yield (
                        f"{file}:{number}: names the family {name}; move what this knows to "
                        f"platform/crossplane/families/{name} or to a kind table"
                    )


if __name__ == "__main__":
    sys.exit("\n".join(mentions(Path.cwd())) or None)
