"""Reads a pipe with a time limit. That takes a thread, as Windows cannot `select` on one."""

import os
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

_USUAL_BYTES, _MAX_BYTES = 1 << 16, 1 << 20
_GRACE_S = 0.02


class PipeReader:
    """It reads only when asked, so a writer that is ahead waits in the pipe."""

    def __init__(self, descriptor: int, wanted_bytes: int) -> None:
        """The pipe is made to hold `wanted_bytes`, if it can be."""
        self._descriptor = descriptor
        self.capacity_bytes = _widen(descriptor, min(wanted_bytes, _MAX_BYTES))
        self._is_wanted = SimpleQueue[bool]()
        self._answers = SimpleQueue[bytes | OSError]()
        self._is_reading = False
        threading.Thread(target=self._serve, name="pipe reader", daemon=True).start()

    def read(self, timeout_s: float) -> bytes | None:
        """None if nothing came in time, and no bytes at the end."""
        if not self._is_reading:
            self._is_reading = True
            self._is_wanted.put(True)
        # The second wait is for a process that was held up, whose thread has yet to run.
        for wait_s in (max(timeout_s - _GRACE_S, 0), _GRACE_S):
            try:
                answer = self._answers.get(timeout=wait_s)
            except Empty:
                continue
            self._is_reading = False
            if isinstance(answer, OSError):
                raise answer
            return answer
        return None

    def close(self) -> None:
        self._is_wanted.put(False)

    def _serve(self) -> None:
        while self._is_wanted.get():
            try:
                self._answers.put(os.read(self._descriptor, self.capacity_bytes))
            except OSError as error:
                self._answers.put(error)


def _widen(descriptor: int, size_bytes: int) -> int:
    if sys.platform == "linux" and size_bytes > _USUAL_BYTES:
        import fcntl

        with suppress(OSError):  # it may be a file
            return fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, size_bytes)
    return _USUAL_BYTES
