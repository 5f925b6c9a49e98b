"""Starts the broker, and serves until it is stopped."""

import contextlib
import logging
import signal
import socket

import uvicorn

from bp_crossplane.broker.app import App
from bp_crossplane.broker.inventory import Inventory
from bp_crossplane.broker.settings import Settings
from bp_crossplane.cluster import Cluster
from bp_crossplane.errors import ToolError

_log = logging.getLogger(__name__)


def serve(settings: Settings, cluster: Cluster) -> None:
    """On SIGTERM or Ctrl-C it finishes the requests that it has, and returns."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger(__package__).setLevel(logging.INFO)
    inventory = Inventory(cluster, settings)
    app = App(inventory)
    # A wrong kubeconfig or role shows now, and not at the first request.
    services = [offering.service for offering in inventory.offerings.served()]
    for lacking in sorted(settings.service_ids - {service.id for service in services}):
        _log.warning("OSB_SERVICE_IDS names %s, which no XRD of the cluster has yet", lacking)
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        h11_max_incomplete_event_size=settings.max_header_bytes,
        # Longer than a proxy's, which would otherwise send a request to a closing connection.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=50,
    )
    # uvicorn raises the signal again once it has stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        _listener(settings.host, settings.port) as listener,
        contextlib.suppress(KeyboardInterrupt),
    ):
        host, port = listener.getsockname()[:2]
        _log.info(
            "Serving %s of %s at http://%s:%d",
            ", ".join(service.name for service in services) or "no service yet",
            cluster.address,
            f"[{host}]" if ":" in host else host,
            port,
        )
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    is_dual = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if is_dual or ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=2048, dualstack_ipv6=is_dual
        )
    except OSError as error:
        raise ToolError(f"cannot listen on {host}:{port} ({error}); choose another") from None
    # Connections inherit this. Without it, each answer's body waits for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
