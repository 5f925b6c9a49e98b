"""Fleets to validate."""
