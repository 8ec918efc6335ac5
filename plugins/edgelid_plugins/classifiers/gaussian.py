"""The Gaussian classifier on differential scores."""

from collections.abc import Sequence

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier
from edgelid_plugins.classifiers.score_vector import differential_vector


class GaussianClassifier(CalibratedClassifier):
    """A Gaussian per class over the differential scores, with one covariance for all classes."""

    class Settings(CalibratedClassifier.Settings):
        shrinkage: float = 0.1

    settings: Settings

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        vectors = np.array([differential_vector(example) for example in scores], np.float64)
        means = np.array([vectors[labels == label].mean(axis=0) for label in np.unique(labels)])
        residuals = vectors - means[labels]
        covariance = residuals.T @ residuals / len(residuals)
        diagonal = np.diag(covariance.diagonal() + 1e-9)
        shrunk = covariance + self.settings.shrinkage * (diagonal - covariance)
        return {"means": means, "precision": np.linalg.pinv(shrunk)}

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        offsets = differential_vector(scores) - self.arrays["means"]
        return -0.5 * (offsets @ self.arrays["precision"] * offsets).sum(axis=1)
