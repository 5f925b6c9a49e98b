"""The broker's HTTP side: routes, the login, headers, limits, the log and the metrics."""

import asyncio
import json
import logging
import re
import time
from collections import Counter
from collections.abc import Mapping
from urllib.parse import quote, unquote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bp_crossplane.broker.answers import Answer, RefusalError
from bp_crossplane.broker.bindings import Bindings
from bp_crossplane.broker.calls import MOST_BODY_BYTES, Call, parse_body
from bp_crossplane.broker.composites import IN_PROGRESS
from bp_crossplane.broker.dispatch import Dispatcher, Handler, failure
from bp_crossplane.broker.instances import Instances
from bp_crossplane.broker.inventory import Inventory
from bp_crossplane.broker.logins import Logins

VERSION = "2.17"
_INSTANCE = "/v2/service_instances/{instance_id}"
_BINDING = _INSTANCE + "/service_bindings/{binding_id}"
_REQUEST_IDENTITY = "X-Broker-API-Request-Identity"
_log = logging.getLogger(__name__)


class App:
    """An ASGI application."""

    def __init__(self, inventory: Inventory) -> None:
        self._settings = inventory.settings
        self._logins = Logins(inventory.settings.login)
        instances, bindings = Instances(inventory), Bindings(inventory)
        self._dispatcher = Dispatcher(bindings)
        self._requests = Counter[tuple[str, int]]()
        routes: dict[str, dict[str, Handler]] = {
            "/v2/catalog": {"GET": instances.catalog},
            _INSTANCE: {
                "PUT": instances.provision,
                "PATCH": instances.update,
                "DELETE": instances.deprovision,
                "GET": instances.fetch,
            },
            f"{_INSTANCE}/last_operation": {"GET": instances.poll},
            _BINDING: {"PUT": bindings.bind, "DELETE": bindings.unbind, "GET": bindings.fetch},
            f"{_BINDING}/last_operation": {"GET": bindings.poll},
        }
        self._starlette = Starlette(
            routes=[
                Route("/healthz", self._health),
                Route("/metrics", self._metrics),
                *(self._route(path, handlers) for path, handlers in routes.items()),
            ],
            exception_handlers={HTTPException: _no_such_route},
        )
        self._starlette.router.redirect_slashes = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # An ID may hold an encoded slash, so routes match the path as it was sent.
        await self._starlette({**scope, "path": scope["raw_path"].decode("latin-1")}, receive, send)

    def _route(self, path: str, handlers: Mapping[str, Handler]) -> Route:
        async def endpoint(request: Request) -> Response:
            started = time.monotonic()
            handler = handlers.get(request.method) or handlers["GET"]  # for HEAD
            try:
                answer = await self._answer(request, handler)
            except Exception as error:
                answer = failure(error)
            self._requests[handler.__qualname__.lower(), answer.status] += 1
            # Nothing of a body, a query or a login is logged.
            _log.info(
                "%s %s %d %.0f ms %s",
                request.method,
                quote(request.scope["path"][:300], safe="/%"),
                answer.status,
                (time.monotonic() - started) * 1000,
                quote(request.headers.get(_REQUEST_IDENTITY, "-")[:100]),
            )
            return _response(request, answer)

        return Route(path, endpoint, methods=list(handlers))

    async def _answer(self, request: Request, handler: Handler) -> Answer:
        if (
            sum(len(name + it) for name, it in request.headers.raw)
            > self._settings.max_header_bytes
        ):
            raise RefusalError(431, "the headers are too large")
        authorization = request.headers.get("Authorization", "")
        principal = await run_in_threadpool(self._logins.principal, authorization)
        if principal is None:
            raise RefusalError(401, "the login is missing or wrong")
        _check_version(request.headers.get("X-Broker-API-Version"))
        query = dict(request.query_params)
        has_body = request.method in ("PUT", "PATCH")
        ids = {
            key: unquote(it, errors="surrogateescape") for key, it in request.path_params.items()
        }
        call = Call(
            principal,
            ids.get("instance_id", ""),
            ids.get("binding_id", ""),
            query,
            fields=parse_body(await self._body(request)) if has_body else query,
        )
        try:
            async with asyncio.timeout(self._settings.write_timeout):
                return await self._dispatcher.answer(handler, call)
        except TimeoutError:
            raise RefusalError(504, "the cluster is too slow; try again") from None

    async def _body(self, request: Request) -> bytes:
        too_large = RefusalError(413, f"the body is larger than {MOST_BODY_BYTES // 1024} KiB")
        if int(request.headers.get("Content-Length", 0)) > MOST_BODY_BYTES:
            raise too_large
        content = b""
        try:
            async with asyncio.timeout(self._settings.read_timeout):
                async for chunk in request.stream():
                    if len(content := content + chunk) > MOST_BODY_BYTES:
                        raise too_large
        except (TimeoutError, ClientDisconnect):
            raise RefusalError(408, "the body did not arrive") from None
        return content

    async def _health(self, _request: Request) -> Response:
        """It does not ask the cluster, since no restart of the broker would mend that."""
        return _json(Answer(200, {"status": "ok"}))

    async def _metrics(self, _request: Request) -> Response:
        """The two counters of VSHN's broker, in Prometheus's text format."""
        counts = sorted(self._requests.items())
        total, failed = "osb_total_broker_api_requests", "osb_failed_authentication_attempts"
        lines = [
            f"# HELP {total}_total Requests to the broker's API.",
            f"# TYPE {total}_total counter",
            *(
                f'{total}_total{{operation="{operation}",code="{status}"}} {count}'
                for (operation, status), count in counts
            ),
            f"# HELP {failed}_total Requests whose login was missing or wrong.",
            f"# TYPE {failed}_total counter",
            f"{failed}_total {sum(count for (_, status), count in counts if status == 401)}",
        ]
        return PlainTextResponse("\n".join(lines) + "\n", media_type="text/plain; version=0.0.4")


def _check_version(version: str | None) -> None:
    """Minor versions only add, so any of them will do."""
    if not version:
        raise RefusalError(400, f"the header X-Broker-API-Version is missing; send {VERSION}")
    if not re.fullmatch(r"2\.[0-9]+", version):
        raise RefusalError(412, f"the broker speaks version {VERSION} of the API")


def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = _response(request, Answer(error.status_code, {"description": error.detail}))
    response.headers.update(error.headers or {})
    return response


def _response(request: Request, answer: Answer) -> Response:
    response = _json(answer)
    if identity := request.headers.get(_REQUEST_IDENTITY):
        response.headers[_REQUEST_IDENTITY] = identity
    if answer.status == 401:
        response.headers["WWW-Authenticate"] = 'Basic realm="broker", Bearer'
    if answer.body.get("state") == IN_PROGRESS:
        response.headers["Retry-After"] = "5"
    return response


def _json(answer: Answer) -> Response:
    headers = {"Cache-Control": "no-store"}
    return Response(json.dumps(answer.body), answer.status, headers, "application/json")
