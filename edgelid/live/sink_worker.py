"""Feeds one sink from its queue."""

import time
from dataclasses import replace

from edgelid.errors import EdgelidError
from edgelid.live.faults import Faults
from edgelid.live.outbox import Outbox, is_final
from edgelid.live.worker import EndpointWorker
from edgelid.plugin import stream_events
from edgelid.plugin.endpoints import Sink
from edgelid.plugin.events import Backlog, Event, Fault, Heartbeat, Level, Live, Report, Started

PATIENCE_S = 5.0
"""How long a file or a shutdown waits for a sink that is down."""
_POLL_S = 0.09
_IDLE_S = 5.0
_MAX_CRASHES_ON_ONE_EVENT = 3
_LOOK_AHEAD_BYTES = 1 << 20
_LOOK_AHEAD_FINALS = 4


class SinkWorker(EndpointWorker):
    def __init__(
        self, name: str, sink: Sink, outbox: Outbox, hello: Started, faults: Faults, must_open: bool
    ) -> None:
        super().__init__(f"sink {name}", sink, faults, must_open)
        self.sink = sink
        self.outbox = outbox
        self._hello = hello
        self._unsent: Report | Fault | None = None
        self._has_backlog = type(sink).backlog is not Sink.backlog
        self._backlog = Backlog()
        self._backlog_due_s = 0.0
        self._crashes = 0
        self._down_since_s: float | None = None
        self._recovered_at_s = 0.0

    @property
    def is_worth_waiting_for(self) -> bool:
        down_since_s = self._down_since_s
        is_up = down_since_s is None or time.monotonic() - down_since_s < PATIENCE_S
        return is_up and self.is_alive() and not self.stopping.is_set()

    @property
    def is_behind(self) -> bool:
        """Whether it has enough live audio to be getting on with."""
        return (
            self.outbox.live_bytes > _LOOK_AHEAD_BYTES or self._backlog.moving > _LOOK_AHEAD_FINALS
        )

    @property
    def undelivered(self) -> int:
        """Finals that were dropped or are still waiting."""
        own = self._backlog.moving + self._backlog.stalled + self._backlog.dropped
        return self.outbox.dropped + self.outbox.finals + is_final(self._unsent) + own

    def post(self, event: Event) -> None:
        if isinstance(event, Level) and not self.sink.wants_levels:
            return
        if isinstance(event, Live) and not self.sink.wants_live_audio:
            return
        if isinstance(event, Report) and event.audio and not self.sink.wants_audio:
            event = replace(event, audio=None)
        dropped = self.outbox.dropped
        self.outbox.put(event)
        if isinstance(event, Report | Live) and self.outbox.dropped > dropped:
            self._report_drop()

    def serve(self) -> None:
        self.watched(self.sink.send, self._hello)
        if self._down_since_s is not None:
            self._recover()
        is_polled = self._has_backlog or type(self.sink).poll is not Sink.poll
        wait_s = _POLL_S if is_polled else _IDLE_S
        while not self.outbox.is_finished and not self.stopping.is_set():
            event = self.outbox.take(wait_s, late_before_s=self._recovered_at_s)
            if event is not None:
                self._send(event)
            if event is None or isinstance(event, Level):  # levels alone must not starve it
                self.watched(self.sink.poll)
            if self._has_backlog and time.monotonic() >= self._backlog_due_s:
                self._check_backlog()
        while self._has_backlog and self._check_backlog().moving:
            if self.stopping.wait(_POLL_S):
                return

    def can_recover_from(self, error: BaseException) -> bool:
        self._down_since_s = self._down_since_s or time.monotonic()
        if self.outbox.withdraw_begun():  # there is no knowing how much of them it has kept
            self._report_drop()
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

    def _send(self, event: Event) -> None:
        match event:
            case Report() | Fault():
                self._send_until_taken(event)
            case Heartbeat():
                dropped = event.dropped + self._backlog.dropped
                self.watched(self.sink.send, replace(event, dropped=dropped))
            case _:
                self.watched(self.sink.send, event)
        if isinstance(event, Live) and stream_events.is_final(event.event):
            self.outbox.note_delivered(event)
            self._backlog_due_s = 0.0

    def _check_backlog(self) -> Backlog:
        self.watched(self.sink.poll)
        before, self._backlog = self._backlog, self.watched(self.sink.backlog)
        self._backlog_due_s = time.monotonic() + _POLL_S
        for part, message in self._backlog.faults.items():
            self._faults.report(f"{self.name} {part}", message)
        for part in before.faults.keys() - self._backlog.faults.keys():
            self._faults.clear(f"{self.name} {part}")
        for _ in range(before.dropped, self._backlog.dropped):
            self._report_drop()
        return self._backlog

    def _send_until_taken(self, event: Report | Fault) -> None:
        self._unsent = event
        self.watched(self.sink.send, event)
        self._unsent, self._crashes = None, 0

    def _report_drop(self) -> None:
        self._faults.count(f"{self.name} queue", "Finals are being dropped. Mend the sink.")
