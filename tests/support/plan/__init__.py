"""Fleets in Git, to change and to plan."""
