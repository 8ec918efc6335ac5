"""A channel's input level."""

import math

import numpy as np

from edgelid.audio import Audio, Samples
from edgelid.live.endpoints import Chunk

SILENCE_DBFS = -120.0
# Speech rises and falls from one moment to the next, even where it is no louder than hiss.
_MOMENT_S = 0.05
_SPEECH_HZ = 1000


class Meter:
    def __init__(self) -> None:
        self._latest: Samples = np.zeros(1, np.float32)
        self._steady_power = 0.0
        self.steady_s = 0.0
        """How long the level has stayed within 3 dB, or the squelch shut."""
        self.flat_s = 0.0
        """How long the input has been digital silence, with no squelch to explain it."""

    def add(self, chunk: Chunk) -> None:
        if len(samples := chunk.audio.samples):
            self._latest = samples
            is_steady = not chunk.carrier and (chunk.carrier is False or self._holds(chunk.audio))
            self.steady_s = self.steady_s + chunk.audio.duration_s if is_steady else 0.0
            # A stuck converter repeats one value, and not always 0.
            is_flat = chunk.carrier is None and samples[0] == samples[-1] and not np.ptp(samples)
            self.flat_s = self.flat_s + chunk.audio.duration_s if is_flat else 0.0

    def _holds(self, audio: Audio) -> bool:
        powers = _speech_powers(audio)
        if max(powers) / 2 <= self._steady_power <= 2 * min(powers):
            return True
        self._steady_power = powers[-1]
        return False

    @property
    def dbfs(self) -> float:
        power = float(self._latest.var())
        return max(10 * math.log10(power), SILENCE_DBFS) if 0 < power < math.inf else SILENCE_DBFS


def _speech_powers(audio: Audio) -> list[float]:
    """Moment by moment, and without the offset and hum that could hide a voice."""
    lag = round(audio.rate_hz / _SPEECH_HZ / 2)
    passed = audio.samples[lag:] - audio.samples[:-lag]
    count = max(round(audio.duration_s / _MOMENT_S), 1)
    moments = passed[len(passed) % count :].reshape(count, -1)
    return (np.vecdot(moments, moments) / max(moments.shape[1], 1)).tolist()
