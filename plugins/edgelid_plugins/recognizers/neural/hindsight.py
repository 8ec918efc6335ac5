"""A short call that leaves doubt is heard again at its end, when its start can see what follows."""

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.settings import STEM_CONTEXT, STRIDE

_MAX_FRAMES = 80  # a longer call gains less, and costs more
_SURE_NATS = 3.0


class Hindsight:
    """Follows one call's features and language votes."""

    def __init__(self) -> None:
        self._features: list[api.Floats] = []
        self._feature_frames = 0
        self._votes: api.Floats = np.zeros(1, np.float32)
        self._speech_s = 0.0

    def add(self, features: api.Floats, emissions: api.Emissions) -> None:
        self._feature_frames += len(features)
        self._features = [*self._features, features] if self._is_short else []
        self._votes = self._votes + emissions.extras["language_votes"].sum(axis=0)
        self._speech_s += emissions.speech_s

    def features_to_hear(self) -> api.Floats | None:
        """With their `STEM_CONTEXT`, if the call is worth it."""
        if not (self._is_short and self._speech_s):
            return None
        second, best = np.sort(self._votes)[-2:]
        if best - second > _SURE_NATS * self._speech_s:
            return None
        features = np.concatenate(self._features)[: self._feature_frames // STRIDE * STRIDE]
        return np.concatenate([*STEM_CONTEXT * [features[:1]], features])

    def correction(self, log_posteriors: api.Floats, votes: api.Floats) -> api.Floats:
        """What to add to the call's votes, so that they come to those of the second hearing."""
        weights = 1.001 - np.exp(log_posteriors[:, 0])
        return self._speech_s * weights @ votes / weights.sum() - self._votes

    @property
    def _is_short(self) -> bool:
        return self._feature_frames <= _MAX_FRAMES * STRIDE
