"""A function's file and the helpers that it imports, as the one script that a Composition holds."""

from bp_crossplane.blueprint.scripts.bundling import FUNCTIONS, Bundle, Scripts
from bp_crossplane.blueprint.scripts.running import Script, load_script

__all__ = ["FUNCTIONS", "Bundle", "Script", "Scripts", "load_script"]
