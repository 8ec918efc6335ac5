"""A queue with a lane for each channel, so that a flood on one is paid for by that one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")


class Queued(NamedTuple, Generic[Item]):
    place: int
    """In the order of arrival."""
    item: Item
    weight: int
    at_s: float


class Lanes(Generic[Item]):
    def __init__(self) -> None:
        self._lanes = defaultdict[str, deque[Queued[Item]]](deque)
        self._weights = Counter[str]()
        self.weight = 0

    def __iter__(self) -> Iterator[Item]:
        return (queued.item for lane in self._lanes.values() for queued in lane)

    def add(self, channel: str, queued: Queued[Item]) -> None:
        self._lanes[channel].append(queued)
        self._weights[channel] += queued.weight
        self.weight += queued.weight

    def head(self, channel: str) -> Queued[Item] | None:
        lane = self._lanes[channel]
        return lane[0] if lane else None

    def pop(self, channel: str) -> Queued[Item]:
        queued = self._lanes[channel].popleft()
        self._weights[channel] -= queued.weight
        self.weight -= queued.weight
        return queued

    def heaviest(self) -> str:
        return max(self._weights, key=self._weights.__getitem__)

    def next_up(self, flood_weight: float) -> Queued[Item] | None:
        """The oldest, except that lanes over `flood_weight` give way to the others."""
        heads = [
            (self._weights[channel] > flood_weight, lane[0])
            for channel, lane in self._lanes.items()
            if lane
        ]
        return min(heads)[1] if heads else None
