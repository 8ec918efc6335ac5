"""The level that counts as digital silence. It follows the input, so no speech is too faint."""

import numpy as np

from edgelid.api import Samples

SILENCE_DBFS = -90.0  # about one 16-bit step, so that dither equals digital silence
_BELOW_LOUDEST_DB = 45
_HELD_FRAMES = 1500
_NOTHING_DB = -180  # below one step of 32-bit audio
# The square of a frame's mean magnitude, over its mean square. Stray bits fill less than a voice.
_MIN_FILL = 0.55


class SilenceLevel:
    """`SILENCE_DBFS`, or lower while the loudest of the recent frames is too close to that."""

    def __init__(self) -> None:
        self._loudest_db = -np.inf
        self._age = 0

    def follow(self, frames: Samples, levels_db: list[float]) -> list[float]:
        """What it is at each of the next frames."""
        silences_db, enough_db = [], SILENCE_DBFS + _BELOW_LOUDEST_DB
        loudest_db, age = self._loudest_db, self._age
        for number, level_db in enumerate(levels_db):
            if (age := age + 1) > _HELD_FRAMES:
                loudest_db = -np.inf
            if level_db >= enough_db:
                loudest_db, age = enough_db, 0
            elif level_db > max(loudest_db, _NOTHING_DB) and _is_filled(frames[number]):
                loudest_db, age = level_db, 0
            silences_db.append(
                SILENCE_DBFS if loudest_db == -np.inf else loudest_db - _BELOW_LOUDEST_DB
            )
        self._loudest_db, self._age = loudest_db, age
        return silences_db


def _is_filled(frame: Samples) -> bool:
    return bool(np.abs(frame).sum() ** 2 > _MIN_FILL * len(frame) * (frame @ frame))
