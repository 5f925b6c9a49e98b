"""Calls side by side, in threads that nothing has to wait for.

A ThreadPoolExecutor joins its threads when Python exits, so one cluster or login program that
never answers would hold up bp, and Ctrl-C too.
"""

import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_background(call: Callable[[], Result]) -> Future[Result]:
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def side_by_side(call: Callable[[Item], Result], items: Iterable[Item], most: int) -> list[Result]:
    """Return the results in the order of the items. A thread stops at its first exception."""
    pending = queue.SimpleQueue[tuple[int, Item]]()
    results: dict[int, Result] = {}
    for entry in enumerate(items):
        pending.put(entry)

    def work() -> None:
        while True:
            try:
                index, item = pending.get_nowait()
            except queue.Empty:
                return
            results[index] = call(item)

    for worker in [in_background(work) for _ in range(min(most, pending.qsize()))]:
        worker.result()
    return [results[index] for index in sorted(results)]
