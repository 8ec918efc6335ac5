"""The site classifier's inputs, laid out as arrays with a row per example."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.score_vector import score_vector

# Foreign languages share sounds that the model's own lack, so each passes in part for another.
_OUT_OF_SET_LIKENESS = 0.4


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
    def of(
        cls,
        examples: Sequence[Sequence[api.Scores]],
        classes: Sequence[str],
        trusted_s: float,
        typical_s: float,
    ) -> "Observations":
        def by_class(scored: api.Scores, absent: float) -> list[float]:
            return [float(scored.values.get(name, [absent])[0]) for name in classes]

        speech_s = np.array([[prior.speech_s] for prior, *_ in examples])
        return cls(
            np.array([by_class(prior, -np.inf) for prior, *_ in examples]),
            np.array([by_class(tokens, 0.0) for _, tokens, *_ in examples]),
            np.array([score_vector(scores, "differential") for _, _, *scores in examples]),
            np.sqrt(np.minimum(speech_s, trusted_s) / typical_s),
        )

    def with_out_of_set_examples(self, rows: np.ndarray, labels: np.ndarray) -> "Observations":
        """The given rows, then a stand-in for an unheard language made from each.

        A stand-in varies as the row's class does, but its tokens favour that class much less.
        """
        tokens, labels, twice = self.tokens[rows], labels[rows], np.tile(rows, 2)
        means = {label: tokens[labels == label].mean(axis=0) for label in np.unique(labels)}
        unseen = tokens - (1 - _OUT_OF_SET_LIKENESS) * np.array([means[label] for label in labels])
        both = np.concatenate([tokens, unseen])
        return Observations(self.log_priors[twice], both, self.scores[twice], self.trust[twice])
