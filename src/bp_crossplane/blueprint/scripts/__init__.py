"""A function's file and the helpers that it imports, as the one script that a Composition holds."""

from typing import TYPE_CHECKING

from bp_crossplane.exports import on_demand

if TYPE_CHECKING:
    from bp_crossplane.blueprint.places import FUNCTIONS
    from bp_crossplane.blueprint.scripts.bundling import Bundle, Scripts
    from bp_crossplane.blueprint.scripts.running import Script, load_script
else:
    __getattr__ = on_demand(__name__)

__all__ = ["FUNCTIONS", "Bundle", "Script", "Scripts", "load_script"]
