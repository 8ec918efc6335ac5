"""Reads one source into the engine's inbox."""

from edgelid.live.faults import Faults
from edgelid.live.inbox import Inbox
from edgelid.live.setup import Input
from edgelid.live.worker import EndpointWorker


class SourceWorker(EndpointWorker):
    def __init__(
        self, name: str, given: Input, inbox: Inbox, faults: Faults, must_open: bool
    ) -> None:
        super().__init__(f"source {name}", given.source, faults, must_open)
        self._source_name = name
        self._source = given.source
        self._channels = list(given.channels)
        self._inbox = inbox

    def serve(self) -> None:
        steps = self._source.deliveries(self._channels)
        take = (lambda: self.watched(steps.__next__)) if self._source.live else steps.__next__
        try:
            for count, deliveries in enumerate(iter(take, StopIteration)):
                if self.stopping.is_set():
                    return
                if not count:
                    self._faults.clear(self.name)
                for delivery in deliveries:
                    self._inbox.put(self._source_name, delivery)
        finally:
            self._inbox.put(self._source_name, None)

    def can_recover_from(self, error: BaseException) -> bool:
        return not self._source.finite  # starting again would repeat what was already decided
