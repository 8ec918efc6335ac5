"""Brings a channel's audio to the model's rate, takes out whistles, and finds the speech."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from edgelid.audio.history import History
from edgelid.audio.samples import Audio, Samples, check_rate
from edgelid.engine.whistles import WhistleFilter
from edgelid.model.stage_graph import Model
from edgelid.plugin.segmenter import Segmenter, Speech

_NOTHING: Samples = np.zeros(0, np.float32)
_LOOK_BACK_S = 12  # as far as a change of language may lie behind the segmenter


class SpeechFinder:
    """Follows the source's squelch or PTT where there is one, and the segmenter otherwise."""

    def __init__(self, model: Model, rate_hz: int, keep_original: bool = False) -> None:
        check_rate(rate_hz)
        self._model = model
        self._rate_hz = rate_hz
        self._resampler: soxr.ResampleStream | None = None
        self._segmenter: Segmenter | None = None
        self._segmenter_origin = 0
        self._whistles: WhistleFilter | None = None
        self._carrier: bool | None = None
        self.position = 0
        """Samples so far, at the model's rate."""
        self._held: list[Samples] = []
        self._due_position = 0.0
        """Counting what is held too, here and in the resampler."""
        self._history = History(_LOOK_BACK_S * rate_hz) if keep_original else None
        # Where the resampler was started, now and the time before, counted at both rates.
        self._restarts = [(0, 0)] * 2

    def feed(self, samples: Samples, carrier: bool | None = None, wanted: int = 0) -> list[Speech]:
        """While a carrier lasts, audio is held until it makes the `wanted` samples of speech."""
        is_changed = carrier != self._carrier
        ended = self.flush() if is_changed else []
        self._carrier = carrier
        if self._history:
            self._history.add(samples)
        if len(samples):
            self._held.append(samples.copy())  # the caller may reuse its buffer
        self._due_position += len(samples) * self._model.spec.rate_hz / self._rate_hz
        if carrier and not is_changed and self._due_position + 1 < self.position + wanted:
            return []
        return ended + self._route(self._resampled(last=False))

    def flush(self) -> list[Speech]:
        """End any open transmission. More audio may follow."""
        pieces = self._route(self._resampled(last=True))
        self._due_position = self.position
        if self._history:
            self._restarts = [(self.position, self._history.end), self._restarts[0]]
        if self._carrier:
            pieces.append(Speech(_NOTHING, self.position, is_last=True))
        segmenter, self._segmenter, self._whistles = self._segmenter, None, None
        if segmenter:
            with self._model.segmenter_plugin.blamed():
                pieces += self._on_own_clock(segmenter.close())
        return pieces

    def original(self, samples: Samples, start_sample: int) -> Audio:
        """The audio as it was fed, for a part of the speech that was just found."""
        if self._history and (start := self._as_fed(start_sample)) >= self._history.start:
            end = self._as_fed(start_sample + len(samples))
            return Audio(self._history.between(start, end), self._rate_hz)
        return Audio(samples, self._model.spec.rate_hz).resampled(self._rate_hz)

    def _as_fed(self, position: int) -> int:
        latest, before = self._restarts
        origin, fed_origin = latest if position >= latest[0] else before
        return fed_origin + round((position - origin) * self._rate_hz / self._model.spec.rate_hz)

    def _resampled(self, last: bool) -> Samples:
        """What is held."""
        held, self._held, model_rate_hz = self._held, [], self._model.spec.rate_hz
        samples = held[0] if len(held) == 1 else np.concatenate([_NOTHING, *held])
        if self._rate_hz == model_rate_hz or not (held or self._resampler):
            return samples
        resampler = self._resampler or soxr.ResampleStream(
            self._rate_hz, model_rate_hz, 1, quality="MQ"
        )
        self._resampler = None if last else resampler
        return resampler.resample_chunk(samples, last)

    def _route(self, samples: Samples) -> list[Speech]:
        start_sample = self.position
        self.position += len(samples)
        if self._carrier is False or not len(samples):
            return []
        self._whistles = self._whistles or WhistleFilter(self._model.spec.rate_hz)
        samples = self._whistles.feed(samples)
        if self._carrier:
            return [Speech(samples, start_sample, is_last=False)]
        if self._segmenter is None:
            self._segmenter, self._segmenter_origin = self._model.new_segmenter(), start_sample
        with self._model.segmenter_plugin.blamed():
            return self._on_own_clock(self._segmenter.feed(samples))

    def _on_own_clock(self, pieces: list[Speech]) -> list[Speech]:
        origin = self._segmenter_origin
        return [Speech(p.samples, origin + p.start_sample, p.is_last) for p in pieces]


def speech_in(model: Model, blocks: Iterable[Audio]) -> Iterator[Speech]:
    """The speech of a recording that comes in consecutive blocks."""
    finder = None
    for block in blocks:
        finder = finder or SpeechFinder(model, block.rate_hz)
        yield from finder.feed(block.samples)
    if finder:
        yield from finder.flush()
