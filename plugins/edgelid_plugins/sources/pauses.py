"""What the sources share whose sender stops between transmissions."""

import math

import numpy as np

from edgelid import api

END_AFTER_S = 0.35
"""A pause this long ends a transmission: a reply may follow after 0.4 s."""
LONGEST_CALL_S = 60.0
"""A sender that goes on for longer with no pause is one that never pauses."""
_MAX_LEAD_S = 10.0
_MAX_SILENCE_S = 10.0  # in one chunk, whatever a sender's clock claims
_PACE_WINDOW_S = 1.0
_FAST_PACE = 1.3


class Playout:
    """When the audio so far would run out if it were played. No pause can begin before that."""

    def __init__(self) -> None:
        self.ends_at_s = self._window_start_s = -math.inf
        self._window_audio_s = 0.0

    def add(self, duration_s: float, now_s: float) -> None:
        self._window_audio_s += duration_s
        if (window_s := now_s - self._window_start_s) >= _PACE_WINDOW_S:
            if self._window_audio_s < _FAST_PACE * window_s:
                self.ends_at_s = now_s  # it keeps to real time, so any lead was an old backlog
            self._window_start_s, self._window_audio_s = now_s, 0.0
        lead_s = min(max(self.ends_at_s - now_s, 0) + duration_s, _MAX_LEAD_S)
        self.ends_at_s = now_s + lead_s


def no_carrier(
    duration_s: float, rate_hz: int, loss: str | None = None, channel: int = 1
) -> api.Chunk:
    """Stands for time in which the radio sent no audio."""
    samples = np.zeros(round(min(max(duration_s, 0), _MAX_SILENCE_S) * rate_hz), np.float32)
    return api.Chunk(api.Audio(samples, rate_hz), channel, carrier=False, loss=loss)
