"""The ways in which a request to an API server fails."""

import json
import re

from bp_crossplane.errors import ToolError

# Admission also answers 403, but only the authorizer words it so.
_LACKS_A_RIGHT = re.compile(r'is forbidden: User "[^"]*" cannot ')
_NO_NAMESPACE = re.compile(r'namespaces "([-a-z0-9]+)" not found')


class ClusterError(ToolError):
    """The request failed. Unless it is a RejectedError, its message quotes no object's content."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ConflictError(ClusterError):
    """The name is taken, or the object has changed since it was read."""


class RejectedError(ClusterError):
    """The schema or an admission rule refuses the request. The message may quote the object."""


def failure(request: str, status: int, body: bytes) -> ClusterError:
    """Interpret the API server's answer to a request such as `GET /api/v1/namespaces`."""
    try:
        message = str(json.loads(body)["message"])
    except (ValueError, LookupError, TypeError):
        message = ""
    if status == 403 and _LACKS_A_RIGHT.search(message):
        return ClusterError(f"{message}; add that to its role", status)
    if status == 404 and (missing := _NO_NAMESPACE.fullmatch(message)):
        return ClusterError(f"the namespace {missing[1]} does not exist; create it", status)
    if message and status in (400, 403, 413, 422):
        return RejectedError(message, status)
    kind = ConflictError if status == 409 else ClusterError
    advice = "; check the kubeconfig's login" if status == 401 else ""
    return kind(f"the API server answers {status} to {request}{advice}", status)
