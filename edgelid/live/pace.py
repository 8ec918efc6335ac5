"""When the engine may wait for a sink: a recording loses nothing, and a receiver is never late."""

import threading
import time
from collections.abc import Sequence

from edgelid.live.channel import Channel
from edgelid.live.sink_worker import SinkWorker
from edgelid.plugin.events import Live, Report

_MIN_LEAD_S = 10.0
_MAX_BLOCKED_S = 2.0
_RECHECK_S = 0.02


class Pace:
    def __init__(
        self, can_wait: bool, live_channels: Sequence[Channel], stopping: threading.Event
    ) -> None:
        """`can_wait` if every source is a file or a pipe."""
        self._can_wait = can_wait
        self._live_channels = live_channels
        self._stopping = stopping
        self._began_s = time.monotonic()
        self._is_recording = False

    def wait_for(self, sink: SinkWorker, news: Report | Live) -> None:
        if not self._can_wait:
            return
        # A pipe may be a receiver, until it has run far ahead of the clock.
        due_s = 2 * (time.monotonic() - self._began_s) + _MIN_LEAD_S
        self._is_recording |= all(channel.clock_s > due_s for channel in self._live_channels)
        if isinstance(news, Report):
            self._wait_for_room(sink)
        elif self._is_recording:
            while sink.is_behind and sink.is_worth_waiting_for:
                if self._stopping.wait(_RECHECK_S):
                    return

    def _wait_for_room(self, sink: SinkWorker) -> None:
        while sink.is_worth_waiting_for and (self._is_recording or sink.blocked_s < _MAX_BLOCKED_S):
            if sink.outbox.wait_for_room(0.1):
                return
