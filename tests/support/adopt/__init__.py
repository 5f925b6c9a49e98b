"""OpenTofu, and the states that it writes."""
