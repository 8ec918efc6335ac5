"""How long a value has held still."""

import math

_MAX_REMEMBERED = 50


class Steadiness:
    """The longest run of values, up to the latest, that fits within `range_db`."""

    def __init__(self, range_db: float) -> None:
        self._range_db = range_db
        self._run: list[float] = []
        self.frames = 0
        self.low_db = self.high_db = math.inf

    def follow(self, value_db: float) -> int:
        """Take the next value. Return 1 or -1 if it broke out upwards or downwards, or else 0."""
        run = self._run
        if self.high_db - self._range_db < value_db < self.low_db + self._range_db:
            self.frames += 1
            run.append(value_db)
            if value_db < self.low_db:
                self.low_db = value_db
            elif value_db > self.high_db:
                self.high_db = value_db
            if len(run) > 2 * _MAX_REMEMBERED:
                del run[:_MAX_REMEMBERED]
            return 0
        direction = 1 if value_db > self.high_db else -1
        kept = len(run)
        while kept and abs(run[kept - 1] - value_db) < self._range_db:
            kept -= 1
        run[:] = *run[kept:], value_db
        self.frames, self.low_db, self.high_db = len(run), min(run), max(run)
        return direction
