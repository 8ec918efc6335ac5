"""A channel's input level."""

import math

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.plugin.chunk import Chunk

SILENCE_DBFS = -120.0


class Meter:
    def __init__(self) -> None:
        self._latest: Samples = np.zeros(1, np.float32)
        self.flat_s = 0.0
        """How long the input has been digital silence, with no squelch to explain it."""

    def add(self, chunk: Chunk) -> None:
        if len(samples := chunk.audio.samples):
            self._latest = samples
            # A stuck converter repeats one value, and not always 0.
            is_flat = chunk.carrier is None and samples[0] == samples[-1] and not np.ptp(samples)
            self.flat_s = self.flat_s + chunk.audio.duration_s if is_flat else 0.0

    @property
    def dbfs(self) -> float:
        power = float(self._latest.var())
        return max(10 * math.log10(power), SILENCE_DBFS) if 0 < power < math.inf else SILENCE_DBFS
