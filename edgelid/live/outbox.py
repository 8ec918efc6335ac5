"""One sink's queue: bounded, and giving up what matters least first."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import replace

from edgelid.plugin.events import Event, Fault, Heartbeat, Level, Report

LATE_AFTER_S = 2.0
_PROVISIONAL_LIFE_S = 1.0


class Outbox:
    """Finals, faults and heartbeats go in order. Provisionals, then levels, fill the gaps."""

    def __init__(self, max_finals: int, live: bool) -> None:
        """Unless `live`, time does not matter: provisionals are kept as finals are."""
        self._max_reports = max_finals
        self._live = live
        self._changed = threading.Condition()
        # An event replaces any waiting one with the same key, which is what bounds these.
        self._ordered: OrderedDict[Hashable, tuple[Event, float]] = OrderedDict()
        self._provisionals: OrderedDict[str, tuple[Report, float]] = OrderedDict()
        self._levels: OrderedDict[str, Level] = OrderedDict()
        self._reports = 0
        self._closed = False
        self.dropped = 0
        self.shed = 0

    @property
    def finals(self) -> int:
        with self._changed:
            return sum(is_final(event) for event, _ in self._ordered.values())

    def wait_for_room(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._reports < self._max_reports, timeout_s)

    def put(self, event: Event) -> None:
        now_s = time.monotonic()
        with self._changed:
            match event:
                case Level():
                    self._levels[event.channel] = event
                case Report():
                    self._put_report(event, now_s)
                case Fault():
                    self._ordered[event.component, event.cleared] = event, now_s
                    self._ordered.move_to_end((event.component, event.cleared))
                case Heartbeat():
                    self._ordered[Heartbeat] = event, now_s
            self._changed.notify_all()

    def take(self, timeout_s: float, late_before_s: float) -> Event | None:
        """The next event, if one comes. Finals queued before `late_before_s` are marked late."""
        with self._changed:
            if not (self._ordered or self._provisionals or self._levels or self._closed):
                self._changed.wait(timeout_s)
            now_s = time.monotonic()
            if self._ordered:
                event, queued_s = self._ordered.popitem(last=False)[1]
                if isinstance(event, Heartbeat):
                    return replace(event, dropped=self.dropped, shed=self.shed)
                if not isinstance(event, Report):
                    return event
                self._reports -= 1
                self._changed.notify_all()
                is_old = self._live and now_s - queued_s > LATE_AFTER_S
                return replace(event, late=True) if is_old or queued_s < late_before_s else event
            while self._provisionals:
                report, queued_s = self._provisionals.popitem(last=False)[1]
                if now_s - queued_s < _PROVISIONAL_LIFE_S:
                    return report
                self.shed += 1
            return self._levels.popitem(last=False)[1] if self._levels else None

    def close(self) -> None:
        """Nothing more will come."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    @property
    def is_finished(self) -> bool:
        return self._closed and not self._ordered

    def count_lost(self, report: Report) -> None:
        with self._changed:
            self.dropped += report.decision.final
            self.shed += not report.decision.final

    def _put_report(self, report: Report, now_s: float) -> None:
        if self._provisionals.pop(report.channel, None):
            self.shed += 1
        if self._live and not report.decision.final:
            self._provisionals[report.channel] = report, now_s
            return
        if self._reports == self._max_reports:
            for key, (oldest, _) in self._ordered.items():
                if isinstance(oldest, Report):
                    del self._ordered[key]
                    self.count_lost(oldest)
                    break
        else:
            self._reports += 1
        self._ordered[object()] = report, now_s


def is_final(event: Event | None) -> bool:
    return isinstance(event, Report) and event.decision.final
