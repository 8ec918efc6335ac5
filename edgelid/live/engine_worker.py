"""Runs every channel's audio through the model, and hands the results to the sinks."""

import itertools
import time
from collections.abc import Sequence

from edgelid.live.channel import Channel, News, Shared
from edgelid.live.faults import Faults
from edgelid.live.inbox import Arrival, Inbox
from edgelid.live.pace import Pace
from edgelid.live.setup import Setup
from edgelid.live.sink_worker import SinkWorker
from edgelid.live.worker import Worker
from edgelid.plugin.events import Event, Heartbeat

HEARTBEAT_S = 5
_LEVEL_S = 0.09
_CHECK_S = 1.0
_MAX_LAG_S = 2.0


class EngineWorker(Worker):
    def __init__(
        self, setup: Setup, inbox: Inbox, sinks: Sequence[SinkWorker], faults: Faults
    ) -> None:
        super().__init__("engine")
        self._inbox = inbox
        self._sinks = sinks
        self._faults = faults
        shared = Shared(
            faults,
            itertools.count(1),
            keep_audio=any(worker.sink.wants_audio for worker in sinks),
            live_audio=any(worker.sink.wants_live_audio for worker in sinks),
        )
        self._by_source = {
            name: {n: Channel(c, setup.engines[c.name], shared) for n, c in given.channels.items()}
            for name, given in setup.inputs.items()
        }
        for name, own in self._by_source.items():
            setup.inputs[name].source.longest_pause_s = max(c.max_pause_s for c in own.values())
        self._channels = [each for own in self._by_source.values() for each in own.values()]
        live = {name: given.source for name, given in setup.inputs.items() if given.source.live}
        self._live_channels = [each for name in live for each in self._by_source[name].values()]
        can_wait = all(source.finite for source in live.values())
        self._pace = Pace(can_wait, self._live_channels, self.stopping)
        self._lag_s = self._last_arrival_s = 0.0
        self._wants_levels = any(worker.sink.wants_levels for worker in sinks)
        self._level_due_s = dict.fromkeys(self._channels, 0.0)
        self.has_finished = False

    def work(self) -> None:
        duties = {self._check_channels: _CHECK_S, self._send_heartbeat: HEARTBEAT_S}
        due_s = {duty: time.monotonic() + every_s for duty, every_s in duties.items()}
        while not self.stopping.is_set():
            next_duty = min(due_s, key=due_s.__getitem__)
            if (wait_s := due_s[next_duty] - time.monotonic()) > 0:
                self._take(self._inbox.take(wait_s))
            else:
                next_duty()
                due_s[next_duty] = time.monotonic() + duties[next_duty]
        for _ in range(len(self._inbox)):
            self._take(self._inbox.take(0))
        for channel in self._channels:
            self._send_reports(self.watched(channel.finish))
        self.has_finished = True

    def stop(self) -> None:
        super().stop()
        self._inbox.close()

    def _take(self, arrival: Arrival | None) -> None:
        if arrival is None:
            self._lag_s = 0.0
            return
        channels, delivery = self._by_source[arrival.source], arrival.delivery
        if delivery is None:
            for channel in channels.values():
                self._send_reports(self.watched(channel.finish))
            return
        self._lag_s, self._last_arrival_s = time.monotonic() - arrival.at_s, arrival.at_s
        channel = channels[delivery.chunk.channel]
        self._send_reports(self.watched(channel.feed, delivery))
        if not delivery.is_idle and arrival.at_s >= self._level_due_s[channel]:
            self._send_level(channel)

    def _check_channels(self) -> None:
        # Audio that is still in the inbox has arrived, so judge as of the last that was taken.
        as_of_s = self._last_arrival_s if len(self._inbox) else time.monotonic()
        if self._live_channels and self._lag_s > _MAX_LAG_S:
            self._faults.count("cpu", "The engine is behind and may lose audio. Free some CPU.")
        for channel in self._live_channels:
            self._send_reports(self.watched(channel.check_deafness, as_of_s))
        for channel in self._channels:
            self._send_level(channel)

    def _send_heartbeat(self) -> None:
        self._send(Heartbeat(tuple(channel.health() for channel in self._channels), dropped=0))

    def _send_level(self, channel: Channel) -> None:
        if self._wants_levels:
            self._level_due_s[channel] = time.monotonic() + _LEVEL_S
            self._send(channel.level())

    def _send_reports(self, reports: News) -> None:
        for report in reports:
            for sink in self._sinks:
                self._pace.wait_for(sink, report)
                sink.post(report)

    def _send(self, event: Event) -> None:
        for sink in self._sinks:
            sink.post(event)
