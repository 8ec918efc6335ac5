"""Turns any classifier's class scores into probabilities that hold at every duration."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.classifiers.regression import log_softmax

_MIN_EXAMPLES = 3


class CalibratedClassifier(api.Classifier):
    """Subclasses score the classes. A fitted power of the speech's duration scales those scores."""

    class Settings(api.Settings):
        min_speech_s: float = 0.2
        trusted_speech_s: Annotated[float, Meta(gt=0)] = 8.0
        """The errors of longer speech are the speaker's, and do not average out."""

    settings: Settings

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Learn from each example's scores and class number. The result becomes `self.arrays`."""
        raise NotImplementedError

    @abstractmethod
    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        """A score per class, higher meaning likelier."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        labelled = [(example.inputs, example.language) for example in data.examples()]
        self.fit_scores(labelled, folder)

    def fit_scores(
        self, labelled: Sequence[tuple[Sequence[api.Scores], str]], folder: Path
    ) -> None:
        from edgelid_plugins.classifiers.training.scaling import fit_scaling

        heard = [pair for pair in labelled if self.has_speech(pair[0])]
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
        scaling = fit_scaling(class_scores, np.array(list(map(self.trusted_s, scores))), labels)
        api.save_arrays(folder / "classifier.npz", classes=classes, scaling=scaling, **self.arrays)

    def load(self, folder: Path) -> None:
        self.arrays = api.load_arrays(folder / "classifier.npz")

    def run(self, *scores: api.Scores) -> api.Probabilities:
        if not self.has_speech(scores):
            return {}
        scale, exponent = self.arrays["scaling"]
        sharpness = scale * self.trusted_s(scores) ** exponent
        log_posterior = log_softmax(sharpness * self.class_scores(scores))
        return dict(
            zip(self.arrays["classes"].tolist(), np.exp(log_posterior).tolist(), strict=True)
        )

    def has_speech(self, scores: Sequence[api.Scores]) -> bool:
        return _speech_s(scores) >= self.settings.min_speech_s

    def trusted_s(self, scores: Sequence[api.Scores]) -> float:
        return min(_speech_s(scores), self.settings.trusted_speech_s)


def _speech_s(scores: Sequence[api.Scores]) -> float:
    return min(scored.speech_s for scored in scores)
