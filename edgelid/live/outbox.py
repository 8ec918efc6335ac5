"""One sink's queue: bounded, and giving up what matters least first."""

import itertools
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from edgelid.live.lanes import Lanes, Queued
from edgelid.live.live_queue import LiveQueue
from edgelid.plugin.events import Event, Fault, Heartbeat, Level, Live, Report

LATE_AFTER_S = 2.0
FLOOD_FINALS = 20
"""A channel with more than this waiting gives way to the others."""
_PROVISIONAL_LIFE_S = 1.0


class Outbox:
    """Finals, live audio, faults and heartbeats go in order. Provisionals, then levels, follow."""

    def __init__(self, max_finals: int, live: bool) -> None:
        """Unless `live`, time does not matter: provisionals are kept as finals are."""
        self._max_reports = max_finals
        self._live = live
        self._changed = threading.Condition()
        self._places = itertools.count()
        self._reports = Lanes[Report]()
        self._audio = LiveQueue()
        # An event replaces any waiting one with the same key, which is what bounds these.
        self._notices: OrderedDict[Hashable, Queued[Fault | Heartbeat]] = OrderedDict()
        self._provisionals: OrderedDict[str, tuple[Report, float]] = OrderedDict()
        self._levels: OrderedDict[str, Level] = OrderedDict()
        self._closed = False
        self._dropped_reports = 0
        self.shed = 0

    @property
    def finals(self) -> int:
        with self._changed:
            waiting = {report.transmission for report in self._reports if is_final(report)}
            return len(waiting.union(self._audio.finished()))

    @property
    def dropped(self) -> int:
        """Finals, and transmissions of live audio."""
        return self._dropped_reports + self._audio.dropped

    @property
    def live_bytes(self) -> int:
        return self._audio.waiting_bytes

    @property
    def is_finished(self) -> bool:
        with self._changed:
            return self._closed and not self._next_in_order()

    def wait_for_room(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(
                lambda: self._reports.weight < self._max_reports, timeout_s
            )

    def put(self, event: Event) -> None:
        with self._changed:
            place = next(self._places)
            match event:
                case Level():
                    self._levels[event.channel] = event
                case Report():
                    self._put_report(event, place)
                case Live():
                    self._audio.put(event, place)
                case Fault():
                    self._notices.pop((event.component, event.cleared), None)
                    self._notices[event.component, event.cleared] = Queued(place, event, 0, 0.0)
                case Heartbeat():
                    waiting = self._notices.get(Heartbeat)
                    place = waiting.place if waiting else place
                    self._notices[Heartbeat] = Queued(place, event, 0, 0.0)
            self._changed.notify_all()

    def take(self, timeout_s: float, late_before_s: float) -> Event | None:
        """The next event, if one comes. Finals queued before `late_before_s` are marked late."""
        with self._changed:
            if not (self._next_in_order() or self._provisionals or self._levels or self._closed):
                self._changed.wait(timeout_s)
            if queued := self._next_in_order():
                return self._take_in_order(queued, late_before_s)
            while self._provisionals:
                report, queued_s = self._provisionals.popitem(last=False)[1]
                if time.monotonic() - queued_s < _PROVISIONAL_LIFE_S:
                    return report
                self.shed += 1
            return self._levels.popitem(last=False)[1] if self._levels else None

    def close(self) -> None:
        """Nothing more will come."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def count_lost(self, report: Report) -> None:
        with self._changed:
            self._dropped_reports += report.decision.final
            self.shed += not report.decision.final

    def note_delivered(self, final: Live) -> None:
        with self._changed:
            self._audio.note_delivered(final)

    def withdraw_begun(self) -> int:
        with self._changed:
            return self._audio.withdraw_begun()

    def _put_report(self, report: Report, place: int) -> None:
        if self._provisionals.pop(report.channel, None):
            self.shed += 1
        if self._live and not report.decision.final:
            self._provisionals[report.channel] = report, time.monotonic()
            return
        self._reports.add(report.channel, Queued(place, report, 1, time.monotonic()))
        if self._reports.weight > self._max_reports:
            self.count_lost(self._reports.pop(self._reports.heaviest()).item)

    def _next_in_order(self) -> Queued[Any] | None:
        heads: list[Queued[Any] | None] = [
            self._reports.next_up(FLOOD_FINALS if self._live else math.inf),
            self._audio.next_up(),
            next(iter(self._notices.values()), None),
        ]
        return min(filter(None, heads), default=None)

    def _take_in_order(self, queued: Queued[Any], late_before_s: float) -> Event:
        event = queued.item
        if isinstance(event, Live):
            return self._audio.take(event)
        if isinstance(event, Report):
            self._reports.pop(event.channel)
            self._changed.notify_all()
            is_old = self._live and time.monotonic() - queued.at_s > LATE_AFTER_S
            return replace(event, late=True) if is_old or queued.at_s < late_before_s else event
        self._notices.popitem(last=False)
        if isinstance(event, Heartbeat):
            return replace(event, dropped=self.dropped, shed=self.shed)
        return event


def is_final(event: Event | None) -> bool:
    return isinstance(event, Report) and event.decision.final
