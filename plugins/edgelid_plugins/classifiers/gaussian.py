"""The Gaussian classifier: a Gaussian, or a mixture of them, for each class's score vectors."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier
from edgelid_plugins.classifiers.mixture import Mixture, with_moments
from edgelid_plugins.classifiers.score_vector import Layout, score_vector, weight_vector

_MIN_VARIANCE = 1e-9
_CLIPS_PER_GAUSSIAN = 10
_LLOYD_STEPS = 30
_LLOYD_VARIANCE_FLOOR = 0.01  # as a share of the class's variance


class GaussianClassifier(CalibratedClassifier):
    """By default a Gaussian per class over the differential scores, with one covariance for all."""

    class Settings(CalibratedClassifier.Settings):
        shrinkage: Annotated[float, Meta(ge=0, le=1)] = 0.1
        """How far a covariance is drawn towards its diagonal."""
        vector: Layout = "differential"
        covariance: Literal["shared", "diagonal", "full"] = "shared"
        measure: Literal["likelihood", "distance"] = "likelihood"
        """A distance is to the class's nearest Gaussian, however wide or rare that is."""
        gaussians: Annotated[int, Meta(gt=0)] = 1
        priors: bool = False
        """Favour the classes that are commoner in the fitting data."""
        weights: dict[str, Annotated[float, Meta(ge=0)]] = field(default_factory=dict)
        """By the end of a score's name, as in `trigram`. A weight divides that score's variance."""

    settings: Settings

    def fit_classes(
        self, scores: Sequence[Sequence[api.Scores]], labels: np.ndarray
    ) -> dict[str, np.ndarray]:
        vectors = np.vstack([score_vector(s, self.settings.vector) for s in scores], dtype=float)
        classes = [self._clusters(vectors[labels == label], label) for label in np.unique(labels)]
        clusters = [cluster for own in classes for cluster in own]
        residuals = [cluster - cluster.mean(axis=0) for cluster in clusters]
        if self.settings.covariance == "shared":
            covariance = self._covariance(np.vstack(residuals))
        else:
            covariance = np.array([self._covariance(own) for own in residuals])
        return {
            "means": np.array([cluster.mean(axis=0) for cluster in clusters]),
            "precision": np.linalg.inv(covariance),
            "log_deviations": np.log(np.linalg.cholesky(covariance).diagonal(0, -2, -1)),
            "log_shares": np.log([len(c) / sum(map(len, own)) for own in classes for c in own]),
            "first_gaussians": np.cumsum([0, *map(len, classes[:-1])]),
            "log_priors": np.log(np.bincount(labels) / len(labels)),
        }

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        settings, arrays = self.settings, self.arrays
        offsets = score_vector(scores, settings.vector)[..., None, :] - arrays["means"]
        weights = np.ones(offsets.shape[-1], np.float32)
        if settings.weights:
            weights = weight_vector(scores, settings.vector, settings.weights)
            offsets *= np.sqrt(weights)
        fits = -0.5 * np.einsum("...i,...ij,...j", offsets, arrays["precision"], offsets)
        is_likelihood = settings.measure == "likelihood"
        if is_likelihood and settings.covariance != "shared":
            fits -= arrays["log_deviations"] @ weights
        if settings.gaussians > 1:
            combine, shares = (
                (np.logaddexp, arrays["log_shares"]) if is_likelihood else (np.maximum, 0)
            )
            fits = combine.reduceat(fits + shares, arrays["first_gaussians"], axis=-1)
        return fits + arrays["log_priors"] if settings.priors else fits

    def _clusters(self, vectors: np.ndarray, label: int) -> list[np.ndarray]:
        """One class's vectors, divided by splitting a Gaussian at a time and Lloyd's algorithm."""
        size = self.settings.gaussians
        if size == 1:
            return [vectors]
        if len(vectors) < size * _CLIPS_PER_GAUSSIAN:
            raise api.EdgelidError(
                f"{len(vectors)} clips in {(*self.languages, api.OTHER)[label]!r} are too few for "
                f"{size} Gaussians. Give it {size * _CLIPS_PER_GAUSSIAN}, or ask for fewer."
            )
        moments = with_moments(vectors)
        min_variance = _LLOYD_VARIANCE_FLOOR * vectors.var(axis=0) + _MIN_VARIANCE
        mixture = Mixture.single(moments, min_variance)
        for _ in range(size - 1):
            mixture = mixture.split(len(mixture) + 1)
            for _ in range(_LLOYD_STEPS):
                mixture = mixture.reestimated(
                    moments, min_variance, _CLIPS_PER_GAUSSIAN // 2, lloyd=True
                )
        return [vectors[own > 0] for own in mixture.shares(moments, lloyd=True) if own.any()]

    def _covariance(self, residuals: np.ndarray) -> np.ndarray:
        full = residuals.T @ residuals / len(residuals)
        shrinkage = 1 if self.settings.covariance == "diagonal" else self.settings.shrinkage
        return (
            full + shrinkage * (np.diag(full.diagonal()) - full) + _MIN_VARIANCE * np.eye(len(full))
        )
