"""Standard output and error, whose reader may stop at any time: Ctrl-S, a pager, a full pipe."""

import sys
import threading
from contextlib import suppress
from queue import Full, Queue
from typing import Any, TextIO

from edgelid.text.printable import printable

_MAX_WAITING_LINES = 1000
_LONGEST_WRITE_S = 0.2


class WatchedStream:
    """Stands in for a stream, to tell a plugin that waits for its reader from one that has hung."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._writing = threading.RLock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._writing:
            return self._stream.write(text)

    def flush(self) -> None:
        with self._writing:
            self._stream.flush()

    def is_blocked(self) -> bool:
        if is_free := self._writing.acquire(timeout=_LONGEST_WRITE_S):
            self._writing.release()
        return not is_free


class ErrorLog:
    """Writes lines to standard error in a thread of its own, so that no caller waits."""

    def __init__(self) -> None:
        self._lines = Queue[str | None](_MAX_WAITING_LINES)
        self._writer = threading.Thread(target=self._write, name="error log", daemon=True)
        self._writer.start()

    def add(self, message: str) -> None:
        with suppress(Full):  # the sinks get every fault too
            self._lines.put_nowait(printable(f"edgelid: {' '.join(message.splitlines())}"))

    def close(self, timeout_s: float) -> bool:
        """Whether all was written in time."""
        with suppress(Full):
            self._lines.put(None, timeout=timeout_s)
            self._writer.join(timeout_s)
        return not self._writer.is_alive()

    def _write(self) -> None:
        for line in iter(self._lines.get, None):
            with suppress(OSError):  # standard error may be on the very disk that is full
                # Not click.echo, which would write past the terminal sink and into its meters.
                print(line + "\n", end="", file=sys.stderr, flush=True)
