"""Keeps a long-running process from holding on to memory that it has freed."""

import ctypes
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_heap_small() -> None:
    """By default glibc gives each thread a heap, and lets each grow round the largest arrays."""
    with suppress(
        AttributeError, TypeError
    ):  # only glibc has these settings, and Windows no `None`
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, 1 << 18)
        set_option(_M_TRIM_THRESHOLD, 1 << 21)
