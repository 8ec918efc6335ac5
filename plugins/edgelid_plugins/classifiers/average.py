"""The plainest classifier: the language with the highest mean score wins."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier


class AverageClassifier(CalibratedClassifier):
    """Averages each language's scores, less their usual level if asked. It never says `other`."""

    class Settings(CalibratedClassifier.Settings):
        remove_bias: bool = False
        """Subtract each language's mean score over all the fitting clips."""

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        super().fit(without_other(data), folder)

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        averages = np.vstack([self._average(example) for example in scores])
        return {"bias": averages.mean(axis=0) * self.settings.remove_bias}

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        return self._average(scores) - self.arrays["bias"]

    def _average(self, scores: Sequence[api.Scores]) -> np.ndarray:
        arrays = [values for scored in scores for values in scored.values.values()]
        by_language = [values for values in arrays if values.shape[-1] == len(self.languages)]
        if not by_language:
            raise api.EdgelidError("No score to average has a value per language. Add a scorer.")
        return np.mean(by_language, axis=0, dtype=float)


def without_other(data: api.TrainingSet) -> api.TrainingSet:
    return data.with_clips([c for c in data.clips if c.language != api.OTHER])
