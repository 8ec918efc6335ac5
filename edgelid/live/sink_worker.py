"""Feeds one sink from its queue."""

import time
from dataclasses import replace

from edgelid.errors import EdgelidError
from edgelid.live.faults import Faults
from edgelid.live.outbox import Outbox, is_final
from edgelid.live.worker import EndpointWorker
from edgelid.plugin.endpoints import Sink
from edgelid.plugin.events import Event, Fault, Level, Report, Started

PATIENCE_S = 5.0
"""How long a file or a shutdown waits for a sink that is down."""
_POLL_S = 0.09
_IDLE_S = 5.0
_MAX_CRASHES_ON_ONE_EVENT = 3


class SinkWorker(EndpointWorker):
    def __init__(
        self, name: str, sink: Sink, outbox: Outbox, hello: Started, faults: Faults, must_open: bool
    ) -> None:
        super().__init__(f"sink {name}", sink, faults, must_open)
        self.sink = sink
        self.outbox = outbox
        self._hello = hello
        self._unsent: Report | Fault | None = None
        self._crashes = 0
        self._down_since_s: float | None = None
        self._recovered_at_s = 0.0

    @property
    def is_worth_waiting_for(self) -> bool:
        down_since_s = self._down_since_s
        is_up = down_since_s is None or time.monotonic() - down_since_s < PATIENCE_S
        return is_up and self.is_alive() and not self.stopping.is_set()

    @property
    def undelivered(self) -> int:
        """Finals that were dropped or are still waiting."""
        return self.outbox.dropped + self.outbox.finals + is_final(self._unsent)

    def post(self, event: Event) -> None:
        if isinstance(event, Level) and not self.sink.wants_levels:
            return
        if isinstance(event, Report) and event.audio and not self.sink.wants_audio:
            event = replace(event, audio=None)
        dropped = self.outbox.dropped
        self.outbox.put(event)
        if isinstance(event, Report) and self.outbox.dropped > dropped:
            self._report_drop()

    def serve(self) -> None:
        self.watched(self.sink.send, self._hello)
        if self._down_since_s is not None:
            self._recover()
        wait_s = _POLL_S if type(self.sink).poll is not Sink.poll else _IDLE_S
        while not self.outbox.is_finished and not self.stopping.is_set():
            event = self.outbox.take(wait_s, late_before_s=self._recovered_at_s)
            if isinstance(event, Report | Fault):
                self._send_until_taken(event)
            elif event is not None:
                self.watched(self.sink.send, event)
            if event is None or isinstance(event, Level):  # levels alone must not starve it
                self.watched(self.sink.poll)

    def can_recover_from(self, error: BaseException) -> bool:
        self._down_since_s = self._down_since_s or time.monotonic()
        if self._unsent and not isinstance(error, EdgelidError | OSError):
            self._crashes += 1
            # An event that always trips the plugin must not hold up all those behind it.
            if self._crashes >= _MAX_CRASHES_ON_ONE_EVENT or not is_final(self._unsent):
                lost, self._unsent, self._crashes = self._unsent, None, 0
                if isinstance(lost, Report):
                    self.outbox.count_lost(lost)
                if is_final(lost):
                    self._report_drop()
        # On a command line, `| head` has simply seen enough.
        return not (self._must_open and isinstance(error, BrokenPipeError))

    def _recover(self) -> None:
        # Opening proves little: a full disk opens. What failed has to go through.
        if unsent := self._unsent:
            self._send_until_taken(
                replace(unsent, late=True) if isinstance(unsent, Report) else unsent
            )
        self._down_since_s, self._recovered_at_s = None, time.monotonic()
        self._faults.clear(self.name)
        for fault in self._faults.active():  # whatever is at the far end may have restarted
            self.outbox.put(fault)

    def _send_until_taken(self, event: Report | Fault) -> None:
        self._unsent = event
        self.watched(self.sink.send, event)
        self._unsent, self._crashes = None, 0

    def _report_drop(self) -> None:
        self._faults.count(f"{self.name} queue", "Finals are being dropped. Mend the sink.")
