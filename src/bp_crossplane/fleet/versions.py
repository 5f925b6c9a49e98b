"""Moved to blueprint.semver."""

from bp_crossplane.blueprint.semver import allows, is_version, order_of

__all__ = ["allows", "is_version", "order_of"]
