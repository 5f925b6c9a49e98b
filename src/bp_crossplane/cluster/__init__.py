"""The one client of a real API server. Its library is slow to import, so import it late."""

from bp_crossplane.cluster.client import SECRETS, Cluster, Json, Resource
from bp_crossplane.cluster.connection import connect
from bp_crossplane.cluster.failures import ClusterError, ConflictError, RejectedError

__all__ = [
    "SECRETS",
    "Cluster",
    "ClusterError",
    "ConflictError",
    "Json",
    "RejectedError",
    "Resource",
    "connect",
]
