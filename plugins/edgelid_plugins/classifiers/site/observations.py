"""The site classifier's inputs, laid out as arrays with a row per example."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.score_vector import score_vector

_TYPICAL_SPEECH_S = 4.0
_TRUSTED_SPEECH_S = 8.0


@dataclass(frozen=True)
class Observations:
    log_priors: np.ndarray
    """The original classifier's answer for each class; minus infinity for one that it lacks."""
    tokens: np.ndarray
    """How well the tokens suit each class at this site; zero for one without clips."""
    scores: np.ndarray
    """What the original classifier was given."""
    trust: np.ndarray
    """A column that grows with the speech, as averages over more of it count for more."""

    @classmethod
    def of(cls, examples: Sequence[Sequence[api.Scores]], classes: Sequence[str]) -> "Observations":
        def by_class(scored: api.Scores, absent: float) -> list[float]:
            return [float(scored.values.get(name, [absent])[0]) for name in classes]

        speech_s = np.array([[prior.speech_s] for prior, *_ in examples])
        return cls(
            np.array([by_class(prior, -np.inf) for prior, *_ in examples]),
            np.array([by_class(tokens, 0.0) for _, tokens, *_ in examples]),
            np.array([score_vector(scores, "differential") for _, _, *scores in examples]),
            np.sqrt(np.minimum(speech_s, _TRUSTED_SPEECH_S) / _TYPICAL_SPEECH_S),
        )
