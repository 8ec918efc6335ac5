"""The recent past of a channel, in frames that are numbered from the start of the stream."""

import math

import numpy as np

from edgelid.api import Samples, speech_band
from edgelid_plugins.segmenters.silence_level import SilenceLevel

FRAME_S = 0.02
_PITCH_PERIODS_S = (0.0025, 0.016)
_VOICED_LIKENESS = 0.25

Sound = complex
"""A frame's level and its tilt from high to low, in dB. Two sounds differ by their distance."""


class FrameBuffer:
    def __init__(self, rate_hz: int) -> None:
        self.frame_samples = round(FRAME_S * rate_hz)
        self._rate_hz = rate_hz
        self._silence = SilenceLevel()
        self._silences: list[float] = []
        self._samples: Samples = np.zeros(0, np.float32)
        self._sounds: list[Sound] = []
        self._first_frame = 0

    def extend(self, samples: Samples) -> list[Sound]:
        """Add audio, and return the sound of each frame that it completes."""
        self._samples = np.concatenate([self._samples, samples])
        size = self.frame_samples
        end = len(self._samples) // size * size
        if end == len(self._sounds) * size:
            return []
        frames = self._samples[len(self._sounds) * size : end].reshape(-1, size)
        passed = speech_band(frames, self._rate_hz)
        power = np.vecdot(passed, passed).astype(float) / (2 * size)
        silences = self._silence.follow(passed, power.tolist())
        self._silences += silences
        power += silences
        likeness = 0.98 / (2 * size) * np.vecdot(passed[:, 1:], passed[:, :-1])
        tilt = (power + likeness) / (power - likeness)
        sounds: list[Sound] = (10 * np.log10(power) + 10j * np.log10(tilt)).tolist()
        self._sounds += sounds
        return sounds

    def samples(self, start: int, end: int) -> Samples:
        """A copy, since a view would keep all the buffer alive for as long as the caller likes."""
        first, last = start - self._first_frame, end - self._first_frame
        return self._samples[first * self.frame_samples : last * self.frame_samples].copy()

    def sounds(self, start: int, end: int) -> list[Sound]:
        return self._sounds[start - self._first_frame : end - self._first_frame]

    def silence_db(self, end: int) -> float:
        """The level of digital silence, as it stood after so many frames."""
        return 10 * math.log10(self._silences[end - 1 - self._first_frame])

    def is_hiss(self, start: int, end: int) -> bool:
        """Whether the frames have no pitch."""
        passed = speech_band(self.samples(start, end), self._rate_hz).astype(float)
        likeness = np.fft.irfft(np.abs(np.fft.rfft(passed)) ** 2)
        shortest, longest = (round(period_s * self._rate_hz) for period_s in _PITCH_PERIODS_S)
        return bool(likeness[shortest:longest].max() < _VOICED_LIKENESS * likeness[0])

    def forget_before(self, frame: int) -> None:
        if (count := frame - self._first_frame) > 0:
            self._samples = self._samples[count * self.frame_samples :]
            del self._sounds[:count], self._silences[:count]
            self._first_frame = frame
