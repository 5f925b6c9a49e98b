"""The patch language. The build runs the script's own helpers, so the two cannot disagree."""

import types

from bp_crossplane.blueprint.scripts import Bundle, Scripts, load_script
from bp_crossplane.errors import InputError
from bp_crossplane.workspace import Workspace, installed_source


class Language(types.SimpleNamespace):
    """The names in the helpers of functions/offering.py. Its functions fail with a ValueError."""


def offering_script(workspace: Workspace) -> Bundle:
    """Bundle the script that runs every plan. A copied functions/ need not have it."""
    scripts = Scripts(workspace)
    if "offering.py" not in scripts.files:
        scripts = Scripts(Workspace(installed_source(".")))
    return scripts.bundle("offering")


def load_language(bundle: Bundle) -> Language:
    try:
        modules = load_script(bundle.text()).modules
    except Exception as error:
        raise InputError(f"functions/offering.py or a helper raises {error!r}; mend it") from error
    helpers = [vars(module) for name, module in modules.items() if name.startswith("shared.")]
    return Language(**{name: value for helper in helpers for name, value in helper.items()})
