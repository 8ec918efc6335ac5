"""Runs every channel's audio through the model, and hands the results to the sinks."""

import time
from collections.abc import Sequence
from queue import Empty

from edgelid.live.channel import Channel
from edgelid.live.events import Event, Heartbeat, Report
from edgelid.live.faults import Faults
from edgelid.live.sink_worker import SinkWorker
from edgelid.live.source_worker import Arrival, Arrivals, SourceWorker
from edgelid.live.worker import Worker

HEARTBEAT_S = 5
_LEVEL_S = 0.09
_CHECK_S = 1.0
_MAX_LAG_S = 2.0


class EngineWorker(Worker):
    def __init__(
        self,
        sources: Sequence[SourceWorker],
        sinks: Sequence[SinkWorker],
        arrivals: Arrivals,
        faults: Faults,
    ) -> None:
        super().__init__("engine")
        self._sources = sources
        self._sinks = sinks
        self._arrivals = arrivals
        self._faults = faults
        self._channels = [each for source in sources for each in source.channels.values()]
        self._can_wait = all(worker.source.finite or not worker.source.live for worker in sources)
        self._lag_s = self._last_arrival_s = 0.0
        self._wants_levels = any(worker.sink.wants_levels for worker in sinks)
        self._level_due_s = dict.fromkeys(self._channels, 0.0)
        self.has_finished = False

    def work(self) -> None:
        duties = {self._check_channels: _CHECK_S, self._send_heartbeat: HEARTBEAT_S}
        due_s = {duty: time.monotonic() + every_s for duty, every_s in duties.items()}
        while not self.stopping.is_set():
            next_duty = min(due_s, key=due_s.__getitem__)
            if (wait_s := due_s[next_duty] - time.monotonic()) <= 0:
                next_duty()
                due_s[next_duty] = time.monotonic() + duties[next_duty]
                continue
            try:
                self._take(self._arrivals.get(timeout=wait_s))
            except Empty:
                self._lag_s = 0.0
        for _ in range(self._arrivals.qsize()):
            self._take(self._arrivals.get())
        for channel in self._channels:
            self._send_reports(self.watched(channel.finish))
        self.has_finished = True

    def stop(self) -> None:
        super().stop()
        self._arrivals.put(None)

    def _take(self, arrival: Arrival | None) -> None:
        if arrival is None:
            return
        worker, chunk = arrival.worker, arrival.chunk
        if chunk is None:
            for channel in worker.channels.values():
                self._send_reports(self.watched(channel.finish))
            return
        self._lag_s, self._last_arrival_s = time.monotonic() - arrival.at_s, arrival.at_s
        channel = worker.channels[chunk.channel]
        self._send_reports(self.watched(channel.feed, chunk))
        if not channel.is_idle and arrival.at_s >= self._level_due_s[channel]:
            self._send_level(channel)
        worker.done_with(chunk)

    def _check_channels(self) -> None:
        live = [worker for worker in self._sources if worker.source.live]
        # Audio that is still in the queue has arrived, so judge as of the last that was taken.
        as_of_s = time.monotonic() if self._arrivals.empty() else self._last_arrival_s
        if live and self._lag_s > _MAX_LAG_S:
            self._faults.count("cpu", "The engine is behind and may lose audio. Free some CPU.")
        for worker in live:
            for channel in worker.channels.values():
                self._send_reports(self.watched(channel.check_hearing, as_of_s))
        for channel in self._channels:
            self._send_level(channel)

    def _send_heartbeat(self) -> None:
        self._send(Heartbeat(tuple(channel.health() for channel in self._channels), dropped=0))

    def _send_level(self, channel: Channel) -> None:
        if self._wants_levels:
            self._level_due_s[channel] = time.monotonic() + _LEVEL_S
            self._send(channel.level())

    def _send_reports(self, reports: list[Report]) -> None:
        for report in reports:
            for sink in self._sinks:
                while self._can_wait and sink.is_worth_waiting_for:
                    if sink.outbox.wait_for_room(0.1):
                        break
                sink.post(report)

    def _send(self, event: Event) -> None:
        for sink in self._sinks:
            sink.post(event)
