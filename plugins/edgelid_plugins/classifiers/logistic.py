"""The logistic classifier: it weighs each score by what it adds where the classes meet."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier
from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.classifiers.score_vector import score_vector, weight_vector

_MIN_DEVIATION = 1e-6


class LogisticClassifier(CalibratedClassifier):
    """Logistic regression over the differential scores, which need not be Gaussian."""

    class Settings(CalibratedClassifier.Settings):
        weights: dict[str, Annotated[float, Meta(ge=0)]] = field(default_factory=dict)
        """By the end of a score's name. Each multiplies the weight that the fit gives it."""

    settings: Settings

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        from edgelid_plugins.classifiers.training.newton import fit_regression

        vectors = np.array([score_vector(example, "differential") for example in scores], float)
        centre, deviations = vectors.mean(axis=0), vectors.std(axis=0) + _MIN_DEVIATION
        standardised = np.column_stack([(vectors - centre) / deviations, np.ones(len(vectors))])
        classes = labels.max() + 1
        # Each class has weights of its own.
        design = np.kron(np.eye(classes), standardised[:, None])
        regression = Regression(np.zeros(design.shape[:2]), design)
        fitted = fit_regression(regression, labels, np.ones(len(labels))).reshape(classes, -1)
        trust = weight_vector(scores[0], "differential", self.settings.weights)
        weights = trust * fitted[:, :-1] / deviations
        return {"weights": weights, "biases": fitted[:, -1] - weights @ centre}

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        return self.arrays["weights"] @ score_vector(scores, "differential") + self.arrays["biases"]
