"""Holds an idle channel's chunks back, since waking the engine for each is most of its cost."""

from dataclasses import replace

import numpy as np

from edgelid.audio.samples import Audio
from edgelid.audio.speech_band import speech_band
from edgelid.plugin.chunk import Chunk, Delivery

MIN_IDLE_AFTER_S = 2.0
_FINAL_MARGIN_S = 0.8
IDLE_SLACK_S = 0.65
"""No decision is due this soon after a channel stirs."""
MAX_HELD_S = 1.9
# Speech rises and falls from one moment to the next, even where it is no louder than hiss.
_MOMENT_S = 0.05


class IdleGate:
    """A channel is idle once its level has stayed within 3 dB, or its squelch shut, for a while."""

    def __init__(self, max_pause_s: float = 0.0) -> None:
        """It outwaits the pause that ends a transmission, so that no final is held back."""
        self._idle_after_s = max(max_pause_s + _FINAL_MARGIN_S, MIN_IDLE_AFTER_S)
        self._steady_power = self._steady_s = self._held_s = 0.0
        self._held: list[Chunk] = []

    @property
    def is_idle(self) -> bool:
        return self._steady_s > self._idle_after_s

    def admit(self, chunk: Chunk) -> list[Delivery]:
        """What is now due, in order."""
        audio = chunk.audio
        if len(audio.samples):
            is_steady = chunk.carrier is False or (chunk.carrier is None and self._holds(audio))
            self._steady_s = self._steady_s + audio.duration_s if is_steady else 0.0
        is_plain = chunk.carrier is None and not chunk.loss and len(audio.samples)
        fits = not self._held or self._held[0].audio.rate_hz == audio.rate_hz
        if not (self.is_idle and is_plain and fits):
            return [*self.release(), Delivery(chunk, self.is_idle)]
        self._held.append(chunk)
        self._held_s += audio.duration_s
        return self.release() if self._held_s >= MAX_HELD_S else []

    def release(self) -> list[Delivery]:
        held, self._held, self._held_s = self._held, [], 0.0
        if len(held) > 1:
            samples = np.concatenate([chunk.audio.samples for chunk in held])
            held = [replace(held[0], audio=Audio(samples, held[0].audio.rate_hz))]
        return [Delivery(chunk, is_idle=True) for chunk in held]

    def _holds(self, audio: Audio) -> bool:
        passed = speech_band(audio.samples, audio.rate_hz)
        count = max(round(audio.duration_s / _MOMENT_S), 1)
        moments = passed[len(passed) % count :].reshape(count, -1)
        powers = (np.vecdot(moments, moments) / max(moments.shape[1], 1)).tolist()
        if max(powers) / 2 <= self._steady_power <= 2 * min(powers):
            return True
        self._steady_power = powers[-1]
        return False
