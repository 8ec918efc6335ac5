"""One radio channel, in the engine's thread: its audio goes in, and reports come out."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from edgelid.audio.samples import Audio
from edgelid.engine.engine import Engine
from edgelid.engine.stream import Stream, StreamOptions
from edgelid.live.config import ChannelConfig
from edgelid.live.deafness import Deafness
from edgelid.live.faults import Faults, describe
from edgelid.live.meter import SILENCE_DBFS, Meter
from edgelid.plugin.chunk import Chunk, Delivery
from edgelid.plugin.events import ChannelHealth, Level, Live, Report
from edgelid.plugin.stream_events import Decided, Heard, StreamEvent, own_audio

News = list[Report | Live]


@dataclass(frozen=True)
class Shared:
    """What all channels have in common."""

    faults: Faults
    transmission_numbers: Iterator[int]
    keep_audio: bool
    """Whether finals carry their audio."""
    live_audio: bool = False


class Channel:
    def __init__(self, config: ChannelConfig, engine: Engine, shared: Shared) -> None:
        self.name = config.name
        self._engine = engine
        self._shared = shared
        self._stream: Stream | None = None
        self._rate_hz = 0
        self.clock_s = 0.0
        """How much audio it has been fed."""
        self._heard: list[Audio] = []
        self._last_final: Report | None = None
        self._meter = Meter()
        self._deafness = Deafness(config, shared.faults)

    @property
    def max_pause_s(self) -> float:
        """0 for a segmenter that has no such setting."""
        return getattr(self._engine.model.new_segmenter().settings, "max_pause_s", 0.0)

    def feed(self, delivery: Delivery) -> News:
        chunk, audio = delivery.chunk, delivery.chunk.audio
        reports = self.finish() if audio.rate_hz != self._rate_hz else []
        self._rate_hz = audio.rate_hz
        self._meter.add(chunk)
        self._deafness.note_delivery(delivery)
        if chunk.loss:
            self._count("audio", f"Audio was lost: {chunk.loss}.")
        return reports + self._reports(self._push(chunk))

    def finish(self) -> News:
        """End any open transmission, since no more of it will come."""
        self._deafness.has_audio = False
        return self._reports(self._finish_stream())

    def check_deafness(self, now_s: float) -> News:
        """Report or clear it. For live channels only."""
        reports = self.finish() if self._deafness.is_starved(now_s) else []
        self._deafness.check(now_s, self._meter.flat_s)
        return reports

    def health(self) -> ChannelHealth:
        return ChannelHealth(self.name, "ok" if self._deafness.is_ok else "deaf", self._last_final)

    def level(self) -> Level:
        return Level(self.name, self._meter.dbfs if self._deafness.has_audio else SILENCE_DBFS)

    def _push(self, chunk: Chunk) -> list[StreamEvent]:
        try:
            self._stream = self._stream or self._new_stream()
            return self._stream.push(chunk.audio.samples, chunk.carrier)
        except Exception as error:
            self._on_error(error)
            return self._finish_stream()
        finally:
            self.clock_s += len(chunk.audio.samples) / max(self._rate_hz, 1)

    def _new_stream(self) -> Stream:
        options = StreamOptions(
            audio=self._shared.keep_audio or self._shared.live_audio,
            eager=self._shared.live_audio,
            start_s=self.clock_s,
            numbers=self._shared.transmission_numbers,
            on_error=self._on_error,
        )
        return Stream(self._engine.model, self._engine.policy, self._rate_hz, options)

    def _finish_stream(self) -> list[StreamEvent]:
        stream, self._stream = self._stream, None
        if stream is None:
            return []
        try:
            return stream.finish()
        except Exception as error:
            self._on_error(error)
            return stream.abandon()

    def _reports(self, events: list[StreamEvent]) -> News:
        reports: News = []
        for event in events:
            if self._shared.live_audio:
                reports.append(Live(self.name, event))
            match event:
                case Heard() if self._shared.keep_audio:
                    self._heard.append(event.audio)
                case Decided():
                    reports.append(self._report(event))
        return reports

    def _report(self, event: Decided) -> Report:
        report = Report(self.name, event.transmission, time.time(), event.decision)
        self._deafness.note_transmission()
        if not event.decision.final:
            return report
        heard, self._heard, self._last_final = self._heard, [], report
        if not heard:
            return report
        audio = own_audio(heard, event.decision)
        return replace(report, audio=audio.resampled(self._engine.model.spec.rate_hz))

    def _on_error(self, error: Exception) -> None:
        self._count("engine", describe(error))

    def _count(self, part: str, message: str) -> None:
        self._shared.faults.count(f"channel {self.name} {part}", message)
