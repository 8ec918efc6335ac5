"""The built-in scorers and classifiers, run on a whole list of decoded clips at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.average import AverageClassifier
from edgelid_plugins.classifiers.gaussian import GaussianClassifier
from edgelid_plugins.scorers.acoustic import AcousticScorer
from edgelid_plugins.scorers.ngrams import ORDER_NAMES
from edgelid_plugins.scorers.pprlm import Pprlm
from tools.paper_tables.decoding import Decoded

LANGUAGES = ("es", "en")
Weights = tuple[float, float, float]
Classify = Callable[[api.Scores, Weights | None], np.ndarray]


def build(plugin: Any, **settings: Any) -> Any:
    return plugin(plugin.Settings(**settings), LANGUAGES, 0)


def labels(clips: Sequence[Decoded]) -> np.ndarray:
    return np.array([LANGUAGES.index(clip.language) for clip in clips])


@dataclass(frozen=True)
class Phonotactics:
    """Looks each clip's n-grams up once, however many weights they are then mixed with."""

    orders: list[list[np.ndarray]]
    """By recognizer and order: the probability of every token of every clip, by language."""
    lengths: list[np.ndarray]

    @classmethod
    def of(
        cls, clips: Sequence[Decoded], learnt_from: Sequence[Decoded], **settings: Any
    ) -> "Phonotactics":
        scorer = build(Pprlm, **settings)
        counts = scorer.count([(clip.hypotheses, clip.language) for clip in learnt_from])
        tables = [np.broadcast_to(order, counts.shape) for order in scorer.probabilities(counts)]
        heard = [[h for stage in clip.hypotheses for h in stage.values()] for clip in clips]
        orders, lengths = [], []
        for recognizer, hypotheses in enumerate(zip(*heard, strict=True)):
            trigrams = [scorer.trigrams(hypothesis) for hypothesis in hypotheses]
            orders.append([t[recognizer][(slice(None), *np.hstack(trigrams))] for t in tables])
            lengths.append(np.array([len(own[0]) for own in trigrams]))
        return cls(orders, lengths)

    def scores(self, **settings: Any) -> api.Scores:
        scorer, values = build(Pprlm, **settings), {}
        for recognizer, (orders, lengths) in enumerate(zip(self.orders, self.lengths, strict=True)):
            for suffix, logs in scorer.interpolate(orders).items():
                sums = np.add.reduceat(logs, lengths.cumsum() - lengths, axis=1)
                values[f"{recognizer}{suffix}"] = (sums / lengths).T
        return api.Scores(values, 0)


def path_scores(clips: Sequence[Decoded], *parts: str) -> api.Scores:
    scorer = build(AcousticScorer, parts=parts)
    each = [scorer.run(*clip.hypotheses).values for clip in clips]
    return api.Scores({part: np.array([own[part] for own in each]) for part in parts}, 0)


def average(scores: api.Scores, bias_from: api.Scores | None = None) -> np.ndarray:
    classifier = build(AverageClassifier, remove_bias=bias_from is not None)
    classifier.arrays = classifier.fit_classes([[bias_from or scores]], np.zeros(0))
    return classifier.class_scores([scores])


def gaussian(scores: api.Scores, clips: Sequence[Decoded], **settings: Any) -> Classify:
    """Fit once. The n-gram weights only come in when classifying."""
    arrays = build(GaussianClassifier, **settings).fit_classes([[scores]], labels(clips))

    def classify(judged: api.Scores, weights: Weights | None) -> np.ndarray:
        by_order = dict(zip(ORDER_NAMES, weights, strict=True)) if weights else {}
        classifier = build(GaussianClassifier, **settings, weights=by_order)
        classifier.arrays = arrays
        return classifier.class_scores([judged])

    return classify


class Judge:
    def __init__(self, clips: Sequence[Decoded]) -> None:
        self._labels = labels(clips)
        sets = np.array([clip.set_name for clip in clips])
        self._groups = [
            [own & (sets == name) for name in np.unique(sets[own])]
            for own in (self._labels == label for label in range(len(LANGUAGES)))
        ]

    def errors(self, class_scores: np.ndarray) -> tuple[float, ...]:
        """In percent: each language's error, averaged over its sets, and then their mean."""
        wrong = class_scores.argmax(axis=1) != self._labels
        errors = [100 * np.mean([wrong[group].mean() for group in own]) for own in self._groups]
        return (*map(float, errors), float(np.mean(errors)))
