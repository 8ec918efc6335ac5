"""Finds the pauses within a transmission, where one speaker may have given way to another."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgelid.audio.samples import Samples
from edgelid.audio.speech_band import speech_band

_FRAME_S = 0.02
# With no carrier, a receiver's hiss may be louder than the speech. It gives itself away by holding
# its level for longer than a vowel does.
_STEADY_FRAMES = 12
_STEADY_DB = 3.5
_ABOVE_FLOOR_DB = 2.5
_BELOW_VOICE_DB = 28
_CLICK_FRAMES = 2
_BETWEEN_WORDS_S = 0.23
GAP_S = 0.49
"""Few pauses within a call are so long, and few between calls shorter."""


@dataclass(frozen=True)
class Pause:
    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def is_between_words(self) -> bool:
        return self.duration_s >= _BETWEEN_WORDS_S

    @property
    def is_gap(self) -> bool:
        return self.duration_s >= GAP_S

    @property
    def middle_s(self) -> float:
        return round((self.start_s + self.end_s) / 2, 2)


def find_pauses(samples: Samples, rate_hz: int, start_s: float = 0) -> list[Pause]:
    """In order, and down to the dips between words, so that any speech has some."""
    size = round(_FRAME_S * rate_hz)
    frames = speech_band(samples[: len(samples) // size * size].reshape(-1, size), rate_hz)
    if len(frames) < _STEADY_FRAMES:
        return []
    levels_db = 10 * np.log10(np.vecdot(frames, frames).astype(float) + 1e-30)
    floor_db, voice_db = np.sort(levels_db)[[len(frames) // 8, -len(frames) // 10]]
    is_quiet = levels_db < max(floor_db + _ABOVE_FLOOR_DB, voice_db - _BELOW_VOICE_DB)
    starts_steady = np.ptp(sliding_window_view(levels_db, _STEADY_FRAMES), axis=1) < _STEADY_DB
    is_steady = np.convolve(starts_steady, np.ones(_STEADY_FRAMES)) > 0
    [still] = (is_quiet | is_steady).nonzero()
    [breaks] = (np.diff(still) > _CLICK_FRAMES + 1).nonzero()
    firsts, lasts = [still[0], *still[breaks + 1]], [*still[breaks], still[-1]]
    frame_s = size / rate_hz
    return [
        Pause(start_s + int(first) * frame_s, start_s + int(last + 1) * frame_s)
        for first, last in zip(firsts, lasts, strict=True)
    ]


def speech_s(pauses: list[Pause], start_s: float, end_s: float) -> float:
    """The length of a stretch, less those of its pauses that lie between words."""
    overlaps_s = (
        min(pause.end_s, end_s) - max(pause.start_s, start_s)
        for pause in pauses
        if pause.is_between_words
    )
    return end_s - start_s - sum(max(overlap_s, 0) for overlap_s in overlaps_s)
