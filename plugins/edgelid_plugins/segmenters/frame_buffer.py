"""The recent past of a channel, in frames that are numbered from the start of the stream."""

from collections.abc import Iterable

import numpy as np

from edgelid.api import Floats, Samples

FRAME_S = 0.02
_SILENCE_DBFS = -90  # about one 16-bit step, so that dither equals digital silence
_SPEECH_HZ = 1000


class FrameBuffer:
    def __init__(self, rate_hz: int) -> None:
        self.frame_samples = round(FRAME_S * rate_hz)
        self._half_period_samples = round(rate_hz / _SPEECH_HZ / 2)
        self._silence = 2 * self.frame_samples * 10 ** (_SILENCE_DBFS / 10)
        self._samples: Samples = np.zeros(0, np.float32)
        self._levels_db: list[float] = []
        self._first_frame = 0

    def extend(self, samples: Samples) -> Iterable[tuple[float, float]]:
        """Add audio. For each frame that it completes: the level, and low against high, in dB."""
        self._samples = np.concatenate([self._samples, samples])
        end = self._first_frame + len(self._samples) // self.frame_samples
        frames = self.frames(self._first_frame + len(self._levels_db), end)
        # This difference passes the heart of speech, and stops offset, hum and rumble.
        passed = frames[:, self._half_period_samples :] - frames[:, : -self._half_period_samples]
        energy = np.vecdot(passed, passed).astype(float) + self._silence
        likeness = 0.98 * np.vecdot(passed[:, 1:], passed[:, :-1])
        levels_db = (10 * np.log10(energy / (2 * self.frame_samples))).tolist()
        tilts_db = (10 * np.log10((energy + likeness) / (energy - likeness))).tolist()
        self._levels_db += levels_db
        return zip(levels_db, tilts_db, strict=True)

    def frames(self, start: int, end: int) -> Floats:
        first, last = start - self._first_frame, end - self._first_frame
        size = self.frame_samples
        return self._samples[first * size : last * size].reshape(-1, size)

    def levels_db(self, start: int, end: int) -> list[float]:
        return self._levels_db[start - self._first_frame : end - self._first_frame]

    def forget_before(self, frame: int) -> None:
        if (count := frame - self._first_frame) > 0:
            self._samples = self._samples[count * self.frame_samples :]
            del self._levels_db[:count]
            self._first_frame = frame
