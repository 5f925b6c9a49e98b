"""Where sources are, and how files are written: whole or not at all."""

from bp_crossplane.cache import cache_dir
from bp_crossplane.workspace.files import lock_folder, replace_folder, write_file, write_files
from bp_crossplane.workspace.installation import (
    clone_root,
    installed_source,
    is_installed,
    version,
)
from bp_crossplane.workspace.layout import LAYER_KEY, Workspace

__all__ = [
    "LAYER_KEY",
    "Workspace",
    "cache_dir",
    "clone_root",
    "installed_source",
    "is_installed",
    "lock_folder",
    "replace_folder",
    "version",
    "write_file",
    "write_files",
]
