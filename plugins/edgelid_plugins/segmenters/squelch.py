"""Hears a carrier drop: the sound that follows is steady, and unlike the carrier's own hiss."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from edgelid.api import Floats

ASKED_AT_FRAMES = frozenset([9, 10, 11, 13, 17])
"""How long a sound has been steady when it is worth asking `has_closed`."""

_FADE_FRAMES = 3  # a squelch is not instant, and does not fall on a frame's edge
_MIN_FRAMES = 8
_WORD_FRAMES = 25
_LONG_FRAMES = max(ASKED_AT_FRAMES)
_SILENT_FRAMES = 13
_SILENT_DB = 42
_CHANGE_DB = 7
_CUT_DB = 25
_DEEP_DROP_DB = 18
_MAX_CARRIER_SNR_DB = 45  # audio cleaner than this has no carrier hiss to lose
_COMPRESSED_SNR_DB = 28  # no clean speech keeps to so narrow a range
_HISS_SPREAD_DB = 3
_SAME_NOISE_DB = 3.5
_MAX_HISS_SLOPE_DB = 14
_BANDS = 8
_BASS_BINS = slice(2, 5)  # 100 to 200 Hz, which a microphone hears and a radio does not pass
_MAX_BASS_SHARE = 0.02


class SquelchDetector:
    def __init__(self) -> None:
        # The idle channel, and perhaps the carrier before anyone spoke.
        self._backgrounds: list[Floats] = []

    def learn_background(self, frames: Floats) -> None:
        """Note a steady sound heard between transmissions."""
        spectrum = _spectrum_db(frames)
        if np.median(spectrum) < spectrum.max() - _MAX_HISS_SLOPE_DB:
            return  # a held vowel, or a tone
        others = [known for known in self._backgrounds if not _is_same_noise(spectrum, known)]
        self._backgrounds = [*others[-2:], spectrum]

    def has_closed(
        self, before_db: Sequence[float], before: Floats, steady_db: float, steady: Floats
    ) -> bool:
        """`before` is the transmission up to the `steady` frames, and `before_db` its levels."""
        levels_db = sorted(before_db[:-_FADE_FRAMES])
        if len(levels_db) < _MIN_FRAMES:
            return False
        # A few frames may be lost audio, or the carrier's first.
        outliers = 1 + len(levels_db) // 50
        hiss_db = levels_db[outliers]
        if steady_db > hiss_db + _CHANGE_DB:
            # With no squelch, an AM receiver turns its gain up when the carrier goes.
            spectrum = _spectrum_db(steady)
            return any(_is_same_noise(spectrum, known) for known in self._backgrounds)
        is_silent = levels_db[len(levels_db) // 2] > steady_db + _SILENT_DB
        if is_silent and len(steady) >= _SILENT_FRAMES and _lacks_bass(before):
            return True  # this came through a radio, and no carrier is so quiet
        if len(steady) >= _LONG_FRAMES:
            # A strong signal shows no hiss. But it is cut off, where a voice would die away.
            is_cut_off = before_db[-2] > steady_db + _CUT_DB
            return is_cut_off and levels_db[len(levels_db) // 5] > steady_db + _CUT_DB
        drop_db, snr_db = hiss_db - steady_db, levels_db[-1] - hiss_db
        if drop_db < _CHANGE_DB or snr_db > _MAX_CARRIER_SNR_DB:
            return False
        # Clean speech also stops dead at times, but its quietest sounds share no one level.
        hiss_frames = bisect(levels_db, hiss_db + _HISS_SPREAD_DB) - outliers
        if drop_db < _DEEP_DROP_DB:
            return hiss_frames > 2 + len(levels_db) // 12
        is_compressed = snr_db < _COMPRESSED_SNR_DB and len(levels_db) > _WORD_FRAMES
        return is_compressed or hiss_frames > 4 + outliers


def _power(frames: Floats) -> Floats:
    """In bins of 50 Hz, since a frame is 20 ms."""
    return (np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]))) ** 2).sum(axis=0)


def _lacks_bass(frames: Floats) -> bool:
    power = _power(frames)
    return bool(power[_BASS_BINS].sum() < _MAX_BASS_SHARE * power[_BASS_BINS.start :].sum())


def _spectrum_db(frames: Floats) -> Floats:
    power = _power(frames)
    bands = power[: len(power) // _BANDS * _BANDS].reshape(_BANDS, -1).sum(axis=1)
    return 10 * np.log10(bands + 0.01 * bands.max() + 1e-20)


def _is_same_noise(spectrum_db: Floats, other_db: Floats) -> bool:
    return bool(np.abs(spectrum_db - other_db).max() < _SAME_NOISE_DB)
