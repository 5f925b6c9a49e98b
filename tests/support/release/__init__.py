"""Registries on loopback, and a fleet that publishes to them."""
