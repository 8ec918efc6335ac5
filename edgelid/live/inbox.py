"""The engine's queue: the only thing that it shares with the sources' threads."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from edgelid.plugin.chunk import Delivery

MAX_BACKLOG_S = 4.0
_MIN_CHUNK_S = 0.01  # what even an empty chunk counts for


@dataclass(frozen=True, slots=True)
class Arrival:
    source: str
    delivery: Delivery | None
    """None when the source has stopped, for now or for good."""
    at_s: float

    @property
    def backlog_s(self) -> float:
        return max(self.delivery.chunk.audio.duration_s, _MIN_CHUNK_S) if self.delivery else 0.0


class Inbox:
    """Bounded for each source apart, so that one that floods holds up no other."""

    def __init__(self, channel_counts: Mapping[str, int]) -> None:
        self._arrivals = SimpleQueue[Arrival | None]()
        self._room_s = {source: MAX_BACKLOG_S * count for source, count in channel_counts.items()}
        self._lock = threading.Lock()
        self._has_room = threading.Condition(self._lock)
        self._is_closed = False

    def __len__(self) -> int:
        return self._arrivals.qsize()

    def put(self, source: str, delivery: Delivery | None) -> None:
        """Then wait for as long as that source is too far ahead of the engine."""
        arrival = Arrival(source, delivery, time.monotonic())
        with self._lock:
            self._arrivals.put(arrival)
            self._room_s[source] -= arrival.backlog_s
            while self._room_s[source] < 0 and not self._is_closed:
                self._has_room.wait()

    def take(self, timeout_s: float) -> Arrival | None:
        """None if nothing came in time, or to say that the inbox has been closed."""
        try:
            arrival = self._arrivals.get(timeout=timeout_s)
        except Empty:
            return None
        if arrival:
            with self._lock:
                if self._room_s[arrival.source] < 0:
                    self._has_room.notify_all()
                self._room_s[arrival.source] += arrival.backlog_s
        return arrival

    def close(self) -> None:
        """Wake everyone who waits."""
        with self._lock:
            self._is_closed = True
            self._has_room.notify_all()
            self._arrivals.put(None)
