"""Names that this package exported in its first release, and that the project no longer uses."""

from bp_crossplane.fleet.workers import parallel_map

CLOUDS = {"hetzner": "hetzner", "local-host": "localHost"}
spread = parallel_map
