"""What belongs to this copy of bp: its version, and the sources that it ships."""

from functools import cache
from pathlib import Path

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
