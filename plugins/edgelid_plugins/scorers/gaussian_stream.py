"""One stream of a Gaussian classifier that has several, each with its own data and size."""

from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.average import without_other
from edgelid_plugins.classifiers.gaussian import GaussianClassifier


class GaussianStream(api.Scorer):
    """Each language's Gaussian log-likelihood of other scores, for `average` to add up."""

    class Settings(GaussianClassifier.Settings):
        pass

    def __init__(self, settings: Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        self._classifier = GaussianClassifier(settings, languages, rate_hz)

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        self._classifier.fit(without_other(data), folder)

    def load(self, folder: Path) -> None:
        self._classifier.load(folder)

    def run(self, *scores: api.Scores) -> api.Scores:
        fits = self._classifier.class_scores(scores).astype(np.float32)
        return api.Scores({self.settings.measure: fits}, min(s.speech_s for s in scores))
