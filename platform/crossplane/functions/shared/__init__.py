"""Helpers that the build bundles with each script that imports them."""
