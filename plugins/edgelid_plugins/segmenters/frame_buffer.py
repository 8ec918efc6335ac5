"""The recent past of a channel, in frames that are numbered from the start of the stream."""

import numpy as np

from edgelid.api import Samples, speech_band

FRAME_S = 0.02
SILENCE_DBFS = -90  # about one 16-bit step, so that dither equals digital silence

Sound = complex
"""A frame's level and its tilt from high to low, in dB. Two sounds differ by their distance."""


class FrameBuffer:
    def __init__(self, rate_hz: int) -> None:
        self.frame_samples = round(FRAME_S * rate_hz)
        self._rate_hz = rate_hz
        self._silence = 2 * self.frame_samples * 10 ** (SILENCE_DBFS / 10)
        self._samples: Samples = np.zeros(0, np.float32)
        self._sounds: list[Sound] = []
        self._first_frame = 0

    def extend(self, samples: Samples) -> list[Sound]:
        """Add audio, and return the sound of each frame that it completes."""
        self._samples = np.concatenate([self._samples, samples])
        size = self.frame_samples
        end = len(self._samples) // size * size
        frames = self._samples[len(self._sounds) * size : end].reshape(-1, size)
        passed = speech_band(frames, self._rate_hz)
        energy = np.vecdot(passed, passed).astype(float) + self._silence
        likeness = 0.98 * np.vecdot(passed[:, 1:], passed[:, :-1])
        tilt = (energy + likeness) / (energy - likeness)
        sounds: list[Sound] = (10 * np.log10(energy / (2 * size)) + 10j * np.log10(tilt)).tolist()
        self._sounds += sounds
        return sounds

    def samples(self, start: int, end: int) -> Samples:
        """A copy, since a view would keep all the buffer alive for as long as the caller likes."""
        first, last = start - self._first_frame, end - self._first_frame
        return self._samples[first * self.frame_samples : last * self.frame_samples].copy()

    def sounds(self, start: int, end: int) -> list[Sound]:
        return self._sounds[start - self._first_frame : end - self._first_frame]

    def forget_before(self, frame: int) -> None:
        if (count := frame - self._first_frame) > 0:
            self._samples = self._samples[count * self.frame_samples :]
            del self._sounds[:count]
            self._first_frame = frame
