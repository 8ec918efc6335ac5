"""The live audio that waits for one sink. What is dropped is always a whole transmission."""

import math
from collections import deque

from edgelid.live.lanes import Lanes, Queued
from edgelid.plugin.events import Live
from edgelid.plugin.stream_events import Heard, Withdrawn, is_final

MAX_WAITING_BYTES = 32_000_000
_EVENT_BYTES = 600  # what its objects take


class LiveQueue:
    """Not thread-safe: the outbox guards it."""

    def __init__(self) -> None:
        self._lanes = Lanes[Live]()
        self._withdrawals = deque[Queued[Live]]()
        # Transmissions, by channel.
        self._begun: dict[str, int] = {}
        self._refused: dict[str, int] = {}
        self.dropped = 0

    @property
    def waiting_bytes(self) -> int:
        return self._lanes.weight

    def finished(self) -> list[int]:
        """The transmissions whose finals wait."""
        return [live.event.transmission for live in self._lanes if is_final(live.event)]

    def put(self, live: Live, place: int) -> None:
        event = live.event
        if self._refused.get(live.channel) == event.transmission:
            return
        size = _EVENT_BYTES + (event.audio.samples.nbytes if isinstance(event, Heard) else 0)
        self._lanes.add(live.channel, Queued(place, live, size, 0.0))
        while self._lanes.weight > MAX_WAITING_BYTES:
            channel = self._lanes.heaviest()
            oldest = self._lanes.head(channel)
            assert oldest
            self._drop(channel, oldest.item.event.transmission)

    def next_up(self) -> Queued[Live] | None:
        return self._withdrawals[0] if self._withdrawals else self._lanes.next_up(math.inf)

    def take(self, live: Live) -> Live:
        """Remove what `next_up` gave."""
        if self._withdrawals:
            return self._withdrawals.popleft().item
        self._begun[live.channel] = live.event.transmission
        return self._lanes.pop(live.channel).item

    def note_delivered(self, final: Live) -> None:
        self._begun.pop(final.channel, None)

    def withdraw_begun(self) -> int:
        """Drop the transmissions of which the sink has had a part. Return how many."""
        begun = list(self._begun.items())
        for channel, transmission in begun:
            self._drop(channel, transmission)
        return len(begun)

    def _drop(self, channel: str, transmission: int) -> None:
        while (head := self._lanes.head(channel)) and head.item.event.transmission == transmission:
            self._lanes.pop(channel)
        if self._begun.get(channel) == transmission:
            del self._begun[channel]
            self._withdrawals.append(Queued(-1, Live(channel, Withdrawn(transmission)), 0, 0.0))
        self._refused[channel] = max(transmission, self._refused.get(channel, 0))
        self.dropped += 1
