"""The shipped blueprint, a fleet's own sources, offerings, and scripts over gRPC."""
