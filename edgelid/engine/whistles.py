"""Notches out the whistle of two carriers, and any other tone that holds or slowly drifts."""

import functools

import numpy as np

from edgelid.audio.samples import Floats, Samples

# The spectrum is sampled at the end of each block. The tones in the last few are notched out of
# the next block, so no audio is held back.
_BLOCK_S = 0.128
_SPECTRUM_S = 0.064
_SPECTRA = 4  # a voice seldom holds one pitch and one level through so many
_LOW_HZ, _HIGH_HZ = 220, 3800
_MIN_SHARE = 0.03  # of the power, in each of the spectra
_STEADY_POWER = 0.35
_ABOVE_NEIGHBOURS = 25
_NEIGHBOUR_BINS = 4
_MAX_TONES = 3
_HELD_BLOCKS = 2  # speech may hide a tone for a moment
_NOTCH_S = 0.02  # twice for each tone, which must fit in a block
# What is left of a tone is steady, which covers what the notch misses of its drift.
_LEFT = 0.02


class WhistleFilter:
    """Audio without such a tone passes unchanged."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._block = round(_BLOCK_S * rate_hz)
        self._window = _hann(round(_SPECTRUM_S * rate_hz))
        self._bins = slice(
            round(_LOW_HZ * _SPECTRUM_S), min(round(_HIGH_HZ * _SPECTRUM_S), len(self._window) // 2)
        )
        self._recent: Samples = np.zeros(self._block, np.float32)
        """The last whole block, and what there is of the next."""
        self._spectra: Floats = np.zeros(
            (_SPECTRA - 1, self._bins.stop - self._bins.start), np.float32
        )
        self._tones: dict[float, int] = {}
        """Each frequency, and for how many more blocks it is notched."""
        self._taps: np.ndarray | None = None

    def feed(self, samples: Samples) -> Samples:
        """May change `samples` in place."""
        block, known = self._block, len(self._recent)
        audio = np.concatenate([self._recent, samples])
        count = len(audio) // block - 1
        self._recent = audio[count * block :].copy() if count else audio
        suspects = self._add_spectra(audio[block : (count + 1) * block]) if count else {}
        for number in range(count + 1) if suspects or self._tones else ():
            start, end = max((number + 1) * block, known), min((number + 2) * block, len(audio))
            if self._taps is not None and end > start:
                reach = audio[start - len(self._taps) + 1 : end]
                samples[start - known : end - known] = np.convolve(reach, self._taps, "valid")
            if number < count:
                self._follow(_tones_in(suspects[number]) if number in suspects else [])
        return samples

    def _power(self, blocks: Samples) -> Floats:
        spectra = np.fft.rfft(blocks[:, -len(self._window) :] * self._window, norm="ortho")
        return np.abs(spectra[:, self._bins]) ** 2

    def _add_spectra(self, samples: Samples) -> dict[int, Floats]:
        """The last few spectra, for each block in which one frequency was strong and steady."""
        spectra = np.concatenate([self._spectra, self._power(samples.reshape(-1, self._block))])
        self._spectra, count = spectra[1 - _SPECTRA :].copy(), len(spectra) - _SPECTRA + 1
        near = np.maximum(spectra[:, 1:], spectra[:, :-1])
        near *= near > _MIN_SHARE * spectra.sum(axis=1, keepdims=True)
        in_turn = [near[first : first + count] for first in range(_SPECTRA)]
        least, most = (functools.reduce(pick, in_turn) for pick in (np.minimum, np.maximum))
        lasts = least > _STEADY_POWER * most
        return {n: spectra[n : n + _SPECTRA] for n in lasts.any(axis=1).nonzero()[0].tolist()}

    def _follow(self, tone_bins: list[float]) -> None:
        if not (tone_bins or self._tones):
            return
        bin_hz = self._rate_hz / len(self._window)
        found_hz = [(self._bins.start + each) * bin_hz for each in tone_bins]
        self._tones = dict.fromkeys(found_hz, _HELD_BLOCKS) | {
            hz: blocks - 1
            for hz, blocks in self._tones.items()
            if blocks and all(abs(hz - each) > _NEIGHBOUR_BINS * bin_hz for each in found_hz)
        }
        tones_hz = list(self._tones)[:_MAX_TONES]
        self._taps = _notches(tones_hz, self._rate_hz) if tones_hz else None


def _tones_in(spectra: Floats) -> list[float]:
    """Where each is in the latest spectrum, in fractions of a bin."""
    tones: list[float] = []
    reach = _NEIGHBOUR_BINS
    lasting = np.maximum(spectra[:, 1:], spectra[:, :-1]).min(axis=0)
    for _ in range(_MAX_TONES):
        at = int(lasting.argmax())
        low, high = max(at - reach, 0), at + reach + 2
        around, lasting[low:high] = spectra[:, low:high], 0
        peaks, floors = around.max(axis=1), np.maximum(around[:, 0], around[:, -1])
        if not (
            peaks.min() > _STEADY_POWER * peaks.max()
            and (peaks > _MIN_SHARE * spectra.sum(axis=1)).all()
            and (peaks > _ABOVE_NEIGHBOURS * floors).sum() >= _SPECTRA - 1
        ):
            break
        top = 1 + int(around[-1, 1:-1].argmax())
        below, peak, above = np.log(around[-1, top - 1 : top + 2].astype(float) + 1e-40)
        offset = (above - below) / max(2 * (2 * peak - above - below), 1e-9)
        tones.append(low + top + min(max(offset, -1), 1))
    return tones


def _notches(tones_hz: list[float], rate_hz: int) -> np.ndarray:
    """Each takes away what the last few cycles predict. Done twice, it forgives a drift."""
    lags = np.arange(round(_NOTCH_S * rate_hz))
    weights, taps = (1 - lags / len(lags)) ** 2, np.ones(1)
    for hz in tones_hz:
        phases = 2 * np.pi * hz / rate_hz * lags
        waves = np.array([np.cos(phases), np.sin(phases)])
        notch = (lags == 0) - np.linalg.solve(waves * weights @ waves.T, [1, 0]) @ waves * weights
        taps = np.convolve(taps, np.convolve(notch, notch))
    taps[0] += _LEFT
    return taps


@functools.cache
def _hann(length: int) -> Floats:
    return np.hanning(length).astype(np.float32)
