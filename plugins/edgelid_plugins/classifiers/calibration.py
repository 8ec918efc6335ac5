"""Turns any classifier's class scores into probabilities that hold at every duration."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api

_MIN_EXAMPLES = 3
TRUSTED_SPEECH_S = 8.0  # errors of longer speech are the speaker's, and do not average out
_SCALES = np.geomspace(0.01, 1000, 121)
_EXPONENTS = np.linspace(0, 1, 11)


class CalibratedClassifier(api.Classifier):
    """Subclasses score the classes. A fitted power of the speech's duration scales those scores."""

    class Settings(api.Settings):
        min_speech_s: float = 0.2

    settings: Settings

    @abstractmethod
    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Learn from each example's scores and class number. The result becomes `self.arrays`."""

    @abstractmethod
    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        """A score per class, higher meaning likelier."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        labelled = [(example.inputs, example.language) for example in data.examples()]
        self.fit_scores(labelled, folder)

    def fit_scores(
        self, labelled: Sequence[tuple[Sequence[api.Scores], str]], folder: Path
    ) -> None:
        heard = [pair for pair in labelled if _speech_s(pair[0]) >= self.settings.min_speech_s]
        scores, names = [pair[0] for pair in heard], [pair[1] for pair in heard]
        classes = [*self.languages, *([api.OTHER] if api.OTHER in names else [])]
        for name in classes:
            if names.count(name) < _MIN_EXAMPLES:
                raise api.EdgelidError(
                    f"The classifier has {names.count(name)} clips with speech in {name!r}. "
                    f"Give it at least {_MIN_EXAMPLES}."
                )
        labels = np.array([classes.index(name) for name in names])
        self.arrays = self.fit_classes(scores, labels)
        class_scores = np.array([self.class_scores(example) for example in scores])
        scaling = _fit_scaling(class_scores, np.array([_speech_s(s) for s in scores]), labels)
        api.save_arrays(folder / "classifier.npz", classes=classes, scaling=scaling, **self.arrays)

    def load(self, folder: Path) -> None:
        self.arrays = api.load_arrays(folder / "classifier.npz")

    def run(self, *scores: api.Scores) -> api.Probabilities:
        speech_s = _speech_s(scores)
        if speech_s < self.settings.min_speech_s:
            return {}
        log_posterior = _log_posterior(self.class_scores(scores), speech_s, *self.arrays["scaling"])
        return dict(
            zip(self.arrays["classes"].tolist(), np.exp(log_posterior).tolist(), strict=True)
        )


def _speech_s(scores: Sequence[api.Scores]) -> float:
    return min(scored.speech_s for scored in scores)


def _log_posterior(
    class_scores: np.ndarray, speech_s: np.ndarray | float, scale: float, exponent: float
) -> np.ndarray:
    logits = class_scores * (scale * np.minimum(speech_s, TRUSTED_SPEECH_S) ** exponent)
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def _fit_scaling(
    class_scores: np.ndarray, speech_s: np.ndarray, labels: np.ndarray
) -> tuple[float, float]:
    """The scale and exponent with the least cross-entropy, each class weighing the same."""
    counts = np.bincount(labels)[labels, None]
    # Platt's softened targets: a few clips, all right, must not buy certainty.
    is_true = labels[:, None] == np.arange(class_scores.shape[1])
    targets = (is_true * counts + 1) / (counts + class_scores.shape[1]) / counts

    def loss(scaling: tuple[float, float]) -> float:
        log_posterior = _log_posterior(class_scores, speech_s[:, None], *scaling)
        # Odds longer than the clips can bear out count no further, or a few would set the scale.
        bounded = np.maximum(log_posterior, -np.log(counts + 1))
        return -(targets * (bounded - np.logaddexp.reduce(bounded, axis=1, keepdims=True))).sum()

    return min(((scale, exponent) for scale in _SCALES for exponent in _EXPONENTS), key=loss)
