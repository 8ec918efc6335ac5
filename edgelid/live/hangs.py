"""Finds the calls into plugins that do not return."""

from collections.abc import Callable, Iterable

from edgelid.live.faults import Faults
from edgelid.live.worker import Worker

_UNREAD_AFTER_S = 2.0


class Hangs:
    """A sink that waits for the output's reader has not hung, and a restart would not help."""

    def __init__(
        self, limit_s: float, faults: Faults, is_output_blocked: Callable[[], bool]
    ) -> None:
        self._limit_s = limit_s
        self._faults = faults
        self._is_output_blocked = is_output_blocked
        self.hung: Worker | None = None
        self.unread: set[Worker] = set()

    def check(self, workers: Iterable[Worker]) -> None:
        for worker in workers:
            if not self.hung and worker not in self.unread and worker.blocked_s > self._limit_s:
                self.hung = worker
                self._faults.report(worker.name, f"Hung for {self._limit_s:g} s.")

    def find_unread(self, sinks: Iterable[Worker]) -> None:
        limit_s = min(_UNREAD_AFTER_S, self._limit_s / 2)
        slow = {sink for sink in sinks if sink.blocked_s > limit_s}
        if slow - self.unread and self._is_output_blocked():
            self.unread = slow
        self.unread &= slow

    def report_unread(self, sinks: Iterable[Worker]) -> None:
        for sink in sinks:
            if sink in self.unread:
                message = "Nothing reads the output, so finals wait. After Ctrl-S, press Ctrl-Q."
                self._faults.report(f"{sink.name} output", message)
            else:
                self._faults.clear(f"{sink.name} output")
