"""The task that serves a cluster's offerings."""

import importlib.util
import os

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.errors import ToolError

_LIBRARIES = ("cryptography", "jwt", "kubernetes", "starlette", "uvicorn")


@command(
    help={
        "kubeconfig": "The cluster to serve (default: $KUBECONFIG, or ~/.kube/config).",
        "context": "The kubeconfig's context (default: its current one).",
        "listen": "Where to listen (default: $OSB_HTTP_LISTEN_ADDR, or 127.0.0.1:8080).",
    },
    placeholders={"kubeconfig": "FILE", "context": "NAME", "listen": "HOST:PORT"},
)
def broker(
    ctx: Context,
    kubeconfig: str | None = None,
    context: str | None = None,
    listen: str | None = None,
) -> None:
    """Serve a cluster's offerings over the Open Service Broker API.

    It needs OSB_NAMESPACE, for its Secrets, and a login: OSB_USERNAME and OSB_PASSWORD.
    """
    if not all(map(importlib.util.find_spec, _LIBRARIES)):
        raise ToolError(
            "the broker's libraries are an extra of the package; install bp again as "
            "'bp-crossplane[broker]'"
        )
    from bp_crossplane.broker.settings import read_settings

    flags = {"OSB_HTTP_LISTEN_ADDR": listen} if listen else {}
    settings = read_settings({**os.environ, **flags})

    from bp_crossplane.broker.server import serve
    from bp_crossplane.cluster import connect

    serve(settings, connect(kubeconfig, context))
