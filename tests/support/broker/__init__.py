"""A running broker, a platform that calls it, and a cluster for it to serve."""
