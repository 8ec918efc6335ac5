"""Turns the network's frames into emissions: fewer rows to search, and a measure of the speech."""

import sys

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.settings import EmissionSettings

# Scores are averages over speech, so frames that count for none could add nothing to them.
_MIN_PHONES_PER_FRAME = 1e-4


class FrameReader:
    """For one stretch of speech, since it remembers the phone that was last heard."""

    def __init__(
        self, settings: EmissionSettings, topology: api.CtcTopology, sure_posterior: float
    ) -> None:
        self._settings = settings
        self._topology = topology
        self._sure = np.log(sure_posterior)
        self._last_shares = np.zeros(len(topology.phones), np.float32)

    def read(
        self, log_posteriors: api.Floats, frame_s: float, chunk_frames: int = sys.maxsize
    ) -> tuple[api.Emissions, np.ndarray, api.Floats]:
        """Also gives the first frame of each row, and the seconds of speech in each frame.

        The frames start a chunk. No row spans two, so the rows do not depend on the feeding.
        """
        best = log_posteriors.argmax(axis=1)
        best_log_posteriors = log_posteriors[np.arange(len(best)), best]
        # A run of frames that are sure of the same thing is searched as one, which is faster.
        is_first = best_log_posteriors < self._sure
        is_first[1:] |= is_first[:-1] | (best[1:] != best[:-1])
        is_first[::chunk_frames] = True
        [firsts] = is_first.nonzero()
        log_scores = np.maximum.reduceat(log_posteriors, firsts)
        log_scores[:, 0] -= self._settings.blank_penalty
        phones = self._count_phones(log_posteriors - best_log_posteriors[:, None])
        speech_s = phones / self._settings.phones_per_s
        row_s = frame_s * len(best) / len(firsts) if len(best) else frame_s
        total_s, starts_s = float(speech_s.sum()), frame_s * firsts
        return (
            api.Emissions(log_scores, row_s, self._topology, total_s, {}, starts_s),
            firsts,
            speech_s,
        )

    def _count_phones(self, log_odds: api.Floats) -> api.Floats:
        """The phones that start in each frame, since CTC is blank through most of any speech.

        `log_odds` are against each frame's best. A close second counts in part, so no sum jumps.
        """
        shares = np.exp(self._settings.counting_sharpness * np.maximum(log_odds, -10))
        shares = np.vstack([self._last_shares, shares[:, 1:] / shares.sum(axis=1, keepdims=True)])
        self._last_shares = shares[-1]
        return np.maximum(shares[1:] - shares[:-1], 0).sum(axis=1) + _MIN_PHONES_PER_FRAME
