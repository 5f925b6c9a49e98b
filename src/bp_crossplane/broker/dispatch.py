"""Runs an operation in a thread, and turns whatever comes of it into an answer."""

import asyncio
import dataclasses
import logging
import random
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bp_crossplane.broker.answers import Answer, RefusalError, busy
from bp_crossplane.broker.bindings import Bindings
from bp_crossplane.broker.calls import Call
from bp_crossplane.broker.composites import FAILED, IN_PROGRESS
from bp_crossplane.broker.operations import DELETE
from bp_crossplane.cluster import ClusterError, ConflictError, RejectedError
from bp_crossplane.cluster.connection import MOST_CONNECTIONS

Handler = Callable[[Call], Answer]

_MOST_ATTEMPTS = 10
# A platform gives up on a request after about a minute.
_SECONDS_TO_WAIT = 45
_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._threads = ThreadPoolExecutor(MOST_CONNECTIONS)

    async def answer(self, handler: Handler, call: Call) -> Answer:
        answer = await self._run(handler, call)
        if answer.status == 202 and not call.accepts_incomplete:
            return await self._wait_for_binding(call, answer.body["operation"])
        return answer

    async def _run(self, handler: Handler, call: Call) -> Answer:
        return await asyncio.wrap_future(self._threads.submit(_attempt, handler, call))

    async def _wait_for_binding(self, call: Call, operation: str) -> Answer:
        """Poll on behalf of a platform that cannot. After a 5xx it unbinds, which cleans up."""
        polling = dataclasses.replace(call, query={"operation": operation})
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while time.monotonic() < deadline:
            polled = await self._run(self._bindings.poll, polling)
            state = polled.body.get("state")
            if operation == DELETE and polled.status == 410:
                return Answer(200)
            if state is None or state == FAILED:
                return Answer(502, {"description": polled.body["description"]})
            if state != IN_PROGRESS:
                fetched = await self._run(self._bindings.fetch, call)
                if fetched.status == 200:
                    return Answer(201, {"credentials": fetched.body["credentials"]})
            await asyncio.sleep(0.5)
        return Answer(504, {"description": "this takes longer; add ?accepts_incomplete=true"})


def _attempt(handler: Handler, call: Call) -> Answer:
    """Every write counts only on the version that was read, so a conflict means: read again."""
    for attempt in range(_MOST_ATTEMPTS):
        try:
            return handler(call)
        except ConflictError:
            time.sleep(random.uniform(0, 0.02 * attempt))
        except Exception as error:
            return failure(error)
    return busy("others keep changing this").answer


def failure(error: Exception) -> Answer:
    if isinstance(error, RefusalError):
        return error.answer
    if isinstance(error, RejectedError):
        # A policy of the cluster answers 403, and a schema one of the others.
        return Answer(422 if error.status == 403 else 400, {"description": str(error)})
    if isinstance(error, ClusterError):
        _log.error("%s", error)
        return Answer(503, {"description": "the broker cannot use its cluster; see its log"})
    # The exception's own text is left out, as it may quote a secret.
    _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Answer(500, {"description": "the broker has failed; see its log"})
