"""The level that counts as digital silence. It follows the input, so no speech is too faint."""

import numpy as np

from edgelid.api import Samples

# These are powers, with full scale at 1.
_SILENCE = 1e-9  # about one 16-bit step, so that dither equals digital silence
_BELOW_LOUDEST = 10**-4.5
_LOUD = _SILENCE / _BELOW_LOUDEST
_NOTHING = 1e-18  # about one 32-bit step
_HELD_FRAMES = 1500
# The square of a frame's mean magnitude, over its mean square. Stray bits fill less than a voice.
_MIN_FILL = 0.55


class SilenceLevel:
    """-90 dBFS, or 45 dB below the loudest of the recent frames if that is lower."""

    def __init__(self) -> None:
        self._loudest = _NOTHING
        self._silence = _SILENCE
        self._age = 0

    def follow(self, frames: Samples, powers: list[float]) -> list[float]:
        """Its power at each of the next frames."""
        silences = []
        for number, power in enumerate(powers):
            if power >= _LOUD:
                self._loudest, self._silence, self._age = _LOUD, _SILENCE, 0
            elif power > self._loudest and _is_filled(frames[number]):
                self._loudest, self._silence, self._age = power, power * _BELOW_LOUDEST, 0
            elif self._age < _HELD_FRAMES:
                self._age += 1
            else:
                self._loudest, self._silence = _NOTHING, _SILENCE
            silences.append(self._silence)
        return silences


def _is_filled(frame: Samples) -> bool:
    return bool(np.abs(frame).sum() ** 2 > _MIN_FILL * len(frame) * (frame @ frame))
