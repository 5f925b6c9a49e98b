"""Runs one function over many items on every core, in processes that inherit what is loaded."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from bp_crossplane.errors import ToolError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each takes about 100 MB.
_MOST_WORKERS = 8
_inherited: list[Callable[[Any], Any]] = []


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def parallel_map(work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """Yield each item's outcome, in order. Only items and outcomes have to be picklable."""
    count = min(worker_count(), len(items))
    # A fork would leave other threads' locks held for ever.
    if count < 2 or threading.active_count() > 1:
        yield from map(work, items)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # slow to import
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("fork"), _start, (work,))
    try:
        yield from pool.map(_run, items)
    except BrokenProcessPool as error:
        raise ToolError("a worker process was killed; check the machine's free memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def threaded_map(work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """As `parallel_map`, for work that mostly waits for another program."""
    with ThreadPoolExecutor(worker_count()) as pool:
        yield from pool.map(work, items)


def _start(work: Callable[[Any], Any]) -> None:
    _inherited.append(work)
    # The parent reports Ctrl-C, once.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Collecting what was inherited would copy its pages, and the work leaves few cycles.
    gc.freeze()
    gc.set_threshold(50_000)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _inherited[-1](item)
