"""Fleets with no sources of their own, as most in the tests are, share one load of the rest."""

import dataclasses

from bp_crossplane import blueprint
from bp_crossplane.workspace import Workspace, installed_source

_load = blueprint.load_blueprint
# By how findings name the installed sources, which depends on the current folder.
_loaded = {}


def share_the_installed_blueprint():
    """Call this before the packages above `blueprint` are imported."""
    blueprint.load_blueprint = _load_once


def _load_once(workspace, crds=None, version=None):
    installed, probe = Workspace(installed_source(".")), installed_source("platform")
    shown = installed.display(probe)
    has_own = any((workspace.root / folder).exists() for folder in ("charts", "platform"))
    if crds or has_own or workspace.display(probe) != shown:
        return _load(workspace, crds, version)
    if shown not in _loaded:
        _loaded[shown] = _load(installed)
    shared = _loaded[shown]
    return dataclasses.replace(
        shared, chart=shared.chart | ({"version": version} if version else {})
    )
