"""Brings a channel's audio to the model's rate and cuts it into transmissions."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from edgelid.audio import Audio, Samples, check_rate
from edgelid.model import Model
from edgelid.stages import Segmenter, Speech

_NOTHING: Samples = np.zeros(0, np.float32)

# With its smallest transforms, which Python cannot ask for, libsoxr holds back 55 ms and not 120.
os.environ.setdefault("SOXR_MIN_DFT_SIZE", "8")
os.environ.setdefault("SOXR_LARGE_DFT_SIZE", "8")


class SpeechFinder:
    """Follows the source's squelch or PTT where there is one, and the segmenter otherwise."""

    def __init__(self, model: Model, rate_hz: int) -> None:
        check_rate(rate_hz)
        self._model = model
        self._rate_hz = rate_hz
        self._resampler: soxr.ResampleStream | None = None
        self._segmenter: Segmenter | None = None
        self._segmenter_origin = 0
        self._carrier: bool | None = None
        self.position = 0
        """Samples so far, at the model's rate."""

    def feed(self, samples: Samples, carrier: bool | None = None) -> list[Speech]:
        ended = self.flush() if carrier != self._carrier else []
        self._carrier = carrier
        return ended + self._route(self._resample(samples, last=False))

    def flush(self) -> list[Speech]:
        """End any open transmission. More audio may follow."""
        pieces = self._route(self._resample(_NOTHING, last=True))
        if self._carrier:
            pieces.append(Speech(_NOTHING, self.position, is_last=True))
        segmenter, self._segmenter = self._segmenter, None
        if segmenter:
            with self._model.segmenter_plugin.blamed():
                pieces += self._on_own_clock(segmenter.close())
        return pieces

    def _resample(self, samples: Samples, last: bool) -> Samples:
        model_rate_hz = self._model.spec.rate_hz
        if self._rate_hz == model_rate_hz or (last and self._resampler is None):
            return samples.copy()  # the caller may reuse its buffer
        resampler = self._resampler or soxr.ResampleStream(
            self._rate_hz, model_rate_hz, 1, quality="MQ"
        )
        self._resampler = None if last else resampler
        return resampler.resample_chunk(np.ascontiguousarray(samples), last)

    def _route(self, samples: Samples) -> list[Speech]:
        start_sample = self.position
        self.position += len(samples)
        if self._carrier:
            return [Speech(samples, start_sample, is_last=False)]
        if self._carrier is not None or not len(samples):
            return []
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
