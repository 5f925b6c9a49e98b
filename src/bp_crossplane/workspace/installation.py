"""What belongs to this copy of bp: its version, the sources that it ships, and its cache."""

import os
from functools import cache
from pathlib import Path

from bp_crossplane.errors import ToolError

_PACKAGE = Path(__file__).resolve().parents[1]


@cache
def clone_root() -> Path | None:
    """The clone that bp runs from, or None for an installed bp."""
    root = _PACKAGE.parents[1]
    return root if _PACKAGE.parent.name == "src" and (root / "pyproject.toml").is_file() else None


def installed_source(relative: str) -> Path:
    """The shipped copy of a source, named by its path in the clone: "clusters/_bundle"."""
    return (clone_root() or _PACKAGE / "data") / relative


def is_installed(path: Path) -> bool:
    """Whether a source is one that bp ships."""
    return any(path.is_relative_to(installed_source(top)) for top in ("charts", "platform"))


@cache
def version() -> str:
    """The version of bp itself."""
    if root := clone_root():
        import tomllib

        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
        return str(project["project"]["version"])

    from importlib import metadata

    return metadata.version("bp-crossplane")


def cache_dir() -> Path:
    """The user's cache for bp. It may not exist yet, and is safe to delete."""
    if chosen := os.environ.get("BP_CACHE_DIR"):
        return Path(chosen).absolute()
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not base.is_absolute():  # unset, or relative, which the XDG specification says to ignore
        try:
            base = Path.home() / ".cache"
        except RuntimeError:
            raise ToolError("there is no home folder for the cache; set BP_CACHE_DIR") from None
    return base / "bp-crossplane"
