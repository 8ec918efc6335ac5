"""Shares a long list of jobs among the cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from edgelid.errors import EdgelidError

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ITEMS = 24
"""Fewer than this are done before workers would have started."""
_ITEMS_PER_TRIP = 8

_worker_function: Callable[[Any], Any]


def map_on_all_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, in order. Workers are forked, so `function` may hold a loaded model."""
    cores = 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    if cores == 1 or len(items) < MIN_ITEMS:
        yield from map(function, items)
        return
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _adopt, (function,))
    try:
        # Not `pool.map`: it cancels trips while a broken pool fails them, which prints a traceback.
        trips = deque(
            pool.submit(_call_adopted, items[start : start + _ITEMS_PER_TRIP])
            for start in range(0, len(items), _ITEMS_PER_TRIP)
        )
        while trips:
            yield from trips.popleft().result()
    except BrokenExecutor:
        raise EdgelidError(
            "A worker process was killed, so the work is unfinished. "
            "Check that there is memory to spare, and run it again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would wait for work for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _call_adopted(items: Sequence[Any]) -> list[Any]:
    return list(map(_worker_function, items))
