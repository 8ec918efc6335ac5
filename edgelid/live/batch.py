"""Gathers an idle channel's chunks, since waking the engine for each would be most of its cost."""

from dataclasses import replace

import numpy as np

from edgelid.audio import Audio
from edgelid.live.endpoints import Chunk

BATCH_S = 1.9


class Batch:
    def __init__(self) -> None:
        self._held: list[Chunk] = []
        self._held_s = 0.0

    def add(self, chunk: Chunk, may_wait: bool) -> list[Chunk]:
        """The chunks that are now due, in order."""
        is_plain = chunk.carrier is None and not chunk.loss and len(chunk.audio.samples)
        fits = not self._held or self._held[0].audio.rate_hz == chunk.audio.rate_hz
        if not (may_wait and is_plain and fits):
            return [*self.release(), chunk]
        self._held.append(chunk)
        self._held_s += chunk.audio.duration_s
        return self.release() if self._held_s >= BATCH_S else []

    def release(self) -> list[Chunk]:
        held, self._held, self._held_s = self._held, [], 0.0
        if len(held) < 2:
            return held
        samples = np.concatenate([chunk.audio.samples for chunk in held])
        return [replace(held[0], audio=Audio(samples, held[0].audio.rate_hz))]
