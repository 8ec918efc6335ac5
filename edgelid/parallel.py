"""Shares a long list of jobs among the cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ITEMS = 24
"""Fewer than this are done before workers would have started."""
_ITEMS_PER_TRIP = 8

_worker_function: Callable[[Any], Any]


def map_on_all_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, in order. Workers are forked, so `function` may hold a loaded model."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if cores == 1 or len(items) < MIN_ITEMS:
        yield from map(function, items)
        return
    with ProcessPoolExecutor(
        cores, multiprocessing.get_context("fork"), _adopt, (function,)
    ) as pool:
        yield from pool.map(_call_adopted, items, chunksize=_ITEMS_PER_TRIP)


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


def _call_adopted(item: Any) -> Any:
    return _worker_function(item)
