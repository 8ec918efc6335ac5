"""One radio channel: its audio goes in, and numbered reports come out."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from edgelid.audio import Audio, Samples
from edgelid.decision import Decision, Status
from edgelid.live.batch import Batch
from edgelid.live.config import ChannelConfig
from edgelid.live.endpoints import Chunk
from edgelid.live.events import ChannelHealth, Level, Report
from edgelid.live.faults import Faults, describe
from edgelid.live.hearing import Hearing
from edgelid.live.meter import SILENCE_DBFS, Meter
from edgelid.model import Model
from edgelid.policy import Policy
from edgelid.stream import Stream

_IDLE_AFTER_S = 1.0


@dataclass(frozen=True)
class Shared:
    """What all channels have in common."""

    model: Model
    faults: Faults
    transmission_numbers: Iterator[int]
    keep_audio: bool


class Channel:
    def __init__(self, config: ChannelConfig, policy: Policy, shared: Shared) -> None:
        self.name = config.name
        self._policy = policy
        self._shared = shared
        self._stream: Stream | None = None
        self._rate_hz = 0
        self._clock_s = self._stream_began_s = 0.0
        self._clips: deque[Audio] = deque()
        self._provisional: Report | None = None
        self._last_final: Report | None = None
        self.batch = Batch()
        self._meter = Meter()
        self._hearing = Hearing(config, shared.faults)

    @property
    def is_idle(self) -> bool:
        """Whether the level is steady, and no transmission is open."""
        stream = self._stream
        return self._meter.steady_s > _IDLE_AFTER_S and (stream is None or stream.is_idle)

    def admit(self, chunk: Chunk) -> list[Chunk]:
        """Meter a chunk, in its source's thread. Return the chunks that are now due to be fed."""
        self._meter.add(chunk)
        if not (due := self.batch.add(chunk, may_wait=self.is_idle)):
            self._hearing.note_audio()
        return due

    def feed(self, chunk: Chunk) -> list[Report]:
        audio = chunk.audio
        reports = self.finish() if audio.rate_hz != self._rate_hz else []
        self._rate_hz = audio.rate_hz
        if chunk.loss:
            self._count("audio", f"Audio was lost: {chunk.loss}.")
        if len(audio.samples):
            self._hearing.note_audio()
        return reports + self._listen(audio.samples, chunk.carrier)

    def finish(self) -> list[Report]:
        """End any open transmission, since no more of it will come."""
        self._hearing.has_audio = False
        return self._close_stream()

    def check_hearing(self, now_s: float) -> list[Report]:
        """Report or clear deafness. For live channels only."""
        reports = self.finish() if self._hearing.is_starved(now_s) else []
        self._hearing.check(now_s, self._meter.flat_s)
        return reports

    def health(self) -> ChannelHealth:
        return ChannelHealth(self.name, "ok" if self._hearing.is_ok else "deaf", self._last_final)

    def level(self) -> Level:
        return Level(self.name, self._meter.dbfs if self._hearing.has_audio else SILENCE_DBFS)

    def _listen(self, samples: Samples, carrier: bool | None) -> list[Report]:
        try:
            self._stream = self._stream or self._new_stream()
            return [self._report(decision) for decision in self._stream.feed(samples, carrier)]
        except Exception as error:
            self._on_error(error)
            return self._close_stream()
        finally:
            self._clock_s += len(samples) / max(self._rate_hz, 1)

    def _new_stream(self) -> Stream:
        self._stream_began_s = self._clock_s
        on_audio = self._clips.append if self._shared.keep_audio else None
        model, rate_hz = self._shared.model, self._rate_hz
        return Stream(model, self._policy, rate_hz, on_audio=on_audio, on_error=self._on_error)

    def _close_stream(self) -> list[Report]:
        stream, self._stream = self._stream, None
        try:
            return [self._report(decision) for decision in stream.close()] if stream else []
        except Exception as error:
            self._on_error(error)
            self._clips.clear()
            if self._provisional is None:
                return []
            start_s = self._provisional.decision.start_s - self._stream_began_s
            end_s = self._clock_s - self._stream_began_s
            return [self._report(Decision(start_s, end_s, True, Status.UNCERTAIN))]

    def _report(self, decision: Decision) -> Report:
        began_s, earlier = self._stream_began_s, self._provisional
        timed = replace(
            decision, start_s=began_s + decision.start_s, end_s=began_s + decision.end_s
        )
        number = earlier.transmission if earlier else next(self._shared.transmission_numbers)
        report = Report(self.name, number, time.time(), timed)
        self._hearing.note_transmission()
        if not decision.final:
            self._provisional = report
            return report
        self._provisional, self._last_final = None, report
        return replace(report, audio=self._clips.popleft()) if self._clips else report

    def _on_error(self, error: Exception) -> None:
        self._count("engine", describe(error))

    def _count(self, part: str, message: str) -> None:
        self._shared.faults.count(f"channel {self.name} {part}", message)
