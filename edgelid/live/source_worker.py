"""Reads one source into the engine's queue."""

import threading
import time
from dataclasses import dataclass
from queue import SimpleQueue

from edgelid.live.channel import Channel
from edgelid.live.endpoints import Chunk, Source
from edgelid.live.faults import Faults
from edgelid.live.worker import EndpointWorker

MAX_BACKLOG_S = 4.0
# Waking up is most of what an idle channel costs. No decision is due this soon after it stirs.
IDLE_SLACK_S = 0.65
_MIN_CHUNK_S = 0.01  # what even an empty chunk counts for


@dataclass(frozen=True, slots=True)
class Arrival:
    worker: "SourceWorker"
    chunk: Chunk | None
    """None when the source has stopped, for now or for good."""
    at_s: float


Arrivals = SimpleQueue[Arrival | None]
"""None only wakes the reader."""


class SourceWorker(EndpointWorker):
    def __init__(
        self,
        name: str,
        source: Source,
        channels: dict[int, Channel],
        arrivals: Arrivals,
        faults: Faults,
        must_open: bool,
    ) -> None:
        super().__init__(f"source {name}", source, faults, must_open)
        self.source = source
        self.channels = channels
        self._arrivals = arrivals
        # Each total has one writer, so neither needs a lock.
        self._queued_s = self._done_s = 0.0
        self._progress = threading.Event()

    def serve(self) -> None:
        chunks = iter(self.source.chunks())
        take = (lambda: self.watched(chunks.__next__)) if self.source.live else chunks.__next__
        is_working = False
        try:
            for chunk in iter(take, StopIteration):
                if self.stopping.is_set():
                    return
                if not is_working:
                    is_working = True
                    self._faults.clear(self.name)
                if chunk is None:
                    self._set_slack()
                elif chunk.channel in self.channels:
                    self._queue(self.channels[chunk.channel].admit(chunk))
        finally:
            for channel in self.channels.values():
                self._queue(channel.batch.release())
            self._arrivals.put(Arrival(self, None, time.monotonic()))

    def can_recover_from(self, error: BaseException) -> bool:
        return not self.source.finite  # starting again would repeat what was already decided

    def done_with(self, chunk: Chunk) -> None:
        self._done_s += max(chunk.audio.duration_s, _MIN_CHUNK_S)
        if not self._progress.is_set():
            self._progress.set()

    def _queue(self, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            self._queued_s += max(chunk.audio.duration_s, _MIN_CHUNK_S)
            self._arrivals.put(Arrival(self, chunk, time.monotonic()))
            self._wait_for_backlog()

    def _set_slack(self) -> None:
        is_idle = all(channel.is_idle for channel in self.channels.values())
        self.source.slack_s = IDLE_SLACK_S if is_idle else 0.0

    def _wait_for_backlog(self) -> None:
        most_s = MAX_BACKLOG_S * len(self.channels)
        while self._queued_s - self._done_s > most_s and not self.stopping.is_set():
            self._progress.wait(0.1)
            self._progress.clear()
